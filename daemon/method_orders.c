/* The methods that are one order to the loop. */
#include "daemon/methods.h"

#define MAX_MARK_BYTES 1000

static void order(struct ds_daemon *daemon, struct ds_call *call, enum ds_order_kind kind)
{
    ds_daemon_order(daemon, (struct ds_order){.kind = kind},
                    (struct ds_errand){.call = call, .event = call->method});
}

static void start(struct ds_daemon *daemon, struct ds_proposal proposal)
{
    ds_daemon_order(daemon, (struct ds_order){.kind = DS_ORDER_START},
                    (struct ds_errand){proposal.call, "start", .details = proposal.details});
}

void ds_method_start(struct ds_daemon *daemon, struct ds_call *call)
{
    if (daemon->status.state == DS_FAULT && daemon->errand_count == 0)
        DS_REFUSE(call, "there is a fault (%s); remove its cause and reset first",
                  daemon->fault_reason.message);
    else
        ds_gate_propose(daemon,
                        (struct ds_proposal){call, NULL, json_pack("{s[]}", "warnings"), start});
}

void ds_method_estop(struct ds_daemon *daemon, struct ds_call *call)
{
    ds_gate_cancel(daemon, "start", call);
    ds_gate_cancel(daemon, "reset", call);
    order(daemon, call, DS_ORDER_ESTOP);
}

void ds_method_stop(struct ds_daemon *daemon, struct ds_call *call)
{
    bool release = json_is_true(json_object_get(call->params, "release"));

    ds_gate_cancel(daemon, "start", call);
    ds_daemon_order(
        daemon, (struct ds_order){DS_ORDER_STOP, .release = release},
        (struct ds_errand){call, call->method, .details = json_pack("{sb}", "release", release)});
}

/* The safe actions go on after a reset, and no start is taken until they end. */
void ds_method_reset(struct ds_daemon *daemon, struct ds_call *call)
{
    ds_daemon_order(daemon, (struct ds_order){.kind = DS_ORDER_RESET},
                    (struct ds_errand){call, call->method, .answer = ds_answer_at_rest});
}

static void answer_mark(struct ds_daemon *daemon, struct ds_call *call, json_t *result)
{
    json_object_set_new(result, "recorded", json_boolean(ds_logging_is_active(&daemon->logging)));
    ds_call_answer(call, result);
}

void ds_method_mark(struct ds_daemon *daemon, struct ds_call *call)
{
    json_t *text = json_object_get(call->params, "text");

    if (json_string_length(text) > MAX_MARK_BYTES)
        DS_REFUSE(call, "a mark has at most %d bytes", MAX_MARK_BYTES);
    else
        ds_daemon_order(daemon, (struct ds_order){DS_ORDER_NOTHING, .at = ds_argument_at(call)},
                        (struct ds_errand){call, call->method, json_pack("{sO}", "text", text),
                                           .answer = answer_mark});
}

static bool find_kick(const struct ds_plan *plan, const char *name, size_t *index,
                      struct ds_error *error)
{
    char names[DS_TEXT_SIZE] = "";
    size_t count = 0;

    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_EXCITATION); i++) {
        const struct ds_wave *wave = &plan->waves[i].wave;

        if (!wave->type->on_command)
            continue;

        *index = i;
        if (ds_text_equal(wave->name, name ? name : "kick"))
            return true;
        ds_text_list(names, sizeof names, wave->name);
        count++;
    }
    if (count == 0)
        return DS_FAIL(error, "this test has no kick; give it one under excitation, such as "
                              "'kick: {type: kick, port: PORT, amplitude: 1 N, width: 60 ms}'");
    return (!name && count == 1) || DS_FAIL(error, "name one of this test's kicks: %s", names);
}

/* The caller's values pass the same checks as the file's. */
static bool shape_kick(const struct ds_test *test, const struct ds_call *call, struct ds_wave *wave,
                       struct ds_error *error)
{
    static const char *const keys[] = {"amplitude", "width"};

    for (size_t i = 0; i < DS_COUNT(keys); i++) {
        struct ds_argument argument = ds_argument(call, keys[i]);
        char name[DS_PATH_SIZE];

        ds_text_format(name, sizeof name, "excitation.%s.%s", wave->name, keys[i]);

        const struct ds_setting *setting = ds_catalog_find(&test->catalog, name);

        if (json_object_get(call->params, keys[i]) &&
            !ds_param_parse(setting->param, setting->unit, argument.text, wave, error)) {
            ds_error_prefix(error, "%s = %s", keys[i], argument.text);
            return false;
        }
    }
    return wave->type->prepare(wave, error);
}

void ds_method_kick(struct ds_daemon *daemon, struct ds_call *call)
{
    const struct ds_test *test = daemon->station.test;
    const char *name = json_string_value(json_object_get(call->params, "name"));
    struct ds_error error;
    size_t index = 0;

    if (!find_kick(&test->plan, name, &index, &error)) {
        DS_REFUSE(call, "%s", error.message);
        return;
    }

    struct ds_wave wave = test->plan.waves[index].wave;

    if (!shape_kick(test, call, &wave, &error)) {
        DS_REFUSE(call, "%s", error.message);
        return;
    }

    const struct ds_signal *signal =
        &test->plan.signals[test->plan.first[DS_STAGE_EXCITATION] + index];
    json_t *details = json_pack("{ss sf ss sf}", "name", wave.name, "amplitude", wave.amplitude,
                                "unit", signal->unit.text, "width", wave.duration);

    ds_daemon_order(daemon,
                    (struct ds_order){DS_ORDER_KICK, .wave = index, .amplitude = wave.amplitude,
                                      .width = wave.duration, .at = ds_argument_at(call)},
                    (struct ds_errand){call, call->method, .details = details});
}
