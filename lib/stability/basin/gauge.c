/* Takes a test's measure, before any disturbed run. */
#include <math.h>

#include "stability/basin/fate.h"
#include "stability/system.h"

#define WINDOWS_PER_DECAY 8
#define PERIODS_PER_WINDOW 2
#define LEAST_WINDOW_TICKS 50
#define MAX_DECAY_TICKS 2e7
#define NOISE_WINDOWS 24
#define NOISE_FACTOR 2
#define ROOTS 8

struct ds_test *ds_gauge_disturb(const struct ds_gauge *gauge, double value, struct ds_error *error)
{
    struct ds_number number = ds_number(value);
    struct ds_change changes[] = {{gauge->name, number.text}, {gauge->start, "0"}};

    return ds_test_with(gauge->test, changes, *gauge->start ? 2 : 1, error);
}

static bool find_disturbance(struct ds_gauge *gauge, struct ds_error *error)
{
    const struct ds_plan *plan = &gauge->test->plan;

    if (ds_text_starts(gauge->name, "model.initial.") ||
        ds_text_starts(gauge->name, "rig.specimen.initial."))
        return true;

    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_EXCITATION); i++) {
        const struct ds_wave *wave = &plan->waves[i].wave;
        char amplitude[DS_PATH_SIZE];

        ds_text_format(amplitude, sizeof amplitude, "excitation.%s.amplitude", wave->name);
        if (!ds_text_equal(amplitude, gauge->name))
            continue;

        if (isinf(wave->start))
            ds_text_format(gauge->start, sizeof gauge->start, "excitation.%s.start", wave->name);
        gauge->begin = (isinf(wave->start) ? 0 : wave->start) + wave->duration;
        return isfinite(gauge->begin) ||
               DS_FAIL(error,
                       "excitation.%s never ends, so nothing can recover from it; give it "
                       "an end, or use a kick",
                       wave->name);
    }
    return DS_FAIL(error,
                   "%s is not a disturbance; name an initial value, as in model.initial.x1, or an "
                   "amplitude, as in excitation.kick.amplitude",
                   gauge->name);
}

static void take_times(struct ds_gauge *gauge, const struct ds_spectrum *spectrum, double tolerance)
{
    const struct ds_test *test = gauge->test;

    gauge->window = LEAST_WINDOW_TICKS * test->plan.period;
    for (size_t i = 0; i < test->delay_count; i++)
        gauge->window = fmax(gauge->window, test->delays[i].total);

    for (size_t i = 0; i < spectrum->count; i++) {
        double decay = -creal(spectrum->roots[i]);
        double omega = fabs(cimag(spectrum->roots[i]));

        if (decay > tolerance)
            gauge->decay_time = fmax(gauge->decay_time, 1 / decay);
        if (omega > fmax(decay, tolerance))
            gauge->window = fmax(gauge->window, PERIODS_PER_WINDOW * 2 * M_PI / omega);
        gauge->drifts |= decay <= tolerance && omega <= tolerance;
    }

    if (gauge->decay_time == 0)
        ds_error_set(&gauge->hopeless, "nothing damps the motion near rest");
    gauge->window = fmax(gauge->window, gauge->decay_time / WINDOWS_PER_DECAY);
}

static bool study_rest(struct ds_gauge *gauge, struct ds_error *error)
{
    struct ds_subject subject = {.test = gauge->test};
    struct ds_line line = ds_line_along(&subject, gauge->name);
    struct ds_system *system = ds_system_at(&line, 0, error);
    struct ds_verdict verdict;
    struct ds_spectrum spectrum;
    bool done = system && ds_system_judge(system, &verdict, error) &&
                (!verdict.stable || ds_system_roots(system, ROOTS, &spectrum, error));

    if (done && verdict.stable)
        take_times(gauge, &spectrum, ds_system_tolerance(system));
    else if (done)
        ds_error_set(&gauge->hopeless, "the test is unstable at rest");
    ds_system_destroy(system);

    if (done && gauge->decay_time * gauge->test->plan.rate > MAX_DECAY_TICKS)
        return DS_FAIL(error,
                       "undecided: small motions take %.3g s to shrink by a factor e, too long to "
                       "simulate; move away from the stability boundary, or lower loop.rate",
                       gauge->decay_time);
    return done;
}

