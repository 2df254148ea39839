/* The spectra of some of a run's signals, and their responses to one of them. */
#ifndef DS_CTL_REPORT_SPECTRA_H
#define DS_CTL_REPORT_SPECTRA_H

#include "analysis/spectrum.h"
#include "ctl/plot/figure.h"
#include "record/choice.h"
#include "record/reader.h"

#define DS_SPECTRA_LEAST_ROWS 16

enum ds_spectral {
    DS_SPECTRAL_POWER,
    DS_SPECTRAL_GAIN,
    DS_SPECTRAL_PHASE, /* rad, from -pi to pi; a lag makes it fall */
    DS_SPECTRAL_COHERENCE,
};

struct ds_spectra {
    const struct ds_run_info *info;
    struct ds_choice choice;
    bool has_input;   /* the first of the choice is one */
    size_t length;    /* of a segment, in rows */
    double low, high; /* Hz; the band that is shown. By default all but 0 Hz. */

    struct ds_welch *welch;
    uint64_t next_tick;
};

/* The length that gives some fifteen averages of that many rows, as far as memory allows. */
size_t ds_spectra_length(uint64_t rows, size_t signal_count);

/* The longest that memory allows. */
size_t ds_spectra_longest(size_t signal_count);

/* Takes one that has its first four members set. */
bool ds_spectra_begin(struct ds_spectra *spectra, struct ds_error *error);
void ds_spectra_free(struct ds_spectra *spectra);

/* No segment spans rows that are missing, or that were not added. */
void ds_spectra_add(struct ds_spectra *spectra, const struct ds_row *row);

/* The same, with a value for each of the choice. */
void ds_spectra_add_values(struct ds_spectra *spectra, uint64_t tick, const double *values);

const struct ds_signal *ds_spectra_signal(const struct ds_spectra *spectra, size_t channel);

bool ds_spectra_in_band(const struct ds_spectra *spectra, size_t bin);

/* All but the power need an input. */
double ds_spectra_value(const struct ds_spectra *spectra, enum ds_spectral what, size_t channel,
                        size_t bin);

/* The bin in the band that has the most power; 0 if none has any. */
size_t ds_spectra_peak(const struct ds_spectra *spectra, size_t channel);

/* "(m/s2)^2/Hz" for the power, "m/N" for the gain. */
struct ds_unit_text ds_spectra_unit(const struct ds_spectra *spectra, enum ds_spectral what,
                                    size_t channel);

/* The power, in a panel for each unit; or with `responses` their gain, phase and coherence. */
bool ds_spectra_draw(const struct ds_spectra *spectra, bool responses, const char *title,
                     const char *source, struct ds_figure_target target, struct ds_error *error);

#endif
