#include "rig/sensor.h"

#include <math.h>

#define FIELD(name) offsetof(struct ds_sensor, name)

static const char *const failures[] = {"none", "stuck", "nan", NULL};

const struct ds_param ds_sensor_params[] = {
    {"gain", "Multiplies the signal.", FIELD(gain), .unit = "U/X", .fallback = "1",
     .flags = DS_PARAM_LIVE},
    {"noise", "The RMS value of white Gaussian noise.", FIELD(noise), .unit = "U", .fallback = "0",
     .flags = DS_PARAM_LIVE | DS_PARAM_NOT_NEGATIVE},
    {"bias", "A constant offset.", FIELD(bias), .unit = "U", .fallback = "0",
     .flags = DS_PARAM_LIVE},
    {"drift", "The rate at which the offset grows.", FIELD(drift), .unit = "U/s", .fallback = "0"},
    {"hum", "The amplitude of mains hum.", FIELD(hum), .unit = "U", .fallback = "0",
     .flags = DS_PARAM_LIVE | DS_PARAM_NOT_NEGATIVE},
    {"hum_frequency", "The mains frequency.", FIELD(hum_frequency), .unit = "Hz",
     .fallback = "50 Hz", .flags = DS_PARAM_POSITIVE},
    {"failure", "Stages a failure: stuck repeats its last reading, and nan reads no number.",
     FIELD(failure), DS_PARAM_CHOICE, DS_PARAM_LIVE, .fallback = "none", .choices = failures},
    {0},
};

double ds_sensor_read(const struct ds_sensor *sensor, struct ds_random *random, double value,
                      double time, bool *saturated)
{
    value = sensor->gain * value + sensor->bias + sensor->drift * time;
    if (sensor->hum > 0)
        value += sensor->hum * sin(2 * M_PI * sensor->hum_frequency * time);
    if (sensor->noise > 0)
        value += sensor->noise * ds_random_normal(random);
    return ds_converter_apply(&sensor->converter, value, saturated);
}
