#include "ctl/plot/figure.h"

#include <math.h>

#include "base/text.h"
#include "ctl/plot/gnuplot.h"
#include "ctl/plot/layout.h"
#include "ctl/plot/series.h"

static const struct {
    const char *text, *line, *shade;
} tones[] = {
    [DS_TONE_PLAIN] = {"#404040", "#909090", "#efefef"},
    [DS_TONE_ACCENT] = {"#5b2c8f", "#9474b8", "#efe8f7"},
    [DS_TONE_ALARM] = {DS_ALARM_COLOUR, DS_ALARM_COLOUR, "#fbe3e1"},
};

struct canvas {
    struct ds_script script;
    const struct ds_figure *figure;
    struct ds_layout layout;
};

static void add_point(struct canvas *canvas, double x, double y)
{
    ds_script_add(&canvas->script, " screen %.6f,%.6f", x / DS_LAYOUT_WIDTH,
                  y / canvas->layout.height);
}

/* `y` is the middle of the line. `placing` is left, right or center, and maybe a rotation. */
static void draw_text(struct canvas *canvas, struct ds_label label, double x, double y, int size,
                      const char *placing, const char *colour)
{
    ds_script_add(&canvas->script, "set label ");
    ds_script_quote(&canvas->script, label.text);
    ds_script_add(&canvas->script, " at");
    add_point(canvas, x, y);
    ds_script_add(&canvas->script, " %s font ',%d' textcolor '%s' front\n", placing, size, colour);
}

static void draw_line(struct canvas *canvas, double x0, double y0, double x1, double y1,
                      const char *colour, const char *style)
{
    ds_script_add(&canvas->script, "set arrow from");
    add_point(canvas, x0, y0);
    ds_script_add(&canvas->script, " to");
    add_point(canvas, x1, y1);
    ds_script_add(&canvas->script, " nohead back linecolor '%s' %s\n", colour, style);
}

static void draw_shade(struct canvas *canvas, double x0, double y0, double x1, double y1,
                       const char *colour)
{
    ds_script_add(&canvas->script, "set object rectangle from");
    add_point(canvas, x0, y0);
    ds_script_add(&canvas->script, " to");
    add_point(canvas, x1, y1);
    ds_script_add(&canvas->script, " behind noclip fillcolor '%s' fillstyle solid noborder\n",
                  colour);
}

static double x_of(const struct ds_layout *layout, double value)
{
    double place = fmin(fmax(ds_scale_place(&layout->x, value), 0), 1);

    return layout->left + (layout->right - layout->left) * place;
}

static struct ds_label axis_label(const struct ds_axis *axis, const struct ds_scale *scale,
                                  double room)
{
    const char *label = axis->label ? axis->label : "";
    char text[DS_TEXT_SIZE];

    if (*label && *scale->unit.text)
        ds_text_format(text, sizeof text, "%s (%s)", label, scale->unit.text);
    else
        ds_text_format(text, sizeof text, "%s%s", label, scale->unit.text);

    /* The unit matters more than the words. */
    if (*scale->unit.text && ds_label_fit(text, DS_FONT_NORMAL, INFINITY).width > room)
        ds_text_copy(text, sizeof text, scale->unit.text);
    return ds_label_fit(text, DS_FONT_NORMAL, room);
}

static void draw_flags(struct canvas *canvas)
{
    const struct ds_layout *layout = &canvas->layout;
    double ground = layout->panels[0].top;

    for (size_t i = 0; i < layout->flag_count; i++) {
        const struct ds_flag *flag = &layout->flags[i];
        const struct ds_flag_label *label = &layout->labels[i];
        double middle = ground + DS_LAYOUT_LINE * (flag->lane + 0.75);

        draw_line(canvas, flag->pole, ground, flag->pole, middle + 3, tones[label->tone].line,
                  "linewidth 0.5");
        draw_text(canvas, label->label, flag->pole + (flag->leftward ? -1 : 1) * DS_FLAG_GAP,
                  middle, DS_FONT_SMALL, flag->leftward ? "right" : "left",
                  tones[label->tone].text);
    }
}

