/* The result of an identification, as JSON and as text. */
#include <math.h>

#include "ctl/identify/files.h"
#include "ctl/output.h"
#include "rpc/json.h"

static void add_value(json_t *object, const char *key, double value, double deviation)
{
    char name[DS_NAME_SIZE];

    ds_text_format(name, sizeof name, "%s_uncertainty", key);
    json_object_set_new(object, key, ds_json_number(value));
    json_object_set_new(object, name, ds_json_number(isnan(value) ? NAN : deviation));
}

static json_t *describe_pairs(const struct ds_lag_fit *fit)
{
    json_t *pairs = json_array();

    for (size_t i = 0; i < fit->lag.pairs; i++) {
        json_t *pair = json_object();

        add_value(pair, "bandwidth", fit->lag.pair[i].frequency, fit->deviation.pair[i].frequency);
        add_value(pair, "damping", fit->lag.pair[i].damping, fit->deviation.pair[i].damping);
        json_array_append_new(pairs, pair);
    }
    return pairs;
}

static json_t *describe_model(const struct ds_identified *identified)
{
    const struct ds_identify_design *design = &identified->design;
    const struct ds_lag_fit *fit = &identified->findings.fit;
    struct ds_lag_pair pair = fit->lag.pairs ? fit->lag.pair[0] : (struct ds_lag_pair){NAN, NAN};

    if (!identified->findings.fitted)
        return json_null();

    struct ds_unit ratio =
        ds_unit_multiply(design->channels[design->follower].unit,
                         identified->test->request.outputs.at[design->output].unit, -1);
    json_t *model = json_pack("{ss ss ss ss sf sf sf}", "type",
                              fit->lag.pairs > 1 ? "higher_order"
                              : fit->lag.pairs   ? "second_order"
                                                 : "delay",
                              "of", design->is_actuator ? "actuator" : "link", "input",
                              design->channels[design->follower].name, "gain_unit",
                              design->is_actuator ? ds_unit_text(ratio).text : "", "from",
                              fit->from, "to", fit->to, "misfit", fit->misfit);

    add_value(model, "dead_time", fit->lag.dead_time, fit->deviation.dead_time);
    add_value(model, "bandwidth", pair.frequency, fit->deviation.pair[0].frequency);
    add_value(model, "damping", pair.damping, fit->deviation.pair[0].damping);
    json_object_set_new(model, "pairs", describe_pairs(fit));
    return model;
}

static json_t *describe_compensation(const struct ds_identify_compensation *compensation)
{
    if (!compensation->type)
        return json_null();
    return json_pack(
        "{ss sf sf sf so so sf sf sf sf so so}", "type", compensation->type, "a0", compensation->a0,
        "a1", compensation->a1, "a2", compensation->a2, "order",
        compensation->order ? json_integer(compensation->order) : json_null(), "points",
        compensation->points ? json_integer(compensation->points) : json_null(), "from",
        compensation->band.from, "to", compensation->band.to, "error", compensation->error,
        "uncompensated", compensation->uncompensated, "notch",
        ds_json_number(compensation->notch > 0 ? compensation->notch : NAN), "notch_width",
        ds_json_number(compensation->notch > 0 ? compensation->notch_width : NAN));
}

static json_t *describe_responses(const struct ds_identified *identified)
{
    json_t *responses = json_array();

    for (size_t i = 0; i < identified->design.channel_count; i++) {
        struct ds_identify_band band = identified->findings.bands[i];

        if (band.to > 0)
            json_array_append_new(responses, json_pack("{ss sf sf}", "input",
                                                       identified->design.channels[i].name, "from",
                                                       band.from, "to", band.to));
    }
    return responses;
}

json_t *ds_identified_describe(const struct ds_identified *identified)
{
    const struct ds_identify_design *design = &identified->design;
    const struct ds_identify_findings *findings = &identified->findings;
    const struct ds_plan *plan = &identified->test->plan;
    const struct ds_lag_fit *fit = &findings->fit;
    json_t *points = json_array();
    json_t *result = json_pack("{ss ss? ss}", "output",
                               plan->signals[plan->first[DS_STAGE_OUTPUTS] + design->output].name,
                               "link", design->link >= 0 ? design->link_name : NULL, "unit",
                               ds_unit_text(design->unit).text);

    for (size_t i = 0; i < identified->sweep.count; i++)
        json_array_append_new(points,
                              ds_identify_describe_point(design, &identified->sweep.points[i]));
    add_value(result, "delay", findings->fitted ? ds_lag_delay(&fit->lag) : NAN,
              fit->delay_deviation);
    add_value(result, "gain", findings->fitted ? fit->lag.gain : NAN, fit->deviation.gain);
    json_object_set_new(result, "model", describe_model(identified));
    json_object_set_new(result, "compensation", describe_compensation(&findings->compensation));
    json_object_set_new(result, "responses", describe_responses(identified));
    json_object_set_new(result, "changes",
                        findings->changes ? json_incref(findings->changes) : json_object());
    json_object_set_new(result, "points", points);
    json_object_set_new(result, "warnings",
                        findings->warnings ? json_incref(findings->warnings) : json_array());
    return result;
}

