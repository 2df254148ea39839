/* A symmetric matrix that is typed in a file: a list of rows, a list for the diagonal, or a number.
 */
#ifndef DS_CONFIG_TYPED_H
#define DS_CONFIG_TYPED_H

#include <stddef.h>

#include "base/unit.h"
#include "config/tree.h"

/*
 * Makes a list of a text such as "[[2, -1], [-1, 1]]", as a command gives one, and gives a list
 * that text as well, by which it is shown and compared. Leaves other nodes alone.
 */
bool ds_typed_prepare(struct ds_node *node, struct ds_error *error);

/* Gives it whole, by rows, in SI. The caller frees it. */
double *ds_typed_read(const struct ds_node *node, struct ds_unit unit, size_t *size,
                      struct ds_error *error);

#endif
