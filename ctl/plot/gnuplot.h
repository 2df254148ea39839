/*
 * Runs gnuplot on a pipe. The picture comes back on its standard output, so no file's name enters
 * a script, and no start-up file of the user's or of the present folder is read.
 */
#ifndef DS_CTL_PLOT_GNUPLOT_H
#define DS_CTL_PLOT_GNUPLOT_H

#include <stdio.h>

#include "base/error.h"
#include "ctl/plot/stamp.h"

struct ds_picture_format;

/* By the path's extension. */
const struct ds_picture_format *ds_picture_format_of(const char *path, struct ds_error *error);

/* A script in the making. Lengths, sizes of fonts and widths of lines in it are in points. */
struct ds_script {
    const struct ds_picture_format *format;
    FILE *stream;
    char *text;
    size_t size;
    struct ds_stamp stamp; /* for the metadata */
};

/* The script must stay in place until ds_script_run. */
bool ds_script_begin(struct ds_script *script, const struct ds_picture_format *format, double width,
                     double height, struct ds_error *error);

/* For the program's own words and numbers. Any other text goes through ds_script_quote. */
void ds_script_add(struct ds_script *script, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds text in UTF-8 as a string, in which nothing has a meaning to gnuplot or in the picture. */
void ds_script_quote(struct ds_script *script, const char *text);

/* Gives the picture that stamp, and draws its footer in the lowest ds_footer_height points. */
void ds_script_stamp(struct ds_script *script, const struct ds_stamp *stamp, double height);

static inline double ds_footer_height(const struct ds_stamp *stamp)
{
    return DS_FOOTER_LINE * (double)stamp->line_count;
}

/* Draws the picture into `out`, which is empty, and frees the script in any case. */
bool ds_script_render(struct ds_script *script, FILE *out, struct ds_error *error);

/* Draws the picture, puts it in place once it is whole, and frees the script in any case. */
bool ds_script_run(struct ds_script *script, const char *path, struct ds_error *error);

#endif
