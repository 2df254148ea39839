/* attach and cancel: a procedure that another process carries out, through its folder. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "ctl/client.h"
#include "ctl/output.h"
#include "ctl/procedure/progress.h"
#include "ctl/table.h"
#include "procedure/logbook.h"
#include "rpc/json.h"

#define LOOK_USEC 100000

static const struct ds_option operand = {.value = "DIR", .kind = DS_VALUE_DIRECTORY};

/* A procedure's lease is labelled with its command and its folder. */
static bool find_folder(struct ds_call *call, struct ds_logbook_path *folder)
{
    const char *given = ds_call_text(call, &operand);
    json_t *status = given ? NULL : ds_client_ask(call, "status", NULL);
    const char *label = strstr(ds_member_text(json_object_get(status, "lease"), "label"), " /");

    if (given || label)
        ds_text_copy(folder->text, sizeof folder->text, given ? given : label + 1);
    else
        ds_call_fail(call, DS_EXIT_FAILED,
                     "no procedure is at work on the daemon; name the folder of a rehearsal, or "
                     "of one that has ended");
    json_decref(status);
    return call->status == DS_EXIT_DONE;
}

static bool look(struct ds_call *call, const char *folder, struct ds_logbook_view *view)
{
    struct ds_error error;

    return ds_logbook_view(folder, view, &error) || ds_call_fail_error(call, &error);
}

static bool await_end(struct ds_call *call, const char *folder, struct ds_logbook_view *view)
{
    while (look(call, folder, view) && view->pid) {
        ds_progress_show(NULL, view->fraction, view->text);
        usleep(LOOK_USEC);
    }
    ds_progress_clear();
    return call->status == DS_EXIT_DONE;
}

static json_t *attach(struct ds_call *call)
{
    struct ds_logbook_path folder;
    struct ds_logbook_view view;

    if (!find_folder(call, &folder) || !await_end(call, folder.text, &view))
        return NULL;

    json_t *result = ds_logbook_read_result(folder.text);
    const json_t *error = json_object_get(result, "error");

    if (!json_is_object(result))
        ds_call_fail(call, DS_EXIT_FAILED,
                     "it was killed before it could finish; its points are in %s", folder.text);
    else if (error)
        ds_call_fail(call,
                     ds_member_whole(error, "status") == DS_EXIT_UNREACHABLE ? DS_EXIT_UNREACHABLE
                                                                             : DS_EXIT_FAILED,
                     "%s", ds_member_text(error, "message"));
    json_object_del(result, "error");
    json_object_set_new(result, "command", ds_json_text(view.command));
    return result;
}

static void print_attached(const struct ds_call *call, const json_t *result)
{
    for (const struct ds_table_row *row = ds_table; row->command; row++) {
        if (row->command != call->command && row->command->print &&
            ds_text_equal(row->command->name, ds_member_text(result, "command")))
            row->command->print(call, result);
    }
}

static json_t *cancel(struct ds_call *call)
{
    struct ds_logbook_path folder;
    struct ds_logbook_view view;

    if (!find_folder(call, &folder) || !look(call, folder.text, &view))
        return NULL;

    bool cancelled = view.pid > 0;

    if (cancelled && kill(view.pid, SIGTERM) != 0 && errno != ESRCH)
        return ds_call_fail(call, DS_EXIT_FAILED,
                            "cannot end process %d: %s; 'dsctl stop' ends anyone's procedure",
                            view.pid, strerror(errno));
    if (!await_end(call, folder.text, &view))
        return NULL;
    return json_pack("{sb so}", "cancelled", cancelled, "path", ds_json_text(folder.text));
}

static void print_cancelled(const struct ds_call *call, const json_t *result)
{
    (void)call;
    printf("%s; what was done is in %s\n",
           ds_member_flag(result, "cancelled") ? "cancelled" : "it had ended already",
           ds_member_text(result, "path"));
}

#define FOLDER_USE                                                                                 \
    {                                                                                              \
        &operand,                                                                                  \
            .help = "The procedure's folder. Default: that of the one at work on the daemon."      \
    }

const struct ds_command ds_command_attach = {
    .name = "attach",
    .summary = "follow a procedure that runs in the background",
    .description = "Shows a procedure's progress until it ends, and then gives its result and its "
                   "exit status. Ctrl-C leaves it running.",
    .result = "Gives the procedure's own result, and command.",
    .uses = DS_USES(FOLDER_USE),
    .examples = DS_TEXTS("dsctl attach later"),
    .run = attach,
    .print = print_attached,
};

const struct ds_command ds_command_cancel = {
    .name = "cancel",
    .summary = "end a procedure that runs in the background",
    .description = "Interrupts a procedure of yours, and waits until it has brought the rig to "
                   "rest. What it has measured stays in its folder.",
    .result = "Gives cancelled and path.",
    .uses = DS_USES(FOLDER_USE),
    .examples = DS_TEXTS("dsctl cancel later"),
    .run = cancel,
    .print = print_cancelled,
};
