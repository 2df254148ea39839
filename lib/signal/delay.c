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
    struct ds_tap tap = ds_tap_at(back);

    return ds_delay_tap(line, &tap);
}

double ds_delay_ticks(double seconds, double period)
{
    double ticks = seconds / period;

    return fabs(ticks - round(ticks)) < 1e-8 ? round(ticks) : ticks;
}
