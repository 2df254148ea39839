#include "ctl/stability/boundaries.h"

#include <math.h>

#include "rpc/json.h"
#include "setup/changes.h"
#include "stability/damping.h"
#include "stability/gaps.h"
#include "stability/normal_form.h"

#define SWEEP_CELLS 400
#define NEAREST_CELLS 48
#define SWEEP_HALVINGS 18 /* so a window of a hundred-millionth of the range is found */
#define NEAREST_HALVINGS 8
#define GOLDEN_STEPS 28 /* a cell shrinks to a millionth */
#define GAIN_REACH 1e6
#define DELAY_REACH 3 /* periods of the slowest oscillation */

static const char *const gains[DS_SENSORS] = {"feedback.kappa1", "feedback.kappa2"};

/* One parameter under study. */
struct study {
    const struct ds_analysis *analysis;
    const struct ds_setting *setting;
    struct ds_line line;
    int sensor; /* whose linear gain it is; or -1 */
    json_t *warnings;
};

struct boundary {
    struct ds_crossing crossing;
    bool has_form;
    struct ds_normal_form form;
};

static struct study study_of(const struct ds_analysis *analysis, const struct ds_setting *setting,
                             json_t *warnings)
{
    struct study study = {analysis, setting, ds_line_along(&analysis->subject, setting->name), -1,
                          warnings};

    for (int i = 0; i < DS_SENSORS; i++)
        study.sensor = ds_text_equal(setting->name, gains[i]) ? i : study.sensor;
    return study;
}

static const char *name_of(const struct study *study)
{
    const char *brief = ds_short_name(study->setting->name);

    return brief ? brief : study->setting->name;
}

static void warn(const struct study *study, const char *what, const struct ds_error *error)
{
    json_array_append_new(study->warnings,
                          json_sprintf("%s: %s: %s", name_of(study), what, error->message));
}

static struct boundary classify(const struct study *study, struct ds_crossing crossing)
{
    struct boundary boundary = {.crossing = crossing};
    char what[DS_PATH_SIZE];
    struct ds_error error;

    if (isnan(crossing.t) || crossing.kind != DS_CROSSING_HOPF ||
        ds_is_measured(study->analysis->test))
        return boundary;

    boundary.has_form = ds_normal_form(&study->line, &crossing, &boundary.form, &error);
    ds_text_format(what, sizeof what, "no normal form at %.6g", crossing.t);
    if (!boundary.has_form && study->sensor >= 0)
        warn(study, what, &error);

    ds_text_format(what, sizeof what, "no critical cubic gain at %.6g", crossing.t);
    if (boundary.has_form && study->sensor >= 0 && boundary.form.critical[study->sensor].elusive)
        warn(
            study, what,
            &(struct ds_error){"the sensor is not zero at the equilibrium, so a cubic gain moves "
                               "the boundary itself; tare the sensor, or put a highpass after it"});
    return boundary;
}

static struct ds_critical_gain critical_gain(const struct study *study,
                                             const struct boundary *boundary)
{
    /* An undamped structure is on the boundary without any feedback, which no cubic gain cures. */
    return boundary->has_form && study->sensor >= 0 && boundary->crossing.t != 0
               ? boundary->form.critical[study->sensor]
               : (struct ds_critical_gain){.value = NAN};
}

static json_t *describe(const struct study *study, const struct boundary *boundary)
{
    const struct ds_crossing *crossing = &boundary->crossing;
    struct ds_critical_gain critical = critical_gain(study, boundary);

    if (isnan(crossing->t))
        return json_null();

    return json_pack("{so ss so sb sb ss? so so ss?}", "value", ds_json_number(crossing->t), "kind",
                     ds_crossing_kind_name(crossing->kind), "omega",
                     ds_json_number(crossing->omega), "stable_below", crossing->stable_below,
                     "stable_above", !crossing->stable_below, "type",
                     boundary->has_form ? ds_hopf_type_name(boundary->form.type) : NULL, "delta",
                     ds_json_number(boundary->has_form ? boundary->form.delta : NAN),
                     "critical_cubic_gain", ds_json_number(critical.value), "supercritical",
                     isnan(critical.value)          ? NULL
                     : critical.supercritical_above ? "above"
                                                    : "below");
}

