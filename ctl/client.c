#include "ctl/client.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "ctl/options.h"
#include "ctl/output.h"
#include "rpc/address.h"
#include "rpc/json.h"
#include "rpc/message.h"

struct deadline {
    enum ds_patience patience;
    double start; /* s */
};

/* As poll takes it. */
static int remaining(struct deadline deadline)
{
    double left = deadline.patience - 1000 * (ds_clock_seconds() - deadline.start);

    return deadline.patience == DS_PATIENCE_ENDLESS ? -1 : left > 0 ? (int)ceil(left) : 0;
}

static bool fail_silent(struct ds_call *call, struct deadline deadline, const char *outcome)
{
    ds_call_fail(call, DS_EXIT_UNREACHABLE, "the daemon at %s did not answer within %d s; %s",
                 call->address.sun_path, deadline.patience / 1000, outcome);
    return false;
}

static bool fail_lost(struct ds_call *call, const char *cause)
{
    ds_call_fail(call, DS_EXIT_UNREACHABLE,
                 "lost the daemon at %s: %s; see its messages, or 'journalctl -u dynsub'",
                 call->address.sun_path, cause);
    return false;
}

static void interrupt(int signal)
{
    (void)signal;
}

/* connect blocks once a daemon that has stopped accepting has a full queue; an alarm ends that. */
static bool open_connection(struct ds_call *call, struct deadline deadline)
{
    struct sigaction previous;
    struct ds_error error;

    if (deadline.patience != DS_PATIENCE_TAB)
        deadline.patience = DS_PATIENCE_USUAL;

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, &previous);
    alarm((unsigned)deadline.patience / 1000);
    call->daemon.fd =
        ds_address_connect(ds_call_text(call, &ds_option_socket), &call->address, &error);
    alarm(0);
    sigaction(SIGALRM, &previous, NULL);

    if (call->daemon.fd >= 0)
        return fcntl(call->daemon.fd, F_SETFL, O_NONBLOCK) == 0 || fail_lost(call, strerror(errno));
    if (remaining(deadline) == 0)
        return fail_silent(call, deadline, "nothing was sent");

    ds_call_fail(call, DS_EXIT_UNREACHABLE, "%s", error.message);
    return false;
}

/* Sends what is waiting and reads what has come, once. */
static bool exchange(struct ds_call *call, struct deadline deadline)
{
    /* A daemon that refuses a client says why before it hangs up, so read on after a failure. */
    bool sending = ds_lines_send(&call->daemon) && ds_lines_unsent(&call->daemon) > 0;
    struct pollfd watch = {.fd = call->daemon.fd, .events = sending ? POLLIN | POLLOUT : POLLIN};

    if (poll(&watch, 1, remaining(deadline)) == 0)
        return fail_silent(call, deadline, "the request may still take effect");

    ssize_t count = ds_lines_receive(&call->daemon);

    if (count > 0 || count == -EAGAIN || count == -EINTR)
        return true;
    return fail_lost(call, count == 0 ? "it closed the connection" : strerror((int)-count));
}

static json_t *receive_any(struct ds_call *call, struct deadline deadline)
{
    const char *line;

    while (!(line = ds_lines_take(&call->daemon))) {
        if (!exchange(call, deadline))
            return NULL;
    }

    json_t *message = json_loads(line, JSON_ALLOW_NUL, NULL);

    if (json_object_get(message, "jsonrpc"))
        return message;

    json_decref(message);
    return ds_call_fail(call, DS_EXIT_UNREACHABLE, "what answers at %s is not dynsubd",
                        call->address.sun_path);
}

/* An alert may come at any time, and is for the user. */
static json_t *receive(struct ds_call *call, struct deadline deadline)
{
    json_t *message;

    while ((message = receive_any(call, deadline)) &&
           ds_text_equal(ds_member_text(message, "method"), "alert")) {
        ds_warn("%s", ds_member_text(json_object_get(message, "params"), "text"));
        json_decref(message);
    }
    return message;
}

static void note_refusal(struct ds_call *call, const json_t *error)
{
    const char *message = json_string_value(json_object_get(error, "message"));
    json_t *problems = json_object_get(json_object_get(error, "data"), "errors");
    bool too_old = json_integer_value(json_object_get(error, "code")) == DS_RPC_UNKNOWN_METHOD;

    if (call->status == DS_EXIT_DONE && json_array_size(problems) > 0)
        call->problems = json_incref(problems);
    ds_call_fail(call, DS_EXIT_FAILED, "%s%s", message ? message : "the daemon gave no result",
                 too_old ? "; the daemon may be older than dsctl, so restart it" : "");
}

json_t *ds_client_ask_within(struct ds_call *call, enum ds_patience patience, const char *method,
                             json_t *params)
{
    struct deadline deadline = {patience, ds_clock_seconds()};

    bool is_first = call->daemon.fd < 0;

    if (is_first && !open_connection(call, deadline)) {
        json_decref(params);
        return NULL;
    }

    /* The result of status holds them already. */
    if (is_first && patience != DS_PATIENCE_TAB && !ds_text_equal(method, "status"))
        ds_lines_queue(&call->daemon, ds_rpc_request(NULL, "alerts", NULL));

    json_t *id = json_integer(1); /* requests never overlap */
    bool queued = ds_lines_queue(&call->daemon, ds_rpc_request(id, method, params));

    json_decref(id);
    if (!queued)
        return ds_call_fail(call, DS_EXIT_FAILED, "out of memory");

    json_t *answer = receive(call, deadline);
    json_t *result = json_incref(json_object_get(answer, "result"));

    if (answer && !result)
        note_refusal(call, json_object_get(answer, "error"));
    json_decref(answer);
    return result;
}

json_t *ds_client_ask(struct ds_call *call, const char *method, json_t *params)
{
    return ds_client_ask_within(call, DS_PATIENCE_USUAL, method, params);
}

json_t *ds_client_receive(struct ds_call *call)
{
    return receive(call, (struct deadline){.patience = DS_PATIENCE_ENDLESS});
}

static json_t *value_of(const struct ds_call *call, const struct ds_argument *argument)
{
    switch (argument->option->kind) {
    case DS_VALUE_NONE:
        return json_true();
    case DS_VALUE_COUNT:
    case DS_VALUE_TICK:
        return json_integer((json_int_t)argument->number);
    case DS_VALUE_TIME:
        return json_real(argument->number);
    case DS_VALUE_SIGNALS:
        return ds_call_signals(call);
    case DS_VALUE_SETTING:
        return ds_call_settings(call);
    default:
        return ds_json_text(argument->text);
    }
}

void ds_client_pass(json_t *params, const char *key, const struct ds_call *call,
                    const struct ds_option *option)
{
    const struct ds_argument *argument = ds_call_next(call, option, NULL);

    if (argument)
        json_object_set_new(ds_allocated(params), key, ds_allocated(value_of(call, argument)));
}
