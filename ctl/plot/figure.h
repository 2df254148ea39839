/*
 * A figure: panels stacked over one horizontal axis, as wide as a journal's page. It borrows all
 * that it points to. Every text is drawn as it is, whatever it holds, and cut if it is too long.
 */
#ifndef DS_CTL_PLOT_FIGURE_H
#define DS_CTL_PLOT_FIGURE_H

#include <stddef.h>
#include <stdio.h>

#include "base/error.h"

#define DS_FIGURE_MAX_PANELS 40
#define DS_FIGURE_COLOURS 7 /* a panel with more series repeats them */

/* Values are SI. The figure picks a prefix for the unit and scales the numbers to it. */
struct ds_axis {
    const char *label; /* "force" */
    const char *unit;  /* "N"; NULL or empty for a pure number */
    double min, max;   /* fitted to the data unless min < max */
    bool logarithmic;
    bool unprefixed;
};

enum ds_series_style {
    DS_SERIES_LINE,
    DS_SERIES_DASHED,
    DS_SERIES_POINTS,
    DS_SERIES_LIMIT, /* dashed, in the colour of an alarm */
    DS_SERIES_DOTTED,
    DS_SERIES_RINGS,
    DS_SERIES_STARS,
    DS_SERIES_AREA, /* closed outlines, filled with a tint; a hole runs the other way round */
};

enum ds_colour {
    DS_COLOUR_AUTOMATIC, /* by the series' place in its panel */
    DS_COLOUR_BLUE,
    DS_COLOUR_ORANGE,
    DS_COLOUR_GREEN,
    DS_COLOUR_PURPLE,
    DS_COLOUR_SKY,
    DS_COLOUR_RED,
    DS_COLOUR_BLACK,
};

/* A point that is not finite breaks the line. */
struct ds_series {
    const char *label; /* NULL to leave it out of the key */
    enum ds_series_style style;
    const double *x, *y;
    size_t count;
};

struct ds_look {
    enum ds_colour colour;
    bool bold; /* for a smooth curve rather than a record */
};

struct ds_panel {
    struct ds_axis y;
    const struct ds_series *series;
    size_t series_count;
};

enum ds_tone {
    DS_TONE_PLAIN,
    DS_TONE_ACCENT,
    DS_TONE_ALARM,
};

/* A line through all the panels, labelled above them. */
struct ds_marker {
    double x;
    const char *label;
    enum ds_tone tone;
};

/* Shades all the panels. The key has an entry for the first visible band of each tone. */
struct ds_band {
    double from, to;
    const char *label;
    enum ds_tone tone;
};

struct ds_figure {
    const char *title; /* or NULL */
    struct ds_axis x;
    const struct ds_panel *panels;
    size_t panel_count;
    const struct ds_marker *markers; /* in ascending order, and within the axis */
    size_t marker_count;
    const struct ds_band *bands;
    size_t band_count;
    const struct ds_look *const *looks; /* for each panel, one a series; or NULL */
    bool tall;                          /* the first panel is a map, and gets more height */
    bool low;                           /* every panel has little height */
    const char *source;                 /* for the stamp: the run, if it shows one; or NULL */
};

/* Whether the path ends in .png, .svg or .pdf. For refusing before any long work. */
bool ds_figure_check_path(const char *path, struct ds_error *error);

/* Replaces a file of that name, but only once the new one is whole. */
bool ds_figure_save(const struct ds_figure *figure, const char *path, struct ds_error *error);

/* A file; or else a stream, which gets SVG without a footer, for a page that has its own. */
struct ds_figure_target {
    const char *path;
    FILE *embedded;
};

bool ds_figure_draw(const struct ds_figure *figure, struct ds_figure_target target,
                    struct ds_error *error);

#endif
