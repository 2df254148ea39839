#include <math.h>
#include <stdlib.h>

#include "analysis/measures.h"
#include "convert/draft.h"
#include "convert/export.h"
#include "ctl/output.h"
#include "ctl/plot/run_plot.h"
#include "ctl/plot/run_signals.h"
#include "ctl/plot/stamp.h"
#include "ctl/report/grid.h"
#include "ctl/report/phrase.h"
#include "ctl/report/playback.h"
#include "ctl/report/spectra.h"
#include "rpc/json.h"

#define FEW_SEGMENTS 5
#define LINES_A_DECADE 10

static const struct ds_option segment_option = {"--segment", "TIME", .kind = DS_VALUE_TIME};
static const char *const kinds[] = {"power", "gain", "phase", "coherence"};

struct job {
    struct ds_call *call;
    struct ds_playback recording;
    struct ds_spectra spectra;
    struct ds_error error;
};

static void choose_main_signals(struct job *job, struct ds_choice *choice)
{
    size_t count = job->recording.info->signal_count;
    struct ds_tally tallies[DS_MAX_SIGNALS] = {{0}};
    struct ds_extent extents[DS_MAX_SIGNALS];
    struct ds_row row;

    for (ds_playback_rewind(&job->recording); ds_playback_next(&job->recording, &row);) {
        for (size_t i = 0; i < count; i++)
            ds_tally_add(&tallies[i], row.values[i]);
    }
    for (size_t i = 0; i < count; i++)
        extents[i] = (struct ds_extent){tallies[i].min, tallies[i].max};
    ds_run_main_signals(job->recording.info, extents, choice);
}

/* The input comes first. */
static bool choose_signals(struct job *job)
{
    const struct ds_run_info *info = job->recording.info;
    const char *input = ds_call_text(job->call, &ds_option_input);
    char *names = ds_call_joined(job->call, &ds_option_signals, ",");
    struct ds_choice *choice = &job->spectra.choice;
    struct ds_choice others = {0};
    bool named = *names;
    bool known =
        (!input ||
         ds_choice_parse(choice, info->signals, info->signal_count, input, &job->error)) &&
        (!named || ds_choice_parse(&others, info->signals, info->signal_count, names, &job->error));

    free(names);
    if (!known)
        return false;
    if (choice->count > 1)
        return DS_FAIL(&job->error, "--input takes one signal, but %s matches %zu", input,
                       choice->count);
    if (!named)
        choose_main_signals(job, &others);

    for (size_t i = 0; i < others.count; i++) {
        if (!input || others.index[i] != choice->index[0])
            choice->index[choice->count++] = others.index[i];
    }
    job->spectra.has_input = input;
    return choice->count > job->spectra.has_input ||
           DS_FAIL(&job->error, "there is no signal%s; name one with --signals",
                   input ? " but the input" : "");
}

static bool choose_length(struct job *job)
{
    const struct ds_playback *recording = &job->recording;
    size_t count = job->spectra.choice.count;
    double rate = recording->info->rate / recording->info->decimation;
    double most = fmin((double)recording->rows, (double)ds_spectra_longest(count));
    double usual = (double)ds_spectra_length(recording->rows, count);
    double length = round(ds_call_number(job->call, &segment_option, usual / rate) * rate);

    if (recording->rows < DS_SPECTRA_LEAST_ROWS)
        return DS_FAIL(&job->error, "a spectrum needs %d rows or more, and there are %d",
                       DS_SPECTRA_LEAST_ROWS, (int)recording->rows);
    if (length < DS_SPECTRA_LEAST_ROWS || length > most)
        return DS_FAIL(&job->error, "for these rows and signals --segment must be from %g to %g s",
                       DS_SPECTRA_LEAST_ROWS / rate, most / rate);

    job->spectra.length = (size_t)length;
    return true;
}

