#include "ctl/diagnose/derive.h"

#include <math.h>
#include <stdlib.h>

#include "config/yaml.h"
#include "ctl/client.h"
#include "ctl/diagnose/outlook.h"
#include "ctl/diagnose/reading.h"
#include "ctl/options.h"
#include "ctl/output.h"
#include "rpc/json.h"

/* The daemon reads the file afresh at a load, and it is being corrected while a rig is set up. */
static bool fetch_bench(struct ds_basis *basis, struct ds_call *call)
{
    struct ds_problems problems = {0};
    json_t *answer =
        ds_client_ask_within(call, DS_PATIENCE_DISK, "hardware",
                             json_pack("{so}", "bench", ds_json_text(basis->bench_name)));

    if (!answer)
        return false;

    basis->bench = ds_bench_parse(ds_member_text(answer, "bench"), basis->bench_name, &problems);
    json_decref(answer);
    return basis->bench || ds_call_fail_problems(call, &problems);
}

bool ds_basis_open(struct ds_basis *basis, struct ds_call *call, const struct ds_test *test)
{
    const char *named = ds_call_text(call, &ds_option_bench);
    const char *own = test->backend->hardware ? ds_tree_find(test->tree, "daq.bench")->text : NULL;

    *basis = (struct ds_basis){test, .same_rig = !named || (own && ds_text_equal(named, own)),
                               .bench_name = named ? named : own, .command = call->command->name};
    if (named && ds_call_has(call, &ds_operand_test))
        return ds_call_fail(call, DS_EXIT_USAGE,
                            "a FILE is rehearsed on its simulated rig, so "
                            "leave --bench out") != NULL;
    return !basis->bench_name || fetch_bench(basis, call);
}

void ds_basis_close(struct ds_basis *basis)
{
    ds_bench_destroy(basis->bench);
}

const struct ds_channels *ds_basis_inputs(const struct ds_basis *basis)
{
    return basis->bench ? ds_bench_inputs(basis->bench) : &basis->test->request.inputs;
}

const struct ds_channels *ds_basis_outputs(const struct ds_basis *basis)
{
    return basis->bench ? ds_bench_outputs(basis->bench) : &basis->test->request.outputs;
}

int ds_basis_find(struct ds_call *call, const struct ds_channels *channels, const char *name,
                  const char *noun)
{
    int index = ds_channel_named(channels, name);
    char names[DS_TEXT_SIZE] = "";

    for (size_t i = 0; i < channels->count; i++)
        ds_text_list(names, sizeof names, channels->at[i].name);
    if (index < 0)
        ds_call_fail(call, DS_EXIT_FAILED, "this rig has no %s %s; it has %s", noun, name,
                     *names ? names : "none");
    return index;
}

void ds_basis_set(struct ds_node *tree, const char *value, const char *format, ...)
{
    char path[DS_PATH_SIZE];
    struct ds_error error;
    va_list arguments;

    va_start(arguments, format);
    ds_text_vformat(path, sizeof path, format, arguments);
    va_end(arguments);
    if (!ds_tree_set(tree, path, value, &error))
        ds_allocated(NULL);
}

static void copy_child(struct ds_node *to, const struct ds_node *from, const char *key)
{
    const struct ds_node *child = ds_node_child(from, key);

    if (child && !ds_node_child(to, key))
        ds_node_append(to, ds_allocated(ds_node_copy(child)));
}

static void set_unit(struct ds_node *tree, const char *section, const struct ds_channel *channel)
{
    struct ds_unit_text unit = ds_unit_text(channel->unit);

    ds_basis_set(tree, *unit.text ? unit.text : "1", "%s.%s.unit", section, channel->name);
}

/* A bench may list a sensor that is not plugged in, whose input then floats to a rail. */
static void add_other_inputs(const struct ds_basis *basis, struct ds_node *tree)
{
    const struct ds_channels *inputs = ds_basis_inputs(basis);

    for (const struct ds_channel *input = inputs->at; input < inputs->at + inputs->count; input++) {
        if (ds_node_child(ds_node_child(tree, "inputs"), input->name))
            continue;
        set_unit(tree, "inputs", input);
        ds_basis_set(tree, "flag", "inputs.%s.on_saturation", input->name);
    }
}

