/* A procedure's progress, as one line on a terminal that is drawn over. */
#ifndef DS_CTL_PROCEDURE_PROGRESS_H
#define DS_CTL_PROCEDURE_PROGRESS_H

/* Both do nothing unless standard error is a terminal. `context` is not used. */
void ds_progress_show(void *context, double fraction, const char *text);
void ds_progress_clear(void);

#endif
