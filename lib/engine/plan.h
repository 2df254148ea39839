/*
 * A test, wired and ready to run: immutable, checked, and in ticks and SI units. Everything refers
 * to signals by their index in the row. A live change builds a new plan with the same wiring.
 */
#ifndef DS_ENGINE_PLAN_H
#define DS_ENGINE_PLAN_H

#include "base/rows.h"
#include "daq/daq.h"
#include "daq/limits.h"
#include "model/body.h"
#include "signal/block.h"
#include "signal/feedback.h"
#include "signal/link.h"
#include "signal/wave.h"

#define DS_MAX_TERMS 8
#define DS_MAX_BLOCKS 64
#define DS_MAX_WAVES 32
#define DS_MAX_LINKS DS_MAX_PORTS
#define DS_MAX_TRIPS 64

/* The tick's order. Signals stand in the row in this order too. */
enum ds_stage {
    DS_STAGE_INPUTS,
    DS_STAGE_PRE,
    DS_STAGE_EXCITATION,
    DS_STAGE_FEEDBACK,
    DS_STAGE_MODEL,
    DS_STAGE_TRANSFER,
    DS_STAGE_INDICATORS,
    DS_STAGE_POST,
    DS_STAGE_OUTPUTS,
    DS_STAGES
};

/* A weighted sum of signals. */
struct ds_source {
    size_t count;
    struct ds_term {
        size_t signal;
        double weight;
    } terms[DS_MAX_TERMS];
};

static inline double ds_source_value(const struct ds_source *source, const double *signals)
{
    double sum = 0;

    if (__builtin_expect(source->count == 1, true))
        return sum + source->terms[0].weight * signals[source->terms[0].signal];

    for (size_t i = 0; i < source->count; i++)
        sum += source->terms[i].weight * signals[source->terms[i].signal];
    return sum;
}

struct ds_input_plan {
    double zero;                    /* is subtracted */
    double stuck_ticks, stuck_band; /* it sticks if it stays that long within that of one value */
};

struct ds_block_plan {
    const struct ds_block_type *type;
    void *settings; /* owned */
    struct ds_source source, reference;
};

struct ds_wave_plan {
    struct ds_wave wave;
    int port; /* of the model; -1 if it is only a signal */
};

struct ds_feedback_plan {
    struct ds_feedback_law law;
    struct ds_source sensors[DS_SENSORS];
    enum ds_stage known_after[DS_SENSORS]; /* excitation, model or outputs */
    int port;                              /* of the model; -1 if it is only a signal */
};

struct ds_model_plan {
    struct ds_body *body;                                /* owned; NULL without a model */
    double q[DS_MAX_COORDINATES], v[DS_MAX_COORDINATES]; /* at each start */
};

struct ds_link_plan {
    struct ds_link_law law;
    struct ds_source ports; /* of the model, in place of signals: their sum is the stroke */
    struct ds_source force;
    struct ds_source position; /* as measured; empty if it is not */
    size_t report;             /* the first of its weights' signals, which its indicators' follow */
    bool reports;              /* it has them, and they are worked out */
};

/* The motion that a link's actuator is to make. */
static inline struct ds_kinematics ds_link_stroke(const struct ds_link_plan *link,
                                                  const struct ds_body *body,
                                                  const struct ds_body_state *state)
{
    struct ds_kinematics sum = {0};

    for (size_t i = 0; i < link->ports.count; i++) {
        struct ds_term term = link->ports.terms[i];
        struct ds_kinematics port = ds_body_port(body, state, term.signal);

        sum.x += term.weight * port.x;
        sum.v += term.weight * port.v;
        sum.a += term.weight * port.a;
    }
    return sum;
}

/* Adds the stroke's shape over the model's coordinates to `shape`. */
static inline void ds_link_shape(const struct ds_link_plan *link, const struct ds_structure *model,
                                 double *shape)
{
    for (size_t i = 0; i < link->ports.count; i++) {
        struct ds_term term = link->ports.terms[i];

        for (size_t j = 0; j < model->size; j++)
            shape[j] += term.weight * model->ports[term.signal].shape[j];
    }
}

/* Adds a load on that stroke to the ports' loads, by the transpose: both do the same work. */
static inline void ds_link_spread(const struct ds_link_plan *link, double load, double *loads)
{
    for (size_t i = 0; i < link->ports.count; i++)
        loads[link->ports.terms[i].signal] += link->ports.terms[i].weight * load;
}

struct ds_output_plan {
    struct ds_source source;
    struct ds_source sensor; /* where a position actuator stands; empty if unknown */
    struct ds_limits limits;
    double centre;               /* is added to the source */
    double approach;             /* per second, on the way to the centre */
    bool keeps;                  /* goes on following its source after a stop */
    bool needs_fading;           /* its source holds a part that does not fade by itself */
    bool steered;                /* a controller feeds it */
    bool is_position;            /* a brake would fight it; any other output may bear a load */
    double tolerance, lag_ticks; /* of its sensor, in following it */
};

struct ds_trip_plan {
    char name[DS_NAME_SIZE];
    char signal[DS_PATH_SIZE];
    struct ds_unit_text unit;
    struct ds_source source;
    enum ds_stage stage; /* of its latest signal */
    double min, max;
};

struct ds_plan {
    double rate, period;
    double enable_ticks, fade_in_ticks, fade_out_ticks;

    size_t first[DS_STAGES + 1]; /* the first signal of each stage; the last is their count */
    struct ds_signal signals[DS_MAX_SIGNALS];

    struct ds_input_plan inputs[DS_MAX_CHANNELS];
    uint64_t must_not_saturate, must_not_stick;
    struct ds_block_plan blocks[DS_MAX_BLOCKS]; /* pre, then post */
    uint64_t holders; /* the controllers of kept outputs; any other runs only in a test */
    struct ds_wave_plan waves[DS_MAX_WAVES];
    struct ds_feedback_plan feedback;
    struct ds_model_plan model;
    struct ds_link_plan links[DS_MAX_LINKS];
    struct ds_output_plan outputs[DS_MAX_CHANNELS];
    uint64_t must_follow;
    size_t trip_count;
    struct ds_trip_plan trips[DS_MAX_TRIPS];
};

/* A stage's signals. All but the model and the indicators have one for each of their parts. */
static inline size_t ds_plan_count(const struct ds_plan *plan, enum ds_stage stage)
{
    return plan->first[stage + 1] - plan->first[stage];
}

static inline size_t ds_plan_signal_count(const struct ds_plan *plan)
{
    return plan->first[DS_STAGES];
}

static inline size_t ds_plan_block_count(const struct ds_plan *plan)
{
    return ds_plan_count(plan, DS_STAGE_PRE) + ds_plan_count(plan, DS_STAGE_POST);
}

/* The index of a signal, or -1. */
int ds_plan_find_signal(const struct ds_plan *plan, const char *name);

/* Frees what it owns. */
void ds_plan_release(struct ds_plan *plan);

#endif
