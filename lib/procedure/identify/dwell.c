#include "procedure/identify/dwell.h"

#include <math.h>
#include <stdlib.h>

#include "procedure/identify/controllers.h"
#include "procedure/identify/estimate.h"
#include "procedure/identify/test.h"
#include "procedure/identify/watch.h"

#define TARGET 0.002        /* the uncertainty that is aimed at, as a part of the response */
#define PATIENT_TARGET 0.01 /* and that which ends a long wait for a transient */
#define PATIENT_BLOCKS 30   /* by when a forecast has seen through a transient */
#define LEAST_HOP 0.1       /* s */
#define AVERAGING 1.5       /* s; it averages noise no longer */
#define FITTED_DWELL 3.0    /* s; nor waits longer for a response that is only fitted */
#define REST 1.0            /* s */

/* Parts of the room to a trip or a limit. */
#define AIM 0.4
#define ALARM 0.7

#define FIRST_SHARE (1.0 / 16) /* of the least amplitude */
#define IDEAL_SHARE 1e-7       /* of the most, where there is no least */
#define MOST_RISE 8
#define LEAST_RISE 1.5
#define RETREAT 0.25
#define MOST_RETREATS 4
#define MOST_REPEATS 20
#define CALMING_HOPS 300

/* The lock-in's channels. */
enum {
    SINE,
    OUTPUT,
    CHANNELS
};

struct ds_dwell {
    struct ds_stand *stand;
    const struct ds_identify_design *design;
    size_t sine, output; /* in a row */
    double rate, slew;   /* of the loop and the output */

    struct ds_margins margins;
    struct ds_floor floors[DS_IDENTIFY_CHANNELS];
    double peaks[DS_IDENTIFY_CHANNELS];
    double passed; /* the output over the sine, as last measured */
    struct ds_controllers controllers;

    double frequency, amplitude;
    size_t hop;
    bool resting, measuring;
    uint32_t flags; /* of the rows that were measured */
    struct ds_lockin lockin;
};

struct ds_dwell *ds_dwell_create(struct ds_stand *stand, const struct ds_identify_design *design,
                                 struct ds_error *error)
{
    const struct ds_plan *plan = &ds_stand_test(stand)->plan;
    struct ds_dwell *dwell = calloc(1, sizeof *dwell);
    const char *names[DS_MAX_SIGNALS];

    for (size_t i = 0; i < ds_plan_signal_count(plan); i++)
        names[i] = plan->signals[i].name;
    if (!(dwell || DS_FAIL(error, "out of memory")) ||
        !ds_stand_watch(stand, names, ds_plan_signal_count(plan), error)) {
        free(dwell);
        return NULL;
    }

    dwell->stand = stand;
    dwell->design = design;
    dwell->sine = (size_t)ds_plan_find_signal(plan, DS_IDENTIFY_SINE);
    dwell->output = plan->first[DS_STAGE_OUTPUTS] + design->output;
    dwell->rate = plan->rate;
    dwell->slew = plan->outputs[design->output].limits.slew;
    ds_margins_list(&dwell->margins, plan);
    return dwell;
}

void ds_dwell_destroy(struct ds_dwell *dwell)
{
    free(dwell);
}

double ds_dwell_peak(const struct ds_dwell *dwell, size_t channel)
{
    return dwell->peaks[channel];
}

uint64_t ds_dwell_stirred(const struct ds_dwell *dwell)
{
    const struct ds_margins *margins = &dwell->margins;
    size_t first = ds_stand_test(dwell->stand)->plan.trip_count;
    uint64_t stirred = 0;

    for (size_t i = first; i < margins->count; i++)
        stirred |= (uint64_t)margins->at[i].moved << (i - first);
    return stirred;
}

static bool is_alarmed(const struct ds_dwell *dwell)
{
    return dwell->margins.used > ALARM;
}

