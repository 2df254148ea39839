/*
 * Measures whether a running test is stable at one value of a parameter: it moves there, kicks, and
 * fits the free motion. It backs out of a growing motion long before any limit.
 */
#ifndef DS_PROCEDURE_PROBER_H
#define DS_PROCEDURE_PROBER_H

#include "analysis/decay.h"
#include "procedure/stand.h"

struct ds_trial_settings {
    const char *over;   /* the parameter, in full */
    double other;       /* a value of it other than the present one */
    const char *signal; /* that is measured */
    const char *kick;   /* its name; or NULL */
    double amplitude;   /* of the kick; NaN to begin with the test's and find a gentler one */
    double duration;    /* s, of a record */
};

struct ds_trial {
    double value;
    bool stable;
    struct ds_decay decay; /* NaN if it grew too fast to be measured */
    double amplitude;      /* of the signal, at its greatest */
};

struct ds_prober;

/*
 * Silences all excitation but kicks, and starts the test. Borrows the stand and the texts. Make the
 * first trial at a stable value: it shows what a kick does, and is where the prober retreats to.
 */
struct ds_prober *ds_prober_create(struct ds_stand *stand, struct ds_trial_settings settings,
                                   struct ds_error *error);
void ds_prober_destroy(struct ds_prober *prober);

bool ds_prober_try(struct ds_prober *prober, double value, struct ds_trial *trial,
                   struct ds_error *error);

/* Multiplies the kick from now on. */
void ds_prober_scale(struct ds_prober *prober, double factor);

/* The fastest growth, in 1/s, from which it can be sure to back out. */
double ds_prober_reach(const struct ds_prober *prober);

/* Goes back to the best damped value, lets the motion die down, and changes another parameter. */
bool ds_prober_shift(struct ds_prober *prober, const char *name, double value,
                     struct ds_error *error);

#endif
