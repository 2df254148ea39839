#include "procedure/remote.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>

#include "base/clock.h"
#include "rpc/address.h"
#include "rpc/json.h"
#include "rpc/member.h"
#include "rpc/message.h"

#define LEASE_SECONDS 2.0
#define RESTING_LEASE_SECONDS 60.0
#define RENEW_SECONDS 0.25
#define SILENCE_SECONDS 60.0 /* a load or the end of a run may take long */
#define ROW_SILENCE_SECONDS 5.0

/* A request's id is the tick for which it asks, or 0; or this for one that is waited for. */
#define ASKED (-1)

static bool lose(struct ds_remote *remote, const char *cause, struct ds_error *error)
{
    remote->site->unreachable = true;
    return DS_FAIL(error, "lost the daemon: %s; see its messages, or 'journalctl -u dynsub'",
                   cause);
}

static bool connect_lines(struct ds_remote *remote, struct ds_lines *lines, struct ds_error *error)
{
    struct sockaddr_un address;

    *lines = (struct ds_lines){.fd = ds_address_connect(remote->options.socket, &address, error)};
    remote->site->unreachable |= lines->fd < 0;
    return lines->fd >= 0 &&
           (fcntl(lines->fd, F_SETFL, O_NONBLOCK) == 0 || lose(remote, strerror(errno), error));
}

/* Takes `params` over. */
static bool request(struct ds_remote *remote, struct ds_lines *lines, json_int_t id,
                    const char *method, json_t *params, struct ds_error *error)
{
    json_t *number = json_integer(id);
    bool queued = ds_lines_queue(lines, ds_rpc_request(number, method, params));

    json_decref(number);
    remote->unanswered += queued && lines == &remote->orders;
    return queued ? ds_lines_send(lines) || lose(remote, "it closed the connection", error)
                  : DS_FAIL(error, "out of memory");
}

static bool check_answer(const json_t *answer, struct ds_error *error)
{
    const char *message = ds_member_optional(json_object_get(answer, "error"), "message");

    return json_object_get(answer, "result") ||
           DS_FAIL(error, "%s", message ? message : "the daemon gave no result");
}

static bool take_answer(struct ds_remote *remote, const json_t *answer, struct ds_error *error)
{
    json_t *result = json_object_get(answer, "result");
    json_int_t id = ds_member_whole(answer, "id");
    json_t *ramps_end = json_object_get(result, "ramps_end");

    remote->unanswered -= remote->unanswered > 0;
    if (id == ASKED) {
        json_decref(remote->answer);
        remote->answer = json_incref(result);
    }
    if (id > 0 && ds_member_whole(result, "tick") > id)
        remote->site->late_orders++;
    if (ramps_end)
        remote->ramps_end = (uint64_t)json_integer_value(ramps_end);
    if (json_object_get(result, "path") && json_object_get(result, "signals"))
        json_array_append(remote->site->runs, json_object_get(result, "path"));
    return check_answer(answer, error);
}

/* Takes every answer that has come, and keeps the first refusal. */
static bool take_answers(struct ds_remote *remote, struct ds_error *error)
{
    struct ds_error later;
    bool fine = true;

    for (const char *line; (line = ds_lines_take(&remote->orders));) {
        json_t *answer = json_loads(line, 0, NULL);
        json_t *alert = json_object_get(json_object_get(answer, "params"), "text");

        if (alert)
            json_array_append(remote->site->alerts, alert);
        else
            fine &= take_answer(remote, answer, fine ? error : &later);
        json_decref(answer);
    }
    return fine;
}

static json_t *lease_params(const struct ds_remote *remote)
{
    char label[DS_TEXT_SIZE];

    ds_text_format(label, sizeof label, "%s%s%s", remote->options.command,
                   *remote->options.folder ? " " : "", remote->options.folder);
    return json_pack("{so sf}", "label", ds_json_text(label), "timeout",
                     remote->resting ? RESTING_LEASE_SECONDS : LEASE_SECONDS);
}

static bool renew(struct ds_remote *remote, struct ds_error *error)
{
    remote->renewed = ds_clock_seconds();
    return !remote->leased ||
           request(remote, &remote->orders, 0, "lease", lease_params(remote), error);
}

static bool receive(struct ds_remote *remote, struct ds_lines *lines, struct ds_error *error)
{
    ssize_t count = ds_lines_receive(lines);

    return count > 0 || count == -EAGAIN || count == -EINTR ||
           lose(remote, count == 0 ? "it closed the connection" : strerror((int)-count), error);
}