/* A bare first number is in the unit of the second. */
static bool choose_band(struct job *job)
{
    const char *band = ds_call_text(job->call, &ds_option_band);
    const char *colon = band ? strchr(band, ':') : NULL;
    struct ds_spectra *spectra = &job->spectra;
    struct ds_unit hertz = ds_unit_of("Hz", NULL);
    double width = spectra->low;
    char first[DS_TEXT_SIZE];
    char *unit = NULL;
    double high = 0;

    if (!band)
        return true;

    ds_text_copy_part(first, sizeof first, band, colon ? (size_t)(colon - band) : 0);
    (void)strtod(first, &unit);
    if (colon && !*unit) {
        (void)strtod(colon + 1, &unit);
        ds_text_add(first, sizeof first, unit);
    }
    if (!colon || !ds_quantity_parse(first, hertz, &spectra->low, &job->error) ||
        !ds_quantity_parse(colon + 1, hertz, &high, &job->error) || spectra->low < 0 ||
        spectra->low >= high)
        return ds_call_fail(job->call, DS_EXIT_USAGE,
                            "--band '%s': give two rising frequencies, such as 1:20Hz", band);

    double most = spectra->high;

    spectra->high = fmin(high, most);
    return floor(spectra->high / width) > fmax(ceil(spectra->low / width), 1) ||
           DS_FAIL(&job->error,
                   "the band %s holds too few frequencies, which are %g Hz apart and end at %g Hz; "
                   "widen it, or lengthen --segment",
                   band, width, most);
}

static bool estimate(struct job *job)
{
    struct ds_row row;

    job->spectra.info = job->recording.info;
    if (!choose_signals(job) || !choose_length(job) ||
        !ds_spectra_begin(&job->spectra, &job->error) || !choose_band(job))
        return false;
    if (!ds_call_has(job->call, &ds_option_band))
        job->spectra.low = 0;

    for (ds_playback_rewind(&job->recording); ds_playback_next(&job->recording, &row);)
        ds_spectra_add(&job->spectra, &row);
    if (job->recording.failed)
        return DS_FAIL(&job->error, "%s", job->recording.error.message);
    return ds_welch_segments(job->spectra.welch) > 0 ||
           DS_FAIL(&job->error,
                   "no segment of %zu rows is free of gaps and of values that are not finite; "
                   "choose a shorter --segment, or other signals",
                   job->spectra.length);
}

/* How many of the kinds that channel has. */
static enum ds_spectral kinds_of(const struct ds_spectra *spectra, size_t channel)
{
    return spectra->has_input && channel > 0 ? DS_COUNT(kinds) : DS_SPECTRAL_POWER + 1;
}

static void print_csv_header(FILE *out, const struct ds_spectra *spectra)
{
    fputs("frequency (Hz)", out);
    for (size_t i = 0; i < spectra->choice.count; i++) {
        for (enum ds_spectral what = 0; what < kinds_of(spectra, i); what++) {
            struct ds_unit_text unit = ds_spectra_unit(spectra, what, i);
            char text[DS_TEXT_SIZE];

            ds_text_format(text, sizeof text, "%s %s", ds_spectra_signal(spectra, i)->name,
                           kinds[what]);
            if (*unit.text)
                ds_text_append(text, sizeof text, " (%s)", unit.text);
            fputc(',', out);
            ds_csv_text(out, text);
        }
    }
    fputc('\n', out);
}

static bool save_csv(struct job *job, const char *path)
{
    const struct ds_spectra *spectra = &job->spectra;
    char *text = NULL;
    size_t size = 0;
    FILE *out = ds_allocated(open_memstream(&text, &size));

    print_csv_header(out, spectra);
    for (size_t bin = 0; bin < ds_welch_bins(spectra->welch); bin++) {
        if (!ds_spectra_in_band(spectra, bin))
            continue;

        fputs(ds_number(ds_welch_frequency(spectra->welch, bin)).text, out);
        for (size_t i = 0; i < spectra->choice.count; i++) {
            for (enum ds_spectral what = 0; what < kinds_of(spectra, i); what++)
                fprintf(out, ",%s", ds_number(ds_spectra_value(spectra, what, i, bin)).text);
        }
        fputc('\n', out);
    }

    bool saved = (fclose(out) == 0 || DS_FAIL(&job->error, "out of memory")) &&
                 ds_draft_save(path, text, size, true, &job->error);

    free(text);
    return saved;
}

