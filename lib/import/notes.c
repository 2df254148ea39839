#include "import/notes.h"

#include "import/number.h"

#define BLANKS " \t;\""
#define LONGEST_STEP 2.0 /* s */

/* A number that a keyword introduces, and the unit before or after it. */
struct statement {
    double value;
    struct ds_cell unit;
};

/* In "4096,0.01" the comma separates; in "0,01" and ",01" it does not. */
static size_t scan(const char *at, double *value)
{
    bool comma =
        (at[0] == ',' && ds_is_digit(at[1])) || (ds_text_starts(at, "0,") && ds_is_digit(at[2]));
    size_t whole = strspn(at, "0123456789");

    if (whole == 1 && at[1] == ',' && ds_is_letter(at[2 + strspn(at + 2, "0123456789")]))
        comma = ds_is_digit(at[2]);
    return ds_number_scan(at, strlen(at), comma ? ',' : '.', value);
}

static struct ds_cell word_at(const char *at)
{
    size_t length = 0;

    while (ds_is_letter(at[length]) || (unsigned char)at[length] > 127)
        length++;
    return (struct ds_cell){at, length};
}

/* Reads what follows a keyword: " = 0.02 sec", " (ms): 5", "_S: 0.005". */
static bool read_statement(const char *at, bool whole, struct statement *statement)
{
    *statement = (struct statement){0};
    at += strspn(at, BLANKS);
    if (*at && strchr("([_", *at)) {
        statement->unit = word_at(at + 1);
        at += 1 + statement->unit.length;
        at += strspn(at, ")]" BLANKS);
    }
    if (ds_text_starts(at, "of ") || ds_text_starts(at, "OF "))
        at += 2;
    else if (*at && strchr("=:,", *at))
        at++;
    at += strspn(at, BLANKS);
    if (*at == ',' && (whole || !ds_is_digit(at[1]) || at[1 + strspn(at + 1, "0123456789")] == '.'))
        at += 1 + strspn(at + 1, BLANKS);

    size_t used = scan(at, &statement->value);

    /* 1/256 and 2,5 are not 1 and 2. */
    if (!used || (at[used] && strchr("/,:", at[used]) && ds_is_digit(at[used + 1])))
        return false;
    at += used;
    if (!statement->unit.length)
        statement->unit = word_at(at + strspn(at, "([" BLANKS));
    return true;
}

static bool find_statement(const char *line, const char *const *keys, bool whole,
                           struct statement *statement)
{
    for (; *keys; keys++) {
        const char *after = ds_line_after(line, *keys);

        if (after && !ds_is_digit(*after) && read_statement(after, whole, statement))
            return true;
    }
    return false;
}

static bool note_count(struct ds_notes *notes, double count, size_t line, struct ds_error *error)
{
    if (!ds_is_whole(count) || count < 1)
        return DS_FAIL(error, "line %zu: %g is no count of samples", line, count);
    if (notes->count && notes->count != (size_t)count)
        return DS_FAIL(error, "line %zu gives %.0f samples, but line %zu gives %zu", line, count,
                       notes->count_line, notes->count);
    notes->count = (size_t)count;
    notes->count_line = line;
    return true;
}

static bool note_step(struct ds_notes *notes, double step, size_t line, struct ds_error *error)
{
    if (!(step > 0) || !isfinite(step))
        return DS_FAIL(error, "line %zu: the step must be more than 0", line);
    if (notes->step_line && fabs(notes->step - step) > 1e-3 * step)
        return DS_FAIL(error, "line %zu gives a step of %g s, but line %zu gives %g s", line, step,
                       notes->step_line, notes->step);
    if (!notes->step_line) {
        notes->step = step;
        notes->step_line = line;
    }
    return true;
}

/* "4096 0.0100 NPTS, DT", and "1559 points at ...". */
static bool read_leading(const char *text, size_t line, struct ds_notes *notes,
                         struct ds_error *error)
{
    const char *at = text + strspn(text, "#%" BLANKS);
    size_t digits = strspn(at, "0123456789");
    double count = 0;
    double step = 0;

    if (!digits || !ds_number_scan(at, digits, '.', &count))
        return true;
    at += digits;
    at += *at == ',';
    at += strspn(at, BLANKS);
    if (ds_line_after(at, "points") == at + strlen("points"))
        return note_count(notes, count, line, error);

    size_t used = scan(at, &step);
    const char *names = at + used + strspn(at + used, "," BLANKS);

    if (!used || ds_line_after(names, "npts") != names + strlen("npts"))
        return true;
    return note_count(notes, count, line, error) && note_step(notes, step, line, error);
}

