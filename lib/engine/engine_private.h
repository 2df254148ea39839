/* The engine's state, and what its files call in one another. */
#ifndef DS_ENGINE_ENGINE_PRIVATE_H
#define DS_ENGINE_ENGINE_PRIVATE_H

#include "engine/engine.h"

#define DS_REACH_SPANS 9

/* How long an input has stayed where it is. Both checks begin afresh after a tick without. */
struct ds_stillness {
    uint64_t checked, since; /* ticks */
    double value;
};

/* The extremes of an output's recent commands, in a ring of equal spans of time. */
struct ds_reach {
    uint64_t checked;
    size_t newest;
    double filled; /* ticks in the newest */
    struct ds_reach_span {
        double min, max;
        uint64_t end; /* its last tick */
    } spans[DS_REACH_SPANS];

    double stand;  /* where the actuator has stood since it last moved */
    double astray; /* ticks for which it has been told to be elsewhere since then */
};

struct ds_engine {
    const struct ds_plan *plan;
    struct ds_daq *daq;
    void *blocks[DS_MAX_BLOCKS];

    /* From here to the waves, a snapshot takes everything but the pointers. */
    uint64_t tick, first_tick;
    uint32_t flags; /* of the tick in progress */

    enum ds_phase phase;
    uint64_t phase_tick; /* on which the phase began */
    bool engaged;        /* the enable line is high and controllers run */
    bool releasing;      /* the stop in progress ends that too */
    bool tested;
    uint64_t test_tick;
    double ramp_ticks;   /* until the last ramp ends */
    double blocks_ready; /* the tick on which the last of the blocks' ramps ends */
    unsigned revision;
    struct ds_fault fault;
    bool poisoned; /* a value that is not finite may have entered a state */
    bool abrupt;   /* a fault began the stop in progress */
    double stored; /* the sum of what has entered a delay line since the last check */

    uint64_t brake_ticks; /* that it takes to move; 0 without one */
    uint64_t brake_ready; /* the tick by which it has */
    bool lifted;          /* the level of its line */
    uint64_t beat_ticks;  /* between the heartbeat's edges; 0 without one */
    bool ailing;          /* the loop or the card has failed since the last reset */
    bool excused;         /* the heartbeat goes on in spite of the fault */

    struct ds_ramp fade;     /* of the test */
    struct ds_ramp takeover; /* of outputs that are kept after a stop */

    uint64_t pinned[2]; /* the blocks whose fall, or rise, an output's limit stopped last tick */
    uint64_t primed;    /* the blocks that have been */
    struct ds_body_state model;
    double link_work; /* what the links have put into it in this test */

    uint64_t driven; /* the outputs that have been, and so are written on every tick */
    double readings[DS_MAX_CHANNELS];
    double written[DS_MAX_CHANNELS];
    double off_centre[DS_MAX_CHANNELS]; /* what is left of where a kept output began */
    double signals[DS_MAX_SIGNALS];

    /* Of these it takes what the plan uses. */
    struct ds_wave_state waves[DS_MAX_WAVES];
    struct ds_feedback feedback;
    struct ds_link links[DS_MAX_LINKS];
    struct ds_stillness stillness[DS_MAX_CHANNELS];
    struct ds_reach reach[DS_MAX_CHANNELS];
};

_Static_assert(DS_MAX_BLOCKS <= 64, "a set of blocks is a 64-bit mask");

static inline bool ds_engine_is_testing(const struct ds_engine *engine)
{
    return engine->phase >= DS_PHASE_FADE_IN && engine->phase <= DS_PHASE_FADE_OUT;
}

static inline bool ds_engine_is_braked(const struct ds_engine *engine)
{
    return !engine->lifted && engine->tick >= engine->brake_ready;
}

/* Whether kept outputs follow their sources. In a calm release they do until the brake grips. */
static inline bool ds_engine_keeps(const struct ds_engine *engine)
{
    return engine->engaged &&
           !(engine->releasing && (engine->abrupt || ds_engine_is_braked(engine)));
}

static inline double ds_engine_test_time(const struct ds_engine *engine)
{
    return (double)(int64_t)(engine->tick - engine->test_tick) * engine->plan->period;
}

static inline double *ds_engine_stage(struct ds_engine *engine, enum ds_stage stage)
{
    return engine->signals + engine->plan->first[stage];
}

/* control.c: moves on to the phase of the tick that is about to begin. */
void ds_engine_sequence(struct ds_engine *engine);

/* control.c: notes that a block's ramp will move for this many ticks more. */
void ds_engine_await_block(struct ds_engine *engine, double ticks);

/* tick.c: gives the post blocks' signals their values at rest, and leaves the blocks unprimed. */
void ds_engine_settle_post(struct ds_engine *engine);

/* watch.c: faults on whatever is wrong with this tick's signals. */
void ds_engine_watch(struct ds_engine *engine);

/* outputs.c: finds this tick's outputs for the present phase. `fade` is the test's. */
void ds_outputs_compute(struct ds_engine *engine, double fade);

/* outputs.c: replaces them by a step of their safe actions. */
void ds_outputs_make_safe(struct ds_engine *engine);

/* outputs.c: lets each kept output go on from where it stands, as the enable line rises. */
void ds_outputs_hand_over(struct ds_engine *engine);

void ds_outputs_write(struct ds_engine *engine);

/* outputs.c: gives every output the value that its source has now, and counts it as written. */
void ds_outputs_place(struct ds_engine *engine);

enum ds_output_kinds {
    DS_POSITIONS = 1 << 0,
    DS_EFFORTS = 1 << 1,
    DS_ALL_OUTPUTS = DS_POSITIONS | DS_EFFORTS
};

bool ds_outputs_are_centred(const struct ds_engine *engine, enum ds_output_kinds kinds);
bool ds_outputs_are_safe(const struct ds_engine *engine, enum ds_output_kinds kinds);
bool ds_outputs_can_keep(const struct ds_plan *plan);

#endif
