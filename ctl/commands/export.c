#include <stdlib.h>

#include "convert/export.h"
#include "ctl/output.h"
#include "ctl/plot/run_events.h"
#include "ctl/plot/stamp.h"
#include "ctl/report/playback.h"
#include "rpc/json.h"

/* In the order of enum ds_export_format. */
static const char *const formats[] = {"csv", "hdf5", "mat", "mat73", NULL};

/* A format's first is its default. */
static const struct {
    const char *extension;
    enum ds_export_format format;
} extensions[] = {{".csv", DS_EXPORT_CSV},
                  {".h5", DS_EXPORT_HDF5},
                  {".hdf5", DS_EXPORT_HDF5},
                  {".mat", DS_EXPORT_MAT5},
                  {".mat", DS_EXPORT_MAT73}};

static const struct ds_option format_option = {"--format", "FORMAT", DS_VALUE_CHOICE,
                                               .choices = formats};
static const struct ds_option events_option = {.name = "--events"};

struct job {
    struct ds_call *call;
    struct ds_playback recording;
    struct ds_export export;
    char path[PATH_MAX];
    struct ds_export_event *events;
    json_t *texts; /* that the events borrow */
    json_t *warnings;
};

static bool choose_format(struct job *job)
{
    const char *named = ds_call_text(job->call, &format_option);
    const char *out = ds_call_text(job->call, &ds_option_out_file);
    const char *extension = out ? strrchr(out, '.') : NULL;
    bool printed = out && ds_text_equal(out, "-");

    for (size_t i = 0; i < DS_COUNT(extensions); i++) {
        enum ds_export_format format = extensions[i].format;

        if (named ? !ds_text_equal(named, formats[format])
                  : out && !printed &&
                        (!extension || strcasecmp(extension, extensions[i].extension) != 0))
            continue;
        if (printed && (format != DS_EXPORT_CSV || job->call->json))
            return ds_call_fail(job->call, DS_EXIT_USAGE,
                                "standard output takes only CSV, and without --json; name a file");

        job->export.format = format;
        return ds_text_format(job->path, sizeof job->path, "%s%s", out ? out : job->recording.name,
                              out ? "" : extensions[i].extension) ||
               ds_call_fail(job->call, DS_EXIT_FAILED, "the path is too long: %s", job->path);
    }
    return ds_call_fail(job->call, DS_EXIT_USAGE,
                        "cannot tell the format of \"%s\"; end its name in .csv, .h5 or .mat, or "
                        "add --format",
                        out);
}

static bool choose_signals(struct job *job)
{
    const struct ds_run_info *info = job->recording.info;
    char *names = ds_call_joined(job->call, &ds_option_signals, ",");
    struct ds_error error;
    bool chosen = ds_choice_parse(&job->export.choice, info->signals, info->signal_count,
                                  *names ? names : NULL, &error);

    free(names);
    return chosen || ds_call_fail_error(job->call, &error);
}

static const char *keep(struct job *job, const char *text)
{
    json_t *kept = ds_allocated(ds_json_text(text));

    return json_string_value(ds_allocated(json_array_append_new(job->texts, kept) ? NULL : kept));
}

/* A table has rows only for the events in its window. The other formats hold them all. */
static bool is_wanted(const struct job *job, const json_t *event)
{
    const struct ds_playback *recording = &job->recording;
    uint64_t end = recording->to + (uint64_t)recording->info->decimation;

    return job->export.format != DS_EXPORT_CSV ||
           (ds_event_tick(event) >= recording->from &&
            ds_event_tick(event) < end + (recording->to == recording->last));
}

static void gather_events(struct job *job)
{
    const json_t *events = job->recording.events;

    job->events = ds_allocated(calloc(json_array_size(events) + 1, sizeof *job->events));
    job->export.events = job->events;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        uint64_t tick = ds_event_tick(event);

        if (!is_wanted(job, event))
            continue;

        char *json = ds_allocated(ds_json_dump(event, JSON_ENSURE_ASCII));

        job->events[job->export.event_count++] = (struct ds_export_event){
            tick, (double)tick / job->recording.info->rate, ds_member_text(event, "event"),
            ds_event_is(event, "mark") ? ds_member_text(event, "text")
                                       : keep(job, ds_run_event_label(event).text),
            keep(job, json)};
        free(json);
    }
}

