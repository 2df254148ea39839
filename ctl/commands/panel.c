#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "ctl/client.h"
#include "ctl/options.h"
#include "ctl/output.h"
#include "ctl/panel/server.h"

#define DEFAULT_PORT 8470
#define MAX_LIBRARY_BYTES ((size_t)8 * 1024 * 1024)

static const struct ds_option port_option = {"--port", "N", .kind = DS_VALUE_TICK};
static const struct ds_option read_only = {.name = "--read-only"};

static bool prepare(struct ds_call *call, struct ds_panel_context *panel)
{
    struct ds_error error;
    json_t *status = ds_client_ask(call, "status", NULL);

    json_decref(status);
    ds_lines_close(&call->daemon);
    *panel = (struct ds_panel_context){
        .read_only = ds_call_has(call, &read_only),
        .library = ds_file_read_text(DS_CHART_JS, MAX_LIBRARY_BYTES, &error),
        .target = {call->address, eventfd(0, EFD_CLOEXEC)},
        .stopper = {&panel->target, DS_WIRE_CLOSED, PTHREAD_MUTEX_INITIALIZER},
        .monitor = {&panel->target, &panel->stopper, .lock = PTHREAD_MUTEX_INITIALIZER},
    };

    if (panel->target.quit < 0)
        ds_call_fail(call, DS_EXIT_FAILED, "cannot start the panel: %s", strerror(errno));
    else if (!panel->library)
        ds_call_fail(call, DS_EXIT_FAILED,
                     "the panel draws with Chart.js: %s; install the package libjs-chart.js",
                     error.message);
    else if (!ds_token_create(&panel->token, &error))
        ds_call_fail_error(call, &error);
    return call->status == DS_EXIT_DONE;
}

static int open_port(struct ds_call *call, uint16_t *port)
{
    struct ds_error error;

    *port = (uint16_t)ds_call_number(call, &port_option, DEFAULT_PORT);

    int listener = ds_panel_listen(port, &error);

    if (listener < 0 && !ds_call_has(call, &port_option)) {
        *port = 0;
        listener = ds_panel_listen(port, &error);
    }
    if (listener < 0)
        ds_call_fail_error(call, &error);
    return listener;
}

static void announce(const struct ds_call *call, const struct ds_panel_context *panel,
                     uint16_t port)
{
    char url[DS_PATH_SIZE];
    char host[DS_PATH_SIZE] = "";

    /* A browser keeps what follows the # to itself, so the token gets into no log. */
    ds_text_format(url, sizeof url, "http://127.0.0.1:%u/#token=%s", port, panel->token.text);
    gethostname(host, sizeof host - 1);

    json_t *result =
        json_pack("{ss si sb}", "url", url, "port", port, "read_only", panel->read_only);

    if (call->json)
        ds_print_json(result, 0);
    else
        printf("Open this in a browser%s:\n\n    %s\n\n"
               "From another computer, first run there: ssh -N -L %u:127.0.0.1:%u %s\n"
               "Ctrl-C ends the panel, and leaves the rig as it is.\n",
               panel->read_only ? " (read-only, but for the emergency stop)" : "", url, port, port,
               host);
    fflush(stdout);
    json_decref(result);
}

static void await_end(const sigset_t *signals, double duration)
{
    double end = ds_clock_seconds() + duration;

    while (ds_clock_seconds() < end) {
        double left = fmin(fmax(end - ds_clock_seconds(), 0), 0.5);

        if (sigtimedwait(signals, NULL, &(struct timespec){0, (long)(1e9 * left)}) > 0)
            return;
    }
}

static void serve(struct ds_call *call, struct ds_panel_context *panel, int listener, uint16_t port)
{
    sigset_t signals;
    pthread_t monitor;

    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);

    ds_live_open(&panel->monitor.live, &panel->target.address, DS_MONITOR_SECONDS + 1,
                 DS_MONITOR_PERIOD);

    bool monitors = pthread_create(&monitor, NULL, ds_monitor_run, &panel->monitor) == 0;
    struct MHD_Daemon *server = ds_panel_serve(panel, listener);

    if (monitors && server) {
        announce(call, panel, port);
        await_end(&signals, ds_call_number(call, &ds_option_duration, INFINITY));
    } else {
        ds_call_fail(call, DS_EXIT_FAILED, "cannot start the panel's server");
    }

    eventfd_write(panel->target.quit, 1);
    ds_panel_stop_serving(server);
    if (monitors)
        pthread_join(monitor, NULL);
    ds_monitor_clear(&panel->monitor);
}

static json_t *run(struct ds_call *call)
{
    if (ds_call_number(call, &port_option, 0) > UINT16_MAX)
        return ds_call_fail(call, DS_EXIT_USAGE, "--port %s: the highest port is %d",
                            ds_call_text(call, &port_option), UINT16_MAX);

    struct ds_panel_context *panel = ds_allocated(malloc(sizeof *panel));
    uint16_t port = 0;
    int listener = prepare(call, panel) ? open_port(call, &port) : -1;

    if (listener >= 0)
        serve(call, panel, listener, port);

    ds_wire_close(&panel->stopper.wire);
    if (panel->target.quit >= 0)
        close(panel->target.quit);
    free(panel->library);
    free(panel);
    return NULL;
}

const struct ds_command ds_command_panel = {
    .name = "panel",
    .summary = "show and control the rig in a browser",
    .description =
        "Serves a control desk: live traces, a spectrum, an x-y plot, the stability chart, the "
        "live parameters, the events and an emergency stop. It prints an address with a secret "
        "token, and serves until Ctrl-C, which leaves the rig as it is.\n"
        "It listens only on this computer; from another, use the ssh tunnel that it prints. "
        "Whoever has the address acts as you.",
    .result = "Prints one line as soon as it serves, with url, port and read_only.",
    .lines = true,
    .uses = DS_USES(
        {&port_option, .help = "Listen on this port; 0 is any free one. Default: 8470, or any free "
                               "one if that is taken."},
        {&read_only, .help = "Let the page change nothing. Only its emergency stop works."},
        {&ds_option_duration, .help = "End after this time. Default: never."}),
    .examples = DS_TEXTS("dsctl panel --duration 1s", "dsctl panel --read-only --duration 1s"),
    .run = run,
};
