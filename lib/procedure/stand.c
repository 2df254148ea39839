#include <math.h>
#include <stdlib.h>

#include "procedure/change.h"
#include "procedure/stand_life.h"

#define LEAD_SECONDS 0.2 /* for a batch of rows, the guard, and a busy machine */
#define HURRIED_SECONDS 0.05
#define LOOK_SECONDS 0.1 /* between looks at the state, and for an interruption */

struct ds_stand {
    struct ds_site *site;
    const struct ds_test *found;
    struct ds_test *test;
    struct ds_interruption interruption;
    bool loaded; /* another test than the one that was found */

    size_t signals[DS_MAX_SIGNALS], signal_count;
    struct ds_row row; /* the last that was read */
    uint64_t next_look, last_due, last_set;
    double elapsed;
    bool running;     /* from the end of a start to the beginning of a stop */
    bool stale;       /* no rows were read for a while, so they must begin afresh */
    uint64_t run_end; /* the tick after which the open run is to end; or 0 */
};

static const struct ds_observer nobody = {0};

const struct ds_test *ds_stand_test(const struct ds_stand *stand)
{
    return stand->test;
}

uint64_t ds_stand_ticks(const struct ds_stand *stand, double seconds)
{
    return (uint64_t)round(seconds * stand->test->loop.rate);
}

uint64_t ds_stand_now(const struct ds_stand *stand)
{
    return stand->row.tick + 1 + ds_stand_ticks(stand, LEAD_SECONDS);
}

double ds_stand_elapsed(const struct ds_stand *stand)
{
    return stand->elapsed;
}

static bool order(struct ds_stand *stand, struct ds_site_order order, struct ds_error *error)
{
    stand->last_due = order.at > stand->last_due ? order.at : stand->last_due;
    return stand->site->ops->order(stand->site, &order, error);
}

static bool ask(struct ds_stand *stand, struct ds_site_state *state, struct ds_error *error)
{
    return stand->site->ops->ask(stand->site, state, error);
}

static bool say_resting(struct ds_stand *stand, bool resting, struct ds_error *error)
{
    return !stand->site->ops->rest || stand->site->ops->rest(stand->site, resting, error);
}

static bool end_run(struct ds_stand *stand, struct ds_error *error)
{
    stand->run_end = 0;
    return order(stand, (struct ds_site_order){.kind = DS_SITE_RECORD}, error);
}

/* An order that fails because the test has ended is refused too, and must not hide the cause. */
static bool explain_end(struct ds_stand *stand, struct ds_error *error)
{
    struct ds_site_state state;

    ask(stand, &state, error);
    if (!ask(stand, &state, error))
        return false;
    if (state.state == DS_FAULT)
        return DS_FAIL(error, "fault: %s", state.fault.message);
    return DS_FAIL(error, "the test was stopped from elsewhere");
}

static bool take_row(struct ds_stand *stand, struct ds_error *error)
{
    struct ds_site_state state;
    struct ds_error later;

    if (stand->site->ops->next(stand->site, &stand->row, error)) {
        stand->elapsed += stand->test->plan.period;
        return true;
    }
    if (ask(stand, &state, &later) && state.state == DS_FAULT)
        ds_error_set(error, "fault: %s", state.fault.message);
    return false;
}

static bool begin_rows(struct ds_stand *stand, struct ds_error *error)
{
    stand->stale = false;
    stand->next_look = 0;
    return stand->site->ops->watch(stand->site, stand->test, stand->signals, stand->signal_count,
                                   error) &&
           take_row(stand, error);
}

static bool read_row(struct ds_stand *stand, struct ds_error *error)
{
    const struct ds_interruption *interruption = &stand->interruption;
    uint64_t expected = stand->row.tick + 1;

    if (!take_row(stand, error))
        return false;

    uint32_t flags = stand->row.flags;

    if ((flags & DS_ROW_FAULT && !stand->site->observing) ||
        (stand->running && (flags & (DS_ROW_RUNNING | DS_ROW_FADING)) != DS_ROW_RUNNING))
        return explain_end(stand, error);
    if (stand->running && stand->row.tick != expected)
        return DS_FAIL(error, "rows were lost on the way from the daemon; this computer is too "
                              "busy for a procedure at this rate");
    if (stand->row.tick >= stand->next_look) {
        stand->next_look = stand->row.tick + ds_stand_ticks(stand, LOOK_SECONDS);
        if (interruption->is_wanted && interruption->is_wanted(interruption->context))
            return DS_FAIL(error, "interrupted");
    }
    return !stand->run_end || stand->row.tick < stand->run_end || end_run(stand, error);
}

