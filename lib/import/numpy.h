/* NumPy's .npy files that hold a plain array of real numbers, of one or two dimensions. */
#ifndef DS_IMPORT_NUMPY_H
#define DS_IMPORT_NUMPY_H

#include <stdio.h>

#include "base/error.h"

#define DS_NUMPY_MAGIC "\x93NUMPY"

/* Reads from the start of the file. Gives the values by rows, which the caller frees. */
double *ds_numpy_read(FILE *file, size_t *rows, size_t *columns, struct ds_error *error);

#endif
