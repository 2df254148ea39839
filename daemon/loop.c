#include "daemon/loop.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/denormals.h"
#include "base/queue.h"
#include "daemon/sleep.h"
#include "engine/snapshot.h"

#define SIMULATED_BACKLOG_NS DS_NS /* beyond this a simulated rig no longer catches up */

struct ds_loop {
    struct ds_daq *daq;
    struct ds_engine *engine;
    struct ds_rows *rows;
    struct ds_queue *orders, *reports;
    bool hardware;
    int64_t max_late;
    double period_ns;

    pthread_t thread;
    bool running;
    atomic_bool pausing;
    struct ds_loop_counts counts;
    uint64_t given;            /* the server's count of orders */
    _Atomic uint64_t released; /* so many of the first orders wait no longer */

    /* The thread's own. Deadlines count from an origin, so that rounding does not add up. */
    int64_t origin_ns, ticks_since_origin;
    struct ds_sleep sleep;
    int64_t done_ns; /* when the last tick was */
    int64_t late_in_a_row;
    uint32_t last_flags;
    unsigned reported_revision;
    uint64_t obeyed;
    struct ds_order next; /* taken from the queue, if it has a token */
    struct ds_report outcomes[DS_LOOP_MAX_ORDERS];
};

static int64_t next_deadline(const struct ds_loop *loop)
{
    return loop->origin_ns + (int64_t)((double)loop->ticks_since_origin * loop->period_ns);
}

static const char *obey(struct ds_loop *loop, const struct ds_order *order)
{
    if (order->snapshot)
        ds_snapshot_take(loop->engine, order->snapshot);

    switch (order->kind) {
    case DS_ORDER_NOTHING:
        break;
    case DS_ORDER_START:
        return ds_engine_start(loop->engine);
    case DS_ORDER_STOP:
        ds_engine_stop(loop->engine, order->release);
        break;
    case DS_ORDER_HALT:
        ds_engine_halt(loop->engine);
        break;
    case DS_ORDER_ESTOP:
        ds_engine_fault(loop->engine, (struct ds_fault){.cause = DS_FAULT_ESTOP});
        break;
    case DS_ORDER_RESET:
        return ds_engine_reset(loop->engine);
    case DS_ORDER_KICK:
        return ds_engine_kick(loop->engine, order->wave, order->amplitude, order->width);
    case DS_ORDER_RETUNE:
        ds_engine_retune(loop->engine, &order->test->plan);
        loop->sleep.spin_ns = (int64_t)(order->test->loop.spin * DS_NS);
        if (loop->daq->ops->retune)
            loop->daq->ops->retune(loop->daq, &order->test->request);
        break;
    }
    return NULL;
}

/* Gives the number of outcomes. The server has no more orders out than there is room for. */
static size_t take_orders(struct ds_loop *loop)
{
    uint64_t tick = ds_engine_next_tick(loop->engine);
    struct ds_order *order = &loop->next;
    bool early = false;
    size_t count = 0;

    while (count < DS_LOOP_MAX_ORDERS && (order->token || ds_queue_pop(loop->orders, order))) {
        if (order->at > tick && loop->obeyed >= loop->released)
            break;
        early |= order->at > tick;

        const char *refusal = early && order->kind == DS_ORDER_KICK
                                  ? "the kick was cancelled: a stop came before its tick"
                                  : obey(loop, order);

        loop->outcomes[count++] =
            (struct ds_report){order->token, tick, refusal, ds_engine_status(loop->engine)};
        loop->reported_revision = ds_engine_revision(loop->engine);
        loop->obeyed++;
        order->token = NULL;
    }
    return count;
}

static void send_reports(struct ds_loop *loop, size_t count)
{
    unsigned revision = ds_engine_revision(loop->engine);

    for (size_t i = 0; i < count; i++)
        ds_queue_push(loop->reports, &loop->outcomes[i]);
    if (revision == loop->reported_revision)
        return;

    struct ds_report change = {.tick = ds_engine_next_tick(loop->engine) - 1,
                               .status = ds_engine_status(loop->engine)};

    if (ds_queue_push(loop->reports, &change))
        loop->reported_revision = revision;
}

/*
 * Late ticks are caught up, so that the model's time stays the world's. Too many are a fault on a
 * card, and are then dropped: hurrying through them would run the safe slews too fast.
 */
static void judge_backlog(struct ds_loop *loop, int64_t woke_ns, int64_t backlog_ns)
{
    int64_t behind = (int64_t)((double)backlog_ns / loop->period_ns);
    int64_t late = behind > loop->late_in_a_row ? behind : loop->late_in_a_row;

    if (loop->hardware ? late <= loop->max_late : backlog_ns <= SIMULATED_BACKLOG_NS)
        return;

    if (loop->hardware && (loop->last_flags & DS_ROW_ENABLED))
        ds_engine_fault(loop->engine, (struct ds_fault){DS_FAULT_OVERRUN, .value = (double)late});
    loop->origin_ns = woke_ns;
    loop->ticks_since_origin = 0;
    loop->late_in_a_row = 0;
}

