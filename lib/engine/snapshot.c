#include "engine/snapshot.h"

#include <string.h>

#include "engine/engine_private.h"

#define MAGIC 0x31504e5353594e44 /* changes with the meaning of the bytes */
#define ENGINE(member) offsetof(struct ds_engine, member)

struct header {
    uint64_t sums[2]; /* of all that follows them */
    struct origin {
        uint64_t magic, engine_size, size;
        uint64_t first[DS_STAGES + 1];
        double rate;
    } origin;
    uint64_t stop_open;
    double found[DS_MAX_CHANNELS];
};

/* One walk over the state measures, takes or restores it, so that the three cannot disagree. */
struct walk {
    const struct ds_plan *plan;
    struct ds_engine *engine; /* NULL to measure */
    unsigned char *to;
    const unsigned char *from;
    size_t at;
};

static void carry(struct walk *walk, void *state, size_t size)
{
    size_t padding = -size % sizeof(uint64_t);

    if (state && walk->to) {
        memcpy(walk->to + walk->at, state, size);
        memset(walk->to + walk->at + size, 0, padding);
    } else if (state && walk->from) {
        memcpy(state, walk->from + walk->at, size);
    }
    walk->at += size + padding;
}

static void *place(const struct walk *walk, size_t offset)
{
    return walk->engine ? (char *)walk->engine + offset : NULL;
}

static void carry_span(struct walk *walk, size_t from, size_t to)
{
    carry(walk, place(walk, from), to - from);
}

static void carry_array(struct walk *walk, size_t offset, size_t each, enum ds_stage stage)
{
    carry(walk, place(walk, offset), each * ds_plan_count(walk->plan, stage));
}

static void carry_line(struct walk *walk, size_t offset, double reach)
{
    const struct ds_delay *line = place(walk, offset);

    carry_span(walk, offset + offsetof(struct ds_delay, pushed), offset + sizeof *line);
    carry(walk, line ? line->samples : NULL, ds_delay_room(reach) * sizeof *line->samples);
}

/* The feedback and a link begin with their lines, and hold no other pointer. */
static void carry_feedback(struct walk *walk)
{
    const struct ds_feedback_law *law = &walk->plan->feedback.law;

    for (size_t i = 0; i < DS_SENSORS; i++) {
        if (law->used[i])
            carry_line(walk, ENGINE(feedback) + i * sizeof(struct ds_delay), law->max_delay);
    }
    carry_span(walk, ENGINE(feedback) + DS_SENSORS * sizeof(struct ds_delay),
               ENGINE(feedback) + sizeof(struct ds_feedback));
}

static void carry_link(struct walk *walk, size_t index)
{
    size_t offset = ENGINE(links) + index * sizeof(struct ds_link);

    for (size_t i = 0; i < DS_LINK_LINES; i++)
        carry_line(walk, offset + i * sizeof(struct ds_delay),
                   ds_link_reach(&walk->plan->links[index].law, i));
    carry_span(walk, offset + DS_LINK_LINES * sizeof(struct ds_delay),
               offset + sizeof(struct ds_link));
}

static size_t carry_all(struct walk walk)
{
    const struct ds_plan *plan = walk.plan;

    walk.at = sizeof(struct header);
    carry_span(&walk, ENGINE(tick), ENGINE(fault.failure.what));
    carry_span(&walk, ENGINE(fault.failure.error_number), ENGINE(model.room));
    carry_span(&walk, ENGINE(model.y), ENGINE(waves));
    if (plan->model.body)
        carry(&walk, walk.engine ? walk.engine->model.room : NULL,
              plan->model.body->memory * sizeof(double));
    carry_array(&walk, ENGINE(waves), sizeof(struct ds_wave_state), DS_STAGE_EXCITATION);
    carry_array(&walk, ENGINE(stillness), sizeof(struct ds_stillness), DS_STAGE_INPUTS);
    carry_array(&walk, ENGINE(reach), sizeof(struct ds_reach), DS_STAGE_OUTPUTS);
    carry_feedback(&walk);
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_TRANSFER); i++)
        carry_link(&walk, i);
    for (size_t i = 0; i < ds_plan_block_count(plan); i++)
        carry(&walk, walk.engine ? walk.engine->blocks[i] : NULL, plan->blocks[i].type->state_size);
    return walk.at;
}

size_t ds_snapshot_size(const struct ds_plan *plan)
{
    return carry_all((struct walk){.plan = plan});
}

static struct origin origin_of(const struct ds_plan *plan, size_t size)
{
    struct origin origin = {MAGIC, sizeof(struct ds_engine), size, .rate = plan->rate};

    for (size_t i = 0; i <= DS_STAGES; i++)
        origin.first[i] = plan->first[i];
    return origin;
}

