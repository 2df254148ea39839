#include "rig/actuator.h"

#include <complex.h>
#include <math.h>
#include <string.h>

#include "base/linalg.h"

/* Half a tick to the middle of the newest tread, and one for the central difference. */
#define LEAST_PURE_DELAY 1.5
#define MOST_BANDWIDTH 0.25 /* of the rate */
#define HALVINGS 12         /* bring the fastest pole of several pairs within reach of the series */
#define SERIES_TERMS 9
#define MOST_DRIFT 0.1 /* s a second */

#define FIELD(name) offsetof(struct ds_actuator_plan, name)

/* clang-format off */
#define FURTHER_PAIR(n) \
    {"bandwidth" #n, "The natural frequency of a further lag or resonance, in series.", \
     FIELD(pair[(n) - 1].bandwidth), .unit = "Hz", .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE}, \
    {"damping" #n, "Its damping ratio; by default that of the first.", FIELD(pair[(n) - 1].damping), \
     .max = 100, .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE}
/* clang-format on */

const struct ds_param ds_actuator_params[] = {
    {"gain", "What it makes for a unit of command.", FIELD(gain), .unit = "X/U", .fallback = "1"},
    {"delay", "The dead time.", FIELD(delay), .unit = "s", .fallback = "0", .max = 60},
    {"drift", "The dead time changes steadily by this much, from the first test's start.",
     FIELD(drift), .unit = "s", .fallback = "0", .min = -60, .max = 60},
    {"drift_time", "The time that this takes.", FIELD(drift_time), .unit = "s", .fallback = "30 s",
     .flags = DS_PARAM_POSITIVE},
    {"bandwidth", "The natural frequency of its second-order lag; without it, a pure delay.",
     FIELD(pair[0].bandwidth), .unit = "Hz", .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"damping", "The damping ratio of that lag.", FIELD(pair[0].damping), .fallback = "0.707",
     .max = 10, .flags = DS_PARAM_POSITIVE},
    FURTHER_PAIR(2),
    FURTHER_PAIR(3),
    FURTHER_PAIR(4),
    {"stroke", "It stays within plus and minus this.", FIELD(stroke), .unit = "X",
     .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"rate", "The fastest that it moves.", FIELD(rate), .unit = "X/s",
     .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"initial", "Where a position actuator stands at power-up.", FIELD(initial), .unit = "X",
     .fallback = "0"},
    {"jammed", "Stages a failure: it ignores its command, so a position stays and a force drops.",
     FIELD(jammed), DS_PARAM_BOOLEAN, DS_PARAM_LIVE, .fallback = "false"},
    {0},
};

size_t ds_actuator_order(const struct ds_actuator_plan *plan)
{
    return plan->is_hydraulic ? DS_HYDRAULIC_STATES : 2 * plan->pairs;
}

/* The equation of one lag, which each step solves exactly. */
static double acceleration(const struct ds_actuator_plan *plan, size_t pair, const double *state,
                           double target)
{
    double w = 2 * M_PI * plan->pair[pair].bandwidth;
    double input = pair + 1 < plan->pairs ? state[2 * pair + 2] : target;

    return w * w * (input - state[2 * pair]) -
           2 * plan->pair[pair].damping * w * state[2 * pair + 1];
}

struct ds_kinematics ds_actuator_output(const struct ds_actuator_plan *plan, const double *state,
                                        double target)
{
    if (plan->is_hydraulic)
        return (struct ds_kinematics){ds_hydraulic_force(&plan->hydraulic, state), 0, 0};
    return (struct ds_kinematics){state[0], state[1], acceleration(plan, 0, state, target)};
}

void ds_actuator_rates(const struct ds_actuator_plan *plan, const double *state, double target,
                       struct ds_kinematics port, double *rates)
{
    if (plan->is_hydraulic)
        ds_hydraulic_rates(&plan->hydraulic, state, target, port, rates);
    for (size_t i = 0; i < plan->pairs; i++) {
        rates[2 * i] = state[2 * i + 1];
        rates[2 * i + 1] = acceleration(plan, i, state, target);
    }
}

