#include "import/layout.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#define NONE SIZE_MAX
#define LONG_ROW 20    /* more numbers than programs write on a line of samples */
#define ENOUGH_ROWS 8  /* to judge smoothness by */
#define MAX_CHANNELS 4 /* up to here, a column for each is as likely as samples in rows */

/* The sheet as columns of equal length, whichever way it lies. */
struct grid {
    const double *values;
    size_t length, width;
    size_t down, across; /* strides */
    struct ds_headings headings;
    size_t time, counter; /* columns, or NONE */
};

static struct ds_strip column_of(const struct grid *grid, size_t index)
{
    return (struct ds_strip){grid->values + index * grid->across, grid->length, grid->down};
}

static bool is_even(struct ds_strip column)
{
    return ds_strip_rises(column) && !ds_strip_spacing(column).odd;
}

static bool lies_on_its_side(const struct ds_sheet *sheet, size_t width)
{
    if (width <= sheet->row_count || ds_sheet_count(sheet) != width * sheet->row_count)
        return false;
    return sheet->array || sheet->row_count == 1 || width > LONG_ROW ||
           (sheet->row_count == 2 && width > 3 &&
            is_even((struct ds_strip){ds_sheet_row(sheet, 0), width, 1}) &&
            ds_sheet_row(sheet, 1)[0] < ds_sheet_row(sheet, 0)[width - 1]);
}

/* Time, value, time, value along each row. */
static bool holds_pairs(const struct ds_sheet *sheet, size_t width)
{
    const double *values = ds_sheet_row(sheet, 0);
    size_t count = ds_sheet_count(sheet);

    return width > 2 && width % 2 == 0 && count % 2 == 0 && count >= 2 * (size_t)ENOUGH_ROWS &&
           ds_strip_rises((struct ds_strip){values, count / 2, 2}) &&
           !ds_strip_rises((struct ds_strip){values + 1, count / 2, 2});
}

static void lay_grid(const struct ds_sheet *sheet, size_t width, struct grid *grid)
{
    size_t count = ds_sheet_count(sheet);

    *grid = (struct grid){ds_sheet_row(sheet, 0), count / width, width, width, .across = 1};
    if (lies_on_its_side(sheet, width))
        *grid = (struct grid){grid->values, width, sheet->row_count, 1, .across = width};
    else if (!sheet->array && holds_pairs(sheet, width))
        *grid = (struct grid){grid->values, count / 2, 2, 2, .across = 1};
    else
        ds_headings_read(sheet, width, &grid->headings);
}

static bool is_headed_time(const struct grid *grid, size_t index)
{
    return grid->headings.count && ds_heading_is_time(&grid->headings.at[index]);
}

/* The first column of samples in rows may rise too: by chance if it is short, or as all do. */
static bool could_be_time(const struct grid *grid)
{
    struct ds_strip first = column_of(grid, 0);
    struct ds_strip all = {grid->values, grid->length * grid->width, 1};

    if (grid->width == 2 || grid->across != 1)
        return ds_strip_rises(first);
    if (grid->length < 3)
        return false;
    if (grid->width > MAX_CHANNELS && grid->length < ENOUGH_ROWS)
        return is_even(first) && !ds_strip_rises(all);
    return ds_strip_rises(first) && !ds_strip_rises(all);
}

/* A heading decides; else the first column if it rises, or another that is evenly spaced. */
static size_t find_time(const struct grid *grid)
{
    size_t headed = NONE;

    for (size_t i = 0; i < grid->width; i++) {
        if (is_headed_time(grid, i) && ds_strip_rises(column_of(grid, i)))
            return i;
        headed = headed == NONE && is_headed_time(grid, i) ? i : headed;
    }
    if (could_be_time(grid))
        return grid->width > 2 && ds_strip_is_whole(column_of(grid, 0)) &&
                       !ds_strip_is_whole(column_of(grid, 1)) && is_even(column_of(grid, 1))
                   ? 1
                   : 0;
    for (size_t i = 1; i < grid->width && grid->length >= ENOUGH_ROWS; i++) {
        if (is_even(column_of(grid, i)) && !ds_strip_rises(column_of(grid, 0)))
            return i;
    }
    return grid->width <= MAX_CHANNELS ? headed : NONE;
}

static void find_clocks(struct grid *grid)
{
    struct ds_strip first = column_of(grid, 0);

    grid->time = grid->width > 1 && grid->length > 1 ? find_time(grid) : NONE;
    grid->counter =
        grid->time == 1 && grid->width > 2 && ds_strip_is_whole(first) && is_even(first) ? 0 : NONE;
}

/* The mean change from one number to the one `lag` later, for every `stride`-th from `first`. */
static double roughness(struct ds_strip all, size_t first, size_t stride, size_t lag)
{
    double sum = 0;
    double count = 0;

    for (size_t i = first; i + lag < all.count; i += stride, count++)
        sum += fabs(all.first[i + lag] - all.first[i]);
    return count > 0 ? sum / count : 0;
}

/*
 * Samples that run on from row to row change less along a row, and from its end to the next row,
 * than down a column. Channels side by side do the opposite.
 */
static bool runs_along_rows(const struct grid *grid, struct ds_strip all)
{
    size_t width = grid->width;
    bool short_last = all.count != grid->length * width;
    double along = fmax(roughness(all, 0, 1, 1), roughness(all, width - 1, width, 1));
    double down = roughness(all, 0, 1, width);

    if (width > LONG_ROW || (grid->length >= ENOUGH_ROWS && down < 0.7 * along))
        return false;
    if (short_last || width > MAX_CHANNELS)
        return true;
    return width > 2 && !grid->headings.count && grid->length >= ENOUGH_ROWS && along < 0.8 * down;
}