static void draw_notes(struct canvas *canvas)
{
    const struct ds_layout *layout = &canvas->layout;
    size_t count = canvas->figure->marker_count;
    size_t lines = layout->note_lines;
    double column_width = (DS_LAYOUT_WIDTH - layout->left) / 2;

    for (size_t i = 0; i < 2 * lines && i < count; i++) {
        const struct ds_marker *marker = &canvas->figure->markers[i];
        bool overflows = i + 1 == 2 * lines && i + 1 < count;
        char text[DS_TEXT_SIZE];

        if (overflows)
            ds_text_format(text, sizeof text, "%zu–%zu: not listed", i + 1, count);
        else
            ds_text_format(text, sizeof text, "%zu: %s", i + 1, marker->label);
        draw_text(canvas, ds_label_fit(text, DS_FONT_SMALL, column_width - DS_LAYOUT_EDGE),
                  layout->left + (i < lines ? 0 : column_width),
                  layout->foot + DS_LAYOUT_EDGE +
                      DS_LAYOUT_LINE * ((double)(i < lines ? lines - i : 2 * lines - i) - 0.7),
                  DS_FONT_SMALL, "left", tones[overflows ? DS_TONE_PLAIN : marker->tone].text);
    }
}

/* All that lies above and below the panels. */
static void draw_surroundings(struct canvas *canvas)
{
    const struct ds_figure *figure = canvas->figure;
    const struct ds_layout *layout = &canvas->layout;
    double room = DS_LAYOUT_WIDTH - DS_LAYOUT_EDGE - layout->left;

    if (figure->title && *figure->title)
        draw_text(canvas, ds_label_fit(figure->title, DS_FONT_TITLE, room), layout->left,
                  layout->height - 11, DS_FONT_TITLE, "left", "black");
    draw_text(canvas, axis_label(&figure->x, &layout->x, room), (layout->left + layout->right) / 2,
              layout->panels[figure->panel_count - 1].bottom - 21, DS_FONT_NORMAL, "center",
              "black");
    draw_flags(canvas);
    draw_notes(canvas);
}

/* Markers too close to tell apart share a line, unless their tones differ. */
static void draw_markers_and_bands(struct canvas *canvas, const struct ds_panel_layout *place)
{
    const struct ds_figure *figure = canvas->figure;
    double last[DS_COUNT(tones)] = {0};

    for (size_t i = 0; i < figure->band_count; i++)
        draw_shade(canvas, x_of(&canvas->layout, figure->bands[i].from), place->bottom,
                   x_of(&canvas->layout, figure->bands[i].to), place->top,
                   tones[figure->bands[i].tone].shade);

    for (size_t i = 0; i < figure->marker_count; i++) {
        enum ds_tone tone = figure->markers[i].tone;
        double x = x_of(&canvas->layout, figure->markers[i].x);

        if (x - last[tone] < 0.5)
            continue;
        draw_line(canvas, x, place->bottom, x, place->top, tones[tone].line, "linewidth 0.5");
        last[tone] = x;
    }
}

static void draw_key_text(struct canvas *canvas, const char *text, double y)
{
    draw_text(canvas, ds_label_fit(text, DS_FONT_SMALL, DS_LAYOUT_KEY_ROOM),
              canvas->layout.right + DS_LAYOUT_KEY_INDENT, y, DS_FONT_SMALL, "left", "black");
}

static void draw_sample(struct canvas *canvas, size_t panel, size_t index, double x, double y)
{
    struct ds_pen pen = ds_series_pen(canvas->figure, panel, index, true);

    if (pen.stroke == DS_STROKE_LINE) {
        draw_line(canvas, x, y, x + DS_LAYOUT_KEY_SAMPLE, y, pen.colour, pen.style);
    } else if (pen.stroke == DS_STROKE_FILL) {
        draw_shade(canvas, x, y - 3.5, x + DS_LAYOUT_KEY_SAMPLE, y + 3.5, pen.colour);
    } else {
        ds_script_add(&canvas->script, "set label '' at");
        add_point(canvas, x + DS_LAYOUT_KEY_SAMPLE / 2, y);
        ds_script_add(&canvas->script, " point linecolor '%s' %s front\n", pen.colour, pen.style);
    }
}

