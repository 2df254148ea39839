/* The structure that a linear part and nonlinear elements make. */
#ifndef DS_MODEL_ASSEMBLY_H
#define DS_MODEL_ASSEMBLY_H

#include "model/element.h"
#include "model/linear_part.h"

#define DS_GROUND SIZE_MAX

struct ds_element {
    const struct ds_element_type *type;
    char signal[DS_NAME_SIZE]; /* of its force */
    size_t ends[2];            /* rows, or DS_GROUND */
    bool turns;                /* its ends are rotations */
    union {
        double aligned;
        unsigned char bytes[DS_ELEMENT_SETTINGS];
    } settings;
};

/* Rows in these lists and at the elements' ends must be among the part's. */
struct ds_assembly {
    const struct ds_linear_part *part; /* must outlive the structure */
    struct ds_row_list published;      /* as xN, vN and aN, where N counts from 1 */
    struct ds_row_list ports;          /* as xN; published too */
    const bool *rotations;             /* for each row; only read in ds_assemble */
    bool grounded;                     /* it has the port `ground`, whose load is an acceleration */
    size_t element_count;
    struct ds_element elements[DS_MAX_ELEMENTS];
};

struct ds_structure *ds_assemble(const struct ds_assembly *assembly, struct ds_error *error);

/* Whether a structure is a reduction with nothing added. */
bool ds_assembly_is_bare(const struct ds_structure *structure);

#endif
