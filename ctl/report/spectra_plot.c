#include <math.h>
#include <stdlib.h>

#include "ctl/call.h"
#include "ctl/plot/envelope.h"
#include "ctl/plot/scale.h"
#include "ctl/report/spectra.h"

#define MAX_SIGNALS 28
#define DEPTH 1e-12 /* of a panel of power, below its highest peak */
#define COHERENT 0.8

struct drawing {
    const struct ds_spectra *spectra;
    struct ds_panel panels[DS_FIGURE_MAX_PANELS];
    size_t panel_count;
    struct {
        enum ds_spectral what;
        struct ds_unit_text unit;
        struct ds_series series[DS_FIGURE_COLOURS];
        struct ds_look looks[DS_FIGURE_COLOURS];
    } contents[DS_FIGURE_MAX_PANELS];
    struct ds_envelope *lines[3 * MAX_SIGNALS];
    size_t line_count;
};

static const struct ds_axis axes[] = {
    [DS_SPECTRAL_POWER] = {"power", .logarithmic = true},
    [DS_SPECTRAL_GAIN] = {"gain", .logarithmic = true},
    [DS_SPECTRAL_PHASE] = {.label = "phase"},
    [DS_SPECTRAL_COHERENCE] = {"coherence", .min = -0.04, .max = 1.04},
};

/* In degrees, and in the turn nearest to the last coherent phase, so that noise adds no turns. */
static double unwrap(const struct ds_spectra *spectra, size_t channel, size_t bin, double *anchor)
{
    double phase = ds_spectra_value(spectra, DS_SPECTRAL_PHASE, channel, bin);

    phase = *anchor + remainder(phase - *anchor, 2 * M_PI);
    if (isfinite(phase) &&
        ds_spectra_value(spectra, DS_SPECTRAL_COHERENCE, channel, bin) > COHERENT)
        *anchor = phase;
    return phase * 180 / M_PI;
}

static struct ds_envelope *trace(const struct ds_spectra *spectra, enum ds_spectral what,
                                 size_t channel, double low)
{
    struct ds_envelope *line = ds_allocated(calloc(1, sizeof *line));
    double anchor = 0;

    for (size_t bin = 1; bin < ds_welch_bins(spectra->welch); bin++) {
        double frequency = ds_welch_frequency(spectra->welch, bin);
        double place = log(frequency / low) / log(spectra->high / low) * DS_ENVELOPE_COLUMNS / 2;

        if (ds_spectra_in_band(spectra, bin))
            ds_envelope_add(line, (size_t)fmin(fmax(place, 0), DS_ENVELOPE_COLUMNS - 1), frequency,
                            what == DS_SPECTRAL_PHASE
                                ? unwrap(spectra, channel, bin, &anchor)
                                : ds_spectra_value(spectra, what, channel, bin));
    }
    ds_envelope_finish(line);
    return line;
}

static struct ds_unit_text shown_unit(const struct ds_spectra *spectra, enum ds_spectral what,
                                      size_t channel)
{
    struct ds_unit_text unit = ds_spectra_unit(spectra, what, channel);
    char *square = strstr(unit.text, "^2/Hz");

    if (what == DS_SPECTRAL_PHASE)
        ds_text_copy(unit.text, sizeof unit.text, "°");
    else if (square)
        ds_text_copy(square, sizeof "^2/Hz", "²/Hz");
    return unit;
}

/* Into the panel of its kind and unit, or a new one once that has run out of colours. */
static void add_line(struct drawing *drawing, enum ds_spectral what, size_t channel, double low)
{
    struct ds_unit_text unit = shown_unit(drawing->spectra, what, channel);
    size_t place = 0;

    while (place < drawing->panel_count &&
           (drawing->contents[place].what != what ||
            !ds_text_equal(drawing->contents[place].unit.text, unit.text) ||
            drawing->panels[place].series_count == DS_FIGURE_COLOURS))
        place++;

    struct ds_panel *panel = &drawing->panels[place];
    struct ds_envelope *line = trace(drawing->spectra, what, channel, low);

    if (place == drawing->panel_count) {
        drawing->contents[place].what = what;
        drawing->contents[place].unit = unit;
        *panel = (struct ds_panel){axes[what], drawing->contents[place].series, 0};
        panel->y.unit = drawing->contents[place].unit.text;
        drawing->panel_count++;
    }
    if (what != DS_SPECTRAL_POWER)
        drawing->contents[place].looks[panel->series_count].colour =
            (enum ds_colour)(DS_COLOUR_BLUE + (channel - 1) % DS_FIGURE_COLOURS);
    drawing->lines[drawing->line_count++] = line;
    drawing->contents[place].series[panel->series_count++] =
        (struct ds_series){ds_spectra_signal(drawing->spectra, channel)->name, DS_SERIES_LINE,
                           line->x, line->y, line->count};
}

/* Rounding errors would take up most of the height, and a decade would hide a level gain's shape.
 */
static void fit_axis(struct ds_panel *panel, enum ds_spectral what)
{
    struct ds_extent extent = DS_EXTENT_EMPTY;

    for (size_t i = 0; i < panel->series_count; i++)
        ds_extent_add(&extent, &panel->y, panel->series[i].y, panel->series[i].count);
    if (!panel->y.logarithmic || extent.min > extent.max)
        return;

    if (what == DS_SPECTRAL_GAIN && extent.max < 10 * extent.min) {
        panel->y.logarithmic = false;
        panel->y.unprefixed = true;
    } else {
        panel->y.max = 3 * extent.max;
        panel->y.min = fmax(extent.min / 3, DEPTH * extent.max);
    }
}

bool ds_spectra_draw(const struct ds_spectra *spectra, bool responses, const char *title,
                     const char *source, struct ds_figure_target target, struct ds_error *error)
{
    enum ds_spectral last = responses ? DS_SPECTRAL_COHERENCE : DS_SPECTRAL_POWER;
    double low = fmax(spectra->low, ds_welch_frequency(spectra->welch, 1));
    const struct ds_look *looks[DS_FIGURE_MAX_PANELS];

    if (spectra->choice.count > MAX_SIGNALS)
        return DS_FAIL(error, "a plot takes up to %d signals, not %zu; choose fewer", MAX_SIGNALS,
                       spectra->choice.count);

    struct drawing *drawing = ds_allocated(calloc(1, sizeof *drawing));

    drawing->spectra = spectra;
    for (enum ds_spectral what = responses ? DS_SPECTRAL_GAIN : DS_SPECTRAL_POWER; what <= last;
         what++) {
        for (size_t channel = responses; channel < spectra->choice.count; channel++)
            add_line(drawing, what, channel, low);
    }
    for (size_t i = 0; i < drawing->panel_count; i++) {
        fit_axis(&drawing->panels[i], drawing->contents[i].what);
        looks[i] = drawing->contents[i].looks;
    }

    struct ds_figure figure = {
        .title = title,
        .x = {"frequency", "Hz", low, spectra->high, .logarithmic = spectra->high > 4 * low},
        .panels = drawing->panels,
        .panel_count = drawing->panel_count,
        .looks = looks,
        .source = source,
    };
    bool drawn = ds_figure_draw(&figure, target, error);

    for (size_t i = 0; i < drawing->line_count; i++)
        free(drawing->lines[i]);
    free(drawing);
    return drawn;
}
