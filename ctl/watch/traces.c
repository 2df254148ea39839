#include "ctl/watch/traces.h"

#include <math.h>

#include "base/text.h"
#include "ctl/output.h"
#include "ctl/plot/label.h"

#define NUMBER_WIDTH 9
#define MAX_CELLS 320
#define NOT_FINITE "!"
#define LOST "?"

/* Where the parts of a signal's rows begin. */
struct columns {
    int name_width, value, unit, unit_width, trace, cells, extremes;
};

/* A trace in dots, counted from the top left. A dot's column stands for a stretch of ticks. */
struct sketch {
    int across, down; /* dots in a cell */
    struct stroke {
        int top, bottom; /* none if the top is below the bottom */
        const char *mark;
    } strokes[2 * MAX_CELLS];
};

static int clamp(int value, int least, int most)
{
    return value < least ? least : value > most ? most : value;
}

/* With two rows or more the extremes stand above each other, as the trace's scale. */
static struct columns lay_out(const struct ds_screen *screen, const struct ds_trail *trail,
                              int height)
{
    int extremes = (height > 1 ? 1 : 2) * (NUMBER_WIDTH + 1);
    struct columns at = {
        .name_width = clamp(ds_column_width(trail->signals, "name", 6), 0, screen->columns / 3),
        .unit_width = ds_column_width(trail->signals, "unit", 1) + 1,
    };

    at.value = at.name_width + 1;
    at.unit = at.value + NUMBER_WIDTH + 1;
    at.trace = at.unit + at.unit_width + 1;
    at.cells = clamp(screen->columns - at.trace - extremes, 0, MAX_CELLS);
    at.extremes = at.trace + at.cells + 1;
    return at;
}

/* Four digits of `magnitude`, so that the point keeps its place while the value swings. */
static struct ds_number show_number(double value, double magnitude)
{
    struct ds_number shown = {"NaN"};
    int exponent = magnitude > 0 ? (int)floor(log10(magnitude)) : 3;
    int decimals = clamp(3 - exponent, 0, 6);

    if (isnan(value))
        return shown;
    if (exponent < -3 || exponent > 5)
        ds_text_format(shown.text, sizeof shown.text, "%.*e", fabs(log10(fabs(value))) < 99 ? 2 : 1,
                       value + 0.0);
    else
        ds_text_format(shown.text, sizeof shown.text, "%.*f", decimals,
                       fabs(value) * pow(10, decimals) < 0.5 ? 0 : value);
    return shown;
}

/* A constant lies halfway. */
static int dot_row(double value, struct ds_trail_column whole, int dots)
{
    double range = whole.max / 2 - whole.min / 2;
    double depth = range > 0 ? (whole.max / 2 - value / 2) / range : 0.5;

    return clamp((int)(depth * dots), 0, dots - 1);
}

/*
 * The columns' edges are fixed ticks, so that a peak keeps its shape as it moves left. The first
 * takes what is older too. Each begins a tick early, which joins it to the one before.
 */
static void sketch_trace(struct sketch *sketch, const struct ds_trail *trail, size_t signal,
                         struct ds_trail_column whole, int count, int dots)
{
    double ticks = (double)trail->capacity / count;
    double first = floor((double)(trail->end - 1) / ticks / sketch->across + 1) * sketch->across;

    first -= count;
    for (int i = 0; i < count; i++) {
        int64_t from = i > 0 ? (int64_t)ceil((first + i) * ticks) : 0;
        int64_t to = (int64_t)ceil((first + i + 1) * ticks);
        struct ds_trail_column column = ds_trail_column(trail, signal, from - 1, to);
        struct stroke *stroke = &sketch->strokes[i];

        *stroke = (struct stroke){.top = 0, .bottom = -1};
        if (!isnan(column.min) && from < trail->end)
            *stroke = (struct stroke){.top = dot_row(column.max, whole, dots),
                                      .bottom = dot_row(column.min, whole, dots)};
        stroke->mark = column.not_finite ? NOT_FINITE : column.gap ? LOST : NULL;
    }
}

/* Bit n is set if the stroke covers the n-th dot from the top of that row of cells. */
static unsigned covered(const struct sketch *sketch, const struct stroke *stroke, int row)
{
    unsigned bits = 0;

    for (int i = 0; i < sketch->down; i++) {
        int dot = row * sketch->down + i;

        bits |= (unsigned)(dot >= stroke->top && dot <= stroke->bottom) << i;
    }
    return bits;
}

