/* What the user must know of a sound test, such as that modes were truncated. */
#ifndef DS_SETUP_NOTICES_H
#define DS_SETUP_NOTICES_H

#include <jansson.h>

#include "setup/test.h"

/* An array of texts, which the caller owns. */
json_t *ds_describe_notices(const struct ds_test *test);

/*
 * The same, for each step and unit that a test states of its own record, and that now hold for one
 * which a command has put in its place. The tree names the stock's copies.
 */
json_t *ds_describe_borrowed(const struct ds_node *tree, const struct ds_stock *stock);

#endif