/* exp(A t) - I for several pairs, by its series. */
static void sum_series(const struct ds_actuator_plan *plan, double t,
                       double change[][DS_ACTUATOR_MAX_ORDER])
{
    size_t n = 2 * plan->pairs;

    for (size_t column = 0; column < n; column++) {
        double term[DS_ACTUATOR_MAX_ORDER] = {0};
        double rates[DS_ACTUATOR_MAX_ORDER] = {0};

        term[column] = 1;
        for (int k = 1; k <= SERIES_TERMS; k++) {
            ds_actuator_rates(plan, term, 0, (struct ds_kinematics){0}, rates);
            for (size_t i = 0; i < n; i++) {
                term[i] = rates[i] * t / k;
                change[i][column] += term[i];
            }
        }
    }
}

/* The identity is added last, since it would swallow the digits of a short step. */
static void find_long_transition(const struct ds_actuator_plan *plan, double t,
                                 double transition[][DS_ACTUATOR_MAX_ORDER])
{
    size_t n = 2 * plan->pairs;
    double change[DS_ACTUATOR_MAX_ORDER][DS_ACTUATOR_MAX_ORDER] = {{0}};

    sum_series(plan, ldexp(t, -HALVINGS), change);
    for (int halving = 0; halving < HALVINGS; halving++) {
        for (size_t i = 0; i < n; i++) {
            for (size_t j = 0; j < n; j++) {
                transition[i][j] = 2 * change[i][j];
                for (size_t k = 0; k < n; k++)
                    transition[i][j] += change[i][k] * change[k][j];
            }
        }
        memcpy(change, transition, sizeof change);
    }
    for (size_t i = 0; i < n; i++)
        transition[i][i] += 1;
}

/* exp(A t) for one pair, in a form that holds for any damping. */
static void find_transition(double w, double zeta, double t,
                            double transition[][DS_ACTUATOR_MAX_ORDER])
{
    double complex split = w * csqrt(zeta * zeta - 1);
    double complex slow = cexp((split - zeta * w) * t);
    double complex fast = cexp((-split - zeta * w) * t);
    double even = creal(slow + fast) / 2;
    double odd = cabs(split) * t < 1e-5 ? t * even : creal((slow - fast) / (2 * split));

    transition[0][0] = even + zeta * w * odd;
    transition[0][1] = odd;
    transition[1][0] = -w * w * odd;
    transition[1][1] = even - zeta * w * odd;
}

/* Over one tick, in which the target changes from `before` to `after`. */
static struct ds_kinematics propagate(const struct ds_actuator_plan *plan,
                                      struct ds_kinematics made, double before, double after)
{
    for (size_t part = 0; part < 2; part++) {
        const double(*transition)[DS_ACTUATOR_MAX_ORDER] = plan->transition[part];
        double target = part ? after : before;
        double gap = made.x - target;

        made.x = target + transition[0][0] * gap + transition[0][1] * made.v;
        made.v = transition[1][0] * gap + transition[1][1] * made.v;
    }
    return made;
}

/* On stairs that rise by 1 a tick, the steady state moves by 1 and keeps its speed. */
static double find_ripple(const struct ds_actuator_plan *plan)
{
    struct ds_kinematics forced = propagate(plan, (struct ds_kinematics){0, 0, 0}, -1, 0);
    struct ds_kinematics by_x = propagate(plan, (struct ds_kinematics){1, 0, 0}, 0, 0);
    struct ds_kinematics by_v = propagate(plan, (struct ds_kinematics){0, 1, 0}, 0, 0);
    double speed = (-(by_x.x - 1) * forced.v - by_x.v * (1 - forced.x)) /
                   ((by_x.x - 1) * (by_v.v - 1) - by_v.x * by_x.v);

    return speed * plan->period;
}

