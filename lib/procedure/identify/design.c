/* What to drive, what to measure, over which band and how hard. */
#include <math.h>

#include "procedure/identify/identify.h"
#include "setup/builder.h"
#include "stability/gaps.h"

#define MOST_SHARE 0.05     /* of the room between an output's centre and its nearer limit */
#define MOST_METRES 2e-3    /* however long the stroke */
#define POSITION_SHARE 0.2  /* of the most: a position moves this far at least, against friction */
#define CORNER 10.0         /* Hz; above it a position's amplitude falls with the square */
#define CONVERTER_STEPS 100 /* in the least amplitude */
#define CARD_BITS 16

#define FITTED_FROM 1.0     /* Hz */
#define TABULATED_FROM 0.25 /* Hz */
#define USUAL_TO 90.0       /* Hz */
#define LOWEST 1e-3         /* Hz */
#define USUAL_RATE_SHARE 0.125
#define MOST_RATE_SHARE 0.4
#define FITTED_DENSITY 3 /* points an octave */
#define TABULATED_DENSITY 6
#define LEAST_POINTS 5

static size_t link_signal(const struct ds_plan *plan, size_t link)
{
    return plan->first[DS_STAGE_TRANSFER] + link;
}

static bool choose_output(const struct ds_test *test, const char *name,
                          struct ds_identify_design *design, struct ds_error *error)
{
    const struct ds_channels *outputs = &test->request.outputs;
    char names[DS_TEXT_SIZE] = "";
    size_t linked = 0;

    if (outputs->count == 0)
        return DS_FAIL(error, "this test has no output, so there is no actuator to identify");
    if (name) {
        int index = ds_find_channel(outputs, ds_output_name(name), "test's outputs", error);

        design->output = (size_t)index;
        return index >= 0;
    }

    for (size_t i = 0; i < outputs->count; i++) {
        ds_text_list(names, sizeof names, outputs->at[i].name);
        for (size_t link = 0; link < ds_plan_count(&test->plan, DS_STAGE_TRANSFER); link++) {
            if (ds_reaches_output(&test->plan, link_signal(&test->plan, link), i)) {
                design->output = i;
                linked++;
            }
        }
    }
    return outputs->count == 1 || linked == 1 ||
           DS_FAIL(error, "it drives one output at a time; choose one with --output: %s", names);
}

static void find_link(const struct ds_test *test, struct ds_identify_design *design)
{
    const struct ds_plan *plan = &test->plan;
    const struct ds_node *links = ds_tree_find(test->tree, "transfer.links");
    size_t index = 0;

    design->link = -1;
    design->unit = test->request.outputs.at[design->output].unit;
    for (const struct ds_node *link = links ? links->first : NULL; link; link = link->next) {
        if (ds_reaches_output(plan, link_signal(plan, index), design->output)) {
            design->link = (int)index;
            design->unit = ds_unit_of(plan->signals[link_signal(plan, index)].unit.text, NULL);
            ds_text_copy(design->link_name, sizeof design->link_name, link->key);
            return;
        }
        index++;
    }
}

static struct ds_identify_channel channel_of(const struct ds_plan *plan, size_t signal)
{
    struct ds_identify_channel channel = {
        .unit = ds_unit_of(plan->signals[signal].unit.text, NULL),
        .source = {1, {{signal, 1}}},
        .input = signal < ds_plan_count(plan, DS_STAGE_INPUTS) ? (int)signal : -1};

    ds_text_copy(channel.name, sizeof channel.name, plan->signals[signal].name);
    return channel;
}

/* A filter's lag is not the actuator's, so this goes back to what the filter reads. */
static struct ds_term unfiltered(const struct ds_plan *plan, struct ds_term term)
{
    while (term.signal >= plan->first[DS_STAGE_PRE]) {
        const struct ds_block_plan *block = &plan->blocks[term.signal - plan->first[DS_STAGE_PRE]];

        if (!block->type->lag || block->source.count != 1)
            break;
        term = (struct ds_term){block->source.terms[0].signal,
                                block->source.terms[0].weight * term.weight};
    }
    return term;
}

/* The input that the rig section ties to what this output's actuator makes, or -1. */
static int described_sensor(const struct ds_test *test, size_t output)
{
    int index = ds_rig_actuator_of(&test->rig, (int)output);

    for (size_t i = 0; index >= 0 && i < test->rig.sensor_count; i++) {
        int made = test->rig.actuators[index].makes_force ? DS_RIG_FORCE : DS_RIG_POSITION;

        if (test->rig.sensors[i].signal == DS_RIG_EACH * index + made)
            return (int)i;
    }
    return -1;
}

