#include "daq/sim.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

_Static_assert(DS_MAX_RIG_SENSORS >= DS_MAX_CHANNELS, "every input can have a sensor");

struct sim {
    struct ds_daq base;
    struct ds_rig *rig;
    const struct ds_rig_plan *plan;
    bool inert; /* the test describes no rig */
};

static struct sim *sim_of(struct ds_daq *daq)
{
    return (struct sim *)daq;
}

struct ds_rig *ds_sim_rig(struct ds_daq *sim)
{
    return sim_of(sim)->rig;
}

static bool fail(struct ds_daq *daq, const char *what, int error_number)
{
    daq->failure = (struct ds_daq_failure){what, error_number};
    return false;
}

static bool sim_read(struct ds_daq *daq, double *values, uint64_t *saturated)
{
    struct sim *sim = sim_of(daq);

    *saturated = 0;
    daq->open_stop = NULL;
    if (sim->inert)
        return true;
    if (sim->plan->card_lost)
        return fail(daq, "reading the simulated card", ENODEV);

    daq->open_stop = ds_rig_open_stop(sim->rig);
    ds_rig_sense(sim->rig, values, saturated);
    return true;
}

static bool sim_write(struct ds_daq *daq, const struct ds_daq_command *command)
{
    struct sim *sim = sim_of(daq);
    struct ds_rig_lines lines = {command->enable, command->brake_off, command->heartbeat};

    if (sim->inert)
        return true;

    /* The rig goes on without a card, and its lines fall. */
    if (sim->plan->card_lost) {
        ds_rig_step(sim->rig, command->values, (struct ds_rig_lines){0});
        return fail(daq, "writing the simulated card", ENODEV);
    }
    return ds_rig_step(sim->rig, command->values, lines) ||
           fail(daq, "the simulated specimen's mass matrix is losing its definiteness", 0);
}

static void sim_retune(struct ds_daq *daq, const struct ds_daq_request *request)
{
    sim_of(daq)->plan = request->rig;
    ds_rig_retune(sim_of(daq)->rig, request->rig);
}

static void sim_recover(struct ds_daq *daq)
{
    ds_rig_recover(sim_of(daq)->rig);
}

static void sim_rewind(struct ds_daq *daq)
{
    ds_rig_rewind(sim_of(daq)->rig);
}

static void sim_place(struct ds_daq *daq, const double *values)
{
    struct sim *sim = sim_of(daq);

    if (sim->plan->actuator_count)
        ds_rig_place(sim->rig, values);
}

static void sim_close(struct ds_daq *daq)
{
    ds_rig_destroy(sim_of(daq)->rig);
    free(daq);
}

static struct ds_daq *sim_open(const struct ds_daq_request *request, struct ds_error *error)
{
    static const struct ds_daq_ops ops = {.read = sim_read,
                                          .write = sim_write,
                                          .retune = sim_retune,
                                          .recover = sim_recover,
                                          .rewind = sim_rewind,
                                          .place = sim_place,
                                          .close = sim_close};
    struct sim *sim = calloc(1, sizeof *sim);

    if (sim)
        sim->rig = ds_rig_create(request->rig);
    if (!sim || !sim->rig) {
        free(sim);
        ds_error_set(error, "out of memory for the simulated rig");
        return NULL;
    }

    sim->plan = request->rig;
    sim->inert = !sim->plan->described && !sim->plan->sensor_count;
    sim->base.ops = &ops;
    sim->base.brake_delay = sim->plan->brake_delay;
    sim->base.heartbeat_period = sim->plan->heartbeat_period;
    ds_text_copy(sim->base.card, sizeof sim->base.card, "simulated rig");
    for (size_t i = 0; i < DS_MAX_CHANNELS; i++)
        sim->base.found[i] = NAN;
    return &sim->base;
}

const struct ds_daq_type ds_sim_type = {.name = "sim", .open = sim_open};
