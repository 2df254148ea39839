#include "ctl/report/reference.h"

#include <stdlib.h>

#include "convert/settings.h"
#include "ctl/output.h"
#include "record/sampler.h"
#include "setup/coupled.h"

#define LONGEST_SEQUENCE 10000000 /* ticks from a start to the test's clock */
#define LONGEST_GAP 100000000     /* ticks that are played through without a row */

struct beginning {
    uint64_t tick;
    bool fades;
};

struct ds_reference_player {
    struct ds_playback *recording;
    struct ds_test *settings; /* in force; NULL once they are unknown */
    size_t next_event;
    struct beginning *beginnings;
    size_t beginning_count, next_beginning;

    /* While it follows a test. */
    struct ds_test *coupled;
    struct ds_daq *daq;
    struct ds_engine *engine;
    int sources[DS_MAX_SIGNALS]; /* of each of the run's columns, in the engine's row; or -1 */

    struct ds_sampler *sampler;
    uint64_t tick; /* the next to play */
    struct ds_row played, pulled;
    bool has_pulled;
    bool lost; /* since the last beginning */
    bool faded_in_motion;
    struct ds_error cause; /* of the last loss */
    struct ds_error lack;
};

static bool is_state(const json_t *event, enum ds_state state)
{
    return ds_event_is(event, "state") &&
           ds_text_equal(ds_member_text(event, "state"), ds_state_name(state));
}

/* The first row that stands for that tick or a later one, and has these flags. */
static bool find_row(struct ds_playback *recording, uint64_t tick, uint32_t flags, uint64_t before,
                     struct ds_row *row)
{
    uint64_t spread = (uint64_t)recording->info->decimation - 1;
    struct ds_error ignored;

    if (!ds_run_reader_seek_tick(recording->reader, tick > spread ? tick - spread : 0, &ignored))
        return false;

    while (ds_run_reader_row(recording->reader, row, &ignored) == DS_READ_ONE &&
           row->tick < before) {
        if ((row->flags & flags) == flags)
            return true;
    }
    return false;
}

static void add_beginning(struct ds_reference_player *player, uint64_t tick)
{
    struct ds_row row;
    bool placed =
        find_row(player->recording, tick, 0, tick + 1, &row) && !(row.flags & DS_ROW_FADING);

    if (tick >= player->recording->origin)
        player->beginnings[player->beginning_count++] = (struct beginning){tick, !placed};
}

/*
 * For a run that has no `begin` events: the first row that is flagged. Within a decimated row it
 * takes the earliest tick that the start sequence allows.
 */
static void infer_beginning(struct ds_reference_player *player, size_t index)
{
    const json_t *events = player->recording->events;
    uint64_t start = ds_event_tick(json_array_get(events, index));
    uint64_t spread = (uint64_t)player->recording->info->decimation - 1;
    uint64_t end = UINT64_MAX;
    struct ds_row row;

    while (++index < json_array_size(events) && end == UINT64_MAX) {
        if (ds_event_is(json_array_get(events, index), "state"))
            end = ds_event_tick(json_array_get(events, index));
    }
    if (!find_row(player->recording, start, DS_ROW_RUNNING, end, &row))
        return;

    uint64_t tick = start;

    if (row.flags & DS_ROW_FADING)
        tick += 1 + (uint64_t)player->settings->plan.enable_ticks;
    if (!(row.flags & DS_ROW_GAP))
        tick = tick < row.tick ? row.tick : tick > row.tick + spread ? row.tick + spread : tick;
    add_beginning(player, tick);
}

static void find_beginnings(struct ds_reference_player *player)
{
    const json_t *events = player->recording->events;
    size_t count = json_array_size(events);
    bool stated = false;

    player->beginnings = ds_allocated(calloc(count + 1, sizeof *player->beginnings));
    for (size_t i = 0; i < count; i++) {
        if (ds_event_is(json_array_get(events, i), "begin")) {
            add_beginning(player, ds_event_tick(json_array_get(events, i)));
            stated = true;
        }
    }
    for (size_t i = 0; !stated && i < count; i++) {
        if (is_state(json_array_get(events, i), DS_RUNNING))
            infer_beginning(player, i);
    }
}

struct ds_reference_player *ds_reference_begin(struct ds_playback *recording)
{
    struct ds_reference_player *player = ds_allocated(calloc(1, sizeof *player));
    const struct ds_run_info *info = recording->info;

