/* dynsubd: the command line, and the order of starting and ending. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <systemd/sd-daemon.h>

#include "base/exit.h"
#include "daemon/daemon.h"
#include "daemon/failsafe.h"
#include "daemon/host/journal.h"
#include "daemon/listener.h"
#include "daemon/matlab.h"
#include "daemon/restart.h"
#include "setup/changes.h"

#define GO_ON (-1)

static const char usage[] =
    "usage: dynsubd --config FILE [--socket PATH] [--bench-dir DIR] [--set NAME=VALUE]...\n"
    "               [--wait-for-card]\n"
    "       dynsubd --make-safe [--socket PATH]\n"
    "\n"
    "Runs the test that FILE describes, in the foreground. It stays idle until 'dsctl start'.\n"
    "\n"
    "  --config FILE      the test; see dynsub.yaml(5)\n"
    "  --set NAME=VALUE   change a value of the file\n"
    "  --socket PATH      listen here, rather than at DYNSUB_SOCKET or the default\n"
    "  --bench-dir DIR    look for bench files here, rather than in " DS_BENCH_DIRECTORY "\n"
    "  --wait-for-card    if the card cannot be opened, begin in a fault rather than exit\n"
    "  --make-safe        make safe the outputs that a dead daemon left, and exit\n"
    "  --help, --version\n"
    "\n"
    "example: dynsubd --config conf/arm-hybrid.yaml --set kappa1=0.4\n";

struct arguments {
    const char *config, *socket;
    bool make_safe, waits_for_card, guardian;
    struct ds_change *changes;
    struct ds_test_options options;
};

static int misused(const char *message, const char *word)
{
    fprintf(stderr, "dynsubd: %s%s; see dynsubd --help\n", message, word);
    return DS_EXIT_USAGE;
}

/* Gives GO_ON or an exit status. */
static int parse_arguments(int argc, char **argv, struct arguments *arguments)
{
    static const struct option options[] = {
        {"config", required_argument, NULL, 'c'}, {"socket", required_argument, NULL, 's'},
        {"set", required_argument, NULL, 'S'},    {"bench-dir", required_argument, NULL, 'b'},
        {"make-safe", no_argument, NULL, 'm'},    {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},      {"wait-for-card", no_argument, NULL, 'w'},
        {"guardian", no_argument, NULL, 'g'},     {0},
    };
    struct ds_error error;
    int option = 0;

    for (int word = optind; (option = getopt_long(argc, argv, "+:h", options, NULL)) != -1;
         word = optind) {
        switch (option) {
        case 'c':
            arguments->config = optarg;
            break;
        case 's':
            arguments->socket = optarg;
            break;
        case 'S':
            if (!ds_change_parse(optarg, &arguments->changes[arguments->options.change_count++],
                                 &error))
                return misused(error.message, "");
            break;
        case 'b':
            arguments->options.bench_directory = optarg;
            break;
        case 'm':
            arguments->make_safe = true;
            break;
        case 'w':
            arguments->waits_for_card = true;
            break;
        case 'g':
            arguments->guardian = true;
            break;
        case 'h':
        case 'V':
            fputs(option == 'h' ? usage : "dynsubd " PACKAGE_VERSION "\n", stdout);
            return DS_EXIT_DONE;
        case ':':
            return misused("a value must follow ", argv[word]);
        default:
            return misused("unknown option ", argv[word]);
        }
    }
    if (optind < argc)
        return misused("unexpected argument ", argv[optind]);
    if (arguments->guardian && arguments->socket)
        return GO_ON;
    return arguments->make_safe == !arguments->config
               ? GO_ON
               : misused("give --config FILE or --make-safe", "");
}

static int fail(const struct ds_error *error, enum ds_exit status)
{
    ds_journal(LOG_ERR, "%s", error->message);
    return (int)status;
}

static struct ds_test *read_test(const struct arguments *arguments)
{
    struct ds_problems problems = {0};
    struct ds_test *test = ds_test_read(arguments->config, &arguments->options, &problems);

