#include "import/sheet.h"

#include <stdlib.h>

#include "import/import.h"
#include "import/number.h"

#define FEW_ROWS 3
#define FULL_WIDTH "\xef\xbc" /* begins the digits of East Asian keyboards */

struct parser {
    struct ds_sheet *sheet;
    size_t room;    /* for values */
    size_t comment; /* the line of the first one below a row */
    bool ended;     /* by a line such as "End of data" */
};

static bool reserve(struct parser *parser, size_t more, struct ds_error *error)
{
    struct ds_sheet *sheet = parser->sheet;

    if (sheet->count > DS_IMPORT_MAX_NUMBERS)
        return DS_FAIL(error, "the file holds more than %d numbers", DS_IMPORT_MAX_NUMBERS);
    if (sheet->count + more <= parser->room)
        return true;

    size_t room = 2 * parser->room + more;
    double *values = reallocarray(sheet->values, room, sizeof *values);

    if (!values)
        return DS_FAIL(error, "out of memory");
    sheet->values = values;
    parser->room = room;
    return true;
}

static bool refuse_field(struct ds_cell field, size_t line, size_t column, struct ds_error *error)
{
    struct ds_excerpt shown = ds_cell_excerpt(field);
    bool marks = !shown.text[strspn(shown.text, "0123456789+-eE., \xc2\xa0")] &&
                 strpbrk(shown.text, "., \xa0");

    return DS_FAIL(error, "line %zu, column %zu: \"%s\" is not a finite number; %s", line, column,
                   shown.text,
                   marks ? "use one separator and one decimal mark throughout, and do not group "
                           "thousands"
                         : "below its heading the file may hold only numbers");
}

/* Empty fields may stand before and after a row's numbers, but not among them. */
static bool parse_fields(struct parser *parser, struct ds_numbered_line row,
                         struct ds_dialect dialect, struct ds_error *error)
{
    struct ds_sheet *sheet = parser->sheet;
    size_t first = sheet->count;
    size_t gap = 0;
    struct ds_cell field;

    for (size_t column = 1; ds_cell_next(&row.text, dialect.separator, &field); column++) {
        if (!field.length) {
            gap = gap || sheet->count == first ? gap : column;
            continue;
        }
        if (gap)
            return DS_FAIL(error, "line %zu: column %zu is empty; fill it in", row.line, gap);
        if (!reserve(parser, field.length / 2 + 1, error))
            return false;

        size_t count =
            ds_number_split(field.text, field.length, dialect.mark, sheet->values + sheet->count);

        if (!count)
            return refuse_field(field, row.line, column, error);
        sheet->count += count;
    }
    return sheet->count > first || DS_FAIL(error, "line %zu holds no number", row.line);
}

/* A first line of counts is often typed by hand, in another way than the rows below it. */
static bool parse_alone(struct parser *parser, struct ds_numbered_line row)
{
    struct ds_clues clues = {0};
    struct ds_dialect dialect;
    struct ds_error ignored;

    parser->sheet->count = 0;
    ds_clues_add(&clues, row);
    return ds_clues_judge(&clues, &dialect, &ignored) && !dialect.doubtful &&
           parse_fields(parser, row, dialect, &ignored);
}

static bool add_row(struct parser *parser, struct ds_numbered_line row, struct ds_error *error)
{
    struct ds_sheet *sheet = parser->sheet;
    size_t first = sheet->count;

    if (parser->ended)
        return DS_FAIL(error,
                       "line %zu: more numbers follow the end of the data; keep one record "
                       "or matrix in a file",
                       row.line);
    if (!parse_fields(parser, row, sheet->dialect, error) &&
        (sheet->row_count || !parse_alone(parser, row)))
        return false;

    sheet->interruption = parser->comment;
    sheet->rows[sheet->row_count++] = (struct ds_sheet_row){row.line, first, sheet->count - first};
    return true;
}

/* Gives the reason why a line of text is no row. */
static bool refuse_text(struct parser *parser, struct ds_numbered_line row, struct ds_error *error)
{
    if (parse_fields(parser, row, parser->sheet->dialect, error))
        ds_error_set(error, "line %zu is no row of numbers", row.line);
    return false;
}

