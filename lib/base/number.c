/*
 * ds_number: what "%.15g" prints, or "%.16g" or "%.17g" if that does not read back. Exports and
 * streams spend their time here, so the usual sizes are worked out exactly in whole numbers.
 */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/text.h"

#define FEWEST_DIGITS 15
#define MOST_DIGITS 17

static struct ds_number by_trial(double value)
{
    struct ds_number number;

    for (int digits = FEWEST_DIGITS; digits <= MOST_DIGITS; digits++) {
        ds_text_format(number.text, sizeof number.text, "%.*g", digits, value);
        if (!isfinite(value) || strtod(number.text, NULL) == value)
            break;
    }
    return number;
}

#ifdef __SIZEOF_INT128__

/* Between these a scaled size fits 128 bits, and has a fraction. */
#define LEAST_SIZE 0x1p-53
#define SIZE_LIMIT 1e14

#define MANTISSA_BITS 53
#define LEAST_PLAIN_EXPONENT (-4) /* below it, %g writes an exponent */

typedef unsigned __int128 wide;

/* A size is numerator / 2^shift x 10^exponent, and the quotient has MOST_DIGITS whole digits. */
struct scaled {
    wide numerator;
    wide above, below; /* the ways to the neighbouring doubles, in quarters of the numerator's 1 */
    int shift, exponent;
};

/* digits x 10^exponent */
struct decimal {
    uint64_t digits;
    int exponent;
};

static wide power_of_five(int exponent)
{
    wide power = 1;

    for (wide square = 5; exponent; exponent /= 2, square *= square)
        power *= exponent % 2 ? square : 1;
    return power;
}

static struct scaled scale_by(uint64_t mantissa, int twos, int tens)
{
    wide step = power_of_five(tens);
    bool power_of_two = mantissa == UINT64_C(1) << (MANTISSA_BITS - 1);

    return (struct scaled){mantissa * step, 4 * step, (power_of_two ? 2 : 4) * step, -twos - tens,
                           -tens};
}

static struct scaled scale(double size)
{
    int twos = 0;
    uint64_t mantissa = (uint64_t)(frexp(size, &twos) * 0x1p53);
    int tens = MOST_DIGITS - 1 - (int)floor((twos - 1) * (M_LN2 / M_LN10)); /* or one less */
    struct scaled scaled = scale_by(mantissa, twos - MANTISSA_BITS, tens);

    return scaled.numerator >> scaled.shift < UINT64_C(100000000000000000)
               ? scaled
               : scale_by(mantissa, twos - MANTISSA_BITS, tens - 1);
}

/*
 * To a multiple of `unit`, with a tie going to the even one. Gives whether that is less than half
 * way to a neighbouring double. It is never just half way, since a power of five is odd.
 */
static bool round_to(const struct scaled *scaled, uint64_t unit, uint64_t *multiple)
{
    uint64_t count = (uint64_t)(scaled->numerator >> scaled->shift) / unit;
    wide down = scaled->numerator - ((wide)(count * unit) << scaled->shift);
    wide up = ((wide)unit << scaled->shift) - down;
    bool rises = up < down || (up == down && count % 2);

    *multiple = (count + rises) * unit;
    return rises ? 8 * up < scaled->above : 8 * down < scaled->below;
}

/* Without zeros at its end. */
static struct decimal shorten(double size)
{
    struct scaled scaled = scale(size);
    struct decimal decimal = {.exponent = scaled.exponent};

    if (!round_to(&scaled, 100, &decimal.digits) && !round_to(&scaled, 10, &decimal.digits))
        round_to(&scaled, 1, &decimal.digits);
    for (; decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    return decimal;
}

/* With a point after `whole` digits, and the zeros that this needs. Gives the end. */
static char *put_digits(char *out, const char *digits, int count, int whole)
{
    for (int i = whole > 0 ? 0 : whole - 1; i < count || i < whole; i++) {
        if (i == whole)
            *out++ = '.';
        *out++ = (char)(i >= 0 && i < count ? digits[i] : '0');
    }
    return out;
}

/* Writes no NUL. */
static void put_decimal(char *out, struct decimal decimal)
{
    char room[MOST_DIGITS];
    int count = 0;

    for (uint64_t rest = decimal.digits; rest; rest /= 10)
        room[MOST_DIGITS - ++count] = (char)('0' + rest % 10);

    int exponent = decimal.exponent + count - 1;
    bool plain = exponent >= LEAST_PLAIN_EXPONENT;

    out = put_digits(out, room + MOST_DIGITS - count, count, plain ? exponent + 1 : 1);
    if (!plain)
        memcpy(out, (char[]){'e', '-', (char)('0' - exponent / 10), (char)('0' - exponent % 10)},
               4);
}

struct ds_number ds_number(double value)
{
    double size = fabs(value);

    if (size == 0)
        return signbit(value) ? (struct ds_number){"-0"} : (struct ds_number){"0"};
    if (!(size >= LEAST_SIZE && size < SIZE_LIMIT))
        return by_trial(value);

    struct ds_number number = {"-"};

    put_decimal(number.text + (value < 0), shorten(size));
    return number;
}

#else

struct ds_number ds_number(double value)
{
    return by_trial(value);
}

#endif
