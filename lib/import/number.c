#include "import/number.h"

#include <stdlib.h>
#include <string.h>

#include "import/lines.h"

#define MAX_LENGTH 400 /* the largest double in full, with its decimals */
#define MIN_FIELD_WIDTH 6

static bool is_sign(char c)
{
    return c == '-' || c == '+';
}

static size_t count_digits(const char *at, const char *end)
{
    const char *from = at;

    while (at < end && ds_is_digit(*at))
        at++;
    return (size_t)(at - from);
}

static size_t lettered_exponent(const char *at, const char *end)
{
    if (end - at < 2 || !strchr("eEdD", *at))
        return 0;

    size_t before = 1 + (size_t)is_sign(at[1]);
    size_t digits = count_digits(at + before, end);

    return digits ? before + digits : 0;
}

/* With a decimal mark after them, the digits would begin the next field. */
static size_t bare_exponent(const char *at, const char *end, char mark)
{
    bool three =
        at < end && is_sign(*at) && count_digits(at + 1, end) == 3 && at[1] >= '1' && at[1] <= '3';

    return three && (at + 4 == end || at[4] != mark) ? 4 : 0;
}

size_t ds_number_scan(const char *text, size_t length, char mark, double *value)
{
    const char *end = text + length;
    const char *at = text + (length && is_sign(*text));
    size_t whole = count_digits(at, end);
    const char *point = at + whole < end && at[whole] == mark ? at + whole : NULL;
    size_t decimals = point ? count_digits(point + 1, end) : 0;

    at = point ? point + 1 + decimals : at + whole;

    size_t mantissa = (size_t)(at - text);
    size_t lettered = lettered_exponent(at, end);
    size_t bare = !lettered && decimals && whole <= 1 ? bare_exponent(at, end, mark) : 0;
    size_t exponent = lettered ? lettered - 1 : bare;
    char plain[MAX_LENGTH + 2];

    if (whole + decimals == 0 || mantissa + exponent > MAX_LENGTH)
        return 0;

    memcpy(plain, text, mantissa);
    if (point)
        plain[point - text] = '.';
    plain[mantissa] = 'e';
    memcpy(plain + mantissa + 1, at + (lettered > 0), exponent);
    plain[mantissa + 1 + exponent] = '\0';

    *value = strtod(plain, NULL);
    return isfinite(*value) ? mantissa + lettered + bare : 0;
}

/* Only numbers with decimals may touch: 5-3 is no pair of fields. */
static size_t split_at_signs(const char *word, size_t length, char mark, double *values)
{
    size_t count = 0;

    for (size_t at = 0; at < length; count++) {
        size_t used = ds_number_scan(word + at, length - at, mark, &values[count]);

        if (used == length)
            return 1;
        if (!used || (at && !is_sign(word[at])) || !memchr(word + at, mark, used))
            return 0;
        at += used;
    }
    return count;
}

/* Full fields have no sign between them, but their marks stand one width apart. */
static size_t split_by_width(const char *word, size_t length, char mark, double *values)
{
    const char *first = memchr(word, mark, length);
    const char *last = memrchr(word, mark, length);

    if (!first || first == last)
        return 0;

    const char *second = memchr(first + 1, mark, (size_t)(last - first));
    size_t width = (size_t)(second - first);
    size_t tail = (size_t)(word + length - last);
    size_t piece = (size_t)(first - word) + tail;
    size_t count = 0;

    if (width < MIN_FIELD_WIDTH || width <= tail || piece > width || (length - piece) % width)
        return 0;

    for (size_t at = 0; at < length; at += piece, piece = width) {
        if (word[at + piece - tail] != mark ||
            ds_number_scan(word + at, piece, mark, &values[count++]) != piece)
            return 0;
    }
    return count;
}

size_t ds_number_split(const char *word, size_t length, char mark, double *values)
{
    size_t count = split_at_signs(word, length, mark, values);

    return count ? count : split_by_width(word, length, mark, values);
}
