#include "model/linear_part.h"

#include <math.h>
#include <stdlib.h>

/* More complex modes than the first take up to minutes to find, and the second about a second. */
#define MOST_COUPLED 500
#define FEW_COUPLED 200

#define APPROXIMATE                                                                                \
    "damping acts on massless rows, and is condensed with them, which is approximate; give them "  \
    "mass, or state that damper as a viscous element"

void ds_linear_part_notice(struct ds_linear_part *part, const char *format, ...)
{
    va_list arguments;

    if (part->notice_count == DS_MAX_NOTICES)
        return;

    va_start(arguments, format);
    ds_text_vformat(part->notices[part->notice_count++], DS_TEXT_SIZE, format, arguments);
    va_end(arguments);
}

static void copy_matrices(struct ds_linear_part *part, const struct ds_matrices *matrices)
{
    part->whole = true;
    for (size_t i = 0; i < part->rows.count; i++) {
        part->ground[i] = matrices->ground[part->rows.at[i]];
        for (size_t j = 0; j < part->rows.count; j++) {
            size_t at = part->rows.at[i] * matrices->size + part->rows.at[j];

            part->M[i][j] = matrices->M[at];
            part->C[i][j] = matrices->C[at];
            part->K[i][j] = matrices->K[at];
        }
    }
}

static bool has_mass(const struct ds_matrices *matrices, size_t row)
{
    for (size_t j = 0; j < matrices->size; j++) {
        if (matrices->M[row * matrices->size + j] != 0)
            return true;
    }
    return false;
}

static bool condense(struct ds_linear_part *part, const struct ds_part_request *request,
                     struct ds_error *error)
{
    struct ds_matrices *matrices = request->matrices;
    bool approximate = false;

    for (size_t row = 0; row < matrices->size; row++) {
        if (has_mass(matrices, row) && !ds_row_list_add(&part->rows, row))
            return DS_FAIL(error,
                           "more than %d rows have mass, which only the loop's model may, with "
                           "the exact integrator",
                           DS_MAX_COORDINATES);
    }
    for (size_t row = 0; row < matrices->size; row++) {
        if (ds_row_list_find(&part->rows, row) < 0 &&
            !ds_matrices_condense(matrices, row, &approximate))
            return DS_FAIL(error, "row %zu has no mass, and no stiffness holds it", row + 1);
    }
    if (approximate)
        ds_linear_part_notice(part, APPROXIMATE);
    copy_matrices(part, matrices);
    return true;
}

static size_t count_kept(const struct ds_part_request *request)
{
    const struct ds_undamped *undamped = request->undamped;
    size_t count = undamped->rigid;

    while (count < undamped->finite && count < request->most_modes &&
           undamped->omega[count] <= request->cutoff)
        count++;
    return count;
}

static void tell_truncation(struct ds_linear_part *part, const struct ds_undamped *undamped,
                            size_t kept)
{
    if (kept < undamped->finite)
        ds_linear_part_notice(
            part,
            "%zu of its %zu modes, from %.4g Hz up, %s truncated and act%s only "
            "statically; loop.rate, model.cutoff and model.modes set the limit",
            undamped->finite - kept, undamped->finite, undamped->omega[kept] / (2 * M_PI),
            undamped->finite - kept == 1 ? "is" : "are", undamped->finite - kept == 1 ? "s" : "");
    if (undamped->rounded)
        ds_linear_part_notice(part, "a mode's stiffness is negative, by no more than a file's "
                                    "rounding, and counts as zero");
}

static double *find_modal_damping(struct ds_linear_part *part,
                                  const struct ds_part_request *request, size_t kept)
{
    bool approximate = false;
    double *damping =
        request->coefficients
            ? calloc(kept * kept + 1, sizeof *damping)
            : ds_matrices_project(request->matrices, request->undamped, kept, &approximate);

    for (size_t j = 0; damping && request->coefficients && j < kept; j++)
        damping[j * kept + j] = request->coefficients[j];
    if (approximate)
        ds_linear_part_notice(part, APPROXIMATE);
    return damping;
}