/* Fletcher's sums, over words. */
static void add_up(const unsigned char *bytes, size_t size, uint64_t sums[2])
{
    uint64_t plain = 0;
    uint64_t weighted = 0;

    for (size_t at = offsetof(struct header, origin); at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;

        memcpy(&word, bytes + at, sizeof word);
        plain += word;
        weighted += plain;
    }
    sums[0] = plain;
    sums[1] = weighted;
}

void ds_snapshot_take(const struct ds_engine *engine, void *bytes)
{
    size_t size = carry_all((struct walk){engine->plan, (struct ds_engine *)engine, .to = bytes});
    struct header header = {.origin = origin_of(engine->plan, size),
                            .stop_open = engine->daq->open_stop != NULL};

    memcpy(header.found, engine->daq->found, sizeof header.found);
    memcpy(bytes, &header, sizeof header);
    add_up(bytes, size, header.sums);
    memcpy(bytes, header.sums, sizeof header.sums);
}

static bool is_fault_sound(const struct ds_fault *fault, const struct ds_plan *plan)
{
    size_t limit = ds_plan_signal_count(plan);
    bool hidden = fault->cause == DS_FAULT_NOT_FINITE;

    if (fault->cause == DS_FAULT_TRIP || (hidden && fault->place == DS_IN_TRIP))
        limit = plan->trip_count;
    else if (fault->cause == DS_FAULT_OUT_OF_REACH || fault->cause == DS_FAULT_FOLLOWING ||
             (hidden && fault->place == DS_IN_OUTPUT_SENSOR))
        limit = ds_plan_count(plan, DS_STAGE_OUTPUTS);
    else if (hidden && fault->place == DS_IN_LINK)
        limit = ds_plan_count(plan, DS_STAGE_TRANSFER);
    else if (hidden && fault->place == DS_IN_FEEDBACK)
        limit = DS_SENSORS;
    return (unsigned)fault->cause < DS_FAULT_CAUSES && fault->index < limit;
}

/* Sums can be forged, so whatever serves as an index is checked too. */
static bool is_sound(const struct ds_engine *engine)
{
    const struct ds_plan *plan = engine->plan;
    const struct ds_feedback *feedback = &engine->feedback;
    bool sound = (unsigned)engine->phase <= DS_PHASE_SAFE && is_fault_sound(&engine->fault, plan) &&
                 ds_ramps_are_sound(&engine->fade, 1) && ds_ramps_are_sound(&engine->takeover, 1) &&
                 ds_ramps_are_sound(feedback->linear, DS_SENSORS) &&
                 ds_ramps_are_sound(feedback->cubic, DS_SENSORS) &&
                 ds_ramps_are_sound(&feedback->delay, 1);

    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_EXCITATION); i++)
        sound &= ds_ramps_are_sound(&engine->waves[i].amplitude, 1);
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_TRANSFER); i++)
        sound &= ds_link_is_sound(&engine->links[i]);
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_OUTPUTS); i++)
        sound &= engine->reach[i].newest < DS_REACH_SPANS;
    for (size_t i = 0; i < ds_plan_block_count(plan); i++)
        sound &= ds_ramps_are_sound(engine->blocks[i], plan->blocks[i].type->ramp_count);
    return sound;
}

static bool is_same(const struct origin *a, const struct origin *b)
{
    return a->magic == b->magic && a->engine_size == b->engine_size && a->size == b->size &&
           a->rate == b->rate && memcmp(a->first, b->first, sizeof a->first) == 0;
}

bool ds_snapshot_restore(struct ds_engine *engine, const void *bytes, size_t size,
                         struct ds_error *error)
{
    struct origin origin = origin_of(engine->plan, ds_snapshot_size(engine->plan));
    struct header header;
    uint64_t sums[2];

    if (size < sizeof header)
        return DS_FAIL(error, "the snapshot is cut short: it has %zu bytes", size);

    memcpy(&header, bytes, sizeof header);
    if (!is_same(&header.origin, &origin))
        return DS_FAIL(error, "the snapshot is of another build's engine or another test, unless "
                              "it is damaged; replay with the build that recorded the run");
    if (size != origin.size)
        return DS_FAIL(error, "the snapshot has %zu bytes, but should have %zu", size,
                       (size_t)origin.size);

    add_up(bytes, size, sums);
    if (sums[0] != header.sums[0] || sums[1] != header.sums[1])
        return DS_FAIL(error, "the snapshot is damaged: its checksum is wrong");

    carry_all((struct walk){engine->plan, engine, .from = bytes});
    engine->fault.failure.what =
        engine->fault.cause == DS_FAULT_STOP_LINE ? "one of the bench's" : "the card";
    engine->daq->open_stop = header.stop_open ? "one of the bench's" : NULL;
    memcpy(engine->daq->found, header.found, sizeof header.found);
    return is_sound(engine) ||
           DS_FAIL(error, "the snapshot is damaged: it holds no possible state");
}
