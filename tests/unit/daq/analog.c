/* Analogue channels: conversion, the checks at opening, and what a tick asks of the cards. */
#include <errno.h>
#include <fcntl.h>

#include "tests/unit/daq/lab.h"

#define VOLTS "range: 10 V, unit: V"
#define FREE_VOLTS VOLTS ", limit: 10 V, safe: {value: 0}"

SCENARIO(inputs_follow_their_data_sheets)
{
    lab_open(PLAIN_CARD "inputs:\n"
                        "  a: {channel: 0, range: 10 V, unit: m/s2, sensitivity: 100 mV/g}\n"
                        "  x: {channel: 3, range: {min: 0 V, max: 5 V}, unit: m, scale: -2 mm/V,\n"
                        "      offset: 2.5 V}\n");
    PLAIN[FAKE_AI].codes[0] = 2457; /* 0.6 of 4095: 2 V */
    PLAIN[FAKE_AI].codes[3] = 819;  /* 0.2 of 4095: 1 V */
    fake_forget();
    lab_read();

    assert_near(lab.values[0], 20 * 9.80665, 1e-9);
    assert_near(lab.values[1], 0.003, 1e-12);
    assert_int_equal(fake.events[1].chanspec, CR_PACK(3, 1, AREF_GROUND));
    assert_int_equal(lab.saturated, 0);
}

SCENARIO(a_saturated_input_reads_as_its_rail_and_is_flagged)
{
    lab_open(PLAIN_CARD "inputs: {a: {channel: 0, " VOLTS "}, b: {channel: 1, " VOLTS "},\n"
                        "         c: {channel: 2, " VOLTS "}, d: {type: digital, channel: 0}}");
    PLAIN[FAKE_AI].codes[1] = 4094;
    PLAIN[FAKE_AI].codes[2] = 4095;
    lab_read();

    assert_near(lab.values[0], -10, 1e-12);
    assert_near(lab.values[2], 10, 1e-12);
    assert_int_equal(lab.saturated, 5);
}

SCENARIO(outputs_reach_volts_milliamperes_and_jumpered_ranges)
{
    lab_open(PLAIN_CARD "outputs:\n"
                        "  x: {channel: 0, range: 10 V, unit: m, scale: 2 mm/V, offset: 1 V,\n"
                        "      limit: 10 mm, safe: hold}\n"
                        "  f: {channel: 1, electrical: current, range: {min: 4 mA, max: 20 mA},\n"
                        "      unit: N, sensitivity: 0.16 mA/N, offset: 4 mA, min: 0, max: 100 N,\n"
                        "      safe: hold}\n"
                        "  v: {channel: 2, range: {limit: 5 V, index: 3}, unit: V, limit: 5 V,\n"
                        "      safe: hold}\n");
    fake_forget();
    assert_true(lab_write((double[]){0.002, 20, 3}, false));

    assert_int_equal(PLAIN[FAKE_AO].codes[0], 2457);
    assert_int_equal(PLAIN[FAKE_AO].codes[1], 819);
    assert_int_equal(PLAIN[FAKE_AO].codes[2], 3276);
    assert_int_equal(CR_RANGE(fake.events[1].chanspec), 2);
    assert_int_equal(CR_RANGE(fake.events[2].chanspec), 3);
}

SCENARIO(a_value_beyond_the_range_stops_at_the_rail)
{
    lab_open(PLAIN_CARD "outputs: {a: {channel: 0, " FREE_VOLTS "}, b: {channel: 1, " FREE_VOLTS
                        "}}");
    assert_true(lab_write((double[]){1e308, -1e308}, false));

    assert_int_equal(PLAIN[FAKE_AO].codes[0], 4095);
    assert_int_equal(PLAIN[FAKE_AO].codes[1], 1);
}

