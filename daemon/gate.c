#include "daemon/gate.h"

#include <math.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "daemon/methods.h"
#include "rpc/json.h"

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

static bool has_flag(const struct ds_call *call, const char *name)
{
    return json_is_true(json_object_get(call->params, name));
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

/* Whether it must follow a timed order, the proposal, or a held call that is ahead of it. */
static bool must_wait(const struct ds_daemon *daemon, const struct ds_held_call *call)
{
    const struct ds_gate *gate = &daemon->gate;
    const struct ds_held_call proposal = {NULL, gate->job ? gate->job->call : gate->proposal.call,
                                          DS_METHOD_GUARDED};
    bool waits = ((call->traits & DS_METHOD_DRAINS) && daemon->timed_count) ||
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

static bool is_testing(struct ds_daemon *daemon)
{
    daemon->gate.starting &= daemon->errand_count > 0;
    return daemon->gate.starting || daemon->status.state == DS_RUNNING ||
           daemon->status.phase == DS_PHASE_FADE_OUT;
}

/*
 * Brings the course up to now, or to the last timed order, before which no other can act. Gives
 * whether any loop is closed, so that ramps matter.
 */
static bool update_course(struct ds_daemon *daemon)
{
    struct ds_gate *gate = &daemon->gate;
    uint64_t now = ds_daemon_next_tick(daemon);
    uint64_t tick = now > daemon->last_at ? now : daemon->last_at;
    bool closed = is_testing(daemon) || daemon->status.holding;

    if (tick > gate->course_tick)
        ds_course_advance(&gate->course, (double)(tick - gate->course_tick));
    gate->course_tick = tick;
    if (!closed)
        gate->course = (struct ds_course){0};
    else if (!is_testing(daemon))
        ds_course_aim(&gate->course, daemon->station.test, daemon->station.test, false);
    return closed;
}

void ds_gate_retuned(struct ds_daemon *daemon, const struct ds_test *old)
{
    if (update_course(daemon))
        ds_course_aim(&daemon->gate.course, old, daemon->station.test, is_testing(daemon));
}

static bool is_edit(const struct ds_proposal *proposal)
{
    return proposal->test && !is_method(proposal->call, "load");
}

static bool is_concerned(const struct ds_daemon *daemon, const struct ds_proposal *proposal)
{
    return !is_edit(proposal) || ds_guard_is_concerned(daemon->station.test, proposal->test);
}

/* A change cannot let itself through by also relaxing the guard. */
static enum ds_guard_mode mode_for(const struct ds_daemon *daemon,
                                   const struct ds_proposal *proposal)
{
    int mode = daemon->station.test->guard;

    return proposal->test && proposal->test->guard > mode ? proposal->test->guard : mode;
}

static json_t *describe_boundary(const struct ds_guard_boundary *boundary)
{
    const struct ds_crossing *crossing = &boundary->crossing;

    return json_pack("{ss so ss ss ss so ss?}", "name", boundary->name, "value",
                     ds_json_number(crossing->t), "unit", ds_unit_text(boundary->unit).text,
                     "unstable", crossing->stable_below ? "above" : "below", "kind",
                     ds_crossing_kind_name(crossing->kind), "frequency",
                     ds_json_number(crossing->omega / (2 * M_PI)), "type",
                     boundary->typed ? ds_hopf_type_name(boundary->type) : NULL);
}

static json_t *describe(const struct ds_guard_report *report, enum ds_guard_mode mode, bool objects,
                        bool forced)
{
    static const char *const verdicts[] = {"unchecked", "stable", "passes_unstable", "unstable",
                                           "unknown"};
    json_t *boundaries = json_array();

    for (size_t i = 0; i < report->boundary_count; i++)
        json_array_append_new(boundaries, describe_boundary(&report->boundaries[i]));
    return json_pack("{ss ss so sb sb so so so}", "mode", ds_guard_modes[mode], "verdict",
                     verdicts[report->verdict], "message",
                     ds_json_text(*report->warning ? report->warning : NULL), "refused",
                     objects && !forced, "forced", objects && forced, "growth",
                     ds_json_number(report->growth), "frequency", ds_json_number(report->frequency),
                     "boundaries", boundaries);
}

static void discard(const struct ds_proposal *proposal)
{
    ds_test_destroy(proposal->test);
    json_decref(proposal->details);
}

static void refuse(const struct ds_proposal *proposal, const char *warning)
{
    struct ds_problems problems = {0};
    struct ds_error error;

    ds_error_set(&error, "the guard refuses: %s; --force overrides it", warning);
    ds_problems_add(&problems, NULL, 0, NULL, NULL, "%s", error.message);
    ds_call_fail(proposal->call, DS_RPC_REFUSED,
                 json_pack("{so sO}", "errors", ds_json_problems(&problems), "guard",
                           json_object_get(proposal->details, "guard")),
                 "%s", error.message);
    ds_problems_clear(&problems);
}

static void decide(struct ds_daemon *daemon, struct ds_proposal proposal,
                   const struct ds_guard_report *report)
{
    struct ds_call *call = proposal.call;
    enum ds_guard_mode mode = mode_for(daemon, &proposal);
    bool objects =
        mode == DS_GUARD_REFUSE && !ds_guard_allows(report) && is_concerned(daemon, &proposal);
    bool forced = has_flag(call, "force");
    struct ds_error error;

    json_object_set_new(proposal.details, "guard", describe(report, mode, objects, forced));
    if (*report->warning)
        json_array_append_new(json_object_get(proposal.details, "warnings"),
                              ds_json_text(report->warning));

    /* The rig may have changed hands during the check. */
    if (!ds_methods_allow(daemon, call, &error)) {
        DS_REFUSE(call, "%s", error.message);
    } else if (has_flag(call, "dry_run")) {
        json_object_set_new(proposal.details, "tick", json_null());
        json_object_set_new(proposal.details, "state",
                            json_string(ds_state_name(daemon->status.state)));
        ds_call_answer(call, json_incref(proposal.details));
    } else if (objects && !forced) {
        refuse(&proposal, report->warning);
    } else {
        update_course(daemon);
        daemon->gate.starting |= !proposal.test;
        proposal.proceed(daemon, proposal);
        return;
    }
    discard(&proposal);
}

static bool names_added_delay(const struct ds_call *call)
{
    const json_t *values = json_object_get(call->params, "values");

    return json_object_get(values, "added_delay") ||
           json_object_get(values, "transfer.added_delay");
}

static struct ds_guard_check *create_check(struct ds_daemon *daemon,
                                           const struct ds_proposal *proposal)
{
    const struct ds_test *old = daemon->station.test;
    struct ds_row row = ds_daemon_newest_row(daemon);
    struct ds_course after = {0};

    if (update_course(daemon) && is_edit(proposal)) {
        after = daemon->gate.course;
        ds_course_aim(&after, old, proposal->test, is_testing(daemon));
    }
    return ds_guard_create(&(struct ds_guard_question){
        is_edit(proposal) ? old : NULL, proposal->test ? proposal->test : old, &daemon->gate.course,
        &after, names_added_delay(proposal->call), row.values});
}

static bool needs_check(const struct ds_daemon *daemon, const struct ds_proposal *proposal)
{
    if (has_flag(proposal->call, "dry_run"))
        return true;
    return mode_for(daemon, proposal) != DS_GUARD_OFF && is_concerned(daemon, proposal);
}

void ds_gate_propose(struct ds_daemon *daemon, struct ds_proposal proposal)
{
    struct ds_gate *gate = &daemon->gate;

    if (!needs_check(daemon, &proposal)) {
        decide(daemon, proposal, &(struct ds_guard_report){.growth = NAN, .frequency = NAN});
        return;
    }

    struct ds_guard_check *check = create_check(daemon, &proposal);

    if (!check) {
        DS_REFUSE(proposal.call, "out of memory");
        discard(&proposal);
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
        decide(daemon, end_check(&daemon->gate, &report), &report);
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
        discard(&proposal);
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
