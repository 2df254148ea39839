/* ds_number against the C library. */
#include <float.h>

#include "base/random.h"
#include "base/text.h"
#include "tests/support/check.h"

#define SAMPLES 20000

static void check(double value)
{
    char expected[32];

    for (int digits = 15; digits <= 17; digits++) {
        ds_text_format(expected, sizeof expected, "%.*g", digits, value);
        if (strtod(expected, NULL) == value)
            break;
    }
    assert_string_equal(ds_number(value).text, expected);
}

static void check_around(double value)
{
    check(nextafter(value, 0));
    check(value);
    check(-value);
    check(nextafter(value, INFINITY));
}

SCENARIO(powers_of_two_and_ten_and_their_neighbours)
{
    for (int power = -70; power <= 70; power++) {
        char text[16];

        ds_text_format(text, sizeof text, "1e%d", power);
        check_around(strtod(text, NULL));
        check_around(ldexp(1, power));
    }
}

SCENARIO(zeros_extremes_and_what_is_no_number)
{
    const double values[] = {0, DBL_TRUE_MIN, DBL_MIN, DBL_MAX, INFINITY, NAN};

    for (size_t i = 0; i < DS_COUNT(values); i++)
        check_around(values[i]);
}

/* A short binary fraction ends in a 5, and so makes ties. */
SCENARIO(samples_typed_numbers_and_ties)
{
    struct ds_random random = ds_random_seed(1, "numbers");

    for (int i = 0; i < SAMPLES; i++) {
        double size = pow(10, 36 * ds_random_uniform(&random) - 19);
        double whole = floor(exp2(53 * ds_random_uniform(&random)));
        char typed[32];

        check(size);
        ds_text_format(typed, sizeof typed, "%.*e", i % 16, size);
        check_around(strtod(typed, NULL));
        check(ldexp(whole, -(i % 40)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(powers_of_two_and_ten_and_their_neighbours),
        cmocka_unit_test(zeros_extremes_and_what_is_no_number),
        cmocka_unit_test(samples_typed_numbers_and_ties),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
