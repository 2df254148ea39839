#include "setup/coupled.h"

#include <math.h>
#include <stdlib.h>

#include "model/join.h"

struct coupled {
    struct ds_daq base;
    const struct ds_test *test;
    const struct ds_engine *engine;
};

static bool coupled_read(struct ds_daq *daq, double *values, uint64_t *saturated)
{
    const struct coupled *coupled = (const struct coupled *)daq;
    const struct ds_plan *plan = &coupled->test->plan;
    const struct ds_rig_plan *rig = &coupled->test->rig;
    const struct ds_body_state *state = ds_engine_model(coupled->engine);
    double time = (double)ds_engine_next_tick(coupled->engine) * plan->period;
    struct ds_motion motion = ds_body_motion(plan->model.body, state, time);
    struct ds_kinematics port = ds_body_port(plan->model.body, state, plan->links[0].port);
    double signals[DS_RIG_MAX_SIGNALS] = {
        [DS_RIG_POSITION] = port.x, [DS_RIG_VELOCITY] = port.v, [DS_RIG_ACCELERATION] = port.a};

    ds_join_second_signals(plan->model.body->structure, &motion, signals + DS_RIG_SPECIMEN,
                           &signals[DS_RIG_FORCE]);
    for (size_t i = 0; i < rig->sensor_count; i++) {
        const struct ds_sensor *sensor = &rig->sensors[i];

        values[i] = sensor->signal < 0 ? 0 : sensor->gain * signals[sensor->signal];
    }
    *saturated = 0;
    return true;
}

static bool coupled_write(struct ds_daq *daq, const struct ds_daq_command *command)
{
    (void)daq;
    (void)command;
    return true;
}

static void coupled_close(struct ds_daq *daq)
{
    free(daq);
}

static struct ds_daq *coupled_open(const struct ds_daq_request *request, struct ds_error *error)
{
    static const struct ds_daq_ops ops = {
        .read = coupled_read, .write = coupled_write, .close = coupled_close};
    struct coupled *coupled = calloc(1, sizeof *coupled);

    (void)request;
    if (!coupled) {
        ds_error_set(error, "out of memory");
        return NULL;
    }
    coupled->base.ops = &ops;
    ds_text_copy(coupled->base.card, sizeof coupled->base.card, "none: the coupled reference");
    return &coupled->base;
}

static const struct ds_daq_type coupled_type = {.name = "reference", .open = coupled_open};

void ds_coupled_attach(struct ds_daq *daq, const struct ds_test *test,
                       const struct ds_engine *engine)
{
    struct coupled *coupled = (struct coupled *)daq;

    coupled->test = test;
    coupled->engine = engine;
}

/* What the file multiplies the measured force by, unless that converts a unit. */
static double returned_share(const struct ds_test *test)
{
    const struct ds_link_plan *link = &test->plan.links[0];
    const struct ds_term *term = &link->force.terms[0];
    struct ds_unit port =
        ds_unit_of(test->plan.model.body->structure->ports[link->port].unit, NULL);
    bool same_unit = ds_text_equal(test->plan.signals[term->signal].unit.text,
                                   ds_unit_text(ds_unit_load(port)).text);

    return fabs(link->law.gain * (same_unit && link->force.count == 1 ? term->weight : 1));
}

static bool check_hybrid(const struct ds_test *test, struct ds_error *error)
{
    const struct ds_plan *plan = &test->plan;
    size_t links = ds_plan_count(plan, DS_STAGE_TRANSFER);

    if (links == 0)
        return DS_FAIL(error,
                       "only a hybrid test has a reference, and this one has no transfer link");
    if (links > 1)
        return DS_FAIL(error, "the rig has one actuator, so it cannot tell where %zu links act",
                       links);
    if (!test->rig.specimen || test->rig.command < 0)
        return DS_FAIL(error, "the reference needs a rig section that describes the specimen, and "
                              "the actuator that moves it");
    return returned_share(test) == 1 ||
           DS_FAIL(
               error,
               "the link returns %g times the specimen's force, but the reference joins it whole; "
               "set that factor to 1, and scale the specimen instead",
               returned_share(test));
}

/* Ends the body, and gives its structure. */
static struct ds_structure *take_structure(struct ds_body **body, int *substeps)
{
    struct ds_structure *structure = (*body)->structure;

    if ((*body)->substeps > *substeps)
        *substeps = (*body)->substeps;
    (*body)->structure = NULL;
    ds_body_destroy(*body);
    *body = NULL;
    return structure;
}

/* The specimen's coordinates follow the model's, with their initial values but no signals. */
static void append_specimen(struct ds_test *test, struct ds_structure *joined, size_t model_size)
{
    const struct ds_structure *specimen = ds_join_second(joined);
    int shared = ds_port_coordinate(specimen, test->rig.port);
    size_t place = model_size;

    for (size_t i = 0; i < specimen->size; i++) {
        if ((int)i == shared)
            continue;

        joined->coordinates[place] = (struct ds_coordinate){.unit = specimen->coordinates[i].unit};
        test->plan.model.q[place] = test->rig.q[i];
        test->plan.model.v[place++] = test->rig.v[i];
    }
}

bool ds_couple(struct ds_test *test, struct ds_error *error)
{
    struct ds_plan *plan = &test->plan;
    int substeps = 1;

    if (!check_hybrid(test, error))
        return false;

    struct ds_structure *model = take_structure(&plan->model.body, &substeps);
    struct ds_structure *specimen = take_structure(&test->rig.specimen, &substeps);
    size_t model_size = model->size;
    struct ds_structure *joined =
        ds_join(model, plan->links[0].port, specimen, test->rig.port, error);

    if (!joined)
        return false;

    append_specimen(test, joined, model_size);
    plan->model.body =
        ds_body_create(joined, (struct ds_port_list){0}, plan->period, substeps, error);

    /* The force now acts inside the model, and an ideal sensor has no offset to take out. */
    plan->links[0].law = (struct ds_link_law){
        .compensator = {DS_COMPENSATOR_NONE, .period = plan->period, .weights = {1}}};
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_INPUTS); i++)
        plan->inputs[i].zero = 0;
    test->delays[0] = (struct ds_path_delay){.path = "reference"};
    test->backend = &coupled_type;
    return plan->model.body != NULL;
}
