#include "stability/neutral.h"

#include <math.h>

#include "base/linalg.h"

#define NEGLIGIBLE 1e-11
#define PHASES 16 /* tried for each further delay; even, so that both signs are among them */
#define MAX_GROUPS 4

static bool has_entry(const struct ds_neutral *all, const bool *kept, size_t channel, bool in_row)
{
    for (size_t k = 0; k < all->size; k++) {
        if (kept[k] &&
            fabs(in_row ? all->direct[channel][k] : all->direct[k][channel]) > NEGLIGIBLE)
            return true;
    }
    return false;
}

/* The one channel that feeds k and nothing else, if there is one; else k. */
static size_t sole_feeder(const struct ds_neutral *all, const bool *kept, size_t k)
{
    size_t feeder = k;
    size_t feeders = 0;
    size_t fed = 0;

    for (size_t j = 0; j < all->size; j++) {
        if (kept[j] && fabs(all->direct[k][j]) > NEGLIGIBLE) {
            feeder = j;
            feeders++;
        }
    }
    for (size_t i = 0; i < all->size; i++)
        fed += kept[i] && fabs(all->direct[i][feeder]) > NEGLIGIBLE;
    return feeders == 1 && fed == 1 ? feeder : k;
}

/* Channels in series become one, so that the gain is that of a whole trip round the loop. */
static void merge_series(struct ds_neutral *all, bool *kept)
{
    for (size_t k = 0; k < all->size; k++) {
        size_t feeder = kept[k] ? sole_feeder(all, kept, k) : k;
        double gain = all->direct[k][feeder];

        if (feeder == k)
            continue;

        for (size_t i = 0; i < all->size; i++)
            all->direct[i][feeder] = all->direct[i][k] * gain;
        all->delays[feeder] += all->delays[k];
        kept[k] = false;
    }
}

void ds_neutral_take(struct ds_neutral *neutral, struct ds_jacobian *jacobian)
{
    struct ds_neutral all = {.size = jacobian->channels};
    bool kept[DS_MAX_LINES];
    size_t index[DS_MAX_LINES] = {0};

    for (size_t i = 0; i < all.size; i++) {
        kept[i] = true;
        all.delays[i] = jacobian->delays[i];
        for (size_t j = 0; j < all.size; j++)
            all.direct[i][j] =
                ds_jacobian_row(jacobian, jacobian->states + i)[jacobian->states + j];
    }
    for (size_t round = 0; round < all.size; round++) {
        for (size_t i = 0; i < all.size; i++)
            kept[i] = kept[i] && has_entry(&all, kept, i, true) && has_entry(&all, kept, i, false);
    }

    merge_series(&all, kept);

    *neutral = (struct ds_neutral){0};
    for (size_t i = 0; i < all.size; i++) {
        if (kept[i])
            index[neutral->size++] = i;
    }
    for (size_t i = 0; i < neutral->size; i++) {
        neutral->delays[i] = all.delays[index[i]];
        for (size_t j = 0; j < neutral->size; j++)
            neutral->direct[i][j] = all.direct[index[i]][index[j]];
    }
}

/* Numbers the distinct delays, and gives how many combinations of phases there are. */
static size_t group_delays(const struct ds_neutral *neutral, size_t *strides)
{
    size_t combinations = 1;

    for (size_t j = 0, groups = 1; j < neutral->size; j++) {
        size_t same = 0;

        while (neutral->delays[same] != neutral->delays[j])
            same++;
        strides[j] = same < j ? strides[same] : 0;
        if (same == j && j > 0 && groups++ < MAX_GROUPS) {
            strides[j] = combinations;
            combinations *= PHASES;
        }
    }
    return combinations;
}

double ds_neutral_gain(const struct ds_neutral *neutral, double sigma)
{
    size_t n = neutral->size;
    size_t strides[DS_MAX_LINES];
    size_t combinations = n ? group_delays(neutral, strides) : 0;
    double complex matrix[DS_MAX_LINES * DS_MAX_LINES];
    double gain = 0;

    for (size_t combination = 0; combination < combinations; combination++) {
        for (size_t j = 0; j < n; j++) {
            size_t phase = strides[j] ? combination / strides[j] % PHASES : 0;
            double complex factor =
                cexp(-sigma * neutral->delays[j] + 2 * M_PI * I * (double)phase / PHASES);

            for (size_t i = 0; i < n; i++)
                matrix[i * n + j] = neutral->direct[i][j] * factor;
        }
        gain = fmax(gain, ds_spectral_radius(n, matrix));
    }
    return gain;
}

double ds_neutral_level(const struct ds_neutral *neutral, double gain)
{
    double excess = log(ds_neutral_gain(neutral, 0) / gain);
    double shortest = INFINITY;
    double longest = 0;

    if (!(excess > log(NEGLIGIBLE)))
        return -INFINITY;

    for (size_t j = 0; j < neutral->size; j++) {
        shortest = fmin(shortest, neutral->delays[j]);
        longest = fmax(longest, neutral->delays[j]);
    }

    /* The gain's logarithm falls at a rate between these two. Beyond 700 the exponential overflows.
     */
    double low = fmax(fmin(excess / shortest, excess / longest), -700 / longest);
    double high = fmax(excess / shortest, excess / longest);

    while (high - low > 1e-12 * fabs(high)) {
        double middle = (low + high) / 2;

        if (ds_neutral_gain(neutral, middle) > gain)
            low = middle;
        else
            high = middle;
    }
    return high;
}

double complex ds_neutral_seed(const struct ds_neutral *neutral, int k)
{
    size_t strongest = 0;

    for (size_t j = 0; j < neutral->size; j++) {
        if (fabs(neutral->direct[j][j]) > fabs(neutral->direct[strongest][strongest]))
            strongest = j;
    }

    double turns = k + (neutral->direct[strongest][strongest] < 0 ? 0.5 : 1);

    return ds_neutral_level(neutral, 1) + 2 * M_PI * I * turns / neutral->delays[strongest];
}
