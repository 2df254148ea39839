/*
 * Lines on a socket. They do not depend on how the bytes were cut up, each is a request or is
 * refused, and a message that is sent on arrives the same. tests/system/random.bats takes it from
 * there, through the daemon.
 */
#include <errno.h>
#include <sys/socket.h>

#include "rpc/lines.h"
#include "rpc/request.h"
#include "tests/fuzz/fuzz.h"

#define MAX_SIZE 4096 /* so that the socket holds it, however it is written */

static void check_request(const char *line)
{
    struct ds_request request = ds_rpc_parse(line);

    require(!request.json != !request.refusal);
    if (request.json)
        require(json_is_string(json_object_get(request.json, "method")) &&
                json_is_object(json_object_get(request.json, "params")));
    else
        require(
            json_is_string(json_object_get(json_object_get(request.refusal, "error"), "message")));
    json_decref(request.json);
    json_decref(request.refusal);
}

static void check_sending(struct ds_lines *from, struct ds_lines *to, const char *line)
{
    json_t *message = json_loads(line, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    char *sent = NULL;

    if (!message)
        return;

    require(ds_lines_queue(from, json_incref(message)) && ds_lines_send(from));
    require(ds_lines_unsent(from) == 0);
    while (!(sent = ds_lines_take(to)))
        require(ds_lines_receive(to) > 0);

    json_t *again = json_loads(sent, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);

    require(json_equal(message, again) && !ds_lines_take(to));
    json_decref(again);
    json_decref(message);
}

/* Takes the lines that have come, which must be the input from `taken` on. Gives their end. */
static size_t take_lines(struct ds_lines *server, struct ds_lines *client, const uint8_t *data,
                         size_t size, size_t taken)
{
    for (char *line; (line = ds_lines_take(server)); taken++) {
        for (const char *at = line; *at; at++, taken++)
            require(taken < size && *at != '\n' && (!data[taken] || data[taken] == (uint8_t)*at));
        require(taken == size || (taken < size && data[taken] == '\n'));
        check_request(line);
        check_sending(server, client, line);
    }
    return taken;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int ends[2];

    if (size == 0 || size > MAX_SIZE)
        return 0;
    require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);

    struct ds_lines client = {.fd = ends[0]}, server = {.fd = ends[1]};
    size_t step = size / (data[size / 2] % 8 + 1U) + 1;
    size_t taken = 0;

    for (size_t at = 0; at < size; at += step) {
        size_t count = size - at < step ? size - at : step;

        require(send(client.fd, data + at, count, 0) == (ssize_t)count);
        require(ds_lines_receive(&server) == (ssize_t)count);
        taken = take_lines(&server, &client, data, size, taken);
    }
    require(ds_lines_receive(&server) == -EAGAIN);
    require(shutdown(client.fd, SHUT_WR) == 0 && ds_lines_receive(&server) == 0);
    require(take_lines(&server, &client, data, size, taken) >= size);

    ds_lines_close(&client);
    ds_lines_close(&server);
    return 0;
}
