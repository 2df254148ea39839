#include "record/writer.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/io_uring.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/folder.h"
#include "record/reader.h"
#include "tests/support/check.h"
#include "tests/unit/record/scratch.h"

SCENARIO(numpy_reads_what_was_written)
{
    struct ds_error error;
    json_t *about = json_pack("{ss si s{sf}}", "card", "none", "format", 99, "parameters",
                              "feedback.kappa1", 0.4);
    struct ds_run_description description = {TEST_RATE, 5, test_signals(), 3, about};
    struct ds_run_writer *writer = ds_run_writer_create("new/run", &description, &error);

    require(writer);
    json_decref(about);
    append_test_rows(writer, 5000000000, 5000020000);
    note_test_event(writer, "{\"tick\": 7, \"event\": \"mark\", \"text\": \"a\\n\\\"κ\\\"\"}");
    require(ds_run_writer_close(writer, 12, &error));

    assert_int_equal(count_files("new/run"), 4);
    assert_numpy(
        "new/run", VALUES_ARE_RIGHT,
        "s.dtype.names == ('tick', 'time', 'flags', 'model.x0', 'model.x1', 'model.x2')",
        "s['tick'].dtype == np.uint64", "s['tick'] == 5000000000 + np.arange(20000)",
        "s[0]['flags'] & run['flags']['running']['mask']",
        "sorted(f['mask'] for f in run['flags'].values()) == [2**i for i in range(9)]",
        "(run['format'], run['rate'], run['decimation']) == (1, 2000, 5)",
        "(run['complete'], run['rows'], run['dropped'], run['error']) == (True, 20000, 12, None)",
        "run['signals'][2] == {'name': 'model.x2', 'unit': 'm'}",
        "run['card'] == 'none' and run['parameters'] == {'feedback.kappa1': 0.4}",
        "abs(np.datetime64(run['start'][:-1]) - np.datetime64('now')) < np.timedelta64(20, 'm')",
        "events == [{'tick': 7, 'event': 'mark', 'text': 'a\\n\"\\u03ba\"'}]");
}

SCENARIO(numpy_opens_a_run_without_rows)
{
    struct ds_error error;
    struct ds_run_writer *writer = create_test_run("run", 2);

    assert_numpy("run", "len(s) == 0", "not run['complete']");
    require(ds_run_writer_close(writer, 0, &error));
    assert_numpy("run", "len(s) == 0", "run['complete']");
}

SCENARIO(numpy_opens_the_most_signals)
{
    struct ds_error error;
    struct ds_run_writer *writer = create_test_run("run", DS_MAX_SIGNALS);

    append_test_rows(writer, 0, 300);
    require(ds_run_writer_close(writer, 0, &error));
    assert_numpy("run", VALUES_ARE_RIGHT, "len(s) == 300", "len(s.dtype) == 3 + 256");
}

SCENARIO(names_are_refused_just_where_numpy_would_refuse_them)
{
    static struct ds_signal signals[DS_MAX_SIGNALS];
    struct ds_run_description description = {TEST_RATE, 1, signals, DS_MAX_SIGNALS, NULL};
    struct ds_run_writer *writer;
    struct ds_error error;
    struct stat status;

    for (size_t i = 0; i < DS_MAX_SIGNALS; i++)
        ds_text_format(signals[i].name, sizeof signals[i].name, "transfer.link%030zu.command", i);
    while (!(writer = ds_run_writer_create("run", &description, &error))) {
        assert_contains(error.message, "record fewer signals, or shorten the names");
        assert_int_equal(count_files("."), 0);
        description.signal_count--;
    }
    require(ds_run_writer_close(writer, 0, &error));

    require(stat("run/samples.npy", &status) == 0);
    assert_in_range(status.st_size, 9900, 10000);
    assert_numpy("run", "len(s.dtype) == 3 + len(run['signals'])");
}

SCENARIO(a_name_that_cannot_be_a_field_is_refused)
{
    static const char *const names[] = {"time", "a", "b'),('c", ""};
    struct ds_signal signals[2] = {{"a", {""}}};
    struct ds_run_description description = {TEST_RATE, 1, signals, 2, NULL};
    struct ds_error error;

    for (size_t i = 0; i < DS_COUNT(names); i++) {
        ds_text_copy(signals[1].name, sizeof signals[1].name, names[i]);
        assert_null(ds_run_writer_create("run", &description, &error));
        assert_contains(error.message, "name");
    }
}

SCENARIO(nothing_is_overwritten)
{
    struct ds_run_description description = {TEST_RATE, 1, test_signals(), 1, NULL};
    struct ds_error error;
    struct ds_run_writer *writer = create_test_run("run", 2);

    append_test_rows(writer, 0, 10);
    require(ds_run_writer_close(writer, 0, &error));

    assert_null(ds_run_writer_create("run", &description, &error));
    assert_contains(error.message, "run is not empty");
    assert_null(ds_run_writer_create("run/samples.npy", &description, &error));
    assert_contains(error.message, "Not a directory");
    assert_numpy("run", VALUES_ARE_RIGHT, "len(s) == 10");
}

