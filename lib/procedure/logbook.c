#include "procedure/logbook.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "rpc/json.h"
#include "rpc/member.h"

#define POINTS "points.jsonl"
#define RESULT "result.json"
#define PROGRESS "progress.json" /* its lock shows that the procedure lives */
#define PROGRESS_BYTES 2048
#define MAX_FILE_BYTES ((size_t)1 << 28)
#define SHOW_SECONDS 0.2

struct ds_logbook {
    struct ds_logbook_path folder;
    char command[DS_NAME_SIZE];
    bool rehearsal;
    char source[DS_TEXT_SIZE];
    struct ds_audience audience;
    int progress_fd, points_fd;
    json_t *points;
    double shown; /* s */
};

static struct ds_logbook_path path_in(const char *folder, const char *name)
{
    struct ds_logbook_path path;

    ds_text_format(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

struct ds_logbook_path ds_logbook_path(const struct ds_logbook *book, const char *name)
{
    return path_in(book->folder.text, name);
}

/* A last line without its newline was cut short. `whole` gets the length without it. */
static json_t *read_points(const char *folder, size_t *whole, struct ds_error *error)
{
    struct ds_logbook_path path = path_in(folder, POINTS);
    char *text = ds_file_read_text(path.text, MAX_FILE_BYTES, error);
    json_t *points = text ? json_array() : NULL;

    *whole = 0;
    for (char *end; points && (end = strchr(text + *whole, '\n'));
         *whole = (size_t)(end - text) + 1) {
        json_t *point = json_loadb(text + *whole, (size_t)(end - text) - *whole, 0, NULL);

        if (json_array_append_new(points, point) != 0 || !json_is_object(point)) {
            ds_error_set(error, "%s is damaged", path.text);
            json_decref(points);
            points = NULL;
        }
    }
    free(text);
    return points;
}

json_t *ds_logbook_read_points(const char *folder, struct ds_error *error)
{
    size_t whole = 0;

    return read_points(folder, &whole, error);
}

char *ds_logbook_read_test(const char *folder, struct ds_error *error)
{
    return ds_file_read_text(path_in(folder, DS_LOGBOOK_TEST).text, MAX_FILE_BYTES, error);
}

json_t *ds_logbook_read_result(const char *folder)
{
    return json_load_file(path_in(folder, RESULT).text, 0, NULL);
}

/* In place and padded, since a new file would not have the lock. */
static bool write_progress(struct ds_logbook *book, double fraction, const char *text)
{
    json_t *progress =
        json_pack("{ss sb so so}", "command", book->command, "rehearsal", book->rehearsal,
                  "fraction", ds_json_number(fraction), "text", ds_json_text(text));
    char *line = ds_json_dump(progress, 0);
    char padded[PROGRESS_BYTES + 1];

    ds_text_format(padded, sizeof padded, "%-*s\n", PROGRESS_BYTES - 1, line ? line : "");
    free(line);
    json_decref(progress);
    return pwrite(book->progress_fd, padded, PROGRESS_BYTES, 0) == PROGRESS_BYTES;
}

static bool open_files(struct ds_logbook *book, struct ds_error *error)
{
    const char *folder = book->folder.text;
    size_t whole = 0;

    book->progress_fd = open(path_in(folder, PROGRESS).text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (book->progress_fd >= 0 &&
        fcntl(book->progress_fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0 &&
        (errno == EAGAIN || errno == EACCES))
        return DS_FAIL(error, "a procedure is still at work in %s", folder);

    book->points_fd =
        open(path_in(folder, POINTS).text, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (book->progress_fd < 0 || book->points_fd < 0 || !write_progress(book, NAN, "beginning"))
        return DS_FAIL(error, "cannot write in %s: %s", folder, strerror(errno));

    book->points = read_points(folder, &whole, error);
    unlink(path_in(folder, RESULT).text);
    return book->points && (ftruncate(book->points_fd, (off_t)whole) == 0 ||
                            DS_FAIL(error, "cannot write in %s: %s", folder, strerror(errno)));
}

struct ds_logbook *ds_logbook_open(const char *folder, const char *command, bool rehearsal,
                                   struct ds_audience audience, struct ds_error *error)
{
    struct ds_logbook *book = malloc(sizeof *book);

    if (!book) {
        ds_error_set(error, "out of memory");
        return NULL;
    }
    *book = (struct ds_logbook){
        .rehearsal = rehearsal, .audience = audience, .progress_fd = -1, .points_fd = -1};
    ds_text_copy(book->folder.text, sizeof book->folder.text, folder);
    ds_text_copy(book->command, sizeof book->command, command);
    ds_text_format(book->source, sizeof book->source, "%s %s",
                   rehearsal ? "rehearsal" : "measurement", basename(folder));
    if (open_files(book, error))
        return book;

    ds_logbook_close(book, NULL, error);
    return NULL;
}

bool ds_logbook_close(struct ds_logbook *book, const json_t *result, struct ds_error *error)
{
    char *text = result ? ds_json_dump(result, JSON_INDENT(2)) : NULL;
    bool written =
        !result || (text ? ds_file_replace(ds_logbook_path(book, RESULT).text, text, error)
                         : DS_FAIL(error, "out of memory"));

    if (book->points_fd >= 0)
        close(book->points_fd);
    if (book->progress_fd >= 0)
        close(book->progress_fd);
    json_decref(book->points);
    free(text);
    free(book);
    return written;
}

/* It does not wait for the disk, which could hold up a procedure while the rig moves. */
bool ds_logbook_add(struct ds_logbook *book, json_t *point, struct ds_error *error)
{
    char *line = ds_json_dump(point, 0);
    bool written = line && dprintf(book->points_fd, "%s\n", line) == (int)strlen(line) + 1;

    if (written)
        sync_file_range(book->points_fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    else
        ds_error_set(error, "cannot write %s: %s", ds_logbook_path(book, POINTS).text,
                     strerror(errno));
    json_array_append_new(book->points, point);
    free(line);
    return written;
}

const char *ds_logbook_source(const struct ds_logbook *book)
{
    return book->source;
}

const json_t *ds_logbook_points(const struct ds_logbook *book)
{
    return book->points;
}

void ds_logbook_progress(struct ds_logbook *book, double fraction, const char *format, ...)
{
    double now = ds_clock_seconds();
    char text[DS_TEXT_SIZE / 2];
    va_list arguments;

    if (!book || now - book->shown < SHOW_SECONDS)
        return;

    va_start(arguments, format);
    ds_text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);

    book->shown = now;
    write_progress(book, fraction, text);
    if (book->audience.show)
        book->audience.show(book->audience.context, fraction, text);
}

bool ds_logbook_view(const char *folder, struct ds_logbook_view *view, struct ds_error *error)
{
    int fd = open(path_in(folder, PROGRESS).text, O_RDONLY | O_CLOEXEC);
    struct flock lock = {.l_type = F_RDLCK};

    if (fd < 0)
        return DS_FAIL(error, "%s is not the folder of a procedure: %s: %s", folder, PROGRESS,
                       strerror(errno));

    /* A read that meets a write may not parse, and then shows no progress. */
    json_t *progress = json_loadfd(fd, 0, NULL);
    const char *command = ds_member_optional(progress, "command");
    const char *text = ds_member_optional(progress, "text");
    const json_t *fraction = json_object_get(progress, "fraction");

    view->pid = fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? lock.l_pid : 0;
    view->rehearsal = json_is_true(json_object_get(progress, "rehearsal"));
    view->fraction = json_is_number(fraction) ? json_number_value(fraction) : NAN;
    ds_text_copy(view->command, sizeof view->command, command ? command : "");
    ds_text_copy(view->text, sizeof view->text, text ? text : "");
    json_decref(progress);
    close(fd);
    return true;
}
