#include "record/summary.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "record/folder.h"
#include "record/reader.h"
#include "rpc/json.h"
#include "rpc/member.h"

#define MAX_EVENTS 10000 /* that are searched for a fault, so that a listing stays quick */

/* 0 if there is none. */
static mode_t type_of(const char *folder, const char *name)
{
    struct ds_path path;
    struct ds_error ignored;
    struct stat status;

    return ds_run_file(folder, name, &path, &ignored) && lstat(path.text, &status) == 0
               ? status.st_mode & S_IFMT
               : 0;
}

bool ds_run_exists(const char *folder)
{
    return type_of(folder, DS_RUN_METADATA) == S_IFREG &&
           type_of(folder, DS_RUN_SAMPLES) == S_IFREG;
}

json_t *ds_run_names(const char *directory, bool others, struct ds_error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, versionsort);

    if (count < 0 && errno != ENOENT) {
        ds_error_set(error, "cannot list %s: %s", directory, strerror(errno));
        return NULL;
    }

    json_t *names = json_array();

    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        struct ds_path path;
        struct ds_error ignored;

        if (ds_run_name_check(name, &ignored) && type_of(directory, name) == S_IFDIR &&
            ds_run_file(directory, name, &path, &ignored) && ds_run_exists(path.text) != others)
            json_array_append_new(names, json_string(name));
        free(entries[i]);
    }
    free((void *)entries);
    if (!names)
        ds_error_set(error, "out of memory");
    return names;
}

static json_t *count_bytes(const char *folder)
{
    DIR *listing = opendir(folder);
    json_int_t bytes = 0;
    struct stat status;

    if (!listing)
        return json_null();

    for (struct dirent *entry; (entry = readdir(listing));) {
        if (fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode))
            bytes += status.st_size;
    }
    closedir(listing);
    return json_integer(bytes);
}

static double duration_of(struct ds_run_reader *reader)
{
    const struct ds_run_info *info = ds_run_reader_info(reader);
    struct ds_error ignored;
    struct ds_row row;

    if (ds_run_reader_row(reader, &row, &ignored) != DS_READ_ONE)
        return info->rows ? NAN : 0;

    double first = (double)row.tick;

    ds_run_reader_seek(reader, info->rows - 1);
    return ds_run_reader_row(reader, &row, &ignored) == DS_READ_ONE
               ? ((double)row.tick - first) / info->rate
               : NAN;
}

static json_t *text_of(const json_t *object, const char *key)
{
    return ds_json_text(ds_member_optional(object, key));
}

/* A flight recording may reach back over earlier faults than its own. */
static json_t *main_fault(struct ds_run_reader *reader, const json_t *flight)
{
    struct ds_error ignored;
    json_t *reason = json_is_object(flight) ? text_of(flight, "reason") : NULL;
    json_t *event;

    for (int i = 0;
         !reason && i < MAX_EVENTS && ds_run_reader_event(reader, &event, &ignored) == DS_READ_ONE;
         i++) {
        if (ds_text_equal(ds_member_optional(event, "event"), "fault"))
            reason = text_of(event, "reason");
        json_decref(event);
    }
    return reason ? reason : json_null();
}

static json_t *describe(struct ds_run_reader *reader)
{
    const struct ds_run_info *info = ds_run_reader_info(reader);
    const json_t *about = info->metadata;
    const json_t *flight = json_object_get(about, "flight");
    json_t *dropped = json_object_get(about, "dropped");

    return json_pack("{so ss so so so sI sO? sf si si so so so sb}", "user", text_of(about, "user"),
                     "state", ds_run_state_name(info->state), "error", text_of(about, "error"),
                     "start", text_of(about, "start"), "duration",
                     ds_json_number(duration_of(reader)), "rows", (json_int_t)info->rows, "dropped",
                     json_is_integer(dropped) ? dropped : NULL, "rate", info->rate, "decimation",
                     info->decimation, "signals", (int)info->signal_count, "file",
                     text_of(about, "file"), "backend", text_of(about, "backend"), "fault",
                     main_fault(reader, flight), "flight", json_is_object(flight));
}

static json_t *describe_damage(const struct ds_error *error)
{
    return json_pack("{sn ss so sn sn sn sn sn sn sn sn sn sn sn}", "user", "state", "damaged",
                     "error", ds_json_text(error->message), "start", "duration", "rows", "dropped",
                     "rate", "decimation", "signals", "file", "backend", "fault", "flight");
}

json_t *ds_run_summary(const char *folder)
{
    struct ds_error error;
    struct ds_path path;
    struct ds_run_reader *reader = ds_run_reader_open(folder, &error);

    if (!realpath(folder, path.text))
        ds_text_copy(path.text, sizeof path.text, folder);

    json_t *summary = json_pack("{so so so}", "name", ds_json_text(basename(path.text)), "path",
                                ds_json_text(path.text), "size", count_bytes(folder));

    json_object_update_new(summary, reader ? describe(reader) : describe_damage(&error));
    ds_run_reader_close(reader);
    return summary;
}
