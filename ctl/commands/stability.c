#include <math.h>

#include "ctl/output.h"
#include "ctl/plot/figure.h"
#include "ctl/plot/stamp.h"
#include "ctl/stability/boundaries.h"
#include "ctl/stability/stability_report.h"
#include "rpc/json.h"
#include "stability/gaps.h"

#define USUAL_ROOTS 6
#define FAR_LEFT 15

static const struct ds_option roots_only = {.name = "--roots-only"};

struct findings {
    struct ds_pose equilibrium;
    struct ds_verdict verdict;
    struct ds_spectrum spectrum; /* empty where the rig is measured */
    struct ds_measured_band band;
};

static bool examine(const struct ds_analysis *analysis, size_t wanted, struct findings *findings,
                    struct ds_error *error)
{
    struct ds_system *system = ds_system_create(analysis->test, &analysis->subject.about, error);
    struct ds_spectrum *spectrum = &findings->spectrum;
    const struct ds_measured_band *band = system ? ds_system_band(system) : NULL;

    *findings = (struct findings){.spectrum = {.complete_above = NAN, .chain = NAN}};

    bool done = system && ds_system_judge(system, &findings->verdict, error) &&
                (band || ds_system_roots(system, wanted, spectrum, error));

    if (band)
        findings->band = *band;
    if (!done && ds_is_measured(analysis->test))
        ds_error_prefix(error, "cannot tell");
    if (done)
        findings->equilibrium = ds_system_equilibrium(system);
    for (size_t i = 0; done && i < spectrum->count; i++) {
        if (fabs(creal(spectrum->roots[i])) <= ds_system_tolerance(system))
            spectrum->roots[i] = I * cimag(spectrum->roots[i]);
    }
    if (done && spectrum->count > wanted) {
        spectrum->complete_above = fmax(spectrum->complete_above, creal(spectrum->roots[wanted]));
        spectrum->count = wanted;
    }
    ds_system_destroy(system);
    return done;
}

static void add_coordinates(json_t *list, const char *prefix, const struct ds_body *body,
                            const double *q)
{
    for (size_t i = 0; body && i < body->structure->size; i++) {
        const struct ds_coordinate *coordinate = &body->structure->coordinates[i];

        if (coordinate->names[0])
            json_array_append_new(list, json_pack("{ss++ ss sf}", "name", prefix, ".",
                                                  coordinate->names[0], "unit", coordinate->unit,
                                                  "value", q[i]));
    }
}

static json_t *describe_pose(const struct ds_test *test, const struct ds_pose *pose)
{
    json_t *list = json_array();

    add_coordinates(list, "model", test->plan.model.body, pose->model);
    add_coordinates(list, "specimen", test->rig.specimen, pose->specimen);
    return list;
}

static json_t *describe(const struct ds_analysis *analysis, const struct findings *findings)
{
    const struct ds_verdict *verdict = &findings->verdict;
    const struct ds_spectrum *spectrum = &findings->spectrum;
    json_t *roots = json_array();

    for (size_t i = 0; i < spectrum->count; i++)
        json_array_append_new(roots,
                              json_pack("{sf sf sb}", "real", creal(spectrum->roots[i]), "omega",
                                        cimag(spectrum->roots[i]), "fixed", spectrum->fixed[i]));

    return json_pack(
        "{sb sb sb so so so s{so so sb} s[] sn s[]}", "stable", verdict->stable, "marginal",
        verdict->stable && spectrum->marginal, "ideal", analysis->test->options.ideal, "growing",
        verdict->growing == DS_ENDLESS ? json_null() : json_integer(verdict->growing), "roots",
        roots, "complete_above", ds_json_number(spectrum->complete_above), "neutral", "gain",
        ds_json_number(verdict->neutral_gain), "chain", ds_json_number(spectrum->chain),
        "needs_zero_delay", ds_verdict_is_fragile(verdict), "margins", "range", "crossings");
}

/* Roots far to the left would crowd those that matter onto the axis. */
static size_t count_near_axis(const struct ds_spectrum *spectrum)
{
    size_t count = 0;
    double reach = 0;

    for (; count < spectrum->count; count++) {
        double real = creal(spectrum->roots[count]);

        if (reach > 0 && count >= 2 && -real > FAR_LEFT * reach)
            break;
        reach = fmax(reach, fabs(real));
    }
    return count;
}

