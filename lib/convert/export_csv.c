#include <inttypes.h>

#include "convert/csv.h"
#include "convert/job.h"

static void put_header(const struct ds_export_job *job, struct ds_csv *csv)
{
    for (size_t i = 0; i < job->column_count; i++)
        ds_csv_heading(csv, job->columns[i].name, job->columns[i].unit);
    if (job->export->events)
        ds_csv_text(csv, "events");
    ds_csv_end_row(csv);
}

/* Those from `first` on that come before that tick. Gives the one after them. */
static size_t put_events(const struct ds_export *export, size_t first, uint64_t end,
                         struct ds_csv *csv)
{
    size_t next = first;

    while (next < export->event_count && export->events[next].tick < end)
        next++;
    if (next == first)
        ds_csv_text(csv, "");
    for (size_t i = first; i < next; i++)
        ds_csv_item(csv, export->events[i].label, i - first, next - first);
    return next;
}

static void put_number(const struct ds_column *column, size_t row, struct ds_csv *csv)
{
    ds_csv_number(csv, ((const double *)column->values)[row]);
}

void ds_export_csv(struct ds_export_job *job, FILE *out)
{
    const struct ds_column *columns = job->columns;
    struct ds_csv csv = {.out = out};
    size_t event = 0;

    put_header(job, &csv);
    while (!ferror(out) && ds_export_next(job)) {
        for (size_t i = 0; i < job->count; i++) {
            uint64_t tick = ((const uint64_t *)columns[DS_COLUMN_TICK].values)[i];
            bool last = job->first + i + 1 == job->export->rows;

            ds_csv_format(&csv, "%" PRIu64, tick);
            put_number(&columns[DS_COLUMN_TIME], i, &csv);
            ds_csv_format(&csv, "%" PRIu32, ((const uint32_t *)columns[DS_COLUMN_FLAGS].values)[i]);
            for (size_t k = DS_COLUMN_SIGNALS; k < job->column_count; k++)
                put_number(&columns[k], i, &csv);
            if (job->export->events)
                event =
                    put_events(job->export, event,
                               last ? UINT64_MAX : tick + (uint64_t)job->info->decimation, &csv);
            ds_csv_end_row(&csv);
        }
    }
}