/* With as many decimals as its uncertainty deserves. */
static void print_value(const char *label, const json_t *object, const char *key, double scale,
                        const char *unit)
{
    char name[DS_NAME_SIZE];

    ds_text_format(name, sizeof name, "%s_uncertainty", key);

    double deviation = scale * ds_member_number(object, name);
    int decimals = (int)fmin(fmax(1 - floor(log10(deviation)), 0), 12);

    printf("%-14s%.*f +- %.*f%s%s\n", label, decimals, scale * ds_member_number(object, key),
           decimals, deviation, *unit ? " " : "", unit);
}

static void print_sweep(const json_t *result)
{
    const json_t *points = json_object_get(result, "points");
    size_t count = json_array_size(points);
    const char *unit = ds_member_text(result, "unit");
    double most = 0;

    for (size_t i = 0; i < count; i++)
        most = fmax(most, ds_member_number(json_array_get(points, i), "amplitude"));
    printf("drove %s at %zu frequencies from %.4g to %.4g Hz, with at most %.3g%s%s\n",
           ds_member_text(result, "output"), count,
           ds_member_number(json_array_get(points, 0), "frequency"),
           ds_member_number(json_array_get(points, count - 1), "frequency"), most, *unit ? " " : "",
           unit);
}

/* Of two real poles far apart, the measurement shows only the slower. */
static void print_pair(const json_t *pair, bool alone)
{
    double damping = ds_member_number(pair, "damping");

    if (!alone && damping > 1 && ds_member_number(pair, "damping_uncertainty") > damping / 2) {
        printf("%-14s%.3g Hz\n", "  real pole",
               ds_member_number(pair, "bandwidth") / (damping + sqrt(damping * damping - 1)));
        return;
    }
    print_value("  bandwidth", pair, "bandwidth", 1, "Hz");
    print_value("  damping", pair, "damping", 1, "");
}

static void print_model(const json_t *result)
{
    const json_t *model = json_object_get(result, "model");
    const json_t *pairs = json_object_get(model, "pairs");
    size_t lags = json_array_size(pairs);

    if (!json_is_object(model))
        return;

    printf("\n%s follows %s\n", ds_member_text(model, "input"),
           ds_text_equal(ds_member_text(model, "of"), "link") ? "the link's command" : "it");
    print_value("  delay", result, "delay", 1e3, "ms");
    print_value("  gain", result, "gain", 1, ds_member_text(model, "gain_unit"));
    printf("as %s, within %.2g %% from %.3g to %.3g Hz\n",
           lags > 1 ? "a dead time and second-order lags in series"
           : lags   ? "a dead time and a second-order lag"
                    : "a pure delay",
           100 * ds_member_number(model, "misfit"), ds_member_number(model, "from"),
           ds_member_number(model, "to"));
    if (lags)
        print_value("  dead time", model, "dead_time", 1e3, "ms");
    for (size_t i = 0; i < lags; i++)
        print_pair(json_array_get(pairs, i), lags == 1);
}

static void print_uses(const json_t *result)
{
    const json_t *compensation = json_object_get(result, "compensation");
    const json_t *responses = json_object_get(result, "responses");

    for (size_t i = 0; i < json_array_size(responses); i++) {
        const json_t *response = json_array_get(responses, i);

        printf("%sthe response of %s holds from %.4g to %.4g Hz\n", i ? "" : "\n",
               ds_member_text(response, "input"), ds_member_number(response, "from"),
               ds_member_number(response, "to"));
    }
    if (json_is_object(compensation))
        printf("\nwith %s compensation the loop is stable, and from %.2g to %.2g Hz the rig\n"
               "follows the model within %.2g %%, against %.2g %% without\n",
               ds_member_text(compensation, "type"), ds_member_number(compensation, "from"),
               ds_member_number(compensation, "to"), 100 * ds_member_number(compensation, "error"),
               100 * ds_member_number(compensation, "uncompensated"));
    if (json_is_number(json_object_get(compensation, "notch")))
        printf("a notch keeps the command from ringing the resonance at %.4g Hz\n",
               ds_member_number(compensation, "notch"));
}

static void print_changes(const json_t *result)
{
    json_t *changes = json_object_get(result, "changes");
    const char *folder = ds_member_text(result, "path");

    if (json_object_size(changes) == 0)
        return;

    putchar('\n');
    for (void *at = json_object_iter(changes); at; at = json_object_iter_next(changes, at)) {
        const char *text = json_string_value(json_object_iter_value(at));

        if (!ds_text_starts(json_object_iter_key(at), "rig.responses."))
            printf("  %s=%s\n", json_object_iter_key(at), text ? text : "null");
    }
    if (json_array_size(json_object_get(result, "responses")))
        puts("  rig.responses, as in changes.txt");
    if (ds_member_flag(result, "applied"))
        puts("the daemon has these settings now; 'dsctl save' keeps them");
    else
        printf("the test with these settings is %s/identified.yaml\n", folder);
}

void ds_identified_print(const json_t *result)
{
    print_sweep(result);
    print_model(result);
    print_uses(result);
    print_changes(result);
}
