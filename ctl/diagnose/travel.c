#include "ctl/diagnose/travel.h"

#include <math.h>

#include "procedure/change.h"

#define PEAK_SPEED 1.875 /* of a quintic ramp, over its mean speed */
#define GLANCE 0.05      /* s, to see where the outputs stand */
#define ASTRAY 0.02      /* of an output's range */

static struct ds_node *describe(const struct ds_travel *travel)
{
    const char *name = travel->output->name;
    struct ds_node *tree = ds_basis_tree(&travel->basis);
    char sensor[DS_PATH_SIZE];

    ds_basis_add_output(&travel->basis, tree, travel->output);
    if (travel->sensor) {
        ds_text_format(sensor, sizeof sensor, "%s%s",
                       ds_text_equal(travel->sensor, "none") ? "" : "inputs.", travel->sensor);
        ds_basis_set(tree, sensor, "outputs.%s.sensor", name);
    }
    return tree;
}

/* Without a fade, an interruption begins the safe action at once, and the output goes no further.
 */
static void add_motion(const struct ds_travel *travel, struct ds_node *tree)
{
    const char *name = travel->output->name;
    struct ds_unit_text unit = ds_unit_text(travel->output->unit);

    ds_basis_set(tree, "step", "excitation.jog.type");
    ds_basis_set(tree, *unit.text ? unit.text : "1", "excitation.jog.unit");
    ds_basis_set(tree, "0", "excitation.jog.amplitude");
    ds_basis_set(tree, ds_number(travel->time).text, "excitation.jog.ramp");
    ds_basis_set(tree, "20 ms", "loop.fade_in");
    ds_basis_set(tree, "0", "loop.fade_out");
    ds_basis_set(tree, "excitation.jog", "outputs.%s.source", name);
    ds_basis_set(tree, ds_number(travel->rest).text, "outputs.%s.centre", name);
}

/*
 * A sensor of unproven sign or scale is to be reported, and must not be a fault. The simulated
 * actuator's output is in the test even if another is jogged, and stays at its safe value.
 */
static void calm_outputs(const struct ds_test *test, struct ds_node *tree)
{
    for (size_t i = 0; i < test->request.outputs.count; i++) {
        const struct ds_limits *limits = &test->plan.outputs[i].limits;
        const char *name = test->request.outputs.at[i].name;

        if (test->plan.outputs[i].sensor.count)
            ds_basis_set(tree, "off", "outputs.%s.following", name);
        if (limits->safe_action == DS_SAFE_VALUE)
            ds_basis_set(tree, ds_number(limits->safe_value).text, "outputs.%s.centre", name);
    }
}

static bool build(struct ds_travel *travel, struct ds_error *error)
{
    const struct ds_limits *limits = &travel->test->plan.outputs[travel->index].limits;
    struct ds_node *tree = describe(travel);

    travel->time = fmax(travel->duration, PEAK_SPEED * fabs(travel->value - travel->rest) /
                                              fmin(limits->slew, limits->safe_slew));
    calm_outputs(travel->test, tree);
    add_motion(travel, tree);

    struct ds_test *test = ds_basis_build(&travel->basis, tree, error);

    if (!test)
        return false;
    ds_test_destroy(travel->test);
    travel->test = test;
    return true;
}

static bool check_value(const struct ds_travel *travel, const struct ds_limits *limits,
                        struct ds_error *error)
{
    const struct ds_bench *bench = travel->test->bench;
    const char *name = travel->output->name;
    struct ds_unit_text unit = ds_unit_text(travel->output->unit);
    int wire = bench ? ds_channel_named(ds_bench_outputs(bench), name) : -1;

    if (wire >= 0 && ds_bench_output_wire(bench, (size_t)wire)->type == DS_WIRE_DIGITAL &&
        travel->value != 0 && travel->value != 1)
        return DS_FAIL(error, "%s is a digital line; give 0 or 1", name);
    if (travel->value < limits->min || travel->value > limits->max)
        return DS_FAIL(error, "%g %s lies outside the limits of %s, %g to %g %s", travel->value,
                       unit.text, name, limits->min, limits->max, unit.text);
    return true;
}

static bool lacks_sensor(const struct ds_travel *travel, const struct ds_node *tree)
{
    const struct ds_node *entry =
        ds_node_child(ds_node_child(tree, "outputs"), travel->output->name);

    return travel->basis.bench && ds_unit_is_position(travel->output->unit) &&
           !ds_node_child(entry, "sensor");
}

