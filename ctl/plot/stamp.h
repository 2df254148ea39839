/*
 * Where a figure came from: this program's command line, its version, and the run that it shows.
 * Every picture carries that in its metadata, and in a footer unless the line says --no-footer.
 */
#ifndef DS_CTL_PLOT_STAMP_H
#define DS_CTL_PLOT_STAMP_H

#include <stdio.h>

#include "ctl/command.h"
#include "ctl/plot/label.h"

#define DS_STAMP_PROGRAM "dynsub " PACKAGE_VERSION
#define DS_FOOTER_MAX_LINES 4
#define DS_FOOTER_LINE 7.0 /* points */
#define DS_FOOTER_FONT 5

extern const struct ds_option ds_option_no_footer;

/* For the DS_USES of every command that draws. */
/* clang-format off */
#define DS_FOOTER_USE \
    {&ds_option_no_footer, .help = "Leave the command out of the picture's foot, for a " \
                                   "publication. It stays in the file's metadata."}
/* clang-format on */

/* The texts are single lines of valid UTF-8. */
struct ds_stamp {
    char command[4096]; /* quoted for a shell */
    char source[1024];  /* may be empty */
    size_t line_count;  /* of the footer; 0 without one */
    struct ds_label lines[DS_FOOTER_MAX_LINES];
};

/* `source` names what the command line does not, such as the run and its start; or is NULL. */
void ds_stamp_make(struct ds_stamp *stamp, const char *source);

/* These copy a picture as gnuplot drew it, and add the metadata. */
void ds_stamp_png(const struct ds_stamp *stamp, const char *bytes, size_t size, FILE *out);
void ds_stamp_svg(const struct ds_stamp *stamp, const char *bytes, size_t size, FILE *out);
void ds_stamp_pdf(const struct ds_stamp *stamp, const char *bytes, size_t size, FILE *out);

#endif