SCENARIO(a_value_that_is_not_finite_never_reaches_the_converter)
{
    const double bad[] = {NAN, INFINITY, -INFINITY};

    lab_open(PLAIN_CARD "outputs: {a: {channel: 0, " FREE_VOLTS "}, b: {channel: 1, " FREE_VOLTS
                        "}}");
    for (size_t i = 0; i < DS_COUNT(bad); i++) {
        assert_true(lab_write((double[]){2, 2}, false));
        assert_false(lab_write((double[]){bad[i], -6}, false));

        assert_int_equal(PLAIN[FAKE_AO].codes[0], 2457);
        assert_int_equal(PLAIN[FAKE_AO].codes[1], 819);
        assert_string_equal(lab.daq->failure.what, "writing a to /dev/comedi1");
        assert_int_equal(lab.daq->failure.error_number, EDOM);
    }
}

SCENARIO(opening_writes_nothing_and_finds_the_outputs)
{
    PLAIN[FAKE_AO].codes[0] = 2457;
    lab_open(PLAIN_CARD "outputs:\n"
                        "  written: {channel: 0, range: 10 V, unit: m, scale: 2 mm/V,\n"
                        "            limit: 10 mm, safe: hold}\n"
                        "  fresh: {channel: 1, " FREE_VOLTS "}\n");

    assert_int_equal(fake_changes(), 0);
    assert_near(lab.daq->found[0], 0.004, 1e-12);
    assert_true(isnan(lab.daq->found[1])); /* code 0 from a driver just loaded is not -10 V */
    assert_true(fcntl(fake.cards[1].file, F_GETFD) & FD_CLOEXEC);
}

SCENARIO(only_requested_and_driven_channels_are_touched)
{
    lab_load(BOTH_CARDS "inputs: {a: {device: ni, channel: 0, " VOLTS "},\n"
                        "         b: {device: plain, channel: 5, " VOLTS "}}\n"
                        "outputs: {u: {device: plain, channel: 0, " FREE_VOLTS "},\n"
                        "          v: {device: plain, channel: 1, " FREE_VOLTS "},\n"
                        "          w: {device: plain, channel: 2, " FREE_VOLTS "}}\n");
    lab.request.inputs = (struct ds_channels){1, {{.name = "b"}}};
    lab.request.outputs = (struct ds_channels){2, {{.name = "w"}, {.name = "u"}}};
    fake.cards[0].driver = NULL;
    PLAIN[FAKE_AI].codes[5] = 2457;
    require(lab_try_request());

    assert_near(lab_read(), 2, 1e-12);
    assert_true(
        lab.daq->ops->write(lab.daq, &(struct ds_daq_command){(double[]){2, NAN}, .driven = 1}));
    assert_int_equal(PLAIN[FAKE_AO].codes[2], 2457);
    assert_int_equal(fake_changes(), 1);
}

static void open_both_cards(void)
{
    lab_open(BOTH_CARDS "inputs: {a: {device: ni, channel: 0, " VOLTS "},\n"
                        "         b: {device: plain, channel: 0, " VOLTS "},\n"
                        "         c: {device: ni, channel: 1, " VOLTS "}}\n"
                        "outputs: {u: {device: plain, channel: 0, " FREE_VOLTS "},\n"
                        "          v: {device: plain, channel: 1, " FREE_VOLTS "},\n"
                        "          w: {device: plain, channel: 2, " FREE_VOLTS "},\n"
                        "          z: {device: ni, channel: 0, " FREE_VOLTS "}}\n"
                        "enable: {device: ni, channel: 0, active: high}\n");
    fake_forget();
}

SCENARIO(a_tick_makes_one_call_a_direction_to_each_card)
{
    open_both_cards();
    NI[FAKE_AI].codes[0] = 13107;
    PLAIN[FAKE_AI].codes[0] = 2457;
    NI[FAKE_AI].codes[1] = 52428;
    lab_read();
    assert_true(lab_write((double[]){1, 2, 3, 4}, true));

    assert_near(lab.values[0], -6, 1e-12);
    assert_near(lab.values[1], 2, 1e-12);
    assert_near(lab.values[2], 6, 1e-12);
    assert_int_equal(fake.cards[0].calls, 2);
    assert_int_equal(fake.cards[1].calls, 2);
    assert_int_equal(fake.events[fake.event_count - 1].subdevice, FAKE_DIO);
    assert_string_equal(lab.daq->card,
                        "pci-6221 (ni_pcimio) at /dev/comedi0, plain-12 (plain) at /dev/comedi1");
}

