#include "import/record.h"

#include <stdlib.h>

#include "import/layout.h"
#include "import/number.h"

#define LEAST_UNMET_COUNT 10 /* a smaller whole number is a count only if the rows meet it */

static bool is_count(double value)
{
    return ds_is_whole(value) && value >= 2;
}

static bool is_step(double value)
{
    return value > 0 && value <= 1;
}

static bool is_met(const struct ds_sheet *rest, double count)
{
    return count == (double)rest->row_count || count == (double)ds_sheet_count(rest);
}

/* Whether a whole number above one column of samples is too large to be one of them. */
static bool stands_out(const struct ds_sheet *rest, double value)
{
    struct ds_strip all = {ds_sheet_row(rest, 0), ds_sheet_count(rest), 1};

    for (size_t i = 0; i < all.count; i++) {
        if (fabs(all.first[i]) >= (i < 3 ? value / 100 : value))
            return false;
    }
    return value >= LEAST_UNMET_COUNT && !ds_strip_is_whole(all);
}

/* What the first rows state, as a count and a step; gives how many rows that takes. */
static size_t find_counts(const struct ds_sheet *sheet, double *count, double *step)
{
    if (sheet->array || sheet->row_count < 2 || sheet->rows[0].count > 2)
        return 0;

    const double *top = ds_sheet_row(sheet, 0);
    struct ds_sheet rest = ds_sheet_from(sheet, 1);
    size_t width = ds_sheet_width(&rest);

    if (sheet->rows[0].count == 2) {
        bool swapped = is_step(top[0]);

        *count = top[swapped];
        *step = top[!swapped];
        if (!is_count(*count) || !is_step(*step))
            return 0;
        if (width != 2)
            return 1;
        if (swapped)
            return *count >= LEAST_UNMET_COUNT && is_met(&rest, *count);
        return *count > ds_sheet_row(&rest, 0)[0] &&
               (*count >= LEAST_UNMET_COUNT || is_met(&rest, *count) ||
                ds_strip_rises(
                    (struct ds_strip){ds_sheet_row(&rest, 0), ds_sheet_count(&rest) / 2, 2}));
    }

    *count = top[0];
    if (!is_count(*count))
        return 0;
    if (rest.row_count > 2 && rest.rows[0].count == 1 && is_step(top[1])) {
        struct ds_sheet below = ds_sheet_from(sheet, 2);

        if (ds_sheet_width(&below) > 1 || (is_met(&below, *count) && stands_out(&below, *count))) {
            *step = top[1];
            return 2;
        }
    }
    return width > 1 || stands_out(&rest, *count);
}

static size_t note_counts(const struct ds_sheet *sheet, struct ds_notes *notes)
{
    double count = 0;
    double step = 0;
    size_t rows = notes->count ? 0 : find_counts(sheet, &count, &step);

    if (rows) {
        notes->count = (size_t)count;
        notes->count_line = sheet->rows[0].line;
    }
    if (rows && step > 0) {
        notes->step = step;
        notes->step_line = sheet->rows[rows - 1].line;
    }
    return rows;
}

/* Zeros may fill the last row. */
static bool apply_count(const struct ds_sheet *sheet, const struct ds_notes *notes,
                        struct ds_samples *layout, struct ds_error *error)
{
    struct ds_strip *samples = &layout->samples;
    size_t count = samples->count;
    size_t spare = samples->stride == 1 ? sheet->rows[sheet->row_count - 1].count - 1 : 0;

    while (notes->count && count > notes->count && spare-- > 0 &&
           ds_strip_at(*samples, count - 1) == 0)
        count--;
    if (notes->count && count != notes->count)
        return DS_FAIL(error, "line %zu promises %zu samples, but the file holds %zu; %s",
                       notes->count_line, notes->count, samples->count,
                       count < notes->count ? "it may have been cut short"
                                            : "correct the count, or remove what does not belong");
    samples->count = count;

    if (sheet->interruption && !notes->count && !layout->times.count)
        return DS_FAIL(error,
                       "line %zu: a comment parts the samples, so they may be two records; "
                       "remove it, or keep one record in a file",
                       sheet->interruption);
    return count > 1 || DS_FAIL(error, "a record needs two samples or more");
}

