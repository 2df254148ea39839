#include "stability/guard.h"

#include <math.h>
#include <stdlib.h>

#include "model/reduction.h"
#include "setup/changes.h"
#include "setup/present.h"
#include "stability/guard/say.h"
#include "stability/guard/scope.h"
#include "stability/survey.h"

#define MAX_REPORTS 8
#define MAX_SUSPECTS 4 /* of the changed values, each of which costs a verdict */
#define NEAR 2.0       /* a boundary within this factor of a gain is near */

static const char *const gains[] = {"feedback.kappa1", "feedback.kappa2"};

struct ds_guard_check {
    struct ds_test *from, *to; /* either may be NULL */
    struct ds_subject subject;
    struct ds_course before, after;
    bool names_added_delay;
    atomic_bool cancelled;
    struct ds_error error;
    struct ds_measured_band band; /* all zeros where the loop is modelled */

    /* A report is never written again once it is counted, so a reader needs no lock. */
    struct ds_guard_report draft, reports[MAX_REPORTS];
    atomic_size_t report_count;
};

static void name_band(const struct ds_guard_check *check, struct ds_guard_report *report)
{
    ds_text_append(report->warning, sizeof report->warning,
                   "%s; judged by the response measured from %.3g to %.3g Hz, if the rig is stable "
                   "with the loop open and has no strong resonance outside that band",
                   *report->warning ? "" : "stable", check->band.from, check->band.to);
}

static void publish(struct ds_guard_check *check)
{
    size_t count = check->report_count;

    if (count == MAX_REPORTS)
        return;

    check->reports[count] = check->draft;
    if (check->band.to > 0 && check->draft.verdict != DS_GUARD_UNKNOWN)
        name_band(check, &check->reports[count]);
    check->report_count = count + 1;
}

static void conclude(struct ds_guard_check *check, enum ds_guard_verdict verdict, const char *words)
{
    check->draft.verdict = verdict;
    ds_text_copy(check->draft.warning, sizeof check->draft.warning, words);
    publish(check);
}

static void give_up(struct ds_guard_check *check, const char *what)
{
    ds_error_prefix(&check->error, "cannot tell whether %s is stable", what);
    conclude(check, DS_GUARD_UNKNOWN, check->error.message);
}

static double value_of(const struct ds_test *test, const char *name)
{
    const struct ds_setting *setting = ds_catalog_find(&test->catalog, name);

    return setting ? setting->number : NAN;
}

static struct ds_survey survey_of(struct ds_guard_check *check, const struct ds_course *course)
{
    return (struct ds_survey){&check->subject, course, &check->cancelled, .error = &check->error};
}

/* From a parameter's new value to another. */
static struct ds_course course_to(const struct ds_guard_check *check, const char *name,
                                  double value)
{
    struct ds_course course = {.count = 1};

    ds_text_copy(course.movers[0].name, sizeof course.movers[0].name, name);
    ds_ramp_jump(&course.movers[0].ramp, value_of(check->to, name));
    ds_ramp_aim(&course.movers[0].ramp, value, (struct ds_pace){1, 0});
    return course;
}

/* Gives a delay in the form in which the user states it. */
static void restate(const struct ds_guard_check *check, const char **name, double *value)
{
    const struct ds_test *test = check->to;
    double total = value_of(test, "transfer.total_delay");

    if (ds_text_equal(*name, "feedback.delay") && ds_tree_find(test->tree, "feedback.tau")) {
        *value *= 2 * M_PI * value_of(test, "feedback.scale.frequency");
        *name = "feedback.tau";
    } else if (ds_text_equal(*name, "transfer.added_delay") && !check->names_added_delay &&
               isfinite(total)) {
        *value += total - value_of(test, *name);
        *name = "transfer.total_delay";
    }
}

