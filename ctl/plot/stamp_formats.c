/* A stamp as each format's own metadata. gnuplot has no way to set it. */
#include <stdint.h>
#include <stdlib.h>

#include "base/text.h"
#include "ctl/plot/stamp.h"

#define PNG_HEAD 33 /* the signature and the IHDR chunk */

static uint32_t png_crc(const char *bytes, size_t size)
{
    uint32_t crc = UINT32_MAX;

    for (size_t i = 0; i < size; i++) {
        crc ^= (unsigned char)bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc;
}

static void put_big_endian(uint32_t value, FILE *out)
{
    for (int shift = 24; shift >= 0; shift -= 8)
        fputc((int)(value >> shift & 0xff), out);
}

/* Five zeros end the key, and say: not compressed, no language, no translated key. */
static void put_png_text(const char *key, const char *text, FILE *out)
{
    char chunk[sizeof(struct ds_stamp)] = {0};
    size_t start = strlen("iTXt") + strlen(key) + 5;
    size_t size = start + strlen(text);

    if (!*text)
        return;

    ds_text_format(chunk, sizeof chunk, "iTXt%s", key);
    ds_text_copy(chunk + start, sizeof chunk - start, text);
    put_big_endian((uint32_t)(size - strlen("iTXt")), out);
    fwrite(chunk, 1, size, out);
    put_big_endian(png_crc(chunk, size), out);
}

void ds_stamp_png(const struct ds_stamp *stamp, const char *bytes, size_t size, FILE *out)
{
    size_t head = size < PNG_HEAD ? size : PNG_HEAD;

    fwrite(bytes, 1, head, out);
    put_png_text("Software", DS_STAMP_PROGRAM, out);
    put_png_text("Description", stamp->command, out);
    put_png_text("Source", stamp->source, out);
    fwrite(bytes + head, 1, size - head, out);
}

static void put_element(const char *name, const char *text, FILE *out)
{
    if (!*text)
        return;

    fprintf(out, "<%s>", name);
    for (; *text; text++) {
        if (strchr("<>&", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
    fprintf(out, "</%s>\n", name);
}

/* In place of gnuplot's title and description. A computer without the font gets one as wide. */
void ds_stamp_svg(const struct ds_stamp *stamp, const char *bytes, size_t size, FILE *out)
{
    const char *from = memmem(bytes, size, "<title>", strlen("<title>"));
    const char *to = memmem(bytes, size, "</desc>", strlen("</desc>"));

    if (!from || !to || to < from) {
        fwrite(bytes, 1, size, out);
        return;
    }
    to += strlen("</desc>");
    fwrite(bytes, 1, (size_t)(from - bytes), out);
    fputs("<metadata><rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#' "
          "xmlns:dc='http://purl.org/dc/elements/1.1/'><rdf:Description rdf:about=''>\n",
          out);
    put_element("dc:creator", DS_STAMP_PROGRAM, out);
    put_element("dc:description", stamp->command, out);
    put_element("dc:source", stamp->source, out);
    fputs("</rdf:Description></rdf:RDF></metadata>\n"
          "<style>g, tspan {font-family: 'DejaVu Sans', Verdana, sans-serif}</style>",
          out);
    fwrite(to, 1, size - (size_t)(to - bytes), out);
}

/* The number after the last such word, or -1. */
static long pdf_number(const char *bytes, size_t size, const char *word)
{
    size_t length = strlen(word);
    char digits[24];

    for (size_t end = size; end >= length; end--) {
        if (memcmp(bytes + end - length, word, length) == 0) {
            ds_text_format(digits, sizeof digits, "%.*s",
                           (int)(size - end < sizeof digits ? size - end : sizeof digits),
                           bytes + end);
            return strtol(digits, NULL, 10);
        }
    }
    return -1;
}

/* In UTF-16, as hexadecimal digits. */
static void put_pdf_text(const char *key, const char *text, FILE *out)
{
    fprintf(out, " /%s <FEFF", key);
    while (*text) {
        unsigned code = ds_label_next_character(&text);

        if (code > 0xffff)
            fprintf(out, "%04X%04X", 0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff));
        else
            fprintf(out, "%04X", code);
    }
    fputc('>', out);
}

/* An incremental update, which gives the document a new information dictionary. */
void ds_stamp_pdf(const struct ds_stamp *stamp, const char *bytes, size_t size, FILE *out)
{
    long object = pdf_number(bytes, size, "/Size");
    long root = pdf_number(bytes, size, "/Root");
    long previous = pdf_number(bytes, size, "startxref");

    fwrite(bytes, 1, size, out);
    if (object <= 0 || root <= 0 || previous <= 0)
        return;

    fprintf(out, "%ld 0 obj\n<<", object);
    put_pdf_text("Creator", DS_STAMP_PROGRAM, out);
    put_pdf_text("Subject", stamp->command, out);
    put_pdf_text("Keywords", stamp->source, out);
    fputs(" >>\nendobj\n", out);

    long table = ftell(out);

    fprintf(out,
            "xref\n0 1\n0000000000 65535 f \n%ld 1\n%010zu 00000 n \n"
            "trailer\n<< /Size %ld /Root %ld 0 R /Info %ld 0 R /Prev %ld >>\n"
            "startxref\n%ld\n%%%%EOF\n",
            object, size, object + 1, root, object, previous, table);
}
