/*
 * Finds where a test's stability switches along a parameter, from measurements alone. Each trial
 * and each switch goes into the logbook as it is found, with the `kind` trial or switch; and
 * with the kind untried, a stretch that it left out because the motion grows too fast there.
 */
#ifndef DS_PROCEDURE_HUNT_H
#define DS_PROCEDURE_HUNT_H

#include "procedure/logbook.h"
#include "procedure/prober.h"

struct ds_hunt_axis {
    const char *name; /* in full */
    double from, to;
    size_t count; /* of values, both ends included */
};

struct ds_hunt {
    struct ds_trial_settings trial;
    struct ds_hunt_axis along;  /* of `trial.over` */
    struct ds_hunt_axis across; /* without a name, it does not repeat */
    double tolerance;           /* the width of a bracket that is narrow enough */
};

double ds_hunt_value(const struct ds_hunt_axis *axis, size_t index);

bool ds_hunt_run(const struct ds_hunt *hunt, struct ds_stand *stand, struct ds_logbook *book,
                 struct ds_error *error);

#endif
