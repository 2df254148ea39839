#include "procedure/hunt.h"

#include <math.h>

#include "rpc/json.h"

#define MAX_REFINEMENTS 8

struct hunter {
    const struct ds_hunt *hunt;
    struct ds_stand *stand;
    struct ds_logbook *book;
    struct ds_prober *prober;
    double across; /* NaN if it does not repeat */
    double fraction;
    int switches;
};

/* Two trials with a switch between them, and the trial that one of them replaced. */
struct bracket {
    struct ds_trial ends[2];
    struct ds_trial outer;
};

double ds_hunt_value(const struct ds_hunt_axis *axis, size_t index)
{
    double part = axis->count > 1 ? (double)index / (double)(axis->count - 1) : 0;

    return axis->from * (1 - part) + axis->to * part;
}

static bool try(struct hunter *hunter, double value, struct ds_trial *trial, struct ds_error *error)
{
    const char *name = hunter->hunt->along.name;

    ds_logbook_progress(hunter->book, hunter->fraction, "%s = %g; %d found; %.0f s", name, value,
                        hunter->switches, ds_stand_elapsed(hunter->stand));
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

static bool note_switch(struct hunter *hunter, const struct bracket *bracket,
                        struct ds_error *error)
{
    const struct ds_trial *ends = bracket->ends;
    const struct ds_trial *a;
    const struct ds_trial *b;
    bool paired = choose_pair(hunter, bracket, &a, &b);
    bool narrow = ends[1].value - ends[0].value <= hunter->hunt->tolerance;
    double value = paired ? secant(a, b) : (ends[0].value + ends[1].value) / 2;
    double slope = paired ? (b->decay.frequency - a->decay.frequency) / (b->value - a->value) : 0;

    hunter->switches++;
    return ds_logbook_add(
        hunter->book,
        json_pack("{ss so so sf sf so sb}", "kind", "switch", "and", ds_json_number(hunter->across),
                  "value", ds_json_number(narrow ? value : NAN), "below", ends[0].value, "above",
                  ends[1].value, "frequency",
                  ds_json_number(narrow ? a->decay.frequency + slope * (value - a->value) : NAN),
                  "stable_below", ends[0].stable),
        error);
}

static bool refine(struct hunter *hunter, struct ds_trial low, struct ds_trial high,
                   struct ds_error *error)
{
    struct bracket bracket = {{low, high}, {.decay = {NAN, NAN, NAN}}};
    struct ds_trial *ends = bracket.ends;

    for (int i = 0; i < MAX_REFINEMENTS && ends[1].value - ends[0].value > hunter->hunt->tolerance;
         i++) {
        struct ds_trial trial;

        if (!try(hunter, next_value(hunter, &bracket), &trial, error))
            return false;

        struct ds_trial *end = &ends[trial.stable != ends[0].stable];

        if (!trial.stable)
            bracket.outer = *end;
        *end = trial;
    }
    return note_switch(hunter, &bracket, error);
}

static bool scan(struct hunter *hunter, size_t row, size_t rows, struct ds_error *error)
{
    const struct ds_hunt_axis *along = &hunter->hunt->along;
    struct ds_trial last = {0};

    for (size_t i = 0; i < along->count; i++) {
        struct ds_trial trial;

        hunter->fraction = ((double)row + (double)i / (double)along->count) / (double)rows;
        if (!try(hunter, ds_hunt_value(along, i), &trial, error) ||
            (i > 0 && trial.stable != last.stable && !refine(hunter, last, trial, error)))
            return false;
        last = trial;
    }
    return true;
}

bool ds_hunt_run(const struct ds_hunt *hunt, struct ds_stand *stand, struct ds_logbook *book,
                 struct ds_error *error)
{
    const struct ds_hunt_axis *across = &hunt->across;
    struct hunter hunter = {hunt, stand, book, ds_prober_create(stand, hunt->trial, error),
                            .across = NAN};
    size_t rows = across->name ? across->count : 1;
    bool done = hunter.prober != NULL;

    for (size_t row = 0; done && row < rows; row++) {
        if (across->name)
            hunter.across = ds_hunt_value(across, row);
        done =
            (!across->name || ds_prober_shift(hunter.prober, across->name, hunter.across, error)) &&
            scan(&hunter, row, rows, error);
    }
    ds_prober_destroy(hunter.prober);
    return done;
}
