#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "ctl/client.h"
#include "ctl/options.h"
#include "ctl/watch/choose.h"
#include "ctl/watch/estop.h"
#include "ctl/watch/glance.h"
#include "ctl/watch/view.h"

/* In seconds. */
#define FRAME 0.25
#define SCREEN_SPAN 10
#define GLANCE_SPAN 1
#define LEAST_SPAN 0.01
#define MOST_SPAN 600

static const struct ds_option names = {NULL, "SIGNAL", DS_VALUE_SIGNALS, .repeats = true};
static const struct ds_option span = {"--span", "TIME", .kind = DS_VALUE_TIME};

struct watch {
    struct ds_screen screen;
    struct ds_live live;
    struct ds_view view;
    struct ds_estop estop;

    const char *patterns;
    uint64_t lists; /* that the choice of signals has seen */
    struct ds_error mistake;
    double next_frame;
};

/* A newly loaded test may lack the named signals. Its main ones then stand in. */
static void choose_again(struct watch *watch)
{
    struct ds_error unused;

    watch->lists = watch->live.lists;
    watch->mistake = (struct ds_error){""};

    json_t *chosen = ds_watch_choose(watch->live.list, watch->patterns, &watch->mistake);

    ds_live_want(&watch->live, chosen ? chosen : ds_watch_choose(watch->live.list, NULL, &unused));
}

/* False to quit. */
static bool obey_keys(struct watch *watch)
{
    for (enum ds_key key; (key = ds_screen_key(&watch->screen)) != DS_KEY_NONE;) {
        if (key == DS_KEY_QUIT)
            return false;
        if (key == DS_KEY_ESTOP)
            ds_estop_send(&watch->estop, &watch->live.address);
        if (key == DS_KEY_PAUSE) {
            ds_live_hang_up(&watch->live);
            ds_screen_pause(&watch->screen);
        }
        watch->view.first += (key == DS_KEY_DOWN) - (key == DS_KEY_UP);
        watch->next_frame = 0;
    }
    return true;
}

static void await_news(const struct watch *watch)
{
    struct pollfd fds[DS_LIVE_FDS + DS_SCREEN_FDS + 1];
    double frame_ms = ceil(1000 * (watch->next_frame - ds_clock_seconds()));
    int live_ms = ds_live_prepare(&watch->live, fds);

    ds_screen_prepare(&watch->screen, fds + DS_LIVE_FDS);
    fds[DS_LIVE_FDS + DS_SCREEN_FDS] = ds_wire_pollfd(&watch->estop.wire);
    poll(fds, DS_COUNT(fds), (int)fmax(fmin(frame_ms, live_ms), 0));
}

/* A failed estop stays on the screen until the rig is seen in a fault. */
static void follow_estop(struct watch *watch)
{
    ds_estop_step(&watch->estop);
    if (!ds_wire_is_open(&watch->estop.wire) && ds_live_health(&watch->live) == DS_LIVE_FRESH &&
        json_is_object(json_object_get(watch->live.status, "fault")))
        watch->estop.doubt = (struct ds_error){""};
}

static void show(struct ds_call *call, struct watch *watch)
{
    watch->view = (struct ds_view){&watch->live, watch->estop.doubt.message,
                                   .mistake = watch->mistake.message};
    ds_lines_close(&call->daemon);
    ds_live_open(&watch->live, &call->address, ds_call_number(call, &span, SCREEN_SPAN), FRAME / 2);

    while (obey_keys(watch)) {
        ds_live_step(&watch->live);
        follow_estop(watch);
        if (watch->lists != watch->live.lists)
            choose_again(watch);
        if (ds_clock_seconds() >= watch->next_frame) {
            watch->next_frame = ds_clock_seconds() + FRAME;
            ds_view_draw(&watch->screen, &watch->view);
        }
        await_news(watch);
    }

    ds_estop_finish(&watch->estop);
    ds_live_close(&watch->live);

    int fatal_signal = ds_screen_close(&watch->screen);

    if (*watch->estop.doubt.message)
        ds_call_fail_error(call, &watch->estop.doubt);
    else if (fatal_signal)
        raise(fatal_signal);
}

/* Those of the operands and of --signals, separated by commas. The caller frees them. */
static char *patterns_of(const struct ds_call *call)
{
    char *operands = ds_call_joined(call, &names, ",");
    char *options = ds_call_joined(call, &ds_option_signals, ",");
    char *both = NULL;

    if ((*operands || *options) && asprintf(&both, "%s,%s", operands, options) < 0)
        both = ds_allocated(NULL);
    free(operands);
    free(options);
    return both;
}

static json_t *watch_signals(struct ds_call *call, const char *patterns)
{
    struct watch watch = {.estop.wire = DS_WIRE_CLOSED, .patterns = patterns};
    struct ds_error error;
    json_t *list = ds_client_ask(call, "list", NULL);
    json_t *chosen = list ? ds_watch_choose(list, patterns, &error) : NULL;

    if (list && !chosen)
        ds_call_fail_error(call, &error);
    json_decref(list);
    if (!chosen)
        return NULL;
    if (call->json || !ds_screen_open(&watch.screen))
        return ds_glance_take(call, chosen, ds_call_number(call, &span, GLANCE_SPAN));

    json_decref(chosen);
    show(call, &watch);
    return NULL;
}

static json_t *run(struct ds_call *call)
{
    double seconds = ds_call_number(call, &span, SCREEN_SPAN);

    if (seconds < LEAST_SPAN || seconds > MOST_SPAN)
        return ds_call_fail(call, DS_EXIT_USAGE, "--span %s: must be from %g s to %d s",
                            ds_call_text(call, &span), LEAST_SPAN, MOST_SPAN);

    char *patterns = patterns_of(call);
    json_t *result = watch_signals(call, patterns);

    free(patterns);
    return result;
}

const struct ds_command ds_command_watch = {
    .name = "watch",
    .summary = "show the rig live in the terminal",
    .description =
        "Shows the state and any fault, the timing, the recording and the latest events. Each "
        "signal has its value, and a trace in which every tick counts, so that no peak is lost. "
        "In a trace, ! is a value that was not finite and ? a loss of ticks. While the daemon is "
        "gone or silent no value is shown, and watch goes on when it is back.\n"
        "Ctrl-E is 'dsctl estop', at once; no other key acts on the rig. q and Ctrl-C quit and "
        "leave the rig as it is. Up and Down scroll the signals.\n"
        "Without a terminal, or with --json, it watches for one span and prints that once. To get "
        "a terminal over ssh, use 'ssh -t'.",
    .result = "Gives signals, each with name, unit, value, min and max; tick, of those values; "
              "span; dropped, the ticks lost; status; and the latest events.",
    .uses = DS_USES(
        {&names, .help = "A signal's name; * and ? are wildcards. Default: the model's "
                         "displacements, the inputs, the outputs and the loads, a few of each."},
        {&ds_option_signals, .help = "The same, separated by commas."},
        {&span, .help = "The time that the traces and their extremes cover. Default: 10 s, or "
                        "1 s without a terminal."}),
    .examples = DS_TEXTS("dsctl watch", "dsctl watch 'model.*' --span 200ms"),
    .run = run,
    .print = ds_glance_print,
};
