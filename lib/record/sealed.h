/* Binary files that end in a checksum, so that a damaged one is never taken for sound. */
#ifndef DS_RECORD_SEALED_H
#define DS_RECORD_SEALED_H

#include "record/folder.h"

bool ds_sealed_write(const struct ds_folder *folder, const char *name, const void *bytes,
                     size_t size, struct ds_error *error);

/* Gives the bytes without their checksum, which the caller frees; or NULL. */
void *ds_sealed_read(const char *path, size_t *size, struct ds_error *error);

#endif
