/* Fits a lag: first guesses from a grid, least squares from each, and the choice of a model. */
#include <math.h>

#include "analysis/lag.h"
#include "analysis/least_squares.h"
#include "base/text.h"

#define SAMPLES_A_PAIR 4     /* that several pairs need */
#define RICH_ATTEMPTS 3      /* bands, from the whole one down, on which several are tried */
#define LEAST_DEVIATION 3e-4 /* of a sample's size: no measurement is trusted further */
#define TOLERATED 0.02       /* of a sample's size, by which a model may miss it beyond its noise */
#define NOISE_REACH 3        /* uncertainties */
#define SIGNIFICANT 14.0     /* in chi squared; noise gives a pair that much once in a thousand */
#define LEAST_SPAN 2.0       /* between the ends of the band */
#define LONGEST_DELAY 1.0    /* s */
#define GUESSED_FREQUENCIES 16
#define LIGHT_DAMPING 0.05
#define DELAYS 4096

/* The bounds of the simulated actuator, less room for rounding. */
#define LEAST_SMOOTH_TICKS 1.50001
#define MOST_FREQUENCY 0.24999 /* of the rate */
#define LEAST_DAMPING 0.005
#define MOST_DAMPING 9.999
#define MOST_FURTHER_DAMPING 99.99 /* with which a pair stands for one real pole */

/* The parameters: the gain over `scale`, the dead time in ticks, and each pair's logarithms. */
enum {
    GAIN,
    DEAD_TIME,
    PAIRS
};

struct task {
    const struct ds_lag_sample *samples;
    size_t count;
    struct ds_lag shape; /* all but the fitted values */
    double scale;
};

/* Of the real part, and of the imaginary one. */
static double deviation(const struct ds_lag_sample *sample)
{
    return hypot(sample->uncertainty * M_SQRT1_2, LEAST_DEVIATION * cabs(sample->response));
}

static struct ds_lag unpack(const struct task *task, const double *x)
{
    struct ds_lag lag = task->shape;

    lag.gain = x[GAIN] * task->scale;
    lag.dead_time = x[DEAD_TIME] * lag.period;
    for (size_t i = 0; i < lag.pairs; i++)
        lag.pair[i] = (struct ds_lag_pair){exp(x[PAIRS + 2 * i]), exp(x[PAIRS + 2 * i + 1])};
    return lag;
}

static void pack(const struct task *task, const struct ds_lag *lag, double *x)
{
    x[GAIN] = lag->gain / task->scale;
    x[DEAD_TIME] = lag->dead_time / lag->period;
    for (size_t i = 0; i < lag->pairs; i++) {
        x[PAIRS + 2 * i] = log(lag->pair[i].frequency);
        x[PAIRS + 2 * i + 1] = log(lag->pair[i].damping);
    }
}

static void evaluate(const void *context, const double *x, double *residuals)
{
    const struct task *task = context;
    struct ds_lag lag = unpack(task, x);

    for (size_t i = 0; i < task->count; i++) {
        const struct ds_lag_sample *sample = &task->samples[i];
        double complex miss = sample->response - ds_lag_response(&lag, sample->frequency);

        residuals[2 * i] = creal(miss) / deviation(sample);
        residuals[2 * i + 1] = cimag(miss) / deviation(sample);
    }
}

static struct ds_fit_problem pose(const struct task *task)
{
    const struct ds_lag *shape = &task->shape;
    struct ds_fit_problem problem = {.parameters = PAIRS + 2 * shape->pairs,
                                     .residuals = 2 * task->count,
                                     .min = {-INFINITY, 0},
                                     .max = {INFINITY, 2 * LONGEST_DELAY / shape->period},
                                     .evaluate = evaluate,
                                     .context = task};

    if (!shape->pairs && !shape->stairs)
        problem.min[DEAD_TIME] = LEAST_SMOOTH_TICKS;
    for (size_t i = PAIRS; i < problem.parameters; i += 2) {
        problem.min[i] = log(task->samples[0].frequency / 10);
        problem.max[i] = log(MOST_FREQUENCY / shape->period);
        problem.min[i + 1] = log(LEAST_DAMPING);
        problem.max[i + 1] = log(shape->pairs > 1 ? MOST_FURTHER_DAMPING : MOST_DAMPING);
    }
    return problem;
}

/*
 * Gives the poles of `lag` the gain and the dead time that suit them best. It tries every dead
 * time that the samples' spacing can tell apart, since the phase may have wrapped many times.
 * Gives the part of the response that is then explained, with each sample counting alike.
 */
