/* What the methods runs, fetch and remove do on the archive thread. */
#ifndef DS_DAEMON_JOBS_H
#define DS_DAEMON_JOBS_H

#include "daemon/record/archive.h"

json_t *ds_job_list(const struct ds_shelves *shelves, struct ds_archive_job *job);
json_t *ds_job_fetch(const struct ds_shelves *shelves, struct ds_archive_job *job);
json_t *ds_job_remove(const struct ds_shelves *shelves, struct ds_archive_job *job);

#endif
