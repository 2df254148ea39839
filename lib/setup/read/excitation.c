/* The excitation section. */
#include "setup/read/data.h"

#define MAX_TYPES 32

static const struct ds_param type_params[] = {
    {"type", "The waveform.", 0, .kind = DS_PARAM_TEXT},
    {0},
};

static void name_types(const char *names[MAX_TYPES])
{
    for (size_t i = 0; ds_wave_types[i]; i++)
        names[i] = ds_wave_types[i]->name;
}

void ds_list_excitation(const struct ds_reference *reference)
{
    const char *path = "excitation.NAME";
    const char *names[MAX_TYPES] = {0};

    name_types(names);
    ds_list_choice(
        reference, path,
        "The signal excitation.NAME, in the test's time, which begins with the fade in. U is "
        "its unit.",
        type_params, names);
    ds_list(reference, path, NULL, NULL, ds_destination_params);
    ds_list(reference, path, NULL, NULL, ds_wave_params);
    for (const struct ds_wave_type *const *type = ds_wave_types; *type; type++)
        ds_list(reference, path, (*type)->name, (*type)->help, (*type)->params);
    ds_list(reference, path, ds_wave_record.name, NULL, ds_record_params);
}

static void read_wave(struct ds_builder *builder, struct ds_section *entry,
                      struct ds_wave_plan *plan)
{
    const char *names[MAX_TYPES] = {0};
    struct ds_error error;

    name_types(names);

    int index = ds_read_choice(entry, type_params, names);
    const struct ds_wave_type *type = index < 0 ? NULL : ds_wave_types[index];

    if (type != &ds_wave_record)
        plan->port = ds_read_destination(builder, entry);
    if (!type)
        return;

    plan->wave = ds_wave_blank(type, entry->node->key, builder->plan->period);

    bool read = type == &ds_wave_record
                    ? ds_read_record_wave(builder, entry, plan)
                    : type->on_command || ds_section_read(entry, ds_wave_params, &plan->wave);

    if (ds_section_read(entry, type->params, &plan->wave) && read && type->prepare &&
        !type->prepare(&plan->wave, &error))
        ds_section_problem(entry, NULL, "%s", error.message);
    ds_section_close(entry);
}

void ds_read_excitation(struct ds_builder *builder)
{
    struct ds_section excitation = ds_section_open(&builder->root, "excitation");
    struct ds_section entry = {0};

    ds_begin_stage(builder, DS_STAGE_EXCITATION);
    for (size_t i = 0; ds_section_next(&excitation, NULL, &entry) &&
                       ds_check_room(&entry, i, DS_MAX_WAVES, "excitations");
         i++) {
        read_wave(builder, &entry, &builder->plan->waves[i]);
        ds_declare_signal(builder, &entry, entry.node->key,
                          (struct ds_traits){entry.units.U, .unit_unknown = entry.units_unknown});
    }
}