SCENARIO(outputs_behind_a_failed_one_still_get_their_values)
{
    open_both_cards();
    PLAIN[FAKE_AO].write_error[1] = ETIMEDOUT;
    assert_false(lab_write((double[]){2, 2, -6, 6}, false));

    assert_int_equal(PLAIN[FAKE_AO].codes[0], 2457);
    assert_int_equal(PLAIN[FAKE_AO].codes[2], 819);
    assert_int_equal(NI[FAKE_AO].codes[0], 52428);
    assert_string_equal(lab.daq->failure.what, "writing v to /dev/comedi1");
    assert_int_equal(lab.daq->failure.error_number, ETIMEDOUT);
}

SCENARIO(the_enable_line_falls_but_does_not_rise_past_a_failed_output)
{
    for (int card = 0; card < 2; card++) {
        int *fault = &fake.cards[card].at[FAKE_AO].write_error[0];
        const double values[4] = {0};

        open_both_cards();
        *fault = EIO;
        assert_false(lab_write(values, true));
        assert_false(fake_level(&NI[FAKE_DIO], 0));

        *fault = 0;
        assert_true(lab_write(values, true));
        *fault = EIO;
        assert_false(lab_write(values, true));
        assert_true(fake_level(&NI[FAKE_DIO], 0));
        assert_false(lab_write(values, false));
        assert_false(fake_level(&NI[FAKE_DIO], 0));
        *fault = 0;
    }
}

SCENARIO(an_unplugged_card_fails_and_the_other_goes_on)
{
    open_both_cards();
    fake.cards[0].unplugged = true;
    PLAIN[FAKE_AI].codes[0] = 2457;

    assert_false(lab.daq->ops->read(lab.daq, lab.values, &lab.saturated));
    assert_string_equal(lab.daq->failure.what, "reading /dev/comedi0");
    assert_int_equal(lab.daq->failure.error_number, ENODEV);
    assert_near(lab.values[1], 2, 1e-12);

    assert_false(lab_write((double[]){2, 0, 0, 0}, false));
    assert_int_equal(PLAIN[FAKE_AO].codes[0], 2457);
}

SCENARIO(settling_selects_waits_and_converts)
{
    lab_open(PLAIN_CARD "inputs: {a: {channel: 4, " VOLTS ", settling: 2.5 us},\n"
                        "         b: {channel: 5, " VOLTS ", settling: 99 us}}");
    fake_forget();
    lab_read();

    assert_int_equal(fake.event_count, 6);
    assert_int_equal(fake.events[0].chanspec, 4);
    assert_int_equal(fake.events[0].count, 0);
    assert_int_equal(fake.events[1].kind, INSN_WAIT);
    assert_int_equal(fake.events[1].datum, 3000);
    assert_int_equal(fake.events[2].count, 1);
    assert_int_equal(fake.events[4].datum, 99000);
}

SCENARIO(settling_must_fit_in_a_tick)
{
    lab_load(PLAIN_CARD "inputs: {a: {channel: 4, " VOLTS ", settling: 30 us}}");
    lab.request.period = 20e-6;

    assert_false(lab_try_request());
    assert_contains(lab.error.message, "settle for 30 us in all, but a tick lasts 20 us");
}

SCENARIO(what_the_card_lacks_is_refused_with_what_it_offers)
{
    lab_refuse(NI_CARD "inputs: {a: {channel: 0, range: 2 V, unit: V}}\n"
                       "enable: {channel: 0, active: low}",
               "a on /dev/comedi0: there is no range of -2 to 2 V; the card offers -10 to 10 V "
               "(index 0), -5 to 5 V (index 1), -1 to 1 V (index 2), -0.2 to 0.2 V (index 3)");
    lab_refuse(NI_CARD "inputs: {a: {channel: 0, range: {limit: 10 V, index: 1}, unit: V}}",
               "no range of -10 to 10 V at that index");
    lab_refuse(PLAIN_CARD "outputs: {a: {channel: 0, range: 1 V, unit: V, limit: 1, safe: hold}}",
               "one set by jumpers or a reference (index 3)");
    lab_refuse(PLAIN_CARD "inputs: {a: {channel: 0, reference: differential, " VOLTS "}}",
               "no reference differential; the card offers ground");
    lab_refuse(NI_CARD "inputs: {a: {channel: 9, reference: differential, " VOLTS "}}",
               "minus side of a differential pair; give channel 1");
    lab_refuse(NI_CARD "inputs: {a: {channel: 16, " VOLTS "}}", "has channels 0 to 15");
    lab_refuse(NI_CARD "inputs: {a: {type: digital, subdevice: 0, channel: 0}}",
               "subdevice 0 has no digital inputs; these have: 2, 7");
    NI[FAKE_AO].type = COMEDI_SUBD_UNUSED;
    lab_refuse(NI_CARD "outputs: {a: {channel: 0, " FREE_VOLTS "}}",
               "the pci-6221 has no analogue outputs");
}

