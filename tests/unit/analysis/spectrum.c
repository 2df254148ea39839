/* Welch's estimates, against what theory gives for sines and for filtered noise. */
#include "analysis/spectrum.h"
#include "base/random.h"
#include "tests/support/check.h"

#define RATE 200.0

static struct ds_spectrum *make(size_t channels, size_t inputs, size_t length)
{
    struct ds_error error;
    struct ds_spectrum *spectrum =
        ds_spectrum_create((struct ds_spectrum_shape){channels, inputs, length, RATE}, &error);

    require(spectrum);
    return spectrum;
}

static double variance(const struct ds_spectrum *spectrum, size_t channel)
{
    double sum = 0;

    for (size_t k = 0; k < ds_spectrum_bins(spectrum); k++)
        sum += ds_spectrum_power(spectrum, channel, k);
    return sum * ds_spectrum_frequency(spectrum, 1);
}

SCENARIO(a_sine_has_half_its_squared_amplitude_whatever_its_offset)
{
    for (size_t length = 99; length <= 100; length++) {
        struct ds_spectrum *spectrum = make(1, 0, length);
        double frequency = ds_spectrum_frequency(spectrum, 7);

        for (int k = 0; k < 1000; k++)
            ds_spectrum_push(spectrum, &(double){50 + 3 * sin(2 * M_PI * frequency * k / RATE)});
        assert_int_equal(ds_spectrum_segments(spectrum), 19);
        assert_relative(variance(spectrum, 0), 4.5, 1e-12);

        /* A Hann window is 1.5 bins wide. */
        assert_relative(ds_spectrum_power(spectrum, 0, 7) * 1.5 * RATE / (double)length, 4.5,
                        1e-12);
        ds_spectrum_destroy(spectrum);
    }
}

SCENARIO(the_bin_at_half_the_rate_is_not_doubled)
{
    struct ds_spectrum *spectrum = make(1, 0, 16);

    for (int k = 0; k < 16; k++)
        ds_spectrum_push(spectrum, &(double){k % 2 ? 2 : -2});
    assert_relative(variance(spectrum, 0), 4, 1e-12);
    ds_spectrum_destroy(spectrum);
}

SCENARIO(noise_on_the_output_lowers_the_coherence_and_leaves_the_transfer_function)
{
    struct ds_spectrum *spectrum = make(2, 1, 64);
    struct ds_random random = ds_random_seed(1, "noise");
    double last = 0;

    for (int k = 0; k < 400000; k++) {
        double x = ds_random_normal(&random);

        ds_spectrum_push(spectrum, (double[]){x, 2 * last + ds_random_normal(&random)});
        last = x;
    }
    for (size_t k = 2; k < 32; k++) {
        double complex lag = cexp(-2 * M_PI * I * (double)k / 64);

        assert_relative(ds_spectrum_power(spectrum, 0, k), 2 / RATE, 0.04);
        assert_near(cabs(ds_spectrum_transfer(spectrum, 0, 1, k) - 2 * lag), 0, 0.04);
        assert_near(ds_spectrum_coherence(spectrum, 0, 1, k), 0.8, 0.015);
    }
    ds_spectrum_destroy(spectrum);
}

SCENARIO(no_segment_spans_a_gap)
{
    struct ds_spectrum *spectrum = make(1, 1, 8);

    assert_true(isnan(ds_spectrum_power(spectrum, 0, 1)));
    for (int level = 1; level <= 4; level++) {
        for (int k = 0; k < 11; k++)
            ds_spectrum_push(spectrum, &(double){0.1 * level});
        if (level % 2)
            ds_spectrum_gap(spectrum);
        else
            ds_spectrum_push(spectrum, &(double){NAN});
    }
    assert_int_equal(ds_spectrum_segments(spectrum), 4);
    assert_near(variance(spectrum, 0), 0, 0);
    assert_true(isnan(ds_spectrum_coherence(spectrum, 0, 0, 1)));
    ds_spectrum_destroy(spectrum);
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
