#include "procedure/replay.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/denormals.h"
#include "engine/snapshot.h"
#include "procedure/restage.h"
#include "rpc/member.h"

/* A run tells neither which input was saturated, nor anything that makes a tick late. */
#define WORLD_FLAGS ((uint32_t)(DS_ROW_LATE | DS_ROW_GAP | DS_ROW_SATURATED))

struct session {
    struct ds_run_reader *reader;
    const struct ds_run_info *info;
    struct ds_replay *result;
    struct ds_restaging staging;

    size_t signal_of[DS_MAX_SIGNALS];  /* for each column */
    size_t column_of[DS_MAX_CHANNELS]; /* for each input */
    json_t *coming;                    /* the next order; NULL after the last */
};

static bool check_kind(const struct ds_run_info *info, struct ds_error *error)
{
    const char *version = ds_member_optional(info->metadata, "version");

    if (info->decimation != 1)
        return DS_FAIL(error, "it keeps one row in %d; record with a decimation of 1",
                       info->decimation);
    if (json_is_object(json_object_get(info->metadata, "flight")))
        return DS_FAIL(error, "the flight recorder saved it, and has not the engine's state of "
                              "that long before the fault; log.auto records runs that replay");
    if (!version || !ds_text_equal(version, PACKAGE_VERSION))
        return DS_FAIL(error,
                       "dynsub %s recorded it, and this is " PACKAGE_VERSION "; use that build",
                       version ? version : "of no known version");
    return info->rows > 0 || DS_FAIL(error, "it has no rows");
}

static bool find_columns(struct session *session, struct ds_error *error)
{
    const struct ds_plan *plan = &session->staging.test->plan;
    size_t inputs = ds_plan_count(plan, DS_STAGE_INPUTS);
    bool recorded[DS_MAX_SIGNALS] = {false};

    for (size_t column = 0; column < session->info->signal_count; column++) {
        int signal = ds_plan_find_signal(plan, session->info->signals[column].name);

        if (signal < 0)
            return DS_FAIL(error, "its test has no signal %s", session->info->signals[column].name);

        recorded[signal] = true;
        session->signal_of[column] = (size_t)signal;
        if ((size_t)signal < inputs)
            session->column_of[signal] = column;
    }
    for (size_t i = 0; i < inputs; i++) {
        if (!recorded[i])
            return DS_FAIL(error, "it lacks %s; record every input", plan->signals[i].name);
    }
    for (size_t i = plan->first[DS_STAGE_OUTPUTS]; i < ds_plan_signal_count(plan); i++)
        session->result->missing_outputs += !recorded[i];

    session->result->compared = session->info->signal_count - inputs;
    return session->result->compared > 0 ||
           DS_FAIL(error, "it has only inputs, so there is nothing to compare; record the outputs");
}

static bool read_order(struct session *session, struct ds_error *error)
{
    enum ds_read read;

    while ((read = ds_run_reader_event(session->reader, &session->coming, error)) == DS_READ_ONE &&
           !ds_event_is_order(session->coming))
        json_decref(session->coming);
    return read != DS_READ_FAILED;
}

/* Appends the orders of that tick. */
static bool gather_orders(struct session *session, uint64_t tick, json_t *orders,
                          struct ds_error *error)
{
    while (session->coming) {
        json_int_t due = json_integer_value(json_object_get(session->coming, "tick"));

        if (due > (json_int_t)tick)
            break;
        if (due == (json_int_t)tick)
            json_array_append(orders, session->coming);
        json_decref(session->coming);
        if (!read_order(session, error))
            return false;
    }
    return true;
}

/* The tick's fault of that cause, or NULL. */
static const json_t *find_fault(const json_t *orders, enum ds_fault_cause cause)
{
    for (size_t i = 0; i < json_array_size(orders); i++) {
        const json_t *event = json_array_get(orders, i);
        const char *name = ds_member_optional(event, "cause");

        if (name && ds_text_equal(name, ds_fault_cause_name(cause)))
            return event;
    }
    return NULL;
}

/* Faults that come from outside are put back. The engine must find the others by itself. */
static bool give_orders(struct session *session, const json_t *orders, struct ds_error *error)
{
    const json_t *saturation = find_fault(orders, DS_FAULT_SATURATED);
    uint64_t input = (uint64_t)json_integer_value(json_object_get(saturation, "index"));

    session->staging.tape.mishap = (struct ds_mishap){
        .saturated = saturation && input < DS_MAX_CHANNELS ? (uint64_t)1 << input : 0,
        .stop_open = find_fault(orders, DS_FAULT_STOP_LINE),
        .read_fails = find_fault(orders, DS_FAULT_CARD),
    };
    if (find_fault(orders, DS_FAULT_OVERRUN))
        ds_engine_fault(session->staging.engine, (struct ds_fault){.cause = DS_FAULT_OVERRUN});

    for (size_t i = 0; i < json_array_size(orders); i++) {
        if (!ds_restaging_obey(&session->staging, json_array_get(orders, i), error))
            return false;
    }
    return true;
}

