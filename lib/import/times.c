#include "import/times.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "import/number.h"

#define JITTER 0.01 /* of a step */
#define SINGLE_PRECISION 2e-7
#define SIX_DIGITS 1e-5

static double gap(struct ds_strip column, size_t index)
{
    return ds_strip_at(column, index) - ds_strip_at(column, index - 1);
}

bool ds_strip_rises(struct ds_strip column)
{
    size_t slips = 0;

    for (size_t i = 1; i < column.count; i++)
        slips += !(gap(column, i) > 0);
    return column.count > 1 && slips <= (column.count + 6) / 10 &&
           ds_strip_at(column, column.count - 1) > ds_strip_at(column, 0);
}

bool ds_strip_is_whole(struct ds_strip column)
{
    for (size_t i = 0; i < column.count; i++) {
        if (ds_strip_at(column, i) != floor(ds_strip_at(column, i)))
            return false;
    }
    return true;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_gap(struct ds_strip times)
{
    double gaps[101];
    size_t count = 0;

    for (; count < DS_COUNT(gaps) && count + 1 < times.count; count++)
        gaps[count] = gap(times, count + 1);
    qsort(gaps, count, sizeof *gaps, compare);
    return gaps[(count - 1) / 2];
}

static bool is_multiple(double value, double unit)
{
    return fabs(value / unit - round(value / unit)) < 1e-6;
}

/* The last decimal place of times that were rounded to it, as 1/256 s is to 0.004 s; or 0. */
static double rounding(struct ds_strip times, double step)
{
    double place = pow(10, floor(log10(step / 3)));

    for (int tries = 0; tries < 3; tries++, place /= 10) {
        size_t i = 0;

        while (i < times.count && is_multiple(ds_strip_at(times, i), place))
            i++;
        if (i == times.count)
            return is_multiple(step, place) ? 0 : place;
    }
    return 0;
}

static double simplest(double step, double doubt)
{
    if (fabs(1 / round(1 / step) - step) <= doubt)
        return 1 / round(1 / step);

    for (int digits = 1; digits < 17; digits++) {
        char text[32];

        ds_text_format(text, sizeof text, "%.*g", digits, step);
        if (fabs(strtod(text, NULL) - step) <= doubt)
            return strtod(text, NULL);
    }
    return step;
}

static double tolerance(double time, double step, double place)
{
    return fmin(JITTER * step + place + SIX_DIGITS * fabs(time), 0.4 * step);
}

struct ds_time_spacing ds_strip_spacing(struct ds_strip times)
{
    double start = ds_strip_at(times, 0);
    double end = ds_strip_at(times, times.count - 1);
    double gaps = (double)(times.count - 1);
    double step = (end - start) / gaps;
    double usual = median_gap(times);
    double place = step > 0 && isfinite(step) ? rounding(times, step) : 0;

    for (size_t i = 1; i < times.count; i++) {
        double allowed = tolerance(ds_strip_at(times, i), usual, place);

        if (!(usual > 0 && isfinite(step) &&
              fabs(gap(times, i) - usual) <= allowed + JITTER * usual))
            return (struct ds_time_spacing){usual, .odd = i};
    }
    for (size_t i = 1; i < times.count; i++) {
        double time = ds_strip_at(times, i);

        if (!(fabs(time - start - (double)i * step) <= tolerance(time, step, place)))
            return (struct ds_time_spacing){usual, .odd = i};
    }

    /* A few rounded times fit many steps, and the simplest of those may be far off. */
    double doubt = (place + fmin(SINGLE_PRECISION * fabs(end), JITTER * step)) / gaps;

    return (struct ds_time_spacing){simplest(step, fmin(doubt, 1e-3 * step)), .doubt = doubt};
}
