#include "signal/delay.h"

#include <math.h>
#include <stdlib.h>

#define REACH 3 /* samples that the interpolation reads beyond the distance, and the newest */

size_t ds_delay_room(double max_ticks)
{
    size_t size = 4;

    while ((double)size < ceil(max_ticks) + REACH)
        size *= 2;
    return size;
}

bool ds_delay_create(struct ds_delay *line, double max_ticks)
{
    size_t size = ds_delay_room(max_ticks);

    *line = (struct ds_delay){.samples = calloc(size, sizeof(double)), .mask = size - 1};
    return line->samples != NULL;
}

void ds_delay_destroy(struct ds_delay *line)
{
    free(line->samples);
    line->samples = NULL;
}

void ds_delay_fill(struct ds_delay *line, double value)
{
    line->pushed = 0;
    line->before = value;
}

double ds_delay_read(const struct ds_delay *line, double back)
{
    long whole = (long)back;
    size_t near = (size_t)whole;
    double s = back - (double)whole;
    double y0 = ds_delay_sample(line, near);

    if (s <= 0)
        return y0;

    /* Everett's form: a straight line, bent by the second differences at its two ends. */
    double y1 = ds_delay_sample(line, near + 1);
    double bend1 = y0 - 2 * y1 + ds_delay_sample(line, near + 2);
    double bend0 = near > 0 ? ds_delay_sample(line, near - 1) - 2 * y0 + y1 : bend1;

    return y0 + s * (y1 - y0) + s * (s - 1) * (1.0 / 6) * ((2 - s) * bend0 + (1 + s) * bend1);
}

double ds_delay_ticks(double seconds, double period)
{
    double ticks = seconds / period;

    return fabs(ticks - round(ticks)) < 1e-8 ? round(ticks) : ticks;
}
