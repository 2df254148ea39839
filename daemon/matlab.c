#include "daemon/matlab.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define HELPER "dynsub-matlab"
#define IN_BUILD_TREE "../ctl/" HELPER

static void locate(char path[PATH_MAX])
{
    char *slash = readlink("/proc/self/exe", path, PATH_MAX - sizeof IN_BUILD_TREE) > 0
                      ? strrchr(path, '/')
                      : NULL;

    if (slash)
        memcpy(slash + 1, IN_BUILD_TREE, sizeof IN_BUILD_TREE);
    if (!slash || access(path, X_OK) != 0)
        ds_text_copy(path, PATH_MAX, DS_PKGLIBEXECDIR "/" HELPER);
}

/* Gives an errno, or 0. */
static int launch(const char *path, const char *variable, int out, pid_t *child)
{
    char program[PATH_MAX] = "";
    char file[PATH_MAX];
    char name[DS_TEXT_SIZE];
    char *words[] = {program, file, variable ? name : NULL, NULL};
    posix_spawn_file_actions_t actions;

    locate(program);
    ds_text_copy(file, sizeof file, path);
    ds_text_copy(name, sizeof name, variable ? variable : "");
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);

    int failure = posix_spawn(child, program, &actions, NULL, words, environ);

    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static double *receive(FILE *in, size_t *rows, size_t *columns, struct ds_error *error)
{
    struct ds_error told = {""};
    size_t shape[2] = {0};

    ds_error_set(error, HELPER " ended without reading it");
    if (fread(shape, sizeof shape, 1, in) != 1)
        return NULL;
    if (!shape[0] || !shape[1] || shape[0] > DS_IMPORT_MAX_NUMBERS / shape[1]) {
        if (!shape[0] && fread(told.message, 1, sizeof told.message - 1, in) > 0)
            *error = told;
        return NULL;
    }

    size_t count = shape[0] * shape[1];
    double *values = malloc(count * sizeof *values);

    *rows = shape[0];
    *columns = shape[1];
    if (values && fread(values, sizeof *values, count, in) == count)
        return values;

    free(values);
    return NULL;
}

double *ds_matlab_ask(const char *path, const char *variable, size_t *rows, size_t *columns,
                      struct ds_error *error)
{
    int ends[2];
    pid_t child = 0;

    if (pipe2(ends, O_CLOEXEC) != 0) {
        ds_error_set(error, "cannot run " HELPER ": %s", strerror(errno));
        return NULL;
    }

    int failure = launch(path, variable, ends[1], &child);

    close(ends[1]);

    FILE *in = failure ? NULL : fdopen(ends[0], "r");
    double *values = in ? receive(in, rows, columns, error) : NULL;

    if (in) {
        fclose(in);
    } else {
        ds_error_set(error, "cannot run %s: %s; install dynsub again", DS_PKGLIBEXECDIR "/" HELPER,
                     strerror(failure ? failure : errno));
        close(ends[0]);
    }
    if (!failure)
        waitpid(child, NULL, 0);
    return values;
}
