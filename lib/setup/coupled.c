#include "setup/coupled.h"

#include <math.h>
#include <stdlib.h>

#include "model/join.h"
#include "setup/builder.h"

struct coupled {
    struct ds_daq base;
    const struct ds_test *test;
    const struct ds_engine *engine;
    size_t actuators[DS_MAX_LINKS]; /* of each link */
};

/* The actuator that a link commands, or -1. A lone pair belongs together, however it is wired. */
static int actuator_of(const struct ds_test *test, size_t link)
{
    int output = ds_output_reached(test, test->plan.first[DS_STAGE_TRANSFER] + link);

    if (test->rig.actuator_count == 1 && ds_plan_count(&test->plan, DS_STAGE_TRANSFER) == 1)
        return 0;
    return ds_rig_actuator_of(&test->rig, output);
}

static bool coupled_read(struct ds_daq *daq, double *values, uint64_t *saturated)
{
    const struct coupled *coupled = (const struct coupled *)daq;
    const struct ds_plan *plan = &coupled->test->plan;
    const struct ds_rig_plan *rig = &coupled->test->rig;
    const struct ds_body_state *state = ds_engine_model(coupled->engine);
    double time = (double)ds_engine_next_tick(coupled->engine) * plan->period;
    struct ds_motion motion = ds_body_motion(plan->model.body, state, time);
    double signals[DS_RIG_MAX_SIGNALS] = {0};
    double forces[DS_MAX_LINKS];

    ds_join_second_signals(plan->model.body->structure, &motion, signals + DS_RIG_SPECIMEN, forces);
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_TRANSFER); i++)
        ds_rig_show_port(signals, coupled->actuators[i],
                         ds_link_stroke(&plan->links[i], plan->model.body, state), forces[i]);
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
    for (size_t i = 0; i < ds_plan_count(&test->plan, DS_STAGE_TRANSFER); i++)
        coupled->actuators[i] = (size_t)actuator_of(test, i);
}

static const struct ds_signal *command_of(const struct ds_plan *plan, size_t link)
{
    return &plan->signals[plan->first[DS_STAGE_TRANSFER] + link];
}

/* What the file multiplies the measured force by, unless that converts a unit. */
static double returned_share(const struct ds_test *test, size_t index)
{
    const struct ds_link_plan *link = &test->plan.links[index];
    const struct ds_term *term = &link->force.terms[0];
    struct ds_unit port = ds_unit_of(command_of(&test->plan, index)->unit.text, NULL);
    bool same_unit = ds_text_equal(test->plan.signals[term->signal].unit.text,
                                   ds_unit_text(ds_unit_load(port)).text);

    return fabs(link->law.gain * (same_unit && link->force.count == 1 ? term->weight : 1));
}

/* Gives the specimen's port of each link. */
static bool pair_links(const struct ds_test *test, struct ds_port_list *ports,
                       struct ds_error *error)
{
    unsigned taken = 0;

    for (size_t i = 0; i < ports->count; i++) {
        int actuator = actuator_of(test, i);

        if (actuator < 0 || taken >> actuator & 1)
            return DS_FAIL(error,
                           "%s has no actuator of its own in the rig section, so the reference "
                           "cannot tell where it acts; describe each under rig.actuators",
                           command_of(&test->plan, i)->name);
        if (returned_share(test, i) != 1)
            return DS_FAIL(
                error,
                "the link returns %g times the specimen's force, but the reference joins it whole; "
                "set that factor to 1, and scale the specimen instead",
                returned_share(test, i));
        taken |= 1U << actuator;
        ports->at[i] = test->rig.actuators[actuator].port;
    }
    for (size_t i = 0; i < test->rig.actuator_count; i++) {
        if (!(taken >> i & 1))
            return DS_FAIL(error, "no link commands %s, and the reference has no actuators",
                           test->rig.actuators[i].path);
    }
    return true;
}

static bool check_hybrid(const struct ds_test *test, struct ds_error *error)
{
    if (ds_plan_count(&test->plan, DS_STAGE_TRANSFER) == 0)
        return DS_FAIL(error,
                       "only a hybrid test has a reference, and this one has no transfer link");
    return (test->rig.specimen && test->rig.actuator_count) ||
           DS_FAIL(error, "the reference needs a rig section that describes the specimen, and "
                          "the actuator that moves it");
}

