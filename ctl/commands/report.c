#include <stdlib.h>

#include "convert/draft.h"
#include "ctl/output.h"
#include "ctl/report/criteria.h"
#include "ctl/report/page.h"
#include "ctl/report/phrase.h"
#include "ctl/report/verdict.h"
#include "rpc/json.h"

static const struct ds_option no_page = {.name = "--no-page"};

/* Without gnuplot the page still has its words and numbers. */
static bool save_page(struct ds_page page, json_t *report, const char *path, struct ds_error *error)
{
    char *text = NULL;
    size_t size = 0;

    page.out = ds_allocated(open_memstream(&text, &size));
    ds_page_write(&page);
    if (*page.undrawn.message) {
        ds_error_prefix(&page.undrawn, "the page lacks figures");
        json_array_append_new(json_object_get(report, "warnings"),
                              ds_json_text(page.undrawn.message));
    }

    bool saved = (fclose(page.out) == 0 || DS_FAIL(error, "out of memory")) &&
                 ds_draft_save(path, text, size, true, error);

    free(text);
    return saved;
}

/* `path` is NULL for no page. */
static json_t *report_on(struct ds_call *call, struct ds_playback *recording, const char *path)
{
    const char *title = ds_call_text(call, &ds_option_title);
    struct ds_assessment *assessment = ds_assess(recording);
    json_t *report = ds_describe_assessment(assessment);
    struct ds_page page = {.assessment = assessment,
                           .report = report,
                           .title = title && *title ? title : recording->name};

    ds_verdict_add(report, assessment);
    ds_criteria_add(report, assessment);
    json_object_set_new(report, "path", ds_json_text(path));
    json_object_set_new(report, "warnings", json_array());
    if (recording->failed || (path && !save_page(page, report, path, &recording->error))) {
        json_decref(report);
        report = ds_call_fail_error(call, &recording->error);
    }
    ds_assessment_destroy(assessment);
    return report;
}

/* A page is replaced without asking, so no other kind of file may be taken for one. */
static bool check_path(struct ds_call *call, const char *path)
{
    const char *extension = strrchr(path, '.');
    struct ds_error error;

    if (!extension || (strcasecmp(extension, ".html") != 0 && strcasecmp(extension, ".htm") != 0))
        return ds_call_fail(call, DS_EXIT_USAGE,
                            "a report is a web page, so end \"%s\" in .html; a browser prints it "
                            "as PDF",
                            path);
    return ds_draft_check(path, true, &error) || ds_call_fail_error(call, &error);
}

static json_t *run(struct ds_call *call)
{
    const char *path = ds_call_text(call, &ds_option_out_file);
    bool wanted = !ds_call_has(call, &no_page);
    struct ds_playback recording;
    char usual[PATH_MAX];

    if (path && !wanted)
        return ds_call_fail(call, DS_EXIT_USAGE, "give --out or --no-page, not both");

    bool opened = ds_playback_open(call, ds_call_text(call, &ds_operand_run), &recording) &&
                  ds_playback_narrow(call, &recording);

    ds_text_format(usual, sizeof usual, "%s.html", recording.name);
    path = wanted && !path ? usual : path;

    json_t *report =
        opened && (!path || check_path(call, path)) ? report_on(call, &recording, path) : NULL;

    ds_playback_close(&recording);
    return report;
}

static void print_line(const char *start, const char *text)
{
    char line[4 * DS_TEXT_SIZE];

    ds_label_clean(line, sizeof line, text);
    printf("%s %s\n", start, line);
}

static void print(const struct ds_call *call, const json_t *result)
{
    const json_t *findings = json_object_get(result, "findings");

    (void)call;
    print_line(ds_phrase_grade(ds_member_text(result, "grade")), ds_member_text(result, "verdict"));
    for (size_t i = 0; i < json_array_size(findings); i++)
        print_line("-", ds_member_text(json_array_get(findings, i), "text"));
    if (*ds_member_text(result, "path"))
        print_line("wrote", ds_member_text(result, "path"));
    ds_print_warnings(result);
}

const struct ds_command ds_command_report = {
    .name = "report",
    .summary = "judge a run, on one web page",
    .description =
        "Writes one HTML page that needs no network: a verdict, histories, spectra, events, timing "
        "and settings. For a hybrid test it has the tracking and energy errors, the "
        "synchronisation plot, and the error against the coupled reference, which is computed from "
        "the run's own settings and events.\n"
        "A page of the same name is replaced. The status is 0 whatever the verdict.",
    .result =
        "Gives grade, verdict, findings, reference_error and tracking_error (normalised RMS, "
        "as fractions), delay, amplitude_ratio, energy_error, reference, benchmark, links, faults, "
        "counts, signals, name, kind, state, rows, from, to, judged, path and warnings.",
    .uses = DS_USES(DS_RUN_USE,
                    {&ds_option_out_file, .help = "The page. Default: the run's name and .html, in "
                                                  "the current folder."},
                    {&no_page, .help = "Give only the verdict and the numbers."}, DS_WINDOW_USES,
                    {&ds_option_title, .help = "The page's title. Default: the run's name."}),
    .examples = DS_TEXTS("dsctl report runs/decay", "dsctl report runs/decay --from 1s --no-page"),
    .run = run,
    .print = print,
};
