/* One frequency of an identification: finding an amplitude, and waiting until the answer is sure.
 */
#ifndef DS_PROCEDURE_IDENTIFY_DWELL_H
#define DS_PROCEDURE_IDENTIFY_DWELL_H

#include "procedure/identify/identify.h"

#define DS_DWELL_NEGLIGIBLE 0.01 /* of a response's peak: what is smaller need be no more exact */

struct ds_dwell;

/* On a stand that has loaded the identification's test, whose signals it watches. */
struct ds_dwell *ds_dwell_create(struct ds_stand *stand, const struct ds_identify_design *design,
                                 struct ds_error *error);
void ds_dwell_destroy(struct ds_dwell *dwell);

/* Starts the test, lets controllers arrive, and measures the noise. */
bool ds_dwell_begin(struct ds_dwell *dwell, struct ds_error *error);

/* Begins with the amplitude `advice`, or from far below if that is 0. Ends with the sine off. */
bool ds_dwell_measure(struct ds_dwell *dwell, double frequency, double advice,
                      struct ds_identify_point *point, struct ds_error *error);

/* The largest sound response of a channel so far. */
double ds_dwell_peak(const struct ds_dwell *dwell, size_t channel);

/* A bit for each output that has moved since the test began. */
uint64_t ds_dwell_stirred(const struct ds_dwell *dwell);

/* Leads controllers back to where they took over, and stops the test. */
bool ds_dwell_end(struct ds_dwell *dwell, struct ds_error *error);

#endif