bool ds_stand_wait_until(struct ds_stand *stand, uint64_t tick, struct ds_observer observer,
                         struct ds_error *error)
{
    while (stand->row.tick + 1 < tick) {
        if (!read_row(stand, error))
            return false;
        if (observer.see && !observer.see(observer.context, &stand->row))
            break;
    }
    return true;
}

bool ds_stand_wait(struct ds_stand *stand, uint64_t ticks, struct ds_observer observer,
                   struct ds_error *error)
{
    return (!stand->stale || begin_rows(stand, error)) &&
           ds_stand_wait_until(stand, stand->row.tick + 1 + ticks, observer, error);
}

bool ds_stand_settle(struct ds_stand *stand, struct ds_observer observer, struct ds_error *error)
{
    uint64_t lead = ds_stand_ticks(stand, LEAD_SECONDS);
    struct ds_site_state state;

    if (!ds_stand_wait_until(stand, stand->last_set + 1, observer, error))
        return false;
    if (stand->row.tick < stand->last_set)
        return true;
    return ask(stand, &state, error) &&
           ds_stand_wait_until(stand, state.ramps_end > lead ? state.ramps_end - lead : 0, observer,
                               error);
}

bool ds_stand_watch(struct ds_stand *stand, const char *const *names, size_t count,
                    struct ds_error *error)
{
    if (count > DS_MAX_SIGNALS)
        return DS_FAIL(error, "at most %d signals can be watched", DS_MAX_SIGNALS);

    stand->signal_count = 0;
    for (size_t i = 0; i < count; i++) {
        int signal = ds_plan_find_signal(&stand->test->plan, names[i]);

        if (signal < 0)
            return DS_FAIL(error, "this test has no signal %s", names[i]);
        stand->signals[stand->signal_count++] = (size_t)signal;
    }
    return begin_rows(stand, error);
}

static bool until_steady(void *context, const struct ds_row *row)
{
    bool *steady = context;

    *steady = (row->flags & (DS_ROW_RUNNING | DS_ROW_FADING)) == DS_ROW_RUNNING;
    return !*steady;
}

bool ds_stand_start(struct ds_stand *stand, struct ds_error *error)
{
    struct ds_site_state state;
    bool steady = false;

    if (stand->running)
        return true;
    if (!say_resting(stand, false, error) || !begin_rows(stand, error))
        return false;
    if (!order(stand, (struct ds_site_order){.kind = DS_SITE_START}, error))
        return false;

    while (!steady) {
        if (!ask(stand, &state, error))
            return false;
        if (state.state != DS_RUNNING)
            return explain_end(stand, error);
        if (!ds_stand_wait(stand, ds_stand_ticks(stand, LOOK_SECONDS),
                           (struct ds_observer){until_steady, &steady}, error))
            return false;
    }
    stand->running = true;
    return true;
}

/* Nothing interrupts this, and a fault comes to rest too. */
static bool come_to_rest(struct ds_stand *stand, struct ds_site_state *state,
                         struct ds_error *error)
{
    struct ds_error refusal;

    stand->running = false;
    if (stand->stale && ask(stand, state, &refusal) && state->at_rest)
        return true;
    if (!order(stand, (struct ds_site_order){.kind = DS_SITE_STOP}, error))
        return false;

    /* The stop overtakes a kick that is on its way, which is then refused. */
    ask(stand, state, &refusal);
    if (!begin_rows(stand, error))
        return false;

    while (ask(stand, state, error)) {
        if (state->at_rest) {
            stand->stale = true;
            return (!stand->run_end || end_run(stand, error)) && say_resting(stand, true, error);
        }
        for (uint64_t i = 0; i < ds_stand_ticks(stand, LOOK_SECONDS); i++) {
            if (!take_row(stand, error))
                return false;
        }
    }
    return false;
}

bool ds_stand_stop(struct ds_stand *stand, struct ds_error *error)
{
    struct ds_site_state state;

    return (!stand->running || ds_stand_wait_until(stand, ds_stand_now(stand), nobody, error)) &&
           come_to_rest(stand, &state, error) &&
           (state.state != DS_FAULT || DS_FAIL(error, "fault: %s", state.fault.message));
}

static void adopt(struct ds_stand *stand, struct ds_test *test)
{
    ds_test_destroy(stand->test);
    stand->test = test;
}

bool ds_stand_load_test(struct ds_stand *stand, struct ds_test *test, struct ds_error *error)
{
    if (!test || !stand->site->ops->load(stand->site, test, error)) {
        ds_test_destroy(test);
        return false;
    }
    adopt(stand, test);
    stand->loaded = stand->stale = true;
    stand->run_end = 0;
    stand->signal_count = 0;
    return true;
}

bool ds_stand_load(struct ds_stand *stand, const struct ds_node *tree, struct ds_error *error)
{
    return ds_stand_load_test(stand, ds_change_whole(stand->test, tree, error), error);
}

