/*
 * Excitation: a waveform in the test's time, which begins at 0 with the fade in. In the tables U
 * is the waveform's unit. All but `prepare` is real-time safe.
 */
#ifndef DS_SIGNAL_WAVE_H
#define DS_SIGNAL_WAVE_H

#include "base/param.h"
#include "base/random.h"
#include "signal/filter.h"
#include "signal/ramp.h"
#include "signal/step.h"

struct ds_wave_type;

/* At least one, at equal steps from time 0. The values are borrowed. */
struct ds_samples {
    const double *values;
    size_t count;
    double step; /* s */
};

/* Settings. Each type uses those in its table. Times are in s, frequencies in Hz. */
struct ds_wave {
    const struct ds_wave_type *type;
    char name[DS_NAME_SIZE];
    double period;
    double amplitude, ramp;
    double start, duration, taper;
    double frequency, phase, cycles;
    double from, to;
    int sweep, shape, seed;
    struct ds_filter high_pass, low_pass;
    double noise_gain;
    struct ds_samples samples;
    double gain; /* from the samples to SI */
    double tail; /* the time in which the last sample falls to zero */
};

struct ds_wave_state {
    struct ds_ramp amplitude;
    double start, duration;
    double haste; /* of the last taper, which keeps to its cycles at a new frequency */
    double frequency, phase, phase_time; /* the phase at that time, which a new frequency keeps */
    struct ds_random random;
    struct ds_filter_state high_pass, low_pass;
    double noise[2]; /* at the start and the end of the step */
};

struct ds_wave_type {
    const char *name;
    const char *help;
    const struct ds_param *params;
    bool on_command; /* plays on ds_wave_fire, and so has none of ds_wave_params */

    /* Optional. Checks the settings and derives the rest. */
    bool (*prepare)(struct ds_wave *wave, struct ds_error *error);

    /* Optional. Called once a tick while it plays, before `shape`. */
    void (*advance)(const struct ds_wave *wave, struct ds_wave_state *state);

    /* For an amplitude of 1, at a point of the step that lies t seconds after its own start. */
    double (*shape)(const struct ds_wave *wave, const struct ds_wave_state *state, double t,
                    enum ds_step_point point);
};

extern const struct ds_param ds_wave_params[];

/* Ends with NULL. */
extern const struct ds_wave_type *const ds_wave_types[];

/* It has none of ds_wave_params. Give it `samples`, `gain` and `tail` before `prepare`. */
extern const struct ds_wave_type ds_wave_record;

/* Whether they may hold frequencies that a loop of this period would alias. */
bool ds_samples_are_too_fine(const struct ds_samples *samples, double period);

/*
 * Such samples at every half tick, behind a filter without lag that passes 0.3 of the loop's rate
 * and stops half of it. One allocation, which the caller frees; or NULL. Not for the loop thread.
 */
struct ds_samples *ds_samples_thin(const struct ds_samples *samples, double period);

/* What the tables leave alone: it starts at 0, or never if on command, and does not end. */
struct ds_wave ds_wave_blank(const struct ds_wave_type *type, const char *name, double period);

void ds_wave_begin(const struct ds_wave *wave, struct ds_wave_state *state);

/* Holds back a record that has just begun for this time, since a fade in would alter it. */
void ds_wave_await_fade(const struct ds_wave *wave, struct ds_wave_state *state, double time);

/* Takes new settings at this time, without a jump. Gives the ticks until its ramp ends. */
double ds_wave_retune(const struct ds_wave *wave, struct ds_wave_state *state, double time);

/* Plays it from this time on. False if it is still playing. */
bool ds_wave_fire(struct ds_wave_state *state, double time, double amplitude, double duration);

/* An edge that falls on a tick lies between two steps, and belongs to neither's inside. */
#define DS_WAVE_INSIDE 1e-6 /* of a tick */

/* Whether the step that begins at `time` lies before its start or after its end. */
static inline bool ds_wave_is_silent(const struct ds_wave *wave, const struct ds_wave_state *state,
                                     double time)
{
    double inside = DS_WAVE_INSIDE * wave->period;
    double begins = time - state->start;

    return begins + wave->period < inside || begins > state->duration - inside;
}

/* Its values over the step that begins at `time`. */
void ds_wave_step(const struct ds_wave *wave, struct ds_wave_state *state, double time,
                  double values[DS_STEP_POINTS]);

#endif