/* A count and a step may stand above the headings. */
static bool is_in_head(const struct ds_sheet *sheet)
{
    return sheet->row_count == 0 ||
           (sheet->row_count == 1 && sheet->count == 2 && ds_is_whole(sheet->values[0]) &&
            sheet->values[0] > 1 && sheet->values[1] > 0 && sheet->values[1] < 1);
}

static bool take_line(struct parser *parser, struct ds_numbered_line place, struct ds_error *error)
{
    enum ds_line_kind kind = ds_line_kind(place.text);

    if (kind == DS_LINE_NUMBERS)
        return add_row(parser, place, error);
    if (kind == DS_LINE_EMPTY)
        return true;

    if (is_in_head(parser->sheet))
        parser->sheet->head.count = place.line;
    else if (kind == DS_LINE_COMMENT)
        parser->comment = parser->comment ? parser->comment : place.line;
    else if (ds_line_after(place.text, "end"))
        parser->ended = true;
    else
        return refuse_text(parser, place, error);
    return true;
}

/* Whether a line of text is rather a row of that width with a slip in it. */
static bool is_spoilt_row(const char *line, struct ds_dialect dialect, size_t width)
{
    size_t fields = 0;
    size_t numbers = 0;
    size_t with_digits = 0;
    bool leads = false;
    struct ds_cell field;

    for (const char *at = line; ds_cell_next(&at, dialect.separator, &field);) {
        double value = 0;
        size_t used = ds_number_scan(field.text, field.length, dialect.mark, &value);

        if (!field.length)
            continue;
        if (fields++ == 0)
            leads = used && (value == 0 || memchr(field.text, dialect.mark, used));
        numbers += used == field.length;
        with_digits += strcspn(field.text, "0123456789") < field.length ||
                       ds_text_starts(field.text, FULL_WIDTH);
    }
    return fields == width && (leads || 2 * numbers > width || (numbers && with_digits == width));
}

/* A first row with a slip in it would otherwise pass for a heading, and be lost. */
static bool check_head(struct parser *parser, struct ds_error *error)
{
    const struct ds_sheet *sheet = parser->sheet;
    size_t line = sheet->head.count;
    const char *last = line ? sheet->head.at[line - 1] : "";

    if (ds_line_kind(last) != DS_LINE_TEXT || strpbrk(last, "=") ||
        strspn(last, "0123456789.-") == strlen("2024-05-17") ||
        !is_spoilt_row(last, sheet->dialect, ds_sheet_width(sheet)))
        return true;
    return refuse_text(parser, (struct ds_numbered_line){last, line}, error);
}

static bool refuse_empty(struct parser *parser, struct ds_error *error)
{
    const struct ds_text_lines *head = &parser->sheet->head;

    for (size_t line = head->count; line > 0 && line + FEW_ROWS > head->count; line--) {
        const char *text = head->at[line - 1];

        if (head->count < 2 || ds_line_kind(text) != DS_LINE_TEXT || !strpbrk(text, "0123456789"))
            continue;
        if (strpbrk(text, ",;"))
            parser->sheet->dialect.separator = strchr(text, ';') ? ';' : ',';
        if (strchr(text, ';') && !strchr(text, '.'))
            parser->sheet->dialect.mark = ',';
        refuse_text(parser, (struct ds_numbered_line){text, line}, error);
        ds_error_prefix(error, "no line is a row of numbers");
        return false;
    }
    return DS_FAIL(error, head->count ? "the file holds no numbers" : "the file is empty");
}

/* The first row counts only among few: see parse_alone. */
static bool find_dialect(struct ds_text_lines lines, size_t first, struct ds_sheet *sheet,
                         struct ds_error *error)
{
    struct ds_clues clues = {0};
    struct ds_numbered_line top = {0};

