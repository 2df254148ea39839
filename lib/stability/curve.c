#include "stability/curve.h"

#include <math.h>

#include "base/linalg.h"

void ds_curve_take(struct ds_curve *curve, const struct ds_response *response)
{
    curve->count = response->count;
    for (size_t i = 0; i < curve->count; i++) {
        curve->omega[i] = 2 * M_PI * response->lists[DS_RESPONSE_FREQUENCIES][i];
        curve->values[i] =
            CMPLX(response->lists[DS_RESPONSE_REAL][i], response->lists[DS_RESPONSE_IMAGINARY][i]);
    }
}

/* How many points lie at or below a frequency. */
static size_t count_up_to(const struct ds_curve *curve, double omega)
{
    size_t low = 0;

    for (size_t high = curve->count; low < high;) {
        size_t middle = (low + high) / 2;

        if (curve->omega[middle] <= omega)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/*
 * The part of the way from point i to the next, as a complex number, on the bilinear function that
 * also meets a third point. Noise can ask for more than half a circle; then it is the chord.
 */
static double complex along_arc(const struct ds_curve *curve, size_t i, size_t third, double part)
{
    const double complex *h = curve->values;
    double at = (curve->omega[third] - curve->omega[i]) / (curve->omega[i + 1] - curve->omega[i]);
    double complex bend = (h[i + 1] - h[third]) * at * ds_reciprocal((h[third] - h[i]) * (1 - at));

    return creal(bend) > 0 ? part * ds_reciprocal(part + (1 - part) * bend) : part;
}

double complex ds_curve_at(const struct ds_curve *curve, double omega)
{
    size_t next = count_up_to(curve, omega);

    if (next == 0 || next == curve->count)
        return curve->values[next - (next > 0)];

    size_t i = next - 1;
    double part = (omega - curve->omega[i]) / (curve->omega[next] - curve->omega[i]);
    double complex early = along_arc(curve, i, i > 0 ? i - 1 : next + 1, part);
    double complex late = along_arc(curve, i, next + 1 < curve->count ? next + 1 : i - 1, part);
    double complex way = early + part * (late - early);

    return curve->values[i] +
           (curve->values[next] - curve->values[i]) * (isfinite(ds_norm(way)) ? way : part);
}

double ds_curve_next(const struct ds_curve *curve, double omega)
{
    size_t next = count_up_to(curve, omega);

    return next < curve->count ? curve->omega[next] : INFINITY;
}

/* By 60 degrees at the same size. At an antiresonance it turns as far, but on a straight line. */
bool ds_curve_leaps(const struct ds_curve *curve, size_t point)
{
    const double complex *h = curve->values + point;

    if (ds_norm(h[1] - h[0]) <= fmax(ds_norm(h[0]), ds_norm(h[1])))
        return false;
    return point == 0 || point + 2 == curve->count || ds_norm(h[-1]) <= ds_norm(h[0]) ||
           ds_norm(h[2]) <= ds_norm(h[1]);
}
