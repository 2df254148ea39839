/* Feed-forward from the model's own states: a0 x + a1 v + a2 a. */
#include "signal/compensator_private.h"

static bool prepare(struct ds_compensator *compensator, struct ds_error *error)
{
    (void)error;
    compensator->weights[0] = compensator->a0;
    compensator->weights[1] = compensator->a1;
    compensator->weights[2] = compensator->a2;
    return true;
}

const struct ds_compensator_type ds_feedforward_type = {.prepare = prepare};