static bool note_difference(struct ds_replay *result, const char *signal, double recorded,
                            double replayed)
{
    result->signal = signal;
    result->recorded = recorded;
    result->replayed = replayed;
    return false;
}

/* Gives whether the engine's next tick is that row. */
static bool tick_agrees(struct session *session, const struct ds_row *row)
{
    struct ds_restaging *staging = &session->staging;

    for (size_t i = 0; i < staging->tape.input_count; i++)
        staging->tape.readings[i] =
            ds_tape_reading(row->values[session->column_of[i]], staging->test->plan.inputs[i].zero);

    uint32_t flags = ds_engine_tick(staging->engine) & ~WORLD_FLAGS;
    const double *signals = ds_engine_row(staging->engine);

    for (size_t i = 0; i < session->info->signal_count; i++) {
        if (!ds_same_bits(row->values[i], signals[session->signal_of[i]]))
            return note_difference(session->result, session->info->signals[i].name, row->values[i],
                                   signals[session->signal_of[i]]);
    }
    return flags == (row->flags & ~WORLD_FLAGS) ||
           note_difference(session->result, "flags", row->flags & ~WORLD_FLAGS, flags);
}

/* A card's fault does not say whether a read or a write failed, so both are tried. */
static bool failing_tick_agrees(struct session *session, const struct ds_row *row)
{
    struct ds_restaging *staging = &session->staging;
    size_t size = ds_snapshot_size(&staging->test->plan);
    void *before = malloc(size);
    struct ds_error ignored;

    if (before)
        ds_snapshot_take(staging->engine, before);

    bool agrees = tick_agrees(session, row);

    if (!agrees && before && ds_snapshot_restore(staging->engine, before, size, &ignored)) {
        staging->tape.mishap = (struct ds_mishap){.write_fails = true};
        agrees = tick_agrees(session, row);
    }
    free(before);
    return agrees;
}

static bool prepare_tick(struct session *session, const struct ds_row *row, json_t *orders,
                         struct ds_error *error)
{
    uint64_t tick = ds_engine_next_tick(session->staging.engine);

    if (row->tick < tick)
        return DS_FAIL(error, "the engine's state is that of another run");
    if (row->tick > tick)
        return DS_FAIL(error, "it has a gap, from tick %" PRIu64 " to %" PRIu64, tick, row->tick);

    json_array_clear(orders);
    if (gather_orders(session, tick, orders, error) && give_orders(session, orders, error))
        return true;

    ds_error_prefix(error, "at tick %" PRIu64, tick);
    return false;
}

static enum ds_replay_verdict play(struct session *session, json_t *orders)
{
    struct ds_replay *result = session->result;
    struct ds_row row;
    enum ds_read read;

    result->first_tick = ds_engine_next_tick(session->staging.engine);
    while ((read = ds_run_reader_row(session->reader, &row, &result->reason)) == DS_READ_ONE) {
        if (!prepare_tick(session, &row, orders, &result->reason))
            return DS_REPLAY_IMPOSSIBLE;
        if (!(session->staging.tape.mishap.read_fails ? failing_tick_agrees(session, &row)
                                                      : tick_agrees(session, &row)))
            return DS_REPLAY_DIFFERS;
        result->rows++;
    }
    return read == DS_READ_END ? DS_REPLAY_IDENTICAL : DS_REPLAY_IMPOSSIBLE;
}

void ds_replay_run(struct ds_run_reader *reader, const char *folder, struct ds_replay *replay)
{
    struct session session = {reader, ds_run_reader_info(reader), .result = replay};
    struct ds_error *reason = &replay->reason;
    json_t *orders = json_array();

    *replay = (struct ds_replay){.verdict = DS_REPLAY_IMPOSSIBLE};
    if (check_kind(session.info, reason) &&
        ds_restage(&session.staging, folder, session.info, reason) &&
        find_columns(&session, reason) && read_order(&session, reason)) {
        fenv_t mode = ds_denormals_flush();

        replay->verdict = play(&session, orders);
        fesetenv(&mode);
    }
    json_decref(orders);
    json_decref(session.coming);
    ds_restaging_clear(&session.staging);
}
