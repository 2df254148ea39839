/* Fits each kind of compensator, and recommends the most exact with which the loop is stable. */
#include <math.h>
#include <stdlib.h>

#include "analysis/least_squares.h"
#include "model/linear.h"
#include "procedure/identify/motion.h"
#include "procedure/identify/settings.h"
#include "procedure/identify/tryout.h"

#define LEAST_BENEFIT 0.9 /* the error that is left, of that without compensation */
#define NOTED_STATIC_ERROR 0.05
#define MOST_ORDER 3
#define NOTCH_WIDTH 0.3  /* of its frequency: room for a resonance that moves with the specimen */
#define NOTCH_DISTANCE 2 /* the least ratio of its frequency to the main one of the motion */

static const int point_counts[] = {4, 6, 8, 12, 16, 24, 32, 48, DS_MAX_POINTS};

/* Feed-forward with and without the acceleration, and each predictor. */
#define CANDIDATES (2 + MOST_ORDER * DS_COUNT(point_counts))

struct candidate {
    int type;
    size_t weights; /* that are fitted, from a0 on */
    int order, points;
};

struct tuning {
    struct ds_tryout tryout;
    struct ds_weighting weighting;
    double complex rest[DS_WEIGHTING_POINTS]; /* of the way round, from the compensator on */
    double time;                              /* s; the weights are fitted in its powers */
    double uncompensated;
    double notch; /* Hz; 0 for none */
    struct candidate candidate;
};

/* Only the inertial part of a simulated force is late, so that counts only where it is the greater.
 */
static bool is_springy(const struct ds_test *test, size_t output, double frequency)
{
    int index = ds_rig_actuator_of(&test->rig, (int)output);
    struct ds_linear linear;

    if (index < 0 || !ds_rig_force_is_late(&test->rig, (size_t)index))
        return false;

    const struct ds_structure *specimen = test->rig.specimen->structure;
    int at = ds_port_coordinate(specimen, test->rig.actuators[index].port);

    ds_linearise(specimen, 0, &linear);
    return linear.K[at][at] > linear.M[at][at] * pow(2 * M_PI * frequency, 2);
}

/*
 * The command comes from the next tick's state and the force is held over this one, which leaves
 * half a tick of lead. The force's own way back is late too, and the loop feels that as well.
 */
static double lag_beyond_position(const struct ds_test *test, size_t link)
{
    const struct ds_plan *plan = &test->plan;
    const struct ds_source *source = &plan->links[link].force;
    double lag = test->delays[link].sampling - plan->period / 2;

    while (source->count && source->terms[0].signal >= plan->first[DS_STAGE_PRE]) {
        const struct ds_block_plan *block =
            &plan->blocks[source->terms[0].signal - plan->first[DS_STAGE_PRE]];

        lag += block->type->lag ? block->type->lag(block->settings) : 0;
        source = &block->source;
    }
    return lag;
}

static struct ds_compensator unpack(const struct tuning *tuning, const double *x)
{
    struct ds_compensator compensator = {.type = tuning->candidate.type,
                                         .a0 = x[0],
                                         .a1 = x[1] * tuning->time,
                                         .a2 = x[2] * tuning->time * tuning->time,
                                         .lead = x[1] * tuning->time / x[0],
                                         .order = tuning->candidate.order,
                                         .points = tuning->candidate.points};
    struct ds_error ignored;

    /* A lead that is too long is refused when the loop is judged. */
    ds_compensator_prepare(&compensator, tuning->tryout.test->plan.period, &ignored);
    return compensator;
}

static double complex respond(const struct ds_compensator *compensator, double frequency)
{
    double omega = 2 * M_PI * frequency;
    double complex back = cexp(-I * omega * compensator->period);
    double complex sum = 0;

    if (compensator->type == DS_COMPENSATOR_FEEDFORWARD)
        return CMPLX(
            ds_compensator_command(compensator, (struct ds_kinematics){1, 0, -omega * omega}),
            ds_compensator_command(compensator, (struct ds_kinematics){0, omega, 0}));

    for (int i = compensator->points - 1; i >= 0; i--)
        sum = sum * back + compensator->sample_weights[i];
    return sum;
}

