/* The lock-in, the forecast and the lag's fit, on signals and responses that are made by formula.
 */
#include "analysis/lag.h"
#include "analysis/lockin.h"
#include "base/random.h"
#include "tests/support/check.h"

#define FREQUENCY 0.0123 /* cycles a row, so that no block holds whole cycles */
#define HOP 81
#define PERIOD 1e-4 /* s; so short that the hold is only half a tick of delay */
#define SAMPLES 20

static const double complex answer = 0.6 - 0.8 * I;

/* Channel 0 is a cosine, and channel 1 the answer to it plus `other`. */
static void push(struct ds_lockin *lockin, double other)
{
    double complex sine = cexp(2 * M_PI * I * FREQUENCY * (double)lockin->rows);

    ds_lockin_push(lockin, (double[]){creal(sine), creal(answer * sine) + other});
}

static struct ds_lockin *make(void)
{
    struct ds_lockin *lockin = malloc(sizeof *lockin);

    require(lockin);
    ds_lockin_begin(lockin, 2, FREQUENCY, HOP);
    return lockin;
}

SCENARIO(an_offset_and_a_drift_leave_the_ratio_exact)
{
    struct ds_lockin *lockin = make();

    while (lockin->blocks < 4)
        push(lockin, 1000 + 0.01 * (double)lockin->rows);

    struct ds_lockin_ratio ratio = ds_lockin_ratio(lockin, 1, 0, 4, 0);

    assert_near(cabs(ratio.value - answer), 0, 1e-10);
    assert_near(ratio.coherence, 1, 1e-10);
    assert_near(ratio.residual, 0, 1e-6);
    free(lockin);
}

SCENARIO(the_uncertainty_is_the_error_that_noise_leaves)
{
    struct ds_lockin *lockin = make();
    struct ds_random random = ds_random_seed(1, "noise");
    double errors = 0;
    double claims = 0;

    for (int trial = 0; trial < 400; trial++) {
        ds_lockin_begin(lockin, 2, FREQUENCY, HOP);
        while (lockin->blocks < 12)
            push(lockin, 0.5 * ds_random_normal(&random));

        struct ds_lockin_ratio ratio = ds_lockin_ratio(lockin, 1, 0, 12, 0);

        errors += pow(cabs(ratio.value - answer), 2) / 400;
        claims += pow(ratio.uncertainty, 2) / 400;
    }
    assert_relative(sqrt(claims), sqrt(errors), 0.15);
    assert_relative(ds_lockin_noise(lockin, 12, 0.5), sqrt(errors), 0.1);
    free(lockin);
}

SCENARIO(a_ringing_mode_beside_the_sine_is_forecast_away)
{
    struct ds_lockin *lockin = make();
    struct ds_random random = ds_random_seed(1, "noise");
    double complex pole = 2 * M_PI * FREQUENCY * CMPLX(-0.005, 1.02);

    while (lockin->blocks < 20)
        push(lockin, creal(cexp(pole * (double)lockin->rows)) + 1e-3 * ds_random_normal(&random));

    struct ds_lockin_ratio mean = ds_lockin_ratio(lockin, 1, 0, 20, 1e-3);
    struct ds_lockin_ratio forecast = ds_lockin_forecast(lockin, 1, 0, 20, 1e-3);

    assert_true(cabs(mean.value - answer) > 0.3 && mean.uncertainty > 0.3);
    assert_near(cabs(forecast.value - answer), 0, 2 * forecast.uncertainty);
    assert_true(forecast.uncertainty < mean.uncertainty / 30);
    free(lockin);
}

/* 5 ms and a pair at 20 Hz, times a pair of 5 % damping at `resonance`. */
static void sample(double resonance, struct ds_lag_sample samples[SAMPLES])
{
    for (int i = 0; i < SAMPLES; i++) {
        double frequency = pow(1.26, i);
        double complex s = 2 * M_PI * I * frequency;
        double complex first = s / (2 * M_PI * 20);
        double complex second = s / (2 * M_PI * resonance);
        double complex response = 0.9 * cexp(-s * (0.005 + PERIOD / 2)) /
                                  (1 + 1.2 * first + first * first) /
                                  (1 + 0.1 * second + second * second);

        samples[i] = (struct ds_lag_sample){frequency, response, 1e-3 * cabs(response)};
    }
}

SCENARIO(a_second_order_lag_comes_back_as_itself)
{
    struct ds_lag_sample samples[SAMPLES];
    struct ds_lag_fit fit;
    struct ds_error error;

    sample(1e9, samples);
    require(ds_lag_fit(samples, SAMPLES, PERIOD, false, &fit, &error));
    assert_int_equal(fit.used, SAMPLES);
    assert_relative(fit.lag.gain, 0.9, 1e-4);
    assert_relative(fit.lag.dead_time, 0.005, 1e-4);
    assert_relative(fit.lag.pair[0].frequency, 20, 1e-4);
    assert_relative(fit.lag.pair[0].damping, 0.6, 1e-4);
}

SCENARIO(a_resonance_behind_a_lag_comes_back_as_itself)
{
    struct ds_lag_sample samples[SAMPLES];
    struct ds_lag_fit fit;
    struct ds_error error;

    sample(70, samples);
    require(ds_lag_fit(samples, SAMPLES, PERIOD, false, &fit, &error));
    require(fit.lag.pairs == 2 && ds_lag_resonance(&fit.lag));
    assert_int_equal(fit.used, SAMPLES);
    assert_relative(ds_lag_resonance(&fit.lag)->frequency, 70, 1e-4);
    assert_relative(ds_lag_resonance(&fit.lag)->damping, 0.05, 1e-3);
    assert_relative(fit.lag.pair[1].frequency, 20, 1e-4);
}

SCENARIO(the_band_ends_below_what_the_model_cannot_state)
{
    struct ds_lag_sample samples[SAMPLES];
    struct ds_lag_fit fit;
    struct ds_error error;

    sample(70, samples);
    for (int i = SAMPLES - 4; i < SAMPLES; i++)
        samples[i].response *= i % 2 ? 1.3 : 0.7;
    require(ds_lag_fit(samples, SAMPLES, PERIOD, false, &fit, &error));
    assert_true(fit.to > 15 && fit.to < 50);
    assert_near(ds_lag_delay(&fit.lag), 0.005 + 0.6 / (M_PI * 20) + 0.05 / (M_PI * 70), 2.5e-4);

    sample(1.4, samples);
    for (int i = 0; i < SAMPLES; i += 2)
        samples[i].response *= 1.2;
    assert_false(ds_lag_fit(samples, SAMPLES, PERIOD, false, &fit, &error));
    assert_contains(error.message, "the fit is bad");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_offset_and_a_drift_leave_the_ratio_exact),
        cmocka_unit_test(the_uncertainty_is_the_error_that_noise_leaves),
        cmocka_unit_test(a_ringing_mode_beside_the_sine_is_forecast_away),
        cmocka_unit_test(a_second_order_lag_comes_back_as_itself),
        cmocka_unit_test(a_resonance_behind_a_lag_comes_back_as_itself),
        cmocka_unit_test(the_band_ends_below_what_the_model_cannot_state),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