static int link_position(const struct ds_test *test, const struct ds_identify_design *design)
{
    char path[DS_PATH_SIZE];

    ds_text_format(path, sizeof path, "transfer.links.%s.position", design->link_name);

    const struct ds_node *node = design->link < 0 ? NULL : ds_tree_find(test->tree, path);

    return node ? ds_plan_find_signal(&test->plan, node->text) : -1;
}

/* Puts it first among the channels. False if the test names none. */
static bool find_follower(const struct ds_test *test, struct ds_identify_design *design)
{
    const struct ds_plan *plan = &test->plan;
    const struct ds_source *sensor = &plan->outputs[design->output].sensor;
    struct ds_unit unit = test->request.outputs.at[design->output].unit;
    struct ds_identify_channel *channel = design->channels;
    int position = link_position(test, design);
    int described = described_sensor(test, design->output);

    if (position >= 0 || sensor->count == 1) {
        struct ds_term term = unfiltered(plan, position >= 0 ? (struct ds_term){(size_t)position, 1}
                                                             : sensor->terms[0]);

        *channel = channel_of(plan, term.signal);
        design->scale = position >= 0 || ds_unit_matches(unit, design->unit) ? term.weight : NAN;
    } else if (sensor->count) {
        *channel = (struct ds_identify_channel){"the output's sensor", unit, *sensor, .input = -1};
        design->scale = ds_unit_matches(unit, design->unit) ? 1 : NAN;
    } else if (described >= 0) {
        *channel = channel_of(plan, (size_t)described);
        design->scale = ds_unit_matches(channel->unit, design->unit) ? 1 : NAN;
    } else {
        return false;
    }

    bool is_described = described >= 0 && channel->input == described;

    design->is_actuator = sensor->count || is_described;
    design->stairs =
        is_described && test->rig.sensors[described].signal % DS_RIG_EACH == DS_RIG_FORCE;
    return true;
}

static bool mark_named(const struct ds_test *test, const struct ds_identify_request *request,
                       bool *wanted, struct ds_error *error)
{
    for (size_t i = 0; i < request->input_count; i++) {
        const char *name = request->inputs[i];
        int index = ds_find_channel(
            &test->request.inputs, name + (ds_text_starts(name, "inputs.") ? strlen("inputs.") : 0),
            "test's inputs", error);

        if (index < 0)
            return false;
        wanted[index] = true;
    }
    return true;
}

/* Without a specimen in the file, the analysis needs the responses of the loop's inputs. */
static bool choose_channels(const struct ds_test *test, const struct ds_identify_request *request,
                            struct ds_identify_design *design, struct ds_error *error)
{
    size_t inputs = test->request.inputs.count;
    bool wanted[DS_MAX_SIGNALS] = {false};
    bool follows = find_follower(test, design);
    int own = follows ? design->channels[0].input : -1;

    if (inputs == 0)
        return DS_FAIL(error, "this test has no input, so nothing can be measured");
    if (!mark_named(test, request, wanted, error))
        return false;
    if (request->input_count)
        follows = own >= 0 && wanted[own];
    else if (!follows || !test->rig.specimen)
        ds_gaps_mark_used(&test->plan, wanted);

    bool all = !follows && !memchr(wanted, true, inputs);

    design->follower = follows ? 0 : -1;
    design->channel_count = follows;
    for (size_t i = 0; i < inputs; i++) {
        if (follows && (int)i == own) {
            design->channels[0].tabulated = wanted[i] && request->input_count != 1;
        } else if (wanted[i] || all) {
            if (design->channel_count == DS_IDENTIFY_CHANNELS)
                return DS_FAIL(error,
                               "it measures at most %d inputs at a time; choose them with "
                               "--input",
                               DS_IDENTIFY_CHANNELS);
            design->channels[design->channel_count] = channel_of(&test->plan, i);
            design->channels[design->channel_count++].tabulated = true;
        }
    }
    return true;
}

bool ds_identify_tabulates(const struct ds_identify_design *design)
{
    /* Only the first can be anything else. */
    return design->channels[design->channel_count - 1].tabulated;
}

static bool choose_band(const struct ds_test *test, const struct ds_identify_request *request,
                        struct ds_identify_design *design, struct ds_error *error)
{
    const struct ds_setting *stated = ds_catalog_find(&test->catalog, "feedback.scale.frequency");
    double scale = design->follower < 0 && stated ? stated->number : 0;
    double top = fmin(USUAL_TO, USUAL_RATE_SHARE * test->loop.rate);

