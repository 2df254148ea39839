/*
 * What can be learnt of the daemon, the bench and the cards. A running daemon looks at the cards
 * for the user, who may have no right to them; without one, this process does.
 */
#ifndef DS_CTL_DIAGNOSE_OUTLOOK_H
#define DS_CTL_DIAGNOSE_OUTLOOK_H

#include "ctl/call.h"
#include "daq/bench.h"

extern const struct ds_option ds_option_bench;

/* clang-format off */
#define DS_OUTLOOK_USES \
    {&ds_option_bench, .help = "A bench, by its name or as a file. Default: the daemon's."}, \
    {&ds_option_bench_dir, .help = "Look for bench files here. Default: where the daemon does."}
/* clang-format on */

struct ds_outlook {
    json_t *status, *hardware; /* the daemon's answers; NULL without one */
    struct ds_error absence;   /* why there is none */
    json_t *cards;             /* as from ds_comedi_survey */
    struct ds_bench *bench;    /* or NULL */
};

/* The daemon's status. If nothing listens, NULL with the cause in `absence`, and no failure. */
json_t *ds_outlook_status(struct ds_call *call, struct ds_error *absence);

/* False after noting the failure in the call. Either way it needs ds_outlook_close. */
bool ds_outlook_open(struct ds_outlook *outlook, struct ds_call *call);
void ds_outlook_close(struct ds_outlook *outlook);

#endif
