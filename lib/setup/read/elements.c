/* A linear structure's nonlinear elements. */
#include <assert.h>

#include "setup/read/linear.h"

#define MAX_TYPES 16
#define PATH "model.elements.NAME, rig.specimen.elements.NAME"

enum {
    TYPE,
    BETWEEN
};

static const struct ds_param params[] = {
    [TYPE] = {"type", "The kind of element.", 0, .kind = DS_PARAM_TEXT},
    [BETWEEN] = {"between",
                 "Its two rows, or 'ground' and one. d is the second's motion less the first's.", 0,
                 .kind = DS_PARAM_LIST},
    {0},
};

static void name_types(const char *names[MAX_TYPES])
{
    for (size_t i = 0; ds_element_types[i]; i++)
        names[i] = ds_element_types[i]->name;
}

void ds_list_elements(const struct ds_reference *reference)
{
    const char *names[MAX_TYPES] = {0};

    name_types(names);
    ds_list_choice(
        reference, PATH,
        "Nonlinear elements of a linear structure, which add to its matrices. X is the "
        "unit of the deformation d, and U that of the force, whose signal is NAME_force.",
        params, names);
    for (const struct ds_element_type *const *type = ds_element_types; *type; type++)
        ds_list(reference, PATH, (*type)->name, (*type)->help, (*type)->params);
}

static void read_ends(struct ds_linear_reading *reading, struct ds_section *entry,
                      struct ds_element *element)
{
    struct ds_row_list ends = {0};
    size_t turning = 0;
    size_t moving = 0;

    ds_read_rows(reading, entry, &params[BETWEEN], &ends);
    entry->units_unknown = reading->failed;
    if (reading->failed)
        return;

    for (size_t k = 0; k < ends.count; k++) {
        moving += ends.at[k] != DS_GROUND;
        turning += ends.at[k] != DS_GROUND && reading->rotations[ends.at[k]];
    }
    if (ends.count != 2)
        DS_REFUSE(reading, entry, "between", "give two ends, as in [1, 2] or [ground, 1]");
    else if (turning && turning != moving)
        DS_REFUSE(reading, entry, "between", "one of these is a rotation, and the other is not");

    memcpy(element->ends, ends.at, sizeof element->ends);
    element->turns = turning;
}

static void read_element(struct ds_linear_reading *reading, struct ds_section *entry,
                         struct ds_element *element)
{
    const char *names[MAX_TYPES] = {0};

    name_types(names);

    int index = ds_read_choice(entry, &params[TYPE], names);

    reading->failed |= index < 0;
    if (index < 0)
        return;

    element->type = ds_element_types[index];
    assert(element->type->settings_size <= sizeof element->settings);
    if (!ds_text_format(element->signal, sizeof element->signal, "%s_force", entry->node->key))
        DS_REFUSE(reading, entry, NULL, "the name is too long for that of its signal, NAME_force");

    read_ends(reading, entry, element);
    entry->units.X = ds_unit_of(element->turns ? "rad" : "m", NULL);
    entry->units.U = ds_unit_load(entry->units.X);
    reading->failed |= !ds_section_read(entry, element->type->params, &element->settings);
    ds_section_close(entry);
}

void ds_read_elements(struct ds_linear_reading *reading)
{
    struct ds_assembly *assembly = &reading->assembly;
    struct ds_section section = ds_section_open(reading->section, "elements");
    struct ds_section entry = {0};

    while (
        ds_section_next(&section, NULL, &entry) &&
        ds_check_room(&entry, assembly->element_count, DS_MAX_ELEMENTS, "elements in a structure"))
        read_element(reading, &entry, &assembly->elements[assembly->element_count++]);
}