static void list_columns(const struct grid *grid, char *list, size_t size)
{
    if (!grid->headings.count)
        ds_text_format(list, size, "a number from 1 to %zu", grid->width);
    for (size_t i = 0; i < grid->headings.count; i++) {
        const struct ds_heading *heading = &grid->headings.at[i];

        if (i != grid->time && i != grid->counter)
            ds_text_append(list, size, "%s%zu (%s%s%s)", *list ? ", " : "", i + 1, heading->above,
                           *heading->above ? " " : "", heading->name);
    }
}

static bool choose_column(const struct grid *grid, const char *choice, size_t *index,
                          struct ds_error *error)
{
    char list[256] = "";
    char *end = NULL;
    size_t matches = 0;

    *index = strtoul(choice, &end, 10) - 1;
    for (size_t i = 0; *end && i < grid->headings.count; i++) {
        if (ds_heading_is(&grid->headings.at[i], choice)) {
            *index = i;
            matches++;
        }
    }

    list_columns(grid, list, sizeof list);
    if (*end ? matches != 1 : *index >= grid->width)
        return DS_FAIL(error, "%s column is \"%s\"; choose %s", matches ? "more than one" : "no",
                       choice, list);
    if (*index == grid->time)
        return DS_FAIL(error, "column %s holds the times; choose that of the samples", choice);
    return true;
}

static bool find_column(const struct ds_sheet *sheet, const struct grid *grid, size_t *index,
                        struct ds_error *error)
{
    size_t others = grid->width - (grid->time != NONE) - (grid->counter != NONE);
    char list[256] = "";

    for (*index = 0; *index == grid->time || *index == grid->counter;)
        ++*index;

    if (grid->width == 1 && (is_headed_time(grid, 0) || grid->length >= LONG_ROW) &&
        is_even(column_of(grid, 0)))
        return DS_FAIL(error,
                       "the only column rises evenly, as times do, so the samples seem to be "
                       "missing; if these are the samples, give column 1");
    if (others == 1)
        return true;

    list_columns(grid, list, sizeof list);
    if (grid->time != NONE)
        return DS_FAIL(error,
                       "there are %zu columns beside the time in column %zu; give the column "
                       "to read: %s",
                       others, grid->time + 1, list);
    return DS_FAIL(error,
                   "%s: the layout is ambiguous, since no column holds times; give the column to "
                   "read: %s; or \"all\" if the samples run on from row to row",
                   ds_sheet_place(sheet, 0).text, list);
}

static void take_column(const struct grid *grid, size_t index, struct ds_samples *layout)
{
    bool timed = grid->time != NONE;

    *layout = (struct ds_samples){column_of(grid, index), .time_unit = NAN};
    layout->name = grid->width > 1 ? "one column of several" : "one column";
    layout->headed = grid->headings.count > 1;
    if (grid->headings.count)
        layout->unit = ds_heading_unit(&grid->headings.at[index]);
    if (!timed)
        return;

    /* Whole numbers without a heading may be seconds, milliseconds or a mere count. */
    layout->name = "time and value";
    layout->times = column_of(grid, grid->time);
    if (!ds_strip_is_whole(layout->times))
        layout->time_unit = 1;
    if (is_headed_time(grid, grid->time))
        layout->time_unit = ds_heading_time_unit(&grid->headings.at[grid->time]);
    else if (grid->headings.count)
        layout->time_unit =
            ds_heading_last_time_unit(&grid->headings.at[grid->time], layout->time_unit);
}

static bool is_one_stream(const struct ds_sheet *sheet, const struct grid *grid,
                          struct ds_strip all, size_t count)
{
    size_t width = grid->width;
    bool timed = grid->time != NONE;

    if (sheet->array || width == 1 || grid->across != 1)
        return false;
    if (count && count <= all.count && count + width > all.count && count != grid->length &&
        !(timed && grid->length >= ENOUGH_ROWS && is_even(column_of(grid, grid->time))))
        return true;
    if (timed || (count && count == grid->length))
        return false;
    if (grid->headings.count && sheet->dialect.separator != ' ' && !count)
        return false;
    return count || runs_along_rows(grid, all);
}

bool ds_samples_find(const struct ds_sheet *sheet, size_t count, const char *choice,
                     struct ds_samples *layout, struct ds_error *error)
{
    struct ds_strip all = {ds_sheet_row(sheet, 0), ds_sheet_count(sheet), 1};
    size_t width = ds_sheet_width(sheet);
    struct grid grid;
    size_t index = 0;

    if (!ds_sheet_check_width(sheet, width, true, error))
        return false;
    lay_grid(sheet, width, &grid);
    find_clocks(&grid);

    if (sheet->dialect.doubtful && grid.headings.count != 2)
        return DS_FAIL(error,
                       "%s is ambiguous: its comma may part two whole numbers or mark decimals; "
                       "put a heading over each column, or save the file with decimal points",
                       ds_sheet_place(sheet, 0).text);

    if (choice ? ds_text_equal(choice, "all") : is_one_stream(sheet, &grid, all, count)) {
        *layout = (struct ds_samples){all, .name = "several samples a row"};
        return true;
    }
    if (grid.length * grid.width != all.count && !ds_sheet_check_width(sheet, width, false, error))
        return false;
    if (choice ? !choose_column(&grid, choice, &index, error)
               : !find_column(sheet, &grid, &index, error))
        return false;

    take_column(&grid, index, layout);
    return true;
}
