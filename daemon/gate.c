#include "daemon/gate.h"

#include <math.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "daemon/methods.h"

#define CHECK_USEC 2000000
#define ACCURACY_USEC 1000
#define MAX_EAGER_CALLS 256

struct ds_held_call {
    struct ds_held_call *next;
    struct ds_call *call;
    unsigned traits;
};

static bool is_method(const struct ds_call *call, const char *method)
{
    return ds_text_equal(call->method, method);
}

static bool is_timed(const struct ds_call *call)
{
    return json_is_integer(json_object_get(call->params, "at"));
}

/* New timed orders follow a call that waits for the old ones, or it might never have its turn. */
static bool must_follow(const struct ds_held_call *later, const struct ds_held_call *earlier)
{
    return later->call->client == earlier->call->client ||
           (later->traits & earlier->traits & DS_METHOD_GUARDED) ||
           ((earlier->traits & DS_METHOD_DRAINS) && is_timed(later->call));
}

/* For a timed order, the end of a fault's run, the proposal, or a held call that is ahead of it. */
static bool must_wait(const struct ds_daemon *daemon, const struct ds_held_call *call)
{
    const struct ds_gate *gate = &daemon->gate;
    const struct ds_held_call proposal = {NULL, gate->job ? gate->job->call : gate->proposal.call,
                                          DS_METHOD_GUARDED};
    bool waits = ((call->traits & DS_METHOD_DRAINS) && daemon->timed_count) ||
                 (is_method(call->call, "load") && ds_flight_is_owed(&daemon->logging.flight)) ||
                 (proposal.call && must_follow(call, &proposal));

    for (const struct ds_held_call *held = daemon->gate.held; !waits && held && held != call;
         held = held->next)
        waits = must_follow(call, held);
    return waits;
}

bool ds_gate_is_busy(const struct ds_gate *gate)
{
    return gate->proposal.call || gate->job;
}

void ds_gate_admit(struct ds_daemon *daemon, struct ds_call *call)
{
    struct ds_held_call **link = &daemon->gate.held;
    struct ds_held_call held = {NULL, call, ds_methods_traits(call)};
    bool overtakes = held.traits & DS_METHOD_OVERTAKES;

    call->peer->eager |= is_timed(call);
    if (!overtakes && ds_client_open_calls(call->client) > MAX_EAGER_CALLS) {
        DS_REFUSE(call, "this connection has %d requests open; await some answers first",
                  MAX_EAGER_CALLS);
        return;
    }
    /* One that will be refused must not make the holder's orders wait. */
    if (overtakes || !ds_methods_allow(daemon, call, &(struct ds_error){""}) ||
        !must_wait(daemon, &held)) {
        ds_methods_dispatch(daemon, call);
        return;
    }

    while (*link)
        link = &(*link)->next;
    *link = calloc(1, sizeof **link);
    if (*link)
        **link = held;
    else
        DS_REFUSE(call, "out of memory");
}

static struct ds_call *take_held(struct ds_held_call **link)
{
    struct ds_held_call *held = *link;
    struct ds_call *call = held->call;

    *link = held->next;
    free(held);
    return call;
}

void ds_gate_give_turn(struct ds_gate *gate)
{
    sd_event_source_set_enabled(gate->turn, gate->held ? SD_EVENT_ONESHOT : SD_EVENT_OFF);
}

/* One call a turn, so that an estop gets in between. */
static int on_turn(sd_event_source *source, void *context)
{
    struct ds_daemon *daemon = context;
    struct ds_held_call **link = &daemon->gate.held;

    (void)source;
    while (*link && must_wait(daemon, *link))
        link = &(*link)->next;
    if (*link) {
        ds_daemon_catch_up(daemon);
        ds_methods_dispatch(daemon, take_held(link));
        ds_gate_give_turn(&daemon->gate);
    }
    return 0;
}