static bool refuse_uneven(const struct ds_sheet *sheet, struct ds_strip times,
                          struct ds_time_spacing spacing, struct ds_error *error)
{
    size_t index = (size_t)(times.first - sheet->values) + spacing.odd * times.stride;
    size_t row = 0;

    while (row + 1 < sheet->row_count && sheet->rows[row + 1].first <= index)
        row++;
    return DS_FAIL(error,
                   "%s: the time is uneven: %.10g follows %.10g, where the usual step is %.6g; "
                   "resample the record at one step",
                   ds_sheet_place(sheet, row).text, ds_strip_at(times, spacing.odd),
                   ds_strip_at(times, spacing.odd - 1), spacing.step);
}

static bool find_step(const struct ds_sheet *sheet, const struct ds_notes *notes,
                      const struct ds_samples *layout, double given, struct ds_record *record,
                      struct ds_error *error)
{
    double doubt = 0;

    record->step = notes->step_line ? notes->step : NAN;
    if (layout->times.count) {
        struct ds_time_spacing spacing = ds_strip_spacing(layout->times);
        double step = spacing.step * layout->time_unit;

        if (spacing.odd)
            return refuse_uneven(sheet, layout->times, spacing, error);
        if (!isnan(step)) {
            doubt = spacing.doubt * layout->time_unit;
            if (fabs(step - record->step) > doubt + DS_IMPORT_STEP_TOLERANCE * step)
                return DS_FAIL(error, "line %zu gives a step of %g s, but the times are %g s apart",
                               notes->step_line, notes->step, step);
            record->step = notes->step_line ? notes->step : step;
            record->start = ds_strip_at(layout->times, 0) * layout->time_unit;
        }
    }

    if (isinf(record->step) || record->step == 0 || !isfinite(record->start))
        return DS_FAIL(error, "the times are beyond the range of numbers");
    if (given > 0 && fabs(given - record->step) > doubt + DS_IMPORT_STEP_TOLERANCE * given)
        return DS_FAIL(error, "the step is given as %g s, but the file's is %g s; leave it out",
                       given, record->step);
    if (given > 0 && isnan(record->step))
        record->step = given;
    return true;
}

static bool describe(const struct ds_sheet *sheet, const struct ds_notes *notes,
                     const struct ds_samples *layout, struct ds_record *record,
                     struct ds_error *error)
{
    const char *unit = layout->unit.text;
    const char *format = sheet->array ? sheet->array : layout->name;

    if (*unit && *notes->unit && !ds_text_equal(unit, notes->unit))
        return DS_FAIL(error, "line %zu gives the unit %s, but an earlier line gives %s",
                       sheet->head.count, unit, notes->unit);

    ds_text_copy(record->unit, sizeof record->unit, *unit ? unit : notes->unit);
    ds_text_copy(record->format, sizeof record->format, notes->peer ? "PEER" : format);
    if (!layout->headed || sheet->head.count > 1)
        ds_text_copy(record->title, sizeof record->title, notes->title);
    return true;
}

bool ds_record_of_sheet(const struct ds_sheet *sheet, struct ds_notes *notes,
                        struct ds_import_hints hints, struct ds_record *record,
                        struct ds_error *error)
{
    struct ds_sheet rest = ds_sheet_from(sheet, note_counts(sheet, notes));
    const char *choice = hints.column && *hints.column ? hints.column : NULL;
    struct ds_samples layout;

    *record = (struct ds_record){0};
    if (!ds_samples_find(&rest, notes->count, choice, &layout, error) ||
        !apply_count(&rest, notes, &layout, error) ||
        !find_step(&rest, notes, &layout, hints.step, record, error) ||
        !describe(&rest, notes, &layout, record, error))
        return false;

    record->values = calloc(layout.samples.count, sizeof *record->values);
    if (!record->values)
        return DS_FAIL(error, "out of memory");
    for (; record->count < layout.samples.count; record->count++)
        record->values[record->count] = ds_strip_at(layout.samples, record->count);
    return true;
}