SCENARIO(limits_must_fit_the_range)
{
    lab_refuse(NI_CARD "outputs: {x: {channel: 0, range: 10 V, unit: m, scale: -2 mm/V,\n"
                       "              min: -21 mm, max: 5 mm, safe: hold}}",
               "its limits need -2.5 to 10.5 V, but its range gives -10.0000 to 10.0000 V");
}

SCENARIO(a_missing_or_different_card_is_refused)
{
    lab_refuse("format: 1\ndevices: {card: {path: /dev/comedi1, board: pci-6221}}\n"
               "inputs: {a: {channel: 0, " VOLTS "}}",
               "/dev/comedi1 is a plain-12, but the bench file expects a pci-6221");
    fake.cards[0].driver = NULL;
    lab_refuse(NI_CARD "inputs: {a: {channel: 0, " VOLTS "}}",
               "cannot open /dev/comedi0: No such file or directory; check that the card");
}

SCENARIO(two_outputs_cannot_share_a_channel)
{
    lab_refuse(NI_CARD "outputs: {a: {channel: 0, " FREE_VOLTS "},\n"
                       "          b: {subdevice: 1, channel: 0, " FREE_VOLTS "}}",
               "b on /dev/comedi0: a has this channel already");
}

SCENARIO(locking_is_optional_and_another_programs_lock_is_named)
{
    lab_open("format: 1\ndevices: {card: {path: /dev/comedi0, lock: false}}\n"
             "inputs: {a: {channel: 0, " VOLTS "}}");
    assert_false(NI[FAKE_AI].flags & SDF_LOCKED);

    lab_open(NI_CARD "inputs: {a: {channel: 0, " VOLTS "}, b: {channel: 1, " VOLTS "}}");
    assert_true(NI[FAKE_AI].flags & SDF_LOCKED);
    assert_false(NI[FAKE_AO].flags & SDF_LOCKED);

    NI[FAKE_AO].flags |= SDF_LOCKED;
    lab_refuse(NI_CARD "outputs: {a: {channel: 0, " FREE_VOLTS "}}",
               "another program is using subdevice 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAB_TEST(inputs_follow_their_data_sheets),
        LAB_TEST(a_saturated_input_reads_as_its_rail_and_is_flagged),
        LAB_TEST(outputs_reach_volts_milliamperes_and_jumpered_ranges),
        LAB_TEST(a_value_beyond_the_range_stops_at_the_rail),
        LAB_TEST(a_value_that_is_not_finite_never_reaches_the_converter),
        LAB_TEST(opening_writes_nothing_and_finds_the_outputs),
        LAB_TEST(only_requested_and_driven_channels_are_touched),
        LAB_TEST(a_tick_makes_one_call_a_direction_to_each_card),
        LAB_TEST(outputs_behind_a_failed_one_still_get_their_values),
        LAB_TEST(the_enable_line_falls_but_does_not_rise_past_a_failed_output),
        LAB_TEST(an_unplugged_card_fails_and_the_other_goes_on),
        LAB_TEST(settling_selects_waits_and_converts),
        LAB_TEST(settling_must_fit_in_a_tick),
        LAB_TEST(what_the_card_lacks_is_refused_with_what_it_offers),
        LAB_TEST(limits_must_fit_the_range),
        LAB_TEST(a_missing_or_different_card_is_refused),
        LAB_TEST(two_outputs_cannot_share_a_channel),
        LAB_TEST(locking_is_optional_and_another_programs_lock_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