/* In thousandths, to suit the search's idea of a small change. */
static void evaluate(const void *context, const double *x, double *residuals)
{
    const struct tuning *tuning = context;
    struct ds_compensator compensator = unpack(tuning, x);

    for (size_t i = 0; i < DS_WEIGHTING_POINTS; i++) {
        double complex made = respond(&compensator, tuning->weighting.frequency[i]);
        double complex miss = 1e3 * tuning->weighting.weight[i] * (made * tuning->rest[i] - 1);

        residuals[2 * i] = creal(miss);
        residuals[2 * i + 1] = cimag(miss);
    }
}

static double uncompensated(const struct tuning *tuning)
{
    double sum = 0;

    for (size_t i = 0; i < DS_WEIGHTING_POINTS; i++)
        sum += pow(tuning->weighting.weight[i] * cabs(tuning->rest[i] - 1), 2);
    return sqrt(sum);
}

static struct ds_identify_compensation fit(const struct tuning *tuning, const struct ds_lag *lag)
{
    struct ds_fit_problem problem = {tuning->candidate.weights,
                                     (size_t)2 * DS_WEIGHTING_POINTS,
                                     .min = {0.1, 0, -INFINITY},
                                     .max = {10, INFINITY, INFINITY},
                                     evaluate,
                                     tuning};
    struct ds_fit_solution solution = {
        .x = {1 / lag->gain, ds_lag_delay(lag) / lag->gain / tuning->time}};
    bool solved = ds_fit_solve(&problem, &solution);
    struct ds_compensator best = unpack(tuning, solution.x);

    return (struct ds_identify_compensation){ds_compensator_params->choices[best.type],
                                             best.a0,
                                             best.a1,
                                             best.a2,
                                             best.order,
                                             best.points,
                                             tuning->weighting.band,
                                             solved ? 1e-3 * sqrt(solution.cost) : INFINITY,
                                             tuning->uncompensated,
                                             tuning->notch,
                                             NOTCH_WIDTH * tuning->notch};
}

static int by_error(const void *a, const void *b)
{
    double first = ((const struct ds_identify_compensation *)a)->error;
    double second = ((const struct ds_identify_compensation *)b)->error;

    return (first > second) - (first < second);
}

/* Full feed-forward first, and then the others from the most exact on. */
static void fit_all(struct tuning *tuning, const struct ds_lag *lag,
                    struct ds_identify_compensation fits[CANDIDATES])
{
    size_t count = 0;

    for (size_t weights = DS_WEIGHTS; weights >= 2; weights--) {
        tuning->candidate = (struct candidate){DS_COMPENSATOR_FEEDFORWARD, .weights = weights};
        fits[count++] = fit(tuning, lag);
    }
    for (int order = 1; order <= MOST_ORDER; order++) {
        for (size_t i = 0; i < DS_COUNT(point_counts); i++) {
            tuning->candidate =
                (struct candidate){DS_COMPENSATOR_LEAST_SQUARES, 2, order, point_counts[i]};
            fits[count++] = fit(tuning, lag);
        }
    }
    qsort(fits + 1, CANDIDATES - 1, sizeof *fits, by_error);
}

/* A link that adapts goes on doing so, from these weights, if they lie within its bounds. */
static void keep_adapting(const struct tuning *tuning,
                          struct ds_identify_compensation *compensation)
{
    const struct ds_compensator *present =
        &tuning->tryout.test->plan.links[tuning->tryout.link].law.compensator;
    const double weights[] = {compensation->a0, compensation->a1, compensation->a2};
    bool within = present->type == DS_COMPENSATOR_ADAPTIVE;

    for (size_t i = 0; i < DS_WEIGHTS; i++)
        within &=
            weights[i] > present->adaptation.min[i] && weights[i] < present->adaptation.max[i];
    if (within)
        compensation->type = ds_compensator_params->choices[DS_COMPENSATOR_ADAPTIVE];
}

static void choose(struct tuning *tuning, const struct ds_lag *lag,
                   struct ds_identify_findings *findings)
{
    struct ds_identify_compensation fits[CANDIDATES];
    struct ds_error doubt = {""};
    struct ds_error why;

