/* What sign a symmetric matrix has, for telling the user. */
#ifndef DS_IMPORT_DEFINITE_H
#define DS_IMPORT_DEFINITE_H

#include "import/import.h"

struct ds_definiteness {
    size_t empty_rows; /* all zeros, as a massless degree of freedom's is */
    bool singular;     /* even without those, as a free structure's stiffness is */
    bool indefinite;   /* by more than the rounding to six digits explains */
    size_t row;        /* from 0: the first at which that shows */
};

bool ds_matrix_definiteness(const struct ds_matrix *matrix, struct ds_definiteness *found,
                            struct ds_error *error);

#endif
