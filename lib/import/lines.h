/* A text as lines, and what each line is. */
#ifndef DS_IMPORT_LINES_H
#define DS_IMPORT_LINES_H

#include <stddef.h>

#include "base/error.h"

struct ds_text_lines {
    char **at; /* into the text; the caller frees the array */
    size_t count;
};

/* Cuts the text at CRLF, LF or CR, and makes typographic signs and blanks plain. */
bool ds_text_lines_split(char *text, struct ds_text_lines *lines, struct ds_error *error);

enum ds_line_kind {
    DS_LINE_EMPTY, /* or separators alone */
    DS_LINE_COMMENT,
    DS_LINE_NUMBERS, /* or an attempt at them: NaN, a spreadsheet's error */
    DS_LINE_TEXT,
};

enum ds_line_kind ds_line_kind(const char *line);

/* What follows the first whole word or phrase of that spelling, in any case; or NULL. */
const char *ds_line_after(const char *line, const char *word);

static inline bool ds_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool ds_is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

#endif
