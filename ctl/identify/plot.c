/* The Bode plot: gain and phase of each input, with the fitted model, and the coherence. */
#include <math.h>
#include <stdlib.h>

#include "ctl/identify/files.h"
#include "ctl/plot/figure.h"

#define CURVE_POINTS 400
#define MAX_PANELS (2 * DS_IDENTIFY_CHANNELS + 1)

enum {
    GAIN,
    PHASE,
    PARTS
};

struct sheet {
    const struct ds_identified *identified;
    double frequencies[DS_IDENTIFY_POINTS];
    double measured[DS_IDENTIFY_CHANNELS][PARTS][DS_IDENTIFY_POINTS];
    double coherence[DS_IDENTIFY_CHANNELS][DS_IDENTIFY_POINTS];
    double curve_frequencies[CURVE_POINTS], curve[PARTS][CURVE_POINTS];

    struct ds_unit_text units[DS_IDENTIFY_CHANNELS];
    struct ds_series series[MAX_PANELS][DS_IDENTIFY_CHANNELS + 1];
    struct ds_panel panels[MAX_PANELS];
    size_t panel_count;
};

static void trace_model(struct sheet *sheet)
{
    const struct ds_lag_fit *fit = &sheet->identified->findings.fit;
    double last = 0;

    for (size_t i = 0; i < CURVE_POINTS; i++) {
        double frequency = fit->from * pow(fit->to / fit->from, (double)i / (CURVE_POINTS - 1));
        double complex response = ds_lag_response(&fit->lag, frequency);
        double turned = 360 * frequency * fit->lag.dead_time;

        last += remainder(carg(response) * 180 / M_PI + turned - last, 360);
        sheet->curve_frequencies[i] = frequency;
        sheet->curve[GAIN][i] = cabs(response);
        sheet->curve[PHASE][i] = last - turned;
    }
}

/* Logarithmic only where the gain spans a decade. */
static struct ds_axis gain_axis(struct sheet *sheet, size_t channel)
{
    const struct ds_identified *identified = sheet->identified;
    const struct ds_identify_channel *input = &identified->design.channels[channel];
    struct ds_unit output = identified->test->request.outputs.at[identified->design.output].unit;
    double least = INFINITY;
    double most = 0;

    for (size_t i = 0; i < identified->sweep.count; i++) {
        least = fmin(least, sheet->measured[channel][GAIN][i]);
        most = fmax(most, sheet->measured[channel][GAIN][i]);
    }
    sheet->units[channel] = ds_unit_text(ds_unit_multiply(input->unit, output, -1));

    bool wide = most > 10 * least;

    return (struct ds_axis){"gain",
                            sheet->units[channel].text,
                            wide ? least / 1.5 : 0,
                            (wide ? 1.5 : 1.15) * most,
                            .logarithmic = wide,
                            .unprefixed = true};
}

static void add_channel(struct sheet *sheet, size_t channel)
{
    const struct ds_identified *identified = sheet->identified;
    size_t count = identified->sweep.count;
    bool fitted = identified->findings.fitted && identified->design.is_actuator &&
                  (int)channel == identified->design.follower;

    ds_identified_phases(identified, channel, sheet->measured[channel][PHASE]);
    for (size_t i = 0; i < count; i++) {
        const struct ds_identify_reading *reading = &identified->sweep.points[i].at[channel];

        sheet->measured[channel][GAIN][i] =
            ds_identify_is_sound(reading) ? cabs(reading->response) : NAN;
        sheet->coherence[channel][i] = reading->coherence;
    }
    if (fitted)
        trace_model(sheet);

    for (size_t part = 0; part < PARTS; part++) {
        struct ds_series *series = sheet->series[sheet->panel_count];

        series[0] = (struct ds_series){
            part == GAIN ? identified->design.channels[channel].name : NULL, DS_SERIES_POINTS,
            sheet->frequencies, sheet->measured[channel][part], count};
        series[1] = (struct ds_series){part == GAIN ? "model" : NULL, DS_SERIES_LINE,
                                       sheet->curve_frequencies, sheet->curve[part], CURVE_POINTS};
        sheet->panels[sheet->panel_count++] =
            (struct ds_panel){part == GAIN ? gain_axis(sheet, channel)
                                           : (struct ds_axis){"phase", "deg", .unprefixed = true},
                              series, fitted ? 2 : 1};
    }
}

static void add_coherence(struct sheet *sheet)
{
    const struct ds_identify_design *design = &sheet->identified->design;
    struct ds_series *series = sheet->series[sheet->panel_count];

    for (size_t i = 0; i < design->channel_count; i++)
        series[i] = (struct ds_series){design->channel_count > 1 ? design->channels[i].name : NULL,
                                       DS_SERIES_POINTS, sheet->frequencies, sheet->coherence[i],
                                       sheet->identified->sweep.count};
    sheet->panels[sheet->panel_count++] =
        (struct ds_panel){{"coherence", .min = 0, .max = 1.1}, series, design->channel_count};
}

bool ds_identified_plot(const struct ds_identified *identified, const char *source,
                        const char *path, struct ds_error *error)
{
    const struct ds_identify_design *design = &identified->design;
    const struct ds_lag *lag = &identified->findings.fit.lag;
    struct sheet *sheet = ds_allocated(calloc(1, sizeof *sheet));
    char title[DS_TEXT_SIZE];

    sheet->identified = identified;
    for (size_t i = 0; i < identified->sweep.count; i++)
        sheet->frequencies[i] = identified->sweep.points[i].frequency;
    for (size_t i = 0; i < design->channel_count; i++)
        add_channel(sheet, i);
    add_coherence(sheet);

    ds_text_format(title, sizeof title, "Response to outputs.%s",
                   identified->test->request.outputs.at[design->output].name);
    if (identified->findings.fitted && design->is_actuator)
        ds_text_append(title, sizeof title, ": delay %.2f ms, gain %#.4g", 1e3 * ds_lag_delay(lag),
                       lag->gain);

    struct ds_figure figure = {title,
                               {"frequency", "Hz", design->from / 1.1, design->to * 1.1,
                                .logarithmic = true, .unprefixed = true},
                               sheet->panels,
                               sheet->panel_count,
                               .source = source};
    bool saved = ds_figure_save(&figure, path, error);

    free(sheet);
    return saved;
}
