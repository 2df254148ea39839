/* What must hold of any test that is accepted. */
#ifndef DS_TESTS_FUZZ_SOUND_H
#define DS_TESTS_FUZZ_SOUND_H

#include "setup/test.h"
#include "tests/fuzz/fuzz.h"

/* As the daemon reads a test from its socket, but on the simulated rig. NULL if it is refused. */
struct ds_test *fuzz_parse_test(const char *text, const struct ds_change *changes, size_t count);

/* The same for a file of the source tree, which must be accepted. */
struct ds_test *fuzz_shipped_test(const char *name);

/* It can be saved and read back with the same values, and its first ticks keep to its limits. */
void fuzz_check_test(const struct ds_test *test);

#endif