    design->to = scale > 0 ? fmin(top, 10 * scale) : top;
    design->from = scale > 0              ? fmin(scale / 4, design->to / 10)
                   : design->follower < 0 ? TABULATED_FROM
                                          : FITTED_FROM;
    if (request->to > 0) {
        design->from = request->from;
        design->to = request->to;
    }
    if (design->from < LOWEST || design->to > MOST_RATE_SHARE * test->loop.rate)
        return DS_FAIL(error, "at this rate the band must lie within %g to %g Hz", LOWEST,
                       MOST_RATE_SHARE * test->loop.rate);
    if (design->follower >= 0 && design->to < 2 * design->from)
        return DS_FAIL(error, "fitting the actuator needs a band of an octave or more");

    double density = ds_identify_tabulates(design) ? TABULATED_DENSITY : FITTED_DENSITY;

    design->count = request->count ? request->count
                                   : (size_t)fmax(2 * LEAST_POINTS,
                                                  1 + density * log2(design->to / design->from));
    return (design->count >= LEAST_POINTS && design->count <= DS_IDENTIFY_POINTS) ||
           DS_FAIL(error, "--count must be from %d to %d", LEAST_POINTS, DS_IDENTIFY_POINTS);
}

/* What the output makes of a unit of the sine, at rest. NaN if blocks change its unit. */
static double output_weight(const struct ds_test *test, const struct ds_identify_design *design)
{
    const struct ds_source *source = &test->plan.outputs[design->output].source;

    for (size_t i = 0; design->link >= 0 && i < source->count; i++) {
        if (source->terms[i].signal == link_signal(&test->plan, (size_t)design->link))
            return fabs(source->terms[i].weight);
    }
    return ds_unit_matches(design->unit, test->request.outputs.at[design->output].unit) ? 1 : NAN;
}

/* Of the output's converter; 0 for an ideal one. */
static double converter_step(const struct ds_test *test, size_t output)
{
    int index = ds_rig_actuator_of(&test->rig, (int)output);
    const struct ds_converter *converter = &test->rig.actuators[index < 0 ? 0 : index].converter;
    const struct ds_limits *limits = &test->plan.outputs[output].limits;

    if (index >= 0 && converter->bits)
        return ldexp(2 * converter->range, -converter->bits);
    return test->backend->hardware ? ldexp(limits->max - limits->min, -CARD_BITS) : 0;
}

static bool parse_positive(const char *option, const char *text, struct ds_unit unit, double *value,
                           struct ds_error *error)
{
    if (!text || (ds_quantity_parse(text, unit, value, error) &&
                  (*value > 0 || DS_FAIL(error, "it must be above zero"))))
        return true;

    ds_error_prefix(error, "%s %s", option, text);
    return false;
}

static bool choose_amplitude(const struct ds_test *test, const struct ds_identify_request *request,
                             struct ds_identify_design *design, struct ds_error *error)
{
    const struct ds_output_plan *output = &test->plan.outputs[design->output];
    const char *name = test->request.outputs.at[design->output].name;
    double weight = output_weight(test, design);
    double room = fmin(output->limits.max - output->centre, output->centre - output->limits.min);
    bool position = ds_unit_is_position(design->unit) || output->sensor.count;
    double usual = MOST_SHARE * room / weight;

    if (!(room > 0))
        return DS_FAIL(error,
                       "outputs.%s has its centre on a limit, so a sine does not fit; set "
                       "outputs.%s.centre inside its range",
                       name, name);
    if (!isfinite(usual) && !request->amplitude)
        return DS_FAIL(error,
                       "the limits of outputs.%s do not tell how far link %s may move; give "
                       "--amplitude, in %s",
                       name, design->link_name, ds_unit_words(design->unit).text);
    if (isfinite(usual) && position && design->unit.m == 1)
        usual = fmin(usual, MOST_METRES);

    design->most = usual;
    if (!parse_positive("--amplitude", request->amplitude, design->unit, &design->most, error))
        return false;
    if (design->most * weight > room)
        return DS_FAIL(error, "--amplitude %s: outputs.%s has room for only %g %s",
                       request->amplitude, name, room / weight, ds_unit_text(design->unit).text);

    double steps = CONVERTER_STEPS * converter_step(test, design->output) / weight;

    design->least = request->amplitude
                        ? design->most
                        : fmin(usual, fmax(steps, position ? POSITION_SHARE * usual : 0));
    design->acceleration =
        position ? (isfinite(usual) ? usual : design->most) * pow(2 * M_PI * CORNER, 2) : INFINITY;
    return parse_positive("--acceleration", request->acceleration, ds_unit_rate(design->unit, 2),
                          &design->acceleration, error);
}

bool ds_identify_design(const struct ds_test *test, const struct ds_identify_request *request,
                        struct ds_identify_design *design, struct ds_error *error)
{
    *design = (struct ds_identify_design){0};
    if (!choose_output(test, request->output, design, error))
        return false;

    find_link(test, design);
    return choose_channels(test, request, design, error) &&
           choose_band(test, request, design, error) &&
           choose_amplitude(test, request, design, error);
}