/* At rest nothing is timed. */
static uint64_t due(const struct ds_stand *stand)
{
    return stand->running ? ds_stand_now(stand) : 0;
}

static bool set_at(struct ds_stand *stand, struct ds_site_order change, struct ds_error *error)
{
    if (change.change_count == 0)
        return true;

    struct ds_test *test = ds_change_live(stand->test, change.changes, change.change_count, error);

    if (!test || !order(stand, change, error)) {
        ds_test_destroy(test);
        return false;
    }
    adopt(stand, test);
    stand->last_set = due(stand);
    return true;
}

bool ds_stand_set(struct ds_stand *stand, const struct ds_change *changes, size_t count,
                  struct ds_error *error)
{
    return set_at(stand,
                  (struct ds_site_order){DS_SITE_SET, due(stand), changes, .change_count = count},
                  error);
}

bool ds_stand_set_hurriedly(struct ds_stand *stand, const struct ds_change *changes, size_t count,
                            struct ds_error *error)
{
    uint64_t tick = stand->row.tick + ds_stand_ticks(stand, HURRIED_SECONDS);

    return set_at(stand, (struct ds_site_order){DS_SITE_SET, tick, changes, count, .hurried = true},
                  error);
}

bool ds_stand_set_number(struct ds_stand *stand, const char *name, double value,
                         struct ds_error *error)
{
    struct ds_number number = ds_number(value);

    return ds_stand_set(stand, &(struct ds_change){name, number.text}, 1, error);
}

bool ds_stand_kick(struct ds_stand *stand, const char *name, double amplitude, double width,
                   struct ds_error *error)
{
    struct ds_number texts[] = {ds_number(amplitude), ds_number(width)};
    struct ds_site_order kick = {DS_SITE_KICK, .at = due(stand)};

    if (!ds_kick_shape(stand->test, name, isnan(amplitude) ? NULL : texts[0].text,
                       isnan(width) ? NULL : texts[1].text, &kick.kick, error))
        return false;

    kick.text = stand->test->plan.waves[kick.kick.wave].wave.name;
    return order(stand, kick, error);
}

bool ds_stand_mark(struct ds_stand *stand, const char *text, struct ds_error *error)
{
    return order(stand, (struct ds_site_order){DS_SITE_MARK, due(stand), .text = text}, error);
}

/* A run begins at once, so as to hold the next order, and ends only when that one is due. */
bool ds_stand_record(struct ds_stand *stand, const char *name, struct ds_error *error)
{
    /* The daemon opens a run only after the orders before it, and would hold up those after it. */
    if (name && stand->running && !ds_stand_wait_until(stand, stand->last_due + 1, nobody, error))
        return false;

    stand->run_end = name ? 0 : due(stand);
    return stand->run_end ||
           order(stand, (struct ds_site_order){DS_SITE_RECORD, .text = name}, error);
}

struct ds_stand *ds_stand_create(struct ds_site *site, const struct ds_test *test,
                                 struct ds_interruption interruption, struct ds_error *error)
{
    struct ds_stand *stand = malloc(sizeof *stand);
    struct ds_site_state state;

    if (!stand) {
        ds_error_set(error, "out of memory");
        return NULL;
    }
    *stand = (struct ds_stand){site, test, ds_change_live(test, NULL, 0, error), interruption,
                               .stale = true};

    if (stand->test && ask(stand, &state, error)) {
        if (site->observing)
            return stand;
        if (state.state == DS_FAULT)
            ds_error_set(error, "there is a fault (%s); remove its cause and reset first",
                         state.fault.message);
        else if (!state.at_rest)
            ds_error_set(error, "the test is %s; a procedure begins at rest, so stop it first",
                         ds_state_name(state.state));
        else if (say_resting(stand, true, error))
            return stand;
    }
    ds_stand_destroy(stand);
    return NULL;
}

static bool put_back(struct ds_stand *stand, struct ds_error *error)
{
    size_t count = 0;

    if (stand->loaded)
        return ds_stand_load_test(stand, ds_change_live(stand->found, NULL, 0, error), error);

    struct ds_change *changes = ds_change_between(stand->test, stand->found, &count);
    bool done =
        changes ? ds_stand_set(stand, changes, count, error) : DS_FAIL(error, "out of memory");

    free(changes);
    return done;
}

bool ds_stand_finish(struct ds_stand *stand, struct ds_error *error)
{
    struct ds_site_state state;

    if (stand->site->observing)
        return put_back(stand, error);
    return come_to_rest(stand, &state, error) && ds_stand_record(stand, NULL, error) &&
           put_back(stand, error) && ask(stand, &state, error);
}

void ds_stand_destroy(struct ds_stand *stand)
{
    if (stand)
        ds_test_destroy(stand->test);
    free(stand);
}
