/* The parts of the page that tell what was done: events, timing and settings. */
#include <math.h>

#include "convert/settings.h"
#include "ctl/output.h"
#include "ctl/plot/run_events.h"
#include "ctl/report/html.h"
#include "ctl/report/page.h"
#include "ctl/report/phrase.h"
#include "setup/describe.h"

#define LISTED_EVENTS 500 /* beyond these, only faults and marks */
#define MOST_EVENTS 2000

static struct ds_label show_value(const json_t *value, const char *unit)
{
    struct ds_label label = {.text = ""};

    if (json_is_number(value))
        return ds_label_quantity(json_number_value(value), unit);

    ds_text_copy(label.text, sizeof label.text,
                 json_is_null(value) ? "none" : ds_show_exact(value).text);
    return label;
}

static void put_details(FILE *out, const json_t *event)
{
    const json_t *changes = json_object_get(event, "changes");
    const json_t *warnings = json_object_get(event, "warnings");

    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        const char *unit = ds_member_text(change, "unit");

        ds_html(out, "<div>%s: %s → %s</div>", ds_member_text(change, "name"),
                show_value(json_object_get(change, "old"), unit).text,
                show_value(json_object_get(change, "value"), unit).text);
    }
    if (ds_event_is(event, "mark"))
        ds_html(out, "“%s”", ds_member_text(event, "text"));
    else if (ds_event_is(event, "begin"))
        ds_html(out, "the test’s clock begins");
    else if (!ds_event_changes(event))
        ds_html(out, "%s", ds_run_event_label(event).text);
    if (ds_event_is(event, "kick"))
        ds_html(out, " for %s", ds_phrase_quantity(ds_member_number(event, "width"), "s").text);
    for (size_t i = 0; i < json_array_size(warnings); i++)
        ds_html(out, "<div class=\"note\">%s</div>",
                ds_show_exact(json_array_get(warnings, i)).text);
}

void ds_page_events(const struct ds_page *page)
{
    const struct ds_playback *recording = page->assessment->recording;
    size_t count = json_array_size(recording->events);
    size_t listed = 0;

    ds_html(page->out, "<h2>Events</h2>\n");
    if (count == 0) {
        ds_html(page->out, "<p>There were none.</p>\n");
        return;
    }

    ds_html(page->out, "<table class=\"events\">\n");
    ds_html_row(page->out, "th", DS_TEXTS("time", "event", "by"));
    for (size_t i = 0; i < count && listed < MOST_EVENTS; i++) {
        const json_t *event = json_array_get(recording->events, i);
        bool alarm = ds_event_is(event, "fault") || ds_event_is(event, "gap");

        if (listed >= LISTED_EVENTS && !alarm && !ds_event_is(event, "mark"))
            continue;

        ds_html(page->out, "<tr class=\"%s\"><td>%s</td><td>", alarm ? "alarm" : "",
                ds_phrase_time(ds_playback_time(recording, ds_event_tick(event))).text);
        put_details(page->out, event);
        ds_html(page->out, "</td><td>%s</td></tr>\n", ds_member_text(event, "by"));
        listed++;
    }
    ds_html(page->out, "</table>\n");
    if (listed < count)
        ds_html(page->out, "<p class=\"note\">Not listed here: %s, which events.jsonl has.</p>\n",
                ds_show_count((long long)(count - listed), "later event").text);
}

static void put_delays(const struct ds_page *page)
{
    const char *const *items =
        DS_TEXTS("actuator", "sampling", "filters", "compensation", "added", "total");
    const struct ds_test *test = page->assessment->test;
    json_t *delays = test ? ds_describe_delays(test) : NULL;

    for (size_t i = 0; i < json_array_size(delays); i++) {
        const json_t *delay = json_array_get(delays, i);

        if (i == 0) {
            ds_html(page->out, "<p>The delays that the settings imply as the test began:</p>\n"
                               "<table>\n<tr><th>path</th>");
            for (const char *const *item = items; *item; item++)
                ds_html(page->out, "<th>%s</th>", *item);
            ds_html(page->out, "</tr>\n");
        }
        ds_html(page->out, "<tr><td>%s</td>", ds_member_text(delay, "path"));
        for (const char *const *item = items; *item; item++)
            ds_html(page->out, "<td>%s</td>", ds_phrase_delay(ds_member_number(delay, *item)).text);
        fputs(i + 1 < json_array_size(delays) ? "</tr>\n" : "</tr>\n</table>\n", page->out);
    }
    json_decref(delays);
}

