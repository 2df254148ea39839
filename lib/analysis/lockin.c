#include "analysis/lockin.h"

#include <math.h>
#include <string.h>

#include "analysis/limit.h"
#include "base/linalg.h"

#define OVERLAP_CORRELATION (1.0 / 6) /* of white noise in neighbouring blocks */
#define MOST_CORRELATION 0.99
#define IMAGE                                                                                      \
    0.01 /* of a ringing, which a block folds to almost a constant: no forecast sees that */
#define STEADY 1e-6 /* of an amplitude */

enum {
    OFFSET,
    SLOPE,
    COSINE,
    SINE
};

void ds_lockin_begin(struct ds_lockin *lockin, size_t channels, double frequency, size_t hop)
{
    lockin->channels = channels;
    lockin->hop = hop;
    lockin->step = 2 * M_PI * frequency;
    lockin->rows = lockin->blocks = 0;
    lockin->rising = lockin->falling = (struct ds_lockin_sums){0};
}

static void add_row(const struct ds_lockin *lockin, struct ds_lockin_sums *sums, double weight,
                    const double *terms, const double *row)
{
    for (size_t i = 0; i < DS_LOCKIN_TERMS; i++) {
        for (size_t j = i; j < DS_LOCKIN_TERMS; j++)
            sums->normal[i][j] += weight * terms[i] * terms[j];
    }
    for (size_t channel = 0; channel < lockin->channels; channel++) {
        double value = row[channel] - lockin->origin[channel];

        for (size_t i = 0; i < DS_LOCKIN_TERMS; i++)
            sums->right[channel][i] += weight * value * terms[i];
        sums->square[channel] += weight * value * value;
    }
}

static void finish_block(struct ds_lockin *lockin, const struct ds_lockin_sums *sums)
{
    for (size_t channel = 0; channel < lockin->channels; channel++) {
        double normal[DS_LOCKIN_TERMS * DS_LOCKIN_TERMS];
        double fit[DS_LOCKIN_TERMS];

        memcpy(normal, sums->normal, sizeof normal);
        memcpy(fit, sums->right[channel], sizeof fit);
        if (!ds_solve_definite(DS_LOCKIN_TERMS, normal, DS_LOCKIN_TERMS, fit))
            memset(fit, 0, sizeof fit);

        double left = sums->square[channel] - ds_dot(DS_LOCKIN_TERMS, fit, sums->right[channel]);

        lockin->amplitude[lockin->blocks][channel] = CMPLX(fit[COSINE], -fit[SINE]);
        lockin->residual[lockin->blocks][channel] = fmax(left, 0) / sums->normal[OFFSET][OFFSET];
    }
    lockin->blocks++;
}

void ds_lockin_push(struct ds_lockin *lockin, const double *row)
{
    double part = ((double)(lockin->rows % lockin->hop) + 0.5) / (double)lockin->hop;
    double weight = 0.5 - 0.5 * cos(M_PI * part);
    double phase = lockin->step * (double)lockin->rows;
    double terms[DS_LOCKIN_TERMS] = {1, part - 1, cos(phase), sin(phase)};

    if (lockin->rows == 0)
        memcpy(lockin->origin, row, lockin->channels * sizeof *row);
    add_row(lockin, &lockin->rising, weight, terms, row);
    terms[SLOPE] = part;
    add_row(lockin, &lockin->falling, 1 - weight, terms, row);

    if (++lockin->rows % lockin->hop)
        return;
    if (lockin->rows > lockin->hop && lockin->blocks < DS_LOCKIN_BLOCKS)
        finish_block(lockin, &lockin->falling);
    lockin->falling = lockin->rising;
    lockin->rising = (struct ds_lockin_sums){0};
}

struct mean {
    double complex value;
    double coherence, residual;
};

static struct mean mean_of(const struct ds_lockin *lockin, size_t channel, size_t blocks)
{
    struct mean mean = {0};
    double power = 0;

