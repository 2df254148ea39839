/*
 * What a sweep shows: the actuator's model, and the settings that follow from the measurement.
 * A set of changes is an object of texts by parameter name, in which null removes the key.
 */
#ifndef DS_PROCEDURE_IDENTIFY_FINDINGS_H
#define DS_PROCEDURE_IDENTIFY_FINDINGS_H

#include "analysis/lag.h"
#include "procedure/identify/identify.h"

struct ds_identify_band {
    double from, to; /* Hz; both 0 for none */
};

struct ds_identify_compensation {
    const char *type; /* NULL if none is recommended */
    double a0, a1, a2;
    int order, points;            /* of a predictor; else 0 */
    struct ds_identify_band band; /* where the test moves */
    double error, uncompensated;  /* in following the model there: RMS, as fractions */
    double notch, notch_width;    /* Hz; 0 for none */
};

struct ds_identify_findings {
    bool fitted;
    struct ds_lag_fit fit; /* from the output; from the link's command unless is_actuator */
    struct ds_identify_band bands[DS_IDENTIFY_CHANNELS]; /* of the responses that are written */
    struct ds_identify_compensation compensation;
    json_t *changes;
    json_t *warnings; /* an array of texts */
};

/*
 * `tune` is the band for the compensation; without one the test's modes give it. Fails, with no
 * model and no changes, if the measurement cannot be trusted. Clear the findings in any case.
 */
bool ds_identify_conclude(const struct ds_test *test, const struct ds_identify_design *design,
                          const struct ds_identify_sweep *sweep, struct ds_identify_band tune,
                          struct ds_identify_findings *findings, struct ds_error *error);

void ds_identify_findings_clear(struct ds_identify_findings *findings);

/* The test with those changes. The caller destroys it. */
struct ds_test *ds_identify_change(const struct ds_test *test, json_t *changes,
                                   struct ds_error *error);

#endif
