/* The structure of type `linear`: what its readers share. */
#ifndef DS_SETUP_READ_LINEAR_H
#define DS_SETUP_READ_LINEAR_H

#include "model/assembly.h"
#include "setup/read/data.h"

enum ds_integrator {
    DS_INTEGRATOR_EXACT,
    DS_INTEGRATOR_KR_ALPHA,
    DS_INTEGRATOR_RUNGE_KUTTA
};

struct ds_stepping {
    int integrator; /* an enum ds_integrator */
    double spectral_radius;
    double cutoff; /* Hz; 0 for half the loop's rate */
    int modes;     /* 0 for all */
};

enum {
    DS_MASS,
    DS_DAMPING,
    DS_STIFFNESS,
    DS_MATRICES
};

/* What a section says. The data are NULL where it says nothing. */
struct ds_linear_reading {
    const struct ds_builder *builder;
    struct ds_section *section;
    bool is_model;
    bool failed;

    const struct ds_data *data[DS_MATRICES];
    bool storeys[DS_MATRICES];    /* that matrix is a diagonal of them */
    const struct ds_data *ratios; /* a diagonal */
    struct ds_rayleigh {
        double mass, stiffness;
        struct ds_row_list modes; /* at which it meets the ratios */
    } rayleigh;

    const struct ds_data *subtracted[DS_MATRICES];
    struct ds_row_list subtracted_at; /* in the order given */

    /* The size is 0 after a problem with the matrices. */
    struct ds_matrices matrices;
    struct ds_dof *labels; /* or NULL; lives with M */
    bool *rotations;
    double *influence;

    struct ds_stepping stepping;
    struct ds_assembly assembly;
};

/* linear.c. NULL if it cannot. */
struct ds_structure *ds_read_linear(const struct ds_builder *builder, struct ds_section *section,
                                    struct ds_stepping *stepping);
void ds_list_linear(const struct ds_reference *reference, const char *path);

/* linear.c. Reads a row that lists rows of the matrices, in the order given. */
void ds_read_rows(struct ds_linear_reading *reading, struct ds_section *section,
                  const struct ds_param *param, struct ds_row_list *rows);

/* linear.c. Notes a problem with a key, or with the section if that is NULL. */
#define DS_REFUSE(reading, ...) ((reading)->failed = true, ds_section_problem(__VA_ARGS__))

/* matrices.c */
void ds_read_matrices(struct ds_linear_reading *reading);
void ds_list_matrices(const struct ds_reference *reference);

/* elements.c */
void ds_read_elements(struct ds_linear_reading *reading);
void ds_list_elements(const struct ds_reference *reference);

/* share_linear.c. Finds the linear part of a sound reading, unless the test before has it. */
const struct ds_linear_part *ds_share_linear(struct ds_linear_reading *reading,
                                             struct ds_error *error);

#endif
