/* What the text above a record's numbers says of them. */
#ifndef DS_IMPORT_NOTES_H
#define DS_IMPORT_NOTES_H

#include "base/text.h"
#include "import/sheet.h"

#define DS_MAX_HEADINGS 64

struct ds_notes {
    size_t count, count_line; /* 0 unless stated */
    double step;              /* s; likewise */
    size_t step_line;
    char unit[DS_NAME_SIZE];
    char title[DS_TEXT_SIZE];
    bool peer;
};

/* Fails if they contradict each other, or ask for a scaling that is not done. */
bool ds_notes_read(struct ds_text_lines head, struct ds_notes *notes, struct ds_error *error);

struct ds_headings {
    size_t count; /* the sheet's width, or 0 */
    struct ds_heading {
        char name[DS_PATH_SIZE];
        char above[DS_PATH_SIZE]; /* of two rows, the upper; `name` may then be its unit */
    } at[DS_MAX_HEADINGS];
};

void ds_headings_read(const struct ds_sheet *sheet, size_t width, struct ds_headings *headings);

/* In any case, and with or without its unit. */
bool ds_heading_is(const struct ds_heading *heading, const char *name);

bool ds_heading_is_time(const struct ds_heading *heading);

/* Of a time, in s: 1 if it states none, and NaN if it states an unknown one. */
double ds_heading_time_unit(const struct ds_heading *heading);

/* The same for times under a name that is not known, such as "elapsed_ms". */
double ds_heading_last_time_unit(const struct ds_heading *heading, double otherwise);

/* The unit in "accel_m_s2" or "Acc. (g)", or an empty text. */
struct ds_excerpt ds_heading_unit(const struct ds_heading *heading);

/* The unit that all of the text spells, such as "CM/SEC/SEC", or an empty text. */
struct ds_excerpt ds_spelt_unit(const char *text, size_t length);

/* Likewise for a time, in s; or NaN. */
double ds_spelt_time(const char *text, size_t length);

#endif
