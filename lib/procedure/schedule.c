#include "procedure/schedule.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "config/section.h"
#include "config/yaml.h"
#include "procedure/change.h"
#include "procedure/schedule_keys.h"
#include "procedure/schedule_step.h"
#include "setup/changes.h"

bool ds_step_needs_test(const struct ds_step *step)
{
    return step->kind >= DS_STEP_RAMP && step->kind <= DS_STEP_KICK;
}

size_t ds_sweep_length(const struct ds_step *step)
{
    return (size_t)(step->back ? 2 * step->points - 1 : step->points);
}

double ds_sweep_value(const struct ds_step *step, size_t point)
{
    double last = step->points - 1;
    double part = (last - fabs((double)point - last)) / last;

    if (step->spacing == DS_SPACING_LOG)
        return ds_number_tidy(step->from * pow(step->to / step->from, part), 0);
    return ds_number_tidy(step->from * (1 - part) + step->to * part, step->to - step->from);
}

/* FNV-1a, over every key and text. */
static uint64_t hash(const struct ds_node *node, uint64_t sum)
{
    const char *texts[] = {node->key, node->text};

    for (size_t i = 0; i < DS_COUNT(texts); i++) {
        for (size_t at = 0; at <= strlen(texts[i]); at++)
            sum = (sum ^ (unsigned char)texts[i][at]) * 0x100000001b3;
    }
    for (const struct ds_node *child = node->first; child; child = child->next)
        sum = hash(child, sum);
    return sum;
}

static bool find_kind(const char *name, enum ds_step_kind *kind, struct ds_error *error)
{
    struct ds_nearest nearest = {.typed = name};
    char known[DS_TEXT_SIZE] = "";

    for (*kind = 0; *kind < DS_STEP_KINDS; (*kind)++) {
        if (ds_text_equal(name, ds_step_names[*kind]))
            return true;
        ds_nearest_offer(&nearest, ds_step_names[*kind]);
        ds_text_list(known, sizeof known, ds_step_names[*kind]);
    }
    return DS_FAIL(error, "there is no step '%s'; there are %s%s", name, known,
                   ds_nearest_hint(&nearest).text);
}

/* A step is a word, or a map with one key. */
static void read_step(struct ds_schedule_reading *reading, const struct ds_reader *reader,
                      struct ds_node *item)
{
    static const char *const shorthands[DS_STEP_KINDS] = {
        [DS_STEP_WAIT] = "duration", [DS_STEP_STEADY] = "signal", [DS_STEP_KICK] = "amplitude",
        [DS_STEP_MARK] = "text",     [DS_STEP_RECORD] = "name",
    };
    struct ds_step *step = &reading->schedule->steps[reading->schedule->count++];
    struct ds_section outer = ds_section_root(reader, item);
    bool single = item->kind == DS_NODE_MAP && item->first && !item->first->next;
    struct ds_error error = {"a step has one key, as in '- wait: 2 s'; begin the next with a dash"};

    *step = (struct ds_step){.line = item->line, .amplitude = NAN, .width = NAN};
    ds_text_format(step->key, sizeof step->key, "%016" PRIx64, hash(item, 0xcbf29ce484222325));
    if (!(single || item->kind == DS_NODE_SCALAR) ||
        !find_kind(single ? item->first->key : item->text, &step->kind, &error)) {
        ds_section_problem(&outer, NULL, "%s", error.message);
        return;
    }

    struct ds_section section =
        ds_section_open_short(&outer, ds_step_names[step->kind], shorthands[step->kind]);

    reading->testing |= ds_step_needs_test(step);
    reading->cautioned = false;
    ds_step_read(reading, &section, step);
}

static void read_steps(struct ds_schedule_reading *reading, const struct ds_reader *reader)
{
    struct ds_schedule *schedule = reading->schedule;
    struct ds_section root = ds_section_root(reader, schedule->tree);
    struct ds_node *list = ds_node_child(schedule->tree, "steps");
    size_t count = 0;
    int format = 0;

    if (!list || list->kind != DS_NODE_LIST || !list->first) {
        ds_section_problem(&root, "steps", "a plan has a list of steps, each after a dash");
        return;
    }
    ds_section_read(&root, ds_step_format_keys, &format);
    ds_section_accept(&root, "steps");
    ds_section_close(&root);

    for (const struct ds_node *item = list->first; item; item = item->next)
        count++;
    schedule->steps = calloc(count, sizeof *schedule->steps);
    if (!schedule->steps)
        ds_section_problem(&root, NULL, "out of memory");
    for (struct ds_node *item = list->first; schedule->steps && item; item = item->next)
        read_step(reading, reader, item);
}

struct ds_schedule *ds_schedule_parse(const char *text, const char *file,
                                      const struct ds_test *test, bool force,
                                      struct ds_problems *problems)
{
    size_t found_before = problems->found;
    struct ds_error error = {"out of memory"};
    struct ds_schedule_reading reading = {calloc(1, sizeof *reading.schedule),
                                          ds_change_live(test, NULL, 0, &error), .force = force};

    if (!reading.schedule || !reading.test)
        ds_problems_add(problems, file, 0, NULL, NULL, "%s", error.message);
    else if ((reading.schedule->tree = ds_yaml_parse(text, file, problems)))
        read_steps(&reading, &(struct ds_reader){.file = file, .problems = problems});

    ds_test_destroy(reading.test);
    if (problems->found == found_before)
        return reading.schedule;

    ds_schedule_destroy(reading.schedule);
    return NULL;
}

void ds_schedule_destroy(struct ds_schedule *schedule)
{
    if (!schedule)
        return;

    ds_node_destroy(schedule->tree);
    free(schedule->steps);
    free(schedule);
}
