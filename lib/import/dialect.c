#include "import/dialect.h"

#include "base/text.h"
#include "import/lines.h"

#define DIGITS "0123456789"

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static size_t digits_before(const char *line, const char *at)
{
    size_t count = 0;

    while (at - count > line && ds_is_digit(*(at - count - 1)))
        count++;
    return count;
}

/* 1,234 may be a thousand and more, but 0,234 and 1,23 may not. */
static void see_mark(struct ds_clues *clues, struct ds_numbered_line row, const char *at)
{
    size_t before = digits_before(row.text, at);

    if (before < 1 || before > 3 || *(at - before) == '0' || strspn(at + 1, DIGITS) != 3 ||
        ds_is_letter(at[4]))
        clues->ungrouped = true;
    else if (!clues->grouped.text)
        clues->grouped = (struct ds_numbered_line){at - before, row.line};
}

static void see_comma(struct ds_clues *clues, struct ds_numbered_line row, const char *at,
                      bool quoted)
{
    size_t before = digits_before(row.text, at);
    size_t after = strspn(at + 1, DIGITS);
    char next = at[1 + after];

    clues->commas = true;
    clues->quoted_comma |= quoted;
    if (!quoted && (!after || next == ',' || (at > row.text && at[-1] == '"'))) {
        clues->separating_comma = true;
    } else {
        see_mark(clues, row, at);
        clues->decimal_comma |=
            quoted || (before == 1 && at - 1 > row.text && ds_text_starts(at - 2, "-0"));
        clues->comma_exponent |= after > 1 && ds_is_letter(next);
    }
    if (!quoted && after > 1 && at[1] == '0' && !clues->zero_led.text)
        clues->zero_led = (struct ds_numbered_line){at - before, row.line};
}

/* Whether these blanks have a number on either side. */
static bool parts_numbers(const char *line, const char *at)
{
    if (at == line || !(ds_is_digit(at[-1]) || at[-1] == '"'))
        return false;
    at += strspn(at, " \t");
    return *at && *at != ';' && *at != ',';
}

void ds_clues_add(struct ds_clues *clues, struct ds_numbered_line row)
{
    bool quoted = false;

    clues->rows++;
    clues->lone_number |= !strchr(row.text, ',');
    for (const char *at = row.text; *(at += strcspn(at, "\".,; \t")); at++) {
        if (*at == '"') {
            quoted = !quoted;
        } else if (*at == '.') {
            clues->points = true;
            if (!clues->ungrouped)
                see_mark(clues, row, at);
        } else if (*at == ',') {
            see_comma(clues, row, at, quoted);
        } else if (*at == ';') {
            clues->semicolons = clues->semicolons || at[strspn(at, "; \t")];
        } else if (!quoted && parts_numbers(row.text, at)) {
            clues->decimal_comma = true;
        }
    }
}

static struct ds_excerpt excerpt_at(struct ds_numbered_line place)
{
    size_t whole = strspn(place.text, DIGITS);

    return ds_cell_excerpt(
        (struct ds_cell){place.text, whole + 1 + strspn(place.text + whole + 1, DIGITS)});
}

static bool check_grouping(const struct ds_clues *clues, struct ds_error *error)
{
    if (clues->ungrouped || !clues->grouped.text)
        return true;
    return DS_FAIL(error,
                   "line %zu: %s is ambiguous, since its mark may be a decimal one or may group "
                   "thousands; save the numbers without grouping, or with more decimals",
                   clues->grouped.line, excerpt_at(clues->grouped).text);
}

/* Without a single point in the file, its commas may be either. */
static bool judge_commas(const struct ds_clues *clues, struct ds_dialect *dialect,
                         struct ds_error *error)
{
    if (clues->separating_comma && clues->zero_led.text)
        return DS_FAIL(error,
                       "line %zu: commas separate the numbers, but the one in %s looks like a "
                       "decimal comma or groups thousands; save the file with decimal points, or "
                       "with semicolons between the numbers",
                       clues->zero_led.line, excerpt_at(clues->zero_led).text);

    if (clues->separating_comma) {
        *dialect = (struct ds_dialect){',', .mark = clues->quoted_comma ? ',' : '.'};
        return !clues->quoted_comma || check_grouping(clues, error);
    }
    if (clues->decimal_comma || clues->zero_led.text || clues->lone_number || clues->rows == 1 ||
        (clues->comma_exponent && clues->rows > 2)) {
        *dialect = (struct ds_dialect){' ', .mark = ','};
        return check_grouping(clues, error);
    }
    *dialect = (struct ds_dialect){',', '.', .doubtful = true};
    return true;
}

bool ds_clues_judge(const struct ds_clues *clues, struct ds_dialect *dialect,
                    struct ds_error *error)
{
    /* Where spreadsheets write semicolons, a comma marks decimals and a point may group. */
    if (clues->semicolons) {
        *dialect = (struct ds_dialect){';', .mark = clues->commas ? ',' : '.'};
        return clues->commas || check_grouping(clues, error);
    }
    if (clues->commas && !clues->points)
        return judge_commas(clues, dialect, error);

    *dialect = (struct ds_dialect){clues->commas ? ',' : ' ', .mark = '.'};
    return true;
}

static struct ds_cell trim(const char *from, const char *to)
{
    while (from < to && is_blank(*from))
        from++;
    while (to > from && is_blank(to[-1]))
        to--;
    return (struct ds_cell){from, (size_t)(to - from)};
}

bool ds_cell_next(const char **at, char separator, struct ds_cell *field)
{
    const char *from = *at + strspn(*at, separator == '\t' ? " " : " \t");
    const char *closing = *from == '"' ? strchr(from + 1, '"') : NULL;
    const char stops[] = {separator, separator == ' ' ? '\t' : '\0', '\0'};
    const char *rest = closing ? closing : from;
    const char *to = rest + strcspn(rest, stops);

    if (!from[strspn(from, " \t;")])
        return false;

    *at = to + (*to != '\0');
    *field = trim(from, to);

    /* A row may end in a semicolon, whatever separates its numbers. */
    if (!(*at)[strspn(*at, " \t;")]) {
        while (field->length && field->text[field->length - 1] == ';')
            *field = trim(field->text, field->text + field->length - 1);
    }
    if (closing && closing == field->text + field->length - 1)
        *field = trim(from + 1, closing);
    return true;
}

struct ds_excerpt ds_cell_excerpt(struct ds_cell field)
{
    struct ds_excerpt excerpt;

    ds_text_copy_part(excerpt.text, sizeof excerpt.text, field.text, field.length);
    for (char *at = excerpt.text; *at; at++) {
        if ((unsigned char)*at < ' ')
            *at = ' ';
    }
    return excerpt;
}
