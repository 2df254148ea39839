/* How a flow is put together. */
#ifndef DS_STABILITY_FLOW_PRIVATE_H
#define DS_STABILITY_FLOW_PRIVATE_H

#include "stability/flow.h"
#include "stability/flow_block.h"
#include "stability/probe.h"

struct ds_flow_parts {
    struct ds_probe *probe; /* owned */
    double rest_row[DS_MAX_SIGNALS];
    bool has_feedback;                   /* it is then channel 0 */
    size_t inputs[DS_MAX_LOOP_CHANNELS]; /* that each other channel is */

    bool lagged;      /* the actuator's lag has states; else it is part of the delay */
    bool at_infinity; /* only the gain at infinite frequency is wanted */
    int link;         /* whose port the actuator makes; or -1 */
    double link_gain; /* of a position actuator without states: its motion over that port's */
    double ripple;    /* its speed at a tick over its mean speed */

    size_t specimen_at, actuator_at, blocks_at; /* in x */
    struct ds_flow_block blocks[];
};

/* flow_wiring.c: chooses the channels, their delays, and how the actuator is described. */
bool ds_flow_wire(struct ds_flow *flow, const struct ds_test *test, struct ds_error *error);

/* flow.c: borrows the probe, which must be at rest, and leaves it so. Free with ds_flow_forget. */
struct ds_flow *ds_flow_from_probe(const struct ds_test *test, struct ds_probe *probe,
                                   struct ds_error *error);
void ds_flow_forget(struct ds_flow *flow);

/* flow.c: the caller frees it. */
struct ds_jacobian *ds_flow_linearise(const struct ds_flow *flow, struct ds_error *error);

#endif
