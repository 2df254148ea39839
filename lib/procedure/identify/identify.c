/* The sweep: a grid of frequencies, then more wherever a response bends between them. */
#include "procedure/identify/identify.h"

#include <math.h>

#include "analysis/lag.h"
#include "procedure/identify/dwell.h"
#include "procedure/identify/test.h"
#include "rpc/json.h"

#define MOST_UNCERTAINTY 0.2
#define LOST_POINTS 3    /* in a row without an answer, which end the grid */
#define MAINS_DISTANCE 3 /* Hz */
#define MOST_BEND 0.08   /* of a response, between a point and the line through its neighbours */
#define FINEST_STEP 2e-4 /* of a frequency */
#define PEAK_ROUNDS 2
#define LEAST_PEAK_WIDTH 0.01 /* of its frequency */
#define MOST_GROWTH 6         /* of the number of points */

struct survey {
    const struct ds_identify_design *design;
    struct ds_logbook *book;
    struct ds_dwell *dwell;
    struct ds_identify_sweep *sweep;
    double period;
};

bool ds_identify_is_sound(const struct ds_identify_reading *reading)
{
    return reading->coherence >= DS_IDENTIFY_COHERENCE &&
           reading->uncertainty < MOST_UNCERTAINTY * cabs(reading->response);
}

static json_t *describe_reading(const char *name, const struct ds_identify_reading *reading)
{
    bool sound = ds_identify_is_sound(reading);
    double complex response = sound ? reading->response : CMPLX(NAN, NAN);

    return json_pack("{ss so so so so so}", "name", name, "real", ds_json_number(creal(response)),
                     "imaginary", ds_json_number(cimag(response)), "uncertainty",
                     ds_json_number(sound ? reading->uncertainty : NAN), "coherence",
                     ds_json_number(reading->coherence), "distortion",
                     ds_json_number(sound ? reading->distortion : NAN));
}

json_t *ds_identify_describe_point(const struct ds_identify_design *design,
                                   const struct ds_identify_point *point)
{
    json_t *inputs = json_array();

    for (size_t i = 0; i < design->channel_count; i++)
        json_array_append_new(inputs, describe_reading(design->channels[i].name, &point->at[i]));
    return json_pack("{sf sf sf so}", "frequency", point->frequency, "amplitude", point->amplitude,
                     "duration", point->duration, "inputs", inputs);
}

static bool insert_point(const struct survey *survey, size_t place, double frequency, double advice,
                         struct ds_error *error)
{
    struct ds_identify_sweep *sweep = survey->sweep;
    struct ds_identify_point point;

    if (!ds_dwell_measure(survey->dwell, frequency, advice, &point, error))
        return false;

    memmove(&sweep->points[place + 1], &sweep->points[place],
            (sweep->count++ - place) * sizeof point);
    sweep->points[place] = point;
    sweep->stirred = ds_dwell_stirred(survey->dwell);
    return ds_logbook_add(survey->book, ds_identify_describe_point(survey->design, &point), error);
}

/* Even in the logarithm, but clear of the mains' hum where the spacing allows. */
static double grid_frequency(const struct ds_identify_design *design, size_t index)
{
    static const double mains[] = {50, 60};
    double ratio = pow(design->to / design->from, 1 / (double)(design->count - 1));
    double frequency = design->from * pow(ratio, (double)index);

    if (index + 1 == design->count)
        return design->to;
    for (size_t i = 0; index > 0 && i < DS_COUNT(mains); i++) {
        double distance = fmin(MAINS_DISTANCE, 0.3 * mains[i] * (1 - 1 / ratio));

        if (fabs(frequency - mains[i]) < distance)
            return mains[i] + copysign(distance, frequency - mains[i]);
    }
    return frequency;
}

static bool has_answer(const struct ds_identify_design *design,
                       const struct ds_identify_point *point)
{
    bool any = false;

    for (size_t i = 0; i < design->channel_count; i++)
        any |= ds_identify_is_sound(&point->at[i]);
    return any;
}

/* It does not shake a rig that has ceased to answer. Only a follower must answer from the start. */
static bool measure_grid(const struct survey *survey, struct ds_error *error)
{
    const struct ds_identify_design *design = survey->design;
    const struct ds_identify_point *points = survey->sweep->points;
    bool expected = design->follower >= 0;

    for (size_t i = 0, lost = 0; i < design->count && lost < LOST_POINTS; i++) {
        double frequency = grid_frequency(design, i);

        ds_logbook_progress(survey->book, (double)i / (double)design->count, "measuring at %.4g Hz",
                            frequency);
        if (!insert_point(survey, i, frequency, i ? points[i - 1].advice : 0, error))
            return false;

        expected |= has_answer(design, &points[i]);
        lost = has_answer(design, &points[i]) ? 0 : lost + expected;
    }
    return true;
}

/* What a straight line would miss in the wider of the two steps about `points[1]`. */
static double bend(const struct survey *survey, const struct ds_identify_point *points,
                   size_t channel)
{
    double below = points[1].frequency - points[0].frequency;
    double above = points[2].frequency - points[1].frequency;
    double size = DS_DWELL_NEGLIGIBLE * ds_dwell_peak(survey->dwell, channel);
    double noise = 0;

    for (size_t i = 0; i < 3; i++) {
        size = fmax(size, cabs(points[i].at[channel].response));
        noise += points[i].at[channel].uncertainty;
    }

    double complex line =
        (above * points[0].at[channel].response + below * points[2].at[channel].response) /
        (below + above);

    return (cabs(points[1].at[channel].response - line) - noise) / size *
           fmin(fmax(above / below, below / above), 4);
}