static bool is_word(struct ds_cell field, const char *word)
{
    return field.length == strlen(word) &&
           ds_line_after(field.text, word) == field.text + field.length;
}

static bool read_step(const char *text, size_t line, struct ds_notes *notes, struct ds_error *error)
{
    static const char *const steps[] = {"dt",
                                        "delta t",
                                        "time step",
                                        "timestep",
                                        "time increment",
                                        "time interval",
                                        "sampling interval",
                                        "sample interval",
                                        "sampling period",
                                        "equal spacing",
                                        NULL};
    static const char *const rates[] = {"sample rate", "sampling rate", "sampling frequency",
                                        "samples per second", NULL};
    struct statement said;

    if (find_statement(text, steps, false, &said)) {
        double unit = ds_spelt_time(said.unit.text, said.unit.length);

        if (!said.unit.length || is_word(said.unit, "npts"))
            unit = 1;

        /* An interval of many seconds is the length of the record. */
        return !(said.value * unit <= LONGEST_STEP) ||
               note_step(notes, said.value * unit, line, error);
    }
    if (!find_statement(text, rates, false, &said))
        return true;
    if (is_word(said.unit, "khz"))
        return note_step(notes, 1e-3 / said.value, line, error);

    /* Some loggers call their interval a rate, so a bare one below 1 says nothing. */
    if (is_word(said.unit, "hz") || is_word(said.unit, "sps") ||
        (!said.unit.length && said.value > 1))
        return note_step(notes, 1 / said.value, line, error);
    return true;
}

/* "IN UNITS OF G", "The units are (g)", "UNITS: cm/s^2". */
static struct ds_excerpt stated_unit(const char *text)
{
    static const char *const keys[] = {"units of", "units are", "units", "unit"};
    const char *at = NULL;
    size_t key = 0;

    while (key < DS_COUNT(keys) && !(at = ds_line_after(text, keys[key])))
        key++;
    if (!at)
        return (struct ds_excerpt){""};

    at += strspn(at, ":=,([" BLANKS);

    size_t length = strcspn(at, ",)]" BLANKS);
    const char *rest = at + length + strspn(at + length, ",)]" BLANKS);
    bool closed = length && at[length - 1] == '.';

    /* More may follow that changes its meaning: "g x 100", "m, kN, s", "in g". */
    if (*rest && !closed && (key > 0 || word_at(rest).length < 3 || ds_line_after(rest, "per")))
        return (struct ds_excerpt){""};
    return ds_spelt_unit(at, length);
}

static bool read_line(const char *text, size_t line, struct ds_notes *notes, struct ds_error *error)
{
    static const char *const counts[] = {"npts", "ndata", "number of points", "number of samples",
                                         NULL};
    struct ds_excerpt unit = stated_unit(text);
    struct statement said;

    if (ds_line_after(text, "scale factor") && strstr(text, "(gal)/"))
        return DS_FAIL(error,
                       "line %zu: a K-NET file holds raw counts; convert it to time and "
                       "acceleration first",
                       line);
    if (*unit.text && *notes->unit && !ds_text_equal(unit.text, notes->unit))
        return DS_FAIL(error, "line %zu gives the unit %s, but an earlier line gives %s", line,
                       unit.text, notes->unit);
    if (*unit.text)
        ds_text_copy(notes->unit, sizeof notes->unit, unit.text);

    notes->peer |= ds_line_after(text, "npts") && ds_line_after(text, "dt");
    if (find_statement(text, counts, true, &said) && !note_count(notes, said.value, line, error))
        return false;
    return read_leading(text, line, notes, error) && read_step(text, line, notes, error);
}

/* The first line of text, unless it only names PEER's database. */
static void note_title(const char *text, struct ds_notes *notes)
{
    const char *at = text + strspn(text, "#%!|`*," BLANKS);
    size_t length = strlen(at);

    if (*notes->title || ds_text_starts(at, "sep=") || ds_text_starts(at, "PEER") ||
        ds_text_starts(at, "PACIFIC ENGINEERING") || *text == '`')
        return;
    while (length && strchr("," BLANKS, at[length - 1]))
        length--;
    ds_text_copy_part(notes->title, sizeof notes->title, at, length);
    for (char *c = notes->title; *c; c++) {
        if ((unsigned char)*c < ' ')
            *c = ' ';
    }
}

bool ds_notes_read(struct ds_text_lines head, struct ds_notes *notes, struct ds_error *error)
{
    *notes = (struct ds_notes){0};
    for (size_t i = 0; i < head.count; i++) {
        if (ds_line_kind(head.at[i]) == DS_LINE_NUMBERS)
            continue;
        note_title(head.at[i], notes);
        if (!read_line(head.at[i], i + 1, notes, error))
            return false;
    }
    return true;
}
