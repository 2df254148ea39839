/*
 * A test: one file, checked whole, and all that is built from it. It is immutable. A change makes
 * a new test through the same checks as a file, so a refused one leaves nothing half done.
 *
 * Functions that give a test give NULL if they added any problem.
 */
#ifndef DS_SETUP_TEST_H
#define DS_SETUP_TEST_H

#include "config/catalog.h"
#include "config/problems.h"
#include "engine/plan.h"
#include "rig/rig.h"
#include "setup/response.h"
#include "setup/stock.h"

#define DS_BENCH_DIRECTORY DS_SYSCONFDIR "/dynsub/benches"

#define DS_NO_FILE_OPENED                                                                          \
    "a test that is in force opens no file; use 'dsctl load FILE --set NAME=PATH', which reads "   \
    "it as you and sends the numbers"

struct ds_change {
    const char *name;  /* full or short */
    const char *value; /* as in a file; empty to remove the key */
};

struct ds_test_options {
    const struct ds_change *changes; /* applied in turn, before the checks */
    size_t change_count;
    const char *bench_directory; /* NULL for DS_BENCH_DIRECTORY; must outlive the test */
    const char *bench_text;      /* stands in for the file that daq.bench names; or NULL */
    bool simulated;              /* run on the simulated rig, whatever daq.backend says */
    bool coupled;                /* as its reference, for virtual time only: see setup/coupled.h */
    bool analysed;               /* for lib/stability: simulated, and no delay is too long */
    bool ideal; /* with that: for its continuous equations, where no delay is too short. It cannot
                   run. */
    bool untrusted;   /* it came over the socket, so it may name no path */
    bool second_hand; /* it is a daemon's, so a plug-in's path stands for its bare name */

    /* For matrices and records: see setup/read/data.h. Each may be NULL. */
    const struct ds_stock
        *stock;             /* what has been read already; a test's own options hold its own */
    const char *run_folder; /* where an untrusted test may find its copies */
    ds_array_reader *matlab;
    bool gathering; /* only its files are wanted, so nothing is made of its matrices */
};

/* In rising strictness. */
enum ds_guard_mode {
    DS_GUARD_OFF,
    DS_GUARD_WARN,
    DS_GUARD_REFUSE
};

extern const char *const ds_guard_modes[];

struct ds_loop_settings {
    double rate, fade_in, fade_out, spin;
    int priority;
    int cpu; /* -1 for the last that is allowed */
    int max_late;
};

struct ds_log_settings {
    const char *directory;
    const char *signals; /* NULL for all */
    int decimation;
    double buffer;
    bool automatic;
    double before_fault, after_fault; /* s */
    int reserve_mb;
    bool per_user, stop_on_failure;
};

/* What delays one path through the loop at low frequency, in s. NaN where the file cannot tell. */
struct ds_path_delay {
    char path[DS_PATH_SIZE];
    double actuator, sampling, filters, compensation, added, total;
};

struct ds_test {
    char file[DS_TEXT_SIZE];
    struct ds_test_options options; /* without the changes and the bench's text */
    struct ds_node *tree;
    struct ds_catalog catalog;
    struct ds_stock *stock;
    size_t unread_files; /* while it is being built */

    int guard; /* an enum ds_guard_mode */
    struct ds_loop_settings loop;
    struct ds_log_settings log;
    const struct ds_daq_type *backend;
    struct ds_bench *bench; /* NULL if it names none */
    struct ds_rig_plan rig;
    struct ds_responses responses;
    struct ds_daq_request request;
    struct ds_plan plan;

    size_t delay_count;
    struct ds_path_delay delays[DS_MAX_LINKS + 1];
};

struct ds_test *ds_test_read(const char *path, const struct ds_test_options *options,
                             struct ds_problems *problems);

/* `file` names the text in messages. */
struct ds_test *ds_test_parse(const char *text, const char *file,
                              const struct ds_test_options *options, struct ds_problems *problems);

/*
 * Reads only the files of such a text, into `stock`. Gives the changes by which the same text, with
 * these options' changes before them, refers to those copies: an object of names and texts or
 * nulls. NULL if it cannot, and ds_test_parse then tells why.
 */
json_t *ds_test_gather(const char *text, const char *file, const struct ds_test_options *options,
                       struct ds_stock **stock);

/* The same test with some values changed. Opens no path that the changes name. */
struct ds_test *ds_test_change(const struct ds_test *test, const struct ds_change *changes,
                               size_t count, struct ds_problems *problems);

/* The same, with the option `analysed`. */
struct ds_test *ds_test_vary(const struct ds_test *test, const struct ds_change *changes,
                             size_t count, struct ds_problems *problems);

void ds_test_destroy(struct ds_test *test);

/* What it takes to go from one test to another, in rising order. */
enum ds_test_gap {
    DS_GAP_LIVE,
    DS_GAP_AT_REST, /* the same, while no output is enabled */
    DS_GAP_REBUILD, /* a new engine */
    DS_GAP_RESTART, /* a new daemon */
};

/* `cause` gets the name of a parameter that needs this much, or NULL. */
enum ds_test_gap ds_test_compare(const struct ds_test *from, const struct ds_test *to,
                                 const char **cause);

#endif
