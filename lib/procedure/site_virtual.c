/* A site in virtual time: the engine ticks whenever a row is read. */
#include <stdlib.h>

#include "base/denormals.h"
#include "procedure/change.h"
#include "procedure/site.h"
#include "record/folder.h"
#include "setup/describe.h"
#include "setup/recording.h"

struct pending {
    struct pending *next;
    enum ds_site_order_kind kind;
    uint64_t at;
    struct ds_test *test; /* owned until it is applied */
    struct ds_kick kick;
    json_t *details;
};

struct site {
    struct ds_site base;
    struct ds_site_options options;

    struct ds_test *first;  /* to which the back end may still refer */
    struct ds_test *test;   /* in force */
    struct ds_test *newest; /* with the pending changes; borrowed */
    struct ds_daq *daq;
    struct ds_engine *engine;
    struct ds_recording *recording;
    struct pending *pending;

    enum ds_state state; /* as last noted */
    uint64_t ramps_end;
    size_t signals[DS_MAX_SIGNALS], signal_count;
};

static bool note(struct site *site, uint64_t tick, const char *event, const char *by,
                 json_t *details, struct ds_error *error)
{
    return ds_recording_event(site->recording, tick, event, by, details, error);
}

static bool note_state(struct site *site, uint64_t tick, struct ds_error *error)
{
    struct ds_engine_status status = ds_engine_status(site->engine);

    if (status.state == site->state)
        return true;

    site->state = status.state;
    return (status.state != DS_FAULT ||
            note(site, tick, "fault", NULL,
                 ds_describe_fault_details(&status.fault, &site->test->plan), error)) &&
           note(site, tick, "state", NULL, json_pack("{ss}", "state", ds_state_name(status.state)),
                error);
}

static void retune(struct site *site, struct ds_test *test)
{
    ds_engine_retune(site->engine, &test->plan);
    if (site->daq->ops->retune)
        site->daq->ops->retune(site->daq, &test->request);
    if (site->test != site->first)
        ds_test_destroy(site->test);
    site->test = test;
    site->ramps_end = ds_engine_status(site->engine).ramps_end;
}

/* Takes the first pending order off, and carries it out. */
static bool obey(struct site *site, struct ds_error *error)
{
    static const char *const events[] = {"start", "stop", "set", "kick", "mark"};
    struct pending order = *site->pending;
    uint64_t tick = ds_engine_next_tick(site->engine);
    const char *refusal = NULL;

    free(site->pending);
    site->pending = order.next;

    if (order.kind == DS_SITE_START)
        refusal = ds_engine_start(site->engine);
    else if (order.kind == DS_SITE_STOP)
        ds_engine_stop(site->engine, false);
    else if (order.kind == DS_SITE_SET)
        retune(site, order.test);
    else if (order.kind == DS_SITE_KICK && order.at <= tick)
        refusal =
            ds_engine_kick(site->engine, order.kick.wave, order.kick.amplitude, order.kick.width);

    if (refusal || (order.kind == DS_SITE_KICK && order.at > tick)) {
        json_decref(order.details);
        return !refusal || DS_FAIL(error, "%s", refusal);
    }
    return note(site, tick, events[order.kind], site->options.command, order.details, error) &&
           note_state(site, tick, error);
}

static bool obey_until(struct site *site, uint64_t tick, struct ds_error *error)
{
    while (site->pending && site->pending->at <= tick) {
        if (!obey(site, error))
            return false;
    }
    return true;
}

static bool next(struct ds_site *base, struct ds_row *row, struct ds_error *error)
{
    struct site *site = (struct site *)base;

    row->tick = ds_engine_next_tick(site->engine);
    if (!obey_until(site, row->tick, error))
        return false;

    unsigned revision = ds_engine_revision(site->engine);
    fenv_t mode = ds_denormals_flush();

    row->flags = ds_engine_tick(site->engine);
    fesetenv(&mode);

    for (size_t i = 0; i < site->signal_count; i++)
        row->values[i] = ds_engine_row(site->engine)[site->signals[i]];
    return ds_recording_tick(site->recording, row->flags, error) &&
           (revision == ds_engine_revision(site->engine) || note_state(site, row->tick, error));
}

static bool record(struct site *site, const char *name, struct ds_error *error)
{
    bool closed = ds_recording_close(site->recording, error);
    struct ds_path folder;

    site->recording = NULL;
    if (!closed || !name)
        return closed;
    if (!ds_run_folder_claim(site->options.folder, name, &folder, error))
        return false;

    site->recording =
        ds_recording_open(folder.text, site->test, site->engine, site->daq->card, error);
    if (site->recording)
        json_array_append_new(site->base.runs, json_string(folder.text));
    return site->recording != NULL;
}

static bool prepare(struct site *site, const struct ds_site_order *order, struct pending *pending,
                    struct ds_error *error)
{
    const struct ds_test *old = site->newest;