static void count_if(_Atomic uint64_t *counter, bool happened)
{
    if (happened)
        atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
}

static void run_tick(struct ds_loop *loop)
{
    int64_t deadline = next_deadline(loop);
    int64_t woke = ds_sleep_until(&loop->sleep, loop->done_ns, deadline);

    judge_backlog(loop, woke, woke - deadline);

    size_t report_count = take_orders(loop);
    uint32_t flags = ds_engine_tick(loop->engine);
    int64_t done = ds_now_ns();
    bool late = (double)(done - deadline) > loop->period_ns;

    if (loop->daq->failure.what)
        atomic_store_explicit(&loop->counts.card_failed, true, memory_order_relaxed);
    count_if(&loop->counts.late_ticks, late);
    count_if(&loop->counts.limited_ticks, flags & DS_ROW_LIMITED);
    count_if(&loop->counts.saturated_ticks, flags & DS_ROW_SATURATED);
    ds_histogram_add(&loop->counts.wakeup, woke > deadline ? (uint64_t)(woke - deadline) : 0);
    ds_histogram_add(&loop->counts.compute, (uint64_t)(done - woke));

    ds_rows_publish(loop->rows, flags | (late ? DS_ROW_LATE : 0), ds_engine_row(loop->engine));
    send_reports(loop, report_count);

    loop->late_in_a_row = late ? loop->late_in_a_row + 1 : 0;
    loop->last_flags = flags;
    loop->done_ns = done;
    loop->ticks_since_origin++;
}

static void *run(void *context)
{
    struct ds_loop *loop = context;

    prctl(PR_SET_NAME, "ds-loop");
    prctl(PR_SET_TIMERSLACK, 1UL); /* matters only without SCHED_FIFO */
    ds_denormals_flush();

    loop->origin_ns = loop->done_ns = ds_now_ns();
    loop->ticks_since_origin = 1;
    while (!atomic_load_explicit(&loop->pausing, memory_order_relaxed))
        run_tick(loop);
    return NULL;
}

struct ds_loop *ds_loop_create(const struct ds_test *test, struct ds_daq *daq, struct ds_rows *rows,
                               struct ds_error *error)
{
    struct ds_loop *loop = calloc(1, sizeof *loop);

    if (loop) {
        loop->daq = daq;
        loop->rows = rows;
        loop->hardware = test->backend->hardware;
        loop->max_late = test->loop.max_late;
        loop->period_ns = DS_NS / test->loop.rate;
        loop->sleep.spin_ns = (int64_t)(test->loop.spin * DS_NS);
        loop->engine = ds_engine_create(&test->plan, daq, ds_rows_end(rows));
        loop->orders = ds_queue_create(DS_LOOP_MAX_ORDERS, sizeof(struct ds_order));

        /* An order leads to at most a start's few changes of phase, which share its room. */
        loop->reports = ds_queue_create((size_t)4 * DS_LOOP_MAX_ORDERS, sizeof(struct ds_report));
    }
    if (loop && loop->engine && loop->orders && loop->reports)
        return loop;

    ds_loop_destroy(loop);
    ds_error_set(error, "out of memory for the loop; shorten the max_delay settings");
    return NULL;
}

void ds_loop_destroy(struct ds_loop *loop)
{
    if (!loop)
        return;

    ds_loop_pause(loop);
    ds_engine_destroy(loop->engine);
    ds_queue_destroy(loop->orders);
    ds_queue_destroy(loop->reports);
    free(loop);
}

bool ds_loop_run(struct ds_loop *loop, const struct ds_realtime *realtime, struct ds_error *error)
{
    loop->pausing = false;
    loop->sleep.rest_ns = ds_sleep_rest(loop->period_ns, realtime->share);

    int failure = ds_realtime_start(realtime, &loop->thread, run, loop);

    loop->running = failure == 0;
    return loop->running || DS_FAIL(error, "cannot start the loop's thread: %s", strerror(failure));
}

void ds_loop_pause(struct ds_loop *loop)
{
    loop->pausing = true;
    if (loop->running)
        pthread_join(loop->thread, NULL);
    loop->running = false;
}

bool ds_loop_order(struct ds_loop *loop, const struct ds_order *order)
{
    if (!ds_queue_push(loop->orders, order))
        return false;

    loop->given++;
    if (ds_order_releases(order->kind))
        loop->released = loop->given;
    return true;
}

bool ds_loop_take_report(struct ds_loop *loop, struct ds_report *report)
{
    return ds_queue_pop(loop->reports, report);
}

const struct ds_loop_counts *ds_loop_counts(const struct ds_loop *loop)
{
    return &loop->counts;
}
