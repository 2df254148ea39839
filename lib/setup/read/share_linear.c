/*
 * From what a section says to its linear part. Each `set` and each point of a sweep builds a new
 * test, so the part and the modes behind it are kept under digests of all that went into them.
 */
#include <math.h>
#include <stdlib.h>

#include "base/linalg.h"
#include "setup/read/linear.h"

#define MODES_SEED 0x6d6f646573
#define DIGEST(seed, value) ds_digest(seed, &(value), sizeof(value))

static uint64_t digest_data(uint64_t seed, const struct ds_data *data)
{
    uint64_t digest = data ? data->digest : 0;

    return DIGEST(seed, digest);
}

static uint64_t digest_rows(uint64_t seed, const struct ds_row_list *rows)
{
    return ds_digest(DIGEST(seed, rows->count), rows->at, rows->count * sizeof *rows->at);
}

static uint64_t whole_key(const struct ds_linear_reading *reading)
{
    uint64_t key = DIGEST(MODES_SEED, reading->matrices.size);

    key = digest_data(digest_data(key, reading->data[DS_MASS]), reading->data[DS_STIFFNESS]);
    return DIGEST(key, reading->storeys[DS_STIFFNESS]);
}

static uint64_t remaining_key(const struct ds_linear_reading *reading)
{
    const struct ds_data *const *less = reading->subtracted;

    if (!less[DS_MASS] && !less[DS_STIFFNESS])
        return whole_key(reading);
    return digest_rows(
        digest_data(digest_data(whole_key(reading), less[DS_MASS]), less[DS_STIFFNESS]),
        &reading->subtracted_at);
}

static uint64_t part_key(const struct ds_linear_reading *reading,
                         const struct ds_part_request *request)
{
    const double numbers[] = {reading->storeys[DS_DAMPING],
                              reading->rayleigh.mass,
                              reading->rayleigh.stiffness,
                              reading->is_model,
                              reading->stepping.integrator,
                              request->period,
                              request->cutoff,
                              reading->stepping.modes,
                              reading->assembly.element_count > 0};
    uint64_t key = DIGEST(remaining_key(reading), numbers);

    key = digest_data(digest_data(key, reading->data[DS_DAMPING]), reading->subtracted[DS_DAMPING]);
    key = digest_rows(digest_data(key, reading->ratios), &reading->rayleigh.modes);
    key = digest_rows(digest_rows(digest_rows(key, &request->rows), &request->loaded),
                      &reading->subtracted_at);
    return ds_digest(key, reading->influence, reading->matrices.size * sizeof *reading->influence);
}

/* Of the matrices as they stand. */
static const struct ds_undamped *share_modes(const struct ds_linear_reading *reading, uint64_t key,
                                             struct ds_error *error)
{
    const struct ds_undamped *known = ds_find_shared(reading->builder, key);
    struct ds_undamped *found = known ? NULL : ds_undamped_find(&reading->matrices, error);

    if (!found)
        return known;

    ds_error_set(error, "out of memory");
    return ds_keep_shared(reading->builder, key, found, free) ? found : NULL;
}

static double ratio_of(const struct ds_data *ratios, size_t index)
{
    size_t n = ratios->matrix.size;

    return ratios->matrix.values[(index < n ? index : n - 1) * (n + 1)];
}

/* Solves 2 zeta omega = mass + stiffness omega^2 at both modes, and adds those factors. */
static bool fit_rayleigh(struct ds_linear_reading *reading, const struct ds_undamped *modes,
                         struct ds_error *error)
{
    struct ds_rayleigh *rayleigh = &reading->rayleigh;

    if (!reading->ratios)
        return DS_FAIL(error, "damping.modes needs a ratio to meet at them");
    if (rayleigh->modes.at[1] >= modes->finite - modes->rigid)
        return DS_FAIL(error, "damping.modes names mode %zu, but there are only %zu that swing",
                       rayleigh->modes.at[1] + 1, modes->finite - modes->rigid);

    double low = modes->omega[modes->rigid + rayleigh->modes.at[0]];
    double high = modes->omega[modes->rigid + rayleigh->modes.at[1]];
    double first = ratio_of(reading->ratios, 0);
    double second = ratio_of(reading->ratios, 1);
    double slope = first == second ? 0 : (second - first) / (high - low);
    double stiffness = 2 * (first + slope * high) / (low + high);

    if (!isfinite(stiffness))
        return DS_FAIL(error, "damping.modes names two of one frequency, but their ratios differ");

    rayleigh->mass += low * (2 * first - stiffness * low);
    rayleigh->stiffness += stiffness;
    reading->ratios = NULL;
    return true;
}

/* The damping of each shape, which for a finite mode is 2 zeta omega, from the ratios and from
 * Rayleigh's factors. */
static void find_coefficients(const struct ds_linear_reading *reading,
                              const struct ds_undamped *modes, struct ds_rayleigh rayleigh,
                              double *coefficients)
{
    for (size_t j = modes->finite; j < modes->size; j++)
        coefficients[j] = rayleigh.stiffness;
    for (size_t j = 0; j < modes->finite; j++) {
        double omega = modes->omega[j];

        coefficients[j] = rayleigh.mass + rayleigh.stiffness * omega * omega;
        if (reading->ratios && j >= modes->rigid)
            coefficients[j] += 2 * ratio_of(reading->ratios, j - modes->rigid) * omega;
    }
}

