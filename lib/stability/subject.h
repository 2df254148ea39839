/*
 * What is analysed: a test about an equilibrium, and the family of tests along a line through its
 * parameters. Nothing in this folder has mutable shared state, so any thread may call it.
 *
 * Read the test with the option `analysed`, and with `ideal` for the continuous equations.
 * Excitation, noise, quantisation, limits and trips take no part.
 */
#ifndef DS_STABILITY_SUBJECT_H
#define DS_STABILITY_SUBJECT_H

#include "setup/test.h"

#define DS_LINE_MAX_NAMES 16

/* Coordinates from which the equilibrium is sought. All zeros is rest. */
struct ds_pose {
    double model[DS_MAX_COORDINATES];
    double specimen[DS_MAX_COORDINATES];
};

struct ds_system;

struct ds_subject {
    const struct ds_test *test; /* borrowed */
    struct ds_pose about;
    const struct ds_system
        *system; /* the test's own if ds_system_can_shift, to save work; or NULL */
};

/* Sets a coordinate by its signal's name, as in model.x1 or specimen.theta, from a quantity. */
bool ds_subject_pose(struct ds_subject *subject, const char *name, const char *value,
                     struct ds_error *error);

/* A real parameter of the test, by its full or short name; or NULL and the nearest name. */
const struct ds_setting *ds_subject_parameter(const struct ds_subject *subject, const char *name,
                                              struct ds_error *error);

/* At the place t, each named parameter is origin + t x direction. */
struct ds_line {
    const struct ds_subject *subject;
    size_t count;
    const char *names[DS_LINE_MAX_NAMES];
    double origin[DS_LINE_MAX_NAMES], direction[DS_LINE_MAX_NAMES];
};

/* The line on which t is the value of one parameter. */
struct ds_line ds_line_along(const struct ds_subject *subject, const char *name);

/*
 * The test at a place, always with the option `analysed`. The caller destroys it. NULL where the
 * values are refused, such as a mass of zero or a delay that the loop cannot make.
 */
struct ds_test *ds_line_test(const struct ds_line *line, double t, struct ds_error *error);

#endif