static bool draw(const struct ds_analysis *analysis, const struct ds_spectrum *spectrum,
                 size_t count, const char *path, struct ds_error *error)
{
    static const char *const labels[] = {"decays", "does not decay"};
    double real[2][2 * DS_MAX_ROOTS];
    double omega[2][2 * DS_MAX_ROOTS];
    struct ds_series series[2];
    double low = 0;
    double high = 0;

    for (size_t kind = 0; kind < 2; kind++)
        series[kind] =
            (struct ds_series){.style = DS_SERIES_POINTS, .x = real[kind], .y = omega[kind]};
    for (size_t i = 0; i < 2 * count; i++) {
        double complex root = i % 2 ? conj(spectrum->roots[i / 2]) : spectrum->roots[i / 2];
        size_t kind = creal(root) >= 0;

        real[kind][series[kind].count] = creal(root);
        omega[kind][series[kind].count++] = cimag(root);
        series[kind].label = labels[kind];
        low = fmin(low, creal(root));
        high = fmax(high, creal(root));
    }

    double pad = high > low ? 0.08 * (high - low) : 1;
    struct ds_panel panel = {.y = {"imaginary part", "rad/s", .unprefixed = true},
                             .series = series + (series[0].count == 0),
                             .series_count = (size_t)(series[0].count > 0) + (series[1].count > 0)};
    struct ds_figure figure = {
        .title = analysis->test->file,
        .x = {"real part", "1/s", low - pad, high + pad, .unprefixed = true},
        .panels = &panel,
        .panel_count = 1,
        .bands = &(struct ds_band){0, high + pad, "growth", DS_TONE_ALARM},
        .band_count = 1,
    };

    return spectrum->count
               ? ds_figure_save(&figure, path, error)
               : DS_FAIL(error, "%s has no roots to draw",
                         ds_is_measured(analysis->test) ? "a measured response" : "the test");
}

static json_t *analyse(struct ds_call *call, const struct ds_analysis *analysis)
{
    const char *path = ds_call_text(call, &ds_option_plot);
    bool sweeps = ds_call_has(call, &ds_option_over) || ds_call_has(call, &ds_option_range);
    size_t wanted = (size_t)fmin(ds_call_number(call, &ds_option_count, USUAL_ROOTS), DS_MAX_ROOTS);
    struct ds_interval interval = {0};
    struct findings findings;
    struct ds_error error;

    if (sweeps &&
        !ds_analysis_interval(call, analysis, &ds_option_over, &ds_option_range, &interval))
        return NULL;
    if (sweeps && isnan(interval.from))
        return ds_call_fail(call, DS_EXIT_USAGE, "--over needs --range A:B");
    if ((path && !ds_figure_check_path(path, &error)) ||
        !examine(analysis, wanted, &findings, &error))
        return ds_call_fail_error(call, &error);

    json_t *result = describe(analysis, &findings);
    json_t *warnings = json_array();
    size_t drawn = ds_call_has(call, &ds_option_count) ? findings.spectrum.count
                                                       : count_near_axis(&findings.spectrum);

    json_object_set_new(result, "equilibrium",
                        describe_pose(analysis->test, &findings.equilibrium));
    json_object_set_new(result, "measured", ds_analysis_describe_band(&findings.band));
    if (ds_verdict_is_fragile(&findings.verdict))
        json_array_append_new(
            warnings,
            json_sprintf("any real delay makes this unstable: the gain at infinite frequency is "
                         "%.6g, which only a delay of exactly zero can bear",
                         findings.verdict.latent_gain));
    json_object_set_new(result, "plot", ds_json_text(path));
    json_object_set_new(result, "warnings", warnings);
    if (!sweeps && !ds_call_has(call, &roots_only))
        json_object_set_new(
            result, "margins",
            ds_boundaries_nearest(analysis, &findings.spectrum, &findings.verdict, warnings));
    if ((!sweeps || ds_boundaries_sweep(analysis, &interval, result, warnings, &error)) &&
        (!path || draw(analysis, &findings.spectrum, drawn, path, &error)))
        return result;

    json_decref(result);
    return ds_call_fail_error(call, &error);
}

static json_t *run(struct ds_call *call)
{
    struct ds_analysis analysis;

    if (!ds_analysis_open(call, &analysis))
        return NULL;

    json_t *result = analyse(call, &analysis);

    ds_analysis_close(&analysis);
    return result;
}

const struct ds_command ds_command_stability = {
    .name = "stability",
    .summary = "tell whether a test is stable, and where that changes",
    .description =
        "Tells whether small motions about the equilibrium grow, lists the rightmost roots, and "
        "finds the nearest boundary on either side in each gain and delay, with its type and the "
        "gain that damps best. With --over it lists every change of stability along one parameter "
        "instead.\n"
        "It analyses the loop as it runs, with sampling, filters, compensation and the rig section "
        "as the hardware: its model, or else its measured responses. An unstable test is a result, "
        "so the exit status is 0.",
    .result =
        "Gives stable, marginal, equilibrium, roots (real, omega), neutral, measured (null, or the "
        "band: from, to, edge_gain), margins, range (null, or name, unit, from, to), plot, "
        "warnings, and crossings: each with value, kind, omega, stable_below, stable_above, type, "
        "delta and critical_cubic_gain.",
    .uses = DS_USES(
        DS_ANALYSIS_USES, {&ds_option_over, .help = "Any parameter that is a real number."},
        {&ds_option_range, .help = "The values of that parameter to search."},
        {&roots_only, .help = "Leave out the search for the nearest boundaries."},
        {&ds_option_count, .help = "How many roots to list. Default: 6."},
        {&ds_option_plot,
         .help = "Draw them, as .png, .svg or .pdf; without --count, only those near the axis."},
        DS_FOOTER_USE),
    .examples = DS_TEXTS("dsctl stability arm-hybrid.yaml --set kappa1=0.4",
                         "dsctl stability pendulum.yaml --over total_delay --range 18:300ms",
                         "dsctl stability pendulum.yaml --ideal --about specimen.theta=180deg"),
    .run = run,
    .print = ds_stability_print,
};