void ds_gate_propose(struct ds_daemon *daemon, struct ds_proposal proposal)
{
    struct ds_gate *gate = &daemon->gate;

    if (!ds_judge_needs_check(daemon, &proposal)) {
        ds_judge_decide(daemon, proposal,
                        &(struct ds_guard_report){.growth = NAN, .frequency = NAN});
        return;
    }

    struct ds_guard_check *check = ds_judge_create_check(daemon, &proposal);

    if (!check) {
        DS_REFUSE(proposal.call, "out of memory");
        ds_proposal_discard(&proposal);
        return;
    }
    gate->proposal = proposal;
    ds_checker_begin(gate->checker, check);
    sd_event_source_set_time_relative(gate->deadline, CHECK_USEC);
    sd_event_source_set_enabled(gate->deadline, SD_EVENT_ONESHOT);
}

static struct ds_proposal end_check(struct ds_gate *gate, struct ds_guard_report *report)
{
    struct ds_proposal proposal = gate->proposal;

    *report = ds_checker_end(gate->checker);
    gate->proposal = (struct ds_proposal){0};
    sd_event_source_set_enabled(gate->deadline, SD_EVENT_OFF);
    ds_gate_give_turn(gate);
    return proposal;
}

static int finish(struct ds_daemon *daemon)
{
    struct ds_guard_report report;

    if (daemon->gate.proposal.call) {
        ds_daemon_catch_up(daemon);
        ds_judge_decide(daemon, end_check(&daemon->gate, &report), &report);
    }
    return 0;
}

/* The event may be of a check that has been cancelled since. */
static int on_done(sd_event_source *source, int fd, uint32_t events, void *context)
{
    eventfd_t count = 0;

    (void)source;
    (void)events;
    return eventfd_read(fd, &count) == 0 ? finish(context) : 0;
}

static int on_deadline(sd_event_source *source, uint64_t due, void *context)
{
    (void)source;
    (void)due;
    return finish(context);
}

/* `method` is NULL for all. */
static void refuse_waiting(struct ds_gate *gate, const char *method, const char *reason)
{
    if (gate->proposal.call && (!method || is_method(gate->proposal.call, method))) {
        struct ds_guard_report ignored;
        struct ds_proposal proposal = end_check(gate, &ignored);

        DS_REFUSE(proposal.call, "%s", reason);
        ds_proposal_discard(&proposal);
    }
    for (struct ds_held_call **link = &gate->held; *link;) {
        if (!method || is_method((*link)->call, method))
            DS_REFUSE(take_held(link), "%s", reason);
        else
            link = &(*link)->next;
    }
    ds_gate_give_turn(gate);
}

void ds_gate_cancel(struct ds_daemon *daemon, const char *method, const struct ds_call *by)
{
    char reason[DS_TEXT_SIZE];

    ds_text_format(reason, sizeof reason, "the %s was cancelled: %s by %s came while it waited",
                   method, by->method, by->by);
    refuse_waiting(&daemon->gate, method, reason);
}

bool ds_gate_open(struct ds_daemon *daemon, struct ds_error *error)
{
    struct ds_gate *gate = &daemon->gate;

    gate->checker = ds_checker_create(error);
    if (!gate->checker)
        return false;

    return (sd_event_add_io(daemon->event, &gate->done, ds_checker_fd(gate->checker), EPOLLIN,
                            on_done, daemon) >= 0 &&
            sd_event_add_time(daemon->event, &gate->deadline, CLOCK_MONOTONIC, UINT64_MAX,
                              ACCURACY_USEC, on_deadline, daemon) >= 0 &&
            sd_event_add_defer(daemon->event, &gate->turn, on_turn, daemon) >= 0) ||
           DS_FAIL(error, "cannot watch the guard");
}

void ds_gate_close(struct ds_gate *gate)
{
    if (gate->turn)
        refuse_waiting(gate, NULL, "the daemon is shutting down");
    sd_event_source_disable_unref(gate->done);
    sd_event_source_disable_unref(gate->deadline);
    sd_event_source_disable_unref(gate->turn);
    ds_checker_destroy(gate->checker);
    *gate = (struct ds_gate){0};
}
