/*
 * The normal form at a Hopf crossing: on which side the small orbits lie, and how fast they grow.
 * It needs only the flow, so it holds for any structure about any equilibrium.
 */
#ifndef DS_STABILITY_NORMAL_FORM_H
#define DS_STABILITY_NORMAL_FORM_H

#include "stability/crossing.h"

enum ds_hopf_type {
    DS_HOPF_DEGENERATE, /* the test is linear, or its cubic coefficient vanishes here */
    DS_HOPF_SUBCRITICAL,
    DS_HOPF_SUPERCRITICAL
};

/* "degenerate", "subcritical" or "supercritical". */
const char *ds_hopf_type_name(enum ds_hopf_type type);

/* The value of a sensor's kappa_nl at which the type changes, with the other's as it is. */
struct ds_critical_gain {
    double value;             /* NaN without that sensor, or if its cubic gain has no effect */
    bool supercritical_above; /* and so subcritical below, or the other way round */
    bool elusive; /* NaN because the sensor is biased, and that gain moves the crossing too far */
};

struct ds_normal_form {
    enum ds_hopf_type type; /* the same along every line */
    double t, omega;        /* the flow's own Hopf point; rad/s */

    /*
     * The first coordinate swings by 2 sqrt((t_cr - t) / delta), in units of feedback.scale.length
     * if the test has a scale and else in SI. 0 if degenerate; NaN if that coordinate stays still.
     */
    double delta;

    struct ds_critical_gain critical[DS_SENSORS];
};

/* The unit of that swing, in SI. */
double ds_normal_form_length(const struct ds_test *test);

/*
 * Without the option `ideal` the flow only approximates the loop. It fails, with advice, if the
 * flow's Hopf point is more than 2 % from the crossing; and at a crossing of
 * another kind.
 */
bool ds_normal_form(const struct ds_line *line, const struct ds_crossing *crossing,
                    struct ds_normal_form *form, struct ds_error *error);

/* The type alone, for less work. */
bool ds_hopf_type(const struct ds_line *line, const struct ds_crossing *crossing,
                  enum ds_hopf_type *type, struct ds_error *error);

#endif