/* For the two ends of one stable interval of a gain. */
static void warn_of_conflict(const struct study *study, const struct boundary *lower,
                             const struct boundary *upper)
{
    struct ds_critical_gain a = critical_gain(study, lower);
    struct ds_critical_gain b = critical_gain(study, upper);

    if (isnan(a.value) || isnan(b.value) || a.supercritical_above == b.supercritical_above ||
        (lower->form.type != DS_HOPF_SUBCRITICAL && upper->form.type != DS_HOPF_SUBCRITICAL))
        return;

    bool overlap = a.supercritical_above == (a.value < b.value);

    json_array_append_new(
        study->warnings,
        json_sprintf(
            "a cubic gain that cures one boundary of %s endangers the other: the one at %.6g "
            "needs kappa_nl%d %s %.6g, and the one at %.6g needs it %s %.6g; %s",
            name_of(study), lower->crossing.t, study->sensor + 1,
            a.supercritical_above ? "above" : "below", a.value, upper->crossing.t,
            b.supercritical_above ? "above" : "below", b.value,
            overlap ? "only the values between suit both" : "no value suits both"));
}

static void take_better(const struct study *study, double from, double to,
                        struct ds_best_damping *best)
{
    struct ds_damping_effort effort = {DS_DAMPING_MAX_CELLS, DS_DAMPING_MAX_VALLEYS, GOLDEN_STEPS,
                                       &study->analysis->workers};
    struct ds_best_damping found;
    struct ds_error error;

    if (!(from < to) || ds_is_measured(study->analysis->test))
        return;
    if (!ds_line_best_damping(&study->line, from, to, effort, &found, &error))
        warn(study, "no best value", &error);
    else if (found.abscissa < best->abscissa)
        *best = found;
}

static json_t *describe_best(struct ds_best_damping best)
{
    if (!(best.abscissa < 0))
        return json_null();
    return json_pack("{so so}", "value", ds_json_number(best.t), "real",
                     ds_json_number(best.abscissa));
}

bool ds_boundaries_sweep(const struct ds_analysis *analysis, const struct ds_interval *interval,
                         json_t *result, json_t *warnings, struct ds_error *error)
{
    struct study study = study_of(analysis, interval->setting, warnings);
    struct ds_effort effort = {SWEEP_CELLS, SWEEP_HALVINGS, &analysis->workers};
    struct ds_best_damping best = {NAN, INFINITY};
    struct boundary before = {.crossing.t = NAN};
    struct ds_sweep sweep;

    if (!ds_line_sweep(&study.line, interval->from, interval->to, effort, &sweep, error))
        return false;
    if (*sweep.refusal.message)
        warn(&study, "an end of the range is left out", &sweep.refusal);
    if (sweep.fragile)
        warn(&study, "a part of the range is stable only at a delay of exactly zero",
             &(struct ds_error){"the gain at infinite frequency is 1 or more there, so any real "
                                "delay makes it unstable"});

    json_t *crossings = json_array();
    bool stable = sweep.stable_at_from;
    double from = sweep.from;

    for (size_t i = 0; i < sweep.count; i++) {
        struct boundary boundary = classify(&study, sweep.crossings[i]);

        json_array_append_new(crossings, describe(&study, &boundary));
        if (stable)
            warn_of_conflict(&study, &before, &boundary);
        if (stable && study.sensor >= 0)
            take_better(&study, from, boundary.crossing.t, &best);
        before = boundary;
        from = boundary.crossing.t;
        stable = !stable;
    }
    if (stable && study.sensor >= 0)
        take_better(&study, from, sweep.to, &best);

    json_object_set_new(result, "crossings", crossings);
    json_object_set_new(result, "range",
                        json_pack("{ss ss sf sf sb so}", "name", study.setting->name, "unit",
                                  ds_unit_text(study.setting->unit).text, "from", sweep.from, "to",
                                  sweep.to, "stable_at_from", sweep.stable_at_from, "best",
                                  describe_best(best)));
    return true;
}

/* `searched` gets how far it looked without finding one; NaN if it found one or failed. */
static struct boundary find_nearest(const struct study *study, double start, double reach,
                                    double *searched)
{
    struct ds_effort effort = {NEAREST_CELLS, NEAREST_HALVINGS, &study->analysis->workers};
    struct ds_crossing crossing = {.t = NAN};
    struct ds_error error;
    bool looked =
        reach == 0 || ds_line_nearest(&study->line, start, &reach, effort, &crossing, &error);

    if (!looked)
        warn(study, reach < 0 ? "no boundary was found below" : "no boundary was found above",
             &error);
    *searched = looked && isnan(crossing.t) ? start + reach : NAN;
    return classify(study, looked ? crossing : (struct ds_crossing){.t = NAN});
}

