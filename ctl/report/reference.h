/*
 * The coupled reference of a recorded hybrid test, played beside its rows. It begins afresh with
 * each test's clock, takes the same fades, kicks and changes, and is decimated as the run was.
 */
#ifndef DS_CTL_REPORT_REFERENCE_H
#define DS_CTL_REPORT_REFERENCE_H

#include "ctl/report/playback.h"

struct ds_reference_player;

/* Moves the recording's reader. */
struct ds_reference_player *ds_reference_begin(struct ds_playback *recording);
void ds_reference_end(struct ds_reference_player *player);

/*
 * Its values for the run's row of that tick, in the run's columns; or NULL if it has none there.
 * Ask for rising ticks on which a test runs.
 */
const double *ds_reference_at(struct ds_reference_player *player, uint64_t tick);

/* Why it first had none; or empty. */
const char *ds_reference_lack(const struct ds_reference_player *player);

/* Whether a test faded in while its model or specimen was not at rest. */
bool ds_reference_faded_in_motion(const struct ds_reference_player *player);

#endif
