#include "procedure/hunt.h"

#include <math.h>

#include "procedure/change.h"
#include "rpc/json.h"

#define MAX_REFINEMENTS 8
#define MAX_HALVINGS 3
#define NOTABLE_SHIFT 0.15 /* of an exponent, times the length of a record */
#define STRIDE_MARGIN 0.7
#define TRUSTED_STRIDE 1.8
#define LEAST_STRIDE 0.25 /* steps */
#define ON_GRID 0.05      /* steps; a value this near to one stands for it */

struct estimate {
    double value, frequency, slope;
};

struct hunter {
    const struct ds_hunt *hunt;
    struct ds_stand *stand;
    struct ds_logbook *book;
    struct ds_prober *prober;
    double across;        /* NaN if it does not repeat */
    size_t steps;         /* of the grid, so far */
    struct estimate edge; /* the last switch */
    int switches, halvings;
};

/* Two trials with a switch between them, and the trial that one of them replaced. */
struct bracket {
    struct ds_trial ends[2];
    struct ds_trial outer;
};

double ds_hunt_value(const struct ds_hunt_axis *axis, size_t index)
{
    double part = axis->count > 1 ? (double)index / (double)(axis->count - 1) : 0;

    return ds_number_tidy(axis->from * (1 - part) + axis->to * part, axis->to - axis->from);
}

static size_t row_count(const struct ds_hunt *hunt)
{
    return hunt->across.name ? hunt->across.count : 1;
}

static bool try(struct hunter *hunter, double value, struct ds_trial *trial, struct ds_error *error)
{
    const char *name = hunter->hunt->along.name;
    double steps = (double)(row_count(hunter->hunt) * hunter->hunt->along.count);

    ds_logbook_progress(hunter->book, fmin((double)hunter->steps / steps, 1),
                        "%s = %g; %d found; %.0f s", name, value, hunter->switches,
                        ds_stand_elapsed(hunter->stand));
    if (!ds_prober_try(hunter->prober, value, trial, error)) {
        ds_error_prefix(error, "at %s = %g", name, value);
        return false;
    }
    return ds_logbook_add(hunter->book,
                          json_pack("{ss so sf sb so so sf}", "kind", "trial", "and",
                                    ds_json_number(hunter->across), "value", value, "stable",
                                    trial->stable, "growth", ds_json_number(trial->decay.growth),
                                    "frequency", ds_json_number(trial->decay.frequency),
                                    "amplitude", trial->amplitude),
                          error);
}

static double secant(const struct ds_trial *a, const struct ds_trial *b)
{
    return a->value - a->decay.growth * (b->value - a->value) / (b->decay.growth - a->decay.growth);
}

/* Below a switch another mode may be the least damped, which says nothing of where that lies. */
static bool is_one_mode(const struct hunter *hunter, const struct ds_trial *a,
                        const struct ds_trial *b)
{
    double gap = fabs(a->decay.frequency - b->decay.frequency);

    return gap <= fmax(0.2 * a->decay.frequency, 0.5 / hunter->hunt->trial.duration);
}

/* The two trials that best show the mode which crosses. False if there are no such two. */
static bool choose_pair(const struct hunter *hunter, const struct bracket *bracket,
                        const struct ds_trial **a, const struct ds_trial **b)
{
    *a = &bracket->ends[bracket->ends[0].stable];
    *b = &bracket->ends[!bracket->ends[0].stable];
    if (!is_one_mode(hunter, *a, *b))
        *b = &bracket->outer;

    double place = secant(*a, *b);

    return is_one_mode(hunter, *a, *b) && place >= bracket->ends[0].value &&
           place <= bracket->ends[1].value;
}

/* A little past the estimate, toward the farther end, so that the bracket closes from both sides.
 */
static double next_value(const struct hunter *hunter, const struct bracket *bracket)
{
    double low = bracket->ends[0].value;
    double high = bracket->ends[1].value;
    double tolerance = hunter->hunt->tolerance;
    const struct ds_trial *a;
    const struct ds_trial *b;

    if (!choose_pair(hunter, bracket, &a, &b))
        return (low + high) / 2;

    double place = secant(a, b);

    if (place - low < 0.75 * tolerance)
        return low + 0.99 * tolerance;
    if (high - place < 0.75 * tolerance)
        return high - 0.99 * tolerance;
    return place + (place - low < high - place ? tolerance : -tolerance) / 4;
}