static bool check_lags(const struct ds_actuator_plan *plan, struct ds_error *error)
{
    for (size_t i = plan->pairs ? plan->pairs : 1; i < DS_ACTUATOR_MAX_PAIRS; i++) {
        if (plan->pair[i].bandwidth > 0 || plan->pair[i].damping > 0)
            return DS_FAIL(error, "lag %zu needs its bandwidth, and so does each before it", i + 1);
    }
    if (plan->is_hydraulic && (plan->makes_force || plan->pairs || plan->stroke || plan->rate))
        return DS_FAIL(error, "a hydraulic actuator makes a position, and has no bandwidth, stroke "
                              "or rate; leave those out, or its hydraulic section");
    return true;
}

static bool check(const struct ds_actuator_plan *plan, struct ds_error *error)
{
    if (!check_lags(plan, error))
        return false;
    if (plan->makes_force && plan->initial != 0)
        return DS_FAIL(error, "a force actuator has no initial position");
    if (plan->stroke > 0 && fabs(plan->initial) > plan->stroke)
        return DS_FAIL(error, "its initial position lies outside its stroke");
    if (plan->delay + plan->drift < 0)
        return DS_FAIL(error, "its drift would make its delay negative");
    if (fabs(plan->drift) > MOST_DRIFT * plan->drift_time)
        return DS_FAIL(error, "a drift of %g s needs a drift_time of at least %g s", plan->drift,
                       fabs(plan->drift) / MOST_DRIFT);
    return ds_converter_check(&plan->converter, error);
}

bool ds_actuator_check_sampling(const struct ds_actuator_plan *plan, struct ds_error *error)
{
    if (ds_actuator_imposes(plan) && plan->pairs == 0 &&
        plan->delay_ticks + fmin(plan->drift, 0) / plan->period < LEAST_PURE_DELAY)
        return DS_FAIL(error,
                       "a position actuator without a bandwidth needs a delay of at least %g "
                       "ticks, %g s; give it that, a bandwidth, or a higher loop.rate",
                       LEAST_PURE_DELAY, LEAST_PURE_DELAY * plan->period);
    for (size_t i = 0; i < plan->pairs; i++) {
        if (plan->pair[i].bandwidth * plan->period > MOST_BANDWIDTH)
            return DS_FAIL(
                error,
                "a bandwidth above a quarter of the loop's rate, %g Hz, cannot be sampled; "
                "raise loop.rate, or leave the bandwidth out",
                MOST_BANDWIDTH / plan->period);
    }
    return true;
}

static void derive(struct ds_actuator_plan *plan, double period)
{
    plan->period = period;
    plan->delay_ticks = ds_delay_ticks(plan->delay, period);

    struct ds_actuator_pair pair = plan->pair[0];
    double early = plan->delay_ticks - floor(plan->delay_ticks);

    for (size_t part = 0; part < 2; part++) {
        double t = (part ? 1 - early : early) * period;

        if (plan->pairs > 1)
            find_long_transition(plan, t, plan->transition[part]);
        else
            find_transition(2 * M_PI * pair.bandwidth, pair.damping, t, plan->transition[part]);
    }
    plan->ripple =
        plan->pairs == 1 && pair.bandwidth * period <= MOST_BANDWIDTH ? find_ripple(plan) : 1;
}

bool ds_actuator_prepare(struct ds_actuator_plan *plan, double period, struct ds_error *error)
{
    for (plan->pairs = 0;
         plan->pairs < DS_ACTUATOR_MAX_PAIRS && plan->pair[plan->pairs].bandwidth > 0;
         plan->pairs++) {
        if (plan->pair[plan->pairs].damping == 0)
            plan->pair[plan->pairs].damping = plan->pair[0].damping;
    }
    derive(plan, period);
    return check(plan, error);
}

struct ds_actuator_plan ds_actuator_drifted(const struct ds_actuator_plan *plan, double time)
{
    struct ds_actuator_plan drifted = *plan;

    drifted.delay += plan->drift * fmin(time / plan->drift_time, 1);
    derive(&drifted, plan->period);
    return drifted;
}

double ds_actuator_lag(const struct ds_actuator_plan *plan)
{
    double lag = plan->delay + plan->hydraulic.lag;

    for (size_t i = 0; i < plan->pairs; i++)
        lag += plan->pair[i].damping / (M_PI * plan->pair[i].bandwidth);
    return lag;
}

