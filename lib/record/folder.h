/* The names and the files of a run's folder. */
#ifndef DS_RECORD_FOLDER_H
#define DS_RECORD_FOLDER_H

#include <limits.h>
#include <stddef.h>

#include "base/error.h"

#define DS_RUN_FORMAT 1
#define DS_RUN_SAMPLES "samples.npy"
#define DS_RUN_METADATA "run.json"
#define DS_RUN_EVENTS "events.jsonl"
#define DS_RUN_SNAPSHOT "engine.bin"
#define DS_RUN_LOADER "load_run.m"

struct ds_path {
    char text[PATH_MAX];
};

/* An open folder. Its files are reached through `fd`, so never those of another of that name. */
struct ds_folder {
    struct ds_path path;
    int fd;
};

/* A run's name is a plain file name in UTF-8, which cannot lead out of its directory. */
bool ds_run_name_check(const char *name, struct ds_error *error);

/*
 * Creates an empty folder in `directory`, and that too if need be, and gives its absolute path. A
 * name that is taken is refused. For NULL the name is the time in UTC, as in 20260131T093000Z, with
 * -2, -3 and so on after it if that is taken.
 */
bool ds_run_folder_claim(const char *directory, const char *name, struct ds_path *folder,
                         struct ds_error *error);

/*
 * The same, but the new folder is `draft`, renamed in one step. A name by the time follows
 * `prefix`.
 */
bool ds_run_folder_publish(const char *draft, const char *directory, const char *name,
                           const char *prefix, struct ds_path *folder, struct ds_error *error);

/* Renames a folder, unless `to` exists. Gives an errno, or 0. */
int ds_run_folder_move(const char *from, const char *to);

/* Creates the folder and its parents; or checks that the one that exists is empty. */
bool ds_run_folder_prepare(const char *folder, struct ds_error *error);

bool ds_run_file(const char *folder, const char *file, struct ds_path *path,
                 struct ds_error *error);

/* The last part of the path may be a symbolic link only with `follow`. The caller closes `fd`. */
bool ds_folder_open(struct ds_folder *folder, const char *path, bool follow,
                    struct ds_error *error);

/* Writes a file whole and syncs it. A failure leaves the one that was there. */
bool ds_folder_put(const struct ds_folder *folder, const char *name, const void *bytes, size_t size,
                   struct ds_error *error);

/* Removes a folder that holds no other. run.json goes last. */
bool ds_folder_remove(const struct ds_folder *folder, struct ds_error *error);

/*
 * Shows that the run is being written, until the descriptor that it gives is closed, as it is when
 * the process dies. -1 if the file system cannot.
 */
int ds_run_lock(const struct ds_folder *folder);
bool ds_run_is_locked(const char *folder);

#endif
