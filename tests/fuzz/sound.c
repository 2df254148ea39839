#include "tests/fuzz/sound.h"

#include <stdio.h>

#include "setup/describe.h"
#include "setup/simulate.h"

#define TICKS 8

static struct ds_test *parse(const char *text, const struct ds_change *changes, size_t count,
                             const struct ds_stock *stock, struct ds_problems *problems)
{
    static char *bench;

    if (!bench)
        bench = fuzz_source("conf/benches/ni-pci-6221.yaml");

    struct ds_test_options options = {.changes = changes,
                                      .change_count = count,
                                      .bench_text = bench,
                                      .stock = stock,
                                      .simulated = true,
                                      .untrusted = true};

    return ds_test_parse(text, "fuzz", &options, problems);
}

struct ds_test *fuzz_parse_test(const char *text, const struct ds_change *changes, size_t count)
{
    struct ds_problems problems = {0};
    struct ds_test *test = parse(text, changes, count, NULL, &problems);

    fuzz_check_problems(&problems, test != NULL);
    return test;
}

struct ds_test *fuzz_shipped_test(const char *name)
{
    char *text = fuzz_source(name);
    struct ds_test *test = fuzz_parse_test(text, NULL, 0);

    free(text);
    require(test);
    return test;
}

static void check_saving(const struct ds_test *test)
{
    struct ds_problems problems = {0};
    char *text = ds_describe_file(test);

    require(text);

    struct ds_test *again = parse(text, NULL, 0, test->stock, &problems);

    fuzz_check_problems(&problems, true);
    require(again && again->catalog.count == test->catalog.count);
    for (size_t i = 0; i < test->catalog.count; i++) {
        const struct ds_setting *setting = &test->catalog.settings[i];
        const struct ds_setting *read = ds_catalog_find(&again->catalog, setting->name);

        if (!read ||
            !((setting->param->flags & DS_PARAM_HOST) || ds_setting_same_value(setting, read)))
            fuzz_fail(setting->name, __FILE__, __LINE__);
    }
    ds_test_destroy(again);
    free(text);
}

static bool check_row(void *context, uint64_t tick, uint32_t flags, const double *row)
{
    const struct ds_plan *plan = context;

    (void)tick;
    (void)flags;
    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_OUTPUTS); i++) {
        double value = row[plan->first[DS_STAGE_OUTPUTS] + i];

        require(value >= plan->outputs[i].limits.min && value <= plan->outputs[i].limits.max);
    }
    return true;
}

static void check_running(const struct ds_test *test)
{
    struct ds_simulation simulation = {
        .duration = TICKS * test->plan.period, .watch = check_row, .context = (void *)&test->plan};
    struct ds_simulation_result result;
    struct ds_error error = {""};

    require(ds_simulate(test, &simulation, &result, &error) || *error.message);
}

void fuzz_check_test(const struct ds_test *test)
{
    json_t *about = ds_describe_run(test, "card");

    require(about);
    json_decref(about);
    check_saving(test);
    check_running(test);
}
