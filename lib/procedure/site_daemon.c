/*
 * A site behind the daemon's socket. One connection holds the lease and carries the orders, and
 * another carries the rows. Only this thread renews the lease, so a procedure that hangs loses it.
 */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>

#include "base/clock.h"
#include "procedure/site.h"
#include "rpc/address.h"
#include "rpc/json.h"
#include "rpc/lines.h"
#include "rpc/member.h"
#include "rpc/message.h"
#include "setup/describe.h"

#define LEASE_SECONDS 2.0
#define RESTING_LEASE_SECONDS 60.0
#define RENEW_SECONDS 0.25
#define SILENCE_SECONDS 60.0 /* a load or the end of a run may take long */
#define ROW_SILENCE_SECONDS 5.0

struct site {
    struct ds_site base;
    struct ds_site_options options;
    struct ds_lines orders, stream;

    /* A request's id is the tick for which it asks, or 0; or ASKED for one that is waited for. */
    size_t unanswered;
    json_t *answer;
    uint64_t ramps_end;
    char *found; /* the test, as a file */
    bool leased, recording, resting;
    double renewed; /* s */

    json_t *batch; /* of rows */
    size_t place;
    size_t columns[DS_MAX_SIGNALS], column_count;
};

#define ASKED (-1)
#define FIRST_COLUMN 3 /* after tick, time and flags */

static bool lose(struct site *site, const char *cause, struct ds_error *error)
{
    site->base.unreachable = true;
    return DS_FAIL(error, "lost the daemon: %s; see its messages, or 'journalctl -u dynsub'",
                   cause);
}

static bool connect_lines(struct site *site, struct ds_lines *lines, struct ds_error *error)
{
    struct sockaddr_un address;

    *lines = (struct ds_lines){.fd = ds_address_connect(site->options.socket, &address, error)};
    site->base.unreachable |= lines->fd < 0;
    return lines->fd >= 0 &&
           (fcntl(lines->fd, F_SETFL, O_NONBLOCK) == 0 || lose(site, strerror(errno), error));
}

/* Takes `params` over. */
static bool request(struct site *site, struct ds_lines *lines, json_int_t id, const char *method,
                    json_t *params, struct ds_error *error)
{
    json_t *number = json_integer(id);
    bool queued = ds_lines_queue(lines, ds_rpc_request(number, method, params));

    json_decref(number);
    site->unanswered += queued && lines == &site->orders;
    return queued ? ds_lines_send(lines) || lose(site, "it closed the connection", error)
                  : DS_FAIL(error, "out of memory");
}

static bool check_answer(const json_t *answer, struct ds_error *error)
{
    const char *message =
        json_string_value(json_object_get(json_object_get(answer, "error"), "message"));

    return json_object_get(answer, "result") ||
           DS_FAIL(error, "%s", message ? message : "the daemon gave no result");
}

static bool take_answer(struct site *site, const json_t *answer, struct ds_error *error)
{
    json_t *result = json_object_get(answer, "result");
    json_int_t id = ds_member_whole(answer, "id");
    json_t *ramps_end = json_object_get(result, "ramps_end");

    site->unanswered -= site->unanswered > 0;
    if (id == ASKED) {
        json_decref(site->answer);
        site->answer = json_incref(result);
    }
    if (id > 0 && ds_member_whole(result, "tick") > id)
        site->base.late_orders++;
    if (ramps_end)
        site->ramps_end = (uint64_t)json_integer_value(ramps_end);
    if (json_object_get(result, "path") && json_object_get(result, "signals"))
        json_array_append(site->base.runs, json_object_get(result, "path"));
    return check_answer(answer, error);
}

/* Takes every answer that has come, and keeps the first refusal. */
static bool take_answers(struct site *site, struct ds_error *error)
{
    struct ds_error later;
    bool fine = true;

    for (const char *line; (line = ds_lines_take(&site->orders));) {
        json_t *answer = json_loads(line, 0, NULL);
        json_t *alert = json_object_get(json_object_get(answer, "params"), "text");

        if (alert)
            json_array_append(site->base.alerts, alert);
        else
            fine &= take_answer(site, answer, fine ? error : &later);
        json_decref(answer);
    }
    return fine;
}

static json_t *lease_params(const struct site *site)
{
    char label[DS_TEXT_SIZE];

    ds_text_format(label, sizeof label, "%s%s%s", site->options.command,
                   *site->options.folder ? " " : "", site->options.folder);
    return json_pack("{so sf}", "label", ds_json_text(label), "timeout",
                     site->resting ? RESTING_LEASE_SECONDS : LEASE_SECONDS);
}

static bool renew(struct site *site, struct ds_error *error)
{
    site->renewed = ds_clock_seconds();
    return !site->leased || request(site, &site->orders, 0, "lease", lease_params(site), error);
}

static bool receive(struct site *site, struct ds_lines *lines, struct ds_error *error)
{
    ssize_t count = ds_lines_receive(lines);

    return count > 0 || count == -EAGAIN || count == -EINTR ||
           lose(site, count == 0 ? "it closed the connection" : strerror((int)-count), error);
}

