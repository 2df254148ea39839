#include "convert/csv.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "convert/draft.h"

static void begin_cell(struct ds_csv *csv)
{
    if (csv->in_row)
        fputc(',', csv->out);
    csv->in_row = true;
}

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

void ds_csv_text(struct ds_csv *csv, const char *text)
{
    const char *quote = strpbrk(text, ",;\"\t\r\n") ? "\"" : "";

    ds_csv_format(csv, "%s%s", quote, guard(text));
    put_quoted(csv->out, text);
    fputs(quote, csv->out);
}

void ds_csv_heading(struct ds_csv *csv, const char *name, const char *unit)
{
    char text[DS_TEXT_SIZE];

    ds_text_copy(text, sizeof text, name);
    if (*unit)
        ds_text_append(text, sizeof text, " (%s)", unit);
    ds_csv_text(csv, text);
}

void ds_csv_item(struct ds_csv *csv, const char *text, size_t index, size_t count)
{
    if (index == 0)
        ds_csv_format(csv, "\"%s", guard(text));
    else
        fputs(" | ", csv->out);
    put_quoted(csv->out, text);
    if (index + 1 == count)
        fputc('"', csv->out);
}

void ds_csv_format(struct ds_csv *csv, const char *format, ...)
{
    va_list arguments;

    begin_cell(csv);
    va_start(arguments, format);
    vfprintf(csv->out, format, arguments);
    va_end(arguments);
}

void ds_csv_number(struct ds_csv *csv, double value)
{
    begin_cell(csv);
    fputs(ds_number(value).text, csv->out);
}

void ds_csv_rounded(struct ds_csv *csv, double value)
{
    begin_cell(csv);
    if (isfinite(value))
        fprintf(csv->out, "%.12g", value);
}

void ds_csv_end_row(struct ds_csv *csv)
{
    fputc('\n', csv->out);
    csv->in_row = false;
}

bool ds_csv_save(const char *path, ds_csv_printer *print, const void *context,
                 struct ds_error *error)
{
    char *text = NULL;
    size_t size = 0;
    struct ds_csv csv = {.out = open_memstream(&text, &size)};

    if (!csv.out)
        return DS_FAIL(error, "out of memory");

    print(&csv, context);

    bool saved = (fclose(csv.out) == 0 || DS_FAIL(error, "out of memory")) &&
                 ds_draft_save(path, text, size, true, error);

    free(text);
    return saved;
}
