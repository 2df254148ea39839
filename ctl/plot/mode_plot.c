#include "ctl/plot/mode_plot.h"

#include <math.h>
#include <stdlib.h>

#include "ctl/call.h"
#include "ctl/plot/figure.h"

#define POINTS 241
#define MODES_A_PANEL 4
#define STILL 1e-9 /* of the largest mode: what is left there is rounding */

/* Points along the beam, or one for each coordinate that has a name. */
struct drawing {
    struct ds_figure figure;
    size_t point_count, mode_count;
    double x[POINTS];
    double y[DS_MAX_COORDINATES][POINTS];
    char names[POINTS][DS_PATH_SIZE];
    struct ds_marker markers[POINTS];
    char labels[DS_MAX_COORDINATES][DS_NAME_SIZE];
    struct ds_series series[DS_MAX_COORDINATES];
    struct ds_panel panels[DS_MAX_COORDINATES];
};

static void sample_span(struct drawing *drawing, const struct ds_mode_part *part)
{
    const struct ds_span *span = part->structure->span;

    drawing->figure.x = (struct ds_axis){"distance from the root", "m", .max = span->length};
    drawing->point_count = POINTS;
    for (size_t k = 0; k < POINTS; k++) {
        drawing->x[k] = span->length * (double)k / (POINTS - 1);
        for (size_t i = 0; i < drawing->mode_count; i++)
            drawing->y[i][k] = span->displacement(span, part->shapes[i], drawing->x[k]);
    }
}

static void sample_coordinates(struct drawing *drawing, const struct ds_mode_part *part)
{
    for (size_t j = 0; j < part->structure->size; j++) {
        const struct ds_coordinate *coordinate = &part->structure->coordinates[j];
        size_t k = drawing->point_count;

        if (!coordinate->names[0])
            continue;

        ds_text_format(drawing->names[k], DS_PATH_SIZE, "%s%s (%s)", part->prefix,
                       coordinate->names[0], coordinate->unit);
        drawing->x[k] = (double)++drawing->point_count;
        drawing->markers[k] = (struct ds_marker){drawing->x[k], .label = drawing->names[k]};
        for (size_t i = 0; i < drawing->mode_count; i++)
            drawing->y[i][k] = part->shapes[i][j];
    }
    drawing->figure.x =
        (struct ds_axis){"coordinate", .min = 0.5, .max = (double)drawing->point_count + 0.5};
    drawing->figure.markers = drawing->markers;
    drawing->figure.marker_count = drawing->point_count;
}

static void sample(struct drawing *drawing, const struct ds_mode_part *parts, size_t part_count)
{
    for (size_t p = 0; p < part_count; p++) {
        if (parts[p].structure->span) {
            sample_span(drawing, &parts[p]);
            return;
        }
    }
    for (size_t p = 0; p < part_count; p++)
        sample_coordinates(drawing, &parts[p]);
}

static double peak_of(size_t count, const double *values)
{
    double peak = 0;

    for (size_t k = 0; k < count; k++)
        peak = fmax(peak, fabs(values[k]));
    return peak;
}

/* Scales each mode to a peak of 1, and turns it so that its first clear motion is positive. */
static void normalise(struct drawing *drawing)
{
    size_t count = drawing->point_count;
    double largest = 0;

    for (size_t i = 0; i < drawing->mode_count; i++)
        largest = fmax(largest, peak_of(count, drawing->y[i]));

    for (size_t i = 0; i < drawing->mode_count; i++) {
        double *y = drawing->y[i];
        double peak = peak_of(count, y);
        size_t first = 0;

        while (fabs(y[first]) < peak / 10)
            first++;

        double factor = peak > STILL * largest ? copysign(1 / peak, y[first]) : 0;

        for (size_t k = 0; k < count; k++)
            y[k] *= factor;
    }
}

static void add_series(struct drawing *drawing, size_t index, size_t mode)
{
    struct ds_panel *panel = &drawing->panels[index / MODES_A_PANEL];

    if (index % MODES_A_PANEL == 0) {
        *panel = (struct ds_panel){{"shape", .min = -1.1, .max = 1.1}, &drawing->series[index], 0};
        drawing->figure.panel_count++;
    }
    drawing->series[index] = (struct ds_series){
        drawing->labels[mode], drawing->point_count > 1 ? DS_SERIES_LINE : DS_SERIES_POINTS,
        drawing->x, drawing->y[mode], drawing->point_count};
    panel->series_count++;
}

static void arrange(struct drawing *drawing, const struct ds_modes *modes)
{
    size_t drawn = 0;
    size_t number = 0;

    for (size_t i = 0; i < modes->count; i++) {
        if (modes->at[i].kind == DS_MODE_RIGID)
            continue;

        if (modes->at[i].kind == DS_MODE_UNSTABLE)
            ds_text_copy(drawing->labels[i], DS_NAME_SIZE, "unstable");
        else
            ds_text_format(drawing->labels[i], DS_NAME_SIZE, "%zu: %.4g Hz", ++number,
                           modes->at[i].omega / (2 * M_PI));
        add_series(drawing, drawn++, i);
    }
}

bool ds_mode_plot(const struct ds_modes *modes, const struct ds_mode_part *parts, size_t part_count,
                  const char *title, const char *path, struct ds_error *error)
{
    struct drawing *drawing = ds_allocated(calloc(1, sizeof *drawing));

    drawing->figure = (struct ds_figure){.title = title, .panels = drawing->panels};
    drawing->mode_count = modes->count;
    sample(drawing, parts, part_count);
    normalise(drawing);
    arrange(drawing, modes);

    bool drawn = drawing->figure.panel_count
                     ? ds_figure_save(&drawing->figure, path, error)
                     : DS_FAIL(error, "there is no shape to draw, since no mode has a stiffness; "
                                      "leave --plot out");

    free(drawing);
    return drawn;
}