    player->recording = recording;
    player->tick = recording->origin;
    player->lost = true;
    ds_error_set(&player->cause, "the recording began after the test did, so the reference cannot "
                                 "know its past; start the log first");
    player->settings = ds_run_test(info, &player->cause);
    if (player->settings) {
        player->sampler = ds_sampler_create(info->signals, info->signal_count, NULL,
                                            info->decimation, &player->cause);
        find_beginnings(player);
    }
    return player;
}

static void end_test(struct ds_reference_player *player)
{
    ds_engine_destroy(player->engine);
    if (player->daq)
        player->daq->ops->close(player->daq);
    ds_test_destroy(player->coupled);
    player->engine = NULL;
    player->daq = NULL;
    player->coupled = NULL;
}

void ds_reference_end(struct ds_reference_player *player)
{
    end_test(player);
    ds_test_destroy(player->settings);
    ds_sampler_destroy(player->sampler);
    free(player->beginnings);
    free(player);
}

/* The cause has been set. */
static void lose(struct ds_reference_player *player)
{
    if (player->tick > player->recording->origin && !player->lost)
        ds_error_prefix(&player->cause, "from %g s on",
                        ds_playback_time(player->recording, player->tick));
    player->lost = true;
    end_test(player);
}

/* A trip is the rig's protection, which the ideal does not need. */
static struct ds_test *couple(struct ds_reference_player *player)
{
    struct ds_test *coupled =
        player->settings ? ds_run_test_coupled(player->settings, &player->cause) : NULL;

    if (coupled) {
        coupled->plan.trip_count = 0;
        coupled->plan.enable_ticks = 0;
    }
    return coupled;
}

static void retune(struct ds_reference_player *player)
{
    struct ds_test *coupled = couple(player);
    const char *name = NULL;

    if (coupled && ds_test_compare(player->coupled, coupled, &name) <= DS_GAP_AT_REST) {
        ds_engine_retune(player->engine, &coupled->plan);
        ds_coupled_attach(player->daq, coupled, player->engine);
        ds_test_destroy(player->coupled);
        player->coupled = coupled;
        return;
    }
    if (coupled)
        ds_error_set(&player->cause, "the reference cannot follow the change of %s", name);
    ds_test_destroy(coupled);
    lose(player);
}

static void change(struct ds_reference_player *player, const json_t *event)
{
    struct ds_test *before = player->settings;

    player->settings = before ? ds_run_test_after(before, event, &player->cause) : NULL;
    ds_test_destroy(before);
    if (player->engine)
        retune(player);
}

static void forget_settings(struct ds_reference_player *player)
{
    ds_test_destroy(player->settings);
    player->settings = NULL;
    ds_error_set(&player->cause, "the recorder lost events, which the reference would need");
    lose(player);
}

static void kick(struct ds_reference_player *player, const json_t *event)
{
    const struct ds_plan *plan = &player->coupled->plan;
    char name[DS_PATH_SIZE];

    ds_text_format(name, sizeof name, "excitation.%s", ds_member_text(event, "name"));

    int signal = ds_plan_find_signal(plan, name);
    const char *refusal =
        signal < 0
            ? "the test has no such excitation"
            : ds_engine_kick(player->engine, (size_t)signal - plan->first[DS_STAGE_EXCITATION],
                             ds_member_number(event, "amplitude"),
                             ds_member_number(event, "width"));

    if (refusal) {
        ds_error_set(&player->cause, "the reference cannot take a kick: %s", refusal);
        lose(player);
    }
}

static void take_event(struct ds_reference_player *player, const json_t *event)
{
    if (ds_event_changes(event))
        change(player, event);
    else if (ds_event_is(event, "overflow"))
        forget_settings(player);
    else if (player->engine && ds_event_is(event, "kick"))
        kick(player, event);
    else if (player->engine && is_state(event, DS_STOPPING))
        ds_engine_stop(player->engine, true);
    else if (is_state(event, DS_IDLE) || ds_event_is(event, "fault") ||
             ds_event_is(event, "new_engine"))
        end_test(player);
}

static bool starts_in_motion(const struct ds_plan *plan)
{
    for (size_t i = 0; i < DS_MAX_COORDINATES; i++) {
        if (plan->model.q[i] != 0 || plan->model.v[i] != 0)
            return true;
    }
    return false;
}

