#include "ctl/procedure/conduct.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "ctl/client.h"
#include "ctl/output.h"
#include "ctl/procedure/detach.h"
#include "ctl/procedure/progress.h"
#include "procedure/stand_life.h"
#include "record/folder.h"
#include "rpc/json.h"
#include "setup/copies.h"
#include "setup/describe.h"

const struct ds_option ds_option_detach = {.name = "--detach"};

struct conduct {
    struct ds_call *call;
    const struct ds_procedure *procedure;
    struct ds_test *test;
    bool rehearsal;
    struct ds_path folder; /* empty without one */
    struct ds_logbook *book;
    struct ds_site *site;
    struct ds_stand *stand;
    sigset_t endings; /* the signals that interrupt it */
    bool interrupted;
    size_t alerts_told;
    json_t *common; /* the members that every result has */
};

/* They wait until the rig is at rest. One that the caller ignores, as nohup does, stays ignored. */
static void hold_signals(struct conduct *conduct)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

    sigemptyset(&conduct->endings);
    for (size_t i = 0; i < DS_COUNT(endings); i++) {
        struct sigaction action;

        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&conduct->endings, endings[i]);
    }
    sigprocmask(SIG_BLOCK, &conduct->endings, NULL);
}

/* It also passes on what the daemon has to tell. */
static bool is_interrupted(void *context)
{
    struct conduct *conduct = context;
    const json_t *alerts = conduct->site ? conduct->site->alerts : NULL;

    for (; conduct->alerts_told < json_array_size(alerts); conduct->alerts_told++) {
        ds_progress_clear();
        ds_warn("%s", json_string_value(json_array_get(alerts, conduct->alerts_told)));
    }
    while (sigtimedwait(&conduct->endings, NULL, &(struct timespec){0}) > 0)
        conduct->interrupted = true;
    return conduct->interrupted;
}

static bool name_folder(struct conduct *conduct, struct ds_error *error)
{
    const char *given = conduct->procedure->resumed
                            ? conduct->procedure->resumed
                            : ds_call_text(conduct->call, &ds_option_out_directory);
    char stamp[DS_NAME_SIZE];
    char name[DS_PATH_SIZE];
    time_t now = time(NULL);
    struct tm parts;

    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &parts));
    ds_text_format(name, sizeof name, "%s-%s", conduct->call->command->name, stamp);
    for (int copy = 2; !given && mkdir(name, 0777) != 0; copy++) {
        if (errno != EEXIST)
            return DS_FAIL(error, "cannot make a folder here: %s; name one with --out",
                           strerror(errno));
        ds_text_format(name, sizeof name, "%s-%s-%d", conduct->call->command->name, stamp, copy);
    }
    if (given && !conduct->procedure->resumed && !ds_run_folder_prepare(given, error))
        return false;
    return realpath(given ? given : name, conduct->folder.text) ||
           DS_FAIL(error, "cannot use %s: %s", given ? given : name, strerror(errno));
}

static bool open_book(struct conduct *conduct, struct ds_error *error)
{
    conduct->book =
        ds_logbook_open(conduct->folder.text, conduct->call->command->name, conduct->rehearsal,
                        (struct ds_audience){ds_progress_show, NULL}, error);
    if (!conduct->book || conduct->procedure->resumed)
        return conduct->book != NULL;

    char *text = ds_allocated(ds_describe_file(conduct->test));
    bool written =
        ds_copies_save(conduct->test->stock, conduct->folder.text, error) &&
        ds_file_replace(ds_logbook_path(conduct->book, DS_LOGBOOK_TEST).text, text, error);

    free(text);
    return written;
}

/* On the daemon, --set is an ordinary change, and stays. */
static bool apply_settings(struct ds_call *call)
{
    if (!ds_call_has(call, &ds_option_set))
        return true;

    json_t *result = ds_client_ask_within(call, DS_PATIENCE_DISK, "set",
                                          json_pack("{so sb}", "values", ds_call_settings(call),
                                                    "force", ds_call_has(call, &ds_option_force)));

    json_decref(result);
    return result != NULL;
}

static bool open_stand(struct conduct *conduct, struct ds_error *error)
{
    struct ds_call *call = conduct->call;
    struct ds_site_options options = {
        call->command->name, conduct->folder.text, ds_call_text(call, &ds_option_socket),
        ds_call_has(call, &ds_option_force), conduct->procedure->observing};

    conduct->site = conduct->rehearsal ? ds_site_virtual(conduct->test, options, error)
                                       : ds_site_daemon(conduct->test, options, error);
    if (conduct->site)
        conduct->stand = ds_stand_create(conduct->site, conduct->test,
                                         (struct ds_interruption){is_interrupted, conduct}, error);
    return conduct->stand != NULL;
}

/* A refusal here leaves no folder behind. */
static bool set_out(struct conduct *conduct)
{
    bool folderless = conduct->procedure->folderless;
    struct ds_error error;

    if (!conduct->rehearsal && !apply_settings(conduct->call))
        return false;
    if ((folderless || name_folder(conduct, &error)) && open_stand(conduct, &error) &&
        (folderless || open_book(conduct, &error)))
        return true;

    if (*conduct->folder.text)
        rmdir(conduct->folder.text);
    ds_call_fail_error(conduct->call, &error);
    return false;
}