/* Locates it, and adds it to the draft. NULL if it cannot. */
static struct ds_guard_boundary *add_boundary(struct ds_guard_check *check,
                                              const struct ds_survey *survey,
                                              const struct ds_change_of_stability *change)
{
    struct ds_crossing crossing;
    size_t mover = 0;

    if (!change->found || !ds_survey_locate(survey, change, &mover, &crossing))
        return NULL;

    struct ds_guard_boundary *boundary = &check->draft.boundaries[check->draft.boundary_count++];
    const char *name = survey->course->movers[mover].name;

    restate(check, &name, &crossing.t);
    *boundary = (struct ds_guard_boundary){.unit = ds_catalog_find(&check->to->catalog, name)->unit,
                                           .crossing = crossing};
    ds_text_copy(boundary->name, sizeof boundary->name, name);
    return boundary;
}

/* Adds the boundary nearest to the end on the way to this value, if the verdict there differs. */
static struct ds_guard_boundary *look_towards(struct ds_guard_check *check, struct ds_place end,
                                              const char *name, double value)
{
    struct ds_course course = course_to(check, name, value);
    struct ds_survey survey = survey_of(check, &course);
    struct ds_change_of_stability change;
    struct ds_place there;

    end.t = 0;
    survey.coarse = true;
    if (!isfinite(value_of(check->to, name)) || value_of(check->to, name) == value ||
        !ds_survey_judge(&survey, 1, &there) || there.verdict.stable == end.verdict.stable ||
        !ds_survey_find(&survey, end, there, &change))
        return NULL;
    return add_boundary(check, &survey, &change);
}

/* A value that cures it alone: one that has changed, or else a gain or the added delay. */
static const struct ds_guard_boundary *find_culprit(struct ds_guard_check *check,
                                                    struct ds_place end)
{
    const struct ds_guard_boundary *boundary = NULL;
    size_t suspects = 0;

    for (size_t i = 0; check->from && i < check->to->catalog.count; i++) {
        const struct ds_setting *setting = &check->to->catalog.settings[i];
        double old = value_of(check->from, setting->name);

        if (!boundary && setting->param->kind == DS_PARAM_REAL && isfinite(old) &&
            old != setting->number && !ds_text_equal(setting->name, "feedback.tau") &&
            !ds_text_equal(setting->name, "transfer.total_delay") && suspects++ < MAX_SUSPECTS)
            boundary = look_towards(check, end, setting->name, old);
    }
    for (size_t i = 0; !boundary && i < DS_COUNT(gains); i++)
        boundary = look_towards(check, end, gains[i], 0);
    return boundary ? boundary : look_towards(check, end, "transfer.added_delay", 0);
}

static void explain_unstable(struct ds_guard_check *check, const struct ds_system *system,
                             struct ds_place end)
{
    bool neutral = end.verdict.growing == DS_ENDLESS;
    struct ds_spectrum spectrum;

    conclude(check, DS_GUARD_UNSTABLE, "unstable");
    if (!neutral && ds_system_roots(system, 1, &spectrum, &check->error) && spectrum.count) {
        check->draft.growth = creal(spectrum.roots[0]);
        check->draft.frequency = cimag(spectrum.roots[0]) / (2 * M_PI);
    }

    const struct ds_guard_boundary *boundary = find_culprit(check, end);

    if (boundary)
        ds_say_boundary(&check->draft, boundary->crossing.stable_below ? " above" : " below",
                        boundary);
    if (neutral)
        DS_SAY(&check->draft,
               ": the loop's gain at high frequency is %s, and from 1 up ever faster motions grow "
               "at any delay (a neutral instability)",
               ds_say_rounded(end.verdict.neutral_gain).text);
    ds_say_growth(&check->draft, check->draft.frequency);
    if (boundary && check->draft.frequency > 0)
        ds_say_value(&check->draft, " with", boundary, value_of(check->to, boundary->name));
    else if (!neutral && isnan(check->draft.frequency))
        ds_say_onset(&check->draft, boundary);
    publish(check);
}