/* Waits a moment for answers, and for rows if those are wanted. */
static bool exchange(struct ds_remote *remote, bool for_rows, double deadline,
                     struct ds_error *error)
{
    struct pollfd watched[] = {
        {remote->orders.fd, .events = ds_lines_unsent(&remote->orders) ? POLLIN | POLLOUT : POLLIN},
        {for_rows ? remote->stream.fd : -1, .events = POLLIN},
    };

    if (ds_clock_seconds() - remote->renewed > RENEW_SECONDS && !renew(remote, error))
        return false;
    if (poll(watched, DS_COUNT(watched), (int)(1000 * RENEW_SECONDS)) <= 0 ||
        !watched[for_rows].revents) {
        if (ds_clock_seconds() > deadline)
            return lose(remote, "it has fallen silent", error);
    }

    ds_lines_send(&remote->orders);
    return (!watched[1].revents || receive(remote, &remote->stream, error)) &&
           receive(remote, &remote->orders, error) && take_answers(remote, error);
}

bool ds_remote_flush(struct ds_remote *remote, struct ds_error *error)
{
    double deadline = ds_clock_seconds() + SILENCE_SECONDS;
    struct ds_error later;
    bool fine = true;

    while (remote->unanswered && !remote->site->unreachable)
        fine &= exchange(remote, false, deadline, fine ? error : &later);
    return fine;
}

bool ds_remote_send(struct ds_remote *remote, uint64_t at, const char *method, json_t *params,
                    struct ds_error *error)
{
    return request(remote, &remote->orders, (json_int_t)at, method, params, error);
}

bool ds_remote_call(struct ds_remote *remote, const char *method, json_t *params,
                    struct ds_error *error)
{
    return request(remote, &remote->orders, ASKED, method, params, error) &&
           ds_remote_flush(remote, error);
}

bool ds_remote_lease(struct ds_remote *remote, const char *restore, struct ds_error *error)
{
    json_t *params = lease_params(remote);

    json_object_set_new(params, "restore", ds_json_text(restore));
    ds_lines_queue(&remote->orders, ds_rpc_request(NULL, "alerts", NULL));
    remote->renewed = ds_clock_seconds();
    remote->leased = ds_remote_call(remote, "lease", params, error);
    return remote->leased;
}

bool ds_remote_rest(struct ds_remote *remote, bool resting, struct ds_error *error)
{
    remote->resting = resting;
    return renew(remote, error);
}

json_t *ds_remote_next_message(struct ds_remote *remote, struct ds_error *error)
{
    double deadline = ds_clock_seconds() + ROW_SILENCE_SECONDS;
    const char *line;

    while (!(line = ds_lines_take(&remote->stream))) {
        if (!exchange(remote, true, deadline, error))
            return NULL;
    }

    json_t *message = json_loads(line, 0, NULL);

    if (!message)
        lose(remote, "it sent no JSON", error);
    return message;
}

json_t *ds_remote_begin_stream(struct ds_remote *remote, json_t *names, struct ds_error *error)
{
    json_t *answer = connect_lines(remote, &remote->stream, error) &&
                             request(remote, &remote->stream, 0, "stream",
                                     json_pack("{sO}", "signals", names), error)
                         ? ds_remote_next_message(remote, error)
                         : NULL;
    json_t *result = answer && check_answer(answer, error)
                         ? json_incref(json_object_get(answer, "result"))
                         : NULL;

    json_decref(answer);
    return result;
}

void ds_remote_end_stream(struct ds_remote *remote)
{
    if (remote->stream.fd >= 0)
        ds_lines_close(&remote->stream);
    remote->stream = (struct ds_lines){.fd = -1};
}

bool ds_remote_open(struct ds_remote *remote, struct ds_site *site, struct ds_site_options options,
                    struct ds_error *error)
{
    *remote = (struct ds_remote){.site = site, .options = options, .stream.fd = -1};
    return connect_lines(remote, &remote->orders, error);
}

void ds_remote_close(struct ds_remote *remote, bool finished)
{
    struct ds_error ignored;

    remote->renewed = INFINITY;
    if (finished && remote->leased && ds_remote_flush(remote, &ignored))
        ds_remote_call(remote, "lease.end", NULL, &ignored);
    ds_remote_end_stream(remote);
    if (remote->orders.fd >= 0)
        ds_lines_close(&remote->orders);
    json_decref(remote->answer);
}
