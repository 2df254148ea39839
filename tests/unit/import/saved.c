#include "tests/unit/import/saved.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/support/check.h"

static void put(FILE *file, const char *text, size_t length, enum saving how)
{
    for (size_t i = 0; i < length; i++) {
        fputc(text[i], file);
        if (how == UTF_16)
            fputc(0, file);
    }
}

static void put_changed(FILE *file, const char *text, size_t length, enum saving how)
{
    for (size_t i = 0; i < length; i++) {
        char c = text[i];

        if (c == '.' && (how == SEMICOLONS || how == DECIMAL_COMMAS))
            c = ',';
        if ((c == 'e' || c == 'E') && how == FORTRAN_EXPONENTS && i && isdigit(text[i - 1]))
            c = 'D';
        put(file, &c, 1, how);
    }
}

static void put_fields(FILE *file, const char *at, const char *end, enum saving how)
{
    const char *separator = how == SEMICOLONS ? ";" : how == TABS ? "\t" : ",";

    for (at += strspn(at, " \t,"); at < end;) {
        size_t length = strcspn(at, " \t,\r\n");

        fputs(how == QUOTED ? "\"" : "", file);
        put_changed(file, at, length, how);
        fputs(how == QUOTED ? "\"" : "", file);
        at += length + strspn(at + length, " \t,");
        fputs(at < end || how == SEMICOLONS ? separator : "", file);
    }
}

static void put_line(FILE *file, const char *line, size_t length, enum saving how)
{
    bool numbers = strspn(line, "0123456789.+-eE, \t") >= length;
    bool listed = memchr(line, ',', length);

    if (how >= SEMICOLONS && (numbers || (listed && !memchr(line, ' ', length))))
        put_fields(file, line, line + length, how);
    else if (how == DECIMAL_COMMAS && numbers && listed)
        put_fields(file, line, line + length, SEMICOLONS);
    else
        put_changed(file, line, length, how);

    const char *end = how == CRLF_WITH_MARK ? "\r\n" : how == BLANK_ROWS ? "\n \n" : "\n";

    put(file, how == OLD_MAC ? "\r" : end, strlen(end), how);
}

const char *save(const char *text, enum saving how)
{
    static char path[32];

    if (!*path)
        snprintf(path, sizeof path, "/proc/self/fd/%d", memfd_create("saved", 0));

    FILE *file = fopen(path, "we");

    require(file);
    fputs(how == CRLF_WITH_MARK ? "\xef\xbb\xbf" : how == UTF_16 ? "\xff\xfe" : "", file);
    fputs(how == TITLED ? "Frame 2, as of 3.5.2024\n\n" : "", file);
    while (*text) {
        size_t length = strcspn(text, "\r\n");

        put_line(file, text, length, how);
        text += length + (text[length] == '\r');
        text += *text == '\n';
    }
    require(fclose(file) == 0);
    return path;
}