static bool create_engine(struct ds_reference_player *player)
{
    const struct ds_run_info *info = player->recording->info;
    struct ds_test *test = couple(player);

    player->coupled = test;
    player->daq = test ? test->backend->open(&test->request, &player->cause) : NULL;
    if (!player->daq)
        return false;

    player->engine = ds_allocated(ds_engine_create(&test->plan, player->daq, 0));
    ds_coupled_attach(player->daq, test, player->engine);
    for (size_t i = 0; i < info->signal_count; i++)
        player->sources[i] = ds_plan_find_signal(&test->plan, info->signals[i].name);
    return true;
}

/* Gives the flags of the test's first tick. */
static uint32_t begin_test(struct ds_reference_player *player, bool fades)
{
    uint32_t flags = 0;

    end_test(player);
    player->lost = !create_engine(player);
    if (player->lost)
        return 0;

    if (fades)
        ds_engine_start(player->engine);
    else
        ds_engine_start_placed(player->engine);
    player->faded_in_motion |= fades && starts_in_motion(&player->coupled->plan);

    for (int i = 0; i < LONGEST_SEQUENCE && !(flags & (DS_ROW_RUNNING | DS_ROW_FAULT)); i++)
        flags = ds_engine_tick(player->engine);
    return flags;
}

static uint64_t next_beginning(const struct ds_reference_player *player)
{
    return player->next_beginning < player->beginning_count
               ? player->beginnings[player->next_beginning].tick
               : UINT64_MAX;
}

static void play_tick(struct ds_reference_player *player)
{
    const json_t *events = player->recording->events;
    struct ds_row *row = &player->played;

    while (player->next_event < json_array_size(events) &&
           ds_event_tick(json_array_get(events, player->next_event)) <= player->tick)
        take_event(player, json_array_get(events, player->next_event++));

    if (next_beginning(player) <= player->tick)
        row->flags = begin_test(player, player->beginnings[player->next_beginning++].fades);
    else
        row->flags = player->engine ? ds_engine_tick(player->engine) : 0;

    if (row->flags & DS_ROW_FAULT) {
        struct ds_fault fault = ds_engine_status(player->engine).fault;

        ds_error_set(&player->cause, "the reference itself fails: %s",
                     ds_fault_reason(&fault, &player->coupled->plan).message);
        lose(player);
    }

    const double *values = player->engine ? ds_engine_row(player->engine) : NULL;

    for (size_t i = 0; i < player->recording->info->signal_count; i++)
        row->values[i] = values && player->sources[i] >= 0 ? values[player->sources[i]] : 0;
    row->tick = player->tick++;
    ds_sampler_push(player->sampler, row);
}

/* Between tests only the ticks that reach a row through the filter matter. */
static void skip_rest(struct ds_reference_player *player, uint64_t wanted)
{
    const struct ds_run_info *info = player->recording->info;
    uint64_t lead = (DS_SAMPLER_REACH + 1) * (uint64_t)info->decimation;
    uint64_t next = next_beginning(player) < wanted ? next_beginning(player) : wanted;

    if (player->engine &&
        next > player->tick + info->rows * (uint64_t)info->decimation + LONGEST_GAP) {
        ds_error_set(&player->cause, "a gap is too long to play the reference through it");
        lose(player);
    }
    if (!player->engine && player->tick > player->recording->origin && next > player->tick + lead)
        player->tick = next - lead;
}

const double *ds_reference_at(struct ds_reference_player *player, uint64_t tick)
{
    while (player->sampler && !(player->has_pulled && player->pulled.tick >= tick)) {
        player->has_pulled = ds_sampler_pull(player->sampler, &player->pulled);
        if (!player->has_pulled) {
            skip_rest(player, tick);
            play_tick(player);
        }
    }
    if (!player->lost && player->pulled.tick == tick && (player->pulled.flags & DS_ROW_RUNNING))
        return player->pulled.values;

    if (player->lost && !*player->lack.message)
        player->lack = player->cause;
    return NULL;
}

const char *ds_reference_lack(const struct ds_reference_player *player)
{
    return player->lack.message;
}

bool ds_reference_faded_in_motion(const struct ds_reference_player *player)
{
    return player->faded_in_motion;
}