static bool see(void *context, const struct ds_row *row)
{
    struct ds_dwell *dwell = context;
    const struct ds_identify_design *design = dwell->design;
    double values[DS_LOCKIN_CHANNELS] = {row->values[dwell->sine], row->values[dwell->output]};

    for (size_t i = 0; i < design->channel_count; i++) {
        values[CHANNELS + i] = ds_source_value(&design->channels[i].source, row->values);
        ds_floor_see(&dwell->floors[i], values[CHANNELS + i], dwell->resting);
    }
    if (dwell->resting)
        ds_margins_rest(&dwell->margins, row->values);
    ds_margins_see(&dwell->margins, row->values);
    if (dwell->measuring) {
        ds_lockin_push(&dwell->lockin, values);
        dwell->flags |= row->flags;
    }
    return !is_alarmed(dwell) || dwell->amplitude == 0;
}

static bool wait(struct ds_dwell *dwell, uint64_t ticks, struct ds_error *error)
{
    return ds_stand_wait(dwell->stand, ticks, (struct ds_observer){see, dwell}, error);
}

bool ds_dwell_begin(struct ds_dwell *dwell, struct ds_error *error)
{
    dwell->resting = true;

    bool begun = ds_controllers_start(&dwell->controllers, dwell->stand, error) &&
                 wait(dwell, ds_stand_ticks(dwell->stand, REST), error);

    dwell->resting = false;
    return begun;
}

bool ds_dwell_end(struct ds_dwell *dwell, struct ds_error *error)
{
    return ds_controllers_stop(&dwell->controllers, dwell->stand, error);
}

static bool order(struct ds_dwell *dwell, double amplitude, double ramp, struct ds_error *error)
{
    struct ds_number texts[] = {ds_number(amplitude), ds_number(ramp), ds_number(dwell->frequency)};
    const struct ds_change changes[] = {{DS_IDENTIFY_SINE ".amplitude", texts[0].text},
                                        {DS_IDENTIFY_SINE ".ramp", texts[1].text},
                                        {DS_IDENTIFY_SINE ".frequency", texts[2].text}};

    dwell->amplitude = amplitude;
    dwell->measuring = false;
    return ds_stand_set(dwell->stand, changes, DS_COUNT(changes), error);
}

static double hop_time(const struct ds_dwell *dwell)
{
    return (double)dwell->hop / dwell->rate;
}

/* Ramps over a hop, and measures afresh from there on. */
static bool drive(struct ds_dwell *dwell, double amplitude, struct ds_error *error)
{
    if (!order(dwell, amplitude, hop_time(dwell), error) ||
        !ds_stand_wait_until(dwell->stand, ds_stand_now(dwell->stand) + dwell->hop,
                             (struct ds_observer){see, dwell}, error))
        return false;

    ds_lockin_begin(&dwell->lockin, CHANNELS + dwell->design->channel_count,
                    dwell->frequency / dwell->rate, dwell->hop);
    dwell->flags = 0;
    dwell->measuring = true;
    return true;
}

/* Turns the sine off quickly, and waits until what it stirred up has died away. */
static bool retreat(struct ds_dwell *dwell, struct ds_error *error)
{
    if (!order(dwell, 0, LEAST_HOP, error) ||
        !ds_stand_wait_until(dwell->stand, ds_stand_now(dwell->stand) + dwell->hop,
                             (struct ds_observer){0}, error))
        return false;

    for (int i = 0; i < CALMING_HOPS && dwell->margins.used > AIM / 2; i++) {
        dwell->margins.used = 0;
        if (!wait(dwell, 2 * dwell->hop, error))
            return false;
    }
    return true;
}

static struct ds_estimate_source source_of(const struct ds_dwell *dwell, size_t channel,
                                           size_t reference)
{
    return (struct ds_estimate_source){&dwell->lockin, CHANNELS + channel, reference,
                                       &dwell->floors[channel],
                                       dwell->design->channels[channel].tabulated};
}

static struct ds_lockin_ratio estimate(const struct ds_dwell *dwell, size_t channel)
{
    return ds_estimate(source_of(dwell, channel, OUTPUT));
}

/* The size against which a channel's errors count. */
static double size_of(const struct ds_dwell *dwell, size_t channel, struct ds_lockin_ratio ratio)
{
    return fmax(cabs(ratio.value), DS_DWELL_NEGLIGIBLE * dwell->peaks[channel]);
}

