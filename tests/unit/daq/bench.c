/* Reading bench files. */
#include "tests/unit/daq/lab.h"

#define HEAD "format: 1\ndevices: {card: /dev/comedi0}\n"
#define INPUT(keys) HEAD "inputs: {a: {channel: 0, " keys "}}"
#define OUTPUT(keys) HEAD "outputs: {a: {channel: 0, " keys "}}"

/* The file has just this one problem. */
static void refuse(const char *text, const char *message)
{
    struct ds_problems problems = {0};

    assert_null(ds_bench_parse(text, "bench.yaml", &problems));
    require(problems.count > 0);
    assert_contains(ds_problem_text(&problems.items[problems.count - 1]).text, message);
    assert_int_equal(problems.count, 1);
    ds_problems_clear(&problems);
}

SCENARIO(the_shipped_bench_has_the_hybrid_arms_channels)
{
    static const char *const inputs[][2] = {
        {"force", "N"}, {"position", "m"}, {"acceleration", "m/s2"}, {"angle", "rad"}};
    struct ds_problems problems = {0};
    struct ds_bench *bench = ds_bench_read(lab_source("conf/benches/ni-pci-6221.yaml"), &problems);

    require(bench);
    assert_int_equal(ds_bench_inputs(bench)->count, DS_COUNT(inputs));
    for (size_t i = 0; i < DS_COUNT(inputs); i++) {
        assert_string_equal(ds_bench_inputs(bench)->at[i].name, inputs[i][0]);
        assert_string_equal(ds_unit_text(ds_bench_inputs(bench)->at[i].unit).text, inputs[i][1]);
    }

    const struct ds_limits *limits = ds_bench_limits(bench, 0);

    assert_string_equal(ds_bench_outputs(bench)->at[0].name, "drive");
    assert_near(limits->min, -0.025, 0);
    assert_near(limits->slew, 2, 0);
    assert_near(limits->safe_slew, 0.02, 0);
    assert_contains(ds_bench_text(bench), "NEVER TRIED ON THE CARD");
    ds_bench_destroy(bench);
}

SCENARIO(every_problem_is_reported_with_its_line)
{
    static const char *const expected[] = {
        "bench.yaml:4: inputs.a.chanel = 1: unknown key; did you mean channel?",
        "bench.yaml:5: inputs.b.sensitivity = 2 mm/V: wrong dimension",
        "bench.yaml:7: outputs.u.safe: missing",
        "bench.yaml:8: enable.active: missing; give one of high, low",
    };
    struct ds_problems problems = {0};

    assert_null(ds_bench_parse(HEAD "inputs:\n"
                                    "  a: {channel: 0, chanel: 1, range: 10 V, unit: V}\n"
                                    "  b: {channel: 1, range: 10 V, unit: m, sensitivity: 2 mm/V}\n"
                                    "outputs:\n"
                                    "  u: {channel: 0, range: 10 V, unit: V, limit: 5 V}\n"
                                    "enable: {channel: 0}\n",
                               "bench.yaml", &problems));
    assert_int_equal(problems.count, DS_COUNT(expected));
    for (size_t i = 0; i < DS_COUNT(expected); i++)
        assert_contains(ds_problem_text(&problems.items[i]).text, expected[i]);
    ds_problems_clear(&problems);
}

SCENARIO(a_gain_is_needed_once_and_not_zero)
{
    refuse(INPUT("range: 10 V, unit: N"), "give sensitivity or scale");
    refuse(INPUT("type: counter, unit: rad"), "as in sensitivity: 4000 /rev");
    refuse(INPUT("range: 10 V, unit: N, scale: 1 N/V, sensitivity: 1 V/N"), "give either this or");
    refuse(INPUT("range: 10 V, unit: N, scale: 0 N/V"), "must not be zero");
    refuse(INPUT("range: 10 V, unit: N, sensitivity: 0 V/N"), "must not be zero");
    refuse(INPUT("range: 10 V, unit: mm, scale: 2 mm/V"), "write m");
}

SCENARIO(a_range_is_needed_in_one_form)
{
    refuse(INPUT("unit: V"), "give the converter's range");
    refuse(INPUT("unit: V, range: {max: 10 V}"), "give the converter's range");
    refuse(INPUT("unit: V, range: {min: 5 V, max: 0 V}"), "give the converter's range");
    refuse(INPUT("unit: V, range: {limit: 10 V, min: 0 V}"), "give the converter's range");
    refuse(INPUT("unit: V, range: [-10, 10]"), "not this list");
    refuse(INPUT("unit: V, range: 20 mA"), "wrong dimension");
}

