#include "base/text.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static void drop_partial_character(char *text)
{
    size_t length = strlen(text);
    size_t lead = length;

    while (lead > 0 && ((unsigned char)text[lead - 1] & 0xc0) == 0x80)
        lead--;
    if (lead == 0)
        return;

    unsigned char first = (unsigned char)text[lead - 1];
    size_t needed = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : first >= 0xc0 ? 2 : 1;

    if (length - (lead - 1) < needed)
        text[lead - 1] = '\0';
}

bool ds_text_vformat(char *out, size_t size, const char *format, va_list arguments)
{
    int length = vsnprintf(out, size, format, arguments);

    if (length >= 0 && (size_t)length < size)
        return true;

    drop_partial_character(out);
    return false;
}

bool ds_text_format(char *out, size_t size, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    bool fitted = ds_text_vformat(out, size, format, arguments);
    va_end(arguments);
    return fitted;
}

bool ds_text_append(char *out, size_t size, const char *format, ...)
{
    size_t used = strlen(out);
    va_list arguments;

    va_start(arguments, format);
    bool fitted = ds_text_vformat(out + used, size - used, format, arguments);
    va_end(arguments);
    return fitted;
}

/* Not by printf: the analysis builds thousands of tests, and would spend half its time there. */
bool ds_text_copy_part(char *out, size_t size, const char *text, size_t length)
{
    size_t kept = length < size ? length : size - 1;

    memmove(out, text, kept);
    out[kept] = '\0';
    if (kept < length)
        drop_partial_character(out);
    return kept == length;
}

bool ds_text_add(char *out, size_t size, const char *text)
{
    size_t used = strlen(out);

    return ds_text_copy(out + used, size - used, text);
}

bool ds_text_copy(char *out, size_t size, const char *text)
{
    return ds_text_copy_part(out, size, text, strlen(text));
}

void ds_text_list(char *out, size_t size, const char *item)
{
    if (ds_text_add(out, size, out[0] ? ", " : ""))
        ds_text_add(out, size, item);
}

bool ds_text_is_name(const char *text)
{
    size_t length = 0;

    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length > 0 && length < DS_NAME_SIZE && !text[length] && !isdigit((unsigned char)*text);
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Edits from a to b, ignoring case. Swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows[3][DS_PATH_SIZE + 1] = {{0}};
    size_t a_length = strnlen(a, DS_PATH_SIZE);
    size_t b_length = strnlen(b, DS_PATH_SIZE);

    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;

    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i - 1) % 3];

        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = least(least(above[j], row[j - 1]) + 1,
                           above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                row[j] = least(row[j], rows[(i - 2) % 3][j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void ds_nearest_offer(struct ds_nearest *nearest, const char *name)
{
    size_t distance = edit_distance(nearest->typed, name);

    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
        distance = least(distance, edit_distance(nearest->typed, dot + 1));

    size_t length = strlen(nearest->typed);
    bool close = distance <= (length + 2) / 3 && distance < length;

    if (close && (!nearest->best || distance < nearest->distance)) {
        nearest->best = name;
        nearest->distance = distance;
    }
}

struct ds_hint ds_nearest_hint(const struct ds_nearest *nearest)
{
    struct ds_hint hint = {""};

    if (nearest->best)
        ds_text_format(hint.text, sizeof hint.text, "; did you mean %s?", nearest->best);
    return hint;
}