void ds_page_timing(const struct ds_page *page)
{
    const struct ds_run_info *info = page->assessment->recording->info;
    const json_t *counts = json_object_get(page->report, "counts");

    ds_html(page->out, "<h2>Timing</h2>\n<table>\n");
    ds_html_row(page->out, "th",
                DS_TEXTS("loop rate", "ticks a row", "rows", "late", "limited", "saturated", "gaps",
                         "ticks lost"));
    ds_html(page->out, "<tr><td>%s</td><td>%s</td><td>%s</td>",
            ds_label_quantity(info->rate, "Hz").text, ds_number(info->decimation).text,
            ds_number(ds_member_number(page->report, "rows")).text);
    for (const char *const *key = DS_TEXTS("late", "limited", "saturated", "gaps", "dropped"); *key;
         key++)
        ds_html(page->out, "<td>%s</td>", ds_number(ds_member_number(counts, *key)).text);
    ds_html(page->out, "</tr>\n</table>\n");
    put_delays(page);
}

/* The last change of each parameter, by its name. */
static json_t *last_changes(const json_t *events)
{
    json_t *last = json_object();

    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *changes = json_object_get(json_array_get(events, i), "changes");

        for (size_t k = 0; k < json_array_size(changes); k++)
            json_object_set(last, ds_member_text(json_array_get(changes, k), "name"),
                            json_array_get(changes, k));
    }
    return last;
}

/* `skip` is the length of the heading in the path. */
static void put_setting(FILE *out, json_t *node, const char *path, size_t skip,
                        const json_t *changes)
{
    const json_t *change = json_object_get(changes, path);
    const char *key;
    json_t *child;

    json_object_foreach(node, key, child)
    {
        char longer[DS_TEXT_SIZE];

        if (ds_text_format(longer, sizeof longer, "%s.%s", path, key))
            put_setting(out, child, longer, skip, changes);
    }
    if (json_is_object(node))
        return;

    ds_html(out, "<tr class=\"%s\"><td>%s</td><td>%s", change ? "changed" : "", path + skip,
            ds_label_fit(ds_show_exact(node).text, 1, 80).text);
    if (change)
        ds_html(out, " → %s",
                show_value(json_object_get(change, "value"), ds_member_text(change, "unit")).text);
    ds_html(out, "</td></tr>\n");
}

/* A long section is split, so that the columns can be even. */
static void put_section(FILE *out, json_t *node, const char *path, const json_t *changes)
{
    bool splits = ds_text_equal(path, "rig") || ds_text_equal(path, "rig.sensors");
    bool opened = false;
    const char *key;
    json_t *child;

    for (int nested = 0; nested <= splits; nested++) {
        json_object_foreach(node, key, child)
        {
            char longer[DS_TEXT_SIZE];

            if (!ds_text_format(longer, sizeof longer, "%s%s%s", path, *path ? "." : "", key) ||
                nested != (splits && json_is_object(child)) || (!*path && json_is_object(child)))
                continue;

            if (!nested && !opened)
                ds_html(out, "<div><h3>%s</h3><table>\n", *path ? path : "file");
            opened |= !nested;
            if (nested)
                put_section(out, child, longer, changes);
            else
                put_setting(out, child, longer, strlen(longer) - strlen(key), changes);
        }
        fputs(opened && !nested ? "</table></div>\n" : "", out);
    }
}

void ds_page_settings(const struct ds_page *page)
{
    const struct ds_playback *recording = page->assessment->recording;
    json_t *configuration = json_object_get(recording->info->metadata, "configuration");
    const char *bench = ds_member_text(recording->info->metadata, "bench");
    json_t *changes = last_changes(recording->events);
    const char *key;
    json_t *section;

    ds_html(page->out,
            "<h2>Settings</h2>\n<p class=\"note\">As the run began%s. <code>dsctl config</code> "
            "writes those of any time as a test file.</p>\n<section class=\"settings\">\n",
            json_object_size(changes) ? "; an arrow leads to the last value" : "");
    put_section(page->out, configuration, "", changes);
    json_object_foreach(configuration, key, section)
    {
        if (*key)
            put_section(page->out, section, key, changes);
    }
    ds_html(page->out, "</section>\n");
    if (*bench)
        ds_html(page->out, "<h3>The bench file</h3>\n<pre>%s</pre>\n", bench);
    json_decref(changes);
}
