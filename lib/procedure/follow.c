#include "procedure/follow.h"

#include <math.h>

#include "procedure/change.h"
#include "procedure/gauge.h"
#include "rpc/member.h"
#include "setup/changes.h"

#define STAIR_SECONDS 0.1
#define MAX_STAIRS 1000
#define TELL_SECONDS 0.25

struct follower {
    const struct ds_schedule *schedule;
    struct ds_stand *stand;
    struct ds_logbook *book;
    bool skipping;
    int attempt; /* from 1 */

    const char *signals[DS_MAX_SIGNALS];
    size_t signal_count;

    size_t index; /* of the step */
    double part;  /* of it that is done */
    char doing[DS_PATH_SIZE];
};

struct measurement {
    struct follower *follower;
    struct ds_gauge gauge;
    size_t column;
    uint64_t first_tick;
};

static bool belongs_to(const json_t *point, const struct ds_schedule *schedule, size_t index)
{
    const char *key = ds_member_optional(point, "key");

    return index < schedule->count && ds_member_whole(point, "step") == (json_int_t)index + 1 &&
           key && ds_text_equal(key, schedule->steps[index].key);
}

bool ds_schedule_finished(const struct ds_schedule *schedule, const json_t *points, size_t *count,
                          struct ds_error *error)
{
    *count = 0;
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);

        if (!json_object_get(point, "kind"))
            continue;
        if (!belongs_to(point, schedule, *count))
            return DS_FAIL(error,
                           "step %zu is not the one that was run; only steps that did not finish "
                           "may be changed before resuming",
                           *count + 1);
        ++*count;
    }
    return true;
}

json_t *ds_schedule_sweep_points(const struct ds_schedule *schedule, size_t step,
                                 const json_t *points)
{
    json_t *own = json_array();

    for (size_t i = 0; i < json_array_size(points); i++) {
        json_t *point = json_array_get(points, i);

        if (json_object_get(point, "leg") && belongs_to(point, schedule, step))
            json_array_append(own, point);
    }
    return own;
}

static const struct ds_step *step_of(const struct follower *follower)
{
    return &follower->schedule->steps[follower->index];
}

static void tell(const struct follower *follower)
{
    ds_logbook_progress(
        follower->book,
        ((double)follower->index + follower->part) / (double)follower->schedule->count,
        "step %zu of %zu: %s%s; %.0f s", follower->index + 1, follower->schedule->count,
        ds_step_names[step_of(follower)->kind], follower->doing, ds_stand_elapsed(follower->stand));
}

/* Takes `details` over. */
static bool note(struct follower *follower, json_t *details, struct ds_error *error)
{
    json_t *point = json_pack("{sI si ss si}", "step", (json_int_t)follower->index + 1, "line",
                              step_of(follower)->line, "key", step_of(follower)->key, "attempt",
                              follower->attempt);

    json_object_update_new(point, details);
    return ds_logbook_add(follower->book, point, error);
}

static bool wait_ticks(struct follower *follower, uint64_t ticks, struct ds_error *error)
{
    uint64_t stride = ds_stand_ticks(follower->stand, TELL_SECONDS);

    for (uint64_t done = 0; done < ticks; done += stride) {
        tell(follower);
        if (!ds_stand_wait(follower->stand, ticks - done < stride ? ticks - done : stride,
                           (struct ds_observer){0}, error))
            return false;
    }
    return true;
}

static bool see(void *context, const struct ds_row *row)
{
    struct measurement *measurement = context;

    if (row->tick < measurement->first_tick ||
        !ds_gauge_add(&measurement->gauge, row->values[measurement->column]))
        return true;

    tell(measurement->follower);
    return !ds_gauge_is_steady(&measurement->gauge);
}

static size_t column_of(const struct follower *follower, const char *signal)
{
    size_t column = 0;

    while (column < follower->signal_count && !ds_text_equal(follower->signals[column], signal))
        column++;
    return column;
}

/* From `delay` seconds after an order given now, until it is steady or the time is up. */
static json_t *measure(struct follower *follower, double delay, struct ds_error *error)
{
    const struct ds_step *step = step_of(follower);
    struct ds_stand *stand = follower->stand;
    struct measurement measurement = {
        follower,
        {ds_stand_ticks(stand, step->window), step->tolerance, .floor = step->floor},
        column_of(follower, step->measured),
        ds_stand_now(stand) + ds_stand_ticks(stand, delay)};
    const struct ds_gauge *gauge = &measurement.gauge;
    uint64_t windows = (uint64_t)floor(step->timeout / step->window + 1e-9);

    if (!ds_stand_wait_until(stand, measurement.first_tick + windows * gauge->window,
                             (struct ds_observer){see, &measurement}, error))
        return NULL;
    return json_pack("{sf sf sf sb sf}", "amplitude", gauge->reading.amplitude, "mean",
                     gauge->reading.mean, "rms", gauge->reading.rms, "steady",
                     ds_gauge_is_steady(gauge), "duration", gauge->windows * step->window);
}

