/* A link's compensator and indicators, and the signals that they give. */
#include <math.h>

#include "setup/builder.h"

static const struct {
    const char *name, *unit;
} signals[DS_WEIGHTS + DS_INDICATORS] = {
    {"a0", NULL},
    {"a1", "s"},
    {"a2", "s2"},
    {"delay", "s"},
    {"amplitude_ratio", NULL},
    {"tracking_error", NULL},
    {"energy_error", "J"},
    {"energy_ratio", NULL},
};

void ds_list_compensation(const struct ds_reference *reference)
{
    ds_list(
        reference, "transfer.links.NAME.compensator", NULL,
        "Makes up for the actuator's lag. 'compensator: none' is short for its type. With a "
        "position, the signals transfer.NAME.a0, .a1 and .a2 are the weights in force. U is the "
        "unit of the port's motion.",
        ds_compensator_params);
    ds_list(reference, "transfer.links.NAME.compensator", NULL, NULL, ds_adaptation_params);
    ds_list(reference, "transfer.links.NAME.indicators", NULL,
            "The signals transfer.NAME.delay, .amplitude_ratio, .tracking_error, .energy_error and "
            ".energy_ratio, for a link with a position. 'indicators: true' turns them on.",
            ds_indicator_params);
}

static void read_compensator(struct ds_builder *builder, struct ds_section *entry, size_t index)
{
    struct ds_compensator *compensator = &builder->plan->links[index].law.compensator;
    struct ds_section *section = &builder->links[index].compensator;
    struct ds_error error;

    *section = ds_section_open_short(entry, "compensator", "type");

    bool read = ds_section_read(section, ds_compensator_params, compensator);

    read &= ds_section_read(section, ds_adaptation_params, &compensator->adaptation);
    ds_section_close(section);
    if (!read)
        *compensator = (struct ds_compensator){.type = DS_COMPENSATOR_NONE, .a0 = 1};

    if (!ds_section_has(section, "lead")) {
        compensator->lead = compensator->a1 / compensator->a0;
        ds_section_derive(section, "lead", compensator->lead);
    }
    if (!ds_compensator_prepare(compensator, builder->plan->period, &error))
        ds_section_problem(section, NULL, "%s", error.message);
    if (compensator->type == DS_COMPENSATOR_ADAPTIVE && !ds_section_has(entry, "position"))
        ds_section_problem(section, "type", "needs the link's position, from which it learns");
    compensator->adaptation.frozen = builder->test->options.analysed;
}

void ds_read_compensation(struct ds_builder *builder, struct ds_section *entry, size_t index)
{
    struct ds_indicator_settings *indicators = &builder->plan->links[index].law.indicators;

    read_compensator(builder, entry, index);

    struct ds_section section = ds_section_open_short(entry, "indicators", "enabled");

    if (section.node)
        ds_section_read(&section, ds_indicator_params, indicators);
    if (indicators->enabled && !ds_section_has(entry, "position"))
        ds_section_problem(&section, NULL, "they need the link's position");
    ds_section_close(&section);
}

void ds_declare_indicators(struct ds_builder *builder)
{
    const struct ds_test_options *options = &builder->test->options;

    ds_begin_stage(builder, DS_STAGE_INDICATORS);
    for (size_t i = 0; i < ds_plan_count(builder->plan, DS_STAGE_TRANSFER); i++) {
        struct ds_link_plan *link = &builder->plan->links[i];
        size_t count = link->law.indicators.enabled ? DS_COUNT(signals)
                       : link->position.count       ? DS_WEIGHTS
                                                    : 0;
        char name[DS_PATH_SIZE];

        link->report = builder->signal_count;
        link->reports = count && !options->analysed && !options->coupled;
        for (size_t j = 0; j < count; j++) {
            ds_text_format(name, sizeof name, "%s.%s", builder->links[i].name, signals[j].name);
            ds_declare_signal(
                builder, &builder->transfer, name,
                (struct ds_traits){ds_unit_of(signals[j].unit, NULL), .unfaded = true});
        }
    }
}

/* Kinetic, and potential by Simpson's rule on the way from the origin: exact for a cubic spring. */
static double initial_energy(const struct ds_model_plan *model)
{
    const struct ds_structure *structure = model->body->structure;
    const double still[DS_MAX_STATE] = {0};
    double kinetic = 0;
    double potential = 0;

    for (int point = 0; point <= 2; point++) {
        double q[DS_MAX_COORDINATES];
        struct ds_terms terms;

        for (size_t i = 0; i < structure->size; i++)
            q[i] = point / 2.0 * model->q[i];
        structure->ops->dynamics(structure, &(struct ds_motion){.q = q, .v = still, .z = still},
                                 &terms);
        for (size_t i = 0; i < structure->size; i++)
            potential += (point == 1 ? 4 : 1) * terms.f[i] * model->q[i] / 6;
    }
    for (size_t i = 0; i < structure->size; i++) {
        for (size_t j = 0; j < structure->size; j++)
            kinetic += model->v[i] * structure->mass[i][j] * model->v[j] / 2;
    }
    return kinetic + fabs(potential);
}

void ds_finish_compensation(struct ds_builder *builder, size_t index)
{
    struct ds_plan *plan = builder->plan;
    struct ds_link_plan *link = &plan->links[index];
    struct ds_section *section = &builder->links[index].compensator;
    double lag = builder->test->delays[index].sampling + ds_source_lag(plan, &link->force) -
                 ds_source_lag(plan, &link->position);

    lag = fmin(fmax(lag, -DS_MAX_LEAD), DS_MAX_LEAD);
    link->law.force_lag = fmax(lag, 0) / plan->period;
    if (!ds_section_has(section, "extra_lead")) {
        lag = fmin(lag + ds_compensator_notch_lag(&link->law.compensator), DS_MAX_LEAD);
        link->law.compensator.adaptation.extra_lead = lag;
        ds_section_derive(section, "extra_lead", lag);
    }
    if (link->law.indicators.enabled && plan->model.body)
        link->law.indicators.initial_energy = initial_energy(&plan->model);
}