static void announce(const struct conduct *conduct, int fd)
{
    const char *folder = conduct->folder.text;
    json_t *result =
        json_pack("{sb so si}", "detached", true, "path", ds_json_text(folder), "pid", getpid());

    if (conduct->call->json)
        ds_print_json(result, JSON_INDENT(2));
    else
        printf("going on in the background, in %s\n"
               "follow it with 'dsctl attach%s', or end it with 'dsctl cancel%s'\n",
               folder, conduct->rehearsal ? " DIR" : "", conduct->rehearsal ? " DIR" : "");
    json_decref(result);
    ds_detach_complete(fd, ds_logbook_path(conduct->book, "output.txt").text);
}

static void warn(struct conduct *conduct, json_t *text)
{
    json_array_append_new(json_object_get(conduct->common, "warnings"), text);
}

/* Gives whether the rig is as it was found. */
static bool perform(struct conduct *conduct)
{
    const struct ds_procedure *procedure = conduct->procedure;
    struct ds_site *site = conduct->site;
    struct ds_error error;
    struct ds_error later;
    bool done = procedure->perform(conduct->stand, conduct->book, procedure->context, &error) ||
                (procedure->observing && conduct->interrupted);
    bool finished = !site->unreachable && ds_stand_finish(conduct->stand, done ? &error : &later);

    if (conduct->book)
        ds_progress_clear();
    if (!done && !finished && !site->unreachable && !ds_text_equal(error.message, later.message))
        ds_text_append(error.message, sizeof error.message, "; and then: %s", later.message);
    if (!done || !finished)
        ds_call_fail(conduct->call, site->unreachable ? DS_EXIT_UNREACHABLE : DS_EXIT_FAILED, "%s",
                     error.message);

    conduct->common = json_pack("{so sb sf sO s[]}", "path",
                                ds_json_text(conduct->book ? conduct->folder.text : NULL),
                                "rehearsal", conduct->rehearsal, "rig_time",
                                ds_stand_elapsed(conduct->stand), "runs", site->runs, "warnings");
    json_array_extend(json_object_get(conduct->common, "warnings"), site->alerts);
    if (site->late_orders)
        warn(conduct, json_sprintf("%zu of its orders reached the loop late, since this computer "
                                   "was busy; a run's events have their true ticks",
                                   site->late_orders));
    return finished;
}

static json_t *conclude(struct conduct *conduct)
{
    const struct ds_procedure *procedure = conduct->procedure;
    json_t *result =
        procedure->conclude(conduct->call, conduct->test, conduct->book, procedure->context);

    if (!result)
        return json_incref(conduct->common);

    json_array_extend(json_object_get(result, "warnings"),
                      json_object_get(conduct->common, "warnings"));
    json_object_update_missing(result, conduct->common);
    return result;
}

static void close_book(struct conduct *conduct, json_t *result)
{
    struct ds_call *call = conduct->call;
    json_t *kept = json_copy(result);
    struct ds_error error;

    if (call->status != DS_EXIT_DONE)
        json_object_set_new(kept, "error",
                            json_pack("{si so}", "status", (int)call->status, "message",
                                      ds_json_text(call->error.message)));
    if (!ds_logbook_close(conduct->book, kept, &error))
        ds_call_fail_error(call, &error);
    json_decref(kept);
}

static json_t *carry_out(struct conduct *conduct, int detached)
{
    bool begun = set_out(conduct);

    if (begun && detached >= 0)
        announce(conduct, detached);

    bool finished = !begun || perform(conduct);

    ds_stand_destroy(conduct->stand);
    if (conduct->site)
        conduct->site->ops->close(conduct->site, finished);
    conduct->site = NULL;

    is_interrupted(conduct);
    sigprocmask(SIG_UNBLOCK, &conduct->endings, NULL);

    json_t *result = begun ? conclude(conduct) : NULL;

    if (begun && conduct->book && conduct->call->status != DS_EXIT_DONE)
        ds_text_append(conduct->call->error.message, sizeof conduct->call->error.message,
                       "; what was done is in %s", conduct->folder.text);
    if (conduct->book)
        close_book(conduct, result);
    json_decref(conduct->common);
    return result;
}

/* The daemon's test keeps its name when a procedure loads it again. */
static bool take_name(struct ds_call *call, struct ds_test *test)
{
    json_t *status = ds_client_ask(call, "status", NULL);

    ds_text_copy(test->file, sizeof test->file, ds_member_text(status, "file"));
    json_decref(status);
    return status != NULL;
}

json_t *ds_conduct(struct ds_call *call, const struct ds_procedure *procedure)
{
    struct conduct conduct = {call, procedure, .rehearsal = ds_call_has(call, &ds_operand_test)};
    json_t *result = NULL;

    conduct.test =
        ds_configuration_read(call, (struct ds_test_options){.simulated = conduct.rehearsal});
    if (conduct.test && (conduct.rehearsal || take_name(call, conduct.test)) &&
        (!procedure->prepare || procedure->prepare(call, conduct.test, procedure->context))) {
        int detached = ds_call_has(call, &ds_option_detach) ? ds_detach_begin(call) : -1;

        hold_signals(&conduct);
        result = call->status == DS_EXIT_DONE ? carry_out(&conduct, detached) : NULL;
    }
    ds_test_destroy(conduct.test);
    return result;
}

void ds_conduct_print(const json_t *result)
{
    const json_t *runs = json_object_get(result, "runs");

    for (size_t i = 0; i < json_array_size(runs); i++)
        printf("recorded %s\n", json_string_value(json_array_get(runs, i)));
    printf("%s %.1f s of rig time%s%s\n",
           ds_member_flag(result, "rehearsal") ? "rehearsed in virtual time:" : "took",
           ds_member_number(result, "rig_time"),
           *ds_member_text(result, "path") ? "; results in " : "", ds_member_text(result, "path"));
    ds_print_warnings(result);
}
