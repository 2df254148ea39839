#include "daemon/restart.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "rpc/json.h"

static int open_file(const char *socket_path, int flags)
{
    char path[DS_TEXT_SIZE];

    ds_text_format(path, sizeof path, "%s.last", socket_path);
    return open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
}

/* NULL if there is none. */
static json_t *read_file(const char *socket_path)
{
    char text[16 * DS_TEXT_SIZE];
    int fd = open_file(socket_path, O_RDONLY);
    ssize_t length = fd < 0 ? -1 : read(fd, text, sizeof text);

    if (fd >= 0)
        close(fd);
    return length > 0 ? json_loadb(text, (size_t)length, 0, NULL) : NULL;
}

static void write_file(const char *socket_path, const json_t *content)
{
    char *text = json_dumps(content, 0);
    int fd = text ? open_file(socket_path, O_WRONLY | O_CREAT | O_TRUNC) : -1;

    if (fd >= 0) {
        dprintf(fd, "%s\n", text);
        close(fd);
    }
    free(text);
}

/* Takes `time` over. */
static json_t *describe_end(const char *cause, const char *reason, json_t *time)
{
    return json_pack("{so so so}", "cause", ds_json_text(cause), "reason", ds_json_text(reason),
                     "ended", time);
}

static void recall_claim(json_t *content, struct ds_claim *claim)
{
    const char *user = NULL;
    const char *note = NULL;
    json_int_t uid = 0;
    json_int_t since = 0;

    if (json_unpack(content, "{s{ss sI ss sI}}", "claim", "user", &user, "uid", &uid, "note", &note,
                    "since", &since) != 0)
        return;

    *claim = (struct ds_claim){true, (uid_t)uid, .since = (time_t)since};
    ds_text_copy(claim->user, sizeof claim->user, user);
    ds_text_copy(claim->note, sizeof claim->note, note);
}

json_t *ds_restart_recall(const char *socket_path, struct ds_claim *claim)
{
    json_t *content = read_file(socket_path);
    json_t *end = json_incref(json_object_get(content, "end"));

    if (!content)
        return json_null();

    recall_claim(content, claim);
    json_decref(content);
    if (json_is_object(end))
        return end;

    json_decref(end);
    return describe_end("died", "the last daemon was killed, or crashed", json_null());
}

void ds_restart_leave(const char *socket_path, const struct ds_claim *claim, const char *cause,
                      const char *reason)
{
    json_t *content = json_pack(
        "{so}", "end", cause ? describe_end(cause, reason, ds_json_time(time(NULL))) : json_null());

    if (claim->held)
        json_object_set_new(content, "claim",
                            json_pack("{so sI so sI}", "user", ds_json_text(claim->user), "uid",
                                      (json_int_t)claim->uid, "note", ds_json_text(claim->note),
                                      "since", (json_int_t)claim->since));
    write_file(socket_path, content);
    json_decref(content);
}

/* The words are those of systemd.exec(5). Gives the cause. */
static const char *explain(const char *result, const char *code, const char *status,
                           struct ds_error *reason)
{
    static const char *const crashes[] = {"SEGV", "BUS", "ILL", "FPE", "ABRT", "SYS", "TRAP"};

    if (ds_text_equal(result, "watchdog")) {
        ds_error_set(reason, "the last daemon hung, and systemd's watchdog ended it");
        return "watchdog";
    }
    if (ds_text_equal(code, "exited")) {
        ds_error_set(reason, "the last daemon failed with exit status %s", status);
        return "failed";
    }
    for (size_t i = 0; i < DS_COUNT(crashes); i++) {
        if (ds_text_equal(status, crashes[i])) {
            ds_error_set(reason, "the last daemon crashed with SIG%s", status);
            return "crashed";
        }
    }
    ds_error_set(reason, "the last daemon was killed by SIG%s%s", status,
                 ds_text_equal(result, "oom-kill")  ? ", as memory ran out"
                 : ds_text_equal(result, "timeout") ? ", as it took too long to stop"
                                                    : "");
    return "killed";
}

void ds_restart_complete(const char *socket_path)
{
    const char *result = getenv("SERVICE_RESULT");
    const char *code = getenv("EXIT_CODE");
    const char *status = getenv("EXIT_STATUS");
    json_t *content = result && code && status ? read_file(socket_path) : NULL;
    struct ds_error reason;

    if (content && json_is_null(json_object_get(content, "end"))) {
        const char *cause = explain(result, code, status, &reason);

        json_object_set_new(content, "end",
                            describe_end(cause, reason.message, ds_json_time(time(NULL))));
        write_file(socket_path, content);
    }
    json_decref(content);
}
