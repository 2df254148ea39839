#include "rig/actuator.h"

#include <complex.h>
#include <math.h>

/* Half a tick to the middle of the newest tread, and one for the central difference. */
#define LEAST_PURE_DELAY 1.5
#define MOST_BANDWIDTH 0.25 /* of the rate */
#define MOST_DRIFT 0.1      /* s a second */

#define FIELD(name) offsetof(struct ds_actuator_plan, name)

const struct ds_param ds_actuator_params[] = {
    {"gain", "What it makes for a unit of command.", FIELD(gain), .unit = "X/U", .fallback = "1"},
    {"delay", "The dead time.", FIELD(delay), .unit = "s", .fallback = "0", .max = 60},
    {"drift", "The dead time changes steadily by this much, from the first test's start.",
     FIELD(drift), .unit = "s", .fallback = "0", .min = -60, .max = 60},
    {"drift_time", "The time that this takes.", FIELD(drift_time), .unit = "s", .fallback = "30 s",
     .flags = DS_PARAM_POSITIVE},
    {"bandwidth", "The natural frequency of its second-order lag; without it, a pure delay.",
     FIELD(bandwidth), .unit = "Hz", .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"damping", "The damping ratio of that lag.", FIELD(damping), .fallback = "0.707", .max = 10,
     .flags = DS_PARAM_POSITIVE},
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

double ds_actuator_acceleration(const struct ds_actuator_plan *plan, double target, double x,
                                double v)
{
    double w = 2 * M_PI * plan->bandwidth;

    return w * w * (target - x) - 2 * plan->damping * w * v;
}

/* exp(A t) for that equation, in a form that holds for any damping. */
static void find_transition(double w, double zeta, double t, double transition[2][2])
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
        const double(*transition)[2] = plan->transition[part];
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

static bool check(const struct ds_actuator_plan *plan, struct ds_error *error)
{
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
    if (!plan->makes_force && plan->bandwidth == 0 &&
        plan->delay_ticks + fmin(plan->drift, 0) / plan->period < LEAST_PURE_DELAY)
        return DS_FAIL(error,
                       "a position actuator without a bandwidth needs a delay of at least %g "
                       "ticks, %g s; give it that, a bandwidth, or a higher loop.rate",
                       LEAST_PURE_DELAY, LEAST_PURE_DELAY * plan->period);
    if (plan->bandwidth * plan->period > MOST_BANDWIDTH)
        return DS_FAIL(error,
                       "a bandwidth above a quarter of the loop's rate, %g Hz, cannot be sampled; "
                       "raise loop.rate, or leave the bandwidth out",
                       MOST_BANDWIDTH / plan->period);
    return true;
}

static void derive(struct ds_actuator_plan *plan, double period)
{
    plan->period = period;
    plan->delay_ticks = ds_delay_ticks(plan->delay, period);

    double w = 2 * M_PI * plan->bandwidth;
    double early = plan->delay_ticks - floor(plan->delay_ticks);

    find_transition(w, plan->damping, early * period, plan->transition[0]);
    find_transition(w, plan->damping, (1 - early) * period, plan->transition[1]);
    plan->ripple =
        plan->bandwidth > 0 && plan->bandwidth * period <= MOST_BANDWIDTH ? find_ripple(plan) : 1;
}

bool ds_actuator_prepare(struct ds_actuator_plan *plan, double period, struct ds_error *error)
{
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
    return plan->delay + (plan->bandwidth > 0 ? plan->damping / (M_PI * plan->bandwidth) : 0);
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

void ds_actuator_expose(const struct ds_actuator_plan *plan, struct ds_actuator *actuator,
                        struct ds_exposure *exposure)
{
    bool has_rates = !plan->makes_force || plan->bandwidth > 0;

    ds_expose(exposure, &actuator->made.x, 1);
    ds_expose(exposure, &actuator->made.v, has_rates);
    ds_expose(exposure, &actuator->made.a, has_rates);
    ds_expose_line(exposure, &actuator->line, &plan->delay_ticks);
}

void ds_actuator_rest(struct ds_actuator *actuator, double target)
{
    ds_delay_fill(&actuator->line, target);
    actuator->made = (struct ds_kinematics){target, 0, 0};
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

static void step_lag(const struct ds_actuator_plan *plan, struct ds_actuator *actuator)
{
    struct ds_kinematics start = actuator->made;
    size_t back = (size_t)plan->delay_ticks;
    struct ds_kinematics end = propagate(plan, start, ds_delay_sample(&actuator->line, back + 1),
                                         ds_delay_sample(&actuator->line, back));
    double x = reachable(plan, start.x, end.x);
    double v = fabs(x) == plan->stroke && x * end.v > 0 ? 0 : within(end.v, 0, plan->rate);

    /* The acceleration at the end of a held step is far from the mean that a specimen feels. */
    actuator->made = (struct ds_kinematics){x, v, (v - start.v) / (plan->period * plan->ripple)};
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
static double step_pure_force(const struct ds_actuator_plan *plan, struct ds_actuator *actuator)
{
    size_t whole = (size_t)plan->delay_ticks;
    double early = plan->delay_ticks - (double)whole;

    actuator->made.x = ds_delay_sample(&actuator->line, whole);
    return actuator->made.x +
           early * (ds_delay_sample(&actuator->line, whole + 1) - actuator->made.x);
}

void ds_actuator_step(const struct ds_actuator_plan *plan, struct ds_actuator *actuator,
                      double target, double made[DS_STEP_POINTS])
{
    struct ds_kinematics start = actuator->made;

    if (plan->bandwidth == 0)
        target = reachable(plan, ds_delay_sample(&actuator->line, 0), target);
    ds_delay_push(&actuator->line, target);

    if (plan->bandwidth == 0 && plan->makes_force) {
        made[DS_START] = made[DS_MIDDLE] = made[DS_END] = step_pure_force(plan, actuator);
        return;
    }

    if (plan->bandwidth > 0)
        step_lag(plan, actuator);
    else
        step_pure_position(plan, actuator);
    made[DS_START] = start.x;
    made[DS_MIDDLE] = ds_kinematics_between(&start, &actuator->made, plan->period, 0.5).x;
    made[DS_END] = actuator->made.x;
}