SCENARIO(a_name_cannot_lead_out_of_the_directory)
{
    static const char *const names[] = {"", ".", "..", "../x", "/x", "a/b", "-r", "a\nb", "\xff"};
    struct ds_path folder;
    struct ds_error error;

    for (size_t i = 0; i < DS_COUNT(names); i++)
        assert_false(ds_run_folder_claim("runs", names[i], &folder, &error));
    assert_int_equal(count_files("."), 0);

    require(ds_run_folder_claim("runs", "Versuch 3, κ=0.4", &folder, &error));
    assert_int_equal(folder.text[0], '/');
    assert_false(ds_run_folder_claim("runs", "Versuch 3, κ=0.4", &folder, &error));
    assert_contains(error.message, "exists already");

    require(mkdir("outside", 0777) == 0 && symlink("../outside", "runs/link") == 0);
    assert_false(ds_run_folder_claim("runs", "link", &folder, &error));
}

SCENARIO(runs_of_one_second_get_names_of_their_own)
{
    struct ds_path folder;
    struct ds_error error;

    for (int i = 0; i < 20; i++)
        require(ds_run_folder_claim("runs", NULL, &folder, &error));
    assert_int_equal(count_files("runs"), 20);
}

SCENARIO(a_cut_takes_back_the_later_rows)
{
    struct ds_error error;
    struct ds_run_writer *writer = create_test_run("run", 2);

    append_test_rows(writer, 100, 9000);
    require(ds_run_writer_cut(writer, 4321, &error));
    require(ds_run_writer_close(writer, 0, &error));
    assert_numpy("run", VALUES_ARE_RIGHT, "s['tick'] == np.arange(100, 4321)",
                 "run['rows'] == 4221");
}

/* Runs in a child, where cmocka's assertions cannot be used. */
static _Noreturn void write_until_killed(void)
{
    struct ds_run_description description = {TEST_RATE, 1, test_signals(), 4, NULL};
    struct ds_error error;
    struct ds_run_writer *writer = ds_run_writer_create("run", &description, &error);

    alarm(60);
    for (uint64_t tick = 0; writer; tick++) {
        struct ds_row row = test_row(tick);

        if (!ds_run_writer_append(writer, &row, &error) || !ds_run_writer_tend(writer, &error))
            break;
        if (tick % 100 == 0)
            usleep(1000);
    }
    _exit(1);
}

static bool has_rows(const char *folder)
{
    struct ds_error error;
    struct ds_run_reader *reader = ds_run_reader_open(folder, &error);
    bool has = reader && ds_run_reader_info(reader)->rows > 0;

    ds_run_reader_close(reader);
    return has;
}

SCENARIO(a_killed_writer_leaves_a_run_that_numpy_opens)
{
    pid_t child = fork();

    require(child >= 0);
    if (child == 0)
        write_until_killed();

    while (!has_rows("run")) {
        require(waitpid(child, NULL, WNOHANG) == 0);
        usleep(10000);
    }
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    assert_numpy("run", VALUES_ARE_RIGHT, "len(s) > 0", "s['tick'] == np.arange(len(s))",
                 "not run['complete']");
}

static void append_until_failure(struct ds_run_writer *writer, struct ds_error *error)
{
    struct ds_row row = test_row(0);

    while (ds_run_writer_append(writer, &row, error)) {
        require(row.tick < 100000);
        row = test_row(row.tick + 1);
    }
}