/* The stable interval that it lies in, or else the one that begins at the nearer boundary. */
static struct ds_best_damping find_best_gain(const struct study *study, struct boundary sides[2],
                                             bool stable)
{
    struct ds_best_damping best = {NAN, INFINITY};
    double value = study->setting->number;
    double searched = 0;

    if (!stable) {
        size_t near =
            isnan(sides[0].crossing.t) || sides[1].crossing.t - value < value - sides[0].crossing.t;
        double edge = sides[near].crossing.t;
        double inward = (near ? 1 : -1) * 1e-4 * fmax(fabs(edge), fabs(edge - value));

        if (isnan(edge))
            return best;
        sides[!near] = sides[near];
        sides[near] = find_nearest(study, edge + inward, copysign(GAIN_REACH, inward), &searched);
    }
    warn_of_conflict(study, &sides[0], &sides[1]);
    take_better(study, sides[0].crossing.t, sides[1].crossing.t, &best);
    return best;
}

static void add_margin(json_t *margins, const struct study *study, double down, double up,
                       bool stable)
{
    double value = study->setting->number;
    double searched[2];
    struct boundary sides[2] = {find_nearest(study, value, -down, &searched[0]),
                                find_nearest(study, value, up, &searched[1])};
    json_t *margin = json_pack(
        "{ss ss sf so so so so so}", "name", study->setting->name, "unit",
        ds_unit_text(study->setting->unit).text, "value", value, "distance",
        ds_json_number(fmin(value - sides[0].crossing.t, sides[1].crossing.t - value)), "below",
        describe(study, &sides[0]), "above", describe(study, &sides[1]), "none_down_to",
        ds_json_number(searched[0]), "none_up_to", ds_json_number(searched[1]));

    json_object_set_new(margin, "best",
                        study->sensor < 0 ? json_null()
                                          : describe_best(find_best_gain(study, sides, stable)));
    json_array_append_new(margins, margin);
}

/* A loop without any delay has only fixed roots, which must then stand in. */
static double longest_period(const struct ds_spectrum *spectrum)
{
    double moved = 0;
    double any = 0;

    for (size_t i = 0; i < spectrum->count; i++) {
        double period = cimag(spectrum->roots[i]) > 0 ? 2 * M_PI / cabs(spectrum->roots[i]) : 0;

        any = fmax(any, period);
        moved = spectrum->fixed[i] ? moved : fmax(moved, period);
    }
    return moved > 0 ? moved : any;
}

json_t *ds_boundaries_nearest(const struct ds_analysis *analysis,
                              const struct ds_spectrum *spectrum, const struct ds_verdict *verdict,
                              json_t *warnings)
{
    bool stable = verdict->stable;
    double period = spectrum->count || verdict->omega == 0 ? longest_period(spectrum)
                                                           : 2 * M_PI / verdict->omega;
    const struct ds_catalog *catalog = &analysis->test->catalog;
    const struct ds_feedback_law *law = &analysis->test->plan.feedback.law;
    const struct ds_setting *delays[] = {law->linear[0] != 0 || law->linear[1] != 0
                                             ? ds_catalog_find(catalog, "feedback.delay")
                                             : NULL,
                                         ds_catalog_find(catalog, "transfer.total_delay")};
    json_t *margins = json_array();

    for (size_t i = 0; i < DS_SENSORS; i++) {
        if (!law->used[i])
            continue;

        struct study study = study_of(analysis, ds_catalog_find(catalog, gains[i]), warnings);

        /* From an unstable gain, stability lies back towards zero if anywhere. */
        double reach = stable ? GAIN_REACH : 4 * fabs(study.setting->number) + 4;

        add_margin(margins, &study, reach, reach, stable);
    }
    for (size_t i = 0; i < DS_COUNT(delays); i++) {
        if (!delays[i] || isnan(delays[i]->number))
            continue;

        struct study study = study_of(analysis, delays[i], warnings);

        /* The running loop can lose only the delay that was added. */
        bool is_total = delays[i] != ds_catalog_find(catalog, "feedback.delay");
        double spare = is_total && !analysis->test->options.ideal ? analysis->test->delays[0].added
                                                                  : delays[i]->number;

        add_margin(margins, &study, fmax(spare, 0), fmax(DELAY_REACH * period, delays[i]->number),
                   stable);
    }
    return margins;
}
