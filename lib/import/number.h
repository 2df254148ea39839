/* Numbers as programs and spreadsheets write them. */
#ifndef DS_IMPORT_NUMBER_H
#define DS_IMPORT_NUMBER_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/*
 * Reads a finite number with that decimal mark: 12, -.75E-06, 1.0D-03, or 1.0-100, as Fortran
 * writes an exponent of three digits. Gives its length, or 0 if the text begins with none.
 */
size_t ds_number_scan(const char *text, size_t length, char mark, double *value);

/*
 * Reads a word that is one number, or several whose fixed-width fields touch. Gives how many, or
 * 0. `values` has room for length / 2 + 1.
 */
size_t ds_number_split(const char *word, size_t length, char mark, double *values);

/* Whether it is a whole number that fits an int. */
static inline bool ds_is_whole(double value)
{
    return fabs(value) < 2e9 && value == floor(value);
}

#endif
