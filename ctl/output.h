/* Reading results and printing them. Results go to standard output, all else to standard error. */
#ifndef DS_CTL_OUTPUT_H
#define DS_CTL_OUTPUT_H

#include <stdio.h>

#include "base/text.h"
#include "ctl/call.h"
#include "rpc/member.h"

struct ds_shown {
    char text[DS_TEXT_SIZE + 64];
};

/* A value in a form that `set` takes, with every digit. */
struct ds_shown ds_show_exact(const json_t *value);

/* For reading: six digits, then the unit. */
struct ds_shown ds_show(const json_t *value, const char *unit);

/* "1 row", "2 rows". */
struct ds_shown ds_show_count(long long count, const char *noun);

/* "fault at tick N: REASON". */
struct ds_shown ds_show_fault(const json_t *fault);

/* Three digits, in ns, us, ms or s. */
struct ds_number ds_show_nanoseconds(double nanoseconds);

/* What follows a status's state, such as ", fading in". Empty where the state tells all. */
const char *ds_show_activity(const json_t *status);

/* The length of the longest of that member's texts in an array of objects, or `least`. */
int ds_column_width(const json_t *array, const char *key, int least);

void ds_print_json(const json_t *value, size_t flags);

void ds_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Warns of each text in the result's `warnings`. */
void ds_print_warnings(const json_t *result);

/* Prints how the call failed. As JSON it has the members of `result` too, which may be NULL. */
void ds_print_failure(const struct ds_call *call, json_t *result);

#endif