/* The key stands beside its panel, where it hides no data. */
static void draw_key(struct canvas *canvas, size_t index, double top)
{
    const struct ds_panel *panel = &canvas->figure->panels[index];
    double y = top - DS_LAYOUT_LINE / 2;

    for (size_t i = 0; i < panel->series_count; i++) {
        if (!panel->series[i].label)
            continue;

        draw_sample(canvas, index, i, canvas->layout.right + 6, y);
        draw_key_text(canvas, panel->series[i].label, y);
        y -= DS_LAYOUT_LINE;
    }
}

static void draw_band_key(struct canvas *canvas)
{
    const struct ds_figure *figure = canvas->figure;
    bool listed[DS_COUNT(tones)] = {false};
    double x = canvas->layout.right + 6;
    double y = canvas->layout.panels[0].bottom + DS_LAYOUT_LINE / 2;

    for (size_t i = 0; i < figure->band_count; i++) {
        const struct ds_band *band = &figure->bands[i];
        bool visible = x_of(&canvas->layout, band->to) - x_of(&canvas->layout, band->from) >= 1;

        if (!band->label || !visible || listed[band->tone])
            continue;

        draw_shade(canvas, x, y - 3.5, x + DS_LAYOUT_KEY_SAMPLE, y + 3.5, tones[band->tone].shade);
        draw_key_text(canvas, band->label, y);
        listed[band->tone] = true;
        y += DS_LAYOUT_LINE;
    }
}

/* For an axis whose numbers would otherwise read 1e-07. */
static void set_power_tics(struct ds_script *script, char axis, const struct ds_scale *scale)
{
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    int step = (int)lround(log10(scale->step));
    int first = step * (int)ceil(log10(scale->min) / step - 1e-9);

    ds_script_add(script, "set %ctics (", axis);
    for (int power = first; power <= log10(scale->max) + 1e-9; power += step) {
        char digits[16];
        char text[64] = "10";

        ds_text_format(digits, sizeof digits, "%d", power);
        for (const char *digit = digits; *digit; digit++)
            ds_text_append(text, sizeof text, "%s", *digit == '-' ? "⁻" : raised[*digit - '0']);
        ds_script_add(script, "%s", power == first ? "" : ", ");
        ds_script_quote(script, text);
        ds_script_add(script, " 1e%d", power);
    }
    ds_script_add(script, ")\n");
}

/* Over few decades their own marks are too few: it numbers 1, 2 and 5, or every digit. */
static void set_digit_tics(struct ds_script *script, char axis, const struct ds_scale *scale)
{
    bool every = axis == 'x' ? scale->max < 20 * scale->min : scale->max < 5 * scale->min;
    const char *separator = "";

    ds_script_add(script, "set %ctics (", axis);
    for (int power = (int)floor(log10(scale->min)); power <= log10(scale->max) + 1e-9; power++) {
        for (int digit = 1; digit <= 9; digit++) {
            bool numbered = every || digit <= 2 || digit == 5;

            ds_script_add(script, "%s%s%de%d %d", separator, numbered ? "" : "'' ", digit, power,
                          !numbered);
            separator = ", ";
        }
    }
    ds_script_add(script, ")\n");
}

static void set_axis(struct ds_script *script, char axis, const struct ds_scale *scale,
                     bool numbered)
{
    ds_script_add(script, "unset logscale %c\nset %crange [%.17g:%.17g]\n", axis, axis, scale->min,
                  scale->max);
    if (scale->logarithmic)
        ds_script_add(script, "set logscale %c\n", axis);
    if (numbered && scale->logarithmic && scale->max >= 100 * scale->min &&
        (scale->min < 1e-4 || scale->max > 1e5))
        set_power_tics(script, axis, scale);
    else if (scale->logarithmic && scale->max < (axis == 'x' ? 1000 : 100) * scale->min)
        set_digit_tics(script, axis, scale);
    else
        ds_script_add(script, "set %ctics %.17g\n", axis, scale->step);
    if (numbered)
        ds_script_add(script, "set format %c '%%.%dh'\n", axis, scale->digits);
    else
        ds_script_add(script, "set format %c ''\n", axis);
}

