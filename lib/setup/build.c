/* The order in which a test's sections are read, and small things that all their readers need. */
#include <math.h>
#include <stdlib.h>

#include "setup/read/data.h"
#include "setup/reference.h"

#define DEFAULT_MAX_DELAY 1.0 /* s */

static void read_sections(struct ds_builder *builder)
{
    ds_read_loop(builder);
    ds_read_model(builder);

    ds_read_inputs(builder);
    ds_read_blocks(builder, DS_STAGE_PRE);
    ds_read_excitation(builder);
    ds_begin_feedback(builder);
    ds_declare_model(builder);
    ds_begin_transfer(builder);
    ds_declare_indicators(builder);
    ds_read_blocks(builder, DS_STAGE_POST);
    ds_read_outputs(builder);
    ds_begin_stage(builder, DS_STAGES);

    ds_read_trips(builder);
    ds_read_rig(builder);
    ds_finish_transfer(builder);
    ds_finish_feedback(builder);
    ds_finish_outputs(builder);
    ds_check_log(builder);
    ds_section_close(&builder->root);

    if (builder->signal_count == 0 && !builder->root.reader->problems->found)
        ds_section_problem(&builder->root, NULL,
                           "the file describes no test: it has no model, "
                           "inputs, excitation or outputs");
}

void ds_build(struct ds_test *test, const struct ds_test *previous, struct ds_problems *problems)
{
    struct ds_reader reader = {test->file, problems, &test->catalog};
    struct ds_builder builder = {.test = test,
                                 .previous = previous,
                                 .plan = &test->plan,
                                 .root = ds_section_root(&reader, test->tree)};

    read_sections(&builder);
    ds_name_copies(test, problems);
    test->request.period = test->plan.period;
    test->request.bench = test->bench;
    test->request.rig = &test->rig;
}

void ds_setup_reference(const struct ds_reference *reference)
{
    ds_list_loop(reference);
    ds_list_channels(reference);
    ds_list_following(reference);
    ds_list_blocks(reference);
    ds_list_excitation(reference);
    ds_list_feedback(reference);
    ds_list_structures(reference);
    ds_list_transfer(reference);
    ds_list_compensation(reference);
    ds_list_trips(reference);
    ds_list_rig(reference);
    ds_list_responses(reference);
}

const char *ds_read_text(struct ds_section *section, const struct ds_param *param)
{
    const char *text = NULL;

    ds_section_read_as(section, param->name, param, (void *)&text);
    return text;
}

int ds_read_choice(struct ds_section *section, const struct ds_param *param,
                   const char *const *names)
{
    const struct ds_param choice = {.kind = DS_PARAM_CHOICE, .choices = names};
    char allowed[DS_TEXT_SIZE];
    struct ds_error error;
    int index = -1;

    if (!ds_section_has(section, param->name) && !param->fallback &&
        !(param->flags & DS_PARAM_OPTIONAL) && !section->malformed) {
        ds_param_describe(&choice, "", allowed, sizeof allowed);
        ds_section_accept(section, param->name);
        ds_section_problem(section, param->name, "missing; give %s", allowed);
        return -1;
    }

    const char *text = ds_read_text(section, param);

    ds_section_offer(section, param->name, names);
    if (text && !ds_param_parse(&choice, (struct ds_unit){0}, text, &index, &error))
        ds_section_problem(section, param->name, "%s", error.message);
    return index;
}

void ds_list_choice(const struct ds_reference *reference, const char *path, const char *help,
                    const struct ds_param *table, const char *const *names)
{
    struct ds_param first[2] = {table[0]};

    first[0].kind = DS_PARAM_CHOICE;
    first[0].choices = names;
    ds_list(reference, path, NULL, help, first);
    ds_list(reference, path, NULL, NULL, table + 1);
}

bool ds_check_room(const struct ds_section *section, size_t count, size_t limit, const char *what)
{
    if (count >= limit)
        ds_section_problem(section, NULL, "a test may have at most %zu %s", limit, what);
    return count < limit;
}

double ds_settle_max_delay(const struct ds_builder *builder, struct ds_section *section,
                           const char *delay_key, double delay, double stated)
{
    double period = builder->plan->period;
    double room = DS_DELAY_MAX_TICKS * period;

    if (builder->test->options.analysed)
        return fmin(fmax(delay, 0), room);

    if (stated == 0) {
        stated = fmin(fmax(DEFAULT_MAX_DELAY, 2 * delay), room);
        ds_section_pin(section, "max_delay", stated);
    }

    if (stated > room || delay > room)
        ds_section_problem(section, stated > room ? "max_delay" : delay_key,
                           "a delay line holds at most %d ticks, %g s at this rate",
                           DS_DELAY_MAX_TICKS, room);
    else if (ds_delay_ticks(delay, period) > ds_delay_ticks(stated, period) + 1e-6)
        ds_section_problem(
            section, delay_key,
            "a delay of %g s is longer than %s.max_delay, %g s; raise that while idle", delay,
            section->path, stated);
    return stated;
}
