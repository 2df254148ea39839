/* One real array of a MATLAB file of any version, dense or sparse. */
#ifndef DS_CONVERT_MATLAB_READ_H
#define DS_CONVERT_MATLAB_READ_H

#include "import/import.h"

/* Without a variable's name, the file must hold one array, beside any single numbers. */
ds_array_reader ds_matlab_read_array;

#endif
