/* The rows that a display keeps, and their min-max columns. */
#include "ctl/live/trail.h"

#include "tests/support/check.h"

/* Of two signals at 10 Hz, for five ticks. */
static struct ds_trail *create(void)
{
    json_t *answer = json_pack("{s[{}{}] sf}", "signals", "rate", 10.0);
    struct ds_trail *trail = ds_trail_create(answer, 0.5);

    json_decref(answer);
    return trail;
}

/* The second signal is the tick. */
static void add(struct ds_trail *trail, int tick, double value)
{
    json_t *params = json_pack("{s[[ifiof]]}", "rows", tick, tick / 10.0, 0,
                               isnan(value) ? json_null() : json_real(value), (double)tick);

    ds_trail_add(trail, params);
    json_decref(params);
}

SCENARIO(a_peak_of_one_tick_stays_for_just_the_span)
{
    struct ds_trail *trail = create();

    for (int tick = 100; tick < 120; tick++) {
        add(trail, tick, tick == 107 ? -3 : 1);

        struct ds_trail_column peak = ds_trail_column(trail, 0, 0, 1000);
        struct ds_trail_column ticks = ds_trail_column(trail, 1, 0, 1000);

        assert_near(peak.min, tick >= 107 && tick < 112 ? -3 : 1, 0);
        assert_near(ticks.min, fmax(100, tick - 4), 0);
        assert_near(ticks.max, tick, 0);
    }
    assert_near(ds_trail_column(trail, 1, 116, 118).min, 116, 0);
    assert_near(ds_trail_column(trail, 1, 116, 118).max, 117, 0);
    assert_true(isnan(ds_trail_value(trail, 1, 114)));
    assert_true(isnan(ds_trail_column(trail, 1, 120, 130).max));
    ds_trail_destroy(trail);
}

SCENARIO(lost_ticks_never_show_what_the_ring_held_before)
{
    struct ds_trail *trail = create();

    for (int tick = 0; tick < 5; tick++)
        add(trail, tick, 9);
    add(trail, 8, NAN);

    struct ds_trail_column lost = ds_trail_column(trail, 0, 5, 8);
    struct ds_trail_column broken = ds_trail_column(trail, 0, 8, 9);

    assert_true(lost.gap && !lost.not_finite && isnan(lost.max));
    assert_true(broken.not_finite && !broken.gap && isnan(broken.max));
    assert_near(ds_trail_value(trail, 0, 4), 9, 0);

    add(trail, 1000000000, 2);
    assert_near(ds_trail_column(trail, 0, 0, INT64_MAX).max, 2, 0);
    assert_true(ds_trail_column(trail, 0, 0, INT64_MAX).gap);
    ds_trail_destroy(trail);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_peak_of_one_tick_stays_for_just_the_span),
        cmocka_unit_test(lost_ticks_never_show_what_the_ring_held_before),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