double ds_actuator_gain(const struct ds_actuator_plan *plan)
{
    return plan->gain * (plan->is_hydraulic ? plan->hydraulic.gain : 1);
}

bool ds_actuator_create(struct ds_actuator *actuator, const struct ds_actuator_plan *plan)
{
    double growth = plan->drift > 0 ? plan->drift / plan->period : 0;

    return ds_delay_create(&actuator->line, plan->delay_ticks + growth + 2);
}

void ds_actuator_destroy(struct ds_actuator *actuator)
{
    ds_delay_destroy(&actuator->line);
}

double ds_actuator_target(const struct ds_actuator_plan *plan, double command)
{
    bool saturated = false;

    return plan->gain * ds_converter_apply(&plan->converter, command, &saturated);
}

double ds_actuator_idle_target(const struct ds_actuator_plan *plan,
                               const struct ds_actuator *actuator)
{
    return plan->makes_force ? 0 : ds_delay_sample(&actuator->line, 0);
}

struct ds_kinematics ds_actuator_made(const struct ds_actuator_plan *plan,
                                      const struct ds_actuator *actuator)
{
    return plan->is_hydraulic ? ds_actuator_output(plan, actuator->inner, 0) : actuator->made;
}

void ds_actuator_expose(const struct ds_actuator_plan *plan, struct ds_actuator *actuator,
                        struct ds_exposure *exposure)
{
    bool has_rates = !plan->makes_force || plan->pairs > 0;

    if (plan->is_hydraulic) {
        ds_expose(exposure, actuator->inner, DS_HYDRAULIC_STATES);
        ds_expose(exposure, &actuator->last_a, 1);
    } else {
        ds_expose(exposure, &actuator->made.x, 1);
        ds_expose(exposure, &actuator->made.v, has_rates);
        ds_expose(exposure, &actuator->made.a, has_rates);
        ds_expose(exposure, actuator->inner, plan->pairs ? 2 * plan->pairs - 2 : 0);
    }
    ds_expose_line(exposure, &actuator->line, &plan->delay_ticks);
}

void ds_actuator_rest(const struct ds_actuator_plan *plan, struct ds_actuator *actuator,
                      double target)
{
    ds_delay_fill(&actuator->line, target);
    actuator->made = (struct ds_kinematics){target, 0, 0};
    actuator->last_a = 0;
    for (size_t i = 0; i < DS_COUNT(actuator->inner); i++)
        actuator->inner[i] = i % 2 ? 0 : target;
    if (plan->is_hydraulic)
        ds_hydraulic_rest(&plan->hydraulic, target, actuator->inner);
}

/* `value`, kept within `reach` of `middle`. A reach of 0 is no limit. */
static double within(double value, double middle, double reach)
{
    return reach > 0 ? fmin(fmax(value, middle - reach), middle + reach) : value;
}

static double reachable(const struct ds_actuator_plan *plan, double from, double to)
{
    return within(within(to, from, plan->rate * plan->period), 0, plan->stroke);
}

/* The same as propagate for several pairs, which also give the acceleration at the tick's end. */
static struct ds_kinematics propagate_long(const struct ds_actuator_plan *plan,
                                           struct ds_actuator *actuator, double before,
                                           double after)
{
    size_t n = 2 * plan->pairs;
    double state[DS_ACTUATOR_MAX_ORDER] = {actuator->made.x, actuator->made.v};

    memcpy(state + 2, actuator->inner, (n - 2) * sizeof *state);
    for (size_t part = 0; part < 2; part++) {
        double target = part ? after : before;
        double gaps[DS_ACTUATOR_MAX_ORDER];

        for (size_t i = 0; i < n; i++)
            gaps[i] = state[i] - (i % 2 ? 0 : target);
        for (size_t i = 0; i < n; i++)
            state[i] = (i % 2 ? 0 : target) + ds_dot(n, plan->transition[part][i], gaps);
    }
    memcpy(actuator->inner, state + 2, (n - 2) * sizeof *state);
    return ds_actuator_output(plan, state, after);
}