static void warn(struct job *job, const char *text)
{
    json_array_append_new(job->warnings, json_string(text));
}

static bool write_rows(struct job *job)
{
    struct ds_export *export = &job->export;
    struct ds_stamp stamp;
    struct ds_error error;

    ds_stamp_make(&stamp, job->recording.name);
    export->reader = job->recording.reader;
    export->rows = job->recording.rows;
    export->name = keep(job, stamp.source);
    export->command = keep(job, stamp.command);
    if (export->format != DS_EXPORT_CSV || ds_call_has(job->call, &events_option))
        gather_events(job);
    if (export->format == DS_EXPORT_MAT5 && export->rows > DS_MAT5_MAX_ROWS) {
        export->format = DS_EXPORT_MAT73;
        warn(job, "a signal is over 2 GB, so the file has version 7.3, which MATLAB and h5py read "
                  "but SciPy does not");
    }
    if (!job->recording.info->complete)
        warn(job, "the run is not complete; these are the rows that it has now");

    ds_playback_rewind(&job->recording);

    bool written =
        ds_text_equal(job->path, "-")
            ? ds_export_print(export, stdout, &error)
            : ds_export_save(export, job->path, ds_call_has(job->call, &ds_option_force), &error);

    return written || ds_call_fail_error(job->call, &error);
}

static json_t *describe(const struct job *job)
{
    const struct ds_playback *recording = &job->recording;
    json_t *signals = json_array();

    for (size_t i = 0; i < job->export.choice.count; i++)
        json_array_append_new(
            signals, json_string(recording->info->signals[job->export.choice.index[i]].name));
    return json_pack("{so ss sI sf sf so sI sO}", "path", ds_json_text(job->path), "format",
                     formats[job->export.format], "rows", (json_int_t)recording->rows, "from",
                     ds_playback_time(recording, recording->from), "to",
                     ds_playback_time(recording, recording->to), "signals", signals, "events",
                     (json_int_t)job->export.event_count, "warnings", job->warnings);
}

static json_t *run(struct ds_call *call)
{
    struct job job = {call, .texts = json_array(), .warnings = json_array()};
    bool done = ds_playback_open(call, ds_call_text(call, &ds_operand_run), &job.recording) &&
                choose_format(&job) && ds_playback_narrow(call, &job.recording) &&
                choose_signals(&job) && write_rows(&job);
    json_t *result = done ? describe(&job) : NULL;

    ds_playback_close(&job.recording);
    free(job.events);
    json_decref(job.texts);
    json_decref(job.warnings);
    return result;
}

static void print(const struct ds_call *call, const json_t *result)
{
    size_t signals = json_array_size(json_object_get(result, "signals"));

    (void)call;
    if (!ds_text_equal(ds_member_text(result, "path"), "-"))
        printf("wrote %s of %s to %s\n", ds_show_count(ds_member_whole(result, "rows"), "row").text,
               ds_show_count((long long)signals, "signal").text, ds_member_text(result, "path"));
    ds_print_warnings(result);
}

const struct ds_command ds_command_export = {
    .name = "export",
    .summary = "write a run as CSV, HDF5 or a MATLAB file",
    .description =
        "Writes a run's rows in SI units, with every bit of each number. HDF5 and MATLAB "
        "files hold its settings and events too. The file appears whole or not at all.",
    .result = "Gives path, format, rows, from, to, signals, events and warnings.",
    .uses = DS_USES(
        DS_RUN_USE,
        {&ds_option_out_file, .help = "The file: .csv, .h5 or .mat; or - for CSV on standard "
                                      "output. Default: the run's name, in the current folder."},
        {&format_option, .help = "Of these, mat is version 5, which SciPy reads too, and mat73 is "
                                 "version 7.3. Default: by the file's name, else csv."},
        {&ds_option_signals, .help = "The signals, separated by commas; * and ? are wildcards. "
                                     "Default: all."},
        DS_WINDOW_USES, {&events_option, .help = "Give a CSV file a last column of events."},
        {&ds_option_force, .help = "Replace the file if it exists."}),
    .examples = DS_TEXTS("dsctl export runs/decay --out decay.mat",
                         "dsctl export runs/decay --signals model.x1 --to 2s --out decay-x1.csv"),
    .run = run,
    .print = print,
};