/* Both where the test is heading and where its ramps stand now must be stable. */
static bool was_unstable(struct ds_guard_check *check)
{
    struct ds_subject subject = {.test = check->from};
    struct ds_survey survey = {&subject, &check->before, &check->cancelled, .error = &check->error};
    struct ds_place place;

    for (int part = check->before.count ? 0 : 1; check->from && part <= 1; part++) {
        if (ds_survey_judge(&survey, part, &place) && !place.verdict.stable)
            return true;
    }
    return false;
}

/* `entry` is not found if the ramp is unstable from the moment of the change. */
static void explain_window(struct ds_guard_check *check, const struct ds_survey *survey,
                           const struct ds_change_of_stability *entry, struct ds_place end)
{
    struct ds_change_of_stability out = {0};
    struct ds_change_of_stability again = {0};

    conclude(check, DS_GUARD_PASSES_UNSTABLE, "stable at the end, but the ramp is unstable");

    const struct ds_guard_boundary *first = add_boundary(check, survey, entry);
    const struct ds_guard_boundary *last =
        ds_survey_find(survey, entry->after, end, &out) ? add_boundary(check, survey, &out) : NULL;
    const struct ds_guard_boundary *either = first ? first : last;

    ds_say_stretch(&check->draft, first, last);
    if (out.found && out.after.t < 1 && ds_survey_find(survey, out.after, end, &again) &&
        again.found)
        DS_SAY(&check->draft, ", and again later");
    if (either && either->crossing.kind == DS_CROSSING_HOPF) {
        ds_say_growth(&check->draft, either->crossing.omega / (2 * M_PI));
        DS_SAY(&check->draft, first ? " as it enters" : " as it leaves");
    }
    publish(check);
}

/* Gives whether there is nothing to say of the ramp. The way out of an instability is not news. */
static bool check_ramp(struct ds_guard_check *check, struct ds_place end)
{
    struct ds_survey survey = survey_of(check, &check->after);
    struct ds_change_of_stability change = {0};
    bool judged = ds_survey_judge(&survey, 0, &change.after);

    if (check->after.untracked_ticks > 0)
        judged = DS_FAIL(&check->error, "more than %d values move at once", DS_LINE_MAX_NAMES);
    if (judged && !change.after.verdict.stable && check->draft.recovers)
        judged = ds_survey_find(&survey, change.after, end, &change);

    bool unstable = judged && !change.after.verdict.stable;

    if (judged && !unstable && change.after.t < 1) {
        judged = ds_survey_find(&survey, change.after, end, &change);
        unstable = judged && change.found;
    }
    if (unstable)
        explain_window(check, &survey, &change, end);
    else if (!judged)
        give_up(check, "the ramp to this stable end");
    return judged && !unstable;
}

/* Gives whether it had something to say. */
static bool explain_near(struct ds_guard_check *check, struct ds_guard_boundary *boundary)
{
    struct ds_line line = ds_line_along(&check->subject, boundary->name);

    if (boundary->crossing.kind != DS_CROSSING_HOPF || check->cancelled)
        return false;

    boundary->typed = ds_hopf_type(&line, &boundary->crossing, &boundary->type, &check->error);
    if (boundary->typed && boundary->type != DS_HOPF_SUBCRITICAL)
        return false;

    ds_say_boundary(&check->draft, "stable, but the boundary at", boundary);
    DS_SAY(&check->draft, boundary->typed
                              ? " is subcritical: a large kick can escape"
                              : " is near: cannot tell whether a large kick can escape");
    return true;
}

static void look_around(struct ds_guard_check *check, struct ds_place end)
{
    for (size_t i = 0; i < 2 * DS_COUNT(gains); i++) {
        const char *name = gains[i / 2];
        struct ds_guard_boundary *boundary =
            look_towards(check, end, name, value_of(check->to, name) * (i % 2 ? 1 / NEAR : NEAR));

        if (boundary && explain_near(check, boundary)) {
            publish(check);
            return;
        }
        check->draft.boundary_count = 0;
    }
}

