/* What the libFuzzer targets share. Each is one file here, a line of local.mk and one of run.sh. */
#ifndef DS_TESTS_FUZZ_FUZZ_H
#define DS_TESTS_FUZZ_FUZZ_H

#include <stdint.h>
#include <stdlib.h>

#include "config/problems.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define require(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))

_Noreturn void fuzz_fail(const char *what, const char *file, int line);

/* The input up to its first NUL, which the caller frees. */
char *fuzz_text(const uint8_t *data, size_t size);

/* Of a file in the source tree. */
struct fuzz_path {
    char text[4096];
};
struct fuzz_path fuzz_path(const char *name);

/* That file's text, which the caller frees. */
char *fuzz_source(const char *name);

/* Replaces a file in the current folder, which run.sh makes for the target alone. */
void fuzz_write(const char *name, const void *bytes, size_t size);

/* There are problems if and only if it was refused, and each can be shown. Clears them. */
void fuzz_check_problems(struct ds_problems *problems, bool accepted);

#endif