/* Where the growth passes zero, and how steeply. The slope is NaN if no two trials show that. */
static struct estimate estimate_switch(const struct hunter *hunter, const struct bracket *bracket)
{
    const struct ds_trial *a;
    const struct ds_trial *b;

    if (!choose_pair(hunter, bracket, &a, &b))
        return (struct estimate){(bracket->ends[0].value + bracket->ends[1].value) / 2,
                                 a->decay.frequency, NAN};

    double value = secant(a, b);
    double part = (value - a->value) / (b->value - a->value);

    return (struct estimate){value, a->decay.frequency * (1 - part) + b->decay.frequency * part,
                             (b->decay.growth - a->decay.growth) / (b->value - a->value)};
}

static bool is_narrow(const struct hunter *hunter, const struct bracket *bracket)
{
    return bracket->ends[1].value - bracket->ends[0].value <= hunter->hunt->tolerance;
}

static bool note_switch(struct hunter *hunter, const struct bracket *bracket,
                        struct ds_error *error)
{
    const struct ds_trial *ends = bracket->ends;
    struct estimate found = is_narrow(hunter, bracket) ? estimate_switch(hunter, bracket)
                                                       : (struct estimate){NAN, NAN, NAN};

    hunter->switches++;
    return ds_logbook_add(hunter->book,
                          json_pack("{ss so so sf sf so sb sf}", "kind", "switch", "and",
                                    ds_json_number(hunter->across), "value",
                                    ds_json_number(found.value), "below", ends[0].value, "above",
                                    ends[1].value, "frequency", ds_json_number(found.frequency),
                                    "stable_below", ends[0].stable, "amplitude",
                                    ends[!ends[0].stable].amplitude),
                          error);
}

static bool narrow(struct hunter *hunter, struct bracket *bracket, struct ds_error *error)
{
    for (int i = 0; i < MAX_REFINEMENTS && !is_narrow(hunter, bracket); i++) {
        struct ds_trial trial;

        if (!try(hunter, next_value(hunter, bracket), &trial, error))
            return false;

        struct ds_trial *end = &bracket->ends[trial.stable != bracket->ends[0].stable];

        if (!trial.stable)
            bracket->outer = *end;
        *end = trial;
    }
    return true;
}

/* A nonlinear structure's switch moves with the amplitude, which half the kick brings to light. */
static bool check_kick(struct hunter *hunter, const struct bracket *bracket, bool *too_hard,
                       struct ds_error *error)
{
    struct estimate found = estimate_switch(hunter, bracket);
    struct ds_trial trial;

    *too_hard = false;
    if (!isnan(hunter->hunt->trial.amplitude) || isnan(found.slope) ||
        !is_narrow(hunter, bracket) || hunter->halvings == MAX_HALVINGS)
        return true;

    ds_prober_scale(hunter->prober, 0.5);
    if (!try(hunter, found.value, &trial, error))
        return false;

    double shift = hypot(trial.decay.growth, 2 * M_PI * (trial.decay.frequency - found.frequency));

    *too_hard = is_one_mode(hunter, &trial, &bracket->ends[bracket->ends[0].stable]) &&
                shift * hunter->hunt->trial.duration > NOTABLE_SHIFT;
    hunter->halvings += *too_hard;
    ds_prober_scale(hunter->prober, *too_hard ? 1 : 2);
    return true;
}

static bool refine(struct hunter *hunter, struct ds_trial a, struct ds_trial b,
                   struct ds_error *error)
{
    struct bracket bracket;
    bool too_hard = true;

    while (too_hard) {
        bracket = (struct bracket){{a.value < b.value ? a : b, a.value < b.value ? b : a},
                                   {.decay = {NAN, NAN, NAN}}};
        if (!narrow(hunter, &bracket, error) || !check_kick(hunter, &bracket, &too_hard, error))
            return false;
    }
    hunter->edge = estimate_switch(hunter, &bracket);
    return note_switch(hunter, &bracket, error);
}

