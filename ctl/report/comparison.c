#include "ctl/report/comparison.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/measures.h"
#include "config/yaml.h"
#include "convert/settings.h"
#include "ctl/output.h"
#include "ctl/plot/run_events.h"
#include "rpc/json.h"

struct side {
    struct ds_playback *recording;
    struct ds_test *test; /* for the units; NULL if it cannot be built */
    struct ds_tally tallies[DS_MAX_SIGNALS];
    struct ds_row row;
    bool has_row;
};

struct pair {
    struct side a, b;
    int partners[DS_MAX_SIGNALS]; /* in b, of each signal of a; -1 for none */
    struct ds_mismatch mismatches[DS_MAX_SIGNALS];
    bool same_rows;
};

static bool same_value(const json_t *a, const json_t *b)
{
    if (json_is_number(a) && json_is_number(b))
        return json_number_value(a) == json_number_value(b);
    return json_equal(a ? a : json_null(), b ? b : json_null());
}

static struct ds_unit_text unit_of(const struct pair *pair, const char *name)
{
    const struct ds_test *tests[] = {pair->a.test, pair->b.test};

    for (size_t i = 0; i < DS_COUNT(tests); i++) {
        const struct ds_setting *setting =
            tests[i] ? ds_catalog_find(&tests[i]->catalog, name) : NULL;

        if (setting)
            return ds_unit_text(setting->unit);
    }
    return (struct ds_unit_text){""};
}

/* The members in which two objects differ. One that is missing counts as null. */
static json_t *compare_members(const struct pair *pair, json_t *a, json_t *b)
{
    json_t *differences = json_array();
    json_t *all = json_object();
    const char *name;
    json_t *value;

    json_object_update(all, a);
    json_object_update(all, b);
    json_object_foreach(all, name, value)
    {
        if (!same_value(json_object_get(a, name), json_object_get(b, name)))
            json_array_append_new(differences,
                                  json_pack("{ss sO? sO? ss}", "name", name, "a",
                                            json_object_get(a, name), "b", json_object_get(b, name),
                                            "unit", unit_of(pair, name).text));
    }
    json_decref(all);
    return differences;
}

static json_t *about(const struct ds_playback *recording)
{
    static const char *const members[] = {"version", "format", "backend", "card", "decimation"};
    json_t *object = json_object();

    for (size_t i = 0; i < DS_COUNT(members); i++)
        json_object_set(object, members[i], json_object_get(recording->info->metadata, members[i]));
    return object;
}

static void flatten(json_t *object, const struct ds_node *node, const char *path)
{
    size_t place = 0;

    if (node->kind == DS_NODE_SCALAR)
        json_object_set_new(object, path, ds_json_text(node->text));
    for (const struct ds_node *child = node->first; child; child = child->next) {
        char name[DS_TEXT_SIZE];

        ds_text_format(name, sizeof name, "%s%s%s", path, *path ? "." : "", child->key);
        if (node->kind == DS_NODE_LIST)
            ds_text_append(name, sizeof name, "%zu", ++place);
        flatten(object, child, name);
    }
}

/* Its values by their paths, so that comments and layout do not count. */
static json_t *bench_of(const struct ds_playback *recording)
{
    const char *text = ds_member_text(recording->info->metadata, "bench");
    struct ds_problems problems = {0};
    struct ds_node *tree = *text ? ds_yaml_parse(text, "bench", &problems) : NULL;
    json_t *object = json_object();

    if (tree)
        flatten(object, tree, "");
    else if (*text)
        json_object_set_new(object, "text", json_string(text));
    ds_node_destroy(tree);
    ds_problems_clear(&problems);
    return object;
}

static json_t *compare_made(const struct pair *pair, json_t *(*make)(const struct ds_playback *))
{
    json_t *a = make(pair->a.recording);
    json_t *b = make(pair->b.recording);
    json_t *differences = compare_members(pair, a, b);

    json_decref(a);
    json_decref(b);
    return differences;
}

/* The time of each, under a key that tells what it was and how many such came before it. */
static json_t *events_of(const struct ds_playback *recording)
{
    json_t *times = json_object();
    json_t *counts = json_object();

    for (size_t i = 0; i < json_array_size(recording->events); i++) {
        const json_t *event = json_array_get(recording->events, i);
        char label[sizeof(struct ds_label) + 32];
        char key[sizeof label + 32];

        if (ds_event_is(event, "state") || ds_event_is(event, "begin"))
            continue;

        ds_text_format(label, sizeof label, "%s%s", ds_event_is(event, "mark") ? "mark: " : "",
                       ds_run_event_label(event).text);
        if (ds_event_is(event, "kick"))
            ds_text_append(label, sizeof label, " for %s",
                           ds_label_quantity(ds_member_number(event, "width"), "s").text);

        json_int_t count = json_integer_value(json_object_get(counts, label)) + 1;

        json_object_set_new(counts, label, json_integer(count));
        ds_text_format(key, sizeof key, count > 1 ? "%s (%lld)" : "%s", label, (long long)count);
        json_object_set_new(times, key,
                            json_real(ds_playback_time(recording, ds_event_tick(event))));
    }
    json_decref(counts);
    return times;
}

static void advance(struct side *side)
{
    side->has_row = ds_playback_next(side->recording, &side->row);
    for (size_t i = 0; side->has_row && i < side->recording->info->signal_count; i++)
        ds_tally_add(&side->tallies[i], side->row.values[i]);
}

