/* The waveforms. */
#include <math.h>

#include "signal/wave.h"

#define FIELD(name) offsetof(struct ds_wave, name)
#define NOISE_ORDER 4

static const struct ds_param sine_params[] = {
    {"frequency", "A live change keeps the phase.", FIELD(frequency), .unit = "Hz",
     .flags = DS_PARAM_LIVE | DS_PARAM_POSITIVE},
    {"phase", "At its start; 90 deg gives a cosine.", FIELD(phase), .unit = "rad", .fallback = "0"},
    {"cycles", "It ends after this many; without it, never.", FIELD(cycles),
     .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {0},
};

static bool prepare_sine(struct ds_wave *wave, struct ds_error *error)
{
    if (wave->cycles > 0)
        wave->duration = wave->cycles / wave->frequency;
    return ds_filter_check_frequency(wave->frequency, wave->period, error);
}

static double sine(const struct ds_wave *wave, const struct ds_wave_state *state, double t,
                   enum ds_step_point point)
{
    (void)point;
    return sin(wave->phase + state->phase + 2 * M_PI * state->frequency * (t - state->phase_time));
}

enum {
    LINEAR,
    LOGARITHMIC
};
static const char *const sweeps[] = {"linear", "log", NULL};

static const struct ds_param chirp_params[] = {
    {"from", "The first frequency.", FIELD(from), .unit = "Hz", .flags = DS_PARAM_NOT_NEGATIVE},
    {"to", "The last frequency.", FIELD(to), .unit = "Hz", .flags = DS_PARAM_NOT_NEGATIVE},
    {"duration", "The time from the one to the other.", FIELD(duration), .unit = "s",
     .flags = DS_PARAM_POSITIVE},
    {"sweep", "Whether equal times cover equal differences or equal ratios.", FIELD(sweep),
     DS_PARAM_CHOICE, .fallback = "linear", .choices = sweeps},
    {0},
};

static bool prepare_chirp(struct ds_wave *wave, struct ds_error *error)
{
    if (wave->sweep == LOGARITHMIC && (wave->from == 0 || wave->to == 0))
        return DS_FAIL(error, "a log sweep cannot reach 0 Hz");
    return ds_filter_check_frequency(fmax(wave->from, wave->to), wave->period, error);
}

static double chirp(const struct ds_wave *wave, const struct ds_wave_state *state, double t,
                    enum ds_step_point point)
{
    (void)state;
    (void)point;
    if (wave->sweep == LINEAR || wave->from == wave->to)
        return sin(2 * M_PI * t *
                   (wave->from + (wave->to - wave->from) * t / (2 * wave->duration)));

    double growth = log(wave->to / wave->from) / wave->duration;

    return sin(2 * M_PI * wave->from * expm1(growth * t) / growth);
}

static const struct ds_param step_params[] = {{0}};

enum {
    RECTANGLE,
    HALF_SINE
};
static const char *const shapes[] = {"rectangle", "half_sine", NULL};

static const struct ds_param pulse_params[] = {
    {"width", "How long it lasts.", FIELD(duration), .unit = "s", .flags = DS_PARAM_POSITIVE},
    {"shape", "Its shape.", FIELD(shape), DS_PARAM_CHOICE, .fallback = "rectangle",
     .choices = shapes},
    {0},
};

static bool prepare_pulse(struct ds_wave *wave, struct ds_error *error)
{
    double shortest = (wave->shape == HALF_SINE ? 2 : 1) * wave->period;

    return wave->duration > shortest * (1 - 1e-9) ||
           DS_FAIL(error, "a width of %g s is too short for this rate; give at least %g s",
                   wave->duration, shortest);
}

static double pulse(const struct ds_wave *wave, const struct ds_wave_state *state, double t,
                    enum ds_step_point point)
{
    (void)point;
    return wave->shape == HALF_SINE ? sin(M_PI * t / state->duration) : 1;
}

static const struct ds_param kick_params[] = {
    {"amplitude", "The peak, unless the command gives one.", FIELD(amplitude), .unit = "U",
     .flags = DS_PARAM_LIVE},
    {"width", "How long it lasts, unless the command says.", FIELD(duration), .unit = "s",
     .fallback = "60 ms", .max = 3600, .flags = DS_PARAM_LIVE | DS_PARAM_POSITIVE},
    {"start", "A time in the test at which it fires by itself, as a simulation needs.",
     FIELD(start), .unit = "s", .flags = DS_PARAM_OPTIONAL | DS_PARAM_NOT_NEGATIVE},
    {0},
};

static bool prepare_kick(struct ds_wave *wave, struct ds_error *error)
{
    wave->shape = HALF_SINE;
    return prepare_pulse(wave, error);
}

static const struct ds_param noise_params[] = {
    {"from", "The lower corner of the band; 0 for none.", FIELD(from), .unit = "Hz",
     .fallback = "0", .flags = DS_PARAM_NOT_NEGATIVE},
    {"to", "The upper corner of the band.", FIELD(to), .unit = "Hz", .flags = DS_PARAM_POSITIVE},
    {"duration", "It ends after this time; without it, never.", FIELD(duration), .unit = "s",
     .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {"seed", "The same seed gives the same noise.", FIELD(seed), DS_PARAM_INTEGER, .fallback = "1",
     .flags = DS_PARAM_NOT_NEGATIVE},
    {0},
};

/* The variance of filtered white noise is the mean of the filters' power over all frequencies. */
static double passed_variance(const struct ds_wave *wave)
{
    const int steps = 4000;
    double nyquist = 0.5 / wave->period;
    double lowest = 1e-6 * wave->to;
    double log_step = log(nyquist / lowest) / steps;
    double sum = 0;

    for (int i = 0; i < steps; i++) {
        double frequency = lowest * exp((i + 0.5) * log_step);

        sum += ds_filter_power(&wave->low_pass, frequency) * frequency * log_step *
               (wave->from > 0 ? ds_filter_power(&wave->high_pass, frequency) : 1);
    }
    return sum / nyquist;
}

static bool prepare_noise(struct ds_wave *wave, struct ds_error *error)
{
    if (wave->from >= wave->to)
        return DS_FAIL(error, "the band from %g to %g Hz is empty", wave->from, wave->to);
    if (!ds_filter_check_frequency(wave->to, wave->period, error))
        return false;

    wave->low_pass = ds_filter_butterworth(false, NOISE_ORDER, wave->to, wave->period);
    if (wave->from > 0)
        wave->high_pass = ds_filter_butterworth(true, NOISE_ORDER, wave->from, wave->period);
    wave->noise_gain = 1 / sqrt(passed_variance(wave));
    return true;
}

static void advance_noise(const struct ds_wave *wave, struct ds_wave_state *state)
{
    double white = wave->noise_gain * ds_random_normal(&state->random);

    state->noise[0] = state->noise[1];
    state->noise[1] = ds_filter_step(&wave->low_pass, &state->low_pass,
                                     ds_filter_step(&wave->high_pass, &state->high_pass, white));
}

static double noise(const struct ds_wave *wave, const struct ds_wave_state *state, double t,
                    enum ds_step_point point)
{
    (void)wave;
    (void)t;
    return state->noise[0] + point / 2.0 * (state->noise[1] - state->noise[0]);
}

static const struct ds_wave_type sine_type = {"sine", "A sine.", sine_params,
                                              .prepare = prepare_sine, .shape = sine};
static const struct ds_wave_type chirp_type = {"chirp", "A swept sine.", chirp_params,
                                               .prepare = prepare_chirp, .shape = chirp};
static const struct ds_wave_type step_type = {"step", "A constant from its start on.", step_params,
                                              .shape = pulse};
static const struct ds_wave_type pulse_type = {"pulse", "One pulse.", pulse_params,
                                               .prepare = prepare_pulse, .shape = pulse};
static const struct ds_wave_type noise_type = {"noise",
                                               "Gaussian noise in a band with fourth-order edges.",
                                               noise_params,
                                               .prepare = prepare_noise,
                                               .advance = advance_noise,
                                               .shape = noise};
static const struct ds_wave_type kick_type = {
    "kick",
    "A half sine that plays on 'dsctl kick'. It has no taper or ramp.",
    kick_params,
    .on_command = true,
    .prepare = prepare_kick,
    .shape = pulse};

const struct ds_wave_type *const ds_wave_types[] = {
    &sine_type,  &chirp_type, &step_type,      &pulse_type,
    &noise_type, &kick_type,  &ds_wave_record, NULL,
};
