/* What a type of compensator provides. Every method is optional. */
#ifndef DS_SIGNAL_COMPENSATOR_PRIVATE_H
#define DS_SIGNAL_COMPENSATOR_PRIVATE_H

#include "signal/compensator.h"

struct ds_compensator_type {
    /* Finds `weights`, which begin as 1, 0 and 0, and whatever else it needs. */
    bool (*prepare)(struct ds_compensator *compensator, struct ds_error *error);

    /* Only while it is the chosen type. One that is fading out keeps its last settings. */
    double (*retune)(struct ds_compensation compensation, struct ds_pace pace);
    void (*adapt)(struct ds_compensation compensation, const struct ds_compensator_input *input);
    void (*expose)(struct ds_compensation compensation, struct ds_exposure *exposure);

    /* Chosen or not, so that it is ready to take over. */
    void (*rest)(struct ds_compensation compensation, double x);
    void (*store)(struct ds_compensation compensation, double x);

    /* While it has a share. Without this, the command is its weights times x, v and a. */
    double (*predict)(struct ds_compensation compensation, double x);
};

extern const struct ds_compensator_type ds_feedforward_type, ds_polynomial_type;
extern const struct ds_compensator_type ds_least_squares_type, ds_adaptive_type;

/* Checks a predictor's lead, and finds its `weights` from samples that are `spacing` s apart. */
bool ds_predictor_finish(struct ds_compensator *compensator, int count, double spacing,
                         struct ds_error *error);

#endif
