#include "ctl/report/page.h"

#include <math.h>

#include "ctl/output.h"
#include "ctl/plot/run_plot.h"
#include "ctl/plot/stamp.h"
#include "ctl/report/html.h"
#include "ctl/report/phrase.h"

static const char style[] =
    "body {font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white;\n"
    "  max-width: 54rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere}\n"
    "h1 {font-size: 1.7rem; margin: 0}\n"
    "h2 {font-size: 1.2rem; margin: 2.2rem 0 .6rem; border-bottom: 1px solid #ccc}\n"
    "h3 {font-size: 1rem; margin: .8rem 0 .2rem} h2, h3 {break-after: avoid}\n"
    "header p, figcaption, footer, .note {color: #595959; font-size: .87rem; margin: .2rem 0}\n"
    ".verdict {border-left: 6px solid #777; background: #f2f2f2; padding: .7rem 1rem;\n"
    "  margin: 1.2rem 0; print-color-adjust: exact}\n"
    ".verdict p {font-size: 1.1rem; margin: 0} .verdict ul {margin: .5rem 0 0; padding-left: "
    "1.2rem}\n"
    ".verdict.good {border-color: #007a59; background: #e9f6f1}\n"
    ".verdict.doubtful {border-color: #c98a00; background: #fdf5e1}\n"
    ".verdict.bad {border-color: #b2182b; background: #fcebea}\n"
    "li.doubtful, li.bad, .changed {font-weight: 600} .alarm {color: #b2182b}\n"
    ".numbers {display: flex; flex-wrap: wrap; gap: .6rem 2.5rem; margin: 1rem 0}\n"
    ".numbers dt {color: #595959; font-size: .87rem} .numbers dd {font-size: 1.4rem; margin: 0}\n"
    "figure {margin: 1rem 0 1.5rem; break-inside: avoid} img {width: 100%}\n"
    "table {border-collapse: collapse; font-size: .9rem; margin: .6rem 0;\n"
    "  font-variant-numeric: tabular-nums}\n"
    "th, td {text-align: left; vertical-align: top; padding: .15rem 1.4rem .15rem 0;\n"
    "  border-bottom: 1px solid #e6e6e6} th {font-weight: 600; border-color: #999}\n"
    "td {white-space: nowrap} .events td:nth-child(2), .settings td {white-space: normal}\n"
    "th {overflow-wrap: normal}\n"
    ".settings {columns: 22rem; column-gap: 2rem} .settings div {break-inside: avoid}\n"
    ".settings table {width: 100%; margin: 0; font-size: .82rem; table-layout: fixed}\n"
    ".settings td {padding: 0 .4rem 0 0} .settings td:first-child {width: 58%}\n"
    ".settings h3 {margin: 0; padding-top: .7rem}\n"
    "pre {font-size: .8rem; white-space: pre-wrap; background: #f6f6f6; padding: .6rem}\n"
    "footer {margin-top: 2.5rem; border-top: 1px solid #ccc; padding-top: .4rem}\n";

static const char *kind_in_words(const json_t *report)
{
    const char *kind = ds_member_text(report, "kind");

    if (ds_text_equal(kind, "hybrid"))
        return "Hybrid test";
    if (ds_text_equal(kind, "numerical"))
        return "All-numerical test";
    return ds_text_equal(kind, "control") ? "Control test" : "Test";
}

static void put_head(const struct ds_page *page)
{
    const struct ds_playback *recording = page->assessment->recording;
    const json_t *metadata = recording->info->metadata;
    const char *start = ds_member_text(metadata, "start");
    char when[DS_NAME_SIZE] = "";

    if (strlen(start) >= strlen("2026-01-31T09:30:00"))
        ds_text_format(when, sizeof when, "%.10s %.8s UTC", start, start + strlen("2026-01-31T"));

    ds_html(page->out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" "
            "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>%s</title>\n<style>\n",
            page->title);
    fputs(style, page->out);
    ds_html(page->out, "</style>\n</head>\n<body>\n<header><h1>%s</h1>\n<p>%s · %s · %s · %s · ",
            page->title, kind_in_words(page->report), ds_member_text(metadata, "file"),
            ds_member_text(metadata, "card"), when);
    if (recording->rows < recording->info->rows)
        ds_html(page->out, "from %s to %s of ",
                ds_phrase_time(ds_member_number(page->report, "from")).text,
                ds_phrase_time(ds_member_number(page->report, "to")).text);
    ds_html(page->out, "%s</p></header>\n",
            ds_phrase_time(ds_playback_time(recording, recording->last)).text);
}

static void put_number(const struct ds_page *page, const char *name, const char *key,
                       struct ds_label (*phrase)(double))
{
    double value = ds_member_number(page->report, key);

    if (isfinite(value))
        ds_html(page->out, "<div><dt>%s</dt><dd>%s</dd></div>\n", name, phrase(value).text);
}

static struct ds_label phrase_ratio(double ratio)
{
    struct ds_label label = {.text = ""};

    ds_text_format(label.text, sizeof label.text, isfinite(ratio) ? "%.3f" : "–", ratio);
    return label;
}

static struct ds_label phrase_energy(double energy)
{
    return ds_phrase_quantity(energy, "J");
}

