#include "import/lines.h"

#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "import/import.h"

#define SEPARATORS " \t,;\""
#define MINUS_SIGN "\xe2\x88\x92"
#define NO_BREAK_SPACE "\xc2\xa0"

/* A no-break space between digits groups thousands. It stays, so that the number is refused. */
static size_t make_plain(char *text)
{
    size_t ends = 0;
    char *out = text;

    for (const char *in = text; *in; in++) {
        char c = *in;

        if (c == '\r' && in[1] == '\n')
            continue;
        if (c == '\r') {
            c = '\n';
        } else if (c == '\f' || c == '\x1a') {
            c = ' ';
        } else if (ds_text_starts(in, MINUS_SIGN)) {
            c = '-';
            in += 2;
        } else if (ds_text_starts(in, NO_BREAK_SPACE) &&
                   !(out > text && ds_is_digit(out[-1]) && ds_is_digit(in[2]))) {
            c = ' ';
            in++;
        }
        ends += c == '\n';
        *out++ = c;
    }
    *out = '\0';
    return ends;
}

bool ds_text_lines_split(char *text, struct ds_text_lines *lines, struct ds_error *error)
{
    size_t count = make_plain(text) + 1;

    *lines = (struct ds_text_lines){0};
    if (count > (size_t)2 * DS_IMPORT_MAX_NUMBERS)
        return DS_FAIL(error, "the file has %zu lines, which is too many", count);

    lines->at = calloc(count, sizeof *lines->at);
    if (!lines->at)
        return DS_FAIL(error, "out of memory");

    while (text && lines->count < count)
        lines->at[lines->count++] = strsep(&text, "\n");
    return true;
}

/* The length of what programs write in place of a number, or 0. */
static size_t gap_length(const char *at)
{
    static const char *const gaps[] = {"nan",    "inf",     "infinity", "n/a",     "na",
                                       "null",   "none",    "#n/a",     "#div/0!", "#value!",
                                       "#ref!",  "#name?",  "#num!",    "#null!",  "1.#inf",
                                       "1.#ind", "1.#qnan", "nan(ind)"};
    size_t length = strcspn(at, SEPARATORS);
    size_t sign = *at == '-' || *at == '+';

    for (size_t i = 0; i < DS_COUNT(gaps); i++) {
        if (strlen(gaps[i]) == length - sign && strncasecmp(at + sign, gaps[i], length - sign) == 0)
            return length;
    }
    return 0;
}

static bool holds_only_numbers(const char *at)
{
    if (!at[strspn(at, "0123456789.+-eEdD" SEPARATORS)])
        return !ds_is_letter(*at) && strpbrk(at, "0123456789");

    while (*at) {
        size_t length = strcspn(at, SEPARATORS);
        bool number = !ds_is_letter(*at) && strspn(at, "0123456789.+-eEdD") == length;

        if (!number && !gap_length(at))
            return false;
        at += length;
        at += strspn(at, SEPARATORS);
    }
    return true;
}

/* 2024-05-17 or 17.05.2024, which may be all of a title. */
static bool is_date(const char *at)
{
    size_t first = strspn(at, "0123456789");
    char mark = at[first];

    if (!(first == 4 && mark == '-') && !(first == 2 && mark == '.'))
        return false;
    at += first + 1;
    if (strspn(at, "0123456789") != 2 || at[2] != mark || strspn(at + 3, "0123456789") != 6 - first)
        return false;
    at += 3 + 6 - first;
    return !at[strspn(at, SEPARATORS)];
}

enum ds_line_kind ds_line_kind(const char *line)
{
    const char *at = line + strspn(line, SEPARATORS);

    if (!*at)
        return DS_LINE_EMPTY;
    if (holds_only_numbers(at))
        return is_date(at) ? DS_LINE_TEXT : DS_LINE_NUMBERS;

    /* Fortran fills a field that overflows with stars, and a spreadsheet with hashes. */
    if (ds_text_starts(at, "###") && !at[strspn(at, "#0123456789.+-eE" SEPARATORS)])
        return DS_LINE_TEXT;
    if (strchr("#%!|`", *at) || ds_text_starts(at, "//") || ds_text_starts(at, "** "))
        return DS_LINE_COMMENT;
    return DS_LINE_TEXT;
}

const char *ds_line_after(const char *line, const char *word)
{
    size_t length = strlen(word);

    for (const char *at = line; *at; at++) {
        size_t same = 0;

        if (at > line && (ds_is_letter(at[-1]) || ds_is_digit(at[-1])))
            continue;
        while (same < length && at[same] &&
               (word[same] == ' ' ? strchr(" _\t;,", at[same]) != NULL
                                  : strncasecmp(at + same, word + same, 1) == 0))
            same++;
        if (same == length && !ds_is_letter(at[same]))
            return at + same;
    }
    return NULL;
}
