/* Welch's estimates, against what theory gives for sines and for filtered noise. */
#include "analysis/spectrum.h"
#include "base/random.h"
#include "tests/support/check.h"

#define RATE 200.0

static struct ds_welch *make(size_t channels, size_t inputs, size_t length)
{
    struct ds_error error;
    struct ds_welch *welch =
        ds_welch_create((struct ds_welch_shape){channels, inputs, length, RATE}, &error);

    require(welch);
    return welch;
}

static double variance(const struct ds_welch *welch, size_t channel)
{
    double sum = 0;

    for (size_t k = 0; k < ds_welch_bins(welch); k++)
        sum += ds_welch_power(welch, channel, k);
    return sum * ds_welch_frequency(welch, 1);
}

SCENARIO(a_sine_has_half_its_squared_amplitude_whatever_its_offset)
{
    for (size_t length = 99; length <= 100; length++) {
        struct ds_welch *welch = make(1, 0, length);
        double frequency = ds_welch_frequency(welch, 7);

        for (int k = 0; k < 1000; k++)
            ds_welch_push(welch, &(double){50 + 3 * sin(2 * M_PI * frequency * k / RATE)});
        assert_int_equal(ds_welch_segments(welch), 19);
        assert_relative(variance(welch, 0), 4.5, 1e-12);

        /* A Hann window is 1.5 bins wide. */
        assert_relative(ds_welch_power(welch, 0, 7) * 1.5 * RATE / (double)length, 4.5, 1e-12);
        ds_welch_destroy(welch);
    }
}

SCENARIO(the_bin_at_half_the_rate_is_not_doubled)
{
    struct ds_welch *welch = make(1, 0, 16);

    for (int k = 0; k < 16; k++)
        ds_welch_push(welch, &(double){k % 2 ? 2 : -2});
    assert_relative(variance(welch, 0), 4, 1e-12);
    ds_welch_destroy(welch);
}

SCENARIO(noise_on_the_output_lowers_the_coherence_and_leaves_the_transfer_function)
{
    struct ds_welch *welch = make(2, 1, 64);
    struct ds_random random = ds_random_seed(1, "noise");
    double last = 0;

    for (int k = 0; k < 400000; k++) {
        double x = ds_random_normal(&random);

        ds_welch_push(welch, (double[]){x, 2 * last + ds_random_normal(&random)});
        last = x;
    }
    for (size_t k = 2; k < 32; k++) {
        double complex lag = cexp(-2 * M_PI * I * (double)k / 64);

        assert_relative(ds_welch_power(welch, 0, k), 2 / RATE, 0.04);
        assert_near(cabs(ds_welch_transfer(welch, 0, 1, k) - 2 * lag), 0, 0.04);
        assert_near(ds_welch_coherence(welch, 0, 1, k), 0.8, 0.015);
    }
    ds_welch_destroy(welch);
}

SCENARIO(no_segment_spans_a_gap)
{
    struct ds_welch *welch = make(1, 1, 8);

    assert_true(isnan(ds_welch_power(welch, 0, 1)));
    for (int level = 1; level <= 4; level++) {
        for (int k = 0; k < 11; k++)
            ds_welch_push(welch, &(double){0.1 * level});
        if (level % 2)
            ds_welch_gap(welch);
        else
            ds_welch_push(welch, &(double){NAN});
    }
    assert_int_equal(ds_welch_segments(welch), 4);
    assert_near(variance(welch, 0), 0, 0);
    assert_true(isnan(ds_welch_coherence(welch, 0, 0, 1)));
    ds_welch_destroy(welch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sine_has_half_its_squared_amplitude_whatever_its_offset),
        cmocka_unit_test(the_bin_at_half_the_rate_is_not_doubled),
        cmocka_unit_test(noise_on_the_output_lowers_the_coherence_and_leaves_the_transfer_function),
        cmocka_unit_test(no_segment_spans_a_gap),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
