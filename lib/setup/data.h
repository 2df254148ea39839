/*
 * A user's matrix or record once it has been read: immutable, and named by what it holds. Its copy
 * is the same in a run, beside a saved test and on the socket: a NumPy file, followed by a line of
 * JSON with what that format has no place for. Not for the loop thread.
 */
#ifndef DS_SETUP_DATA_H
#define DS_SETUP_DATA_H

#include <jansson.h>
#include <stdint.h>

#include "import/import.h"

#define DS_DATA_MAX_BYTES ((size_t)DS_IMPORT_MAX_NUMBERS * sizeof(double) + ((size_t)1 << 20))

struct ds_data {
    char name[DS_NAME_SIZE];   /* of its copy: STEM-DIGEST.npy */
    char source[DS_TEXT_SIZE]; /* the file as the user named it; empty if it was typed */
    uint64_t digest;           /* of the numbers and all that gives them their meaning */

    /* The one that it is not has no values. */
    struct ds_matrix matrix;
    struct ds_record record;

    unsigned char *bytes; /* of its copy, into which the values point */
    size_t size;
};

/* Goes on from `seed`. It tells accidents apart, and is no defence against forgery. */
uint64_t ds_digest(uint64_t seed, const void *bytes, size_t size);

/* These copy what they are given. */
struct ds_data *ds_data_of_matrix(const struct ds_matrix *matrix, const char *source,
                                  struct ds_error *error);
struct ds_data *ds_data_of_record(const struct ds_record *record, const char *source,
                                  struct ds_error *error);

/* Checks a copy as one from a stranger. Takes `bytes` over, even if it fails. */
struct ds_data *ds_data_decode(unsigned char *bytes, size_t size, const char *name,
                               struct ds_error *error);

/* Reads the copy at `path`, whose last part is its name. */
struct ds_data *ds_data_read(const char *path, bool follow_link, struct ds_error *error);

/* Whether the text is a copy's name, with no folder. */
bool ds_data_is_name(const char *text);

/* {name, source, size, rows} for a matrix; {name, source, size, samples, step, unit} otherwise. */
json_t *ds_data_describe(const struct ds_data *data);

void ds_data_destroy(struct ds_data *data);

#endif
