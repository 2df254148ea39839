#include "signal/wave.h"

#include <math.h>

#define FIELD(name) offsetof(struct ds_wave, name)

const struct ds_param ds_wave_params[] = {
    {"amplitude", "The peak value; for noise, the RMS value.", FIELD(amplitude), .unit = "U",
     .flags = DS_PARAM_LIVE},
    {"start", "When it begins, in the test's time.", FIELD(start), .unit = "s", .fallback = "0",
     .flags = DS_PARAM_NOT_NEGATIVE},
    {"taper", "The time in which it rises smoothly at its start, and falls before its end.",
     FIELD(taper), .unit = "s", .fallback = "0", .flags = DS_PARAM_NOT_NEGATIVE},
    {"ramp", "The time in which the amplitude moves to a new value.", FIELD(ramp), .unit = "s",
     .fallback = "0.5 s", .max = 3600, .flags = DS_PARAM_LIVE},
    {0},
};

struct ds_wave ds_wave_blank(const struct ds_wave_type *type, const char *name, double period)
{
    struct ds_wave wave = {.type = type,
                           .period = period,
                           .start = type->on_command ? INFINITY : 0,
                           .duration = INFINITY};

    ds_text_copy(wave.name, sizeof wave.name, name);
    return wave;
}

void ds_wave_begin(const struct ds_wave *wave, struct ds_wave_state *state)
{
    *state = (struct ds_wave_state){.start = wave->start,
                                    .duration = wave->duration,
                                    .haste = 1,
                                    .frequency = wave->frequency,
                                    .random = ds_random_seed((uint64_t)wave->seed, wave->name)};
    ds_ramp_jump(&state->amplitude, wave->amplitude);
}

void ds_wave_await_fade(const struct ds_wave *wave, struct ds_wave_state *state, double time)
{
    if (wave->type == &ds_wave_record)
        state->start = fmax(state->start, time);
}

double ds_wave_retune(const struct ds_wave *wave, struct ds_wave_state *state, double time)
{
    double t = fmax(time - state->start, 0);

    if (wave->type->on_command)
        return 0;

    if (wave->frequency != state->frequency && t < state->duration) {
        state->phase += 2 * M_PI * state->frequency * (t - state->phase_time);
        state->phase_time = t;
        if (wave->cycles > 0)
            state->haste *= wave->frequency / state->frequency;
        state->frequency = wave->frequency;
        if (wave->cycles > 0)
            state->duration = t + (wave->cycles - state->phase / (2 * M_PI)) / state->frequency;
    }
    return ds_ramp_aim(&state->amplitude, wave->amplitude,
                       (struct ds_pace){wave->ramp / wave->period, 0});
}

bool ds_wave_fire(struct ds_wave_state *state, double time, double amplitude, double duration)
{
    if (time >= state->start && time < state->start + state->duration)
        return false;

    state->start = time;
    state->duration = duration;
    ds_ramp_jump(&state->amplitude, amplitude);
    return true;
}

static double envelope(const struct ds_wave *wave, const struct ds_wave_state *state, double t)
{
    double to_edge = fmin(t, (state->duration - t) * state->haste);

    return wave->taper > 0 && to_edge < wave->taper ? ds_smooth_step(to_edge / wave->taper) : 1;
}

void ds_wave_step(const struct ds_wave *wave, struct ds_wave_state *state, double time,
                  double values[DS_STEP_POINTS])
{
    double inside = DS_WAVE_INSIDE * wave->period;
    double begins = time - state->start;
    double first = ds_ramp_next(&state->amplitude);
    double last = state->amplitude.value;

    values[DS_START] = values[DS_MIDDLE] = values[DS_END] = 0;
    if (ds_wave_is_silent(wave, state, time))
        return;
    if (wave->type->advance)
        wave->type->advance(wave, state);

    for (enum ds_step_point point = DS_START; point < DS_STEP_POINTS; point++) {
        double part = point / 2.0;
        double t = begins + part * wave->period;
        double probe = point == DS_END ? t - inside : t + inside;

        if (probe >= 0 && probe < state->duration)
            values[point] = (first + part * (last - first)) * envelope(wave, state, t) *
                            wave->type->shape(wave, state, t, point);
    }
}