static double time_of(const struct side *side)
{
    return side->has_row ? ds_playback_time(side->recording, side->row.tick) : INFINITY;
}

static void compare_row(struct pair *pair)
{
    for (size_t i = 0; i < pair->a.recording->info->signal_count; i++) {
        if (pair->partners[i] < 0)
            continue;

        double a = pair->a.row.values[i];
        double b = pair->b.row.values[pair->partners[i]];

        ds_mismatch_add(&pair->mismatches[i], b, a);
        pair->same_rows &= a == b || (isnan(a) && isnan(b));
    }
}

/* Rows meet where they are equally far from their runs' first. */
static void compare_rows(struct pair *pair)
{
    struct side *a = &pair->a;
    struct side *b = &pair->b;

    ds_playback_rewind(a->recording);
    ds_playback_rewind(b->recording);
    advance(a);
    advance(b);
    while (a->has_row || b->has_row) {
        double lead = time_of(a) - time_of(b);

        if (lead == 0)
            compare_row(pair);
        else
            pair->same_rows = false;
        if (lead <= 0)
            advance(a);
        if (lead >= 0)
            advance(b);
    }
}

json_t *ds_describe_tally(json_t *object, const struct ds_tally *tally)
{
    json_object_update_new(object, json_pack("{so so so so}", "min",
                                             ds_json_number(tally->count ? tally->min : NAN), "max",
                                             ds_json_number(tally->count ? tally->max : NAN),
                                             "mean", ds_json_number(ds_tally_mean(tally)), "rms",
                                             ds_json_number(ds_tally_rms(tally))));
    return object;
}

static json_t *describe_signal(const struct pair *pair, const struct ds_signal *signal, int a,
                               int b)
{
    const struct ds_mismatch *mismatch = a >= 0 ? &pair->mismatches[a] : NULL;
    bool same = mismatch && ds_tally_peak(&mismatch->error) == 0;

    return json_pack(
        "{ss so so? so? so}", "name", signal->name, "unit", ds_json_text(signal->unit.text), "a",
        a >= 0 ? ds_describe_tally(json_object(), &pair->a.tallies[a]) : NULL, "b",
        b >= 0 ? ds_describe_tally(json_object(), &pair->b.tallies[b]) : NULL, "difference",
        ds_json_number(same       ? 0
                       : mismatch ? ds_mismatch_rms(mismatch)
                                  : NAN));
}

static json_t *compare_signals(struct pair *pair)
{
    const struct ds_run_info *a = pair->a.recording->info;
    const struct ds_run_info *b = pair->b.recording->info;
    json_t *signals = json_array();

    pair->same_rows = a->signal_count == b->signal_count;
    for (size_t i = 0; i < a->signal_count; i++) {
        int partner = ds_playback_find(pair->b.recording, a->signals[i].name);
        bool alike =
            partner >= 0 && ds_text_equal(a->signals[i].unit.text, b->signals[partner].unit.text);

        pair->partners[i] = alike ? partner : -1;
        pair->same_rows &= alike;
    }
    compare_rows(pair);

    for (size_t i = 0; i < a->signal_count; i++)
        json_array_append_new(signals,
                              describe_signal(pair, &a->signals[i], (int)i, pair->partners[i]));
    for (size_t i = 0; i < b->signal_count; i++) {
        int partner = ds_playback_find(pair->a.recording, b->signals[i].name);

        if (partner < 0 || pair->partners[partner] < 0)
            json_array_append_new(signals, describe_signal(pair, &b->signals[i], -1, (int)i));
    }
    return signals;
}

static json_t *describe_run(const struct ds_playback *recording)
{
    const json_t *metadata = recording->info->metadata;

    return json_pack("{so so ss ss ss sI sf}", "name", ds_json_text(recording->name), "path",
                     ds_json_text(recording->folder.text), "start",
                     ds_member_text(metadata, "start"), "file", ds_member_text(metadata, "file"),
                     "state", ds_run_state_name(recording->info->state), "rows",
                     (json_int_t)recording->info->rows, "duration",
                     ds_playback_time(recording, recording->last));
}

json_t *ds_compare_runs(struct ds_playback *a, struct ds_playback *b)
{
    struct pair *pair = ds_allocated(calloc(1, sizeof *pair));
    struct ds_error ignored;

    pair->a.recording = a;
    pair->b.recording = b;

    json_t *versions = compare_made(pair, about);
    json_t *bench = compare_made(pair, bench_of);
    json_t *events = compare_made(pair, events_of);
    json_t *signals = compare_signals(pair);

    for (size_t i = 0; i < json_array_size(events); i++)
        json_object_set_new(json_array_get(events, i), "unit", json_string("s"));
    pair->a.test = ds_run_test(a->info, &ignored);
    pair->b.test = ds_run_test(b->info, &ignored);

    json_t *settings = compare_members(pair, json_object_get(a->info->metadata, "parameters"),
                                       json_object_get(b->info->metadata, "parameters"));
    size_t count = json_array_size(versions) + json_array_size(settings) + json_array_size(bench) +
                   json_array_size(events);
    json_t *result = json_pack("{so so sb sb so so so so so}", "a", describe_run(a), "b",
                               describe_run(b), "identical", pair->same_rows && count == 0,
                               "same_samples", pair->same_rows, "versions", versions, "settings",
                               settings, "bench", bench, "events", events, "signals", signals);

    ds_test_destroy(pair->a.test);
    ds_test_destroy(pair->b.test);
    free(pair);
    return result;
}