SCENARIO(keys_must_suit_the_type)
{
    refuse(INPUT("type: analogue, unit: V, range: 10 V"), "did you mean analog?");
    refuse(OUTPUT("type: counter"), "one of analog, digital");
    refuse(INPUT("type: digital, range: 5 V"), "unknown key");
    refuse(INPUT("unit: V, range: 10 V, settling: 100 us"), "out of range");
    refuse(OUTPUT("type: digital, safe: {value: 0.5}"), "a digital output is 0 or 1");
    refuse(OUTPUT("type: digital, slew: 1, safe: hold"), "a digital output is 0 or 1");
    refuse(INPUT("type: counter, unit: 1, encoder: {a: 8, b: 8}"), "a PFI line each");
    refuse(HEAD "inputs: {a: {type: counter, channel: 1, unit: 1, encoder: {a: 8, b: 10}}}",
           "counts on channel 0");
    refuse(HEAD "inputs: {a: 3}", "expected keys with values");
}

SCENARIO(devices_are_named_once_and_by_full_path)
{
    refuse("format: 1", "name the card");
    refuse("format: 2\nnew: thing", "reads only format 1");
    refuse("format: 1\ndevices: {a: comedi0}", "starts with /");
    refuse("format: 1\ndevices: {a: /dev/comedi0, b: /dev/comedi0}", "is the path of a too");
    refuse(INPUT("type: digital, device: other"), "no such device; give one of card");
    refuse("format: 1\ndevices: {a: /dev/comedi0, b: /dev/comedi1}\n"
           "enable: {channel: 0, active: low}",
           "enable.device: missing; give one of a, b");
}

SCENARIO(an_output_has_its_channel_to_itself)
{
    refuse(OUTPUT("type: digital, safe: hold") "\nenable: {channel: 0, active: low}",
           "a has this channel already");
    refuse(INPUT("type: digital, subdevice: 2") "\nenable: {subdevice: 2, channel: 0, active: low}",
           "a has this channel already");
}

SCENARIO(a_safety_line_states_its_level_and_has_its_channel_to_itself)
{
    refuse(HEAD "stops: {door: {channel: 1}}", "stops.door.closed: missing; give one of high, low");
    refuse(HEAD "brake: {channel: 1, delay: 0.1 s}", "brake.released: missing");
    refuse(HEAD "brake: {channel: 1, released: high}", "brake.delay: missing");
    refuse(HEAD "brake: {channel: 1, released: high, delay: 2 s}", "out of range");
    refuse(HEAD "heartbeat: {channel: 1, period: 0 s}", "heartbeat.period");
    refuse(HEAD "stops: {a: {channel: 1, closed: high}, b: {channel: 1, closed: high}}",
           "a has this channel already");
    refuse(HEAD "stops: {a: {subdevice: 2, channel: 1, closed: high}}\n"
                "heartbeat: {subdevice: 2, channel: 1}",
           "a has this channel already");
    refuse(HEAD "enable: {channel: 1, active: high}\nbrake: {channel: 1, released: high, delay: 0}",
           "enable has this channel already");
}

SCENARIO(too_many_channels_are_refused)
{
    char text[8192] = HEAD "inputs:\n";

    for (int i = 0; i <= DS_MAX_CHANNELS; i++)
        ds_text_append(text, sizeof text, "  d%d: {type: digital, channel: %d}\n", i, i);
    refuse(text, "at most 64 inputs");
}

static void list_keys(void *context, struct ds_reference_entry entry)
{
    for (const struct ds_param *param = entry.table; param->name; param++)
        ds_text_append(context, 8192, " %s.%s ", entry.path, param->name);
}

SCENARIO(the_reference_covers_every_section)
{
    char keys[8192] = "";

    ds_bench_reference(&(struct ds_reference){list_keys, keys});
    assert_contains(keys, " devices.NAME.calibration ");
    assert_contains(keys, " inputs.NAME.encoder.mode ");
    assert_contains(keys, " outputs.NAME.safe.slew ");
    assert_contains(keys, " enable.active ");
    assert_contains(keys, " stops.NAME.closed ");
    assert_contains(keys, " brake.delay ");
    assert_contains(keys, " heartbeat.period ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shipped_bench_has_the_hybrid_arms_channels),
        cmocka_unit_test(every_problem_is_reported_with_its_line),
        cmocka_unit_test(a_gain_is_needed_once_and_not_zero),
        cmocka_unit_test(a_range_is_needed_in_one_form),
        cmocka_unit_test(keys_must_suit_the_type),
        cmocka_unit_test(devices_are_named_once_and_by_full_path),
        cmocka_unit_test(an_output_has_its_channel_to_itself),
        cmocka_unit_test(a_safety_line_states_its_level_and_has_its_channel_to_itself),
        cmocka_unit_test(too_many_channels_are_refused),
        cmocka_unit_test(the_reference_covers_every_section),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
