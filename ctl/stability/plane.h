/* What the commands over two parameters share: the second axis, labels, and their two files. */
#ifndef DS_CTL_STABILITY_PLANE_H
#define DS_CTL_STABILITY_PLANE_H

#include "convert/csv.h"
#include "ctl/options.h"
#include "ctl/plot/figure.h"
#include "ctl/plot/stamp.h"
#include "ctl/stability/analysis.h"

extern const struct ds_option ds_plane_and, ds_plane_and_range, ds_plane_and_steps;
extern const struct ds_option ds_plane_compare, ds_plane_points, ds_plane_x_label, ds_plane_y_label;

/* clang-format off */
#define DS_PLANE_PICTURE_USES \
    {&ds_option_plot, .help = "Draw it in this file: .png, .svg or .pdf."}, \
    {&ds_option_title, .help = "Put this above the picture."}, \
    {&ds_plane_x_label, .help = "The whole label of the horizontal axis, whose numbers are " \
                                "then SI. Default: the name and the unit."}, \
    {&ds_plane_y_label, .help = "The same for the vertical axis."}, \
    DS_FOOTER_USE
/* clang-format on */

/* The short name if it has one. */
const char *ds_plane_name(const struct ds_setting *setting);

/* A name as a paper sets it: κ₁ for feedback.kappa1. One without a symbol stays as it is. */
const char *ds_plane_symbol(const char *name);

/* "χ = 0.1", for a key. */
struct ds_equation {
    char text[2 * DS_PATH_SIZE];
};
struct ds_equation ds_plane_equation(const struct ds_setting *setting, double value);

/* An axis over the span, labelled by that option or else by the name. It borrows `unit`. */
struct ds_axis ds_plane_axis(const struct ds_call *call, const struct ds_option *label,
                             const struct ds_interval *span, struct ds_unit_text *unit);

/* These give false after noting the failure in the call. This one is for before the long work. */
bool ds_plane_check_files(struct ds_call *call);

/* Saves a table in that option's file. Does nothing if the option was not given. */
bool ds_plane_write(struct ds_call *call, const struct ds_option *option, ds_csv_printer *print,
                    const void *context);

#endif
