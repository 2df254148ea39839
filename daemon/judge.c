#include "daemon/judge.h"

#include <math.h>

#include "daemon/methods.h"
#include "rpc/json.h"

static bool has_flag(const struct ds_call *call, const char *name)
{
    return json_is_true(json_object_get(call->params, name));
}

static bool is_testing(struct ds_daemon *daemon)
{
    daemon->judge.starting &= daemon->errand_count > 0;
    return daemon->judge.starting || daemon->status.state == DS_RUNNING ||
           daemon->status.phase == DS_PHASE_FADE_OUT;
}

/*
 * Brings the course up to now, or to the last timed order, before which no other can act. Gives
 * whether any loop is closed, so that ramps matter.
 */
static bool update_course(struct ds_daemon *daemon)
{
    struct ds_judge *judge = &daemon->judge;
    uint64_t now = ds_daemon_next_tick(daemon);
    uint64_t tick = now > daemon->last_at ? now : daemon->last_at;
    bool closed = is_testing(daemon) || daemon->status.holding;

    if (tick > judge->course_tick)
        ds_course_advance(&judge->course, (double)(tick - judge->course_tick));
    judge->course_tick = tick;
    if (!closed)
        judge->course = (struct ds_course){0};
    else if (!is_testing(daemon))
        ds_course_aim(&judge->course, daemon->station.test, daemon->station.test, false);
    return closed;
}

void ds_judge_retuned(struct ds_daemon *daemon, const struct ds_test *old)
{
    if (update_course(daemon))
        ds_course_aim(&daemon->judge.course, old, daemon->station.test, is_testing(daemon));
}

static bool is_edit(const struct ds_proposal *proposal)
{
    return proposal->test && !ds_text_equal(proposal->call->method, "load");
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

void ds_proposal_discard(const struct ds_proposal *proposal)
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

void ds_judge_decide(struct ds_daemon *daemon, struct ds_proposal proposal,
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
        daemon->judge.starting |= !proposal.test;
        proposal.proceed(daemon, proposal);
        return;
    }
    ds_proposal_discard(&proposal);
}

static bool names_added_delay(const struct ds_call *call)
{
    const json_t *values = json_object_get(call->params, "values");

    return json_object_get(values, "added_delay") ||
           json_object_get(values, "transfer.added_delay");
}

struct ds_guard_check *ds_judge_create_check(struct ds_daemon *daemon,
                                             const struct ds_proposal *proposal)
{
    const struct ds_test *old = daemon->station.test;
    struct ds_row row = ds_daemon_newest_row(daemon);
    struct ds_course after = {0};

    if (update_course(daemon) && is_edit(proposal)) {
        after = daemon->judge.course;
        ds_course_aim(&after, old, proposal->test, is_testing(daemon));
    }
    return ds_guard_create(&(struct ds_guard_question){
        is_edit(proposal) ? old : NULL, proposal->test ? proposal->test : old,
        &daemon->judge.course, &after, names_added_delay(proposal->call), row.values});
}

bool ds_judge_needs_check(const struct ds_daemon *daemon, const struct ds_proposal *proposal)
{
    if (has_flag(proposal->call, "dry_run"))
        return true;
    return mode_for(daemon, proposal) != DS_GUARD_OFF && is_concerned(daemon, proposal);
}
