/* The test that identification runs in place of the user's. */
#ifndef DS_PROCEDURE_IDENTIFY_TEST_H
#define DS_PROCEDURE_IDENTIFY_TEST_H

#include "procedure/identify/identify.h"

#define DS_IDENTIFY_SINE "excitation.identify"

/*
 * It has the same inputs, blocks, outputs and rig, and the trips on those. The model, the links,
 * the feedback and the excitation give way to a sine of no amplitude. The caller destroys the tree.
 */
struct ds_node *ds_identify_test(const struct ds_test *test,
                                 const struct ds_identify_design *design, struct ds_error *error);

#endif
