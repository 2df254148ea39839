/*
 * A run as the commands read it: its events in order, and a window on the rows that it had when it
 * was opened. Times count from its first row. A function that takes the call gives false after
 * noting the failure there.
 */
#ifndef DS_CTL_REPORT_PLAYBACK_H
#define DS_CTL_REPORT_PLAYBACK_H

#include "ctl/call.h"
#include "ctl/options.h"
#include "record/folder.h"
#include "record/reader.h"

/* clang-format off */
#define DS_RUN_USE {&ds_operand_run, "The run: its folder, or a name that 'dsctl runs' shows.", true}
#define DS_WINDOW_USES \
    {&ds_option_from, .help = "Begin this long after the run's first row."}, \
    {&ds_option_to, .help = "End this long after the run's first row."}
/* clang-format on */

struct ds_playback {
    struct ds_path folder;
    char name[NAME_MAX + 1];
    struct ds_run_reader *reader;
    const struct ds_run_info *info;
    json_t *events;        /* by their ticks */
    uint64_t origin, last; /* the ticks of the first row and of the last */

    uint64_t first_row, rows; /* the window; at first the whole run */
    uint64_t from, to;        /* its first and its last tick */
    uint64_t left;            /* of its rows, to be read */
    bool failed;
    struct ds_error error; /* why reading failed */
};

/* `run` is as ds_run_locate takes it. Close the recording even after a failure. */
bool ds_playback_open(struct ds_call *call, const char *run, struct ds_playback *recording);
void ds_playback_close(struct ds_playback *recording);

/* Sets the window by --from and --to. */
bool ds_playback_narrow(struct ds_call *call, struct ds_playback *recording);

/* Goes to the window's first row. */
void ds_playback_rewind(struct ds_playback *recording);

/* False at the window's end, and once reading has `failed`. */
bool ds_playback_next(struct ds_playback *recording, struct ds_row *row);

/* In s; negative before the first row. */
double ds_playback_time(const struct ds_playback *recording, uint64_t tick);

/* The last tick that is not after that time. */
uint64_t ds_playback_tick(const struct ds_playback *recording, double time);

/* The signal's place in a row, or -1. */
int ds_playback_find(const struct ds_playback *recording, const char *signal);

/* Whether the recorder lost events until that tick. */
bool ds_playback_lacks_events(const struct ds_playback *recording, uint64_t tick);

uint64_t ds_event_tick(const json_t *event);
bool ds_event_is(const json_t *event, const char *kind);

#endif
