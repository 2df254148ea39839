#include "procedure/identify/controllers.h"

#define CALMING 2.0 /* s; for a controller that has reached its setpoint */

struct noting {
    const struct ds_plan *plan;
    struct ds_controllers *controllers;
};

/* The setpoint of a block that has one; else NULL. */
static const struct ds_setting *setpoint_of(const struct ds_test *test, size_t block)
{
    const struct ds_plan *plan = &test->plan;
    size_t pre = ds_plan_count(plan, DS_STAGE_PRE);
    size_t signal =
        block < pre ? plan->first[DS_STAGE_PRE] + block : plan->first[DS_STAGE_POST] + block - pre;
    char name[2 * DS_PATH_SIZE];

    ds_text_format(name, sizeof name, "%s.setpoint", plan->signals[signal].name);
    return ds_catalog_find(&test->catalog, name);
}

static bool note_sources(void *context, const struct ds_row *row)
{
    const struct noting *noting = context;
    const struct ds_plan *plan = noting->plan;

    for (size_t i = 0; i < ds_plan_block_count(plan); i++)
        noting->controllers->found[i] = ds_source_value(&plan->blocks[i].source, row->values);
    return true;
}

static bool calm(struct ds_stand *stand, struct ds_error *error)
{
    const struct ds_test *test = ds_stand_test(stand);
    bool any = false;

    for (size_t i = 0; i < ds_plan_block_count(&test->plan); i++)
        any |= test->plan.blocks[i].type->controller;
    return !any ||
           (ds_stand_settle(stand, (struct ds_observer){0}, error) &&
            ds_stand_wait(stand, ds_stand_ticks(stand, CALMING), (struct ds_observer){0}, error));
}

bool ds_controllers_start(struct ds_controllers *controllers, struct ds_stand *stand,
                          struct ds_error *error)
{
    struct noting noting = {&ds_stand_test(stand)->plan, controllers};

    return ds_stand_wait(stand, 2, (struct ds_observer){note_sources, &noting}, error) &&
           ds_stand_start(stand, error) && calm(stand, error);
}

bool ds_controllers_stop(const struct ds_controllers *controllers, struct ds_stand *stand,
                         struct ds_error *error)
{
    for (size_t i = 0; i < ds_plan_block_count(&ds_stand_test(stand)->plan); i++) {
        const struct ds_setting *setpoint = setpoint_of(ds_stand_test(stand), i);
        char name[DS_PATH_SIZE];

        if (setpoint && ds_text_copy(name, sizeof name, setpoint->name) &&
            !ds_stand_set_number(stand, name, controllers->found[i], error))
            return false;
    }
    return ds_stand_settle(stand, (struct ds_observer){0}, error) && calm(stand, error) &&
           ds_stand_stop(stand, error);
}
