/* Evaluates a system's loop at a point. */
#include <math.h>

#include "base/linalg.h"
#include "stability/system_private.h"

double complex ds_system_lambda(const struct ds_system *system, double complex s)
{
    double h = system->period;

    if (h == 0)
        return s;

    double growth = expm1(creal(s) * h);
    double sine = sin(cimag(s) * h / 2);
    double cosine = cos(cimag(s) * h / 2);

    return (growth - 2 * sine * sine * (1 + growth) + I * 2 * sine * cosine * (1 + growth)) / h;
}

double ds_system_pole_distance(const struct ds_system *system, double complex s)
{
    double complex lambda = ds_system_lambda(system, s);
    double nearest = INFINITY;

    for (size_t k = 0; k < system->states; k++) {
        double square = ds_norm(lambda - ds_system_pole(system, k));

        nearest = square < nearest ? square : nearest;
    }
    return fmax(sqrt(nearest), 1e-3 * system->tolerance);
}

/* `weight` is that of the channel's first tap. */
static void fill_column(const struct ds_system *system, size_t j, double complex weight,
                        double complex tick_back, const double complex *resolvent,
                        double complex loop[][DS_MAX_LINES])
{
    size_t n = system->states;
    double complex x[DS_MAX_STATES];

    for (size_t k = 0; k < n; k++)
        x[k] = 0;
    for (size_t i = 0; i < system->channels; i++)
        loop[i][j] = 0;

    for (size_t tap = system->first_tap[j]; tap < system->end_tap[j]; tap++) {
        const double complex *b = system->b + (j * system->taps + tap) * n;

        for (size_t k = 0; k < n; k++)
            x[k] += b[k] * weight;
        for (size_t i = 0; i < system->channels; i++)
            loop[i][j] += system->d[i][j][tap] * weight;
        weight *= tick_back;
    }

    for (size_t k = n; k-- > 0;) {
        double complex sum = x[k];

        for (size_t later = k + 1; later < system->row_end[k]; later++)
            sum += system->a[k * n + later] * x[later];
        x[k] = sum * resolvent[k];
    }
    for (size_t i = 0; i < system->channels; i++) {
        for (size_t k = 0; k < n; k++)
            loop[i][j] += system->c[i * n + k] * x[k];
    }
}

/* The least pivot of I - |L|. They are all positive just if the spectral radius of |L| is below 1.
 */
static double find_slack(size_t m, double complex loop[][DS_MAX_LINES])
{
    double complex rest[DS_MAX_LINES][DS_MAX_LINES];
    double slack = 1;

    for (size_t i = 0; i < m; i++) {
        for (size_t j = 0; j < m; j++)
            rest[i][j] = (i == j) - sqrt(ds_norm(loop[i][j]));
    }
    for (size_t k = 0; k < m && slack > 0; k++) {
        slack = fmin(slack, creal(rest[k][k]));
        ds_eliminate(m, rest[0], DS_MAX_LINES, k);
    }
    return slack;
}

/* With slack, elimination needs no swaps and every pivot lies in the right half-plane. */
static void take_determinant(size_t m, double complex matrix[][DS_MAX_LINES],
                             struct ds_loop_value *value)
{
    value->f = value->slack > 0 ? 1 : ds_determinant(m, matrix[0], DS_MAX_LINES);
    for (size_t k = 0; k < m && value->slack > 0; k++) {
        value->phase += carg(matrix[k][k]);
        value->f *= matrix[k][k];
        ds_eliminate(m, matrix[0], DS_MAX_LINES, k);
    }
}

void ds_system_loop(const struct ds_system *system, double complex s, double fade,
                    double complex loop[][DS_MAX_LINES])
{
    size_t delayed = system->channels - system->curve_count;
    double complex lambda = ds_system_lambda(system, s);
    double complex tick_back = ds_reciprocal(1 + lambda * system->period);
    double complex resolvent[DS_MAX_STATES];

    for (size_t k = 0; k < system->states; k++)
        resolvent[k] = ds_reciprocal(lambda - ds_system_pole(system, k));
    for (size_t j = 0; j < system->channels; j++) {
        double complex weight =
            j < delayed
                ? cexp(-s * (system->delays[j] + (double)system->first_tap[j] * system->period))
                : fade * ds_curve_at(&system->curves[j - delayed], cimag(s));

        fill_column(system, j, weight, tick_back, resolvent, loop);
    }
}

struct ds_loop_value ds_system_value(const struct ds_system *system, double complex s)
{
    size_t m = system->channels;
    double complex loop[DS_MAX_LINES][DS_MAX_LINES];

    ds_system_loop(system, s, system->curve_count ? ds_system_fade(system, cimag(s)) : 1, loop);

    struct ds_loop_value value = {.slack = find_slack(m, loop)};

    for (size_t i = 0; i < m; i++) {
        for (size_t j = 0; j < m; j++)
            loop[i][j] = (i == j) - loop[i][j];
    }
    take_determinant(m, loop, &value);
    return value;
}