static bool fill_damping(struct ds_linear_reading *reading, const struct ds_undamped *modes,
                         double *coefficients)
{
    struct ds_matrices *matrices = &reading->matrices;
    size_t count = matrices->size * matrices->size;

    ds_subtract(count, -reading->rayleigh.mass, matrices->M, matrices->C);
    ds_subtract(count, -reading->rayleigh.stiffness, matrices->K, matrices->C);
    if (!reading->ratios || !modes)
        return true;

    find_coefficients(reading, modes, (struct ds_rayleigh){0}, coefficients);
    return ds_matrices_damp(matrices, modes, coefficients);
}

/* What cancels to rounding is gone, so that a specimen may be the whole of a mass or a spring. */
static void subtract(struct ds_linear_reading *reading)
{
    struct ds_matrices *matrices = &reading->matrices;
    double *whole[] = {
        [DS_MASS] = matrices->M, [DS_DAMPING] = matrices->C, [DS_STIFFNESS] = matrices->K};
    const struct ds_row_list *at = &reading->subtracted_at;

    for (size_t k = 0; k < DS_MATRICES; k++) {
        for (size_t i = 0; reading->subtracted[k] && i < at->count * at->count; i++) {
            double *entry =
                &whole[k][at->at[i / at->count] * matrices->size + at->at[i % at->count]];
            double left = *entry - reading->subtracted[k]->matrix.values[i];

            *entry = fabs(left) <= 1e-14 * fabs(*entry) ? 0 : left;
        }
    }
}

/* Brings the matrices to what the part is made of, and gives the request its modes. */
static bool prepare(struct ds_linear_reading *reading, struct ds_part_request *request,
                    const struct ds_undamped *modes, double *coefficients, struct ds_error *error)
{
    struct ds_matrices *matrices = &reading->matrices;
    bool exact = reading->stepping.integrator == DS_INTEGRATOR_EXACT;

    for (size_t i = 0; i < matrices->size; i++)
        matrices->ground[i] =
            -ds_dot_long(matrices->size, matrices->M + i * matrices->size, reading->influence);
    if (modes && reading->rayleigh.modes.count && !fit_rayleigh(reading, modes, error))
        return false;

    if (modes && exact && !request->subtracted && !reading->data[DS_DAMPING]) {
        find_coefficients(reading, modes, reading->rayleigh, coefficients);
        request->coefficients = coefficients;
    } else if (!fill_damping(reading, modes, coefficients)) {
        return DS_FAIL(error, "out of memory");
    }
    if (request->subtracted) {
        subtract(reading);
        modes = share_modes(reading, remaining_key(reading), error);
        if (!modes) {
            ds_error_prefix(error, "with the specimen subtracted");
            return false;
        }
    }
    request->undamped = exact ? modes : NULL;
    return true;
}

static struct ds_linear_part *create(struct ds_linear_reading *reading,
                                     struct ds_part_request request, struct ds_error *error)
{
    bool has_ratios = reading->ratios != NULL;
    bool needs_modes = has_ratios || (reading->is_model && !request.subtracted);
    const struct ds_undamped *modes =
        needs_modes ? share_modes(reading, whole_key(reading), error) : NULL;

    if (needs_modes && !modes)
        return NULL;

    double *coefficients = calloc(reading->matrices.size, sizeof *coefficients);
    struct ds_linear_part *part = NULL;

    if (!coefficients)
        ds_error_set(error, "out of memory");
    else if (prepare(reading, &request, modes, coefficients, error))
        part = ds_linear_part_create(&request, error);
    free(coefficients);

    if (part && has_ratios && modes->rigid && reading->assembly.element_count)
        ds_linear_part_notice(part,
                              "a damping ratio does not reach modes that only elements hold; "
                              "put their stiffness in the matrix, and give them in_matrix: true");
    return part;
}

static bool list_rows(const struct ds_assembly *assembly, struct ds_part_request *request)
{
    bool fits = true;

    request->loaded = assembly->ports;
    for (size_t k = 0; k < 2 * assembly->element_count; k++) {
        size_t row = assembly->elements[k / 2].ends[k % 2];

        fits &= row == DS_GROUND ||
                (ds_row_list_add(&request->loaded, row) && ds_row_list_add(&request->rows, row));
    }
    for (size_t i = 0; i < assembly->published.count; i++)
        fits &= ds_row_list_add(&request->rows, assembly->published.at[i]);
    return fits;
}

static void destroy_part(void *part)
{
    ds_linear_part_destroy(part);
}

const struct ds_linear_part *ds_share_linear(struct ds_linear_reading *reading,
                                             struct ds_error *error)
{
    const struct ds_builder *builder = reading->builder;
    const struct ds_stepping *stepping = &reading->stepping;
    double period = builder->plan->period;
    struct ds_part_request request = {
        &reading->matrices, .period = period,
        .cutoff = stepping->cutoff > 0 ? 2 * M_PI * stepping->cutoff : M_PI / period,
        .most_modes = stepping->modes ? (size_t)stepping->modes : SIZE_MAX,
        .subtracted = reading->subtracted_at.count > 0};

    if (!list_rows(&reading->assembly, &request)) {
        ds_error_set(error, "its signals, ports and elements may use at most %d rows",
                     DS_MAX_COORDINATES);
        return NULL;
    }

    /* A test keeps only what it asks for, and the next may need these. */
    ds_find_shared(builder, whole_key(reading));
    ds_find_shared(builder, remaining_key(reading));

    uint64_t key = part_key(reading, &request);
    const struct ds_linear_part *known = ds_find_shared(builder, key);
    struct ds_linear_part *part = known ? NULL : create(reading, request, error);

    if (!part)
        return known;

    ds_error_set(error, "out of memory");
    return ds_keep_shared(builder, key, part, destroy_part) ? part : NULL;
}
