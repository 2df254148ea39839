/* What the user must know of a sound test, such as that modes were truncated. */
#ifndef DS_SETUP_NOTICES_H
#define DS_SETUP_NOTICES_H

#include <jansson.h>

#include "setup/test.h"

/* An array of texts, which the caller owns. */
json_t *ds_describe_notices(const struct ds_test *test);

#endif
