#include "ctl/source.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "config/yaml.h"
#include "ctl/client.h"
#include "ctl/output.h"
#include "record/base64.h"
#include "setup/copies.h"
#include "setup/test.h"

const char *ds_source_name(const char *path)
{
    return ds_text_equal(path, "-") ? "standard input" : path;
}

char *ds_source_read(struct ds_call *call, const char *path)
{
    struct ds_error error;
    char *text = ds_file_read_text(ds_text_equal(path, "-") ? "/dev/stdin" : path,
                                   DS_YAML_MAX_BYTES, &error);

    return text ? text : ds_call_fail_error(call, &error);
}

static bool send_copy(struct ds_call *call, const struct ds_data *data)
{
    for (size_t offset = 0; offset < data->size;) {
        size_t left = data->size - offset;
        char *text = ds_allocated(ds_base64_encode(
            data->bytes + offset, left < DS_COPIES_PIECE ? left : DS_COPIES_PIECE));
        json_t *answer = ds_client_ask(call, "data.put",
                                       json_pack("{ss sI sI ss}", "name", data->name, "size",
                                                 (json_int_t)data->size, "offset",
                                                 (json_int_t)offset, "data", text));
        size_t received = answer ? (size_t)ds_member_whole(answer, "received") : 0;

        free(text);
        json_decref(answer);
        if (received <= offset)
            return ds_call_fail(call, DS_EXIT_FAILED, "the daemon did not take %s", data->source);
        offset = received;
    }
    return true;
}

bool ds_source_send_copies(struct ds_call *call, const struct ds_stock *stock)
{
    const struct ds_data *data = NULL;

    for (size_t i = 0; (data = ds_stock_data(stock, i)); i++) {
        if (!send_copy(call, data))
            return false;
    }
    return true;
}

static bool fetch_bytes(struct ds_call *call, const char *name, unsigned char *bytes, size_t size)
{
    for (size_t offset = 0, length = 0; offset < size; offset += length) {
        json_t *answer = ds_client_ask(
            call, "data.get", json_pack("{ss sI}", "name", name, "offset", (json_int_t)offset));
        unsigned char *piece = ds_base64_decode(ds_member_text(answer, "data"), &length);
        bool fits = piece && length > 0 && length <= size - offset;

        if (fits)
            memcpy(bytes + offset, piece, length);
        free(piece);
        json_decref(answer);
        if (!fits)
            return ds_call_fail(call, DS_EXIT_FAILED, "the daemon did not give %s", name);
    }
    return true;
}

bool ds_source_fetch_copies(struct ds_call *call, const json_t *saved, struct ds_stock **stock)
{
    const json_t *list = json_object_get(saved, "data");
    struct ds_error error;

    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = ds_member_text(json_array_get(list, i), "name");
        size_t size = (size_t)ds_member_whole(json_array_get(list, i), "size");
        unsigned char *bytes = ds_allocated(malloc(size));

        if (!fetch_bytes(call, name, bytes, size)) {
            free(bytes);
            return false;
        }

        struct ds_data *data = ds_data_decode(bytes, size, name, &error);

        if (!data)
            return ds_call_fail_error(call, &error);
        if (!ds_stock_add_data(stock, data))
            return ds_call_fail(call, DS_EXIT_FAILED, "out of memory");
    }
    return true;
}

bool ds_source_lacks_files(const struct ds_call *call)
{
    bool lacks = false;

    for (size_t i = 0; i < json_array_size(call->problems); i++)
        lacks |= ds_text_equal(ds_member_text(json_array_get(call->problems, i), "message"),
                               DS_NO_FILE_OPENED);
    return lacks && ds_text_equal(call->command->name, "load");
}

bool ds_source_put_back(const char *text)
{
    int fd = memfd_create("test", MFD_CLOEXEC);
    bool done = fd >= 0 && write(fd, text, strlen(text)) == (ssize_t)strlen(text) &&
                lseek(fd, 0, SEEK_SET) == 0 && dup2(fd, STDIN_FILENO) >= 0;

    if (fd >= 0)
        close(fd);
    return done;
}

void ds_source_warn_of_copies(const json_t *result, const char *remedy)
{
    if (json_array_size(json_object_get(result, "data")) > 0)
        ds_warn("the test names copies of its matrices and records; %s to have them written beside "
                "it",
                remedy);
}
