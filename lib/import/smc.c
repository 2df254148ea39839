/* USGS SMC: 11 lines of text, 48 integers, 50 reals, comments after bars, then 8 samples a row. */
#include "import/number.h"
#include "import/record.h"

#define TEXT_LINES 11
#define TITLE_LINE 3
#define INTEGER_ROWS 6
#define INTEGERS_A_ROW 8
#define REAL_ROWS 10
#define REALS_A_ROW 5
#define HEADER_ROWS (INTEGER_ROWS + REAL_ROWS)
#define NULL_REAL 1e38 /* and above: not given */

/* The first line is a digit and its meaning. Only motions have a unit. */
static const struct kind {
    const char *line, *unit;
} kinds[] = {
    {"0 unknown", ""},
    {"1 uncorrected accelerogram", "cm/s2"},
    {"2 corrected accelerogram", "cm/s2"},
    {"3 velocity", "cm/s"},
    {"4 displacement", "cm"},
    {"5 response spectra", NULL},
    {"6 fourier amplitude", NULL},
};

static const struct kind *kind_of(const char *line)
{
    char plain[64];
    size_t length = 0;

    for (; *line && length + 1 < sizeof plain; line++) {
        if (*line != '"' && (length || !strchr(" \t,;", *line)))
            plain[length++] = *line;
    }
    plain[length] = '\0';

    for (size_t i = 0; i < DS_COUNT(kinds); i++) {
        if (ds_line_after(plain, kinds[i].line) == plain + strlen(kinds[i].line))
            return &kinds[i];
    }
    return NULL;
}

size_t ds_smc_find(struct ds_text_lines lines)
{
    for (size_t i = 0; i < lines.count && ds_line_kind(lines.at[i]) != DS_LINE_NUMBERS; i++) {
        if (kind_of(lines.at[i]))
            return i;
    }
    return lines.count;
}

/* A line of the text may be a mere number, such as a station's. */
static bool is_integer_row(const char *line)
{
    size_t numbers = 0;

    for (const char *at = line; *at; at++)
        numbers += ds_is_digit(*at) && !ds_is_digit(at[1]);
    return numbers == INTEGERS_A_ROW && ds_line_kind(line) == DS_LINE_NUMBERS;
}

static bool read_header(const struct ds_sheet *sheet, struct ds_notes *notes,
                        struct ds_error *error)
{
    if (sheet->row_count <= HEADER_ROWS)
        return DS_FAIL(error, "the SMC file ends before its samples; it may have been cut short");

    for (size_t i = 0; i < HEADER_ROWS; i++) {
        size_t expected = i < INTEGER_ROWS ? INTEGERS_A_ROW : REALS_A_ROW;

        if (sheet->rows[i].count != expected)
            return DS_FAIL(error, "line %zu has %zu numbers, where an SMC header has %zu",
                           sheet->rows[i].line, sheet->rows[i].count, expected);
    }

    double count = ds_sheet_row(sheet, 2)[0];
    double rate = ds_sheet_row(sheet, INTEGER_ROWS)[1];

    notes->count_line = sheet->rows[2].line;
    notes->step_line = sheet->rows[INTEGER_ROWS].line;
    if (!ds_is_whole(count) || count < 1)
        return DS_FAIL(error, "line %zu: %g is no count of samples", notes->count_line, count);
    if (!(rate > 1 / NULL_REAL && rate < NULL_REAL))
        return DS_FAIL(error,
                       "line %zu gives no sampling rate, so the time is uneven; use the "
                       "corrected record",
                       notes->step_line);
    notes->count = (size_t)count;
    notes->step = 1 / rate;
    return true;
}

static bool read_samples(const struct ds_sheet *sheet, struct ds_notes *notes,
                         struct ds_import_hints hints, struct ds_record *record,
                         struct ds_error *error)
{
    struct ds_sheet samples = ds_sheet_from(sheet, HEADER_ROWS);

    samples.head.count = 0;
    if (hints.column && *hints.column && !ds_text_equal(hints.column, "all"))
        return DS_FAIL(error, "an SMC file holds one record; leave the column out");

    hints.column = "all";
    if (!ds_record_of_sheet(&samples, notes, hints, record, error))
        return false;
    ds_text_copy(record->format, sizeof record->format, "USGS SMC");
    return true;
}

bool ds_smc_read(struct ds_text_lines lines, struct ds_import_hints hints, struct ds_record *record,
                 struct ds_error *error)
{
    size_t top = ds_smc_find(lines);
    const struct kind *kind = top < lines.count ? kind_of(lines.at[top]) : NULL;
    size_t first = top;
    struct ds_notes notes = {0};
    struct ds_sheet sheet;

    if (!kind || !kind->unit)
        return DS_FAIL(error, "line %zu: this SMC file holds a spectrum, not a record", top + 1);
    while (first < lines.count && !is_integer_row(lines.at[first]))
        first++;
    if (first == lines.count)
        return DS_FAIL(error, "line %zu begins an SMC file, but its header of integers is missing",
                       top + 1);

    struct ds_error ignored;

    if (first - top == TEXT_LINES)
        ds_notes_read((struct ds_text_lines){lines.at + top + TITLE_LINE, 1}, &notes, &ignored);
    ds_text_copy(notes.unit, sizeof notes.unit, kind->unit);

    bool read = ds_sheet_parse(lines, first, &sheet, error) && read_header(&sheet, &notes, error) &&
                read_samples(&sheet, &notes, hints, record, error);

    ds_sheet_free(&sheet);
    return read;
}
