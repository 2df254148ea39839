#include "convert/matlab_read.h"

#include <hdf5.h>
#include <matio.h>
#include <stdio.h>
#include <stdlib.h>

#define HEADER_SIZE 128

static bool is_numeric(const matvar_t *variable)
{
    return variable->name && variable->class_type >= MAT_C_SPARSE &&
           variable->class_type <= MAT_C_UINT64 && variable->rank >= 2 && variable->dims;
}

/* matio fills what is missing from a file that was cut short with zeros. */
static bool is_whole(const char *path)
{
    FILE *file = fopen(path, "re");
    unsigned char bytes[HEADER_SIZE];
    bool whole = file && fread(bytes, 1, HEADER_SIZE, file) == HEADER_SIZE;
    bool big_endian = whole && bytes[HEADER_SIZE - 2] == 'M';

    while (whole && fread(bytes, 1, 8, file) == 8) {
        long length = 0;

        for (int i = 0; i < 4; i++)
            length = length << 8 | bytes[big_endian ? 4 + i : 7 - i];
        whole = length > 0 && fseek(file, length - 1, SEEK_CUR) == 0 && fgetc(file) != EOF;
    }
    if (file)
        fclose(file);
    return whole;
}

/* Puts the name of the variable to read in `name`. */
static bool choose(mat_t *file, const char *wanted, char *name, size_t size, struct ds_error *error)
{
    char list[256] = "";
    size_t arrays = 0;
    size_t numbers = 0;
    bool found = false;

    for (matvar_t *next; (next = Mat_VarReadNextInfo(file)); Mat_VarFree(next)) {
        if (!is_numeric(next))
            continue;

        bool single = next->dims[0] <= 1 && next->dims[1] <= 1;

        ds_text_append(list, sizeof list, "%s%s (%zu x %zu)", *list ? ", " : "",
                       ds_text_is_name(next->name) ? next->name : "?", next->dims[0],
                       next->dims[1]);
        found |= wanted && ds_text_equal(next->name, wanted);
        if (!single || !arrays)
            ds_text_copy(name, size, wanted ? wanted : next->name);
        arrays += !single;
        numbers += single;
    }

    if (!*list)
        return DS_FAIL(error, "it is damaged, or holds no array of numbers; if the array is in a "
                              "structure or a cell, save it by itself");
    if (wanted && !found)
        return DS_FAIL(error, "it has no array \"%s\"; the variables are %s", wanted, list);
    if (!wanted && (arrays ? arrays : numbers) > 1)
        return DS_FAIL(error, "it holds several arrays; give the variable to read: %s", list);
    return true;
}

static bool check_shape(const matvar_t *variable, struct ds_error *error)
{
    if (!variable || !is_numeric(variable))
        return DS_FAIL(error, "the MATLAB file is damaged");
    if (variable->isComplex)
        return DS_FAIL(error, "the array is complex; save its real part");
    if (variable->rank > 2)
        return DS_FAIL(error, "the array has more than two dimensions");
    if (!variable->dims[0] || !variable->dims[1])
        return DS_FAIL(error, "the array is empty");
    if (variable->dims[0] > DS_IMPORT_MAX_NUMBERS / variable->dims[1])
        return DS_FAIL(error, "the array is %zu x %zu, but may hold %d numbers at most",
                       variable->dims[0], variable->dims[1], DS_IMPORT_MAX_NUMBERS);
    return true;
}

static bool element(const void *data, enum matio_types type, size_t index, double *value)
{
    switch (type) {
    case MAT_T_DOUBLE:
        *value = ((const double *)data)[index];
        return true;
    case MAT_T_SINGLE:
        *value = ((const float *)data)[index];
        return true;
    case MAT_T_INT8:
        *value = ((const int8_t *)data)[index];
        return true;
    case MAT_T_UINT8:
        *value = ((const uint8_t *)data)[index];
        return true;
    case MAT_T_INT16:
        *value = ((const int16_t *)data)[index];
        return true;
    case MAT_T_UINT16:
        *value = ((const uint16_t *)data)[index];
        return true;
    case MAT_T_INT32:
        *value = ((const int32_t *)data)[index];
        return true;
    case MAT_T_UINT32:
        *value = ((const uint32_t *)data)[index];
        return true;
    case MAT_T_INT64:
        *value = (double)((const int64_t *)data)[index];
        return true;
    case MAT_T_UINT64:
        *value = (double)((const uint64_t *)data)[index];
        return true;
    default:
        return false;
    }
}

static bool copy_dense(const matvar_t *variable, double *values)
{
    size_t rows = variable->dims[0];
    size_t columns = variable->dims[1];
    bool copied = variable->nbytes >= rows * columns * Mat_SizeOf(variable->data_type);

    for (size_t i = 0; copied && i < rows * columns; i++)
        copied =
            element(variable->data, variable->data_type, i, &values[i % rows * columns + i / rows]);
    return copied;
}

static bool copy_sparse(const matvar_t *variable, double *values)
{
    const mat_sparse_t *sparse = variable->data;
    size_t columns = variable->dims[1];

    if (!sparse->jc || sparse->njc != columns + 1)
        return false;

    for (size_t j = 0; j < columns; j++) {
        for (size_t k = sparse->jc[j]; k < sparse->jc[j + 1]; k++) {
            if (!sparse->ir || !sparse->data || k >= sparse->nir || k >= sparse->ndata ||
                sparse->ir[k] >= variable->dims[0] ||
                !element(sparse->data, variable->data_type, k,
                         &values[sparse->ir[k] * columns + j]))
                return false;
        }
    }
    return true;
}

static double *to_rows(const matvar_t *variable, struct ds_error *error)
{
    double *values = calloc(variable->dims[0] * variable->dims[1], sizeof *values);
    bool sparse = variable->class_type == MAT_C_SPARSE;

    if (values && variable->data &&
        (sparse ? copy_sparse(variable, values) : copy_dense(variable, values)))
        return values;

    ds_error_set(error, values ? "the MATLAB file is damaged" : "out of memory");
    free(values);
    return NULL;
}

static double *read_variable(mat_t *file, const char *name, size_t *rows, size_t *columns,
                             struct ds_error *error)
{
    matvar_t *variable = Mat_VarReadInfo(file, name);
    bool fits = check_shape(variable, error);

    Mat_VarFree(variable);
    variable = fits ? Mat_VarRead(file, name) : NULL;

    double *values = fits && check_shape(variable, error) ? to_rows(variable, error) : NULL;

    if (values) {
        *rows = variable->dims[0];
        *columns = variable->dims[1];
    }
    Mat_VarFree(variable);
    return values;
}

double *ds_matlab_read_array(const char *path, const char *variable, size_t *rows, size_t *columns,
                             struct ds_error *error)
{
    /* Version 7.3 is HDF5, which would print its own errors. */
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);

    mat_t *file = Mat_Open(path, MAT_ACC_RDONLY);
    char name[DS_PATH_SIZE] = "";
    double *values = NULL;

    if (!file || (Mat_GetVersion(file) == MAT_FT_MAT5 && !is_whole(path)))
        ds_error_set(error, "the MATLAB file is damaged or cut short");
    else if (choose(file, variable, name, sizeof name, error))
        values = read_variable(file, name, rows, columns, error);
    if (file)
        Mat_Close(file);
    return values;
}
