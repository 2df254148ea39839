/* Stop lines, the brake and the heartbeat; cards that fail, come back or are taken. */
#include <errno.h>
#include <time.h>

#include "tests/unit/daq/lab.h"

#define TORQUE "range: 10 V, unit: N m, scale: 1 N m/V, limit: 10 N m, safe: {value: 0}"
#define ENCODER "inputs: {n: {type: counter, channel: 0, unit: 1, encoder: {a: 8, b: 10}}}\n"

enum line {
    ENABLE,
    BRAKE,
    HEARTBEAT
};

static const char one_card[] = NI_CARD "outputs: {u: {channel: 0, " TORQUE "}}\n"
                                       "enable: {channel: 0, active: high}\n"
                                       "brake: {channel: 1, released: high, delay: 30 ms}\n"
                                       "heartbeat: {channel: 2, period: 10 ms}\n";

/* The brake is on the card that a tick would otherwise write last. */
static const char two_cards[] =
    BOTH_CARDS "outputs: {u: {device: ni, channel: 0, " TORQUE "},\n"
               "          v: {device: plain, channel: 0, " TORQUE "}}\n"
               "enable: {device: plain, channel: 0, active: high}\n"
               "brake: {device: plain, channel: 1, released: high, delay: 0 s}\n";

static bool write_all(double torque, bool on)
{
    fake_forget();
    return lab.daq->ops->write(lab.daq,
                               &(struct ds_daq_command){(double[]){torque, torque}, UINT64_MAX,
                                                        .enable = on, .brake_off = on});
}

