/* Text as it appears in a figure: labels that fit their room, and units with a prefix. */
#ifndef DS_CTL_PLOT_LABEL_H
#define DS_CTL_PLOT_LABEL_H

#include <stdbool.h>
#include <stddef.h>

/* One line of valid UTF-8. Widths are in points, estimated generously for the figure's font. */
struct ds_label {
    char text[512];
    double width;
};

/* Makes any bytes a label in a font of that size. One wider than `room` ends in an ellipsis. */
struct ds_label ds_label_fit(const char *text, double font_size, double room);

/* Makes any bytes one line of valid UTF-8, with no control character. */
void ds_label_clean(char *out, size_t size, const char *text);

/* Gives the code of the first character, or U+FFFD for a byte that is not UTF-8, and moves on. */
unsigned ds_label_next_character(const char **text);

/* A value in SI, times `factor`, is in this unit. */
struct ds_display_unit {
    char text[96]; /* "mm/s²" for "m/s2" */
    double factor;
};

/* For values up to that magnitude; or without a prefix, for a magnitude of 1. */
struct ds_display_unit ds_display_unit(const char *unit, double magnitude);

/* "18 ms" for 0.018 and "s". */
struct ds_label ds_label_quantity(double value, const char *unit);

#endif
