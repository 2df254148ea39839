/* The methods that carry copies: data.put and data.get. */
#include "daemon/methods.h"

#include <stdlib.h>

#include "record/base64.h"
#include "rpc/member.h"
#include "setup/copies.h"

#define MAX_UPLOADS 64
#define EXPIRY_USEC 60000000

struct ds_upload {
    struct ds_upload *next;
    uint64_t connection;
    char name[DS_NAME_SIZE];
    unsigned char *bytes;
    size_t size, received;
};

void ds_upload_destroy(struct ds_upload *list)
{
    while (list) {
        struct ds_upload *next = list->next;

        free(list->bytes);
        free(list);
        list = next;
    }
}

void ds_uploads_clear(struct ds_uploads *uploads)
{
    ds_upload_destroy(uploads->list);
    sd_event_source_disable_unref(uploads->expiry);
    *uploads = (struct ds_uploads){0};
}

struct ds_upload *ds_uploads_take(struct ds_uploads *uploads, uint64_t connection)
{
    struct ds_upload *taken = NULL;

    for (struct ds_upload **link = &uploads->list; *link;) {
        struct ds_upload *upload = *link;

        if (upload->connection == connection) {
            *link = upload->next;
            upload->next = taken;
            taken = upload;
        } else {
            link = &upload->next;
        }
    }
    return taken;
}

bool ds_upload_unpack(struct ds_upload *list, struct ds_stock **stock, struct ds_error *error)
{
    for (; list; list = list->next) {
        if (list->received < list->size)
            return DS_FAIL(error, "only %zu of the %zu bytes of %s have been sent", list->received,
                           list->size, list->name);

        struct ds_data *data = ds_data_decode(list->bytes, list->size, list->name, error);

        list->bytes = NULL;
        if (!data)
            return false;
        if (!ds_stock_add_data(stock, data))
            return DS_FAIL(error, "out of memory");
    }
    return true;
}

static size_t count_of(const struct ds_call *call, const char *key)
{
    return (size_t)json_integer_value(json_object_get(call->params, key));
}

static int on_expiry(sd_event_source *source, uint64_t due, void *context)
{
    (void)source;
    (void)due;
    ds_uploads_clear(context);
    return 0;
}

static bool postpone_expiry(struct ds_daemon *daemon, struct ds_error *error)
{
    struct ds_uploads *uploads = &daemon->uploads;

    return (uploads->expiry
                ? sd_event_source_set_time_relative(uploads->expiry, EXPIRY_USEC)
                : sd_event_add_time_relative(daemon->event, &uploads->expiry, CLOCK_MONOTONIC,
                                             EXPIRY_USEC, 0, on_expiry, uploads)) >= 0 ||
           DS_FAIL(error, "out of memory");
}

/* The daemon's memory is locked, so all clients together get only so much. */
static bool check_room(const struct ds_uploads *uploads, size_t size, struct ds_error *error)
{
    size_t room = DS_COPIES_MAX_SENT;
    size_t count = 0;

    for (const struct ds_upload *upload = uploads->list; upload; upload = upload->next, count++)
        room -= upload->size;
    return (size <= room && count < MAX_UPLOADS) ||
           DS_FAIL(error,
                   "at most %zu MiB of matrices and records, in %d files, may wait for a load; "
                   "reduce the model, or start dynsubd with it. What an interrupted load has sent "
                   "counts for a minute",
                   DS_COPIES_MAX_SENT >> 20, MAX_UPLOADS);
}

static struct ds_upload *find_or_begin(struct ds_daemon *daemon, const struct ds_call *call,
                                       struct ds_error *error)
{
    const char *name = ds_member_optional(call->params, "name");
    size_t size = count_of(call, "size");
    struct ds_upload *upload = daemon->uploads.list;

    while (upload &&
           (upload->connection != call->peer->connection || !ds_text_equal(upload->name, name)))
        upload = upload->next;
    if (upload)
        return upload;
    if (!ds_data_is_name(name)) {
        ds_error_set(error, "a copy's name has the form STEM-DIGEST.npy");
        return NULL;
    }
    if (!ds_daemon_check_at_rest(daemon, error) || !check_room(&daemon->uploads, size, error))
        return NULL;

    unsigned char *bytes = malloc(size + 1);

    upload = bytes ? malloc(sizeof *upload) : NULL;
    if (!upload) {
        ds_error_set(error, "out of memory, or at the limit of locked memory");
        free(bytes);
        return NULL;
    }
    *upload = (struct ds_upload){daemon->uploads.list, call->peer->connection, .bytes = bytes,
                                 .size = size};
    ds_text_copy(upload->name, sizeof upload->name, name);
    daemon->uploads.list = upload;
    return upload;
}

static bool append(struct ds_upload *upload, const struct ds_call *call, struct ds_error *error)
{
    size_t size = 0;

    if (count_of(call, "offset") != upload->received)
        return DS_FAIL(error, "the next piece of %s is at offset %zu", upload->name,
                       upload->received);

    unsigned char *piece = ds_base64_decode(ds_member_optional(call->params, "data"), &size);
    bool fits = piece && size <= upload->size - upload->received;

    if (fits) {
        memcpy(upload->bytes + upload->received, piece, size);
        upload->received += size;
    }
    free(piece);
    return fits || DS_FAIL(error, "the data must be Base64, and end within the size");
}

void ds_method_data_put(struct ds_daemon *daemon, struct ds_call *call)
{
    const struct ds_data *known =
        ds_stock_find_data(daemon->station.test->stock, ds_member_optional(call->params, "name"));
    struct ds_upload *upload = NULL;
    struct ds_error error;

    if (known)
        ds_call_answer(call, json_pack("{sI}", "received", (json_int_t)count_of(call, "size")));
    else if (postpone_expiry(daemon, &error) && (upload = find_or_begin(daemon, call, &error)) &&
             append(upload, call, &error))
        ds_call_answer(call, json_pack("{sI}", "received", (json_int_t)upload->received));
    else {
        ds_upload_destroy(ds_uploads_take(&daemon->uploads, call->peer->connection));
        DS_REFUSE(call, "%s", error.message);
    }
}

void ds_method_data_get(struct ds_daemon *daemon, struct ds_call *call)
{
    const char *name = ds_member_optional(call->params, "name");
    const struct ds_data *data = ds_stock_find_data(daemon->station.test->stock, name);

    if (!data) {
        DS_REFUSE(call, "the daemon's test has no %.60s; another may have been loaded since", name);
        return;
    }

    size_t offset = count_of(call, "offset") < data->size ? count_of(call, "offset") : data->size;
    size_t left = data->size - offset;
    char *text =
        ds_base64_encode(data->bytes + offset, left < DS_COPIES_PIECE ? left : DS_COPIES_PIECE);

    if (text)
        ds_call_answer(call, json_pack("{ss sI}", "data", text, "size", (json_int_t)data->size));
    else
        DS_REFUSE(call, "out of memory");
    free(text);
}
