#include "ctl/plot/layout.h"

#include <math.h>

#include "base/text.h"

#define PANEL_GAP 8.0
#define TALL_PANEL_GAP 13.0 /* a map has ticks at its very ends */
#define X_AXIS_HEIGHT 26.0
#define Y_LABEL_WIDTH 18.0
#define TITLE_HEIGHT 17.0
#define FLAG_ROOM 250.0

static void fit_scales(struct ds_layout *layout, const struct ds_figure *figure)
{
    struct ds_extent x = DS_EXTENT_EMPTY;

    for (size_t i = 0; i < figure->panel_count; i++) {
        const struct ds_panel *panel = &figure->panels[i];
        struct ds_extent y = DS_EXTENT_EMPTY;

        for (size_t k = 0; k < panel->series_count; k++) {
            ds_extent_add(&x, &figure->x, panel->series[k].x, panel->series[k].count);
            ds_extent_add(&y, &panel->y, panel->series[k].y, panel->series[k].count);
        }
        layout->panels[i].y = ds_scale_fit(&panel->y, y, 8, 0.06);
    }

    layout->x = ds_scale_fit(&figure->x, x, 12, 0);
    if (ds_scale_tick_width(&layout->x, DS_FONT_NORMAL) > 25)
        layout->x = ds_scale_fit(&figure->x, x, 5, 0);
}

static double key_width(const char *label)
{
    if (!label)
        return 0;
    return DS_LAYOUT_KEY_INDENT + ds_label_fit(label, DS_FONT_SMALL, DS_LAYOUT_KEY_ROOM).width;
}

static void fit_sides(struct ds_layout *layout, const struct ds_figure *figure)
{
    double ticks = 0;
    double key = ds_scale_tick_width(&layout->x, DS_FONT_NORMAL) / 2;

    for (size_t i = 0; i < figure->panel_count; i++) {
        ticks = fmax(ticks, ds_scale_tick_width(&layout->panels[i].y, DS_FONT_NORMAL));
        for (size_t k = 0; k < figure->panels[i].series_count; k++)
            key = fmax(key, key_width(figure->panels[i].series[k].label));
    }
    for (size_t i = 0; i < figure->band_count; i++)
        key = fmax(key, key_width(figure->bands[i].label));

    layout->left = DS_LAYOUT_EDGE + Y_LABEL_WIDTH + ticks;
    layout->right = DS_LAYOUT_WIDTH - DS_LAYOUT_EDGE - key;
}

static double pole_of(const struct ds_layout *layout, const struct ds_marker *marker)
{
    return layout->left + (layout->right - layout->left) * ds_scale_place(&layout->x, marker->x);
}

static void add_flag(struct ds_layout *layout, const struct ds_marker *marker, const char *text,
                     enum ds_tone tone)
{
    struct ds_label label = ds_label_fit(text, DS_FONT_SMALL, FLAG_ROOM);

    layout->labels[layout->flag_count] = (struct ds_flag_label){label, tone};
    layout->flags[layout->flag_count++] =
        (struct ds_flag){.pole = pole_of(layout, marker), .width = label.width};
}

/* Gives the number of lanes, or 0 if the labels do not fit. */
static int label_markers(struct ds_layout *layout, const struct ds_figure *figure)
{
    if (figure->marker_count > DS_LAYOUT_MAX_FLAGS)
        return 0;

    for (size_t i = 0; i < figure->marker_count; i++)
        add_flag(layout, &figure->markers[i], figure->markers[i].label, figure->markers[i].tone);
    return ds_flags_place(layout->flags, layout->flag_count, DS_LAYOUT_EDGE,
                          DS_LAYOUT_WIDTH - DS_LAYOUT_EDGE);
}

/* In one lane: a flag also stands for the markers that its label covers, as in "3–7". */
static void number_markers(struct ds_layout *layout, const struct ds_figure *figure)
{
    const struct ds_marker *markers = figure->markers;
    size_t count = figure->marker_count;
    char text[48];

    ds_text_format(text, sizeof text, "%zu–%zu", count, count);
    layout->right = fmin(layout->right, DS_LAYOUT_WIDTH - DS_LAYOUT_EDGE -
                                            ds_label_fit(text, DS_FONT_SMALL, FLAG_ROOM).width);
    layout->flag_count = 0;
    for (size_t first = 0, end; first < count && layout->flag_count < DS_LAYOUT_MAX_FLAGS;
         first = end) {
        double start = pole_of(layout, &markers[first]) + 3 * DS_FLAG_GAP;
        enum ds_tone tone = markers[first].tone;

        ds_text_format(text, sizeof text, "%zu", first + 1);
        for (end = first + 1; end < count; end++) {
            double width = ds_label_fit(text, DS_FONT_SMALL, FLAG_ROOM).width;

            if (pole_of(layout, &markers[end]) > start + width)
                break;
            ds_text_format(text, sizeof text, "%zu–%zu", first + 1, end + 1);
            tone = markers[end].tone > tone ? markers[end].tone : tone;
        }
        add_flag(layout, &markers[first], text, tone);
    }
    layout->note_lines = ((count < DS_LAYOUT_MAX_NOTES ? count : DS_LAYOUT_MAX_NOTES) + 1) / 2;
}

/* The first panel is the main one. */
static double panel_height(const struct ds_figure *figure, size_t index)
{
    size_t count = figure->panel_count;
    double height = count == 1 ? 230 : index == 0 ? 150 : count == 2 ? 110 : 95;
    size_t key_lines = index == 0 ? 3 : 0;

    if (figure->low)
        height = 95;
    for (size_t i = 0; i < figure->panels[index].series_count; i++)
        key_lines += figure->panels[index].series[i].label != NULL;
    if (figure->tall && index == 0)
        height = count == 1 ? 270 : 220;
    return fmax(height, DS_LAYOUT_LINE * (double)key_lines);
}

void ds_layout_make(struct ds_layout *layout, const struct ds_figure *figure)
{
    int lanes = 0;

    layout->flag_count = 0;
    layout->note_lines = 0;
    fit_scales(layout, figure);
    fit_sides(layout, figure);
    if (figure->marker_count)
        lanes = label_markers(layout, figure);
    if (figure->marker_count && !lanes) {
        number_markers(layout, figure);
        lanes = 1;
    }

    double level =
        layout->foot + DS_LAYOUT_EDGE + DS_LAYOUT_LINE * (double)layout->note_lines + X_AXIS_HEIGHT;

    for (size_t i = figure->panel_count; i-- > 0;) {
        layout->panels[i].bottom = level;
        layout->panels[i].top = level + panel_height(figure, i);
        level = layout->panels[i].top + (figure->tall && i > 0 ? TALL_PANEL_GAP : PANEL_GAP);
    }
    layout->height = level + DS_LAYOUT_LINE * lanes;
    if (figure->title && *figure->title)
        layout->height += TITLE_HEIGHT;
}
