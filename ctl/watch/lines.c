#include "ctl/watch/lines.h"

#include "ctl/plot/run_events.h"

struct ds_shown ds_line_state(const json_t *status)
{
    struct ds_shown line;

    ds_text_format(line.text, sizeof line.text, "%s%s%s", ds_member_text(status, "state"),
                   ds_member_flag(status, "holding") ? ", but a PID holds" : "",
                   ds_show_activity(status));
    return line;
}

static void append_times(struct ds_shown *line, const char *name, const json_t *times)
{
    ds_text_append(line->text, sizeof line->text, "; %s %s, %s", name,
                   ds_show_nanoseconds(ds_member_number(times, "p99")).text,
                   ds_show_nanoseconds(ds_member_number(times, "max")).text);
}

struct ds_shown ds_line_timing(const json_t *timing)
{
    struct ds_shown line;

    ds_text_format(line.text, sizeof line.text, "%lld late", ds_member_whole(timing, "late_ticks"));
    append_times(&line, "wake-up", json_object_get(timing, "wakeup_ns"));
    append_times(&line, "compute", json_object_get(timing, "compute_ns"));
    ds_text_add(line.text, sizeof line.text, " (p99, max)");
    return line;
}

struct ds_shown ds_line_log(const json_t *log)
{
    const char *path = ds_member_text(log, "path");
    const char *error = ds_member_text(log, "error");
    struct ds_shown line = {"off"};

    if (*error)
        ds_text_format(line.text, sizeof line.text, "FAILED: %s", error);
    else if (*path)
        ds_text_format(line.text, sizeof line.text, "%s %s, %lld dropped: %s",
                       ds_member_flag(log, "active") ? "RECORDING," : "off; the last run has",
                       ds_show_count(ds_member_whole(log, "rows"), "row").text,
                       ds_member_whole(log, "dropped"),
                       strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
    return line;
}

struct ds_shown ds_line_event(const json_t *event)
{
    const char *by = ds_member_text(event, "by");
    const char *process = strstr(by, " (pid ");
    struct ds_shown line;

    ds_text_format(line.text, sizeof line.text, "tick %lld  %s%s", ds_member_whole(event, "tick"),
                   ds_text_equal(ds_member_text(event, "event"), "mark") ? "mark: " : "",
                   ds_run_event_label(event).text);
    if (*by)
        ds_text_append(line.text, sizeof line.text, "  (%.*s)",
                       (int)(process ? (size_t)(process - by) : strlen(by)), by);
    return line;
}

json_t *ds_lines_notes(const json_t *status)
{
    const json_t *lease = json_object_get(status, "lease");
    const json_t *claim = json_object_get(status, "claim");
    const json_t *restart = json_object_get(status, "restart");
    const char *note = ds_member_text(claim, "note");
    long long limited = ds_member_whole(status, "limited_ticks");
    long long saturated = ds_member_whole(status, "saturated_ticks");
    json_t *notes = ds_allocated(json_array());

    if (limited || saturated)
        json_array_append_new(
            notes, json_sprintf("%s with an output limited, %lld with an input saturated",
                                ds_show_count(limited, "tick").text, saturated));
    if (json_is_object(lease))
        json_array_append_new(notes,
                              json_sprintf("procedure of %s: %s", ds_member_text(lease, "holder"),
                                           ds_member_text(lease, "label")));
    if (json_is_object(claim))
        json_array_append_new(notes,
                              json_sprintf("claimed by %s%s%s", ds_member_text(claim, "user"),
                                           *note ? ": " : "", note));
    json_array_extend(notes, json_object_get(status, "warnings"));
    if (json_is_object(restart) && !ds_text_equal(ds_member_text(restart, "cause"), "stopped"))
        json_array_append_new(notes,
                              json_sprintf("restarted: %s", ds_member_text(restart, "reason")));
    return notes;
}