    for (size_t i = first; i < lines.count; i++) {
        if (ds_line_kind(lines.at[i]) != DS_LINE_NUMBERS)
            continue;
        if (top.text)
            ds_clues_add(&clues, (struct ds_numbered_line){lines.at[i], i + 1});
        else
            top = (struct ds_numbered_line){lines.at[i], i + 1};
    }
    if (top.text && clues.rows < FEW_ROWS)
        ds_clues_add(&clues, top);

    sheet->rows = calloc(clues.rows + 1, sizeof *sheet->rows);
    if (!sheet->rows)
        return DS_FAIL(error, "out of memory");
    return ds_clues_judge(&clues, &sheet->dialect, error);
}

bool ds_sheet_parse(struct ds_text_lines lines, size_t first, struct ds_sheet *sheet,
                    struct ds_error *error)
{
    struct parser parser = {.sheet = sheet};

    *sheet = (struct ds_sheet){.head = {lines.at, first}};
    if (!find_dialect(lines, first, sheet, error))
        return false;

    for (size_t i = first; i < lines.count; i++) {
        if (!take_line(&parser, (struct ds_numbered_line){lines.at[i], i + 1}, error))
            return false;
    }
    return sheet->row_count ? check_head(&parser, error) : refuse_empty(&parser, error);
}

bool ds_sheet_of_array(double *values, size_t rows, size_t columns, const char *format,
                       struct ds_sheet *sheet, struct ds_error *error)
{
    *sheet = (struct ds_sheet){values, rows * columns, .array = format};
    if (sheet->count == 0)
        return DS_FAIL(error, "the array is empty");

    for (size_t i = 0; i < sheet->count; i++) {
        if (!isfinite(values[i]))
            return DS_FAIL(error, "row %zu, column %zu: %g is not a finite number", i / columns + 1,
                           i % columns + 1, values[i]);
    }

    sheet->rows = calloc(rows, sizeof *sheet->rows);
    if (!sheet->rows)
        return DS_FAIL(error, "out of memory");
    for (size_t i = 0; i < rows; i++)
        sheet->rows[sheet->row_count++] = (struct ds_sheet_row){i + 1, i * columns, columns};
    return true;
}

void ds_sheet_free(struct ds_sheet *sheet)
{
    free(sheet->values);
    free(sheet->rows);
}

struct ds_sheet ds_sheet_from(const struct ds_sheet *sheet, size_t row)
{
    struct ds_sheet rest = *sheet;

    rest.rows += row;
    rest.row_count -= row;
    return rest;
}

size_t ds_sheet_count(const struct ds_sheet *sheet)
{
    return sheet->count - sheet->rows[0].first;
}

/* Boyer and Moore's majority vote, and then a count. */
size_t ds_sheet_width(const struct ds_sheet *sheet)
{
    size_t width = 0;
    size_t votes = 0;

    for (size_t i = 0; i < sheet->row_count; i++) {
        width = votes ? width : sheet->rows[i].count;
        votes = sheet->rows[i].count == width ? votes + 1 : votes - 1;
    }

    votes = 0;
    for (size_t i = 0; i < sheet->row_count; i++)
        votes += sheet->rows[i].count == width;
    return 2 * votes > sheet->row_count ? width : sheet->rows[0].count;
}

bool ds_sheet_check_width(const struct ds_sheet *sheet, size_t width, bool short_last,
                          struct ds_error *error)
{
    for (size_t i = 0; i < sheet->row_count; i++) {
        size_t count = sheet->rows[i].count;

        if (count != width && !(short_last && i + 1 == sheet->row_count && count < width))
            return DS_FAIL(error, "%s has %zu number%s where %zu %s expected; the rows are ragged",
                           ds_sheet_place(sheet, i).text, count, count == 1 ? "" : "s", width,
                           width == 1 ? "is" : "are");
    }
    return true;
}

struct ds_excerpt ds_sheet_place(const struct ds_sheet *sheet, size_t row)
{
    struct ds_excerpt place;

    ds_text_format(place.text, sizeof place.text, "%s %zu", sheet->array ? "row" : "line",
                   sheet->rows[row].line);
    return place;
}