/*
 * How far it may go on from an unstable trial and still back out; 0 for no further. Growth may
 * steepen, so it trusts the slope only about as far as it has come from the switch.
 */
static double safe_stride(const struct hunter *hunter, const struct ds_trial *before,
                          const struct ds_trial *last, double least)
{
    double room = ds_prober_reach(hunter->prober) - last->decay.growth;
    double slope = (last->decay.growth - before->decay.growth) / fabs(last->value - before->value);

    /* The stable side may have shown another mode. */
    if (before->stable)
        slope = fmax(slope, fabs(hunter->edge.slope));

    double stride = slope > 0 ? STRIDE_MARGIN * room / slope : INFINITY;

    if (!(room > 0 && stride >= least))
        return 0;
    return fmin(stride, fmax(TRUSTED_STRIDE * fabs(last->value - hunter->edge.value), least));
}

static bool note_untried(struct hunter *hunter, double a, double b, struct ds_error *error)
{
    return ds_logbook_add(hunter->book,
                          json_pack("{ss so sf sf}", "kind", "untried", "and",
                                    ds_json_number(hunter->across), "from", fmin(a, b), "to",
                                    fmax(a, b)),
                          error);
}

/* From a trial outward, over the grid from that index on. */
static bool scan(struct hunter *hunter, struct ds_trial last, long index, long direction,
                 struct ds_error *error)
{
    const struct ds_hunt_axis *along = &hunter->hunt->along;
    double step = (along->to - along->from) / (double)(along->count - 1);
    struct ds_trial before = last;

    while (index >= 0 && index < (long)along->count) {
        double value = ds_hunt_value(along, (size_t)index);
        double stride =
            last.stable ? INFINITY : safe_stride(hunter, &before, &last, LEAST_STRIDE * step);
        bool reaches = stride >= fabs(value - last.value);
        bool inside = last.value >= along->from && last.value <= along->to;
        struct ds_trial trial;

        if (stride == 0)
            return note_untried(hunter, last.value, direction > 0 ? along->to : along->from, error);
        if (!try(hunter, reaches ? value : last.value + (double)direction * stride, &trial,
                 error) ||
            (inside && trial.stable != last.stable && !refine(hunter, last, trial, error)))
            return false;

        hunter->steps += reaches;
        index += reaches ? direction : 0;
        before = last;
        last = trial;
    }
    return true;
}

/* Both ways from the test's own value, so that it enters each unstable stretch at its edge. */
static bool hunt_row(struct hunter *hunter, double home, struct ds_error *error)
{
    const struct ds_hunt_axis *along = &hunter->hunt->along;
    double last = (double)along->count - 1;
    double place = (home - along->from) / (along->to - along->from) * last;
    struct ds_trial first;

    hunter->edge = (struct estimate){home, NAN, NAN};
    if (!try(hunter, home, &first, error))
        return false;
    if (!first.stable && !hunter->steps)
        return DS_FAIL(error,
                       "the test is unstable as it stands, at %s = %g; begin from a stable "
                       "value, which the hunt retreats to",
                       along->name, home);

    hunter->steps++;
    return scan(hunter, first, (long)fmin(fmax(floor(place + ON_GRID) + 1, 0), last + 1), 1,
                error) &&
           scan(hunter, first, (long)fmax(fmin(ceil(place - ON_GRID) - 1, last), -1), -1, error);
}

bool ds_hunt_run(const struct ds_hunt *hunt, struct ds_stand *stand, struct ds_logbook *book,
                 struct ds_error *error)
{
    const struct ds_hunt_axis *across = &hunt->across;
    double home = ds_catalog_find(&ds_stand_test(stand)->catalog, hunt->along.name)->number;
    struct hunter hunter = {hunt, stand, book, ds_prober_create(stand, hunt->trial, error),
                            .across = NAN};
    bool done = hunter.prober != NULL;

    for (size_t row = 0; done && row < row_count(hunt); row++) {
        if (across->name)
            hunter.across = ds_hunt_value(across, row);
        done =
            (!across->name || ds_prober_shift(hunter.prober, across->name, hunter.across, error)) &&
            hunt_row(&hunter, home, error);
    }
    ds_prober_destroy(hunter.prober);
    return done;
}
