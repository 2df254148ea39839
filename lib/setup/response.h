/*
 * The rig's measured frequency responses. Each is the spectrum of an input's column over that of an
 * output's in the same rows, so it holds the sampling too. A lag has a negative phase.
 */
#ifndef DS_SETUP_RESPONSE_H
#define DS_SETUP_RESPONSE_H

#include <stddef.h>

#define DS_MAX_RESPONSES 16
#define DS_RESPONSE_MIN_POINTS 4
#define DS_RESPONSE_MAX_POINTS 600

enum ds_response_list {
    DS_RESPONSE_FREQUENCIES, /* Hz, rising */
    DS_RESPONSE_REAL,        /* SI */
    DS_RESPONSE_IMAGINARY,
    DS_RESPONSE_LISTS
};

struct ds_response {
    const char *name; /* the test's tree owns the texts */
    const char *texts[DS_RESPONSE_LISTS];
    int output, input;
    double rate; /* Hz, at which it was measured */
    size_t count;
    double (*lists)[DS_RESPONSE_MAX_POINTS]; /* owned */
};

struct ds_responses {
    size_t count;
    struct ds_response at[DS_MAX_RESPONSES];
};

/* NULL if that pair was not measured. */
const struct ds_response *ds_responses_find(const struct ds_responses *responses, int output,
                                            int input);

void ds_responses_release(struct ds_responses *responses);

#endif
