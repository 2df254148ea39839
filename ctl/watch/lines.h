/* The parts of a status, and events, in a line each. They hold users' text as it is. */
#ifndef DS_CTL_WATCH_LINES_H
#define DS_CTL_WATCH_LINES_H

#include "ctl/output.h"

/* Begins with the state's name. */
struct ds_shown ds_line_state(const json_t *status);

struct ds_shown ds_line_timing(const json_t *timing);
struct ds_shown ds_line_log(const json_t *log);
struct ds_shown ds_line_event(const json_t *event);

/* A new array of texts: whatever else the user should know, the most urgent first. */
json_t *ds_lines_notes(const json_t *status);

#endif
