/* The methods that read the test: get, list and save. */
#include "daemon/methods.h"

#include <stdlib.h>

#include "daq/bench.h"
#include "rpc/json.h"
#include "setup/changes.h"
#include "setup/copies.h"
#include "setup/describe.h"

static json_t *describe_signal(const struct ds_plan *plan, size_t index, const struct ds_row *row)
{
    return json_pack("{ss so ss sI}", "name", plan->signals[index].name, "value",
                     ds_json_number(row->values[index]), "unit", plan->signals[index].unit.text,
                     "tick", (json_int_t)row->tick);
}

void ds_method_get(struct ds_daemon *daemon, struct ds_call *call)
{
    const struct ds_test *test = daemon->station.test;
    const char *name = json_string_value(json_object_get(call->params, "name"));
    const struct ds_setting *setting = ds_catalog_find(&test->catalog, ds_full_name(name));
    int signal = ds_plan_find_signal(&test->plan, name);
    struct ds_nearest nearest = {.typed = name};

    if (setting) {
        ds_call_answer(call, ds_describe_setting(setting));
        return;
    }
    if (signal >= 0) {
        struct ds_row row = ds_daemon_newest_row(daemon);

        ds_call_answer(call, describe_signal(&test->plan, (size_t)signal, &row));
        return;
    }

    for (size_t i = 0; i < ds_plan_signal_count(&test->plan); i++)
        ds_nearest_offer(&nearest, test->plan.signals[i].name);
    ds_offer_parameters(&test->catalog, &nearest);
    DS_REFUSE(call, "this test has no parameter or signal %s%s", name,
              nearest.best ? ds_nearest_hint(&nearest).text : "; 'dsctl list' shows them");
}

void ds_method_list(struct ds_daemon *daemon, struct ds_call *call)
{
    const struct ds_test *test = daemon->station.test;
    struct ds_row row = ds_daemon_newest_row(daemon);
    json_t *parameters = json_array();
    json_t *signals = json_array();

    for (size_t i = 0; i < test->catalog.count; i++)
        json_array_append_new(parameters, ds_describe_setting(&test->catalog.settings[i]));
    for (size_t i = 0; i < ds_plan_signal_count(&test->plan); i++)
        json_array_append_new(signals, describe_signal(&test->plan, i, &row));
    ds_call_answer(call, json_pack("{so so}", "parameters", parameters, "signals", signals));
}

void ds_method_save(struct ds_daemon *daemon, struct ds_call *call)
{
    const struct ds_test *test = daemon->station.test;
    const char *bench = test->bench ? ds_bench_text(test->bench) : NULL;
    char *text = ds_describe_file(test);

    if (text)
        ds_call_answer(call,
                       json_pack("{so so so}", "text", ds_json_text(text), "bench",
                                 ds_json_text(bench), "data", ds_copies_describe(test->stock)));
    else
        DS_REFUSE(call, "out of memory");
    free(text);
}
