/* Draws a hunt's result over the prediction. */
#ifndef DS_CTL_PROCEDURE_HUNT_PLOT_H
#define DS_CTL_PROCEDURE_HUNT_PLOT_H

#include "procedure/hunt.h"
#include "stability/subject.h"

/* `subject` is NULL if there is no prediction. */
bool ds_hunt_plot(const struct ds_hunt *hunt, const struct ds_subject *subject,
                  const json_t *result, const char *source, const char *path,
                  struct ds_error *error);

#endif
