/*
 * Counts the roots right of a line: the open loop's poles there, less the turns of F about zero.
 *
 * No step is longer than half the distance to the nearest pole, so that L without its delays is
 * smooth over it. Where the loop gain is below 1, the delays cannot make F wind and are not
 * followed; so the work grows with the delay only over the bands where the gain is above 1.
 */
#include <math.h>

#include "stability/system_private.h"

#define MAX_VALUES 4000000
#define FAR 1e4 /* times the fastest pole: from there on L is its neutral part */

struct point {
    double omega;
    struct ds_loop_value value;
};

struct walk {
    const struct ds_system *system;
    double sigma;
    struct ds_count *count;
    double turned; /* rad */
    long values;
    struct ds_dip last; /* of the last piece, */
    bool falling;       /* which was lower than the one before */
    double last_slack;  /* likewise */
    bool slack_falling;
};

static struct point point_at(struct walk *walk, double omega)
{
    walk->values++;
    return (struct point){omega, ds_system_value(walk->system, walk->sigma + I * omega)};
}

static void keep_dip(struct ds_count *count, struct ds_dip dip)
{
    size_t place = count->dip_count < DS_MAX_DIPS ? count->dip_count++ : DS_MAX_DIPS;

    for (; place > 0 && count->dips[place - 1].offset < dip.offset; place--) {
        if (place < DS_MAX_DIPS)
            count->dips[place] = count->dips[place - 1];
    }
    if (place < DS_MAX_DIPS)
        count->dips[place] = dip;
}

static void note_piece(struct walk *walk, struct ds_dip dip)
{
    if (walk->falling && dip.depth >= walk->last.depth)
        keep_dip(walk->count, walk->last);
    walk->falling = dip.depth < walk->last.depth;
    walk->last = dip;
    if (dip.depth < walk->count->margin) {
        walk->count->margin = dip.depth;
        walk->count->nearest = dip.omega;
    }
}

/* Where the straight line between two values comes nearest to zero. */
static struct ds_dip nearest_on(const struct point *a, const struct point *b)
{
    double complex chord = b->value.f - a->value.f;
    double length = creal(chord * conj(chord));
    double complex zero = length > 0 ? -a->value.f * conj(chord) / length : 0;
    double part = fmin(fmax(creal(zero), 0), 1);
    double width = b->omega - a->omega;

    return (struct ds_dip){a->omega + part * width, cabs(a->value.f + part * chord),
                           -cimag(zero) * width};
}

static bool skip_quiet(struct walk *walk, const struct point *a, const struct point *middle,
                       const struct point *b)
{
    double slack = fmin(middle->value.slack, fmin(a->value.slack, b->value.slack));
    double bend = middle->value.slack - (a->value.slack + b->value.slack) / 2;

    if (!(slack > 2 * fabs(bend)))
        return false;

    walk->turned += b->value.phase - a->value.phase;

    /* Only at a peak of the gain: at a band's edge the slack is small wherever the roots are. */
    if (walk->slack_falling && slack >= walk->last_slack)
        walk->count->margin = fmin(walk->count->margin, walk->last_slack);
    walk->slack_falling = slack < walk->last_slack;
    walk->last_slack = slack;
    note_piece(walk, (struct ds_dip){middle->omega, INFINITY, 0});
    return true;
}

static void follow(struct walk *walk, const struct point *a, const struct point *b)
{
    struct point middle = point_at(walk, (a->omega + b->omega) / 2);
    double width = b->omega - a->omega;

    if (walk->values > MAX_VALUES || !isfinite(cabs(middle.value.f))) {
        walk->values = MAX_VALUES + 1;
        return;
    }
    if (skip_quiet(walk, a, &middle, b))
        return;

    struct ds_dip first = nearest_on(a, &middle);
    struct ds_dip second = nearest_on(&middle, b);
    double bend = cabs(middle.value.f - (a->value.f + b->value.f) / 2);
    bool straight =
        width * walk->system->total_delay <= 1.5 && bend <= 0.25 * fmin(first.depth, second.depth);

    if (!straight && width > 1e-13 * b->omega + 1e-3 * walk->system->tolerance) {
        follow(walk, a, &middle);
        follow(walk, &middle, b);
        return;
    }

    walk->turned +=
        carg(middle.value.f * conj(a->value.f)) + carg(b->value.f * conj(middle.value.f));
    walk->count->winding = fmax(walk->count->winding, b->omega * walk->system->total_delay);
    walk->slack_falling = false;
    walk->last_slack = 0;
    note_piece(walk, first);
    note_piece(walk, second);
}