/* Sets the coordinates, and gives those that may be loaded. */
static bool choose_rows(struct ds_linear_part *part, const struct ds_part_request *request,
                        struct ds_reduction_request *modal, struct ds_error *error)
{
    size_t n = request->matrices->size;

    if (n <= DS_MAX_COORDINATES && modal->modes == n) {
        for (size_t row = 0; row < n; row++)
            ds_row_list_add(&part->rows, row);
        if (request->coefficients &&
            !ds_matrices_damp(request->matrices, request->undamped, request->coefficients))
            return DS_FAIL(error, "out of memory");
        copy_matrices(part, request->matrices);
    } else if (!ds_row_list_add(&part->rows, n)) {
        return DS_FAIL(error, "its signals, ports and elements may use at most %d rows",
                       DS_MAX_COORDINATES - 1);
    }

    modal->rows = part->rows;
    for (size_t i = 0; i < part->rows.count; i++) {
        if (part->whole || part->rows.at[i] == n ||
            ds_row_list_find(&request->loaded, part->rows.at[i]) >= 0)
            modal->loaded |= (ds_coordinate_set)1 << i;
    }
    return true;
}

/* Cuts the modes and their damping down to the lowest, unless the user has said how many. */
static void limit_coupled(struct ds_linear_part *part, const struct ds_part_request *request,
                          double *damping, size_t *kept)
{
    if (request->most_modes != SIZE_MAX || request->undamped->rigid > FEW_COUPLED ||
        ds_most_coupled(*kept, request->undamped->omega, damping) <= MOST_COUPLED)
        return;

    ds_linear_part_notice(part,
                          "its damping couples the modes, so only the lowest %d are kept, which is "
                          "approximate near a strong damper; model.modes may ask for all %zu, "
                          "which take minutes to load",
                          FEW_COUPLED, *kept);
    for (size_t i = 1; i < FEW_COUPLED; i++)
        memmove(damping + i * FEW_COUPLED, damping + i * *kept, FEW_COUPLED * sizeof *damping);
    *kept = FEW_COUPLED;
}

static bool reduce(struct ds_linear_part *part, const struct ds_part_request *request,
                   struct ds_error *error)
{
    struct ds_reduction_request modal = {request->matrices, request->undamped, count_kept(request),
                                         .period = request->period,
                                         .coefficients = request->coefficients};

    if (!choose_rows(part, request, &modal, error))
        return false;

    double *damping = find_modal_damping(part, request, modal.modes);

    if (!damping)
        return DS_FAIL(error, "out of memory");

    limit_coupled(part, request, damping, &modal.modes);
    tell_truncation(part, request->undamped, modal.modes);
    modal.damping = damping;
    part->reduction = ds_reduce(&modal, error);
    free(damping);
    if (!part->reduction || !part->reduction->energetic)
        return part->reduction != NULL;

    ds_linear_part_notice(part, "what is left of its damping without the specimen's is indefinite, "
                                "so the model may be unstable on its own");
    return request->subtracted ||
           DS_FAIL(error,
                   "the damping matrix is indefinite: some motion would gain energy from it; "
                   "check its signs");
}

struct ds_linear_part *ds_linear_part_create(const struct ds_part_request *request,
                                             struct ds_error *error)
{
    struct ds_linear_part *part = calloc(1, sizeof *part);

    if (!part) {
        ds_error_set(error, "out of memory");
        return NULL;
    }
    part->rows = request->rows;
    if (request->undamped ? reduce(part, request, error) : condense(part, request, error))
        return part;

    ds_linear_part_destroy(part);
    return NULL;
}

void ds_linear_part_destroy(struct ds_linear_part *part)
{
    if (part)
        free(part->reduction);
    free(part);
}