static double complete(const struct task *task, struct ds_lag *lag)
{
    const struct ds_lag_sample *samples = task->samples;
    double longest = fmin(LONGEST_DELAY, 0.5 / (samples[1].frequency - samples[0].frequency));
    double step = fmax(0.1 / samples[task->count - 1].frequency, longest / (DELAYS - 1));
    double sums[DELAYS] = {0};
    size_t steps = (size_t)(longest / step) + 1;
    double power = 0;
    size_t best = 0;

    lag->gain = 1;
    lag->dead_time = 0;
    for (size_t i = 0; i < task->count; i++) {
        double complex ratio = ds_lag_response(lag, samples[i].frequency) / samples[i].response;
        double complex turn = cexp(-2 * M_PI * I * samples[i].frequency * step);

        power += creal(ratio * conj(ratio));
        for (size_t k = 0; k < steps; k++, ratio *= turn)
            sums[k] += creal(ratio);
    }
    for (size_t k = 0; k < steps; k++)
        best = fabs(sums[k]) > fabs(sums[best]) ? k : best;

    lag->gain = sums[best] / power;
    lag->dead_time = (double)best * step;
    return sums[best] * lag->gain / (double)task->count;
}

/* The simpler model's poles, and the best place for one more pair of this damping. */
static struct ds_lag guess_pair(const struct task *task, double damping)
{
    double lowest = task->samples[0].frequency;
    double highest = MOST_FREQUENCY / task->shape.period;
    struct ds_lag best = task->shape;
    double most = -1;

    for (int i = 0; i < GUESSED_FREQUENCIES; i++) {
        struct ds_lag lag = task->shape;

        lag.pair[lag.pairs - 1] = (struct ds_lag_pair){
            lowest * pow(highest / lowest, i / (GUESSED_FREQUENCIES - 1.0)), damping};

        double explained = complete(task, &lag);

        if (explained > most) {
            most = explained;
            best = lag;
        }
    }
    return best;
}

/* By how much the scatter about the model exceeds the samples' uncertainties, squared. */
static double excess(const struct ds_lag_fit *fit)
{
    return fmax(1, fit->cost / (double)(2 * fit->used - PAIRS - 2 * fit->lag.pairs));
}

static void find_deviations(const struct task *task, const struct ds_fit_solution *solution,
                            struct ds_lag_fit *fit)
{
    const struct ds_lag *lag = &fit->lag;
    size_t count = PAIRS + 2 * lag->pairs;
    double slopes[DS_FIT_MAX_PARAMETERS] = {[DEAD_TIME] = lag->period}; /* of the whole delay */
    double own[DS_FIT_MAX_PARAMETERS] = {0};
    double variance = 0;

    for (size_t i = 0; i < count; i++)
        own[i] = sqrt(excess(fit) * solution->covariance[i][i]);
    fit->deviation =
        (struct ds_lag){.gain = own[GAIN] * task->scale, .dead_time = own[DEAD_TIME] * lag->period};
    for (size_t i = 0; i < lag->pairs; i++) {
        struct ds_lag_pair pair = lag->pair[i];
        size_t at = PAIRS + 2 * i;

        fit->deviation.pair[i] =
            (struct ds_lag_pair){own[at] * pair.frequency, own[at + 1] * pair.damping};
        slopes[at + 1] = pair.damping / (M_PI * pair.frequency);
        slopes[at] = -slopes[at + 1];
    }

    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++)
            variance += slopes[i] * solution->covariance[i][j] * slopes[j];
    }
    fit->delay_deviation = sqrt(excess(fit) * fmax(variance, 0));
}

/* Replaces `best` if the minimum near the guess is lower. */
static void polish(const struct task *task, struct ds_lag guess, struct ds_lag_fit *best)
{
    struct ds_fit_problem problem = pose(task);
    struct ds_fit_solution solution = {0};

    pack(task, &guess, solution.x);
    if (!ds_fit_solve(&problem, &solution) || solution.cost >= best->cost)
        return;

    *best = (struct ds_lag_fit){.lag = unpack(task, solution.x),
                                .used = task->count,
                                .from = task->samples[0].frequency,
                                .to = task->samples[task->count - 1].frequency,
                                .cost = solution.cost};
    find_deviations(task, &solution, best);
}

/* The best that has one more pair than the task's shape. */
static struct ds_lag_fit add_pair(struct task task)
{
    static const double dampings[] = {0.1, 0.7, 3};
    struct ds_lag_fit richer = {.cost = INFINITY};