static void step_lag(const struct ds_actuator_plan *plan, struct ds_actuator *actuator)
{
    struct ds_kinematics start = actuator->made;
    size_t back = (size_t)plan->delay_ticks;
    double before = ds_delay_sample(&actuator->line, back + 1);
    double after = ds_delay_sample(&actuator->line, back);
    struct ds_kinematics end = plan->pairs > 1 ? propagate_long(plan, actuator, before, after)
                                               : propagate(plan, start, before, after);
    double x = reachable(plan, start.x, end.x);
    double v = fabs(x) == plan->stroke && x * end.v > 0 ? 0 : within(end.v, 0, plan->rate);

    /* With one pair, the acceleration at the end of a held step is far from the mean that a
     * specimen feels. */
    if (plan->pairs == 1 || v != end.v)
        end.a = (v - start.v) / (plan->period * plan->ripple);
    actuator->made = (struct ds_kinematics){x, v, end.a};
}

static void step_pure_position(const struct ds_actuator_plan *plan, struct ds_actuator *actuator)
{
    double back = plan->delay_ticks - 0.5;
    double before = ds_delay_read(&actuator->line, back + 1);
    double now = ds_delay_read(&actuator->line, back);
    double after = ds_delay_read(&actuator->line, back - 1);
    double h = plan->period;

    actuator->made =
        (struct ds_kinematics){within(now, 0, plan->stroke), (after - before) / (2 * h),
                               (after - 2 * now + before) / (h * h)};
}

/* The stairs themselves. A step that a fractional delay splits gets its mean. */
static double tread(const struct ds_actuator_plan *plan, const struct ds_actuator *actuator)
{
    size_t whole = (size_t)plan->delay_ticks;
    double early = plan->delay_ticks - (double)whole;
    double late = ds_delay_sample(&actuator->line, whole);

    return late + early * (ds_delay_sample(&actuator->line, whole + 1) - late);
}

/* The piston is taken to keep the jerk that it had over the last tick. */
static void forecast(const struct ds_actuator_plan *plan, const struct ds_actuator *actuator,
                     struct ds_kinematics port, double forces[DS_STEP_POINTS])
{
    double h = plan->period;
    double rise = port.a - actuator->last_a;
    struct ds_kinematics ends[] = {port,
                                   {port.x + h * (port.v + h * (port.a / 2 + rise / 6)),
                                    port.v + h * (port.a + rise / 2), port.a + rise}};
    double state[DS_HYDRAULIC_STATES];

    memcpy(state, actuator->inner, sizeof state);
    ds_hydraulic_step(&plan->hydraulic, state, actuator->tread, ends, h, forces);
}

void ds_actuator_settle(const struct ds_actuator_plan *plan, struct ds_actuator *actuator,
                        const struct ds_kinematics ends[2])
{
    double forces[DS_STEP_POINTS];

    ds_hydraulic_step(&plan->hydraulic, actuator->inner, actuator->tread, ends, plan->period,
                      forces);
    actuator->last_a = ends[0].a;
}

void ds_actuator_step(const struct ds_actuator_plan *plan, struct ds_actuator *actuator,
                      double target, struct ds_kinematics port, double made[DS_STEP_POINTS])
{
    struct ds_kinematics start = actuator->made;

    if (plan->pairs == 0)
        target = reachable(plan, ds_delay_sample(&actuator->line, 0), target);
    ds_delay_push(&actuator->line, target);

    if (plan->is_hydraulic) {
        actuator->tread = tread(plan, actuator);
        forecast(plan, actuator, port, made);
        return;
    }
    if (plan->pairs == 0 && plan->makes_force) {
        actuator->made.x = ds_delay_sample(&actuator->line, (size_t)plan->delay_ticks);
        made[DS_START] = made[DS_MIDDLE] = made[DS_END] = tread(plan, actuator);
        return;
    }

    if (plan->pairs > 0)
        step_lag(plan, actuator);
    else
        step_pure_position(plan, actuator);
    made[DS_START] = start.x;
    made[DS_MIDDLE] = ds_kinematics_between(&start, &actuator->made, plan->period, 0.5).x;
    made[DS_END] = actuator->made.x;
}
