/* Both dsctl and dsctl-heavy. They differ only in their table. */
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "ctl/help.h"
#include "ctl/options.h"
#include "ctl/parse.h"
#include "ctl/source.h"
#include "ctl/table.h"

#define HEAVY "dsctl-heavy"

/* Returns only if it fails. In the build tree, the second program lies beside this one. */
static void hand_over(struct ds_call *call, char **argv)
{
    char path[PATH_MAX] = "";
    char *slash = readlink("/proc/self/exe", path, sizeof path - sizeof HEAVY) > 0
                      ? strrchr(path, '/')
                      : NULL;

    if (slash) {
        memcpy(slash + 1, HEAVY, sizeof HEAVY);
        execv(path, argv);
    }
    execv(DS_PKGLIBEXECDIR "/" HEAVY, argv);

    call->status = DS_EXIT_DONE;
    ds_call_fail(call, DS_EXIT_FAILED, "cannot run %s: %s; install dynsub again",
                 DS_PKGLIBEXECDIR "/" HEAVY, strerror(errno));
}

static json_t *run(struct ds_call *call)
{
    if (ds_call_has(call, &ds_option_help)) {
        ds_help_print(call->command, call->json);
        return NULL;
    }
    if (ds_call_has(call, &ds_option_version)) {
        puts(call->json ? "{\"version\": \"" PACKAGE_VERSION "\"}" : "dsctl " PACKAGE_VERSION);
        return NULL;
    }
    if (!call->command)
        return ds_call_fail(call, DS_EXIT_USAGE, "name a command, such as status, start or set");

    ds_parse_require(call);
    return call->status == DS_EXIT_DONE ? call->command->run(call) : NULL;
}

static void report(const struct ds_call *call, json_t *result)
{
    if (call->status != DS_EXIT_DONE)
        ds_print_failure(call, result);
    else if (result && call->json)
        ds_print_json(result, JSON_INDENT(2));
    else if (result && call->command->print)
        call->command->print(call, result);
}

/* A reader that has seen enough, as head does, is no failure. A full disk is one. */
static enum ds_exit finish_output(enum ds_exit status)
{
    struct pollfd reader = {.fd = STDOUT_FILENO};

    if ((fflush(stdout) == 0 && !ferror(stdout)) ||
        (poll(&reader, 1, 0) == 1 && (reader.revents & (POLLERR | POLLHUP))))
        return status;

    fprintf(stderr, "dsctl: cannot write the output: %s\n", strerror(errno));
    return status == DS_EXIT_DONE ? DS_EXIT_FAILED : status;
}

int main(int argc, char **argv)
{
    struct ds_call call = ds_call_empty();

    ds_parse(&call, argv + (argc > 0));
    if (!call.command && !ds_table_is_whole && !ds_call_has(&call, &ds_option_version))
        hand_over(&call, argv);

    signal(SIGPIPE, SIG_IGN);

    json_t *result = call.status == DS_EXIT_DONE ? run(&call) : NULL;

    /* Most tests name no file, so the program that can read those is launched only now. */
    if (!ds_table_is_whole && ds_source_lacks_files(&call))
        hand_over(&call, argv);

    report(&call, result);

    enum ds_exit status = finish_output(call.status);

    json_decref(result);
    ds_call_clear(&call);
    return (int)status;
}
