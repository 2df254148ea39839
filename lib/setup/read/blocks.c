/* The pre and post sections. */
#include <stdlib.h>

#include "setup/builder.h"

#define MAX_TYPES 32

enum {
    TYPE,
    SOURCE
};

static const struct ds_param block_params[] = {
    [TYPE] = {"type", "The kind of block.", 0, .kind = DS_PARAM_TEXT},
    [SOURCE] = {"source", "A sum of earlier signals.", 0, .kind = DS_PARAM_TEXT},
    {0},
};

static const struct ds_param unit_params[] = {
    {"unit", "Its SI unit; by default its source's.", 0, DS_PARAM_UNIT, .flags = DS_PARAM_OPTIONAL},
    {0},
};

static const struct ds_param reference_params[] = {
    {"reference", "A sum of earlier signals for the source to follow.", 0, DS_PARAM_TEXT,
     .flags = DS_PARAM_OPTIONAL},
    {0},
};

static void name_types(const char *names[MAX_TYPES])
{
    for (size_t i = 0; ds_block_types[i]; i++)
        names[i] = ds_block_types[i]->name;
}

void ds_list_blocks(const struct ds_reference *reference)
{
    const char *path = "pre.NAME, post.NAME";
    const char *names[MAX_TYPES] = {0};

    name_types(names);
    ds_list_choice(
        reference, path,
        "Blocks run in the order of the file: pre after the inputs, post before the outputs. "
        "Each gives the signal of its name. U is its unit and X its source's.",
        block_params, names);
    for (const struct ds_block_type *const *type = ds_block_types; *type; type++) {
        ds_list(reference, path, (*type)->name, (*type)->help, (*type)->params);
        if ((*type)->converts)
            ds_list(reference, path, (*type)->name, NULL, unit_params);
        if ((*type)->controller)
            ds_list(reference, path, (*type)->name, NULL, reference_params);
    }
}

static const struct ds_block_type *read_type(struct ds_section *entry)
{
    const char *names[MAX_TYPES] = {0};

    name_types(names);

    int index = ds_read_choice(entry, &block_params[TYPE], names);

    return index < 0 ? NULL : ds_block_types[index];
}

static void read_settings(struct ds_section *entry, struct ds_block_plan *block, double period)
{
    struct ds_error error;

    block->settings = calloc(1, block->type->settings_size);
    if (!block->settings) {
        ds_section_problem(entry, NULL, "out of memory");
    } else if (!ds_section_read(entry, block->type->params, block->settings)) {
        free(block->settings);
        block->settings = NULL;
    } else if (!block->type->prepare(block->settings, period, &error)) {
        ds_section_problem(entry, NULL, "%s", error.message);
    }
}

static struct ds_traits read_block(struct ds_builder *builder, struct ds_section *entry,
                                   struct ds_block_plan *block)
{
    block->type = read_type(entry);

    struct ds_traits traits =
        ds_read_source(builder, entry, &block_params[SOURCE], NULL, &block->source);

    if (!block->type)
        return traits;

    entry->units.X = traits.unit;
    if (block->type->converts && !ds_section_read(entry, unit_params, &traits.unit))
        traits.unit_unknown = true;
    entry->units.U = traits.unit;
    entry->units_unknown = traits.unit_unknown;

    if (block->type->controller)
        traits.controllers |=
            (uint64_t)1 << (block - builder->plan->blocks) |
            ds_read_source(builder, entry, reference_params, &entry->units.X, &block->reference)
                .controllers;
    read_settings(entry, block, builder->plan->period);
    ds_section_close(entry);

    /* A mix's offset stays when its source fades. A controller leads itself in. */
    traits.unfaded = !block->type->controller && (traits.unfaded || block->type->converts);
    return traits;
}

void ds_read_blocks(struct ds_builder *builder, enum ds_stage stage)
{
    struct ds_section blocks =
        ds_section_open(&builder->root, stage == DS_STAGE_PRE ? "pre" : "post");
    struct ds_section entry = {0};

    ds_begin_stage(builder, stage);
    while (ds_section_next(&blocks, NULL, &entry) &&
           ds_check_room(&entry, ds_plan_block_count(builder->plan), DS_MAX_BLOCKS, "blocks") &&
           ds_check_room(&entry, builder->signal_count, DS_MAX_SIGNALS, "signals")) {
        struct ds_block_plan *block = &builder->plan->blocks[ds_plan_block_count(builder->plan)];

        ds_declare_signal(builder, &entry, entry.node->key, read_block(builder, &entry, block));
    }
}