static bool await_steady(struct follower *follower, json_t *details, struct ds_error *error)
{
    const struct ds_step *step = step_of(follower);

    return json_object_update_new(details, measure(follower, 0, error)) == 0 &&
           (json_is_true(json_object_get(details, "steady")) ||
            DS_FAIL(error, "%s did not become steady within %g s; its amplitude was %g",
                    step->measured, step->timeout,
                    json_real_value(json_object_get(details, "amplitude"))));
}

static json_t *visit(struct follower *follower, double value, struct ds_error *error)
{
    const struct ds_step *step = step_of(follower);
    struct ds_stand *stand = follower->stand;
    bool kicks = !isnan(step->amplitude);

    ds_text_format(follower->doing, sizeof follower->doing, ", %s = %g", step->over, value);
    if (!ds_stand_set_number(stand, step->over, value, error) || !ds_stand_start(stand, error) ||
        !ds_stand_settle(stand, (struct ds_observer){0}, error) ||
        (kicks && !ds_stand_kick(stand, step->text, step->amplitude, step->width, error)))
        return NULL;
    return measure(follower, kicks ? step->width : 0, error);
}

static bool sweep(struct follower *follower, struct ds_error *error)
{
    const struct ds_step *step = step_of(follower);
    json_t *earlier = ds_schedule_sweep_points(follower->schedule, follower->index,
                                               ds_logbook_points(follower->book));
    size_t first = json_array_size(earlier);

    json_decref(earlier);
    for (size_t i = first; i < ds_sweep_length(step); i++) {
        double value = ds_sweep_value(step, i);
        bool rising = (step->to > step->from) == (i < (size_t)step->points);
        json_t *point = json_pack("{ss sf sb}", "leg", rising ? "up" : "down", "value", value,
                                  "skipped", follower->skipping);

        follower->part = (double)i / (double)ds_sweep_length(step);
        if (!follower->skipping && json_object_update_new(point, visit(follower, value, error))) {
            json_decref(point);
            return false;
        }
        follower->skipping = false;
        if (!note(follower, point, error))
            return false;
    }
    return true;
}

static bool climb_stairs(struct follower *follower, struct ds_error *error)
{
    const struct ds_step *step = step_of(follower);
    struct ds_stand *stand = follower->stand;
    double from = ds_catalog_find(&ds_stand_test(stand)->catalog, ds_full_name(step->over))->number;
    uint64_t stairs = (uint64_t)fmax(fmin(floor(step->duration / STAIR_SECONDS), MAX_STAIRS), 1);
    uint64_t ticks = ds_stand_ticks(stand, step->duration);

    if (isnan(from))
        return DS_FAIL(error, "%s has no value to ramp from; set it first", step->over);

    for (uint64_t i = 1; i <= stairs; i++) {
        double part = (double)i / (double)stairs;

        if (!wait_ticks(follower, ticks * i / stairs - ticks * (i - 1) / stairs, error) ||
            !ds_stand_set_number(stand, step->over, from * (1 - part) + step->to * part, error))
            return false;
    }
    return true;
}

static bool ramp(struct follower *follower, struct ds_error *error)
{
    const struct ds_step *step = step_of(follower);
    struct ds_stand *stand = follower->stand;
    char pace[DS_PATH_SIZE];

    if (!ds_change_pace(ds_stand_test(stand), step->over, step->to, pace))
        return climb_stairs(follower, error);

    double usual = ds_catalog_find(&ds_stand_test(stand)->catalog, pace)->number;
    struct ds_number values[] = {ds_number(step->to), ds_number(step->duration)};
    struct ds_change changes[] = {{step->over, values[0].text}, {pace, values[1].text}};
    uint64_t end = ds_stand_now(stand) + ds_stand_ticks(stand, step->duration);

    tell(follower);
    if (!ds_stand_set(stand, changes, DS_COUNT(changes), error) ||
        !wait_ticks(follower, end - ds_stand_now(stand), error))
        return false;

    /* A limit on the rate may make it take longer. */
    return ds_stand_settle(stand, (struct ds_observer){0}, error) &&
           ds_stand_set_number(stand, pace, usual, error);
}

