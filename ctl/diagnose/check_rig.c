#include "ctl/diagnose/checks.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "ctl/output.h"

#define SERVICE_RUNS "/var/lib/dynsub/runs"
#define LITTLE_ROOM 1e9 /* bytes */
#define NO_ROOM 1e7

static struct ds_finding about(const struct ds_examination *examination, const char *check)
{
    return (struct ds_finding){examination->findings, check};
}

void ds_check_daemon(const struct ds_examination *examination)
{
    struct ds_finding daemon = about(examination, "daemon");
    const json_t *status = examination->outlook->status;
    const json_t *fault = json_object_get(status, "fault");
    const char *socket = examination->call->address.sun_path;

    if (!status) {
        bool forbidden = access(socket, W_OK) != 0 && errno == EACCES;

        ds_find_error(daemon, forbidden ? DS_LEVEL_PROBLEM : DS_LEVEL_WARNING,
                      examination->outlook->absence.message, "start it");
    } else if (!ds_text_equal(ds_member_text(status, "version"), PACKAGE_VERSION)) {
        ds_find(daemon, DS_LEVEL_WARNING, "the daemon is version %s, and dsctl " PACKAGE_VERSION,
                ds_member_text(status, "version"));
        ds_advise(daemon, "restart it when the rig is at rest");
    } else if (json_is_object(fault)) {
        ds_find(daemon, DS_LEVEL_WARNING, "fault: %s", ds_member_text(fault, "reason"));
        ds_advise(daemon, "remove its cause, and run 'dsctl reset'");
    } else {
        ds_find(daemon, DS_LEVEL_OK, "%s at %s", ds_member_text(status, "state"), socket);
    }
}

static void check_calibration(struct ds_finding finding, const json_t *card, enum ds_level worst)
{
    const json_t *calibration = json_object_get(card, "calibration");
    const char *path = ds_member_text(card, "path");
    const char *kind = ds_member_text(calibration, "kind");
    const char *problem = ds_member_text(calibration, "problem");
    const char *warning = ds_member_text(calibration, "warning");
    const char *file = ds_member_text(calibration, "file");
    bool soft = ds_text_equal(kind, "software");

    if (*problem || *warning) {
        ds_find_error(finding, *problem ? worst : DS_LEVEL_WARNING, *problem ? problem : warning,
                      "make the file readable, or correct calibration in the bench file");
    } else if (*file) {
        ds_find(finding, DS_LEVEL_OK, "%s uses %s", path, file);
    } else if (ds_text_equal(kind, "none")) {
        ds_find(finding, DS_LEVEL_OK, "%s has nothing to calibrate", path);
    } else {
        ds_find(finding, DS_LEVEL_WARNING, "%s has no calibration file, so its %s", path,
                soft ? "values may be 5 % off" : "trimmers stay as they are");
        ds_advise(finding, "as root, with the drive off and the daemon stopped, run '%s -f %s'",
                  soft ? "comedi_soft_calibrate" : "comedi_calibrate", path);
    }
}

static void check_card(const struct ds_examination *examination, const json_t *card)
{
    struct ds_finding finding = about(examination, "card");
    enum ds_level worst = ds_member_flag(card, "on_bench") ? DS_LEVEL_PROBLEM : DS_LEVEL_WARNING;
    const json_t *wires = json_object_get(card, "wires");
    const char *driver = ds_member_text(card, "driver");

    if (*ds_member_text(card, "problem")) {
        ds_find_error(finding, worst, ds_member_text(card, "problem"),
                      "look for the driver's messages with 'dmesg'");
        return;
    }

    ds_find(finding, DS_LEVEL_OK, "%s is a %s (%s)", ds_member_text(card, "path"),
            ds_member_text(card, "board"), driver);
    if (strstr(driver, "usb")) {
        ds_find(finding, DS_LEVEL_WARNING, "a USB card takes a round trip for each channel");
        ds_advise(finding, "find its highest safe rate with 'dsctl latency'");
    }
    for (size_t i = 0; i < json_array_size(wires); i++) {
        const json_t *wire = json_array_get(wires, i);

        if (!*ds_member_text(wire, "problem"))
            continue;
        ds_find(finding, DS_LEVEL_PROBLEM, "%s: %s", ds_member_text(wire, "name"),
                ds_member_text(wire, "problem"));
        ds_advise(finding, "correct the bench file; 'dsctl channels' shows what the card offers");
    }
    check_calibration(about(examination, "calibration"), card, worst);
}

static void check_cards(const struct ds_examination *examination)
{
    struct ds_finding finding = about(examination, "card");
    const json_t *cards = examination->outlook->cards;

    for (size_t i = 0; i < json_array_size(cards); i++)
        check_card(examination, json_array_get(cards, i));
    if (json_array_size(cards) > 0)
        return;

    ds_find(finding, DS_LEVEL_WARNING, "there is no /dev/comedi0, so only simulated tests run");
    ds_advise(finding, "fit a card; if one is fitted, 'lspci -k' and 'dmesg' tell of its driver");
}

