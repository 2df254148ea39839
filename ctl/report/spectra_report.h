/* What dsctl spectrum says of spectra: as CSV, as JSON, and from that as text. */
#ifndef DS_CTL_REPORT_SPECTRA_REPORT_H
#define DS_CTL_REPORT_SPECTRA_REPORT_H

#include "ctl/report/playback.h"
#include "ctl/report/spectra.h"

bool ds_spectra_save_csv(const struct ds_spectra *spectra, const char *path,
                         struct ds_error *error);

/* The command's result. `recording` is what the spectra are of. */
json_t *ds_spectra_describe(const struct ds_spectra *spectra, const struct ds_playback *recording);

void ds_spectra_print(const json_t *result);

#endif