/* The place for one more point, or 0 if none is needed. */
static size_t find_gap(const struct survey *survey)
{
    const struct ds_identify_design *design = survey->design;
    double worst = MOST_BEND;
    size_t place = 0;

    for (size_t i = 0; i + 2 < survey->sweep->count; i++) {
        const struct ds_identify_point *points = &survey->sweep->points[i];
        double below = points[1].frequency / points[0].frequency;
        double above = points[2].frequency / points[1].frequency;

        for (size_t channel = 0; channel < design->channel_count; channel++) {
            if (design->channels[channel].tabulated && fmax(below, above) > 1 + FINEST_STEP &&
                bend(survey, points, channel) > worst) {
                worst = bend(survey, points, channel);
                place = below > above ? i + 1 : i + 2;
            }
        }
    }
    return place;
}

static bool fill_gaps(const struct survey *survey, struct ds_error *error)
{
    struct ds_identify_sweep *sweep = survey->sweep;

    for (size_t place; (place = find_gap(survey));) {
        const struct ds_identify_point *pair = &sweep->points[place - 1];
        double frequency = sqrt(pair[0].frequency * pair[1].frequency);

        sweep->unresolved = sweep->count == DS_IDENTIFY_POINTS ||
                            sweep->count == MOST_GROWTH * survey->design->count;
        if (sweep->unresolved)
            break;

        ds_logbook_progress(survey->book, NAN, "filling in at %.5g Hz, after %zu points", frequency,
                            sweep->count);
        if (!insert_point(survey, place, frequency, fmin(pair[0].advice, pair[1].advice), error))
            return false;
    }
    return true;
}

/* The actuator's resonance, as far as the points so far show one. */
static bool find_resonance(const struct survey *survey, struct ds_lag_pair *resonance)
{
    struct ds_lag_sample samples[DS_IDENTIFY_POINTS];
    struct ds_lag_fit fit;
    struct ds_error ignored;
    size_t count = 0;

    for (size_t i = 0; i < survey->sweep->count; i++) {
        const struct ds_identify_point *point = &survey->sweep->points[i];
        const struct ds_identify_reading *reading = &point->at[survey->design->follower];

        if (ds_identify_is_sound(reading))
            samples[count++] =
                (struct ds_lag_sample){point->frequency, reading->response, reading->uncertainty};
    }
    if (!ds_lag_fit(samples, count, survey->period, survey->design->stairs, &fit, &ignored) ||
        !ds_lag_resonance(&fit.lag))
        return false;

    *resonance = *ds_lag_resonance(&fit.lag);
    return true;
}

/* Unless the sweep has a point within `spacing` Hz, or does not reach that far. */
static bool measure_near(const struct survey *survey, double frequency, double spacing,
                         struct ds_error *error)
{
    const struct ds_identify_sweep *sweep = survey->sweep;
    size_t place = 0;

    while (place < sweep->count && sweep->points[place].frequency < frequency)
        place++;
    if (place == 0 || place == sweep->count || sweep->count == DS_IDENTIFY_POINTS)
        return true;

    const struct ds_identify_point *pair = &sweep->points[place - 1];

    if (fmin(frequency - pair[0].frequency, pair[1].frequency - frequency) < spacing)
        return true;

    ds_logbook_progress(survey->book, NAN, "measuring the resonance at %.4g Hz", frequency);
    return insert_point(survey, place, frequency, fmin(pair[0].advice, pair[1].advice), error);
}

/* The grid tells roughly where it is, but only its flanks and its top tell its damping. */
static bool measure_resonance(const struct survey *survey, struct ds_error *error)
{
    static const double offsets[] = {-3, 3, -1, 1, 0};
    struct ds_lag_pair peak;

    for (int round = 0;
         survey->design->follower >= 0 && round < PEAK_ROUNDS && find_resonance(survey, &peak);
         round++) {
        double width = fmax(peak.damping, LEAST_PEAK_WIDTH) * peak.frequency;

        for (size_t i = 0; i < DS_COUNT(offsets); i++) {
            if (!measure_near(survey, peak.frequency + offsets[i] * width, width / 2, error))
                return false;
        }
    }
    return true;
}

bool ds_identify_measure(struct ds_stand *stand, struct ds_logbook *book,
                         const struct ds_identify_design *design, struct ds_identify_sweep *sweep,
                         struct ds_error *error)
{
    struct ds_node *tree = ds_identify_test(ds_stand_test(stand), design, error);
    struct survey survey = {design, book, .sweep = sweep, ds_stand_test(stand)->plan.period};

    if (tree && ds_stand_load(stand, tree, error))
        survey.dwell = ds_dwell_create(stand, design, error);
    ds_node_destroy(tree);
    ds_logbook_progress(book, 0, "starting, and listening to the noise");

    bool done = survey.dwell && ds_dwell_begin(survey.dwell, error) &&
                measure_grid(&survey, error) && fill_gaps(&survey, error) &&
                measure_resonance(&survey, error) && ds_dwell_end(survey.dwell, error);

    ds_dwell_destroy(survey.dwell);
    return done;
}
