/* An excitation of the type record: its file, and what the file leaves open. */
#include <math.h>
#include <stdlib.h>

#include "setup/read/data.h"

#define THIN_SEED 2
#define SAME 1e-4       /* relative: a file's step is rounded */
#define SOURCE_TAIL 0.5 /* s; it may move an actuator, which must not be slammed */

enum {
    FILE_KEY,
    COLUMN,
    VARIABLE,
    STEP,
    UNIT
};

const struct ds_param ds_record_params[] = {
    [FILE_KEY] = {"file", "The record. A path counts from the test's folder.", 0,
                  .kind = DS_PARAM_TEXT},
    [COLUMN] = {"column", "Of a table: a heading, a number from 1, or all for row after row.", 0,
                DS_PARAM_TEXT, .flags = DS_PARAM_OPTIONAL},
    [VARIABLE] = {"variable", "Of a MATLAB file that holds several.", 0, DS_PARAM_TEXT,
                  .flags = DS_PARAM_OPTIONAL},
    [STEP] = {"step", "The time between its samples, unless the file gives it.", 0, .unit = "s",
              .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    [UNIT] = {"unit", "Of the file's numbers, such as g, cm/s2 or m/s2, unless the file gives it.",
              0, DS_PARAM_TEXT, .flags = DS_PARAM_OPTIONAL},
    {0},
};

struct reading {
    struct ds_builder *builder;
    struct ds_section *entry;
    const struct ds_record *record;
};

struct measure {
    struct ds_unit unit;
    double size; /* in SI */
};

static bool parse_measure(const char *text, struct measure *measure, struct ds_error *error)
{
    char one[DS_TEXT_SIZE];

    if (!ds_unit_parse(text, &measure->unit, &measure->size, error))
        return false;
    if (!ds_unit_matches(measure->unit, ds_unit_of("kg", NULL)))
        return true;

    /* No record is one of masses. */
    measure->unit = ds_unit_of("m/s2", NULL);
    ds_text_format(one, sizeof one, "1 %s", text);
    return ds_quantity_parse(one, measure->unit, &measure->size, error);
}

static void drop(const struct reading *reading, int row)
{
    const char *key = ds_record_params[row].name;

    ds_section_derive(reading->entry, key, NAN);
    ds_tree_remove(reading->entry->node, key);
}

/* What a test says of its own file gives way to what another, put in its place, says of itself. */
static bool overrule(const struct reading *reading, int row, const char *stated)
{
    const struct ds_node *map = reading->entry->node;
    const char *key = ds_record_params[row].name;

    if (ds_node_child(map, key)->line && !ds_node_child(map, "file")->line) {
        drop(reading, row);
        return true;
    }
    ds_section_problem(reading->entry, key, "the file states %s; remove this key", stated);
    reading->builder->test->unread_files++;
    return false;
}

static bool settle_step(const struct reading *reading, double *step)
{
    double own = reading->record->step;
    char stated[DS_NAME_SIZE];

    if (isnan(own) && *step == 0)
        ds_section_problem(reading->entry, "step",
                           "missing; the file does not give the time between its samples, so give "
                           "it here, as in 0.02 s");
    if (isnan(own))
        return *step > 0;

    ds_text_format(stated, sizeof stated, "%g s", own);
    if (*step > 0 && fabs(*step - own) > SAME * own && !overrule(reading, STEP, stated))
        return false;
    if (!ds_section_has(reading->entry, "step"))
        ds_section_derive(reading->entry, "step", own);
    *step = own;
    return true;
}

static bool settle_unit(const struct reading *reading, const char *text, struct measure *measure)
{
    const char *stated = reading->record->unit;
    struct measure given = {0};
    struct ds_error error = {"missing; the file does not give the unit of its numbers, so give it "
                             "here, as in g, cm/s2 or m/s2"};

    if (text ? !parse_measure(text, &given, &error) : !*stated) {
        ds_section_problem(reading->entry, "unit", "%s", error.message);
        return false;
    }
    *measure = given;
    if (*stated && !parse_measure(stated, measure, &error)) {
        ds_section_problem(reading->entry, "file", "its unit: %s", error.message);
        return false;
    }
    return !text ||
           (ds_unit_matches(given.unit, measure->unit) &&
            fabs(given.size - measure->size) <= SAME * given.size) ||
           overrule(reading, UNIT, stated);
}

/* A copy holds the one column that was chosen, so those keys end with the reading. */
static bool end_choice(const struct reading *reading, int row, bool is_copy)
{
    const char *key = ds_record_params[row].name;

    if (!is_copy || !ds_section_has(reading->entry, key)) {
        drop(reading, row);
        return true;
    }
    ds_section_problem(reading->entry, key,
                       "the record is a copy of one column; choose from the original, with "
                       "'dsctl load' on a daemon");
    reading->builder->test->unread_files++;
    return false;
}

static bool fit_to_loop(const struct ds_builder *builder, const struct ds_data *data,
                        struct ds_wave *wave)
{
    double steps[] = {wave->samples.step, wave->period};

    if (!ds_samples_are_too_fine(&wave->samples, wave->period) || builder->test->options.gathering)
        return true;

    uint64_t key = ds_digest(data->digest + THIN_SEED, steps, sizeof steps);
    const struct ds_samples *thin = ds_find_shared(builder, key);
    struct ds_samples *fresh = thin ? NULL : ds_samples_thin(&wave->samples, wave->period);

    if (!thin && !(fresh && ds_keep_shared(builder, key, fresh, free)))
        return false;

    wave->samples = thin ? *thin : *fresh;
    return true;
}

/* Its key `unit` is the file's, so this differs from ds_read_destination. */
static int read_port(const struct ds_builder *builder, struct ds_section *entry)
{
    const struct ds_body *body = builder->plan->model.body;
    int port = ds_read_port(entry, ds_destination_params, body ? body->structure : NULL);

    entry->units_unknown = port < 0;
    if (body && port >= 0)
        entry->units.U = ds_unit_load(ds_unit_of(body->structure->ports[port].unit, NULL));
    else if (ds_section_has(entry, "port") && !body && !builder->model_failed)
        ds_section_problem(entry, "port",
                           "the test has no model; name this signal in an output's source instead");
    return port;
}

static bool check_dimension(struct ds_section *entry, int port, struct ds_unit unit)
{
    if (port >= 0 && !ds_unit_matches(unit, entry->units.U)) {
        ds_section_problem(entry, "port", "it takes %s, but the record is in units of %s",
                           ds_unit_words(entry->units.U).text, ds_unit_words(unit).text);
        return false;
    }
    if (!ds_section_has(entry, "port")) {
        entry->units.U = unit;
        entry->units_unknown = false;
    }
    return true;
}

bool ds_read_record_wave(struct ds_builder *builder, struct ds_section *entry,
                         struct ds_wave_plan *plan)
{
    struct ds_import_hints hints = {.column = ds_read_text(entry, &ds_record_params[COLUMN]),
                                    .variable = ds_read_text(entry, &ds_record_params[VARIABLE])};
    bool sound = ds_section_read_as(entry, "step", &ds_record_params[STEP], &hints.step);
    const char *unit = ds_read_text(entry, &ds_record_params[UNIT]);
    const struct ds_data *data = ds_read_record(builder, entry, &ds_record_params[FILE_KEY], hints);

    plan->port = read_port(builder, entry);
    if (!data || !sound)
        return false;

    struct reading reading = {builder, entry, &data->record};
    const char *file = ds_node_child(entry->node, "file")->text;
    bool is_copy = strstr(file, data->name) != NULL;
    struct measure measure;

    sound &= end_choice(&reading, COLUMN, is_copy);
    sound &= end_choice(&reading, VARIABLE, is_copy);
    sound &= settle_step(&reading, &hints.step);
    if (!settle_unit(&reading, unit, &measure) ||
        !check_dimension(entry, plan->port, measure.unit) || !sound)
        return false;

    plan->wave.samples = (struct ds_samples){data->record.values, data->record.count, hints.step};
    plan->wave.gain = measure.size;
    plan->wave.tail = fmax(hints.step, plan->port < 0 ? SOURCE_TAIL : plan->wave.period);
    if (fit_to_loop(builder, data, &plan->wave))
        return true;

    ds_section_problem(entry, "file", "out of memory");
    return false;
}
