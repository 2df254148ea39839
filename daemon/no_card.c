#include "daemon/no_card.h"

#include <math.h>
#include <stdlib.h>

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static bool read_nothing(struct ds_daq *daq, double *values, uint64_t *saturated)
{
    (void)daq;
    (void)values;
    *saturated = 0;
    return false;
}

static bool write_nothing(struct ds_daq *daq, const struct ds_daq_command *command)
{
    (void)daq;
    (void)command;
    return false;
}

static void close_daq(struct ds_daq *daq)
{
    free(daq);
}

struct ds_daq *ds_no_card_open(const char *cause, struct ds_error *error)
{
    static const struct ds_daq_ops ops = {
        .read = read_nothing, .write = write_nothing, .close = close_daq};
    struct ds_daq *daq = malloc(sizeof *daq);

    if (!daq) {
        ds_error_set(error, "out of memory");
        return NULL;
    }

    *daq = (struct ds_daq){&ops, {daq->warning, 0}, .card = "no card"};
    ds_text_format(daq->warning, sizeof daq->warning, "the card is not open: %s", cause);
    for (size_t i = 0; i < DS_MAX_CHANNELS; i++)
        daq->found[i] = NAN;
    return daq;
}
