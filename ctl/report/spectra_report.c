#include "ctl/report/spectra_report.h"

#include <math.h>

#include "convert/csv.h"
#include "ctl/output.h"
#include "ctl/report/grid.h"
#include "ctl/report/phrase.h"
#include "rpc/json.h"

#define FEW_SEGMENTS 5
#define LINES_A_DECADE 10

static const char *const kinds[] = {"power", "gain", "phase", "coherence"};

/* How many of the kinds that channel has. */
static enum ds_spectral kinds_of(const struct ds_spectra *spectra, size_t channel)
{
    return spectra->has_input && channel > 0 ? DS_COUNT(kinds) : DS_SPECTRAL_POWER + 1;
}

static void print_csv_header(struct ds_csv *csv, const struct ds_spectra *spectra)
{
    ds_csv_heading(csv, "frequency", "Hz");
    for (size_t i = 0; i < spectra->choice.count; i++) {
        for (enum ds_spectral what = 0; what < kinds_of(spectra, i); what++) {
            char name[DS_TEXT_SIZE];

            ds_text_format(name, sizeof name, "%s %s", ds_spectra_signal(spectra, i)->name,
                           kinds[what]);
            ds_csv_heading(csv, name, ds_spectra_unit(spectra, what, i).text);
        }
    }
    ds_csv_end_row(csv);
}

static void print_csv(struct ds_csv *csv, const void *context)
{
    const struct ds_spectra *spectra = context;

    print_csv_header(csv, spectra);
    for (size_t bin = 0; bin < ds_welch_bins(spectra->welch); bin++) {
        if (!ds_spectra_in_band(spectra, bin))
            continue;

        ds_csv_number(csv, ds_welch_frequency(spectra->welch, bin));
        for (size_t i = 0; i < spectra->choice.count; i++) {
            for (enum ds_spectral what = 0; what < kinds_of(spectra, i); what++)
                ds_csv_number(csv, ds_spectra_value(spectra, what, i, bin));
        }
        ds_csv_end_row(csv);
    }
}

bool ds_spectra_save_csv(const struct ds_spectra *spectra, const char *path, struct ds_error *error)
{
    return ds_csv_save(path, print_csv, spectra, error);
}

static json_t *describe_signal(const struct ds_spectra *spectra, size_t channel)
{
    const struct ds_signal *signal = ds_spectra_signal(spectra, channel);
    size_t peak = ds_spectra_peak(spectra, channel);
    json_t *object = json_pack(
        "{ss so so so so}", "name", signal->name, "unit", ds_json_text(signal->unit.text),
        "power_unit", ds_json_text(ds_spectra_unit(spectra, DS_SPECTRAL_POWER, channel).text),
        "gain_unit",
        ds_json_text(spectra->has_input ? ds_spectra_unit(spectra, DS_SPECTRAL_GAIN, channel).text
                                        : ""),
        "peak", ds_json_number(peak ? ds_welch_frequency(spectra->welch, peak) : NAN));
    double variance = 0;

    for (enum ds_spectral what = 0; what < DS_COUNT(kinds); what++) {
        json_t *values = json_array();

        for (size_t bin = 0;
             what < kinds_of(spectra, channel) && bin < ds_welch_bins(spectra->welch); bin++) {
            double value = ds_spectra_value(spectra, what, channel, bin);

            if (!ds_spectra_in_band(spectra, bin))
                continue;
            json_array_append_new(values, ds_json_number(value));
            variance +=
                what == DS_SPECTRAL_POWER ? value * ds_welch_frequency(spectra->welch, 1) : 0;
        }
        json_object_set_new(object, kinds[what], values);
    }
    json_object_set_new(object, "rms", ds_json_number(sqrt(variance)));
    return object;
}

