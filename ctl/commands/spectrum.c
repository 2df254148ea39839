#include <math.h>
#include <stdlib.h>

#include "analysis/measures.h"
#include "convert/draft.h"
#include "ctl/output.h"
#include "ctl/plot/run_plot.h"
#include "ctl/plot/run_signals.h"
#include "ctl/plot/stamp.h"
#include "ctl/report/spectra_report.h"

static const struct ds_option segment_option = {"--segment", "TIME", .kind = DS_VALUE_TIME};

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
                estimate(&job) &&
                (!table || ds_spectra_save_csv(&job.spectra, table, &job.error)) &&
                (!picture || save_plot(&job, picture));
    json_t *result = done ? ds_spectra_describe(&job.spectra, &job.recording)
                          : ds_call_fail_error(call, &job.error);

    ds_spectra_free(&job.spectra);
    ds_playback_close(&job.recording);
    return result;
}

static void print(const struct ds_call *call, const json_t *result)
{
    (void)call;
    ds_spectra_print(result);
}

const struct ds_command ds_command_spectrum = {
    .name = "spectrum",
    .summary = "find a run's power spectra and transfer functions",
    .description =
        "Gives one-sided power spectral densities by Welch's method: segments that overlap by "
        "half, each less its mean and under a Hann window. With --input it also gives each "
        "signal's gain, phase and coherence against that one.\n"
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
