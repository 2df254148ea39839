/* The test that a command works on: from FILE or else from the daemon, with --set applied. */
#ifndef DS_CTL_CONFIGURATION_H
#define DS_CTL_CONFIGURATION_H

#include "ctl/call.h"
#include "ctl/options.h"
#include "setup/test.h"

/* What such a command puts first in its DS_USES. */
/* clang-format off */
#define DS_CONFIGURATION_USES \
    {&ds_operand_test, .help = "The test, or - for standard input. Default: the running " \
                               "daemon's present values."}, \
    DS_CONFIGURATION_OPTIONS
#define DS_CONFIGURATION_OPTIONS \
    {&ds_option_set, .help = "Use this value in place of the test's."}, \
    {&ds_option_bench_dir, .help = "Look for bench files here. Default: " DS_BENCH_DIRECTORY "."}
/* clang-format on */

/*
 * Reads it with these options, and the call's changes and bench directory. The caller destroys the
 * test before the call. NULL after noting the failure in the call.
 */
struct ds_test *ds_configuration_read(struct ds_call *call, struct ds_test_options options);

/* The same from another file than FILE, or from the daemon if `path` is NULL. */
struct ds_test *ds_configuration_read_from(struct ds_call *call, const char *path,
                                           struct ds_test_options options);

/* The same from the text of a file that has been read. */
struct ds_test *ds_configuration_parse(struct ds_call *call, const char *path, const char *text);

/* What the user must know of a test that was read so: an array of texts, which the caller owns. */
json_t *ds_configuration_warnings(const struct ds_test *test);

/*
 * Reads the matrices and records that the text of FILE names, and sends them to the daemon. Gives
 * the values for the load that must follow; NULL after noting the failure in the call. It is weak,
 * so that dsctl, which has it as NULL, does not link the readers.
 */
json_t *ds_configuration_send_files(struct ds_call *call, const char *text) __attribute__((weak));

#endif
