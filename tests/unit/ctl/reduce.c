/* What the plots get of the full-rate rows: every peak, every gap, and a true spectrum. */
#include "ctl/panel/reduce.h"

#include "rpc/json.h"
#include "tests/support/check.h"

#define RATE 1024.0
#define TICKS 8192

/* Of two signals. The ticks from `lost` to before `found` never arrive. */
static struct ds_trail *record(double (*signal)(int which, int tick), int lost, int found)
{
    json_t *answer = json_pack("{s[{}{}] sf}", "signals", "rate", RATE);
    json_t *params = json_pack("{s[]}", "rows");
    struct ds_trail *trail = ds_trail_create(answer, TICKS / RATE);

    for (int tick = 0; tick < TICKS; tick++) {
        if (tick < lost || tick >= found)
            json_array_append_new(json_object_get(params, "rows"),
                                  json_pack("[i f i o o]", tick, tick / RATE, 0,
                                            ds_json_number(signal(0, tick)),
                                            ds_json_number(signal(1, tick))));
    }
    ds_trail_add(trail, params);
    json_decref(params);
    json_decref(answer);
    return trail;
}

/* Takes the line over. */
static void assert_line(json_t *line, const char *expected)
{
    char *text = json_dumps(line, JSON_COMPACT);

    assert_string_equal(text, expected);
    free(text);
    json_decref(line);
}

static double spikes(int which, int tick)
{
    if (which == 0)
        return tick == 137 ? 5 : tick == 138 ? -3 : 0;
    return tick == 150 ? 7 : tick == 420 ? NAN : 0;
}

SCENARIO(a_peak_of_one_tick_survives_at_its_own_tick)
{
    struct ds_trail *trail = record(spikes, 0, 0);

    assert_line(ds_reduce_trace(trail, 0, (struct ds_columns){100, 300, 100}),
                "{\"ticks\":[100,137,138,199,200,299],\"values\":[0.0,5.0,-3.0,0.0,0.0,0.0]}");
    assert_line(ds_reduce_path(trail, (size_t[]){0, 1}, (struct ds_columns){100, 200, 100}),
                "{\"ticks\":[100,137,138,150],\"x\":[0.0,5.0,-3.0,0.0],\"y\":[0.0,0.0,0.0,7.0]}");
    ds_trail_destroy(trail);
}

SCENARIO(lost_rows_break_the_line_and_leave_the_peak_beside_them)
{
    struct ds_trail *trail = record(spikes, 139, 250);

    assert_line(ds_reduce_trace(trail, 0, (struct ds_columns){100, 300, 100}),
                "{\"ticks\":[100,137,138,null,250,299],\"values\":[0.0,5.0,-3.0,null,0.0,0.0]}");
    assert_line(ds_reduce_path(trail, (size_t[]){0, 1}, (struct ds_columns){100, 300, 100}),
                "{\"ticks\":[100,137,138,null,250],\"x\":[0.0,5.0,-3.0,null,0.0],"
                "\"y\":[0.0,0.0,0.0,null,0.0]}");
    ds_trail_destroy(trail);
}

SCENARIO(a_gap_between_two_frames_or_of_one_bad_value_is_kept)
{
    struct ds_trail *trail = record(spikes, 300, 301);

    assert_line(ds_reduce_trace(trail, 1, (struct ds_columns){300, 500, 100}),
                "{\"ticks\":[null,301,399,400,499,null],\"values\":[null,0.0,0.0,0.0,0.0,null]}");
    assert_line(ds_reduce_trace(trail, 1, (struct ds_columns){500, 500, 100}),
                "{\"ticks\":[],\"values\":[]}");
    ds_trail_destroy(trail);
}

static double sine(int which, int tick)
{
    return 3 * sin(2 * M_PI * (which ? 7 : 437) * tick / RATE);
}

/* A Hann window is 1.5 bins wide, so a sine of amplitude A on a bin gives A^2 / 2 / (1.5 bins). */
SCENARIO(a_narrow_line_keeps_its_height_among_crowded_bins)
{
    struct ds_trail *trail = record(sine, 0, 0);
    json_t *spectrum = ds_reduce_spectrum(trail, 0, TICKS);
    const json_t *densities = json_object_get(spectrum, "densities");
    size_t peak = 0;

    for (size_t i = 0; i < json_array_size(densities); i++) {
        if (json_real_value(json_array_get(densities, i)) >
            json_real_value(json_array_get(densities, peak)))
            peak = i;
    }
    assert_true(json_array_size(densities) <= 240);
    assert_near(json_real_value(json_object_get(spectrum, "resolution")), 0.25, 0);
    assert_near(json_real_value(json_array_get(json_object_get(spectrum, "frequencies"), peak)),
                437, 0);
    assert_relative(json_real_value(json_array_get(densities, peak)), sqrt(4.5 / (1.5 * 0.25)),
                    1e-9);
    json_decref(spectrum);
    ds_trail_destroy(trail);
}

SCENARIO(no_spectrum_is_made_across_a_gap)
{
    struct ds_trail *trail = record(sine, 3000, 5000);

    assert_true(json_is_null(ds_reduce_spectrum(trail, 1, TICKS)));
    assert_true(json_is_null(ds_reduce_spectrum(trail, 1, 10)));
    ds_trail_destroy(trail);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_peak_of_one_tick_survives_at_its_own_tick),
        cmocka_unit_test(lost_rows_break_the_line_and_leave_the_peak_beside_them),
        cmocka_unit_test(a_gap_between_two_frames_or_of_one_bad_value_is_kept),
        cmocka_unit_test(a_narrow_line_keeps_its_height_among_crowded_bins),
        cmocka_unit_test(no_spectrum_is_made_across_a_gap),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
