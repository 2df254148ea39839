#include "procedure/tape.h"

#include <math.h>

static bool play(struct ds_daq *daq, double *values, uint64_t *saturated)
{
    const struct ds_tape *tape = (struct ds_tape *)daq;

    memcpy(values, tape->readings, tape->input_count * sizeof *values);
    *saturated = tape->mishap.saturated;
    daq->open_stop = tape->mishap.stop_open ? "one of the bench's" : NULL;
    return !tape->mishap.read_fails;
}

static bool discard(struct ds_daq *daq, const struct ds_daq_command *command)
{
    (void)command;
    return !((struct ds_tape *)daq)->mishap.write_fails;
}

static void do_nothing(struct ds_daq *daq)
{
    (void)daq;
}

void ds_tape_init(struct ds_tape *tape, size_t input_count, bool simulated)
{
    static const struct ds_daq_ops card = {.read = play, .write = discard, .close = do_nothing};
    static const struct ds_daq_ops rig = {
        .read = play, .write = discard, .rewind = do_nothing, .close = do_nothing};

    *tape = (struct ds_tape){.daq = {.ops = simulated ? &rig : &card, .failure.what = "the card"},
                             .input_count = input_count};
}

bool ds_same_bits(double a, double b)
{
    uint64_t bits[2];

    memcpy(&bits[0], &a, sizeof a);
    memcpy(&bits[1], &b, sizeof b);
    return bits[0] == bits[1];
}

/*
 * The readings that round to the signal form an interval around the exact sum. So if it holds a
 * double at all, it holds the rounded sum or a neighbour. The signal itself is for a negative zero.
 */
double ds_tape_reading(double signal, double zero)
{
    double sum = signal + zero;

    if (ds_same_bits(sum - zero, signal))
        return sum;

    const double others[] = {signal, nextafter(sum, -INFINITY), nextafter(sum, INFINITY)};

    for (size_t i = 0; i < DS_COUNT(others); i++) {
        if (ds_same_bits(others[i] - zero, signal))
            return others[i];
    }
    return sum;
}
