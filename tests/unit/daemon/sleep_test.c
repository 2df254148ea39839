/* The spin before a deadline, against the kernel's share for real time. */
#include "daemon/sleep.h"

#include "tests/support/check.h"

static const double periods[] = {2e4, 5e4, 1e5, 1e6, 1e7};
static const double shares[] = {0.95, 0.6, 0.1};
static const int64_t spins[] = {0, 1000, 30000, 99000, 1000000};

static void check_tick(struct ds_sleep sleep, double share, int64_t period, int64_t done)
{
    int64_t end = ds_sleep_end(&sleep, done, period);
    int64_t spun = period - end;

    assert_in_range(spun, 0, sleep.spin_ns);
    if (spun > 0)
        assert_true((double)(done + spun) <= (share - 0.19) * (double)period &&
                    end - done >= 20000);
}

SCENARIO(a_spin_never_takes_the_loop_near_its_share_however_long_the_tick_was)
{
    for (size_t i = 0; i < (size_t)5 * 3 * 5; i++) {
        double period = periods[i % 5];
        double share = shares[i / 5 % 3];
        struct ds_sleep sleep = {spins[i / 15], ds_sleep_rest(period, share)};

        for (int percent = 0; percent <= 250; percent++)
            check_tick(sleep, share, (int64_t)period, (int64_t)period * percent / 100);
    }
}

SCENARIO(a_spin_that_fits_is_made_whole)
{
    struct ds_sleep sleep = {60000, ds_sleep_rest(1e5, 0.95)};

    assert_int_equal(ds_sleep_end(&sleep, 5000, 100000), 40000);
}

SCENARIO(the_wait_never_ends_before_its_deadline)
{
    struct ds_sleep sleep = {200000, 20000};

    for (int i = 0; i < 20; i++) {
        int64_t deadline = ds_now_ns() + 300000;

        assert_true(ds_sleep_until(&sleep, deadline - 300000, deadline) >= deadline);
        assert_true(ds_now_ns() >= deadline);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spin_never_takes_the_loop_near_its_share_however_long_the_tick_was),
        cmocka_unit_test(a_spin_that_fits_is_made_whole),
        cmocka_unit_test(the_wait_never_ends_before_its_deadline),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
