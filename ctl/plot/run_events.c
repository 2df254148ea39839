#include "ctl/plot/run_events.h"

#include <stdlib.h>
#include <string.h>

#include "rpc/member.h"

static void append_value(struct ds_label *label, const json_t *value, const char *unit)
{
    const char *word = json_is_string(value)    ? json_string_value(value)
                       : json_is_boolean(value) ? (json_is_true(value) ? "true" : "false")
                       : json_is_null(value)    ? "none"
                                                : "…";

    ds_text_append(label->text, sizeof label->text, "%s",
                   json_is_number(value) ? ds_label_quantity(json_number_value(value), unit).text
                                         : word);
}

static void describe_set(struct ds_label *label, const json_t *event)
{
    const json_t *changes = json_object_get(event, "changes");

    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        const char *name = ds_member_text(change, "name");

        if (ds_text_starts(name, "feedback.kappa"))
            name += strlen("feedback.");
        ds_text_list(label->text, sizeof label->text, name);
        ds_text_append(label->text, sizeof label->text, " = ");
        append_value(label, json_object_get(change, "value"), ds_member_text(change, "unit"));
    }
}

/* An event of a kind that is not known here is labelled with that kind. */
static enum ds_tone describe(struct ds_label *label, const json_t *event)
{
    const char *kind = ds_member_text(event, "event");
    char *text = label->text;

    if (json_is_array(json_object_get(event, "changes"))) {
        describe_set(label, event);
        return DS_TONE_ACCENT;
    }
    if (ds_text_equal(kind, "fault")) {
        ds_text_format(text, sizeof label->text, "fault: %s", ds_member_text(event, "reason"));
        return DS_TONE_ALARM;
    }
    if (ds_text_equal(kind, "gap")) {
        ds_text_format(text, sizeof label->text, "%lld ticks lost",
                       (long long)json_integer_value(json_object_get(event, "dropped")));
        return DS_TONE_ALARM;
    }

    if (ds_text_equal(kind, "kick")) {
        ds_text_copy(text, sizeof label->text, "kick ");
        append_value(label, json_object_get(event, "amplitude"), ds_member_text(event, "unit"));
    } else if (ds_text_equal(kind, "state")) {
        ds_text_format(text, sizeof label->text, "state: %s", ds_member_text(event, "state"));
    } else {
        ds_text_copy(text, sizeof label->text,
                     ds_text_equal(kind, "mark") ? ds_member_text(event, "text") : kind);
    }
    return ds_text_equal(kind, "estop") ? DS_TONE_ALARM : DS_TONE_PLAIN;
}

struct ds_label ds_run_event_label(const json_t *event)
{
    struct ds_label label = {.text = ""};

    describe(&label, event);
    return label;
}

static bool changes_trips(const json_t *event)
{
    const json_t *changes = json_object_get(event, "changes");

    for (size_t i = 0; i < json_array_size(changes); i++) {
        if (ds_text_starts(ds_member_text(json_array_get(changes, i), "name"), "trips."))
            return true;
    }
    return false;
}

/* Events come almost in order. Those of one tick keep theirs. */
static bool insert(struct ds_run_events *events, struct ds_marker marker)
{
    if (events->count == events->room) {
        size_t room = 2 * events->room + 16;
        struct ds_marker *markers = reallocarray(events->markers, room, sizeof *markers);

        if (!markers)
            return false;
        events->markers = markers;
        events->room = room;
    }
    marker.label = strdup(marker.label);
    if (!marker.label)
        return false;

    size_t place = events->count++;

    for (; place > 0 && events->markers[place - 1].x > marker.x; place--)
        events->markers[place] = events->markers[place - 1];
    events->markers[place] = marker;
    return true;
}

/* The shading shows the states. The last row stands for some ticks, and the run ends after them. */
static bool take(struct ds_run_events *events, const json_t *event, const struct ds_run_view *view)
{
    double tick = (double)json_integer_value(json_object_get(event, "tick"));
    double time = (tick - (double)view->origin) / view->info->rate;
    double beyond = view->reaches_end ? (view->info->decimation + 0.5) / view->info->rate : 0;
    struct ds_label label = {.text = ""};

    events->trips_changed = events->trips_changed || changes_trips(event);
    if (time < view->from || time > view->to + beyond ||
        ds_text_equal(ds_member_text(event, "event"), "state") ||
        ds_text_equal(ds_member_text(event, "event"), "begin"))
        return true;

    enum ds_tone tone = describe(&label, event);

    return insert(events, (struct ds_marker){time < view->to ? time : view->to, label.text, tone});
}

bool ds_run_events_read(struct ds_run_events *events, struct ds_run_reader *reader,
                        const struct ds_run_view *view, struct ds_error *error)
{
    json_t *event;
    enum ds_read outcome;

    while ((outcome = ds_run_reader_event(reader, &event, error)) == DS_READ_ONE) {
        bool taken = take(events, event, view);

        json_decref(event);
        if (!taken)
            return DS_FAIL(error, "out of memory");
    }
    return outcome == DS_READ_END;
}

void ds_run_events_free(struct ds_run_events *events)
{
    for (size_t i = 0; i < events->count; i++)
        free((void *)events->markers[i].label);
    free(events->markers);
}
