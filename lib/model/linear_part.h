/* What is kept of a linear structure's matrices. It is immutable, and dear to find. */
#ifndef DS_MODEL_LINEAR_PART_H
#define DS_MODEL_LINEAR_PART_H

#include "model/reduction.h"

#define DS_MAX_NOTICES 6

struct ds_linear_part {
    struct ds_row_list rows; /* that its coordinates are */

    /*
     * Whether those are all that move, so that these matrices are the whole of it. If not, only the
     * reduction is, whose last coordinate is the one that the ground loads.
     */
    bool whole;
    double M[DS_MAX_COORDINATES][DS_MAX_COORDINATES];
    double C[DS_MAX_COORDINATES][DS_MAX_COORDINATES];
    double K[DS_MAX_COORDINATES][DS_MAX_COORDINATES];
    double ground[DS_MAX_COORDINATES];
    struct ds_reduction *reduction; /* NULL unless it is to step exactly */

    size_t notice_count;
    char notices[DS_MAX_NOTICES][DS_TEXT_SIZE];
};

struct ds_part_request {
    struct ds_matrices *matrices; /* which it may overwrite */
    struct ds_row_list rows;      /* that must be coordinates */
    struct ds_row_list loaded;    /* those of them that may bear a load */

    /* For a reduction. Without `undamped` it makes none, and condenses the other massless rows. */
    const struct ds_undamped *undamped;
    const double *coefficients; /* NULL, or the damping of each of its shapes in place of C */
    double period, cutoff;      /* s and rad/s */
    size_t most_modes;
    bool subtracted; /* its damping may then be indefinite */
};

struct ds_linear_part *ds_linear_part_create(const struct ds_part_request *request,
                                             struct ds_error *error);
void ds_linear_part_destroy(struct ds_linear_part *part);

void ds_linear_part_notice(struct ds_linear_part *part, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