    task.shape.pairs++;
    for (size_t i = 0; i < DS_COUNT(dampings); i++)
        polish(&task, guess_pair(&task, dampings[i]), &richer);

    /* A light resonance is too narrow for that grid, so it is tried between each two samples. */
    for (size_t i = task.count / 3; task.shape.pairs > 1 && i < task.count; i++) {
        struct ds_lag guess = task.shape;

        guess.pair[guess.pairs - 1] = (struct ds_lag_pair){
            sqrt(task.samples[i - 1].frequency * task.samples[i].frequency), LIGHT_DAMPING};
        polish(&task, guess, &richer);
    }
    return richer;
}

static bool is_better(const struct ds_lag_fit *richer, const struct ds_lag_fit *simpler)
{
    return richer->used && simpler->cost - richer->cost > SIGNIFICANT * excess(richer);
}

/* A delay, with or without one pair. */
static struct ds_lag_fit choose(struct task task)
{
    struct ds_lag_fit chosen = {task.shape, .cost = INFINITY};
    struct ds_lag guess = task.shape;

    complete(&task, &guess);
    polish(&task, guess, &chosen);
    task.shape = chosen.lag;

    struct ds_lag_fit richer = add_pair(task);

    return is_better(&richer, &chosen) ? richer : chosen;
}

static void sort_pairs(struct ds_lag_fit *fit)
{
    struct ds_lag *both[] = {&fit->deviation, &fit->lag};

    for (size_t i = 1; i < fit->lag.pairs; i++) {
        for (size_t j = i; j > 0 && fit->lag.pair[j].damping < fit->lag.pair[j - 1].damping; j--) {
            for (size_t k = 0; k < DS_COUNT(both); k++) {
                struct ds_lag_pair moved = both[k]->pair[j];

                both[k]->pair[j] = both[k]->pair[j - 1];
                both[k]->pair[j - 1] = moved;
            }
        }
    }
}

/* Adds pairs while they explain more than noise could. False unless it then has several. */
static bool enrich(struct task task, struct ds_lag_fit *fit)
{
    while (fit->lag.pairs < DS_LAG_MAX_PAIRS &&
           task.count >= SAMPLES_A_PAIR * (fit->lag.pairs + 1)) {
        task.shape = fit->lag;

        struct ds_lag_fit richer = add_pair(task);

        if (!is_better(&richer, fit))
            break;
        *fit = richer;
    }
    sort_pairs(fit);
    return fit->lag.pairs > 1 && fit->lag.pair[0].damping <= MOST_DAMPING;
}

/* Whether it meets every sample. */
static bool holds(const struct task *task, struct ds_lag_fit *fit)
{
    bool met = fit->used > 0;
    double sum = 0;

    for (size_t i = 0; i < fit->used; i++) {
        const struct ds_lag_sample *sample = &task->samples[i];
        double miss = cabs(sample->response - ds_lag_response(&fit->lag, sample->frequency));

        met &= miss <= TOLERATED * cabs(sample->response) + NOISE_REACH * sample->uncertainty;
        sum += miss * miss;
    }
    fit->misfit = sqrt(sum / (double)task->count) / fabs(fit->lag.gain);
    return met;
}

static bool is_enough(const struct task *task)
{
    return task->count >= DS_LAG_LEAST_SAMPLES &&
           task->samples[task->count - 1].frequency >=
               LEAST_SPAN * (1 - 1e-9) * task->samples[0].frequency;
}

bool ds_lag_fit(const struct ds_lag_sample *samples, size_t count, double period, bool stairs,
                struct ds_lag_fit *fit, struct ds_error *error)
{
    struct task task = {samples, count, .shape = {.period = period, .stairs = stairs}};

    if (!is_enough(&task))
        return DS_FAIL(error,
                       "a fit needs %d sound points over an octave or more, and there are "
                       "%zu",
                       DS_LAG_LEAST_SAMPLES, count);

    task.scale = cabs(samples[0].response);
    for (int attempt = 0; is_enough(&task); task.count -= 1 + task.count / 25, attempt++) {
        *fit = choose(task);
        if (holds(&task, fit) ||
            (attempt < RICH_ATTEMPTS && enrich(task, fit) && holds(&task, fit)))
            return true;
    }
    return DS_FAIL(error,
                   "the fit is bad: neither a delay nor a delay with second-order lags comes "
                   "within %g %% of the response, even at its lowest frequencies; the actuator "
                   "may drift, or be far from linear",
                   100 * TOLERATED);
}
