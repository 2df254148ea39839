/* Writing a page in which every text from outside stays text. */
#ifndef DS_CTL_REPORT_HTML_H
#define DS_CTL_REPORT_HTML_H

#include <stdio.h>

/* `markup` is the program's own, and may hold only %s. Each stands for a text, which is escaped. */
void ds_html(FILE *out, const char *markup, ...) __attribute__((format(printf, 2, 3)));

/* A row of a table. The texts end with NULL. `cell` is th or td. */
void ds_html_row(FILE *out, const char *cell, const char *const *texts);

/* An SVG picture within the page. As an image, it can run no script and load nothing. */
void ds_html_picture(FILE *out, const char *bytes, size_t size, const char *description);

#endif