json_t *ds_spectra_describe(const struct ds_spectra *spectra, const struct ds_playback *recording)
{
    double width = ds_welch_frequency(spectra->welch, 1);
    json_t *frequencies = json_array();
    json_t *signals = json_array();
    json_t *warnings = json_array();

    for (size_t bin = 0; bin < ds_welch_bins(spectra->welch); bin++) {
        if (ds_spectra_in_band(spectra, bin))
            json_array_append_new(frequencies, json_real(ds_welch_frequency(spectra->welch, bin)));
    }
    for (size_t i = 0; i < spectra->choice.count; i++)
        json_array_append_new(signals, describe_signal(spectra, i));
    if (spectra->has_input && ds_welch_segments(spectra->welch) < FEW_SEGMENTS)
        json_array_append_new(warnings, json_string("with so few segments the coherence is too "
                                                    "high; shorten --segment"));

    return json_pack("{sf sf sf sI sf ss? so so so}", "from",
                     ds_playback_time(recording, recording->from), "to",
                     ds_playback_time(recording, recording->to), "segment", 1 / width, "segments",
                     (json_int_t)ds_welch_segments(spectra->welch), "resolution", width, "input",
                     spectra->has_input ? ds_spectra_signal(spectra, 0)->name : NULL, "frequencies",
                     frequencies, "signals", signals, "warnings", warnings);
}

static double number_at(const json_t *object, const char *key, size_t index)
{
    const json_t *value = json_array_get(json_object_get(object, key), index);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* Some ten lines a decade, and the signal's peak. */
static void print_signal(const json_t *result, const json_t *signal)
{
    bool responds = json_array_size(json_object_get(signal, "gain")) > 0;
    double peak = ds_member_number(signal, "peak");
    const char *gain_unit = ds_member_text(signal, "gain_unit");
    struct ds_grid grid = {0};
    double next = 0;

    printf("\n%s: RMS %s, peak at %s\n", ds_member_text(signal, "name"),
           ds_phrase_quantity(ds_member_number(signal, "rms"), ds_member_text(signal, "unit")).text,
           ds_phrase_quantity(peak, "Hz").text);
    if (*ds_member_text(result, "input") && !responds)
        return;

    ds_grid_texts(&grid, DS_TEXTS("Hz"));
    ds_grid_cell(&grid, "power (%s)", ds_member_text(signal, "power_unit"));
    if (responds) {
        ds_grid_cell(&grid, *gain_unit ? "gain (%s)" : "gain%s", gain_unit);
        ds_grid_cell(&grid, "phase (deg)");
        ds_grid_cell(&grid, "coherence");
    }
    for (size_t i = 0; i < json_array_size(json_object_get(result, "frequencies")); i++) {
        double frequency = number_at(result, "frequencies", i);

        if (frequency <= next && frequency != peak)
            continue;

        next = frequency * pow(10, 1.0 / LINES_A_DECADE);
        ds_grid_row(&grid);
        ds_grid_cell(&grid, "%.4g", frequency);
        ds_grid_cell(&grid, "%.3e", number_at(signal, "power", i));
        if (responds) {
            ds_grid_cell(&grid, "%.4g", number_at(signal, "gain", i));
            ds_grid_cell(&grid, "%6.1f", number_at(signal, "phase", i) * 180 / M_PI);
            ds_grid_cell(&grid, "%.3f", number_at(signal, "coherence", i));
        }
        ds_grid_cell(&grid, "%s", frequency == peak ? "peak" : "");
    }
    ds_grid_print(&grid, "  ");
}

void ds_spectra_print(const json_t *result)
{
    const json_t *signals = json_object_get(result, "signals");

    printf("%s of %g s, from %g to %g s; frequencies are %.4g Hz apart\n",
           ds_show_count(ds_member_whole(result, "segments"), "segment").text,
           ds_member_number(result, "segment"), ds_member_number(result, "from"),
           ds_member_number(result, "to"), ds_member_number(result, "resolution"));
    for (size_t i = 0; i < json_array_size(signals); i++)
        print_signal(result, json_array_get(signals, i));
    ds_print_warnings(result);
}