static void check_stable(struct ds_guard_check *check, struct ds_place end)
{
    check->draft.recovers = was_unstable(check);
    if (check->draft.recovers)
        conclude(check, DS_GUARD_STABLE, "");
    if ((check->after.count || check->after.untracked_ticks > 0) && !check_ramp(check, end))
        return;

    conclude(check, DS_GUARD_STABLE, "");
    look_around(check, end);
}

/* A structure of many modes with nothing around it. It closes no loop, and moves nothing. */
static bool is_large_and_alone(const struct ds_test *test)
{
    const struct ds_plan *plan = &test->plan;
    const struct ds_body *model = plan->model.body;

    return model && 2 * model->blocks > DS_MAX_STATES && !model->structure->reduction->energetic &&
           !ds_plan_count(plan, DS_STAGE_FEEDBACK) && !ds_plan_count(plan, DS_STAGE_TRANSFER) &&
           !ds_plan_count(plan, DS_STAGE_OUTPUTS);
}

void ds_guard_run(struct ds_guard_check *check)
{
    if (check->to && is_large_and_alone(check->to)) {
        conclude(check, DS_GUARD_UNCHECKED, "");
        return;
    }

    struct ds_system *system =
        check->to ? ds_system_create(check->to, &check->subject.about, &check->error) : NULL;
    struct ds_place end = {.t = 1, .valid = true};

    if (system && ds_system_band(system))
        check->band = *ds_system_band(system);

    bool judged = system && ds_system_judge(system, &end.verdict, &check->error);

    if (judged && ds_system_can_shift(system, &end.verdict))
        check->subject.system = system;
    if (!judged)
        give_up(check, "this");
    else if (end.verdict.stable)
        check_stable(check, end);
    else
        explain_unstable(check, system, end);
    check->subject.system = NULL;
    ds_system_destroy(system);
}

/* With an adaptive compensator at the weights that it has reached. */
static struct ds_test *copy_present(const struct ds_guard_question *question,
                                    const struct ds_test *test, struct ds_error *error)
{
    if (!question->row || !question->from || !ds_test_adapts(test))
        return ds_guard_copy(test, error);

    struct ds_problems problems = {0};
    struct ds_test *present = ds_test_present(test, question->from, question->row, &problems);
    struct ds_test *copy = present ? ds_guard_copy(present, error) : NULL;

    if (!present)
        ds_error_set(error, "%s",
                     problems.count ? ds_problem_text(&problems.items[0]).text : "out of memory");
    ds_problems_clear(&problems);
    ds_test_destroy(present);
    return copy;
}

struct ds_guard_check *ds_guard_create(const struct ds_guard_question *question)
{
    struct ds_guard_check *check = calloc(1, sizeof *check);

    if (!check)
        return NULL;

    check->from = question->from ? copy_present(question, question->from, &check->error) : NULL;
    check->subject.test = check->to = copy_present(question, question->to, &check->error);
    check->before = *question->before;
    check->after = *question->after;
    check->names_added_delay = question->names_added_delay;
    check->draft.growth = check->draft.frequency = NAN;
    conclude(check, DS_GUARD_UNKNOWN,
             "cannot tell whether this is stable: the analysis takes too long; ask 'dsctl "
             "stability'");
    return check;
}

void ds_guard_destroy(struct ds_guard_check *check)
{
    if (!check)
        return;

    ds_test_destroy(check->from);
    ds_test_destroy(check->to);
    free(check);
}

void ds_guard_cancel(struct ds_guard_check *check)
{
    check->cancelled = true;
}

struct ds_guard_report ds_guard_report(const struct ds_guard_check *check)
{
    return check->reports[check->report_count - 1];
}

bool ds_guard_allows(const struct ds_guard_report *report)
{
    return report->verdict <= DS_GUARD_STABLE || report->recovers;
}
