/* A report as one HTML page, which needs no network and has no script. */
#ifndef DS_CTL_REPORT_PAGE_H
#define DS_CTL_REPORT_PAGE_H

#include "ctl/report/assessment.h"

struct ds_page {
    FILE *out;
    const struct ds_assessment *assessment;
    const json_t *report; /* as from ctl/report/verdict.h */
    const char *title;
    struct ds_error undrawn; /* why a figure is missing; or empty */
};

void ds_page_write(struct ds_page *page);

/* Its parts. Each figure comes with its caption. */
void ds_page_histories(struct ds_page *page);
void ds_page_fidelity(struct ds_page *page);
void ds_page_tracking(struct ds_page *page, const struct ds_tracking *link);
void ds_page_spectra(struct ds_page *page);
void ds_page_events(const struct ds_page *page);
void ds_page_timing(const struct ds_page *page);
void ds_page_settings(const struct ds_page *page);

#endif
