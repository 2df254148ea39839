/* The copies of a test's matrices and records (setup/data.h), in a folder and over the socket. */
#ifndef DS_SETUP_COPIES_H
#define DS_SETUP_COPIES_H

#include "setup/stock.h"

#define DS_COPIES_PIECE ((size_t)384 * 1024)   /* bytes in one message */
#define DS_COPIES_MAX_SENT ((size_t)128 << 20) /* bytes that may wait in a daemon for a load */

/* An array of ds_data_describe. */
json_t *ds_copies_describe(const struct ds_stock *stock);

/* Writes those that the folder lacks. It replaces nothing but a damaged copy. */
bool ds_copies_save(const struct ds_stock *stock, const char *folder, struct ds_error *error);

/* The same into the folder of a file, which a test that is written there needs. */
bool ds_copies_save_beside(const struct ds_stock *stock, const char *file, struct ds_error *error);

#endif