/* The place in the journal of the first such write. */
static size_t when(unsigned subdevice, unsigned channel, lsampl_t code)
{
    for (size_t i = 0; i < fake.event_count; i++) {
        const struct fake_event *event = &fake.events[i];

        if (event->kind == INSN_WRITE && event->subdevice == subdevice &&
            CR_CHAN(event->chanspec) == channel && event->datum == code)
            return i;
    }
    fail_msg("subdevice %u, channel %u never got %u", subdevice, channel, code);
    return 0;
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void leave_running(void)
{
    NI[FAKE_DIO].outputs = 0x07;
    NI[FAKE_DIO].latch = 0x07;
    NI[FAKE_AO].codes[0] = 60000;
}

SCENARIO(a_stop_line_is_open_unless_it_shows_its_closed_level)
{
    lab_open(NI_CARD
             "stops: {button: {channel: 4, closed: high}, door: {channel: 5, closed: low}}");

    NI[FAKE_DIO].outside = 0x10;
    lab_read();
    assert_null(lab.daq->open_stop);

    NI[FAKE_DIO].outside = 0x30;
    lab_read();
    assert_string_equal(lab.daq->open_stop, "door");

    NI[FAKE_DIO].outside = 0x00;
    fake_forget();
    lab_read();
    assert_string_equal(lab.daq->open_stop, "button");
    assert_int_equal(fake.cards[0].calls, 1);

    NI[FAKE_DIO].outside = 0x10;
    lab_read();
    assert_null(lab.daq->open_stop);
}

SCENARIO(a_stop_line_never_reads_the_cards_own_latch)
{
    NI[FAKE_DIO].outputs = NI[FAKE_DIO].latch = 0x10; /* left so by another program */
    lab_open(NI_CARD "stops: {button: {channel: 4, closed: high}}");
    lab_read();
    assert_string_equal(lab.daq->open_stop, "button");

    lab_refuse(NI_CARD "stops: {button: {channel: 4, closed: high}}\nheartbeat: {channel: 4}",
               "button has this channel already");

    lab_load(PLAIN_CARD "stops: {button: {channel: 4, closed: high}}\nheartbeat: {channel: 0}");
    assert_false(lab_try_request());
    assert_contains(lab.error.message, "button on /dev/comedi1: this card sets directions");
}

SCENARIO(the_brake_lifts_last_and_is_set_first)
{
    lab_open(two_cards);

    assert_true(write_all(10, true));
    assert_true(when(FAKE_AO, 0, 4095) < when(FAKE_DIO, ENABLE, 1));
    assert_int_equal(when(FAKE_DIO, BRAKE, 1), fake.event_count - 1);

    assert_true(write_all(10, true));
    assert_int_equal(fake.cards[0].calls + fake.cards[1].calls, 2);
    assert_int_equal(PLAIN[FAKE_DIO].latch, 0x03);

    assert_true(write_all(0, false));
    assert_int_equal(when(FAKE_DIO, BRAKE, 0), 0);
    assert_int_equal(when(FAKE_DIO, ENABLE, 0), fake.event_count - 1);
    assert_int_equal(PLAIN[FAKE_DIO].latch, 0);
}

SCENARIO(the_brake_does_not_lift_over_a_failed_write)
{
    lab_open(two_cards);
    PLAIN[FAKE_DIO].write_error[ENABLE] = EIO;

    assert_false(write_all(1, true));
    assert_int_equal(PLAIN[FAKE_DIO].driven_high, 0);
}

SCENARIO(a_brake_that_fails_is_reported_and_tried_again_and_holds_nothing_else_up)
{
    lab_open(one_card);
    assert_true(write_all(10, true));

    NI[FAKE_DIO].write_error[BRAKE] = EIO;
    assert_false(write_all(0, false));
    assert_string_equal(lab.daq->failure.what, "writing brake to /dev/comedi0");
    assert_int_equal(NI[FAKE_AO].codes[0], 32768);
    assert_false(fake_level(&NI[FAKE_DIO], ENABLE));

    NI[FAKE_DIO].write_error[BRAKE] = 0;
    assert_true(write_all(0, false));
    assert_int_equal(when(FAKE_DIO, BRAKE, 0), 0);
}

SCENARIO(the_heartbeat_follows_the_command_and_needs_two_ticks)
{
    lab_open(one_card);
    assert_near(lab.daq->heartbeat_period, 0.01, 0);
    assert_near(lab.daq->brake_delay, 0.03, 0);
    for (int tick = 0; tick < 4; tick++) {
        assert_true(lab.daq->ops->write(lab.daq, &(struct ds_daq_command){.heartbeat = tick & 1}));
        assert_int_equal(NI[FAKE_DIO].latch, (tick & 1) << HEARTBEAT);
    }

    lab_open(NI_CARD "heartbeat: {channel: 2, period: 2 ms}");
    lab_refuse(NI_CARD "heartbeat: {channel: 2, period: 1 ms}", "raise loop.rate to 2000 Hz");
}

SCENARIO(opening_sets_the_brake_and_lets_it_grip_before_the_drive_goes_off)
{
    double began = now();

    leave_running();
    lab_open(one_card);

    assert_true(now() - began >= 0.03);
    assert_true(when(FAKE_DIO, BRAKE, 0) < when(FAKE_DIO, ENABLE, 0));
    assert_int_equal(NI[FAKE_DIO].latch, 0);
    assert_int_equal(NI[FAKE_AO].codes[0], 60000);
}

SCENARIO(opening_switches_the_drive_off_even_if_the_brake_fails)
{
    leave_running();
    NI[FAKE_DIO].write_error[BRAKE] = EIO;
    lab_load(one_card);

    assert_false(lab_try_request());
    assert_contains(lab.error.message, "brake on /dev/comedi0");
    assert_false(fake_level(&NI[FAKE_DIO], ENABLE));
}

SCENARIO(making_safe_lets_the_brake_grip_before_the_torque_goes)
{
    double began = now();

    leave_running();
    lab_load(one_card);
    assert_true(ds_comedi_make_safe(lab.bench, &lab.error));

    assert_true(now() - began >= 0.03);
    assert_int_equal(when(FAKE_DIO, BRAKE, 0), 0);
    assert_true(when(FAKE_AO, 0, 32768) < when(FAKE_DIO, ENABLE, 0));
    assert_int_equal(NI[FAKE_DIO].latch, 0);
}

SCENARIO(making_safe_does_not_drive_a_position_against_the_brake)
{
    leave_running();
    lab_load(NI_CARD
             "outputs: {x: {channel: 0, range: 10 V, unit: m, scale: 1 mm/V, limit: 10 mm,\n"
             "              safe: {value: 0 mm, slew: 100 m/s}}}\n"
             "enable: {channel: 0, active: high}\n"
             "brake: {channel: 1, released: high, delay: 0 s}\n");
    assert_true(ds_comedi_make_safe(lab.bench, &lab.error));

    assert_true(when(FAKE_DIO, BRAKE, 0) < when(FAKE_DIO, ENABLE, 0));
    assert_true(when(FAKE_DIO, ENABLE, 0) < when(FAKE_AO, 0, 32768));
}

SCENARIO(an_unplugged_card_leaves_the_other_working_and_opens_again)
{
    lab_open(two_cards);
    assert_true(write_all(10, true));

    fake.cards[0].unplugged = true;
    assert_false(write_all(0, false));
    assert_int_equal(lab.daq->failure.error_number, ENODEV);
    assert_int_equal(PLAIN[FAKE_AO].codes[0], 2048);
    assert_int_equal(PLAIN[FAKE_DIO].latch, 0);

    lab_load(two_cards);
    assert_false(lab_try_request());
    assert_contains(lab.error.message, "check that the card is fitted");
    assert_false(ds_comedi_is_unfit(&lab.request));

    fake_reset();
    assert_true(lab_try_request());
    assert_true(write_all(-10, true));
    assert_int_equal(NI[FAKE_AO].codes[0], 1);
}

SCENARIO(a_card_has_one_daemon_whatever_the_subdevices_and_locks)
{
    lab_open("format: 1\ndevices: {card: {path: /dev/comedi0, lock: false}}\n"
             "inputs: {a: {channel: 0, range: 10 V, unit: V}}");

    struct ds_daq *first = lab.daq;

    lab.daq = NULL;
    leave_running();
    lab_refuse(one_card, "another dynsubd is using /dev/comedi0");
    assert_false(ds_comedi_is_unfit(&lab.request));
    assert_false(ds_comedi_make_safe(lab.bench, &lab.error));
    assert_contains(lab.error.message, "another dynsubd is using /dev/comedi0");
    assert_int_equal(fake_changes(), 0);

    first->ops->close(first);
    assert_true(lab_try_request());
}

SCENARIO(a_bench_that_does_not_fit_is_told_from_a_card_that_is_busy)
{
    lab_refuse(NI_CARD "inputs: {a: {channel: 16, range: 10 V, unit: V}}", "no channel 16");
    assert_true(ds_comedi_is_unfit(&lab.request));
    lab_refuse("format: 1\ndevices: {card: {path: /dev/comedi0, board: pci-6259}}\n" ENCODER,
               "expects a pci-6259");
    assert_true(ds_comedi_is_unfit(&lab.request));

    NI[FAKE_COUNTER].flags |= SDF_LOCKED;
    lab_refuse(NI_CARD ENCODER, "another program is using subdevice 11");
    assert_false(ds_comedi_is_unfit(&lab.request));
}

static void reopen(const char *bench)
{
    static struct ds_counts counts;

    ds_comedi_keep_counts(lab.daq, &counts);
    lab_open(bench);
    ds_comedi_resume_counts(lab.daq, &counts);
}

SCENARIO(a_counter_keeps_its_zero_from_one_opening_to_the_next)
{
    static const char plain[] = PLAIN_CARD "inputs: {n: {type: counter, channel: 0, unit: 1}}";

    NI[FAKE_COUNTER].codes[0] = 50;
    lab_open(NI_CARD ENCODER);
    NI[FAKE_COUNTER].codes[0] -= 300;
    assert_near(lab_read(), -300, 0);

    NI[FAKE_COUNTER].codes[0] -= 7; /* while nothing reads it */
    reopen(NI_CARD ENCODER);
    assert_near(lab_read(), -307, 0);
    assert_string_equal(lab.daq->warning, "");

    PLAIN[FAKE_COUNTER].codes[0] = 0xfffffe;
    reopen(plain);
    assert_near(lab_read(), 0, 0);
    PLAIN[FAKE_COUNTER].codes[0] = 3;
    reopen(plain);
    assert_near(lab_read(), 5, 0);
}

SCENARIO(a_counter_that_may_have_lost_its_zero_says_so)
{
    lab_open(NI_CARD ENCODER);
    NI[FAKE_COUNTER].codes[0] = 300;
    lab_read();
    fake.cards[0].unplugged = true;
    assert_false(lab.daq->ops->read(lab.daq, lab.values, &lab.saturated));

    fake_reset();
    reopen(NI_CARD ENCODER);
    assert_near(lab_read(), 0, 0);
    assert_contains(lab.daq->warning, "n counts from zero again, since a card failed");

    reopen(NI_CARD "inputs: {n: {type: counter, channel: 0, unit: 1, encoder: {a: 10, b: 8}}}");
    assert_contains(lab.daq->warning, "its encoder has changed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAB_TEST(a_stop_line_is_open_unless_it_shows_its_closed_level),
        LAB_TEST(a_stop_line_never_reads_the_cards_own_latch),
        LAB_TEST(the_brake_lifts_last_and_is_set_first),
        LAB_TEST(the_brake_does_not_lift_over_a_failed_write),
        LAB_TEST(a_brake_that_fails_is_reported_and_tried_again_and_holds_nothing_else_up),
        LAB_TEST(the_heartbeat_follows_the_command_and_needs_two_ticks),
        LAB_TEST(opening_sets_the_brake_and_lets_it_grip_before_the_drive_goes_off),
        LAB_TEST(opening_switches_the_drive_off_even_if_the_brake_fails),
        LAB_TEST(making_safe_lets_the_brake_grip_before_the_torque_goes),
        LAB_TEST(making_safe_does_not_drive_a_position_against_the_brake),
        LAB_TEST(an_unplugged_card_leaves_the_other_working_and_opens_again),
        LAB_TEST(a_card_has_one_daemon_whatever_the_subdevices_and_locks),
        LAB_TEST(a_bench_that_does_not_fit_is_told_from_a_card_that_is_busy),
        LAB_TEST(a_counter_keeps_its_zero_from_one_opening_to_the_next),
        LAB_TEST(a_counter_that_may_have_lost_its_zero_says_so),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