    for (size_t i = lockin->blocks - blocks; i < lockin->blocks; i++) {
        mean.value += lockin->amplitude[i][channel] / (double)blocks;
        mean.residual += lockin->residual[i][channel] / (double)blocks;
        power += ds_norm(lockin->amplitude[i][channel]) / (double)blocks;
    }
    mean.coherence = power > 0 ? fmin(1, ds_norm(mean.value) / power) : 0;
    mean.residual = sqrt(mean.residual);
    return mean;
}

/* The error of the mean, with the blocks' correlation from von Neumann's successive differences. */
static double scatter(const struct ds_lockin *lockin, size_t channel, size_t reference,
                      size_t blocks, double complex ratio)
{
    size_t first = lockin->blocks - blocks;
    double complex last = 0;
    double spread = 0;
    double steps = 0;

    for (size_t i = first; i < lockin->blocks; i++) {
        double complex miss =
            lockin->amplitude[i][channel] - ratio * lockin->amplitude[i][reference];

        spread += ds_norm(miss);
        steps += i > first ? ds_norm(miss - last) : 0;
        last = miss;
    }
    if (spread == 0)
        return 0;

    double rho = fmin(fmax(1 - steps / (2 * spread), OVERLAP_CORRELATION), MOST_CORRELATION);

    return sqrt(spread / (double)(blocks * (blocks - 1)) * (1 + rho) / (1 - rho));
}

double ds_lockin_noise(const struct ds_lockin *lockin, size_t blocks, double noise)
{
    return 2 * noise / sqrt((double)lockin->hop * ((double)blocks + 1.0 / 3));
}

struct ds_lockin_ratio ds_lockin_ratio(const struct ds_lockin *lockin, size_t channel,
                                       size_t reference, size_t blocks, double noise)
{
    struct mean y = mean_of(lockin, channel, blocks);
    struct mean u = mean_of(lockin, reference, blocks);
    struct ds_lockin_ratio ratio = {.uncertainty = INFINITY,
                                    .coherence = fmin(y.coherence, u.coherence),
                                    .amplitude = cabs(y.value),
                                    .residual = y.residual,
                                    .blocks = blocks};

    if (u.value == 0)
        return ratio;

    ratio.value = y.value / u.value;
    if (blocks > 1)
        ratio.uncertainty = fmax(scatter(lockin, channel, reference, blocks, ratio.value),
                                 ds_lockin_noise(lockin, blocks, noise)) /
                            cabs(u.value);
    return ratio;
}

static struct ds_limit limit_of(const struct ds_lockin *lockin, size_t channel, size_t blocks)
{
    double complex items[DS_LOCKIN_BLOCKS] = {0};
    double complex mean = mean_of(lockin, channel, blocks).value;

    for (size_t i = 0; i < blocks; i++)
        items[i] = lockin->amplitude[lockin->blocks - blocks + i][channel];

    struct ds_limit limit = ds_limit_find(items, blocks);
    double spread = 0;

    limit.uncertainty = fmax(limit.uncertainty, IMAGE * cabs(limit.value - mean));

    /* A reference that no loop moves has nothing to forecast. */
    for (size_t i = 0; i < blocks; i++)
        spread = fmax(spread, cabs(items[i] - mean));
    return spread < STEADY * cabs(mean) ? (struct ds_limit){mean, spread} : limit;
}

struct ds_lockin_ratio ds_lockin_forecast(const struct ds_lockin *lockin, size_t channel,
                                          size_t reference, size_t blocks, double noise)
{
    struct ds_limit y = limit_of(lockin, channel, blocks);
    struct ds_limit u = limit_of(lockin, reference, blocks);
    struct ds_lockin_ratio ratio = {.uncertainty = INFINITY,
                                    .amplitude = cabs(y.value),
                                    .residual = mean_of(lockin, channel, blocks).residual,
                                    .blocks = blocks};

    if (u.value == 0 || y.value == 0)
        return ratio;

    ratio.value = y.value / u.value;
    ratio.uncertainty = hypot(fmax(y.uncertainty, ds_lockin_noise(lockin, blocks, noise)),
                              cabs(ratio.value) * u.uncertainty) /
                        cabs(u.value);
    ratio.coherence = 1 / (1 + (double)blocks * pow(ratio.uncertainty, 2) / ds_norm(ratio.value));
    return ratio;
}