    switch (order->kind) {
    case DS_SITE_START:
        return site->options.force || ds_change_passes_guard(NULL, old, false, error);
    case DS_SITE_STOP:
        pending->details = json_pack("{sb}", "release", false);
        return obey_until(site, UINT64_MAX, error);
    case DS_SITE_KICK:
        pending->details = ds_describe_kick(old, order->kick);
        return true;
    case DS_SITE_MARK:
        pending->details = json_pack("{ss}", "text", order->text);
        return true;
    default:
        pending->test = ds_change_live(old, order->changes, order->change_count, error);
        if (!pending->test)
            return false;

        pending->details =
            json_pack("{so s[]}", "changes",
                      ds_describe_changes(order->changes, order->change_count, old, pending->test),
                      "warnings");
        return site->options.force ||
               ds_change_passes_guard(old, pending->test, site->state != DS_IDLE, error);
    }
}

static void discard(struct pending *pending)
{
    ds_test_destroy(pending->test);
    json_decref(pending->details);
    free(pending);
}

static bool take_order(struct ds_site *base, const struct ds_site_order *order,
                       struct ds_error *error)
{
    struct site *site = (struct site *)base;

    if (order->kind == DS_SITE_RECORD)
        return obey_until(site, 0, error) && record(site, order->text, error);

    struct pending *pending = calloc(1, sizeof *pending);
    struct pending **last = &site->pending;

    if (!pending)
        return DS_FAIL(error, "out of memory");

    *pending = (struct pending){.kind = order->kind, .at = order->at, .kick = order->kick};
    if (!prepare(site, order, pending, error)) {
        discard(pending);
        return false;
    }
    if (pending->test)
        site->newest = pending->test;
    while (*last)
        last = &(*last)->next;
    *last = pending;
    return true;
}

static bool ask(struct ds_site *base, struct ds_site_state *state, struct ds_error *error)
{
    struct site *site = (struct site *)base;

    if (!obey_until(site, ds_engine_next_tick(site->engine), error))
        return false;

    struct ds_engine_status status = ds_engine_status(site->engine);

    *state = (struct ds_site_state){status.state, status.phase == DS_PHASE_REST, site->ramps_end,
                                    ds_fault_reason(&status.fault, &site->test->plan)};
    return true;
}

static bool watch(struct ds_site *base, const struct ds_test *test, const size_t *signals,
                  size_t count, struct ds_error *error)
{
    struct site *site = (struct site *)base;

    (void)test;
    (void)error;
    memcpy(site->signals, signals, count * sizeof *signals);
    site->signal_count = count;
    return true;
}

static void unload(struct site *site)
{
    struct ds_error ignored;

    record(site, NULL, &ignored);
    while (site->pending) {
        struct pending *pending = site->pending;

        site->pending = pending->next;
        discard(pending);
    }
    ds_engine_destroy(site->engine);
    if (site->daq)
        site->daq->ops->close(site->daq);
    if (site->test != site->first)
        ds_test_destroy(site->test);
    ds_test_destroy(site->first);
    *site = (struct site){.base = site->base, .options = site->options};
}

static bool load(struct ds_site *base, const struct ds_test *test, struct ds_error *error)
{
    struct site *site = (struct site *)base;
    uint64_t tick = site->engine ? ds_engine_next_tick(site->engine) : 0;
    struct ds_test *copy = record(site, NULL, error) ? ds_change_live(test, NULL, 0, error) : NULL;
    struct ds_daq *daq = copy ? copy->backend->open(&copy->request, error) : NULL;
    struct ds_engine *engine = daq ? ds_engine_create(&copy->plan, daq, tick) : NULL;

    if (!engine) {
        if (daq) {
            daq->ops->close(daq);
            ds_error_set(error, "out of memory for the delay lines");
        }
        ds_test_destroy(copy);
        return false;
    }
    unload(site);
    site->first = site->test = site->newest = copy;
    site->daq = daq;
    site->engine = engine;
    return true;
}

static void close_site(struct ds_site *base, bool finished)
{
    (void)finished;
    unload((struct site *)base);
    json_decref(base->runs);
    free(base);
}

struct ds_site *ds_site_virtual(const struct ds_test *test, struct ds_site_options options,
                                struct ds_error *error)
{
    static const struct ds_site_ops ops = {load, watch, next, take_order, ask, NULL, close_site};
    struct site *site = test->backend->hardware ? NULL : calloc(1, sizeof *site);

    if (!site) {
        ds_error_set(error, "%s",
                     test->backend->hardware ? "a card cannot run in virtual time"
                                             : "out of memory");
        return NULL;
    }
    site->base =
        (struct ds_site){.ops = &ops, .runs = json_array(), .observing = options.observing};
    site->options = options;
    if (load(&site->base, test, error))
        return &site->base;

    close_site(&site->base, false);
    return NULL;
}
