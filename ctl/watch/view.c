#include "ctl/watch/view.h"

#include <ctype.h>
#include <limits.h>

#include "base/clock.h"
#include "ctl/watch/lines.h"
#include "ctl/watch/traces.h"

#define OTHER_ROWS 10 /* than the signals', on a small screen */
#define MAX_HEIGHT 8  /* of a trace, in rows */
#define MAX_WRAP 3
#define LABEL_WIDTH 9

/* The rows that are still free: from `row` to before `end`. */
struct page {
    const struct ds_screen *screen;
    int row, end;
};

static int least(int a, int b)
{
    return a < b ? a : b;
}

static int greatest(int a, int b)
{
    return a > b ? a : b;
}

static void paragraph(struct page *page, enum ds_style style, const char *text)
{
    if (*text)
        page->row += ds_screen_put_wrapped(page->screen, (struct ds_place){page->row, 0, INT_MAX},
                                           least(MAX_WRAP, page->end - page->row), style, text);
}

static void labelled(struct page *page, const char *label, enum ds_style style, const char *text)
{
    if (page->row >= page->end)
        return;

    ds_screen_put(page->screen, (struct ds_place){page->row, 0, LABEL_WIDTH}, DS_STYLE_FAINT,
                  label);
    ds_screen_put(page->screen, (struct ds_place){page->row++, LABEL_WIDTH, INT_MAX}, style, text);
}

/* The right part gives way if there is no room for both. */
static void draw_bar(const struct ds_screen *screen, enum ds_style style, const char *left,
                     const char *right)
{
    ds_screen_fill_row(screen, 0, style);

    int used = 3 + ds_screen_put(screen, (struct ds_place){0, 1, INT_MAX}, style, left);

    ds_screen_put_right(screen, (struct ds_place){0, used, screen->columns - used - 1}, style,
                        right);
}

static void draw_state(const struct ds_screen *screen, const json_t *status)
{
    const char *state = ds_member_text(status, "state");
    const char *file = ds_member_text(status, "file");
    struct ds_shown left = ds_line_state(status);
    char right[DS_TEXT_SIZE];

    for (size_t i = 0; i < strlen(state) && left.text[i]; i++)
        left.text[i] = (char)toupper((unsigned char)left.text[i]);
    ds_text_format(right, sizeof right, "tick %lld  %g Hz  %s  %s", ds_member_whole(status, "tick"),
                   ds_member_number(status, "rate"), ds_member_text(status, "backend"),
                   strrchr(file, '/') ? strrchr(file, '/') + 1 : file);
    draw_bar(screen,
             ds_text_equal(state, "fault")      ? DS_STYLE_BAR_ALARM
             : ds_text_equal(state, "running")  ? DS_STYLE_BAR_RUNNING
             : ds_text_equal(state, "stopping") ? DS_STYLE_BAR_WARNING
                                                : DS_STYLE_BAR,
             left.text, right);
}

static void draw_unknown(struct page *page, const struct ds_live *live, enum ds_live_health health)
{
    static const char *const words[][2] = {
        [DS_LIVE_CONNECTING] = {"CONNECTING", "Waiting for the daemon at"},
        [DS_LIVE_LOST] = {"NO DAEMON", "Trying to connect again to"},
        [DS_LIVE_SILENT] = {"NO ANSWER", "Waiting for the daemon at"},
        [DS_LIVE_HUNG] = {"THE LOOP HANGS", "No tick comes from the daemon at"},
    };
    char text[DS_TEXT_SIZE];

    draw_bar(page->screen, health == DS_LIVE_CONNECTING ? DS_STYLE_BAR : DS_STYLE_BAR_ALARM,
             words[health][0], "");
    page->row++;
    if (health != DS_LIVE_CONNECTING)
        paragraph(page, DS_STYLE_ALARM, "The state of the rig is not known. It may be moving.");

    ds_text_format(text, sizeof text, "%s %s", words[health][1], live->address.sun_path);
    paragraph(page, DS_STYLE_PLAIN, text);
    if (live->status && health != DS_LIVE_HUNG) {
        ds_text_format(text, sizeof text, "It was last heard %.0f s ago, at tick %lld.",
                       ds_clock_seconds() - live->heard, ds_member_whole(live->status, "tick"));
        paragraph(page, DS_STYLE_PLAIN, text);
    }
    page->row++;
}

static void draw_fault(struct page *page, const json_t *status)
{
    const json_t *fault = json_object_get(status, "fault");

    if (json_is_object(fault))
        paragraph(page, DS_STYLE_ALARM, ds_show_fault(fault).text);
}

/* Their size depends on the screen's alone, so that no message makes them jump. */
static struct ds_traces lay_out_traces(const struct ds_screen *screen, struct ds_view *view)
{
    int count = (int)json_array_size(view->live->wanted);
    int rows = screen->rows - greatest(least(OTHER_ROWS, screen->rows / 2), screen->rows / 3);
    int shown = least(count, rows);

