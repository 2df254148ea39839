#include "ctl/report/spectra.h"

#include <math.h>

#define MAX_VALUES ((size_t)1 << 20) /* in the segments of all signals together */
#define USUAL_LONGEST 65536

size_t ds_spectra_longest(size_t signal_count)
{
    return MAX_VALUES / (signal_count ? signal_count : 1);
}

size_t ds_spectra_length(uint64_t rows, size_t signal_count)
{
    size_t length = DS_SPECTRA_LEAST_ROWS;

    while (12 * length <= rows && length < USUAL_LONGEST &&
           2 * length <= ds_spectra_longest(signal_count))
        length *= 2;
    return length;
}

bool ds_spectra_begin(struct ds_spectra *spectra, struct ds_error *error)
{
    double rate = spectra->info->rate / spectra->info->decimation;

    spectra->low = rate / (double)spectra->length;
    spectra->high = rate / 2;
    spectra->welch = ds_welch_create(
        (struct ds_welch_shape){spectra->choice.count, spectra->has_input, spectra->length, rate},
        error);
    return spectra->welch;
}

void ds_spectra_free(struct ds_spectra *spectra)
{
    if (spectra->welch)
        ds_welch_destroy(spectra->welch);
    spectra->welch = NULL;
}

void ds_spectra_add_values(struct ds_spectra *spectra, uint64_t tick, const double *values)
{
    if (tick != spectra->next_tick)
        ds_welch_gap(spectra->welch);
    ds_welch_push(spectra->welch, values);
    spectra->next_tick = tick + (uint64_t)spectra->info->decimation;
}

void ds_spectra_add(struct ds_spectra *spectra, const struct ds_row *row)
{
    double values[DS_MAX_SIGNALS];

    if (row->flags & DS_ROW_GAP)
        ds_welch_gap(spectra->welch);
    for (size_t i = 0; i < spectra->choice.count; i++)
        values[i] = row->values[spectra->choice.index[i]];
    ds_spectra_add_values(spectra, row->tick, values);
}

const struct ds_signal *ds_spectra_signal(const struct ds_spectra *spectra, size_t channel)
{
    return &spectra->info->signals[spectra->choice.index[channel]];
}

bool ds_spectra_in_band(const struct ds_spectra *spectra, size_t bin)
{
    double frequency = ds_welch_frequency(spectra->welch, bin);

    return frequency >= spectra->low * (1 - 1e-12) && frequency <= spectra->high * (1 + 1e-12);
}

double ds_spectra_value(const struct ds_spectra *spectra, enum ds_spectral what, size_t channel,
                        size_t bin)
{
    if (what == DS_SPECTRAL_POWER)
        return ds_welch_power(spectra->welch, channel, bin);
    if (what == DS_SPECTRAL_COHERENCE)
        return ds_welch_coherence(spectra->welch, 0, channel, bin);

    double complex response = ds_welch_transfer(spectra->welch, 0, channel, bin);

    return what == DS_SPECTRAL_GAIN ? cabs(response) : carg(response);
}

size_t ds_spectra_peak(const struct ds_spectra *spectra, size_t channel)
{
    double most = 0;
    size_t peak = 0;

    for (size_t bin = 1; bin < ds_welch_bins(spectra->welch); bin++) {
        double power = ds_welch_power(spectra->welch, channel, bin);

        if (power > most && ds_spectra_in_band(spectra, bin)) {
            most = power;
            peak = bin;
        }
    }
    return peak;
}

/* In brackets unless it is one symbol. */
static struct ds_unit_text grouped(const char *unit)
{
    bool compound = strpbrk(unit, " /0123456789");
    struct ds_unit_text group;

    ds_text_format(group.text, sizeof group.text, compound ? "(%s)" : "%s", unit);
    return group;
}

struct ds_unit_text ds_spectra_unit(const struct ds_spectra *spectra, enum ds_spectral what,
                                    size_t channel)
{
    const char *own = ds_spectra_signal(spectra, channel)->unit.text;
    const char *input = ds_spectra_signal(spectra, 0)->unit.text;
    struct ds_unit_text unit = {""};

    if (what == DS_SPECTRAL_POWER)
        ds_text_format(unit.text, sizeof unit.text, *own ? "%s^2/Hz" : "1%s/Hz", grouped(own).text);
    else if (what == DS_SPECTRAL_PHASE)
        ds_text_copy(unit.text, sizeof unit.text, "rad");
    else if (what == DS_SPECTRAL_GAIN && !*input)
        ds_text_copy(unit.text, sizeof unit.text, own);
    else if (what == DS_SPECTRAL_GAIN && !ds_text_equal(own, input))
        ds_text_format(unit.text, sizeof unit.text, "%s/%s", *own ? grouped(own).text : "1",
                       grouped(input).text);
    return unit;
}
