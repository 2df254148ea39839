/* A simulated sensor with its converter. In its table U is the input's unit, X the signal's. */
#ifndef DS_RIG_SENSOR_H
#define DS_RIG_SENSOR_H

#include "base/random.h"
#include "rig/converter.h"

enum ds_sensor_failure {
    DS_SENSOR_SOUND,
    DS_SENSOR_STUCK,
    DS_SENSOR_NAN
};

struct ds_sensor {
    char name[DS_NAME_SIZE];
    int signal; /* which of the rig's it reads; -1 for none */
    double gain, noise, bias, drift, hum, hum_frequency;
    struct ds_converter converter;
    int failure; /* which the rig stages */
};

extern const struct ds_param ds_sensor_params[];

/* What it reads for a true value, at a time in s. Real-time safe. */
double ds_sensor_read(const struct ds_sensor *sensor, struct ds_random *random, double value,
                      double time, bool *saturated);

#endif
