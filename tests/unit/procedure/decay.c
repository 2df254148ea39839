/* The fit of free motion, against records that are made from known modes. */
#include "analysis/decay.h"

#include "base/random.h"
#include "tests/support/check.h"

#define COUNT 2000
#define PERIOD 1e-3

struct mode {
    double amplitude, growth, frequency;
};

static bool fit(struct mode a, struct mode b, double noise, struct ds_decay *decay)
{
    struct ds_random random = ds_random_seed(1, "decay");
    double samples[COUNT];
    struct ds_error error;

    for (size_t i = 0; i < COUNT; i++) {
        double t = (double)i * PERIOD;

        samples[i] = 100 + noise * ds_random_normal(&random) +
                     a.amplitude * exp(a.growth * t) * cos(2 * M_PI * a.frequency * t + 1) +
                     b.amplitude * exp(b.growth * t) * cos(2 * M_PI * b.frequency * t);
    }
    return ds_decay_fit(samples, COUNT, PERIOD, decay, &error);
}

static void finds(struct mode strong, struct mode wanted, double noise, double tolerance)
{
    struct ds_decay decay;

    assert_true(fit(strong, wanted, noise, &decay));
    assert_near(decay.growth, wanted.growth, tolerance);
    assert_near(2 * M_PI * decay.frequency, 2 * M_PI * wanted.frequency, tolerance);
}

SCENARIO(a_weak_mode_that_grows_counts_before_a_strong_one_that_decays)
{
    finds((struct mode){1, -0.5, 3}, (struct mode){0.05, 0.2, 8}, 0, 1e-6);
    finds((struct mode){1, -0.5, 3}, (struct mode){0.05, 0.2, 8}, 0.005, 0.03);
}

SCENARIO(a_fast_mode_is_not_aliased)
{
    finds((struct mode){1, -3, 5}, (struct mode){0.1, 1, 310}, 0, 1e-6);
}

SCENARIO(a_mode_that_does_not_swing_has_no_frequency)
{
    finds((struct mode){1, -4, 5}, (struct mode){0.3, 1.5, 0}, 0, 1e-6);
}

SCENARIO(noise_and_rest_give_no_number)
{
    struct ds_decay decay;

    assert_false(fit((struct mode){0}, (struct mode){0}, 1, &decay));
    assert_false(fit((struct mode){0}, (struct mode){0}, 0, &decay));
    assert_false(fit((struct mode){NAN, 0, 1}, (struct mode){0}, 0, &decay));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_weak_mode_that_grows_counts_before_a_strong_one_that_decays),
        cmocka_unit_test(a_fast_mode_is_not_aliased),
        cmocka_unit_test(a_mode_that_does_not_swing_has_no_frequency),
        cmocka_unit_test(noise_and_rest_give_no_number),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
