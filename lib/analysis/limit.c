/*
 * Each item is regressed on a constant and those before it. The limit is that law's fixed point,
 * and its uncertainty that of the regression's forecast there.
 */
#include "analysis/limit.h"

#include <math.h>
#include <string.h>

#include "base/linalg.h"

#define MOST_TERMS 5
#define SIZE ((size_t)2 * MOST_TERMS)
#define RIDGE 1e-12
#define CAUTION                                                                                    \
    2 /* since the regressors are noisy too, and the best of several orders is taken               \
       */

struct regression {
    size_t terms, rows;
    double complex means[MOST_TERMS + 1]; /* of the items, then of those 1, 2, ... before */
    double complex moments[MOST_TERMS + 1][MOST_TERMS + 1]; /* about the means */
};

static struct regression gather(const double complex *items, size_t count, size_t terms)
{
    struct regression regression = {terms, count - terms, {0}, {{0}}};

    for (size_t k = terms; k < count; k++) {
        for (size_t i = 0; i <= terms; i++)
            regression.means[i] += items[k - i] / (double)regression.rows;
    }
    for (size_t k = terms; k < count; k++) {
        for (size_t i = 0; i <= terms; i++) {
            for (size_t j = 0; j <= terms; j++)
                regression.moments[i][j] +=
                    conj(items[k - i] - regression.means[i]) * (items[k - j] - regression.means[j]);
        }
    }
    return regression;
}

/* The normal equations, as real ones of twice the size. */
static bool solve(const struct regression *regression, double complex *x)
{
    double matrix[SIZE][SIZE];
    double right[SIZE];

    for (size_t i = 0; i < regression->terms; i++) {
        for (size_t j = 0; j < regression->terms; j++) {
            double complex moment = regression->moments[i + 1][j + 1] * (i == j ? 1 + RIDGE : 1);

            matrix[2 * i][2 * j] = matrix[2 * i + 1][2 * j + 1] = creal(moment);
            matrix[2 * i][2 * j + 1] = -cimag(moment);
            matrix[2 * i + 1][2 * j] = cimag(moment);
        }
    }
    memcpy(right, x, regression->terms * sizeof *x);
    if (!ds_solve_definite(2 * regression->terms, (double *)matrix, SIZE, right))
        return false;

    memcpy(x, right, regression->terms * sizeof *x);
    return true;
}

/* By how much a forecast from this point is less sure than the regression's own items. */
static double leverage(const struct regression *regression, double complex point)
{
    double complex weighted[MOST_TERMS] = {0};
    double sum = 1 / (double)regression->rows;

    for (size_t i = 0; i < regression->terms; i++)
        weighted[i] = conj(point - regression->means[i + 1]);
    solve(regression, weighted);
    for (size_t i = 0; i < regression->terms; i++)
        sum += creal((point - regression->means[i + 1]) * weighted[i]);
    return sum;
}

static struct ds_limit find_with(const double complex *items, size_t count, size_t terms)
{
    struct regression regression = gather(items, count, terms);
    double complex weights[MOST_TERMS] = {0};
    double complex constant = regression.means[0];
    double complex decay = 1;
    double left = creal(regression.moments[0][0]);

    for (size_t i = 0; i < terms; i++)
        weights[i] = regression.moments[i + 1][0];
    if (!solve(&regression, weights))
        return (struct ds_limit){0, INFINITY};

    for (size_t i = 0; i < terms; i++) {
        constant -= weights[i] * regression.means[i + 1];
        decay -= weights[i];
        left -= creal(regression.moments[0][i + 1] * weights[i]);
    }

    double complex value = constant / decay;
    double variance =
        fmax(left, RIDGE * creal(regression.moments[0][0])) / (double)(regression.rows - terms - 1);

    return (struct ds_limit){value,
                             CAUTION * sqrt(variance * leverage(&regression, value)) / cabs(decay)};
}

/*
 * A term that is left out biases the forecast, and hardly shows in the residuals. So each is
 * checked against that with one more.
 */
struct ds_limit ds_limit_find(const double complex *items, size_t count)
{
    struct ds_limit best = {0, INFINITY};
    struct ds_limit simpler = best;

    for (size_t terms = 1; terms <= MOST_TERMS && 3 * terms + 2 <= count; terms++) {
        struct ds_limit richer = find_with(items, count, terms);

        simpler.uncertainty = fmax(simpler.uncertainty, cabs(simpler.value - richer.value));
        if (simpler.uncertainty < best.uncertainty)
            best = simpler;
        simpler = richer;
    }
    return best;
}
