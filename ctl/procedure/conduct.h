/*
 * What the commands of the procedures share: the stand, the folder, progress, --detach, and leaving
 * the rig at rest however the procedure ends.
 */
#ifndef DS_CTL_PROCEDURE_CONDUCT_H
#define DS_CTL_PROCEDURE_CONDUCT_H

#include "ctl/configuration.h"
#include "procedure/logbook.h"
#include "procedure/stand.h"

extern const struct ds_option ds_option_detach;

/* What such a command puts in its DS_USES, after any operand of its own. */
/* clang-format off */
#define DS_PROCEDURE_USES \
    {&ds_operand_test, .help = "Rehearse this test in virtual time. Default: work on the " \
                               "running daemon's rig."}, \
    {&ds_option_set, .help = "Use this value in place of the test's."}, \
    {&ds_option_bench_dir, .help = "Look for bench files here. Default: " DS_BENCH_DIRECTORY "."}, \
    {&ds_option_out_directory, .help = "The folder for the results. Default: a new one here, " \
                                       "named after the command and the time."}, \
    {&ds_option_detach, .help = "Go on in the background, also after you log out."}, \
    {&ds_option_force, .help = "Go on where the guard would refuse a change."}
/* clang-format on */

struct ds_procedure {
    /* Optional. Checks the call against the test, before anything moves or a folder is made. */
    bool (*prepare)(struct ds_call *call, const struct ds_test *test, void *context);

    /* Moves the rig. */
    bool (*perform)(struct ds_stand *stand, struct ds_logbook *book, void *context,
                    struct ds_error *error);

    /*
     * With the rig at rest: writes tables and plots, and gives the result as an object. It is
     * called after a failure too, which the call then holds, for what was measured; it may give
     * NULL. `test` is the one that the procedure found.
     */
    json_t *(*conclude)(struct ds_call *call, const struct ds_test *test, struct ds_logbook *book,
                        void *context);

    void *context;
    bool folderless; /* it writes nothing and shows no progress; `book` is then NULL */
    bool observing;  /* it moves nothing: see ds_site_options. An interruption is its usual end. */

    /* Optional. The folder of an earlier attempt to go on in. */
    const char *resumed;
};

/* For a command's `result`. */
#define DS_PROCEDURE_RESULT "Also path (the folder), rehearsal, rig_time, runs and warnings."

/* Prints those members. */
void ds_conduct_print(const json_t *result);

/* Gives the command's result, with those members added. */
json_t *ds_conduct(struct ds_call *call, const struct ds_procedure *procedure);

#endif