static void copy_from_test(const struct ds_test *test, struct ds_node *tree)
{
    static const char *const sections[] = {"daq", "inputs", "pre", "trips"};

    for (size_t i = 0; i < DS_COUNT(sections); i++)
        copy_child(tree, test->tree, sections[i]);
    for (size_t i = 0; i < test->plan.trip_count; i++) {
        if (test->plan.trips[i].stage > DS_STAGE_PRE)
            ds_tree_remove(ds_node_child(tree, "trips"), test->plan.trips[i].name);
    }
}

struct ds_node *ds_basis_tree(const struct ds_basis *basis)
{
    const struct ds_test *test = basis->test;
    struct ds_node *tree = ds_allocated(ds_node_create(DS_NODE_MAP, "", "", 0));

    copy_child(tree, test->tree, "loop");
    if (basis->same_rig) {
        copy_from_test(test, tree);
    } else {
        ds_basis_set(tree, "comedi", "daq.backend");
        ds_basis_set(tree, basis->bench_name, "daq.bench");
    }
    ds_basis_set(tree, "off", "guard");
    add_other_inputs(basis, tree);

    if (!basis->bench) {
        copy_child(tree, test->tree, "rig");
        for (size_t i = 0; i < test->rig.actuator_count; i++)
            ds_basis_add_output(basis, tree,
                                &test->request.outputs.at[test->rig.actuators[i].command]);
    }
    return tree;
}

/* The user's output may have it from a link, which is left out. */
static void state_sensor(const struct ds_plan *plan, const struct ds_source *sensor,
                         struct ds_node *entry)
{
    char sum[DS_MAX_TERMS * (DS_PATH_SIZE + DS_NAME_SIZE)] = "";

    for (const struct ds_term *term = sensor->terms; term < sensor->terms + sensor->count; term++)
        ds_text_append(sum, sizeof sum, "%s%s * %s",
                       term->weight < 0 ? " - "
                       : *sum           ? " + "
                                        : "",
                       ds_number(fabs(term->weight)).text, plan->signals[term->signal].name);
    if (*sum && !ds_node_child(entry, "sensor"))
        ds_basis_set(entry, sum, "sensor");
}

/* The range need not hold the default centre, which is zero. */
static void centre_within_bench(const struct ds_bench *bench, struct ds_node *tree,
                                const char *name)
{
    const struct ds_limits *limits =
        ds_bench_limits(bench, (size_t)ds_channel_named(ds_bench_outputs(bench), name));

    ds_basis_set(tree, ds_number(fmin(fmax(0, limits->min), limits->max)).text, "outputs.%s.centre",
                 name);
}

void ds_basis_add_output(const struct ds_basis *basis, struct ds_node *tree,
                         const struct ds_channel *output)
{
    static const char *const kept[] = {"limit", "min", "max", "slew", "safe", "sensor", "centre"};
    const struct ds_test *test = basis->test;
    int index = basis->same_rig ? ds_channel_named(&test->request.outputs, output->name) : -1;

    set_unit(tree, "outputs", output);
    if (index < 0) {
        centre_within_bench(basis->bench, tree, output->name);
        return;
    }

    struct ds_node *entry = ds_node_child(ds_node_child(tree, "outputs"), output->name);

    for (size_t i = 0; i < DS_COUNT(kept); i++)
        copy_child(entry, ds_node_child(ds_node_child(test->tree, "outputs"), output->name),
                   kept[i]);
    state_sensor(&test->plan, &test->plan.outputs[index].sensor, entry);
}

struct ds_test *ds_basis_build(const struct ds_basis *basis, struct ds_node *tree,
                               struct ds_error *error)
{
    const struct ds_bench *bench = basis->bench ? basis->bench : basis->test->bench;
    struct ds_test_options options = basis->test->options;
    struct ds_problems problems = {0};
    char *text = ds_allocated(ds_yaml_format(tree));
    char file[DS_NAME_SIZE];

    options.bench_text = bench ? ds_bench_text(bench) : NULL;
    ds_text_format(file, sizeof file, "(dsctl %s)", basis->command);

    struct ds_test *test = ds_test_parse(text, file, &options, &problems);

    if (!test && problems.count) {
        problems.items->file[0] = '\0';
        problems.items->line = 0;
    }
    if (!test)
        ds_error_set(error, "%s",
                     problems.count ? ds_problem_text(problems.items).text : "out of memory");
    ds_problems_clear(&problems);
    ds_node_destroy(tree);
    free(text);
    return test;
}
