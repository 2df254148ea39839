/* The feedback section. Its signal is declared in its turn; its sensors may be any signals. */
#include <math.h>

#include "setup/builder.h"

static const struct ds_param sensor_params[] = {
    {"sensor1", "The first acceleration: a sum of any signals.", 0, DS_PARAM_TEXT,
     .flags = DS_PARAM_OPTIONAL},
    {"sensor2", "The second acceleration.", 0, DS_PARAM_TEXT, .flags = DS_PARAM_OPTIONAL},
    {0},
};

void ds_list_feedback(const struct ds_reference *reference)
{
    ds_list(reference, "feedback", NULL,
            "The signal feedback.out: the sum over both sensors of kappa a + kappa_nl a^3, where a "
            "is the sensor one delay ago. U is its unit and X the sensor's. With a scale the gains "
            "are pure numbers.",
            sensor_params);
    ds_list(reference, "feedback", NULL, NULL, ds_destination_params);
    for (size_t i = 0; i < DS_SENSORS; i++)
        ds_list(reference, "feedback", NULL, NULL, ds_feedback_gain_params[i]);
    ds_list(reference, "feedback", NULL, NULL, ds_feedback_params);
    ds_list(reference, "feedback.scale", NULL,
            "With it, the output is m (kappa a + kappa_nl a^3 / (L w^2)^2), and tau is w x delay.",
            ds_feedback_scale_params);
}

void ds_begin_feedback(struct ds_builder *builder)
{
    struct ds_section *section = &builder->feedback;

    *section = ds_section_open(&builder->root, "feedback");
    builder->plan->feedback.port = -1;
    ds_begin_stage(builder, DS_STAGE_FEEDBACK);

    /* A change that only sets a gain has not made a feedback: its name is simply unknown. */
    if (section->node && !section->node->line && !ds_section_has(section, "sensor1") &&
        !ds_section_has(section, "sensor2"))
        section->node = NULL;
    if (!section->node)
        return;

    builder->plan->feedback.port = ds_read_destination(builder, section);
    ds_declare_signal(builder, section, "out",
                      (struct ds_traits){section->units.U, .unit_unknown = section->units_unknown});
}

static enum ds_stage known_after(enum ds_stage stage)
{
    if (stage <= DS_STAGE_EXCITATION)
        return DS_STAGE_EXCITATION;
    return stage <= DS_STAGE_MODEL ? DS_STAGE_MODEL : DS_STAGE_OUTPUTS;
}

static void read_scale(struct ds_section *section, const struct ds_feedback_plan *plan,
                       const struct ds_traits *sensors, struct ds_feedback_settings *settings)
{
    struct ds_section scale = ds_section_open(section, "scale");
    const struct ds_traits *sensor = &sensors[plan->law.used[0] ? 0 : 1];

    if (!scale.node)
        return;

    scale.units.X = sensor->unit;
    scale.units_unknown |= sensor->unit_unknown;
    ds_section_read(&scale, ds_feedback_scale_params, settings);
    ds_section_close(&scale);

    if (!sensors[0].unit_unknown && !sensors[1].unit_unknown &&
        !ds_unit_matches(sensors[0].unit, sensors[1].unit))
        ds_section_problem(&scale, NULL, "one scale cannot serve sensors in %s and in %s",
                           ds_unit_words(sensors[0].unit).text,
                           ds_unit_words(sensors[1].unit).text);
}

static void read_gains(struct ds_section *section, size_t index, const struct ds_traits *sensor,
                       struct ds_feedback_settings *settings)
{
    const struct ds_param *table = ds_feedback_gain_params[index];
    struct ds_unit_context units = section->units;
    bool units_unknown = section->units_unknown;
    bool present = ds_section_has(section, sensor_params[index].name);

    if (ds_section_has(section, "scale") || !present) {
        section->units = (struct ds_unit_context){0};
    } else {
        section->units.X = sensor->unit;
        section->units_unknown |= sensor->unit_unknown;
    }
    ds_section_read(section, table, settings);
    section->units = units;
    section->units_unknown = units_unknown;