/* Waits a moment for answers, and for rows if those are wanted. */
static bool exchange(struct site *site, bool for_rows, double deadline, struct ds_error *error)
{
    struct pollfd watched[] = {
        {site->orders.fd, .events = ds_lines_unsent(&site->orders) ? POLLIN | POLLOUT : POLLIN},
        {for_rows ? site->stream.fd : -1, .events = POLLIN},
    };

    if (ds_clock_seconds() - site->renewed > RENEW_SECONDS && !renew(site, error))
        return false;
    if (poll(watched, DS_COUNT(watched), (int)(1000 * RENEW_SECONDS)) <= 0 ||
        !watched[for_rows].revents) {
        if (ds_clock_seconds() > deadline)
            return lose(site, "it has fallen silent", error);
    }

    ds_lines_send(&site->orders);
    return (!watched[1].revents || receive(site, &site->stream, error)) &&
           receive(site, &site->orders, error) && take_answers(site, error);
}

/* Waits for every answer, also after a refusal, which it then gives. */
static bool flush(struct site *site, struct ds_error *error)
{
    double deadline = ds_clock_seconds() + SILENCE_SECONDS;
    struct ds_error later;
    bool fine = true;

    while (site->unanswered && !site->base.unreachable)
        fine &= exchange(site, false, deadline, fine ? error : &later);
    return fine;
}

/* The result is in `answer`. */
static bool call(struct site *site, const char *method, json_t *params, struct ds_error *error)
{
    return request(site, &site->orders, ASKED, method, params, error) && flush(site, error);
}

static bool take_lease(struct site *site, struct ds_error *error)
{
    json_t *params = lease_params(site);

    json_object_set_new(params, "restore", ds_json_text(site->found));
    ds_lines_queue(&site->orders, ds_rpc_request(NULL, "alerts", NULL));
    site->renewed = ds_clock_seconds();
    site->leased = call(site, "lease", params, error);
    return site->leased;
}

static json_t *next_message(struct site *site, struct ds_error *error)
{
    double deadline = ds_clock_seconds() + ROW_SILENCE_SECONDS;
    const char *line;

    while (!(line = ds_lines_take(&site->stream))) {
        if (!exchange(site, true, deadline, error))
            return NULL;
    }

    json_t *message = json_loads(line, 0, NULL);

    if (!message)
        lose(site, "it sent no JSON", error);
    return message;
}

static bool next_batch(struct site *site, struct ds_error *error)
{
    json_t *message = next_message(site, error);
    json_t *params = json_object_get(message, "params");
    const char *reason = json_string_value(json_object_get(params, "reason"));

    json_decref(site->batch);
    site->batch = json_incref(json_object_get(params, "rows"));
    site->place = 0;
    if (message && !site->batch)
        ds_error_set(error, "the daemon ended the rows: %s", reason ? reason : "no reason given");
    json_decref(message);
    return site->batch != NULL;
}

static bool next(struct ds_site *base, struct ds_row *row, struct ds_error *error)
{
    struct site *site = (struct site *)base;

    while (site->place >= json_array_size(site->batch)) {
        if (!next_batch(site, error))
            return false;
    }

    const json_t *cells = json_array_get(site->batch, site->place++);

    row->tick = (uint64_t)json_integer_value(json_array_get(cells, 0));
    row->flags = (uint32_t)json_integer_value(json_array_get(cells, 2));
    for (size_t i = 0; i < site->column_count; i++) {
        const json_t *cell = json_array_get(cells, FIRST_COLUMN + site->columns[i]);

        row->values[i] = json_is_number(cell) ? json_number_value(cell) : NAN;
    }
    return true;
}

static void end_rows(struct site *site)
{
    if (site->stream.fd >= 0)
        ds_lines_close(&site->stream);
    json_decref(site->batch);
    site->stream = (struct ds_lines){.fd = -1};
    site->batch = NULL;
}

static size_t column_of(const json_t *signals, const char *name)
{
    for (size_t i = 0; i < json_array_size(signals); i++) {
        if (ds_text_equal(ds_member_text(json_array_get(signals, i), "name"), name))
            return i;
    }
    return json_array_size(signals);
}

static bool watch(struct ds_site *base, const struct ds_test *test, const size_t *signals,
                  size_t count, struct ds_error *error)
{
    struct site *site = (struct site *)base;

    end_rows(site);
    if (!connect_lines(site, &site->stream, error))
        return false;

    json_t *names = json_array();

    /* An empty list would stand for every signal. */
    for (size_t i = 0; i < (count ? count : 1); i++)
        json_array_append_new(names, json_string(test->plan.signals[count ? signals[i] : 0].name));

    json_t *answer =
        request(site, &site->stream, 0, "stream", json_pack("{so}", "signals", names), error)
            ? next_message(site, error)
            : NULL;
    bool begun = answer && check_answer(answer, error);

    for (size_t i = 0; i < count; i++)
        site->columns[i] = column_of(json_object_get(json_object_get(answer, "result"), "signals"),
                                     test->plan.signals[signals[i]].name);
    site->column_count = count;
    json_decref(answer);
    return begun;
}