    view->first = greatest(least(view->first, count - shown), 0);
    return (struct ds_traces){
        .height = greatest(least(rows / greatest(count, 1), MAX_HEIGHT), 1),
        .first = (size_t)view->first,
        .count = (size_t)greatest(shown, 0),
    };
}

static void draw_signals(struct page *page, const struct ds_live *live, struct ds_traces traces,
                         bool fresh)
{
    const struct ds_trail *trail = live->trail;
    int end = page->row + 1 + traces.height * (int)traces.count;

    traces.row = page->row;
    if (fresh && trail && traces.first + traces.count <= trail->width) {
        int fit = greatest(page->end - page->row - 1, 0) / traces.height;

        traces.count = (size_t)least((int)traces.count, fit);
        ds_traces_draw(page->screen, trail, traces);
    } else if (trail && trail->begin < trail->end) {
        paragraph(page, DS_STYLE_ALARM,
                  "The signals come over a second late, so they are not shown. Name fewer.");
    }
    page->row = end;
}

/* The most urgent come first. They take half of the rows that are left, at most. */
static void draw_notes(struct page *page, const struct ds_view *view)
{
    json_t *notes = ds_lines_notes(view->live->status);
    const struct ds_trail *trail = view->live->trail;

    if (trail && trail->width > 0 && ds_trail_column(trail, 0, 0, trail->end).gap)
        json_array_insert_new(notes, 0,
                              json_string("ticks were lost at each ?, and any peak in them"));
    if (*view->mistake)
        json_array_insert_new(notes, 0, json_string(view->mistake));

    int count = (int)json_array_size(notes);
    int shown = least(count, greatest((page->end - page->row) / 2, 1));

    for (int i = 0; i < shown; i++) {
        char label[DS_NAME_SIZE] = "note";

        if (i + 1 == shown && shown < count)
            ds_text_append(label, sizeof label, " +%d", count - shown);
        labelled(page, label, DS_STYLE_WARNING,
                 ds_show_exact(json_array_get(notes, (size_t)i)).text);
    }
    json_decref(notes);
}

static void draw_health(struct page *page, const json_t *status)
{
    const json_t *timing = json_object_get(status, "timing");
    const json_t *log = json_object_get(status, "log");
    bool failing = *ds_member_text(log, "error") || ds_member_whole(log, "dropped") > 0;

    labelled(page, "timing",
             ds_member_whole(timing, "late_ticks") ? DS_STYLE_WARNING : DS_STYLE_PLAIN,
             ds_line_timing(timing).text);
    labelled(page, "log",
             failing                         ? DS_STYLE_ALARM
             : ds_member_flag(log, "active") ? DS_STYLE_STRONG
                                             : DS_STYLE_PLAIN,
             ds_line_log(log).text);
}

/* Newest first. The bar tells of states, which would crowd out their causes. */
static void draw_events(struct page *page, const json_t *events)
{
    const char *label = "events";

    for (size_t i = json_array_size(events); i-- > 0;) {
        const json_t *event = json_array_get(events, i);
        const char *kind = ds_member_text(event, "event");

        if (ds_text_equal(kind, "state") || ds_text_equal(kind, "begin"))
            continue;
        labelled(page, label, DS_STYLE_PLAIN, ds_line_event(event).text);
        label = "";
    }
}

static void draw_keys(const struct ds_screen *screen, struct ds_traces traces, size_t count)
{
    struct ds_place place = {screen->rows - 1, 0, INT_MAX};
    char text[DS_PATH_SIZE] = "  q quit (the rig goes on)";

    if (traces.count < count)
        ds_text_append(text, sizeof text, "  Up, Down: %zu-%zu of %zu", traces.first + 1,
                       traces.first + traces.count, count);
    place.column = ds_screen_put(screen, place, DS_STYLE_BAR, " Ctrl-E emergency stop ");
    ds_screen_put(screen, place, DS_STYLE_PLAIN, text);
}

void ds_view_draw(struct ds_screen *screen, struct ds_view *view)
{
    const struct ds_live *live = view->live;
    enum ds_live_health health = ds_live_health(live);

    ds_screen_begin(screen);

    struct page page = {screen, 1, screen->rows - 1};
    struct ds_traces traces = lay_out_traces(screen, view);

    paragraph(&page, DS_STYLE_ALARM, view->alarm);
    if (health == DS_LIVE_FRESH || health == DS_LIVE_LAGGING) {
        draw_state(screen, live->status);
        draw_fault(&page, live->status);
        page.row = greatest(page.row, 2);
        draw_signals(&page, live, traces, health == DS_LIVE_FRESH);
        page.row += page.end - page.row > OTHER_ROWS / 2 + 1;
        draw_health(&page, live->status);
        draw_notes(&page, view);
    } else {
        draw_unknown(&page, live, health);
    }
    draw_events(&page, live->events);
    if (screen->rows > 1)
        draw_keys(screen, traces, json_array_size(live->wanted));
    ds_screen_end();
}
