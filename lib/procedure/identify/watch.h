/*
 * What an identification keeps an eye on: the channels' noise, and how much of the room to each
 * trip and output limit is in use. It sees rows that hold every signal of its plan.
 */
#ifndef DS_PROCEDURE_IDENTIFY_WATCH_H
#define DS_PROCEDURE_IDENTIFY_WATCH_H

#include "procedure/identify/identify.h"

struct ds_margins {
    size_t count;
    struct ds_margin {
        char name[DS_PATH_SIZE];
        struct ds_source source;
        double min, max;
        double low, high;                 /* what it reads at rest */
        bool moved;                       /* beyond that */
    } at[DS_MAX_TRIPS + DS_MAX_CHANNELS]; /* the trips, then the outputs */

    double used;     /* the largest part of the room since it was last set to 0 */
    size_t tightest; /* where that was */
};

void ds_margins_list(struct ds_margins *margins, const struct ds_plan *plan);
void ds_margins_rest(struct ds_margins *margins, const double *row);
void ds_margins_see(struct ds_margins *margins, const double *row);

/* All zeros has seen nothing. */
struct ds_floor {
    double count, mean, squares, changes; /* at rest; the last is a sum of squares too */
    double last, step;                    /* the least change between rows; 0 until there is one */
    bool begun;
};

void ds_floor_see(struct ds_floor *floor, double value, bool at_rest);

/* The RMS value of all that it read at rest, or of a converter's steps. */
double ds_floor_unrest(const struct ds_floor *floor);

/* The same without a slow motion, such as that of a specimen which still swings. */
double ds_floor_noise(const struct ds_floor *floor);

/* The part by which steps that no noise blurs may falsify a sine of this amplitude. */
double ds_floor_bias(const struct ds_floor *floor, double amplitude);

/* The amplitude that has this bias. */
double ds_floor_least(const struct ds_floor *floor, double bias);

#endif
