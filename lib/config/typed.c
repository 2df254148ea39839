#include "config/typed.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "config/yaml.h"

#define MAX_SIZE 2000
#define ROUNDING 1e-9

static bool parse(struct ds_node *node, struct ds_error *error)
{
    struct ds_problems problems = {0};
    char *text = NULL;

    if (asprintf(&text, "rows: %s", node->text) < 0)
        return DS_FAIL(error, "out of memory");

    struct ds_node *root = ds_yaml_parse(text, "", &problems);
    bool parsed = root && root->first->kind == DS_NODE_LIST && !root->first->next;

    if (parsed) {
        node->kind = DS_NODE_LIST;
        node->first = root->first->first;
        root->first->first = NULL;
    }
    ds_node_destroy(root);
    ds_problems_clear(&problems);
    free(text);
    return parsed || DS_FAIL(error, "not a list of rows, as in [[2, -1], [-1, 1]]");
}

static void spell(FILE *stream, const struct ds_node *list)
{
    fputc('[', stream);
    for (const struct ds_node *item = list->first; item; item = item->next) {
        if (item->kind == DS_NODE_SCALAR)
            fputs(item->text, stream);
        else
            spell(stream, item);
        fputs(item->next ? ", " : "", stream);
    }
    fputc(']', stream);
}

bool ds_typed_prepare(struct ds_node *node, struct ds_error *error)
{
    if (node->kind == DS_NODE_SCALAR && *node->text == '[' && !parse(node, error))
        return false;
    if (node->kind != DS_NODE_LIST)
        return true;

    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);

    if (stream)
        spell(stream, node);
    if (!stream || fclose(stream) != 0) {
        free(text);
        return DS_FAIL(error, "out of memory");
    }
    free(node->text);
    node->text = text;
    return true;
}

static size_t count_items(const struct ds_node *list)
{
    size_t count = 0;

    for (const struct ds_node *item = list->first; item; item = item->next)
        count++;
    return count;
}

static bool read_entry(const struct ds_node *node, struct ds_unit unit, size_t row, size_t column,
                       double *value, struct ds_error *error)
{
    if (node->kind == DS_NODE_SCALAR ? ds_quantity_parse(node->text, unit, value, error)
                                     : DS_FAIL(error, "not a number"))
        return true;

    ds_error_prefix(error, "row %zu, column %zu", row + 1, column + 1);
    return false;
}

static bool read_rows(const struct ds_node *list, struct ds_unit unit, size_t size, double *values,
                      struct ds_error *error)
{
    bool diagonal = list->first->kind == DS_NODE_SCALAR;
    size_t i = 0;

    for (const struct ds_node *row = list->first; row; row = row->next, i++) {
        size_t j = 0;

        if (diagonal && !read_entry(row, unit, i, i, &values[i * size + i], error))
            return false;
        if (!diagonal && (row->kind != DS_NODE_LIST || count_items(row) != size))
            return DS_FAIL(error, "there are %zu rows, so row %zu must be a list of %zu numbers",
                           size, i + 1, size);
        for (const struct ds_node *entry = row->first; entry; entry = entry->next, j++) {
            if (!read_entry(entry, unit, i, j, &values[i * size + j], error))
                return false;
        }
    }
    return true;
}

/* Different units for the two halves may leave them a rounding apart. */
static bool make_symmetric(double *values, size_t size, struct ds_error *error)
{
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < i; j++) {
            double lower = values[i * size + j];
            double upper = values[j * size + i];

            if (fabs(lower - upper) > ROUNDING * fabs(lower))
                return DS_FAIL(error,
                               "not symmetric: row %zu, column %zu is %s, but row %zu, column %zu "
                               "is %s",
                               j + 1, i + 1, ds_number(upper).text, i + 1, j + 1,
                               ds_number(lower).text);
            values[j * size + i] = lower;
        }
    }
    return true;
}

double *ds_typed_read(const struct ds_node *node, struct ds_unit unit, size_t *size,
                      struct ds_error *error)
{
    bool single = node->kind == DS_NODE_SCALAR;

    *size = single ? 1 : count_items(node);
    if (*size == 0 || *size > MAX_SIZE) {
        ds_error_set(error, "a typed matrix has 1 to %d rows", MAX_SIZE);
        return NULL;
    }

    double *values = calloc(*size * *size, sizeof *values);

    if (!values)
        ds_error_set(error, "out of memory");
    else if (single ? ds_quantity_parse(node->text, unit, values, error)
                    : read_rows(node, unit, *size, values, error) &&
                          make_symmetric(values, *size, error))
        return values;
    free(values);
    return NULL;
}
