/* Makes a bench safe with no daemon running. It goes on past every failure. */
#include <math.h>

#include "daq/comedi/comedi.h"
#include "daq/comedi/pin.h"

/* Every step waits at least this long, so a late one never speeds a ramp up. */
#define STEP 1e-3 /* s */

struct ramp {
    struct ds_pin pin;
    const struct ds_limits *limits;
    double value;
    bool moving;
};

struct job {
    const struct ds_bench *bench;
    struct ds_card cards[DS_MAX_DEVICES];
    struct ramp ramps[DS_MAX_CHANNELS];
    bool failed;
    struct ds_error *first_error;
};

static void note(struct job *job, const struct ds_error *error)
{
    if (!job->failed)
        *job->first_error = *error;
    job->failed = true;
}

static void blame(struct job *job, const struct ds_pin *pin, struct ds_error *error)
{
    ds_pin_blame(pin, error);
    note(job, error);
}

/* A card that a live daemon holds is left to it: two writers would make its outputs jump. */
static void open_card(struct job *job, size_t device)
{
    struct ds_card *card = &job->cards[device];
    struct ds_error error;

    if (!ds_card_open(card, ds_bench_device(job->bench, device), &error) ||
        !ds_card_reserve(card, &error)) {
        ds_card_close(card);
        note(job, &error);
    } else if (!ds_card_load_calibration(card, &error)) {
        /* Without its calibration, an output still comes close to its safe value. */
        note(job, &error);
    }
}

static bool bind_pin(struct job *job, struct ds_pin *pin, const struct ds_wire *wire)
{
    struct ds_card *card = &job->cards[wire->device];
    struct ds_error error;

    if (!card->handle)
        open_card(job, wire->device);
    if (!card->handle)
        return false;
    if (ds_pin_bind(pin, card, wire, &error))
        return true;

    blame(job, pin, &error);
    return false;
}

/* `wire` may be NULL. */
static void drive_line(struct job *job, const struct ds_wire *wire, double value)
{
    struct ds_pin pin;
    struct ds_error error;

    if (wire && bind_pin(job, &pin, wire) && !ds_digital_drive(&pin, value, &error))
        blame(job, &pin, &error);
}

static void begin_ramp(struct job *job, struct ramp *ramp)
{
    struct ds_error error;

    ramp->value = isinf(ramp->limits->safe_slew) ? ramp->limits->safe_value
                                                 : ramp->pin.ops->read_back(&ramp->pin);
    ramp->moving = !isnan(ramp->value);
    if (ramp->moving || ramp->pin.unwritten)
        return;

    ds_error_set(&error, "left as it is: the card does not read it back, and a step to its safe "
                         "value could slam the actuator");
    blame(job, &ramp->pin, &error);
}

static void begin_output(struct job *job, size_t output)
{
    const struct ds_wire *wire = ds_bench_output_wire(job->bench, output);
    struct ramp *ramp = &job->ramps[output];

    ramp->limits = ds_bench_limits(job->bench, output);
    if (ramp->limits->safe_action == DS_SAFE_HOLD)
        return;

    if (wire->type == DS_WIRE_DIGITAL)
        drive_line(job, wire, ramp->limits->safe_value);
    else if (bind_pin(job, &ramp->pin, wire))
        begin_ramp(job, ramp);
}

static void step(struct job *job, struct ramp *ramp)
{
    struct ds_pin *pin = &ramp->pin;
    struct ds_error error;

    ramp->value = ds_limits_safe_step(ramp->limits, ramp->value, STEP);
    ramp->moving = !ds_limits_is_safe(ramp->limits, ramp->value);
    pin->code = pin->ops->encode(pin, ramp->value);
    if (ds_pin_transfer(pin, INSN_WRITE))
        return;

    ramp->moving = false;
    ds_card_fail(pin->card, "write it", &error);
    blame(job, pin, &error);
}

/* Whether any output has further to go. */
static bool step_all(struct job *job)
{
    bool moving = false;

    for (struct ramp *ramp = job->ramps; ramp < job->ramps + DS_MAX_CHANNELS; ramp++) {
        if (ramp->moving)
            step(job, ramp);
        moving |= ramp->moving;
    }
    return moving;
}

/* A position that moved under the brake would have its servo fight that. */
static bool waits_for_disabling(const struct ds_bench *bench, size_t output)
{
    return ds_bench_line(bench, DS_LINE_BRAKE) &&
           ds_unit_is_position(ds_bench_outputs(bench)->at[output].unit);
}

static void take_safe_actions(struct job *job, bool disabled)
{
    for (size_t i = 0; i < ds_bench_outputs(job->bench)->count; i++) {
        if (waits_for_disabling(job->bench, i) == disabled)
            begin_output(job, i);
    }
    while (step_all(job))
        ds_pin_wait(STEP);
}

bool ds_comedi_make_safe(const struct ds_bench *bench, struct ds_error *error)
{
    struct job job = {.bench = bench, .first_error = error};

    /* A brake that is found set may have been set only just, so the wait is always due. */
    drive_line(&job, ds_bench_line(bench, DS_LINE_BRAKE), 0);
    drive_line(&job, ds_bench_line(bench, DS_LINE_HEARTBEAT), 0);
    ds_pin_wait(ds_bench_brake_delay(bench));

    take_safe_actions(&job, false);
    drive_line(&job, ds_bench_line(bench, DS_LINE_ENABLE), 0);
    take_safe_actions(&job, true);

    for (size_t i = 0; i < DS_MAX_DEVICES; i++)
        ds_card_close(&job.cards[i]);
    return !job.failed;
}