/* At its limit on a file's size the kernel makes one write short, and fails the next. */
static void limit_file_size(rlim_t size)
{
    struct rlimit limit;

    signal(SIGXFSZ, SIG_IGN);
    require(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    limit.rlim_cur = size < limit.rlim_max ? size : limit.rlim_max;
    require(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

SCENARIO(a_short_write_keeps_every_whole_row)
{
    struct ds_error error;
    struct ds_run_writer *writer = create_test_run("run", 4);
    struct stat status;

    require(stat("run/samples.npy", &status) == 0);
    limit_file_size((rlim_t)status.st_size + 6000 * (20 + 4 * sizeof(double)) + 30);
    append_until_failure(writer, &error);
    limit_file_size(RLIM_INFINITY);

    assert_contains(error.message, "run/samples.npy: File too large");
    assert_int_equal(ds_run_writer_rows(writer), 6000);
    assert_false(ds_run_writer_close(writer, 0, &error));
    assert_numpy("run", VALUES_ARE_RIGHT, "s['tick'] == np.arange(6000)",
                 "not run['complete'] and run['rows'] == 6000 and 'too large' in run['error']");
}

SCENARIO(half_an_event_is_taken_back)
{
    struct ds_error error;
    struct ds_run_writer *writer = create_test_run("run", 1);
    json_t *event = json_pack("{si ss}", "tick", 1, "event", "start");

    append_test_rows(writer, 0, 10);
    limit_file_size(1000 * sizeof "{\"tick\":1,\"event\":\"start\"}" + 5);
    for (int i = 0; i < 2000 && ds_run_writer_event(writer, event, &error); i++)
        continue;
    limit_file_size(RLIM_INFINITY);
    json_decref(event);

    assert_false(ds_run_writer_close(writer, 0, &error));
    assert_contains(error.message, "run/events.jsonl");
    assert_numpy("run", "len(events) == 1000", "len(s) == 10");
}

/* Gives this process mounts of its own, which no other sees. Not every host allows it. */
static void enter_own_namespace(void)
{
    char user[32];
    char group[32];
    const char *const files[][2] = {{"/proc/self/setgroups", "deny"},
                                    {"/proc/self/uid_map", user},
                                    {"/proc/self/gid_map", group}};

    ds_text_format(user, sizeof user, "%1$u %1$u 1", getuid());
    ds_text_format(group, sizeof group, "%1$u %1$u 1", getgid());
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) {
        setenv("DS_NO_MOUNTS", "1", 1);
        return;
    }
    for (size_t i = 0; i < DS_COUNT(files); i++) {
        FILE *file = fopen(files[i][0], "w");

        if (file) {
            fputs(files[i][1], file);
            fclose(file);
        }
    }
}

SCENARIO(a_full_disk_ends_the_run_and_keeps_its_rows)
{
    struct ds_run_description description = {TEST_RATE, 1, test_signals(), 1, NULL};
    struct ds_error error;

    require(mkdir("disk", 0777) == 0);
    if (getenv("DS_NO_MOUNTS") || mount("none", "disk", "tmpfs", 0, "size=512k") != 0)
        skip();

    struct ds_run_writer *writer = create_test_run("disk/run", 4);

    append_until_failure(writer, &error);
    assert_contains(error.message, "No space left on device; free some space");
    assert_false(ds_run_writer_close(writer, 0, &error));
    assert_numpy("disk/run", VALUES_ARE_RIGHT, "s['tick'] == np.arange(len(s))",
                 "s.nbytes > 384 * 1024", "not run['complete']");

    assert_null(ds_run_writer_create("disk/next", &description, &error));
    assert_contains(error.message, "No space left on device");
    assert_int_equal(count_files("disk/next"), 0);
    require(umount2("disk", MNT_DETACH) == 0);
}

static void assert_io(const char *expected)
{
    struct ds_error error;
    struct ds_run_writer *writer = create_test_run("run", 1);

    assert_string_equal(ds_run_writer_io(writer), expected);
    require(ds_run_writer_close(writer, 0, &error));
}

SCENARIO(io_uring_is_used_where_it_is_allowed)
{
    int ring = (int)syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){0});

    if (ring >= 0)
        close(ring);
    assert_io(ring >= 0 ? "io_uring" : "pwrite");
}

/* For the rest of this process, as a container's sandbox does. */
static void forbid(unsigned call)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {DS_COUNT(filter), filter};

    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    require(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

SCENARIO(pwrite_takes_over_where_a_ring_cannot_be_entered)
{
    forbid(SYS_io_uring_enter);
    assert_io("pwrite");
}

SCENARIO(pwrite_takes_over_where_io_uring_is_forbidden)
{
    forbid(SYS_io_uring_setup);
    assert_io("pwrite");
}

#define WITH_PWRITE(name)                                                                          \
    {                                                                                              \
#name "_with_pwrite", name, enter_scratch, leave_scratch, NULL                             \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(io_uring_is_used_where_it_is_allowed),
        IN_SCRATCH(numpy_reads_what_was_written),
        IN_SCRATCH(numpy_opens_a_run_without_rows),
        IN_SCRATCH(numpy_opens_the_most_signals),
        IN_SCRATCH(names_are_refused_just_where_numpy_would_refuse_them),
        IN_SCRATCH(a_name_that_cannot_be_a_field_is_refused),
        IN_SCRATCH(nothing_is_overwritten),
        IN_SCRATCH(a_name_cannot_lead_out_of_the_directory),
        IN_SCRATCH(runs_of_one_second_get_names_of_their_own),
        IN_SCRATCH(a_cut_takes_back_the_later_rows),
        IN_SCRATCH(a_killed_writer_leaves_a_run_that_numpy_opens),
        IN_SCRATCH(a_short_write_keeps_every_whole_row),
        IN_SCRATCH(half_an_event_is_taken_back),
        IN_SCRATCH(a_full_disk_ends_the_run_and_keeps_its_rows),

        /* From here on io_uring stays forbidden. */
        IN_SCRATCH(pwrite_takes_over_where_a_ring_cannot_be_entered),
        IN_SCRATCH(pwrite_takes_over_where_io_uring_is_forbidden),
        WITH_PWRITE(numpy_reads_what_was_written),
        WITH_PWRITE(a_killed_writer_leaves_a_run_that_numpy_opens),
        WITH_PWRITE(a_short_write_keeps_every_whole_row),
        WITH_PWRITE(a_full_disk_ends_the_run_and_keeps_its_rows),
    };

    enter_own_namespace();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
