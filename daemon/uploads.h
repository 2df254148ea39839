/* The copies of matrices and records (setup/data.h) that clients have sent for their next load. */
#ifndef DS_DAEMON_UPLOADS_H
#define DS_DAEMON_UPLOADS_H

#include "daemon/client.h"
#include "setup/stock.h"

struct ds_upload;

/* All zeros is an empty one. */
struct ds_uploads {
    struct ds_upload *list;
    sd_event_source *expiry;
};

/* Takes those of one connection out, as a list. */
struct ds_upload *ds_uploads_take(struct ds_uploads *uploads, uint64_t connection);

/* Checks them, and moves their numbers into the stock. For any thread. */
bool ds_upload_unpack(struct ds_upload *list, struct ds_stock **stock, struct ds_error *error);

void ds_upload_destroy(struct ds_upload *list);
void ds_uploads_clear(struct ds_uploads *uploads);

#endif
