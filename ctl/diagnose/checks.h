/* The doctor's checks. Each adds to the findings, and changes nothing. */
#ifndef DS_CTL_DIAGNOSE_CHECKS_H
#define DS_CTL_DIAGNOSE_CHECKS_H

#include "ctl/diagnose/findings.h"
#include "ctl/diagnose/outlook.h"

struct ds_examination {
    const struct ds_call *call;
    const struct ds_outlook *outlook;
    const char *root; /* stands before /proc and /sys; empty for this machine's */
    json_t *findings;
};

/* The kernel, the rights, throttling, the governor, sleep states and isolation. */
void ds_check_host(const struct ds_examination *examination);

void ds_check_daemon(const struct ds_examination *examination);

/* The cards, their calibration, the bench and the disk. */
void ds_check_rig(const struct ds_examination *examination);

#endif