static void hold_nothing(const struct ds_structure *structure, const struct ds_motion *motion,
                         struct ds_terms *terms)
{
    (void)structure;
    (void)motion;
    (void)terms;
}

/* Takes the model over. Joining it to nothing gives a copy, to which a port may be added. */
static struct ds_structure *add_port(struct ds_structure *model, const struct ds_plan *plan,
                                     size_t link, struct ds_error *error)
{
    static const struct ds_structure_ops nothing = {.dynamics = hold_nothing};
    const struct ds_signal *command = command_of(plan, link);
    struct ds_port port = {command->name, .unit = command->unit.text};
    struct ds_port_list none = {0};

    if (model->port_count == DS_MAX_PORTS) {
        ds_error_set(error, "the reference has room for %d ports of the model and sums of them",
                     DS_MAX_PORTS);
        ds_structure_destroy(model);
        return NULL;
    }

    ds_link_shape(&plan->links[link], model, port.shape);
    model = ds_join_ports(model, none, ds_structure_allocate(sizeof *model, &nothing, error), none,
                          error);
    if (model)
        model->ports[model->port_count++] = port;
    return model;
}

/* Takes the model over, and gives it with one port for each link. */
static struct ds_structure *list_strokes(struct ds_structure *model, const struct ds_plan *plan,
                                         struct ds_port_list *ports, struct ds_error *error)
{
    for (size_t i = 0; model && i < ports->count; i++) {
        const struct ds_source *sum = &plan->links[i].ports;
        bool plain =
            sum->count == 1 && sum->terms[0].weight == 1 &&
            ds_text_equal(model->ports[sum->terms[0].signal].unit, command_of(plan, i)->unit.text);

        ports->at[i] = plain ? sum->terms[0].signal : model->port_count;
        if (!plain)
            model = add_port(model, plan, i, error);
    }
    return model;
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
static void append_specimen(struct ds_test *test, struct ds_structure *joined, size_t model_size,
                            const struct ds_port_list *ports)
{
    const struct ds_structure *specimen = ds_join_second(joined);
    ds_coordinate_set shared = 0;
    size_t place = model_size;

    for (size_t i = 0; i < ports->count; i++)
        shared |= (ds_coordinate_set)1 << ds_port_coordinate(specimen, ports->at[i]);
    for (size_t i = 0; i < specimen->size; i++) {
        if (ds_is_held(shared, i))
            continue;

        joined->coordinates[place] = (struct ds_coordinate){.unit = specimen->coordinates[i].unit};
        test->plan.model.q[place] = test->rig.q[i];
        test->plan.model.v[place++] = test->rig.v[i];
    }
}

bool ds_couple(struct ds_test *test, struct ds_error *error)
{
    struct ds_plan *plan = &test->plan;
    size_t links = ds_plan_count(plan, DS_STAGE_TRANSFER);
    struct ds_port_list strokes = {.count = links};
    struct ds_port_list ports = {.count = links};
    int substeps = 1;

    if (!check_hybrid(test, error) || !pair_links(test, &ports, error))
        return false;

    struct ds_structure *model = take_structure(&plan->model.body, &substeps);
    struct ds_structure *specimen = take_structure(&test->rig.specimen, &substeps);
    size_t model_size = model->size;

    model = list_strokes(model, plan, &strokes, error);

    struct ds_structure *joined = ds_join_ports(model, strokes, specimen, ports, error);

    if (!joined)
        return false;

    append_specimen(test, joined, model_size, &ports);
    plan->model.body =
        ds_body_create(joined, (struct ds_port_list){0}, plan->period, substeps, error);

    /* The force now acts inside the model, and an ideal sensor has no offset to take out. */
    for (size_t i = 0; i < links; i++) {
        plan->links[i].law = (struct ds_link_law){
            .compensator = {DS_COMPENSATOR_NONE, .period = plan->period, .weights = {1}}};
        test->delays[i] = (struct ds_path_delay){.path = "reference"};
    }
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_INPUTS); i++)
        plan->inputs[i].zero = 0;
    test->backend = &coupled_type;
    return plan->model.body != NULL;
}
