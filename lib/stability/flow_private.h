/* How a flow is put together. */
#ifndef DS_STABILITY_FLOW_PRIVATE_H
#define DS_STABILITY_FLOW_PRIVATE_H

#include "stability/flow.h"
#include "stability/flow_block.h"
#include "stability/probe.h"

/* How an actuator is described. */
struct ds_flow_actuator {
    bool lagged;      /* its lag has states; else it is part of the delay */
    int link;         /* whose stroke it makes; or -1 */
    double link_gain; /* of a position actuator without states: its motion over that stroke */
    double ripple;    /* its speed at a tick over its mean speed */
    size_t at;        /* in x */

    /* Of several, each has channels for the rest of its delay: its target, or its x, v and a. */
    size_t channel, channels;
};

struct ds_flow_parts {
    struct ds_probe *probe; /* owned */
    double rest_row[DS_MAX_SIGNALS];
    bool has_feedback;                   /* it is then channel 0 */
    size_t inputs[DS_MAX_LOOP_CHANNELS]; /* that each further channel is */
    size_t signal_channels;              /* those of both kinds; the actuators' follow */

    bool at_infinity; /* only the gain at infinite frequency is wanted */
    struct ds_flow_actuator actuators[DS_MAX_ACTUATORS];
    bool compensates[DS_MAX_LINKS]; /* the link's weights and notch act; else they are in the delay
                                     */

    size_t specimen_at, notch_at[DS_MAX_LINKS], blocks_at; /* in x */
    struct ds_flow_block blocks[];
};

/* flow_wiring.c: chooses the channels, their delays, and how the actuators are described. */
bool ds_flow_wire(struct ds_flow *flow, const struct ds_test *test, struct ds_error *error);

/* flow.c: borrows the probe, which must be at rest, and leaves it so. Free with ds_flow_forget. */
struct ds_flow *ds_flow_from_probe(const struct ds_test *test, struct ds_probe *probe,
                                   struct ds_error *error);
void ds_flow_forget(struct ds_flow *flow);

/* flow.c: the caller frees it. */
struct ds_jacobian *ds_flow_linearise(const struct ds_flow *flow, struct ds_error *error);

#endif
