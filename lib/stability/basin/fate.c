#include "stability/basin/fate.h"

#include <math.h>

/* A motion is gone at this part of its peak, */
#define GONE 0.01
/* or once it has shrunk for some windows, and to this part of one that shrank all the way. */
#define SAFE 0.5
#define SHRINKING_WINDOWS 3

/*
 * It has settled once its size keeps within this part for some windows. One that stays as long on
 * an unstable orbit began about as close to the threshold, so mistaking it costs no accuracy.
 */
#define STEADY 5e-5
#define STEADY_WINDOWS 6
#define NOISY_STEADY_WINDOWS 24

/* It persists if it has not shrunk by this part in the second half of a run this long. */
#define PROGRESS 0.02
#define PATIENT_WINDOWS 200
#define MAX_WINDOWS 2000

/* What the windows so far have shown. */
struct course {
    const struct ds_gauge *gauge;
    int windows;
    struct ds_sizes peak, last;
    struct ds_sizes before_shrinking, steady, lowest;
    int shrinking_for, steady_for, lowest_at;
};

const char *ds_fate_name(enum ds_fate fate)
{
    static const char *const names[] = {"recovers", "fault", "settles", "persists", "undecided"};

    return names[fate];
}

/* Below this, a quantity tells nothing. Once a run has recovered, a wild peak does not raise it. */
static double negligible(const struct course *course, size_t i)
{
    const struct ds_gauge *gauge = course->gauge;
    double scale = course->peak.of[i];

    if (gauge->safe.of[i] > 0)
        scale = fmin(scale, gauge->safe.of[i] / SAFE);
    return fmax(gauge->noise.of[i], GONE * scale);
}

static bool has_recovered(struct course *course, const struct ds_sizes *sizes)
{
    bool gone = true;
    bool shrinks = true;
    bool safe = true;

    for (size_t i = 0; i < course->gauge->count; i++) {
        if (sizes->of[i] <= negligible(course, i))
            continue;

        gone = false;
        shrinks &= sizes->of[i] < course->last.of[i];
        safe &= sizes->of[i] <= course->gauge->safe.of[i];
    }

    course->shrinking_for = shrinks ? course->shrinking_for + 1 : 0;
    if (!shrinks)
        course->before_shrinking = *sizes;
    return gone || (safe && course->shrinking_for >= SHRINKING_WINDOWS);
}

static bool has_settled(struct course *course, const struct ds_sizes *sizes)
{
    bool exact = true;
    bool steady = true;

    for (size_t i = 0; i < course->gauge->count; i++) {
        double noise = course->gauge->noise.of[i];

        if (sizes->of[i] <= negligible(course, i))
            continue;

        exact &= noise == 0;
        steady &= fabs(sizes->of[i] - course->steady.of[i]) <=
                  STEADY * sizes->of[i] + fmin(noise, sizes->of[i] / 10);
    }

    course->steady_for = steady ? course->steady_for + 1 : 0;
    if (!steady)
        course->steady = *sizes;
    return course->steady_for >= (exact ? STEADY_WINDOWS : NOISY_STEADY_WINDOWS);
}

static bool persists(struct course *course, const struct ds_sizes *sizes)
{
    for (size_t i = 0; i < course->gauge->count; i++) {
        bool lower = sizes->of[i] < (1 - PROGRESS) * course->lowest.of[i];

        if (course->windows == 1 || (lower && sizes->of[i] > negligible(course, i))) {
            course->lowest.of[i] = sizes->of[i];
            course->lowest_at = course->windows;
        }
    }
    return course->windows >= PATIENT_WINDOWS && course->windows >= 2 * course->lowest_at;
}

static enum ds_fate follow(struct course *course, const struct ds_sizes *sizes)
{
    enum ds_fate fate = DS_FATE_UNDECIDED;

    course->windows++;
    for (size_t i = 0; i < course->gauge->count; i++)
        course->peak.of[i] = fmax(course->peak.of[i], sizes->of[i]);

    if (has_recovered(course, sizes))
        fate = DS_FATE_RECOVERS;
    else if (has_settled(course, sizes))
        fate = DS_FATE_SETTLES;
    else if (persists(course, sizes))
        fate = DS_FATE_PERSISTS;
    course->last = *sizes;
    return fate;
}

static bool decide(const struct ds_gauge *gauge, struct ds_pair *pair, struct ds_trial *trial,
                   struct ds_error *error)
{
    double rate = gauge->test->plan.rate;
    struct course course = {.gauge = gauge};
    struct ds_window window;
    bool running = ds_pair_run(pair, (uint64_t)ceil(gauge->begin * rate), &window);

    trial->fate = DS_FATE_UNDECIDED;
    while (running && trial->fate == DS_FATE_UNDECIDED && course.windows < MAX_WINDOWS) {
        running = ds_pair_run(pair, (uint64_t)(gauge->window * rate), &window);
        trial->fate = running ? follow(&course, gauge->drifts ? &window.swing : &window.offset)
                              : DS_FATE_FAULT;
    }
    if (window.twin_faulted)
        return DS_FAIL(error, "even the undisturbed test ends in a fault, after %.6g s: %s",
                       window.time, window.fault.message);

    trial->fate = running ? trial->fate : DS_FATE_FAULT;
    trial->time = window.time;
    trial->fault = window.fault;
    for (size_t i = 0; i < gauge->count; i++)
        trial->safe.of[i] = SAFE * course.before_shrinking.of[i];
    return true;
}

bool ds_trial_run(const struct ds_gauge *gauge, struct ds_trial *trial, struct ds_error *error)
{
    struct ds_test *test = ds_gauge_disturb(gauge, trial->value, error);
    struct ds_pair *pair = test ? ds_pair_create(test, gauge->twin, error) : NULL;
    bool done = pair && decide(gauge, pair, trial, error);

    ds_pair_destroy(pair);
    ds_test_destroy(test);
    return done;
}