static double output_amplitude(const struct ds_dwell *dwell)
{
    return ds_lockin_ratio(&dwell->lockin, OUTPUT, SINE, dwell->lockin.blocks, 0).amplitude;
}

/* The most that the design and the output's slew allow at this frequency. */
static double ceiling(const struct ds_dwell *dwell)
{
    double omega = 2 * M_PI * dwell->frequency;

    return fmin(fmin(dwell->design->most, dwell->design->acceleration / (omega * omega)),
                AIM * dwell->slew / (omega * dwell->passed));
}

static double allowed(const struct ds_dwell *dwell, double amplitude)
{
    return fmin(fmin(amplitude, ceiling(dwell)), dwell->amplitude * AIM / dwell->margins.used);
}

/* The amplitude that the noise asks for, as far as the margins allow. */
static double wanted_amplitude(const struct ds_dwell *dwell)
{
    double output = output_amplitude(dwell);
    double wanted = dwell->design->least;

    for (size_t i = 0; i < dwell->design->channel_count; i++) {
        const struct ds_floor *floor = &dwell->floors[i];
        double noise = ds_lockin_noise(&dwell->lockin, DS_LEAST_BLOCKS, ds_floor_noise(floor));
        double needed = fmax(noise / TARGET, ds_floor_least(floor, TARGET));
        double present = output * size_of(dwell, i, estimate(dwell, i));

        wanted = present > 0 ? fmax(wanted, dwell->amplitude * needed / present) : INFINITY;
    }
    return allowed(dwell, wanted);
}

static bool is_sure(const struct ds_dwell *dwell, size_t channel)
{
    size_t blocks = dwell->lockin.blocks;
    struct ds_lockin_ratio ratio = estimate(dwell, channel);
    double time = (double)(blocks + 1) * hop_time(dwell);
    double target = fmin(PATIENT_TARGET, TARGET * fmax(1, (double)blocks / (2 * DS_LEAST_BLOCKS)));
    double noise =
        ds_lockin_noise(&dwell->lockin, ratio.blocks, ds_floor_noise(&dwell->floors[channel]));

    if (!dwell->design->channels[channel].tabulated && time >= FITTED_DWELL)
        return true;
    if (time >= AVERAGING && !(ratio.uncertainty * output_amplitude(dwell) > 2 * noise))
        return true;
    return ratio.uncertainty <=
           (time < AVERAGING ? TARGET : target) * size_of(dwell, channel, ratio);
}

static bool is_done(const struct ds_dwell *dwell)
{
    bool sure = dwell->lockin.blocks >= DS_LEAST_BLOCKS;

    for (size_t i = 0; sure && i < dwell->design->channel_count; i++)
        sure = is_sure(dwell, i);
    return sure || dwell->lockin.blocks == DS_LOCKIN_BLOCKS;
}

static bool check_flags(const struct ds_dwell *dwell, struct ds_error *error)
{
    if (dwell->flags & DS_ROW_LIMITED)
        return DS_FAIL(error,
                       "at %.4g Hz an output was limited by its range or its slew, so the "
                       "rig did not get a sine; give a smaller --amplitude",
                       dwell->frequency);
    return !(dwell->flags & DS_ROW_SATURATED) ||
           DS_FAIL(error,
                   "at %.4g Hz an input reached the end of its range; give a smaller "
                   "--amplitude",
                   dwell->frequency);
}

/* False where an order came late, so that the first block holds a part of its ramp. */
static bool is_steady(const struct ds_dwell *dwell)
{
    return fabs(cabs(dwell->lockin.amplitude[0][SINE]) / dwell->amplitude - 1) < 1e-4;
}

/* Noise that crowds about this frequency is more than it seemed at rest, and shows only now. */
static bool is_drowned(const struct ds_dwell *dwell)
{
    bool drowned = false;

    for (size_t i = 0; dwell->lockin.blocks == PATIENT_BLOCKS && i < dwell->design->channel_count;
         i++) {
        struct ds_lockin_ratio ratio = estimate(dwell, i);

        drowned |= dwell->floors[i].squares > 0 &&
                   ratio.uncertainty > 2 * PATIENT_TARGET * size_of(dwell, i, ratio);
    }
    return drowned;
}

