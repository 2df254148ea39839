#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

static char *read_bytes(const char *path, size_t limit, size_t *size, struct ds_error *error)
{
    FILE *file = fopen(path, "re");
    char *bytes = file ? malloc(limit + 1) : NULL;

    if (bytes)
        *size = fread(bytes, 1, limit + 1, file);

    bool failed = !bytes || ferror(file);

    if (failed)
        ds_error_set(error, "cannot read %s: %s", path, strerror(errno));
    else if (*size > limit)
        ds_error_set(error, "%s is larger than %zu bytes", path, limit);
    if (file)
        fclose(file);
    if (!failed && *size <= limit)
        return bytes;

    free(bytes);
    return NULL;
}

/* glibc's iconv lets UTF-8 run on beyond U+10FFFF, where Unicode ends. */
static bool is_unicode(const unsigned char *text)
{
    for (; *text; text++) {
        if (*text > 0xf4 || (*text == 0xf4 && text[1] >= 0x90))
            return false;
    }
    return true;
}

/* NULL unless the bytes are text in that encoding. */
static char *decode(const char *encoding, char *bytes, size_t size)
{
    iconv_t converter = iconv_open("UTF-8", encoding);

    if ((intptr_t)converter == -1)
        return NULL;

    size_t room = 3 * size;
    char *text = calloc(room + 1, 1);
    char *end = text;
    bool decoded = text && iconv(converter, &bytes, &size, &end, &room) != (size_t)-1 &&
                   strlen(text) == (size_t)(end - text) && is_unicode((unsigned char *)text);

    iconv_close(converter);
    if (decoded)
        return text;

    free(text);
    return NULL;
}

static char *decode_any(char *bytes, size_t size)
{
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || (bytes[0] && !bytes[1])))
        return decode("UTF-16LE", bytes, size);
    if (size >= 2 && (memcmp(bytes, "\xfe\xff", 2) == 0 || (!bytes[0] && bytes[1])))
        return decode("UTF-16BE", bytes, size);

    char *text = decode("UTF-8", bytes, size);

    return text ? text : decode("WINDOWS-1252", bytes, size);
}

char *ds_file_read_text(const char *path, size_t limit, struct ds_error *error)
{
    static const char mark[] = "\xef\xbb\xbf";
    size_t size = 0;
    char *bytes = read_bytes(path, limit, &size, error);

    if (!bytes)
        return NULL;

    char *text = decode_any(bytes, size);

    free(bytes);
    if (!text)
        ds_error_set(error, "%s is not a text file; save it as UTF-8", path);
    else if (ds_text_starts(text, mark))
        memmove(text, text + strlen(mark), strlen(text) - strlen(mark) + 1);
    return text;
}

bool ds_file_replace(const char *path, const char *text, struct ds_error *error)
{
    char draft[PATH_MAX];

    if (!ds_text_format(draft, sizeof draft, "%s.%d.part", path, (int)gettid()))
        return DS_FAIL(error, "cannot write %s: %s", path, strerror(ENAMETOOLONG));

    FILE *file = fopen(draft, "wxe");

    if (!file)
        return DS_FAIL(error, "cannot write %s: %s", path, strerror(errno));

    bool written = fputs(text, file) >= 0 && fflush(file) == 0 && fsync(fileno(file)) == 0 &&
                   rename(draft, path) == 0;

    if (!written) {
        ds_error_set(error, "cannot write %s: %s", path, strerror(errno));
        unlink(draft);
    }
    fclose(file);
    return written;
}

bool ds_file_make_directories(const char *path, struct ds_error *error)
{
    char part[PATH_MAX];
    size_t length = strlen(path);

    if (length >= sizeof part)
        return DS_FAIL(error, "cannot create %s: %s", path, strerror(ENAMETOOLONG));

    for (size_t end = 1; end <= length; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;

        ds_text_format(part, sizeof part, "%.*s", (int)end, path);
        if (mkdir(part, 0777) != 0 && errno != EEXIST)
            return DS_FAIL(error, "cannot create %s: %s", part, strerror(errno));
    }
    return true;
}
