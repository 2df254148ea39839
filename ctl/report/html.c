#include "ctl/report/html.h"

#include <stdarg.h>
#include <string.h>

#include "ctl/plot/label.h"

static void put_text(FILE *out, const char *text)
{
    while (*text) {
        const char *start = text;
        unsigned code = ds_label_next_character(&text);

        if (code < ' ' && code != '\n' && code != '\t')
            fputc(' ', out);
        else if (code == 0xfffd || (code < 0x80 && strchr("<>&\"'", (int)code)))
            fprintf(out, "&#%u;", code);
        else
            fwrite(start, 1, (size_t)(text - start), out);
    }
}

void ds_html(FILE *out, const char *markup, ...)
{
    va_list texts;

    va_start(texts, markup);
    for (const char *place; (place = strstr(markup, "%s")); markup = place + strlen("%s")) {
        fwrite(markup, 1, (size_t)(place - markup), out);
        put_text(out, va_arg(texts, const char *));
    }
    fputs(markup, out);
    va_end(texts);
}

void ds_html_row(FILE *out, const char *cell, const char *const *texts)
{
    ds_html(out, "<tr>");
    for (; *texts; texts++)
        ds_html(out, "<%s>%s</%s>", cell, *texts, cell);
    ds_html(out, "</tr>\n");
}

void ds_html_picture(FILE *out, const char *bytes, size_t size, const char *description)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    ds_html(out, "<img alt=\"%s\" src=\"data:image/svg+xml;base64,", description);
    for (size_t i = 0; i < size; i += 3) {
        unsigned group = 0;

        for (size_t k = 0; k < 3; k++)
            group = group << 8 | (i + k < size ? (unsigned char)bytes[i + k] : 0);
        for (size_t k = 0; k < 4; k++)
            fputc(i + k <= size ? digits[group >> (18 - 6 * k) & 63] : '=', out);
    }
    ds_html(out, "\">");
}