static void draw_panel(struct canvas *canvas, size_t index)
{
    const struct ds_layout *layout = &canvas->layout;
    const struct ds_panel *panel = &canvas->figure->panels[index];
    const struct ds_panel_layout *place = &layout->panels[index];

    ds_script_add(&canvas->script,
                  "set lmargin at screen %.6f\nset rmargin at screen %.6f\n"
                  "set bmargin at screen %.6f\nset tmargin at screen %.6f\n",
                  layout->left / DS_LAYOUT_WIDTH, layout->right / DS_LAYOUT_WIDTH,
                  place->bottom / layout->height, place->top / layout->height);
    set_axis(&canvas->script, 'x', &layout->x, index + 1 == canvas->figure->panel_count);
    set_axis(&canvas->script, 'y', &place->y, true);

    draw_text(canvas, axis_label(&panel->y, &place->y, place->top - place->bottom + 6),
              DS_LAYOUT_EDGE + 4, (place->top + place->bottom) / 2, DS_FONT_NORMAL,
              "center rotate by 90", "black");
    draw_markers_and_bands(canvas, place);
    draw_key(canvas, index, place->top);
    ds_series_plot(&canvas->script, canvas->figure, index, &layout->x, &place->y);
    ds_script_add(&canvas->script, "unset label\nunset arrow\nunset object\n");
}

bool ds_figure_check_path(const char *path, struct ds_error *error)
{
    return ds_picture_format_of(path, error);
}

static bool compose(struct canvas *canvas, const struct ds_picture_format *format, bool footed,
                    struct ds_error *error)
{
    const struct ds_figure *figure = canvas->figure;
    struct ds_stamp stamp;

    if (figure->panel_count < 1 || figure->panel_count > DS_FIGURE_MAX_PANELS)
        return DS_FAIL(error, "a figure has 1 to %d panels, not %zu; choose fewer signals",
                       DS_FIGURE_MAX_PANELS, figure->panel_count);

    ds_stamp_make(&stamp, figure->source);
    stamp.line_count = footed ? stamp.line_count : 0;
    canvas->layout.foot = ds_footer_height(&stamp);
    ds_layout_make(&canvas->layout, figure);
    if (!ds_script_begin(&canvas->script, format, DS_LAYOUT_WIDTH, canvas->layout.height, error))
        return false;

    ds_script_add(&canvas->script,
                  "set minussign\nunset key\nset clip two\n"
                  "set border linewidth 0.5\n"
                  "set tics out nomirror scale 0.5,0.25\n"
                  "set xtics offset 0,0.3\nset ytics offset 0.5,0\n"
                  "set grid ytics back linetype 1 linecolor '#e4e4e4' linewidth 0.3 "
                  "dashtype solid\n"
                  "set multiplot\n");
    draw_surroundings(canvas);
    draw_band_key(canvas);
    for (size_t i = 0; i < figure->panel_count; i++) {
        if (i + 1 == figure->panel_count)
            ds_script_stamp(&canvas->script, &stamp, canvas->layout.height);
        draw_panel(canvas, i);
    }
    ds_script_add(&canvas->script, "unset multiplot\n");
    return true;
}

bool ds_figure_draw(const struct ds_figure *figure, struct ds_figure_target target,
                    struct ds_error *error)
{
    const struct ds_picture_format *format =
        ds_picture_format_of(target.embedded ? ".svg" : target.path, error);
    struct canvas canvas = {.figure = figure};

    if (!format || !compose(&canvas, format, !target.embedded, error))
        return false;
    return target.embedded ? ds_script_render(&canvas.script, target.embedded, error)
                           : ds_script_run(&canvas.script, target.path, error);
}

bool ds_figure_save(const struct ds_figure *figure, const char *path, struct ds_error *error)
{
    return ds_figure_draw(figure, (struct ds_figure_target){.path = path}, error);
}