    ds_problems_sort(&problems);
    for (size_t i = 0; i < problems.count; i++)
        ds_journal(LOG_ERR, "%s", ds_problem_text(&problems.items[i]).text);
    ds_problems_clear(&problems);
    return test;
}

static void announce(const struct ds_daemon *daemon)
{
    const struct ds_test *test = daemon->station.test;
    struct ds_error error;

    if (!ds_realtime_check(&daemon->realtime, &error))
        ds_journal(LOG_WARNING, "not real time: %s", error.message);

    if (json_is_object(daemon->restart))
        ds_journal(LOG_NOTICE, "%s", json_string_value(json_object_get(daemon->restart, "reason")));

    sd_notify(0, "READY=1\nSTATUS=idle");
    printf("ready: %s at %g Hz on %s; socket %s\n", test->file, test->loop.rate,
           daemon->station.daq->card, daemon->socket_path);
    fflush(stdout);
}

/* Takes the test over. */
static int serve(struct ds_daemon *daemon, struct ds_test *test, struct ds_listener *listener)
{
    struct ds_error error;

    if (!ds_listener_open(listener, &error)) {
        ds_test_destroy(test);
        return fail(&error, DS_EXIT_FAILED);
    }
    if (!ds_realtime_acquire(&daemon->realtime, test->loop.priority, test->loop.cpu, &error)) {
        ds_test_destroy(test);
        return fail(&error, DS_EXIT_CONFIG);
    }

    enum ds_exit status = ds_daemon_open(daemon, test, listener->fd, &error);

    if (status == DS_EXIT_DONE) {
        announce(daemon);
        status = ds_daemon_serve(daemon) ? DS_EXIT_DONE : DS_EXIT_FAILED;
    } else {
        fail(&error, status);
    }
    ds_daemon_close(daemon);
    return (int)status;
}

/* Gives why the outputs that a dead daemon left may still be live; or an empty text. */
static struct ds_error make_safe(const char *socket_path)
{
    struct ds_error error;

    ds_guardian_await(socket_path);
    if (ds_failsafe_act(socket_path, &error))
        return (struct ds_error){""};

    fail(&error, DS_EXIT_FAILED);
    return error;
}

/* The outputs come first: a broken configuration must not leave them live. */
static int run_locked(const struct arguments *arguments, struct ds_listener *listener)
{
    const char *path = listener->address.sun_path;

    if (arguments->make_safe) {
        ds_restart_complete(path);
        return *make_safe(path).message ? DS_EXIT_FAILED : DS_EXIT_DONE;
    }

    struct ds_daemon daemon = {.socket_path = path,
                               .waits_for_card = arguments->waits_for_card,
                               .unsafe = make_safe(path)};
    struct ds_test *test = read_test(arguments);

    return test ? serve(&daemon, test, listener) : DS_EXIT_CONFIG;
}

/* A configuration's errors are worth hearing even if the socket is not to be had. */
static int fail_to_lock(const struct arguments *arguments, const struct ds_error *error)
{
    struct ds_test *test = arguments->config ? read_test(arguments) : NULL;
    bool broken = arguments->config && !test;

    ds_test_destroy(test);
    return fail(error, broken ? DS_EXIT_CONFIG : DS_EXIT_FAILED);
}

static int run(const struct arguments *arguments)
{
    struct ds_listener listener;
    struct ds_error error;

    if (arguments->guardian)
        return ds_guardian_run(arguments->socket, &error) ? DS_EXIT_DONE
                                                          : fail(&error, DS_EXIT_FAILED);

    int status = ds_listener_lock(&listener, arguments->socket, &error)
                     ? run_locked(arguments, &listener)
                     : fail_to_lock(arguments, &error);

    ds_listener_close(&listener);
    return status;
}

int main(int argc, char **argv)
{
    struct arguments arguments = {.changes = calloc((size_t)argc, sizeof(struct ds_change))};

    if (!arguments.changes)
        return DS_EXIT_FAILED;
    arguments.options.changes = arguments.changes;
    arguments.options.matlab = ds_matlab_ask;

    int status = parse_arguments(argc, argv, &arguments);

    if (status == GO_ON)
        status = run(&arguments);
    free(arguments.changes);
    return status;
}
