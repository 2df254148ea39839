#include <math.h>
#include <stdlib.h>

#include "ctl/output.h"
#include "ctl/plot/run_plot.h"
#include "ctl/plot/run_signals.h"
#include "ctl/report/html.h"
#include "ctl/report/page.h"
#include "ctl/report/phrase.h"

/* The response is drawn where the target has this much of its peak power. */
#define EXCITED 1e-3

/* A figure on its way into the page. */
struct picture {
    struct ds_figure_target target;
    struct ds_error error;
    char *bytes;
    size_t size;
};

static void begin(struct picture *picture)
{
    *picture = (struct picture){0};
    picture->target.embedded = ds_allocated(open_memstream(&picture->bytes, &picture->size));
}

static void finish(struct ds_page *page, struct picture *picture, bool drawn, const char *name,
                   const char *caption)
{
    fclose(picture->target.embedded);
    if (drawn) {
        ds_html(page->out, "<figure>");
        ds_html_picture(page->out, ds_allocated(picture->bytes), picture->size, name);
        ds_html(page->out, "\n<figcaption><b>%s.</b> %s</figcaption></figure>\n", name, caption);
    } else {
        ds_html(page->out, "<p class=\"note\">%s: not drawn: %s.</p>\n", name,
                picture->error.message);
        page->undrawn = picture->error;
    }
    free(picture->bytes);
}

static struct ds_run_source source_of(const struct ds_page *page)
{
    return ds_run_source(page->assessment->recording->name, page->assessment->recording->info);
}

static void put_figure(struct ds_page *page, struct ds_figure figure, const char *name,
                       const char *caption)
{
    struct ds_run_source source = source_of(page);
    struct picture picture;

    figure.source = source.text;
    begin(&picture);
    finish(page, &picture, ds_figure_draw(&figure, picture.target, &picture.error), name, caption);
}

static struct ds_axis time_axis(const struct ds_page *page)
{
    return (struct ds_axis){"time", "s", ds_member_number(page->report, "from"),
                            ds_member_number(page->report, "to"), .unprefixed = true};
}

static struct ds_series line_of(const char *label, const struct ds_envelope *envelope)
{
    return (struct ds_series){label, DS_SERIES_LINE, envelope->x, envelope->y, envelope->count};
}

void ds_page_histories(struct ds_page *page)
{
    const struct ds_assessment *assessment = page->assessment;
    const struct ds_playback *recording = assessment->recording;
    struct ds_axis time = time_axis(page);
    char signals[DS_FIGURE_MAX_PANELS * DS_PATH_SIZE] = "";
    struct ds_run_plot_result *result = ds_allocated(malloc(sizeof *result));
    struct picture picture;

    for (size_t i = 0; i < assessment->main.count; i++)
        ds_text_list(signals, sizeof signals,
                     recording->info->signals[assessment->main.index[i]].name);
    begin(&picture);

    struct ds_run_plot_request request = {
        .run = recording->folder.text,
        .signals = signals,
        .title = "",
        .from = time.min,
        .to = fmax(time.max, time.min + 0.5 / recording->info->rate),
        .embedded = picture.target.embedded,
    };

    finish(page, &picture, ds_run_plot(&request, result, &picture.error), "The main signals",
           "Time counts from the run's first row. The table has every signal.");
    free(result);
}

void ds_page_fidelity(struct ds_page *page)
{
    const struct ds_fidelity *fidelity = &page->assessment->fidelity;
    const char *unit = fidelity->signal.unit.text;
    struct ds_series both[] = {line_of("test", &fidelity->test),
                               line_of("reference", &fidelity->reference)};
    struct ds_series error = line_of("difference", &fidelity->error);
    struct ds_panel panels[] = {{{fidelity->signal.name, .unit = unit}, both, DS_COUNT(both)},
                                {{"error", .unit = unit}, &error, 1}};

    put_figure(page, (struct ds_figure){.x = time_axis(page), .panels = panels, .panel_count = 2},
               "The test and its reference",
               "Where they agree, the test hides the reference. The difference has its own scale.");
}

static void put_close_up(struct ds_page *page, const struct ds_tracking *link)
{
    const struct ds_close_up *near = &link->close_up;
    struct ds_series both[] = {
        {"actuator", DS_SERIES_DASHED, near->time, near->position, near->count},
        {"model", DS_SERIES_LINE, near->time, near->target, near->count}};
    struct ds_panel panel = {{ds_quantity_name(link->unit.text), .unit = link->unit.text}, both, 2};
    const struct ds_look looks[] = {{DS_COLOUR_BLUE, true}, {DS_COLOUR_ORANGE, true}};

    put_figure(page,
               (struct ds_figure){.x = {"time", "s", .unprefixed = true},
                                  .panels = &panel,
                                  .panel_count = 1,
                                  .looks = (const struct ds_look *[]){looks},
                                  .low = true},
               "Around the largest motion", "The actuator's measured position, and the model's.");
}