bool ds_travel_plan(struct ds_travel *travel, struct ds_error *error)
{
    struct ds_node *tree = describe(travel);

    if (lacks_sensor(travel, tree)) {
        ds_node_destroy(tree);
        return DS_FAIL(error,
                       "%s is a position, so an actuator that stands elsewhere jumps when it is "
                       "enabled; name its input with --sensor, or give --sensor none to take that "
                       "risk",
                       travel->output->name);
    }

    /* Without its motion, to learn the limits that hold. */
    travel->test = ds_basis_build(&travel->basis, tree, error);
    if (!travel->test)
        return false;
    travel->index = (size_t)ds_channel_named(&travel->test->request.outputs, travel->output->name);

    const struct ds_output_plan *output = &travel->test->plan.outputs[travel->index];

    travel->rest =
        output->limits.safe_action == DS_SAFE_HOLD ? output->centre : output->limits.safe_value;
    return check_value(travel, &output->limits, error) && build(travel, error);
}

static bool glance(struct ds_reading *reading, struct ds_stand *stand, struct ds_error *error)
{
    return ds_reading_watch(stand, error) && ds_reading_take(reading, stand, GLANCE, error);
}

/* The enable line is shared, and nothing matches the outputs that the jog leaves alone. */
static bool check_others(struct ds_travel *travel, struct ds_stand *stand, struct ds_error *error)
{
    const struct ds_test *test = travel->basis.test;
    struct ds_reading *reading = travel->readings;

    if (travel->force || !travel->basis.same_rig || !travel->basis.bench ||
        !ds_bench_line(travel->basis.bench, DS_LINE_ENABLE) || !test->request.outputs.count)
        return true;
    if (!glance(reading, stand, error))
        return false;

    for (size_t i = 0; i < test->request.outputs.count; i++) {
        const struct ds_output_plan *output = &test->plan.outputs[i];
        const struct ds_channel *channel = &test->request.outputs.at[i];
        double gap = ds_source_value(&output->sensor, reading->mean) -
                     reading->mean[test->plan.first[DS_STAGE_OUTPUTS] + i];

        if (output->sensor.count && !ds_text_equal(channel->name, travel->output->name) &&
            fabs(gap) > ASTRAY * (output->limits.max - output->limits.min))
            return DS_FAIL(error,
                           "the actuator of %s stands %g %s from its command, and would jump when "
                           "the enable line rises; jog that one first, or switch it off and give "
                           "--force",
                           channel->name, fabs(gap), ds_unit_text(channel->unit).text);
    }
    return true;
}

static bool load(const struct ds_travel *travel, struct ds_stand *stand, struct ds_error *error)
{
    return ds_stand_load_test(stand, ds_change_live(travel->test, NULL, 0, error), error);
}

/* An output that holds goes back to where it was found. */
static bool find_rest(struct ds_travel *travel, struct ds_stand *stand, struct ds_error *error)
{
    const struct ds_plan *plan = &travel->test->plan;
    const struct ds_output_plan *output = &plan->outputs[travel->index];
    struct ds_reading *reading = travel->readings;

    if (output->limits.safe_action != DS_SAFE_HOLD)
        return true;
    if (!glance(reading, stand, error))
        return false;

    double found = output->sensor.count
                       ? ds_source_value(&output->sensor, reading->mean)
                       : reading->mean[plan->first[DS_STAGE_OUTPUTS] + travel->index];

    travel->rest = fmin(fmax(found, output->limits.min), output->limits.max);
    return build(travel, error) && load(travel, stand, error);
}

/* Lets the rig settle for as long as it is then read. */
static bool halt(struct ds_travel *travel, struct ds_stand *stand, struct ds_error *error)
{
    double dwell = travel->duration / 4;
    const struct ds_observer nobody = {0};

    if (!ds_stand_wait_until(stand, ds_stand_now(stand) + ds_stand_ticks(stand, dwell), nobody,
                             error) ||
        !ds_reading_take(&travel->readings[travel->halts], stand, dwell, error))
        return false;

    travel->halts++;
    return true;
}

static bool move(struct ds_stand *stand, double offset, struct ds_error *error)
{
    return ds_stand_set_number(stand, "excitation.jog.amplitude", offset, error) &&
           ds_stand_settle(stand, (struct ds_observer){0}, error);
}

bool ds_travel_go(struct ds_travel *travel, struct ds_stand *stand, struct ds_error *error)
{
    if (!check_others(travel, stand, error) || !load(travel, stand, error) ||
        !find_rest(travel, stand, error) || !ds_reading_watch(stand, error) ||
        !ds_stand_start(stand, error))
        return false;

    return halt(travel, stand, error) && move(stand, travel->value - travel->rest, error) &&
           halt(travel, stand, error) && move(stand, 0, error) && halt(travel, stand, error) &&
           ds_stand_stop(stand, error);
}
