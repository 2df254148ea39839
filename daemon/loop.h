/*
 * The real-time thread: ticks the engine on absolute deadlines and publishes each row. It never
 * allocates, locks, formats or touches a file; its only system calls are the clock, the sleep and
 * the card. So it cannot wake anyone: the server thread, which calls all of this, polls.
 */
#ifndef DS_DAEMON_LOOP_H
#define DS_DAEMON_LOOP_H

#include "base/histogram.h"
#include "base/rows.h"
#include "daemon/realtime.h"
#include "engine/engine.h"
#include "setup/test.h"

#define DS_LOOP_MAX_ORDERS 512 /* that may await their reports */

enum ds_order_kind {
    DS_ORDER_NOTHING, /* only learns its tick */
    DS_ORDER_START,
    DS_ORDER_STOP,
    DS_ORDER_HALT,
    DS_ORDER_ESTOP,
    DS_ORDER_RESET,
    DS_ORDER_KICK,
    DS_ORDER_RETUNE,
};

struct ds_order {
    enum ds_order_kind kind;
    void *token; /* comes back in the report; not NULL */
    bool release;
    const struct ds_test *test; /* the old one is free once this is reported */
    size_t wave;
    double amplitude, width;
    void *snapshot; /* gets the engine's state just before the order; or NULL. From malloc. */
    uint64_t at;    /* it waits for this tick, and later orders wait behind it */
};

/* Whether such an order ends the waiting of those before it. A kick is then refused. */
static inline bool ds_order_releases(enum ds_order_kind kind)
{
    return kind == DS_ORDER_STOP || kind == DS_ORDER_HALT || kind == DS_ORDER_ESTOP;
}

/* One for each order, in turn, and one without a token whenever the status changes by itself. */
struct ds_report {
    void *token;
    uint64_t tick; /* whose row has been published */
    const char *refusal;
    struct ds_engine_status status;
};

struct ds_loop_counts {
    _Atomic uint64_t late_ticks, limited_ticks, saturated_ticks;
    _Atomic bool card_failed; /* on any tick, whatever the first cause of the fault */
    struct ds_histogram wakeup, compute;
};

struct ds_loop;

/* Borrows all three. It moves nothing until it is told to start. */
struct ds_loop *ds_loop_create(const struct ds_test *test, struct ds_daq *daq, struct ds_rows *rows,
                               struct ds_error *error);
void ds_loop_destroy(struct ds_loop *loop);

/* A paused loop goes on from the tick where it was. Orders wait meanwhile. */
bool ds_loop_run(struct ds_loop *loop, const struct ds_realtime *realtime, struct ds_error *error);
void ds_loop_pause(struct ds_loop *loop);

bool ds_loop_order(struct ds_loop *loop, const struct ds_order *order);
bool ds_loop_take_report(struct ds_loop *loop, struct ds_report *report);

const struct ds_loop_counts *ds_loop_counts(const struct ds_loop *loop);

#endif