    for (const struct ds_param *gain = table; !present && gain->name; gain++) {
        if (ds_param_number(gain, settings) != 0)
            ds_section_problem(section, gain->name, "this test has no feedback.%s to apply it to",
                               sensor_params[index].name);
    }
}

/* Gives the key that states the delay, or NULL after a problem. */
static const char *settle_delay(struct ds_section *section, struct ds_feedback_settings *settings)
{
    double w = 2 * M_PI * settings->frequency;

    if (ds_section_has(section, "tau") && !ds_section_has(section, "scale")) {
        ds_section_problem(section, "tau",
                           "has no meaning without feedback.scale; give delay, in s");
        return NULL;
    }
    if (ds_section_has(section, "tau")) {
        settings->delay = w > 0 ? settings->tau / w : 0;
        ds_section_derive(section, "delay", settings->delay);
        return w > 0 ? "tau" : NULL;
    }
    if (!ds_section_has(section, "delay")) {
        ds_section_problem(section, "delay", "missing; give delay in s, or tau with a scale");
        return NULL;
    }
    ds_section_derive(section, "tau", w > 0 ? w * settings->delay : NAN);
    return "delay";
}

/* The centred cubic must find its samples, also at the end of the model's step. */
static int least_delay(const struct ds_feedback_plan *plan)
{
    int least = 0;

    for (size_t i = 0; i < DS_SENSORS; i++) {
        enum ds_stage stage = plan->known_after[i];
        int needed = plan->port >= 0 ? 2 + (stage > DS_STAGE_MODEL) : stage > DS_STAGE_EXCITATION;

        if (plan->law.used[i] && needed > least)
            least = needed;
    }
    return least;
}

static void read_timing(struct ds_builder *builder, struct ds_feedback_settings *settings)
{
    struct ds_section *section = &builder->feedback;
    double period = builder->plan->period;
    int least = builder->test->options.ideal ? 0 : least_delay(&builder->plan->feedback);

    if (!ds_section_read(section, ds_feedback_params, settings))
        return;

    const char *key = settle_delay(section, settings);

    if (!key)
        return;

    settings->max_delay =
        ds_settle_max_delay(builder, section, key, settings->delay, settings->max_delay);
    if (ds_delay_ticks(settings->delay, period) < least)
        ds_section_problem(section, key,
                           "a delay of %g s is too short: this feedback needs at least %d tick%s, "
                           "%g s; lengthen it or raise loop.rate",
                           settings->delay, least, least > 1 ? "s" : "", least * period);
}

void ds_finish_feedback(struct ds_builder *builder)
{
    struct ds_section *section = &builder->feedback;
    struct ds_feedback_plan *plan = &builder->plan->feedback;
    struct ds_feedback_settings settings = {0};
    struct ds_traits sensors[DS_SENSORS];

    if (!section->node)
        return;

    for (size_t i = 0; i < DS_SENSORS; i++) {
        sensors[i] = ds_read_source(builder, section, &sensor_params[i], NULL, &plan->sensors[i]);
        plan->law.used[i] = ds_section_has(section, sensor_params[i].name);
        plan->known_after[i] = known_after(sensors[i].stage);
    }
    if (!plan->law.used[0] && !plan->law.used[1] && !section->malformed)
        ds_section_problem(section, "sensor1", "missing; name an acceleration, as in inputs.a");

    for (size_t i = 0; i < DS_SENSORS; i++)
        read_gains(section, i, &sensors[i], &settings);
    read_scale(section, plan, sensors, &settings);
    read_timing(builder, &settings);
    ds_section_close(section);
    ds_feedback_prepare(&settings, builder->plan->period, &plan->law);

    struct ds_path_delay *delay = &builder->test->delays[builder->test->delay_count++];

    *delay = ds_feedback_delay(builder);
    delay->added = settings.delay;
    delay->total += settings.delay;
}