static bool save_plot(struct job *job, const char *path)
{
    const char *title = ds_call_text(job->call, &ds_option_title);
    char usual[DS_TEXT_SIZE];

    ds_text_copy(usual, sizeof usual, job->recording.name);
    if (job->spectra.has_input)
        ds_text_append(usual, sizeof usual, ": response to %s",
                       ds_spectra_signal(&job->spectra, 0)->name);
    return ds_spectra_draw(&job->spectra, job->spectra.has_input, title ? title : usual,
                           ds_run_source(job->recording.name, job->recording.info).text,
                           (struct ds_figure_target){.path = path}, &job->error);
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

static json_t *describe(const struct job *job)
{
    const struct ds_playback *recording = &job->recording;
    const struct ds_spectra *spectra = &job->spectra;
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

static json_t *run(struct ds_call *call)
{
    const char *table = ds_call_text(call, &ds_option_csv);
    const char *picture = ds_call_text(call, &ds_option_plot);
    struct job job = {.call = call};
    bool done = ds_playback_open(call, ds_call_text(call, &ds_operand_run), &job.recording) &&
                ds_playback_narrow(call, &job.recording) &&
                (!table || ds_draft_check(table, true, &job.error)) &&
                (!picture || (ds_figure_check_path(picture, &job.error) &&
                              ds_draft_check(picture, true, &job.error))) &&
                estimate(&job) && (!table || save_csv(&job, table)) &&
                (!picture || save_plot(&job, picture));
    json_t *result = done ? describe(&job) : ds_call_fail_error(call, &job.error);

    ds_spectra_free(&job.spectra);
    ds_playback_close(&job.recording);
    return result;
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

static void print(const struct ds_call *call, const json_t *result)
{
    const json_t *signals = json_object_get(result, "signals");

    (void)call;
    printf("%s of %g s, from %g to %g s; frequencies are %.4g Hz apart\n",
           ds_show_count(ds_member_whole(result, "segments"), "segment").text,
           ds_member_number(result, "segment"), ds_member_number(result, "from"),
           ds_member_number(result, "to"), ds_member_number(result, "resolution"));
    for (size_t i = 0; i < json_array_size(signals); i++)
        print_signal(result, json_array_get(signals, i));
    ds_print_warnings(result);
}

const struct ds_command ds_command_spectrum = {
    .name = "spectrum",
    .summary = "find a run's power spectra and transfer functions",
    .description =
        "Gives one-sided power spectral densities by Welch's method: segments that overlap by "
        "half, "
        "each less its mean and under a Hann window. With --input it also gives each signal's "
        "gain, phase and coherence against that one.\n"
        "The table has some ten lines a decade; --csv and --json have every frequency. Files of "
        "the same names are replaced.",
    .result = "Gives from, to, segment, segments, resolution, input, frequencies, warnings and "
              "signals, each with name, unit, rms, peak, power, power_unit, gain, gain_unit, phase "
              "and coherence.",
    .uses = DS_USES(
        DS_RUN_USE,
        {&ds_option_signals, .help = "The signals, separated by commas; * and ? are wildcards. "
                                     "Default: the main ones."},
        {&ds_option_input, .help = "Find the transfer functions from this signal to the others."},
        DS_WINDOW_USES,
        {&segment_option, .help = "The length of a segment. A longer one resolves more, and "
                                  "averages less. Default: about an eighth of the whole."},
        {&ds_option_band, .help = "Give only these frequencies."},
        {&ds_option_csv, .help = "Write every frequency to this file."},
        {&ds_option_plot, .help = "Draw it in this file: .png, .svg or .pdf."},
        {&ds_option_title, .help = "The title; empty for none. Default: the run's name."},
        DS_FOOTER_USE),
    .examples =
        DS_TEXTS("dsctl spectrum runs/decay --plot decay-power.svg",
                 "dsctl spectrum runs/decay --input model.x1 --signals model.x2 --band 1:20"),
    .run = run,
    .print = print,
};
