#include "model/blocks.h"

#include <math.h>

#define TERMS 14         /* of a series, */
#define SERIES_REACH 0.5 /* which reach rounding up to this norm */

void ds_blocks_multiply(size_t stride, const double *matrix, const double *from, double *to)
{
    for (size_t i = 0; i < stride; i++) {
        double first = from[i];
        double second = from[stride + i];

        to[i] = matrix[i] * first + matrix[stride + i] * second;
        to[stride + i] = matrix[2 * stride + i] * first + matrix[3 * stride + i] * second;
    }
}

struct block {
    double at[4];
};

static const struct block identity = {{1, 0, 0, 1}};

static struct block times(struct block a, struct block b)
{
    return (struct block){
        {a.at[0] * b.at[0] + a.at[1] * b.at[2], a.at[0] * b.at[1] + a.at[1] * b.at[3],
         a.at[2] * b.at[0] + a.at[3] * b.at[2], a.at[2] * b.at[1] + a.at[3] * b.at[3]}};
}

static struct block block_of(size_t stride, const double *matrix, size_t i)
{
    return (struct block){
        {matrix[i], matrix[stride + i], matrix[2 * stride + i], matrix[3 * stride + i]}};
}

void ds_blocks_compose(size_t stride, const double *left, const double *right, double *to)
{
    for (size_t i = 0; i < stride; i++) {
        struct block product = times(block_of(stride, left, i), block_of(stride, right, i));

        for (size_t k = 0; k < 4; k++)
            to[k * stride + i] = product.at[k];
    }
}

static struct block mix(double x, struct block a, double y, struct block b)
{
    for (size_t k = 0; k < 4; k++)
        a.at[k] = x * a.at[k] + y * b.at[k];
    return a;
}

/*
 * phi_k(Z), the sum of Z^j / (j + k)!. No root appears, so equal ones and zero ones need no case.
 * exp Z is kept less the identity, or a slow decay beside a very quick one would be rounded away.
 */
struct functions {
    struct block growth, phi1, phi2, phi3;
};

static struct functions sum_series(struct block Z)
{
    struct functions f = {.phi3 = identity};

    for (int j = TERMS; j > 0; j--)
        f.phi3 = mix(1, identity, 1.0 / (j + 3), times(Z, f.phi3));
    f.phi3 = mix(1.0 / 6, f.phi3, 0, identity);
    f.phi2 = mix(0.5, identity, 1, times(Z, f.phi3));
    f.phi1 = mix(1, identity, 1, times(Z, f.phi2));
    f.growth = times(Z, f.phi1);
    return f;
}

static struct functions at_twice(struct functions f)
{
    struct block sum = mix(2, identity, 1, f.growth); /* exp Z + 1 */

    return (struct functions){times(sum, f.growth), mix(0.5, times(sum, f.phi1), 0, identity),
                              mix(0.25, times(sum, f.phi2), 0.25, f.phi1),
                              mix(0.125, times(sum, f.phi3), 0.125, mix(0.5, f.phi1, 1, f.phi2))};
}

static struct functions functions_of(struct block Z)
{
    double norm = fmax(fabs(Z.at[0]) + fabs(Z.at[1]), fabs(Z.at[2]) + fabs(Z.at[3]));
    int halvings = norm > SERIES_REACH && isfinite(norm) ? ilogb(norm / SERIES_REACH) + 1 : 0;
    struct functions f = sum_series(mix(ldexp(1, -halvings), Z, 0, identity));

    for (int i = 0; i < halvings; i++)
        f = at_twice(f);
    return f;
}

void ds_blocks_discretise(size_t stride, const double *A, double h, double *factors)
{
    for (size_t i = 0; i < stride; i++) {
        struct functions half = functions_of(mix(h / 2, block_of(stride, A, i), 0, identity));
        struct functions whole = at_twice(half);
        const struct block found[DS_FACTORS] = {
            [DS_WHOLE] = mix(1, identity, 1, whole.growth),
            [DS_LOAD_START] = mix(h, whole.phi1, h, mix(-3, whole.phi2, 4, whole.phi3)),
            [DS_LOAD_MIDDLE] = mix(4 * h, whole.phi2, -8 * h, whole.phi3),
            [DS_LOAD_END] = mix(-h, whole.phi2, 4 * h, whole.phi3),
            [DS_HALF] = mix(1, identity, 1, half.growth),
            [DS_HALF_LOAD] = mix(h / 2, half.phi1, 0, identity),
        };

        for (size_t k = 0; k < 4 * (size_t)DS_FACTORS; k++)
            factors[k * stride + i] = found[k / 4].at[k % 4];
    }
}