    fit_all(tuning, lag, fits);
    keep_adapting(tuning, &fits[0]);
    for (size_t i = 0; i < CANDIDATES; i++) {
        if (i > 0 && fits[i].error > LEAST_BENEFIT * fits[i].uncompensated)
            break;

        enum ds_guard_verdict verdict = ds_tryout_judge(&tuning->tryout, &fits[i], &why);

        if (verdict == DS_GUARD_STABLE) {
            findings->compensation = fits[i];
            ds_tryout_add_changes(&tuning->tryout, &fits[i], findings->changes);
            ds_tryout_note_others(&tuning->tryout, findings);
            if (i > 0)
                DS_IDENTIFY_WARN(findings,
                                 "the compensation is a gentler one: with full "
                                 "feed-forward the loop %s",
                                 *doubt.message ? "cannot be shown to be stable"
                                                : "would be unstable, or nearly so");
            if (fabs(fits[i].a0 * lag->gain - 1) > NOTED_STATIC_ERROR)
                DS_IDENTIFY_WARN(
                    findings,
                    "it is exact only in its band: the rig makes %.0f %% of a much slower motion",
                    100 * fits[i].a0 * lag->gain);
            return;
        }
        if (verdict != DS_GUARD_UNSTABLE && !*doubt.message)
            doubt = why;
    }
    if (*doubt.message)
        DS_IDENTIFY_WARN(findings,
                         "no compensation is given, since none can be shown to be "
                         "stable: %s",
                         doubt.message);
    else
        DS_IDENTIFY_WARN(findings, "no compensation is given: at the test's present gains the "
                                   "loop is unstable, or nearly so, with each that would help");
}

static bool find_weighting(struct tuning *tuning, const struct ds_lag_fit *link,
                           struct ds_identify_band tune, struct ds_identify_findings *findings)
{
    if (tune.to > link->to) {
        DS_IDENTIFY_WARN(findings,
                         "no compensation is given: the model holds only up to %.3g Hz, "
                         "so --tune must end there",
                         link->to);
        return false;
    }
    if (tune.to > 0) {
        tuning->weighting = ds_weighting_even(tune);
    } else if (!ds_weighting_of_modes(tuning->tryout.test, tuning->tryout.link, link->to,
                                      &tuning->weighting)) {
        DS_IDENTIFY_WARN(findings,
                         "no compensation is given: the test has no mode below %.3g Hz, "
                         "where the model holds; say where it moves with --tune",
                         link->to);
        return false;
    }
    if (tuning->weighting.centre < link->from)
        DS_IDENTIFY_WARN(findings,
                         "the test moves at %.3g Hz, below what was measured; a lower "
                         "--band would confirm the compensation",
                         tuning->weighting.centre);
    return true;
}

/* The weights rise with frequency, and would ring a resonance above the motion. */
static void place_notch(struct tuning *tuning, const struct ds_lag *lag)
{
    const struct ds_lag_pair *resonance = ds_lag_resonance(lag);

    if (!resonance || resonance->frequency < NOTCH_DISTANCE * tuning->weighting.centre)
        return;

    struct ds_filter notch =
        ds_filter_notch(resonance->frequency, NOTCH_WIDTH * resonance->frequency, 0, lag->period);

    tuning->notch = resonance->frequency;
    for (size_t i = 0; i < DS_WEIGHTING_POINTS; i++)
        tuning->rest[i] *= ds_filter_response(&notch, tuning->weighting.frequency[i]);
}

void ds_identify_set_compensation(const struct ds_test *test,
                                  const struct ds_identify_design *design,
                                  const struct ds_lag_fit *link, struct ds_identify_band tune,
                                  struct ds_identify_findings *findings)
{
    struct ds_error error;
    struct ds_test *measured = ds_identify_change(test, findings->changes, &error);
    struct tuning tuning = {.tryout = {measured, .link = (size_t)design->link}};

    ds_text_format(tuning.tryout.section, sizeof tuning.tryout.section, "transfer.links.%s",
                   design->link_name);
    if (!measured) {
        DS_IDENTIFY_WARN(findings, "no compensation is given: %s", error.message);
    } else if (find_weighting(&tuning, link, tune, findings)) {
        double lag = lag_beyond_position(measured, tuning.tryout.link);

        if (is_springy(measured, design->output, tuning.weighting.centre))
            lag -= measured->delays[tuning.tryout.link].sampling;
        for (size_t i = 0; i < DS_WEIGHTING_POINTS; i++) {
            double frequency = tuning.weighting.frequency[i];

            tuning.rest[i] =
                ds_lag_response(&link->lag, frequency) * cexp(-2 * M_PI * I * frequency * lag);
        }
        tuning.time = 1 / (2 * M_PI * tuning.weighting.centre);
        tuning.uncompensated = uncompensated(&tuning);
        place_notch(&tuning, &link->lag);
        choose(&tuning, &link->lag, findings);
    }
    ds_test_destroy(measured);
}