static void put_verdict(const struct ds_page *page)
{
    const json_t *findings = json_object_get(page->report, "findings");

    ds_html(page->out, "<section class=\"verdict %s\"><p><strong>%s</strong> %s</p>\n",
            ds_member_text(page->report, "grade"),
            ds_phrase_grade(ds_member_text(page->report, "grade")),
            ds_member_text(page->report, "verdict"));
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);

        fputs(i == 0 ? "<ul>\n" : "", page->out);
        ds_html(page->out, "<li class=\"%s\">%s</li>\n", ds_member_text(finding, "grade"),
                ds_member_text(finding, "text"));
    }
    fputs(json_array_size(findings) ? "</ul></section>\n" : "</section>\n", page->out);

    ds_html(page->out, "<dl class=\"numbers\">\n");
    put_number(page, "Error against the reference", "reference_error", ds_phrase_percent);
    put_number(page, "Tracking error", "tracking_error", ds_phrase_percent);
    put_number(page, "Delay", "delay", ds_phrase_delay);
    put_number(page, "Amplitude ratio", "amplitude_ratio", phrase_ratio);
    put_number(page, "Energy error", "energy_error", phrase_energy);
    ds_html(page->out, "</dl>\n");
}

static void put_fidelity(struct ds_page *page)
{
    const json_t *reference = json_object_get(page->report, "reference");
    const json_t *signals = json_object_get(reference, "signals");

    ds_html(page->out, "<h2>Against the coupled reference</h2>\n");
    if (isnan(ds_member_number(page->report, "reference_error"))) {
        ds_html(page->out, "<p>There is none: %s.</p>\n", ds_member_text(reference, "reason"));
        return;
    }

    ds_html(
        page->out,
        "<p>The reference is the model joined to the specimen of the <code>rig</code> settings, "
        "with no actuator, delay or noise between them. So a real specimen that differs from "
        "those settings shows as error too. Errors are shares of the reference, over the %s in "
        "which the test ran at full strength.</p>\n",
        ds_phrase_span(ds_member_number(reference, "duration")).text);
    ds_page_fidelity(page);
    ds_html(page->out, "<table>\n");
    ds_html_row(page->out, "th", DS_TEXTS("signal", "RMS error", "peak error"));
    for (size_t i = 0; i < json_array_size(signals); i++) {
        const json_t *signal = json_array_get(signals, i);

        ds_html_row(page->out, "td",
                    DS_TEXTS(ds_member_text(signal, "name"),
                             ds_phrase_percent(ds_member_number(signal, "error")).text,
                             ds_phrase_percent(ds_member_number(signal, "peak_error")).text));
    }
    ds_html(page->out, "</table>\n");
}

static void put_link(struct ds_page *page, size_t index)
{
    const json_t *link = json_array_get(json_object_get(page->report, "links"), index);
    double energy = ds_member_number(link, "energy_error");

    ds_html(page->out, "<h2>Tracking of link %s</h2>\n", ds_member_text(link, "name"));
    if (*ds_member_text(link, "reason")) {
        ds_html(page->out, "<p>It is unknown: %s.</p>\n", ds_member_text(link, "reason"));
        return;
    }

    ds_html(page->out, "<table>\n");
    ds_html_row(page->out, "th",
                DS_TEXTS("RMS error", "peak error", "delay", "amplitude ratio", "main frequency",
                         "energy error", "energy exchanged"));
    ds_html_row(page->out, "td",
                DS_TEXTS(ds_phrase_percent(ds_member_number(link, "tracking_error")).text,
                         ds_phrase_percent(ds_member_number(link, "peak_error")).text,
                         ds_phrase_delay(ds_member_number(link, "delay")).text,
                         phrase_ratio(ds_member_number(link, "amplitude_ratio")).text,
                         ds_phrase_quantity(ds_member_number(link, "frequency"), "Hz").text,
                         phrase_energy(energy).text,
                         phrase_energy(ds_member_number(link, "energy_exchanged")).text));
    ds_html(page->out, "</table>\n");
    ds_page_tracking(page, page->assessment->links[index]);
}

static void put_signals(const struct ds_page *page)
{
    const json_t *signals = json_object_get(page->report, "signals");

    ds_html(page->out, "<table>\n");
    ds_html_row(page->out, "th", DS_TEXTS("signal", "least", "greatest", "mean", "RMS"));
    for (size_t i = 0; i < json_array_size(signals); i++) {
        const json_t *signal = json_array_get(signals, i);

        ds_html(page->out, "<tr><td>%s</td>", ds_member_text(signal, "name"));
        for (const char *const *key = DS_TEXTS("min", "max", "mean", "rms"); *key; key++)
            ds_html(
                page->out, "<td>%s</td>",
                ds_phrase_quantity(ds_member_number(signal, *key), ds_member_text(signal, "unit"))
                    .text);
        ds_html(page->out, "</tr>\n");
    }
    ds_html(page->out, "</table>\n");
}

void ds_page_write(struct ds_page *page)
{
    const struct ds_assessment *assessment = page->assessment;
    const struct ds_playback *recording = assessment->recording;
    struct ds_stamp stamp;

    put_head(page);
    put_verdict(page);
    if (recording->rows > 0 && recording->info->signal_count > 0) {
        ds_html(page->out, "<h2>Histories</h2>\n");
        ds_page_histories(page);
        put_signals(page);
    }
    if (assessment->counts.judged > 0 && assessment->link_count > 0) {
        put_fidelity(page);
        for (size_t i = 0; i < assessment->link_count; i++)
            put_link(page, i);
    }
    ds_page_spectra(page);
    ds_page_events(page);
    ds_page_timing(page);
    ds_page_settings(page);

    ds_stamp_make(&stamp, ds_run_source(recording->name, recording->info).text);
    ds_html(page->out,
            "<footer>From %s, recorded by dynsub %s.<br>Made by " DS_STAMP_PROGRAM
            " with <code>%s</code></footer>\n</body>\n</html>\n",
            stamp.source, ds_member_text(recording->info->metadata, "version"), stamp.command);
}