/* The daemon's runs share one directory, so each takes the name of the procedure's folder. */
static bool record(struct site *site, const char *name, struct ds_error *error)
{
    const char *folder = strrchr(site->options.folder, '/') + 1;
    bool was_recording = site->recording;
    char whole[DS_TEXT_SIZE];

    site->recording = name != NULL;
    if (!name)
        return !was_recording || request(site, &site->orders, 0, "log.stop", NULL, error);

    ds_text_format(whole, sizeof whole, "%s-%s", folder + strspn(folder, ".-"), name);
    return request(site, &site->orders, 0, "log.start",
                   json_pack("{so sb}", "name", ds_json_text(whole), "next", true), error);
}

static json_t *describe_values(const struct ds_site_order *order)
{
    json_t *values = json_object();

    for (size_t i = 0; i < order->change_count; i++) {
        const struct ds_change *change = &order->changes[i];

        json_object_set_new(values, change->name,
                            ds_json_text(*change->value ? change->value : NULL));
    }
    return values;
}

static json_t *describe_order(const struct site *site, const struct ds_site_order *order)
{
    switch (order->kind) {
    case DS_SITE_START:
        return json_pack("{sb}", "force", site->options.force);
    case DS_SITE_SET:
        return json_pack("{so sb}", "values", describe_values(order), "force", site->options.force);
    case DS_SITE_KICK:
        return json_pack("{ss sf sf}", "name", order->text, "amplitude", order->kick.amplitude,
                         "width", order->kick.width);
    case DS_SITE_MARK:
        return json_pack("{so}", "text", ds_json_text(order->text));
    default:
        return json_object();
    }
}

static bool take_order(struct ds_site *base, const struct ds_site_order *order,
                       struct ds_error *error)
{
    static const char *const methods[] = {"start", "stop", "set", "kick", "mark"};
    struct site *site = (struct site *)base;

    if (order->kind == DS_SITE_RECORD)
        return record(site, order->text, error);

    json_t *params = describe_order(site, order);
    json_int_t at = order->hurried ? 0 : (json_int_t)order->at;

    if (at)
        json_object_set_new(params, "at", json_integer(at));
    return request(site, &site->orders, at, methods[order->kind], params, error);
}

static bool ask(struct ds_site *base, struct ds_site_state *state, struct ds_error *error)
{
    struct site *site = (struct site *)base;

    if (!flush(site, error) || !call(site, "status", NULL, error))
        return false;

    *state = (struct ds_site_state){
        .at_rest = ds_text_equal(ds_member_text(site->answer, "phase"), "rest"),
        .ramps_end = site->ramps_end};
    while (state->state < DS_FAULT &&
           !ds_text_equal(ds_member_text(site->answer, "state"), ds_state_name(state->state)))
        state->state++;
    ds_error_set(&state->fault, "%s",
                 ds_member_text(json_object_get(site->answer, "fault"), "reason"));
    return true;
}

static bool rest(struct ds_site *base, bool resting, struct ds_error *error)
{
    struct site *site = (struct site *)base;

    site->resting = resting;
    return renew(site, error);
}

/* A run that the service began by itself closes a moment after its test has come to rest. */
static bool load(struct ds_site *base, const struct ds_test *test, struct ds_error *error)
{
    struct site *site = (struct site *)base;

    end_rows(site);
    if ((!site->leased && !take_lease(site, error)) || !record(site, NULL, error) ||
        !flush(site, error) || !call(site, "wait", json_pack("{sb}", "settled", true), error))
        return false;

    char *text = ds_describe_file(test);
    json_t *params = json_pack("{so sb}", "text", ds_json_text(text), "force", site->options.force);

    free(text);
    json_object_set_new(params, "file", ds_json_text(test->file));
    return call(site, "load", params, error);
}

static void close_site(struct ds_site *base, bool finished)
{
    struct site *site = (struct site *)base;
    struct ds_error ignored;

    site->renewed = INFINITY;
    if (finished && site->leased && flush(site, &ignored))
        call(site, "lease.end", NULL, &ignored);
    end_rows(site);
    if (site->orders.fd >= 0)
        ds_lines_close(&site->orders);
    json_decref(site->answer);
    free(site->found);
    json_decref(base->runs);
    json_decref(base->alerts);
    free(site);
}

struct ds_site *ds_site_daemon(const struct ds_test *test, struct ds_site_options options,
                               struct ds_error *error)
{
    static const struct ds_site_ops ops = {load, watch, next, take_order, ask, rest, close_site};
    struct site *site = malloc(sizeof *site);

    if (!site) {
        ds_error_set(error, "out of memory");
        return NULL;
    }
    *site = (struct site){.base = {.ops = &ops,
                                   .runs = json_array(),
                                   .alerts = json_array(),
                                   .observing = options.observing},
                          .options = options,
                          .stream.fd = -1,
                          .found = ds_describe_file(test)};

    if (connect_lines(site, &site->orders, error) && (options.observing || take_lease(site, error)))
        return &site->base;

    close_site(&site->base, false);
    return NULL;
}
