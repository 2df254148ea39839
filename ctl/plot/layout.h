/* Where the parts of a figure go, in points from its lower left corner. */
#ifndef DS_CTL_PLOT_LAYOUT_H
#define DS_CTL_PLOT_LAYOUT_H

#include "ctl/plot/figure.h"
#include "ctl/plot/flags.h"
#include "ctl/plot/scale.h"

#define DS_LAYOUT_WIDTH 518.4 /* 7.2 inches */
#define DS_LAYOUT_EDGE 6.0
#define DS_LAYOUT_LINE 10.0 /* from one line of small text to the next */
#define DS_LAYOUT_KEY_SAMPLE 14.0
#define DS_LAYOUT_KEY_INDENT 23.0 /* from the panels to the key's text */
#define DS_LAYOUT_KEY_ROOM 150.0
#define DS_LAYOUT_MAX_FLAGS 64
#define DS_LAYOUT_MAX_NOTES 40

#define DS_FONT_SMALL 7
#define DS_FONT_NORMAL 8
#define DS_FONT_TITLE 10

struct ds_panel_layout {
    struct ds_scale y;
    double bottom, top;
};

struct ds_flag_label {
    struct ds_label label;
    enum ds_tone tone;
};

struct ds_layout {
    double foot; /* is left free below all else; the caller sets it */
    double height;
    double left, right; /* of the panels */
    struct ds_scale x;
    struct ds_panel_layout panels[DS_FIGURE_MAX_PANELS];

    struct ds_flag flags[DS_LAYOUT_MAX_FLAGS];
    struct ds_flag_label labels[DS_LAYOUT_MAX_FLAGS];
    size_t flag_count;

    /* If the labels are too crowded the flags have numbers, and notes at the foot explain them. */
    size_t note_lines; /* in each of two columns */
};

/* The figure has from 1 to DS_FIGURE_MAX_PANELS panels. */
void ds_layout_make(struct ds_layout *layout, const struct ds_figure *figure);

#endif