static double next_step(const struct walk *walk, double omega)
{
    const struct ds_system *system = walk->system;
    double nearest = ds_system_pole_distance(system, walk->sigma + I * omega);

    if (system->period > 0)
        return fmin(fmin(nearest * exp(-walk->sigma * system->period) / 2, 0.2 / system->period),
                    ds_system_next_knot(system, omega) - omega);
    if (!system->states)
        return omega + 1 / system->total_delay;
    return omega > 4 * (system->fastest + fabs(walk->sigma)) ? 2 * omega : nearest / 2;
}

/* Without slack at infinity there is no band to skip, so it goes only as far as it must. */
static bool is_far_enough(const struct walk *walk, const struct point *point)
{
    const struct ds_system *system = walk->system;
    double reach = system->fastest + fabs(walk->sigma);

    if (system->period > 0)
        return point->omega >= M_PI / system->period;
    if (point->value.slack > 0)
        return point->omega > FAR * reach;
    return point->omega > sqrt(FAR) * reach &&
           fabs(ds_system_value(system, walk->sigma + I * 1e8 * point->omega).slack -
                point->value.slack) < 1e-3 * fabs(point->value.slack);
}

bool ds_system_count(const struct ds_system *system, double sigma, struct ds_count *count)
{
    struct walk walk = {system, sigma, count, .last = {0, INFINITY, 0}};
    double end = system->period > 0 ? M_PI / system->period : INFINITY;

    *count = (struct ds_count){.margin = 2};
    if (system->channels == 0)
        return true;

    struct point point = point_at(&walk, 0);

    walk.last = (struct ds_dip){0, cabs(point.value.f), 0};
    walk.falling = true;
    while (!is_far_enough(&walk, &point) && walk.values <= MAX_VALUES) {
        struct point next = point_at(&walk, fmin(point.omega + next_step(&walk, point.omega), end));

        follow(&walk, &point, &next);
        point = next;
    }
    note_piece(&walk, (struct ds_dip){0, INFINITY, 0});

    /* A sampled F ends on the real axis. A continuous one ends where its phase is known. */
    double last = system->period > 0      ? 0
                  : point.value.slack > 0 ? point.value.phase
                                          : carg(point.value.f);
    double halves = (last - walk.turned) / M_PI;

    if (walk.values > MAX_VALUES || !(fabs(halves - round(halves)) < 0.1))
        return false;

    count->roots = (int)round(halves);
    for (size_t k = 0; k < system->states; k++)
        count->roots += creal(ds_system_exponent(system, ds_system_pole(system, k))) > sigma;
    return count->roots >= 0;
}

bool ds_system_judge(const struct ds_system *system, struct ds_verdict *verdict,
                     struct ds_error *error)
{
    struct ds_count count;

    *verdict = (struct ds_verdict){.growing = DS_ENDLESS,
                                   .neutral_gain = system->neutral_gain,
                                   .latent_gain = system->latent_gain};
    if (system->neutral_gain >= 1 - 1e-10) {
        verdict->neutral_gain = fmax(verdict->neutral_gain, 1);
        return true;
    }
    if (!ds_system_count(system, system->tolerance, &count))
        return DS_FAIL(error, "the count of growing roots did not converge");

    verdict->growing = count.roots;
    verdict->margin = count.margin;
    verdict->winding = count.winding;
    verdict->omega = count.nearest;
    for (size_t i = 0; i < system->fixed_count; i++) {
        double growth = creal(system->fixed[i]);

        verdict->growing += growth > system->tolerance;
        if (fabs(growth) > system->tolerance &&
            fabs(growth) < verdict->margin * cabs(system->fixed[i])) {
            verdict->margin = fabs(growth) / cabs(system->fixed[i]);
            verdict->omega = fabs(cimag(system->fixed[i]));
        }
    }
    verdict->stable = verdict->growing == 0;
    return true;
}