static void put_synchronisation(struct ds_page *page, const struct ds_tracking *link)
{
    const struct ds_close_up *near = &link->close_up;
    const char *unit = link->unit.text;
    double ends[] = {-link->peak, link->peak};
    struct ds_series loop[] = {
        {"measured", DS_SERIES_LINE, near->target, near->position, near->count},
        {"perfect", DS_SERIES_DASHED, ends, ends, 2}};
    struct ds_series error = {"difference", DS_SERIES_LINE, near->target, near->error, near->count};
    struct ds_panel panels[] = {{{"actuator", .unit = unit}, loop, 2},
                                {{"error", .unit = unit}, &error, 1}};

    put_figure(page,
               (struct ds_figure){.x = {"model", unit, -1.1 * link->peak, 1.1 * link->peak},
                                  .panels = panels,
                                  .panel_count = 2},
               "Synchronisation",
               "The same time, with the actuator against the model. A delay opens the line into a "
               "loop, and a wrong amplitude tilts it.");
}

static void put_errors(struct ds_page *page, const struct ds_tracking *link)
{
    struct ds_series error = line_of("actuator − model", &link->errors);
    struct ds_series energy = line_of("fed in by the rig", &link->energies);
    struct ds_panel panels[] = {{{"tracking error", .unit = link->unit.text}, &error, 1},
                                {{"energy error", .unit = "J"}, &energy, 1}};

    put_figure(page,
               (struct ds_figure){.x = time_axis(page),
                                  .panels = panels,
                                  .panel_count = link->force.count ? 2 : 1,
                                  .low = true},
               "Errors over time",
               "The energy error is the work done on the specimen less the work done by the model. "
               "While it rises the rig acts as negative damping, and while it falls as damping.");
}

void ds_page_tracking(struct ds_page *page, const struct ds_tracking *link)
{
    put_close_up(page, link);
    put_synchronisation(page, link);
    put_errors(page, link);
}

/* Elsewhere the response is only noise. */
static void narrow_to_excited(struct ds_spectra *spectra)
{
    double least = EXCITED * ds_welch_power(spectra->welch, 0, ds_spectra_peak(spectra, 0));
    size_t last = ds_welch_bins(spectra->welch) - 1;
    size_t first = 2;

    while (last > 6 && ds_welch_power(spectra->welch, 0, last) < least)
        last--;
    while (first + 3 < last && ds_welch_power(spectra->welch, 0, first) < least)
        first++;
    spectra->low = ds_welch_frequency(spectra->welch, first);
    spectra->high = ds_welch_frequency(spectra->welch, last);
}

static void put_spectra(struct ds_page *page, struct ds_spectra spectra, const char *name,
                        const char *words)
{
    char caption[DS_TEXT_SIZE];
    struct picture picture;

    if (spectra.has_input)
        narrow_to_excited(&spectra);
    else
        spectra.low *= 2; /* taking off each segment's mean spoils the first frequency */
    ds_text_format(caption, sizeof caption, "%s From %s of %s, by Welch's method.", words,
                   ds_show_count((long long)ds_welch_segments(spectra.welch), "segment").text,
                   ds_phrase_quantity(1 / ds_welch_frequency(spectra.welch, 1), "s").text);
    begin(&picture);
    finish(page, &picture,
           ds_spectra_draw(&spectra, spectra.has_input, NULL, source_of(page).text, picture.target,
                           &picture.error),
           name, caption);
}

static bool has_power(const struct ds_spectra *spectra)
{
    for (size_t i = 0; spectra->welch && i < spectra->choice.count; i++) {
        if (ds_spectra_peak(spectra, i))
            return true;
    }
    return false;
}

void ds_page_spectra(struct ds_page *page)
{
    const struct ds_assessment *assessment = page->assessment;

    if (!has_power(&assessment->power))
        return;

    ds_html(page->out, "<h2>Spectra</h2>\n");
    put_spectra(page, assessment->power, "Power spectral densities",
                assessment->counts.judged ? "While the test ran." : "Of all rows.");
    if (has_power(&assessment->response))
        put_spectra(
            page, assessment->response, "From the model to the actuator",
            "Perfect tracking has a gain of 1 and no phase, wherever the coherence is near 1.");
}