static bool record(struct follower *follower, const char *name, struct ds_error *error)
{
    char numbered[DS_TEXT_SIZE];

    if (!name || follower->attempt == 1)
        return ds_stand_record(follower->stand, name, error);

    ds_text_format(numbered, sizeof numbered, "%s.%d", name, follower->attempt);
    return ds_stand_record(follower->stand, numbered, error);
}

static bool act(struct follower *follower, json_t *details, struct ds_error *error)
{
    const struct ds_step *step = step_of(follower);
    struct ds_stand *stand = follower->stand;

    switch (step->kind) {
    case DS_STEP_SET:
        return ds_stand_set(stand, step->changes, step->change_count, error);
    case DS_STEP_RAMP:
        return ramp(follower, error);
    case DS_STEP_WAIT:
        return wait_ticks(follower, ds_stand_ticks(stand, step->duration), error);
    case DS_STEP_STEADY:
        return await_steady(follower, details, error);
    case DS_STEP_KICK:
        return ds_stand_kick(stand, step->text, step->amplitude, step->width, error);
    case DS_STEP_MARK:
        return ds_stand_mark(stand, step->text, error);
    case DS_STEP_RECORD:
        return record(follower, step->text, error);
    case DS_STEP_SWEEP:
        return sweep(follower, error);
    default:
        return ds_stand_stop(stand, error);
    }
}

static bool take_step(struct follower *follower, struct ds_error *error)
{
    const struct ds_step *step = step_of(follower);
    bool skipped = follower->skipping && step->kind != DS_STEP_SWEEP;

    follower->part = 0;
    follower->doing[0] = '\0';
    follower->skipping &= !skipped;
    if (ds_step_needs_test(step) && !skipped && !ds_stand_start(follower->stand, error))
        return false;

    json_t *details = json_pack("{ss sb}", "kind", ds_step_names[step->kind], "skipped", skipped);

    if (skipped || act(follower, details, error))
        return note(follower, details, error);

    json_decref(details);
    return false;
}

static bool was_skipped(const struct follower *follower, size_t index)
{
    const json_t *points = ds_logbook_points(follower->book);

    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);

        if (json_object_get(point, "kind") && belongs_to(point, follower->schedule, index))
            return json_is_true(json_object_get(point, "skipped"));
    }
    return false;
}

/* At rest: gives the parameters the values that the finished steps left, and goes on recording. */
static bool catch_up(struct follower *follower, struct ds_error *error)
{
    struct ds_stand *stand = follower->stand;
    const char *run = NULL;
    bool done = true;

    for (size_t i = 0; done && i < follower->index; i++) {
        const struct ds_step *step = &follower->schedule->steps[i];

        if (was_skipped(follower, i))
            continue;
        if (step->kind == DS_STEP_RECORD)
            run = step->text;
        done = ds_stand_set(stand, step->changes, step->change_count, error) &&
               (!step->over ||
                ds_stand_set_number(stand, step->over, step->back ? step->from : step->to, error));
    }
    return done && (!run || record(follower, run, error));
}

static bool begin(struct follower *follower, struct ds_error *error)
{
    const struct ds_schedule *schedule = follower->schedule;
    const json_t *points = ds_logbook_points(follower->book);

    for (size_t i = 0; i < schedule->count; i++) {
        const char *signal = schedule->steps[i].measured;

        if (*signal && column_of(follower, signal) == follower->signal_count)
            follower->signals[follower->signal_count++] = signal;
    }
    follower->attempt =
        1 + (int)ds_member_whole(json_array_get(points, json_array_size(points) - 1), "attempt");

    return ds_schedule_finished(schedule, points, &follower->index, error) &&
           ds_logbook_add(follower->book, json_pack("{si}", "attempt", follower->attempt), error) &&
           ds_stand_watch(follower->stand, follower->signals, follower->signal_count, error) &&
           catch_up(follower, error);
}

bool ds_schedule_follow(const struct ds_schedule *schedule, bool skip, struct ds_stand *stand,
                        struct ds_logbook *book, struct ds_error *error)
{
    struct follower follower = {schedule, stand, book, .skipping = skip};

    if (!begin(&follower, error))
        return false;

    for (; follower.index < schedule->count; follower.index++) {
        if (!take_step(&follower, error)) {
            ds_error_prefix(error, "step %zu, line %d%s", follower.index + 1,
                            step_of(&follower)->line, follower.doing);
            return false;
        }
    }
    return ds_stand_stop(stand, error);
}