static void check_bench(const struct ds_examination *examination)
{
    struct ds_finding finding = about(examination, "bench");
    const struct ds_bench *bench = examination->outlook->bench;
    char missing[DS_TEXT_SIZE] = "";

    if (!bench || ds_bench_outputs(bench)->count == 0)
        return;

    if (ds_bench_stop_count(bench) == 0)
        ds_text_list(missing, sizeof missing, "no stop line");
    if (!ds_bench_line(bench, DS_LINE_ENABLE))
        ds_text_list(missing, sizeof missing, "no enable line");
    if (!ds_bench_line(bench, DS_LINE_HEARTBEAT))
        ds_text_list(missing, sizeof missing, "no heartbeat");

    if (*missing) {
        ds_find(finding, DS_LEVEL_WARNING, "the bench has %s", missing);
        ds_advise(finding, "wire what is missing, and add it to the bench file; see "
                           "dynsub.yaml(5) on stops, enable and heartbeat");
    } else {
        ds_find(finding, DS_LEVEL_OK, "the bench has %s, an enable line and a heartbeat",
                ds_show_count((long long)ds_bench_stop_count(bench), "stop line").text);
    }
}

/* For another user's daemon, the folder's owner and mode have to tell. */
static bool may_write(const struct ds_examination *examination, const char *path)
{
    struct ucred daemon = {.uid = geteuid()};
    socklen_t size = sizeof daemon;
    struct stat folder;

    if (examination->outlook->status)
        getsockopt(examination->call->daemon.fd, SOL_SOCKET, SO_PEERCRED, &daemon, &size);
    else if (ds_text_equal(path, SERVICE_RUNS))
        return true;

    if (stat(path, &folder) != 0 || !S_ISDIR(folder.st_mode))
        return false;
    if (daemon.uid == geteuid())
        return access(path, W_OK) == 0;
    return daemon.uid == 0 ||
           (folder.st_mode & (folder.st_uid == daemon.uid ? S_IWUSR : S_IWGRP | S_IWOTH));
}

static void check_room(struct ds_finding disk, const char *directory, const struct statfs *system)
{
    double room = (double)system->f_bavail * (double)system->f_bsize;

    if (room < LITTLE_ROOM) {
        ds_find(disk, room < NO_ROOM ? DS_LEVEL_PROBLEM : DS_LEVEL_WARNING,
                "%s has only %.0f MB free", directory, room / 1e6);
        ds_advise(disk,
                  "fetch and remove old runs, or start the daemon with another log.directory");
    } else {
        ds_find(disk, DS_LEVEL_OK, "%s has %.1f GB free", directory, room / 1e9);
    }

    if (system->f_type == TMPFS_MAGIC || system->f_type == NFS_SUPER_MAGIC ||
        system->f_type == SMB2_SUPER_MAGIC) {
        ds_find(disk, DS_LEVEL_WARNING, "%s is %s", directory,
                system->f_type == TMPFS_MAGIC ? "in memory, so a restart of the computer loses runs"
                                              : "on the network, whose stalls lose rows");
        ds_advise(disk, "start the daemon with a log.directory on a local disk");
    }
}

static void check_disk(const struct ds_examination *examination)
{
    struct ds_finding disk = about(examination, "disk");
    const struct ds_outlook *outlook = examination->outlook;
    const char *failure = ds_member_text(json_object_get(outlook->status, "log"), "error");
    const char *directory = outlook->hardware ? ds_member_text(outlook->hardware, "log_directory")
                            : access(SERVICE_RUNS, F_OK) == 0 ? SERVICE_RUNS
                                                              : "./runs";
    char path[PATH_MAX];
    char *nearest = path;
    struct statfs system = {0};

    /* The daemon makes the folder with the first run. */
    ds_text_copy(path, sizeof path, directory);
    while (statfs(nearest, &system) != 0 && strlen(nearest) > 1)
        nearest = dirname(nearest);

    if (may_write(examination, nearest)) {
        check_room(disk, directory, &system);
    } else {
        ds_find(disk, outlook->status ? DS_LEVEL_PROBLEM : DS_LEVEL_WARNING,
                "the daemon cannot make runs in %s", directory);
        ds_advise(disk, "give its user that folder, or start it with another log.directory");
    }
    if (*failure)
        ds_find_error(disk, DS_LEVEL_WARNING, failure, "mend that before the next run");
}

void ds_check_rig(const struct ds_examination *examination)
{
    check_cards(examination);
    check_bench(examination);
    check_disk(examination);
}