/* Unicode's Braille patterns number the dots 1, 2, 3, 7 on the left and 4, 5, 6, 8 on the right. */
static void append_cell(char *line, size_t size, const struct sketch *sketch, int cell, int row)
{
    const struct stroke *left = &sketch->strokes[(ptrdiff_t)cell * sketch->across];
    const struct stroke *right = left + sketch->across - 1;
    unsigned a = covered(sketch, left, row);
    unsigned b = covered(sketch, right, row);
    unsigned dots = (a & 7) | (b & 7) << 3 | (a & 8) << 3 | (b & 8) << 4;

    if (row == 0 && (left->mark || right->mark))
        ds_text_add(line, size, left->mark ? left->mark : right->mark);
    else if (sketch->across == 1 || dots == 0)
        ds_text_append(line, size, "%c", " '-\".|:|"[a]);
    else
        ds_text_append(line, size, "\xe2%c%c", 0xa0 | dots >> 6, 0x80 | (dots & 0x3f));
}

static void draw_trace(const struct ds_screen *screen, const struct ds_trail *trail, size_t signal,
                       struct ds_trail_column whole, struct ds_place place, int height)
{
    struct sketch sketch = {.across = screen->unicode ? 2 : 1, .down = screen->unicode ? 4 : 3};

    /* An odd number of dots has a middle, and the one left over parts a trace from the next. */
    int dots = height * sketch.down - (height * sketch.down + 1) % 2;

    sketch_trace(&sketch, trail, signal, whole, place.width * sketch.across, dots);
    for (int row = 0; row < height; row++, place.row++) {
        char line[3 * MAX_CELLS + 1] = "";

        for (int cell = 0; cell < place.width; cell++)
            append_cell(line, sizeof line, &sketch, cell, row);
        ds_screen_put(screen, place, signal % 2 ? DS_STYLE_OTHER_TRACE : DS_STYLE_TRACE, line);
    }
}

static struct ds_place place_of_min(struct columns at, int row, int height)
{
    return (struct ds_place){row + height - 1, at.extremes, NUMBER_WIDTH};
}

static struct ds_place place_of_max(struct columns at, int row, int height)
{
    return (struct ds_place){row, at.extremes + (height > 1 ? 0 : NUMBER_WIDTH + 1), NUMBER_WIDTH};
}

static void draw_signal(const struct ds_screen *screen, const struct ds_trail *trail, size_t signal,
                        struct columns at, int row, int height)
{
    const json_t *described = json_array_get(trail->signals, signal);
    struct ds_trail_column whole = ds_trail_column(trail, signal, 0, trail->end);
    double magnitude = fmax(fabs(whole.min), fabs(whole.max));
    struct ds_display_unit unit = ds_display_unit(ds_member_text(described, "unit"), magnitude);
    double value = ds_trail_value(trail, signal, trail->end - 1);
    enum ds_style style = signal % 2 ? DS_STYLE_OTHER_TRACE : DS_STYLE_TRACE;

    magnitude *= unit.factor;
    ds_screen_put(screen, (struct ds_place){row, 0, at.name_width}, style,
                  ds_member_text(described, "name"));
    ds_screen_put_right(screen, (struct ds_place){row, at.value, NUMBER_WIDTH},
                        isnan(value) ? DS_STYLE_ALARM : DS_STYLE_STRONG,
                        show_number(value * unit.factor, magnitude).text);
    ds_screen_put(screen, (struct ds_place){row, at.unit, at.unit_width}, DS_STYLE_PLAIN,
                  unit.text);
    if (at.cells == 0)
        return;

    draw_trace(screen, trail, signal, whole, (struct ds_place){row, at.trace, at.cells}, height);
    ds_screen_put_right(screen, place_of_max(at, row, height), style,
                        show_number(whole.max * unit.factor, magnitude).text);
    ds_screen_put_right(screen, place_of_min(at, row, height), style,
                        show_number(whole.min * unit.factor, magnitude).text);
}

static void draw_heading(const struct ds_screen *screen, const struct ds_trail *trail,
                         struct columns at, int row, int height)
{
    char span[DS_NAME_SIZE];

    ds_text_format(span, sizeof span, "the last %.4g s", (double)trail->capacity / trail->rate);
    ds_screen_put(screen, (struct ds_place){row, 0, at.name_width}, DS_STYLE_FAINT, "signal");
    ds_screen_put_right(screen, (struct ds_place){row, at.value, NUMBER_WIDTH}, DS_STYLE_FAINT,
                        "now");
    if (at.cells == 0)
        return;

    ds_screen_put(screen, (struct ds_place){row, at.trace, at.cells}, DS_STYLE_FAINT, span);
    ds_screen_put_right(screen, place_of_max(at, row, height), DS_STYLE_FAINT,
                        height > 1 ? "max, min" : "max");
    if (height == 1)
        ds_screen_put_right(screen, place_of_min(at, row, height), DS_STYLE_FAINT, "min");
}

void ds_traces_draw(const struct ds_screen *screen, const struct ds_trail *trail,
                    struct ds_traces traces)
{
    struct columns at = lay_out(screen, trail, traces.height);

    draw_heading(screen, trail, at, traces.row, traces.height);
    for (size_t i = 0; i < traces.count; i++)
        draw_signal(screen, trail, traces.first + i, at, traces.row + 1 + (int)i * traces.height,
                    traces.height);
}
