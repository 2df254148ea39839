#include <inttypes.h>

#include "convert/job.h"

static void put_quoted(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
}

static const char *guard(const char *text)
{
    char first = text[strspn(text, " ")];

    return first && strchr("=+-@\t\r\n", first) ? "'" : "";
}

void ds_csv_text(FILE *out, const char *text)
{
    const char *quote = strpbrk(text, ",;\"\t\r\n") ? "\"" : "";

    fprintf(out, "%s%s", quote, guard(text));
    put_quoted(out, text);
    fputs(quote, out);
}

static void put_header(const struct ds_export_job *job, FILE *out)
{
    for (size_t i = 0; i < job->column_count; i++) {
        const struct ds_column *column = &job->columns[i];
        char text[DS_TEXT_SIZE];

        ds_text_copy(text, sizeof text, column->name);
        if (*column->unit)
            ds_text_append(text, sizeof text, " (%s)", column->unit);
        fputs(i ? "," : "", out);
        ds_csv_text(out, text);
    }
    fputs(job->export->events ? ",events\n" : "\n", out);
}

/* Those from `first` on that come before that tick. Gives the one after them. */
static size_t put_events(const struct ds_export *export, size_t first, uint64_t end, FILE *out)
{
    size_t next = first;

    fputc(',', out);
    for (; next < export->event_count && export->events[next].tick < end; next++) {
        const char *label = export->events[next].label;

        fprintf(out, "%s%s", next == first ? "\"" : " | ", next == first ? guard(label) : "");
        put_quoted(out, label);
    }
    fputs(next > first ? "\"" : "", out);
    return next;
}

static void put_number(const struct ds_column *column, size_t row, FILE *out)
{
    fputc(',', out);
    fputs(ds_number(((const double *)column->values)[row]).text, out);
}

void ds_export_csv(struct ds_export_job *job, FILE *out)
{
    const struct ds_column *columns = job->columns;
    size_t event = 0;

    put_header(job, out);
    while (!ferror(out) && ds_export_next(job)) {
        for (size_t i = 0; i < job->count; i++) {
            uint64_t tick = ((const uint64_t *)columns[DS_COLUMN_TICK].values)[i];
            bool last = job->first + i + 1 == job->export->rows;

            fprintf(out, "%" PRIu64, tick);
            put_number(&columns[DS_COLUMN_TIME], i, out);
            fprintf(out, ",%" PRIu32, ((const uint32_t *)columns[DS_COLUMN_FLAGS].values)[i]);
            for (size_t k = DS_COLUMN_SIGNALS; k < job->column_count; k++)
                put_number(&columns[k], i, out);
            if (job->export->events)
                event = put_events(job->export, event,
                                   last ? UINT64_MAX : tick + (uint64_t)job->info->decimation, out);
            fputc('\n', out);
        }
    }
}
