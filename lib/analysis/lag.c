#include "analysis/lag.h"

#include <math.h>

#include "signal/delay.h"

#define ALIASES 4 /* on each side; their weight falls with the cube of their order */
#define SAMPLES 8
#define RESONANT 0.2 /* a damping ratio */

static double complex continuous(const struct ds_lag *lag, double frequency)
{
    double complex poles = 1;

    for (size_t i = 0; i < lag->pairs; i++) {
        double ratio = frequency / lag->pair[i].frequency;

        poles *= CMPLX(1 - ratio * ratio, 2 * lag->pair[i].damping * ratio);
    }
    return cexp(-2 * M_PI * I * frequency * lag->dead_time) / poles;
}

/* The hold makes images about each multiple of the rate, and sampling folds them back. */
static double complex through_hold(const struct ds_lag *lag, double frequency)
{
    double cycles = frequency * lag->period;
    double complex sum = 0;

    for (int k = -ALIASES; k <= ALIASES; k++)
        sum += continuous(lag, frequency + k / lag->period) / (cycles + k);
    return sum * sin(M_PI * cycles) / M_PI * cexp(-M_PI * I * cycles);
}

/* A sine, read from a delay line. `step` is in rad a tick. */
static double complex through_line(double step, double ticks)
{
    double real[SAMPLES];
    double imaginary[SAMPLES];
    struct ds_delay lines[2] = {{real, SAMPLES - 1, 0, 0}, {imaginary, SAMPLES - 1, 0, 0}};
    double skipped = fmax(floor(ticks) - 1, 0);

    for (int back = SAMPLES - 1; back >= 0; back--) {
        ds_delay_push(&lines[0], cos(step * (skipped + back)));
        ds_delay_push(&lines[1], -sin(step * (skipped + back)));
    }
    return CMPLX(ds_delay_read(&lines[0], ticks - skipped),
                 ds_delay_read(&lines[1], ticks - skipped));
}

double complex ds_lag_response(const struct ds_lag *lag, double frequency)
{
    double step = 2 * M_PI * frequency * lag->period;

    if (lag->pairs)
        return lag->gain * through_hold(lag, frequency);

    /* A tread is first read a tick after it begins; a curve through the treads lags by half. */
    if (lag->stairs)
        return lag->gain * continuous(lag, frequency) * cexp(-I * step);
    return lag->gain * through_line(step, lag->dead_time / lag->period + 0.5);
}

double ds_lag_delay(const struct ds_lag *lag)
{
    double delay = lag->dead_time;

    for (size_t i = 0; i < lag->pairs; i++)
        delay += lag->pair[i].damping / (M_PI * lag->pair[i].frequency);
    return delay;
}

const struct ds_lag_pair *ds_lag_resonance(const struct ds_lag *lag)
{
    return lag->pairs > 1 && lag->pair[0].damping < RESONANT ? lag->pair : NULL;
}