static double converter_step(const struct ds_converter *converter)
{
    return converter->bits ? ldexp(converter->range, 1 - converter->bits) : 0;
}

/* With a step of noise on each converter, so that what rounding can keep going shows as noise. */
static struct ds_test *dithered(const struct ds_test *test, struct ds_error *error)
{
    char names[DS_MAX_RIG_SENSORS][DS_PATH_SIZE];
    struct ds_number values[DS_MAX_RIG_SENSORS];
    struct ds_change changes[DS_MAX_RIG_SENSORS];
    size_t count = 0;

    for (size_t i = 0; i < test->rig.sensor_count; i++) {
        const struct ds_sensor *sensor = &test->rig.sensors[i];
        double step = converter_step(&sensor->converter);

        if (sensor->signal < 0 || sensor->noise >= step)
            continue;

        ds_text_format(names[count], sizeof names[count], "rig.sensors.%s.noise", sensor->name);
        values[count] = ds_number(step);
        changes[count] = (struct ds_change){names[count], values[count].text};
        count++;
    }
    return ds_test_with(test, changes, count, error);
}

static bool is_excited(const struct ds_plan *plan)
{
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_EXCITATION); i++) {
        if (plan->waves[i].wave.amplitude != 0 && isfinite(plan->waves[i].wave.start))
            return true;
    }
    return false;
}

/* Keeps the largest difference over some windows. A fault makes the gauge hopeless. */
static bool compare(struct ds_gauge *gauge, const struct ds_test *test, const struct ds_test *twin,
                    int windows, struct ds_sizes *sizes, struct ds_error *error)
{
    struct ds_pair *pair = ds_pair_create(test, twin, error);
    struct ds_window window;

    if (!pair)
        return false;

    for (int k = 0; k < windows && !*gauge->hopeless.message; k++) {
        if (!ds_pair_run(pair, (uint64_t)(gauge->window * test->plan.rate), &window))
            ds_error_set(&gauge->hopeless, "even the undisturbed test ends in a fault: %s",
                         window.fault.message);
        for (size_t i = 0; i < gauge->count; i++)
            sizes->of[i] = fmax(sizes->of[i], (gauge->drifts ? window.swing : window.offset).of[i]);
    }
    ds_pair_destroy(pair);
    return true;
}

/* The twin has other noise, so two undisturbed runs differ by just what noise can do. */
static bool measure_noise(struct ds_gauge *gauge, const struct ds_test *calm,
                          struct ds_error *error)
{
    struct ds_change reseed = {"rig.seed", calm->rig.seed == 1 ? "2" : "1"};
    struct ds_sizes alone = {0};
    bool moves = is_excited(&calm->plan);

    if (!compare(gauge, calm, NULL, 1, &alone, error))
        return false;
    for (size_t i = 0; i < gauge->count; i++)
        moves |= alone.of[i] > 0;
    if (!moves)
        return true;

    struct ds_test *plain = ds_gauge_disturb(gauge, 0, error);

    if (plain)
        gauge->twin = ds_test_with(plain, &reseed, plain->rig.sensor_count ? 1 : 0, error);
    ds_test_destroy(plain);
    if (!gauge->twin || !compare(gauge, calm, gauge->twin, NOISE_WINDOWS, &gauge->noise, error))
        return false;

    for (size_t i = 0; i < gauge->count; i++)
        gauge->noise.of[i] *= NOISE_FACTOR;
    return true;
}

bool ds_gauge_make(struct ds_gauge *gauge, const struct ds_test *test, const char *name,
                   struct ds_error *error)
{
    *gauge = (struct ds_gauge){.test = test, .name = name, .count = ds_watched_count(test)};
    if (!find_disturbance(gauge, error) || !study_rest(gauge, error))
        return false;
    if (*gauge->hopeless.message)
        return true;

    struct ds_test *plain = ds_gauge_disturb(gauge, 0, error);
    struct ds_test *calm = plain ? dithered(plain, error) : NULL;
    bool done = calm && measure_noise(gauge, calm, error);

    ds_test_destroy(calm);
    ds_test_destroy(plain);
    return done;
}

void ds_gauge_release(struct ds_gauge *gauge)
{
    ds_test_destroy(gauge->twin);
    gauge->twin = NULL;
}