/* Gives 0 for no change. */
static double raised_amplitude(struct ds_dwell *dwell, double most)
{
    double next = 0;

    if (dwell->lockin.blocks == 1) {
        dwell->passed = output_amplitude(dwell) / dwell->amplitude;
        next = fmin(wanted_amplitude(dwell), MOST_RISE * dwell->amplitude);
    } else if (is_drowned(dwell)) {
        next = allowed(dwell, dwell->amplitude / RETREAT);
    }
    return fmin(next, most) > LEAST_RISE * dwell->amplitude ? fmin(next, most) : 0;
}

/* Until the point is done, or there is an alarm. It goes no higher than `most`. */
static bool hold(struct ds_dwell *dwell, double amplitude, double most, struct ds_error *error)
{
    int repeats = 0;

    dwell->margins.used = 0;
    if (!drive(dwell, amplitude, error))
        return false;

    while (!is_alarmed(dwell) && !is_done(dwell)) {
        if (!wait(dwell, dwell->hop, error) || !check_flags(dwell, error))
            return false;
        if (is_alarmed(dwell) || dwell->lockin.blocks == 0)
            continue;
        if (!is_steady(dwell) && ++repeats > MOST_REPEATS)
            return DS_FAIL(error,
                           "at %.4g Hz the sine is not the one that was ordered; "
                           "this computer may be too busy for a procedure",
                           dwell->frequency);

        double next = is_steady(dwell) ? raised_amplitude(dwell, most) : dwell->amplitude;

        if (next > 0 && !drive(dwell, next, error))
            return false;
    }
    return true;
}

static void read_point(struct ds_dwell *dwell, struct ds_identify_point *point)
{
    const struct ds_identify_design *design = dwell->design;

    *point = (struct ds_identify_point){dwell->frequency, dwell->amplitude,
                                        (double)dwell->lockin.rows / dwell->rate,
                                        .advice = fmin(wanted_amplitude(dwell), dwell->amplitude)};
    for (size_t i = 0; i < design->channel_count; i++) {
        point->at[i] = ds_estimate_reading(source_of(dwell, i, OUTPUT));
        if (ds_identify_is_sound(&point->at[i]))
            dwell->peaks[i] = fmax(dwell->peaks[i], cabs(point->at[i].response));
    }
    if (design->follower >= 0)
        point->tracking = ds_estimate_reading(source_of(dwell, (size_t)design->follower, SINE));
}

bool ds_dwell_measure(struct ds_dwell *dwell, double frequency, double advice,
                      struct ds_identify_point *point, struct ds_error *error)
{
    const struct ds_identify_design *design = dwell->design;
    double most = INFINITY;

    dwell->frequency = frequency;
    dwell->hop = (size_t)round(ceil(LEAST_HOP * frequency) * dwell->rate / frequency);

    double least = fmax(fmin(design->least, ceiling(dwell)) * (advice > 0 ? 0 : FIRST_SHARE),
                        IDEAL_SHARE * design->most);
    double amplitude = fmin(fmax(advice, least), ceiling(dwell));

    for (int retreats = 0; retreats <= MOST_RETREATS; retreats++) {
        if (!hold(dwell, amplitude, most, error))
            return false;

        /* The frequency changes only in silence, since a jump in speed would kick the specimen. */
        if (!is_alarmed(dwell)) {
            read_point(dwell, point);
            return order(dwell, 0, hop_time(dwell), error) &&
                   ds_stand_settle(dwell->stand, (struct ds_observer){see, dwell}, error);
        }

        most = amplitude = RETREAT * dwell->amplitude;
        if (!retreat(dwell, error))
            return false;
    }
    return DS_FAIL(error,
                   "at %.4g Hz even a much smaller sine comes close to %s; see whether "
                   "the rig is at rest and stable",
                   frequency, dwell->margins.at[dwell->margins.tightest].name);
}
