#include "rig/hydraulic.h"

#include <math.h>

#include "base/linalg.h"
#include "model/linear.h"

#define MOST_REACH 0.5 /* a step times its fastest natural frequency */

#define FIELD(name) offsetof(struct ds_hydraulic, name)

const struct ds_param ds_hydraulic_params[] = {
    {"g", "Multiplies the command.", FIELD(g), .fallback = "1", .flags = DS_PARAM_POSITIVE},
    {"b", "The gain of its own position loop, from the error to the force's third derivative.",
     FIELD(b), .unit = "N/m s3", .flags = DS_PARAM_POSITIVE},
    {"beta1", "The valve's poles are the roots of s2 + beta1 s + beta2.", FIELD(beta1),
     .unit = "1/s", .flags = DS_PARAM_POSITIVE},
    {"beta2", "The square of the valve's natural frequency.", FIELD(beta2), .unit = "1/s2",
     .flags = DS_PARAM_POSITIVE},
    {"a2", "The stiffness of the oil column.", FIELD(a2), .unit = "N/m",
     .flags = DS_PARAM_POSITIVE},
    {"a3", "The rate at which its force leaks away.", FIELD(a3), .unit = "1/s", .fallback = "0"},
    {"force_limit", "Its force stays within plus and minus this.", FIELD(force_limit), .unit = "N",
     .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {0},
};

/* What a specimen is to a piston: in slow motion, and under a sudden force. */
struct load {
    double stiffness, damping, mobility;
};

static double quadratic_form(size_t n, double matrix[][DS_MAX_COORDINATES], const double *shape)
{
    double sum = 0;

    for (size_t i = 0; i < n; i++)
        sum += shape[i] * ds_dot(n, matrix[i], shape);
    return sum;
}

static bool find_load(const struct ds_structure *specimen, size_t at, struct load *load)
{
    size_t n = specimen->size;
    struct ds_linear linear;
    double held[DS_MAX_COORDINATES * DS_MAX_COORDINATES];
    double shape[DS_MAX_COORDINATES] = {0};
    double acceleration[DS_MAX_COORDINATES] = {0};

    ds_linearise(specimen, 0, &linear);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++)
            held[i * n + j] = i == at ? i == j : linear.K[i][j];
    }
    shape[at] = acceleration[at] = 1;
    if (!ds_least_squares(n, held, shape) ||
        !ds_solve_definite(n, linear.M[0], DS_MAX_COORDINATES, acceleration))
        return false;

    *load = (struct load){quadratic_form(n, linear.K, shape), quadratic_form(n, linear.C, shape),
                          acceleration[at]};
    return true;
}

bool ds_hydraulic_mount(struct ds_hydraulic *hydraulic, const struct ds_structure *specimen,
                        size_t coordinate, double period, struct ds_error *error)
{
    struct load load;

    if (!find_load(specimen, coordinate, &load))
        return DS_FAIL(error, "it drives the specimen by force, so give the specimen a mass there");

    double leak = hydraulic->a3 * load.stiffness;
    double constant = hydraulic->beta2 * leak + hydraulic->b;
    double column = hydraulic->a2 + load.stiffness;
    double fastest = fmax(sqrt(fmax(column * load.mobility, hydraulic->beta2)), hydraulic->beta1);

    hydraulic->stiffness = load.stiffness;
    hydraulic->gain = hydraulic->g * hydraulic->b / constant;
    hydraulic->lag =
        (hydraulic->beta2 * (column + hydraulic->a3 * load.damping) + hydraulic->beta1 * leak) /
        constant;
    if (!(constant > 0 && hydraulic->lag > 0))
        return DS_FAIL(error, "it cannot hold this specimen still; check b and a3");
    return fastest * period <= MOST_REACH ||
           DS_FAIL(error,
                   "its valve or its oil column moves at %.4g 1/s, which needs a loop.rate of at "
                   "least %.0f Hz",
                   fastest, ceil(fastest / MOST_REACH));
}

void ds_hydraulic_rest(const struct ds_hydraulic *hydraulic, double target, double *state)
{
    double x = hydraulic->gain * target;

    state[DS_VALVE] = hydraulic->g * target - x;
    state[DS_VALVE_RATE] = 0;
    state[DS_OIL] = hydraulic->stiffness * x / hydraulic->a2;
}

static double relieved(const struct ds_hydraulic *hydraulic, double oil)
{
    double most = hydraulic->force_limit / hydraulic->a2;

    return most > 0 && fabs(oil) > most ? copysign(most, oil) : oil;
}

double ds_hydraulic_force(const struct ds_hydraulic *hydraulic, const double *state)
{
    return hydraulic->a2 * relieved(hydraulic, state[DS_OIL]);
}

void ds_hydraulic_rates(const struct ds_hydraulic *hydraulic, const double *state, double target,
                        struct ds_kinematics piston, double *rates)
{
    double flow = hydraulic->b / (hydraulic->beta2 * hydraulic->a2) * state[DS_VALVE];

    rates[DS_VALVE] = state[DS_VALVE_RATE];
    rates[DS_VALVE_RATE] = hydraulic->beta2 * (hydraulic->g * target - piston.x - state[DS_VALVE]) -
                           hydraulic->beta1 * state[DS_VALVE_RATE];
    rates[DS_OIL] = flow - hydraulic->a3 * state[DS_OIL] - piston.v;
}

/* One Runge-Kutta step over half of the tick, from the fraction `from` of it. */
static void half_step(const struct ds_hydraulic *hydraulic, double *state, double target,
                      const struct ds_kinematics ends[2], double h, double from)
{
    static const double reach[] = {0, 0.25, 0.25, 0.5};
    static const double weight[] = {1, 2, 2, 1};
    double rates[DS_HYDRAULIC_STATES] = {0};
    double sum[DS_HYDRAULIC_STATES] = {0};

    for (size_t k = 0; k < DS_COUNT(reach); k++) {
        double stage[DS_HYDRAULIC_STATES];

        for (size_t i = 0; i < DS_HYDRAULIC_STATES; i++)
            stage[i] = state[i] + reach[k] * h * rates[i];
        ds_hydraulic_rates(hydraulic, stage, target,
                           ds_kinematics_between(&ends[0], &ends[1], h, from + reach[k]), rates);
        for (size_t i = 0; i < DS_HYDRAULIC_STATES; i++)
            sum[i] += weight[k] * rates[i];
    }
    for (size_t i = 0; i < DS_HYDRAULIC_STATES; i++)
        state[i] += h / 12 * sum[i];
    state[DS_OIL] = relieved(hydraulic, state[DS_OIL]);
}

void ds_hydraulic_step(const struct ds_hydraulic *hydraulic, double *state, double target,
                       const struct ds_kinematics ends[2], double h, double forces[DS_STEP_POINTS])
{
    forces[DS_START] = ds_hydraulic_force(hydraulic, state);
    half_step(hydraulic, state, target, ends, h, 0);
    forces[DS_MIDDLE] = ds_hydraulic_force(hydraulic, state);
    half_step(hydraulic, state, target, ends, h, 0.5);
    forces[DS_END] = ds_hydraulic_force(hydraulic, state);
}
