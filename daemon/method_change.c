/* The methods that change the test: set and load. Either builds a whole new one first. */
#include "daemon/methods.h"

#include <stdlib.h>
#include <string.h>

#include "config/yaml.h"
#include "rpc/json.h"
#include "setup/changes.h"
#include "setup/notices.h"
#include "setup/orders.h"

#define MAX_CHANGES 256
#define FIXED "fixed while the daemon runs; restart it with this value"

struct changes {
    size_t count;
    struct ds_change at[MAX_CHANGES];
    char *values[MAX_CHANGES]; /* owned */
};

/* All that it takes to build the new test, and what comes of it. */
struct draft {
    struct ds_job job;
    const struct ds_test *old;
    struct changes changes;
    struct ds_problems problems;
    struct ds_test *test;

    /* For a load. */
    const char *text, *file;
    struct ds_test_options options;
    struct ds_stock *stock;
    struct ds_upload *uploads;
    json_t *warnings;
};

static void clear_changes(struct changes *changes)
{
    for (size_t i = 0; i < changes->count; i++)
        free(changes->values[i]);
}

static void add_change(struct changes *changes, const char *name, const char *value,
                       struct ds_problems *problems)
{
    char *copy = changes->count < MAX_CHANGES ? strdup(value) : NULL;

    if (!copy) {
        ds_problems_add(problems, NULL, 0, name, NULL, "too many values at once; the most is %d",
                        MAX_CHANGES);
        return;
    }
    changes->values[changes->count] = copy;
    changes->at[changes->count++] = (struct ds_change){name, copy};
}

static void add_values(struct changes *changes, const struct ds_call *call,
                       struct ds_problems *problems)
{
    json_t *values = json_object_get(call->params, "values");

    for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at)) {
        struct ds_argument value = ds_argument_of(json_object_iter_value(at));

        if (value.valid)
            add_change(changes, json_object_iter_key(at), value.text, problems);
        else
            ds_problems_add(problems, NULL, 0, json_object_iter_key(at), NULL,
                            "give a number, a short string, a boolean or an array of names");
    }
}

/* Ends the call if there are problems. Either way it clears them. */
static bool refuse_problems(struct ds_call *call, struct ds_problems *problems)
{
    size_t found = problems->found;
    json_t *errors = ds_json_problems(problems);
    const char *first = json_string_value(json_object_get(json_array_get(errors, 0), "text"));
    char more[DS_NAME_SIZE] = "";

    if (found > 1)
        ds_text_format(more, sizeof more, " (and %zu more)", found - 1);
    if (found)
        ds_call_fail(call, DS_RPC_REFUSED, json_pack("{sO}", "errors", errors), "%s%s",
                     first ? first : "out of memory", more);
    json_decref(errors);
    ds_problems_clear(problems);
    return found > 0;
}

static json_t *warn_of_changes(const struct ds_daemon *daemon, const struct changes *changes,
                               enum ds_test_gap gap)
{
    json_t *warnings = json_array();

    for (size_t i = 0; i < changes->count; i++) {
        const char *name = changes->at[i].name;

        if (ds_text_starts(name, "model.initial.") && daemon->status.state == DS_RUNNING)
            json_array_append_new(warnings,
                                  json_sprintf("%s takes effect at the next start", name));
        if (ds_text_starts(name, "log.") && ds_logging_is_active(&daemon->logging))
            json_array_append_new(warnings,
                                  json_sprintf("%s takes effect with the next run", name));
    }
    if (gap == DS_GAP_REBUILD && !daemon->station.test->backend->hardware &&
        daemon->station.test->rig.specimen && daemon->status.tested)
        json_array_append_new(warnings, json_string("the simulated rig is back as it powered up"));
    return warnings;
}

/* Unless `old`, which may be NULL, has the same. */
static void add_notices(json_t *warnings, const struct ds_test *old, const struct ds_test *test)
{
    json_t *known = old ? ds_describe_notices(old) : NULL;
    json_t *notices = ds_describe_notices(test);

    if (!json_equal(known, notices))
        json_array_extend(warnings, notices);
    json_decref(notices);
    json_decref(known);
}

static void answer_set(struct ds_daemon *daemon, struct ds_call *call, json_t *result)
{
    json_object_set_new(result, "ramps_end", json_integer((json_int_t)daemon->status.ramps_end));
    ds_call_answer(call, result);
}

static bool check_gap(struct ds_daemon *daemon, enum ds_test_gap gap, struct ds_error *error)
{
    if (gap == DS_GAP_RESTART)
        return DS_FAIL(error, FIXED);
    if (gap == DS_GAP_LIVE || ds_daemon_check_at_rest(daemon, error))
        return true;

    ds_error_prefix(error, "cannot change live");
    return false;
}

/* Gives false, with the proposal ended, if the new test cannot be set up. */
static bool replace(struct ds_daemon *daemon, struct ds_proposal proposal, const char *cause)
{
    struct ds_problems problems = {0};
    struct ds_error error;

    if (ds_daemon_replace(daemon, proposal.test, &error))
        return true;

    ds_problems_add(&problems, NULL, 0, cause, NULL, "%s", error.message);
    refuse_problems(proposal.call, &problems);
    ds_test_destroy(proposal.test);
    json_decref(proposal.details);
    return false;
}

static void apply_set(struct ds_daemon *daemon, struct ds_proposal proposal)
{
    struct ds_test *old = daemon->station.test;
    struct ds_errand errand = {proposal.call, proposal.call->method, proposal.details,
                               .answer = answer_set};
    struct ds_order retune = {DS_ORDER_RETUNE, .test = proposal.test,
                              .at = ds_argument_at(proposal.call)};
    const char *cause = NULL;

    if (ds_test_compare(old, proposal.test, &cause) == DS_GAP_REBUILD) {
        if (replace(daemon, proposal, cause))
            ds_daemon_order(daemon, (struct ds_order){.kind = DS_ORDER_NOTHING}, errand);
        return;
    }

    /* The loop never refuses this, so the next change may build on it at once. */
    errand.retired = old;
    if (!ds_daemon_order(daemon, retune, errand)) {
        ds_test_destroy(proposal.test);
        return;
    }
    daemon->station.test = proposal.test;
    ds_judge_retuned(daemon, old);
}

/* Takes the test over if it succeeds. No start can come between this and apply_set. */
static bool propose_set(struct ds_daemon *daemon, struct ds_call *call,
                        const struct changes *changes, struct ds_test *test,
                        struct ds_problems *problems)
{
    const struct ds_test *old = daemon->station.test;
    const char *cause = NULL;
    enum ds_test_gap gap = ds_test_compare(old, test, &cause);
    struct ds_error error;

    if (gap != DS_GAP_LIVE && ds_argument_at(call)) {
        ds_problems_add(problems, NULL, 0, cause, NULL, "only a live value can be set at a tick");
        return false;
    }
    if (!check_gap(daemon, gap, &error)) {
        ds_problems_add(problems, NULL, 0, cause, NULL, "%s", error.message);
        return false;
    }

    json_t *details =
        json_pack("{so so}", "changes", ds_describe_changes(changes->at, changes->count, old, test),
                  "warnings", warn_of_changes(daemon, changes, gap));

    add_notices(json_object_get(details, "warnings"), old, test);
    if (json_is_true(json_object_get(call->params, "dry_run")))
        json_object_set_new(details, "ramps_end", json_null());
    ds_gate_propose(daemon, (struct ds_proposal){call, test, details, apply_set});
    return true;
}

/* NULL if it has ended the call. */
static struct draft *create_draft(const struct ds_daemon *daemon, struct ds_call *call)
{
    struct draft *draft = calloc(1, sizeof *draft);

    if (!draft) {
        DS_REFUSE(call, "out of memory");
        return NULL;
    }
    draft->job.call = call;
    draft->old = daemon->station.test;
    return draft;
}

/* Refuses the call if there are problems. */
static void end_draft(struct draft *draft)
{
    refuse_problems(draft->job.call, &draft->problems);
    clear_changes(&draft->changes);
    ds_test_destroy(draft->test);
    ds_stock_destroy(draft->stock);
    ds_upload_destroy(draft->uploads);
    json_decref(draft->warnings);
    free(draft);
}

static bool is_sound(struct draft *draft)
{
    if (*draft->job.failure.message)
        ds_problems_add(&draft->problems, NULL, 0, NULL, NULL, "%s", draft->job.failure.message);
    return !draft->problems.found;
}

static void build_set(struct ds_job *job)
{
    struct draft *draft = (struct draft *)job;

    if (!draft->problems.found)
        draft->test =
            ds_test_change(draft->old, draft->changes.at, draft->changes.count, &draft->problems);
}

static void finish_set(struct ds_daemon *daemon, struct ds_job *job)
{
    struct draft *draft = (struct draft *)job;

    if (is_sound(draft) &&
        propose_set(daemon, job->call, &draft->changes, draft->test, &draft->problems))
        draft->test = NULL;
    end_draft(draft);
}

/* Any other test is built in less time than a thread takes to start. */
static bool may_be_large(const struct draft *draft)
{
    bool large = draft->old->stock != NULL;

    for (size_t i = 0; i < draft->changes.count; i++) {
        const char *dot = strrchr(draft->changes.at[i].name, '.');

        large |= dot && ds_text_equal(dot, ".type");
    }
    return large;
}

void ds_method_set(struct ds_daemon *daemon, struct ds_call *call)
{
    struct draft *draft = create_draft(daemon, call);

    if (!draft)
        return;

    add_values(&draft->changes, call, &draft->problems);
    if (draft->changes.count == 0 && !draft->problems.found)
        ds_problems_add(&draft->problems, NULL, 0, NULL, NULL, "there is nothing to set");

    draft->job.work = build_set;
    draft->job.finish = finish_set;
    if (may_be_large(draft)) {
        ds_job_begin(daemon, &draft->job);
    } else {
        build_set(&draft->job);
        finish_set(daemon, &draft->job);
    }
}

/* What belongs to the daemon stays as it is, unless it is live and the file states it. */
static void keep_host_values(const struct ds_test *old, const struct ds_node *file,
                             struct changes *changes, json_t *warnings,
                             struct ds_problems *problems)
{
    for (size_t i = 0; i < old->catalog.count; i++) {
        const struct ds_setting *setting = &old->catalog.settings[i];
        const struct ds_node *stated = ds_tree_find(file, setting->name);
        const char *value = setting->text ? setting->text : "";
        unsigned flags = setting->param->flags;

        if (!(flags & DS_PARAM_HOST) || (stated && (flags & DS_PARAM_LIVE)))
            continue;

        add_change(changes, setting->name, value, problems);
        if (stated && !ds_text_equal(stated->text, value))
            json_array_append_new(warnings,
                                  json_sprintf("the file's %s is left aside: that is fixed "
                                               "while the daemon runs",
                                               setting->name));
    }
}

/* A bench that the command line gave by its path is known by that path, which is not opened. */
static const char *known_bench(const struct ds_daemon *daemon, const struct ds_node *file,
                               const struct changes *changes)
{
    const struct ds_node *stated = ds_tree_find(file, "daq.bench");
    const char *name = stated ? stated->text : NULL;

    for (size_t i = 0; i < changes->count; i++) {
        if (ds_text_equal(changes->at[i].name, "daq.bench"))
            name = changes->at[i].value;
    }
    return name && ds_text_equal(name, daemon->bench_path) ? daemon->bench_text : NULL;
}

/* A procedure loads other tests, and then again the one that its lease would restore. */
static bool gather_known(const struct ds_daemon *daemon, struct ds_stock **stock)
{
    const struct ds_test *restore = daemon->lease.restore;

    return ds_stock_merge(stock, daemon->station.test->stock) &&
           (!restore || ds_stock_merge(stock, restore->stock));
}

/* NULL if it has ended the call. */
static struct draft *draft_load(const struct ds_daemon *daemon, struct ds_call *call,
                                const char *text, const char *file, json_t *warnings)
{
    struct draft *draft = create_draft(daemon, call);

    if (!draft)
        return NULL;

    struct ds_node *tree = ds_yaml_parse(text, file, &draft->problems);

    draft->text = text;
    draft->file = file;
    draft->warnings = json_incref(warnings);
    if (!tree)
        return draft;

    keep_host_values(draft->old, tree, &draft->changes, warnings, &draft->problems);
    add_values(&draft->changes, call, &draft->problems);
    draft->options = draft->old->options;
    draft->options.changes = draft->changes.at;
    draft->options.change_count = draft->changes.count;
    draft->options.untrusted = true;
    draft->options.bench_text = known_bench(daemon, tree, &draft->changes);
    if (!gather_known(daemon, &draft->stock))
        ds_problems_add(&draft->problems, NULL, 0, NULL, NULL, "out of memory");
    ds_node_destroy(tree);
    return draft;
}

static void build_load(struct ds_job *job)
{
    struct draft *draft = (struct draft *)job;
    const char *cause = NULL;
    struct ds_error error;

    if (!ds_upload_unpack(draft->uploads, &draft->stock, &error))
        ds_problems_add(&draft->problems, NULL, 0, NULL, NULL, "%s", error.message);
    if (draft->problems.found)
        return;

    draft->options.stock = draft->stock;
    draft->test = ds_test_parse(draft->text, draft->file, &draft->options, &draft->problems);
    if (draft->test && ds_test_compare(draft->old, draft->test, &cause) == DS_GAP_RESTART)
        ds_problems_add(&draft->problems, NULL, 0, cause, NULL, FIXED);
}

static void apply_load(struct ds_daemon *daemon, struct ds_proposal proposal)
{
    if (!replace(daemon, proposal, NULL))
        return;

    if (daemon->station.daq && *daemon->station.daq->warning)
        json_array_append_new(json_object_get(proposal.details, "warnings"),
                              ds_json_text(daemon->station.daq->warning));
    ds_daemon_order(daemon, (struct ds_order){.kind = DS_ORDER_NOTHING},
                    (struct ds_errand){proposal.call, "load", .details = proposal.details});
}

struct ds_test *ds_read_sent_test(const struct ds_daemon *daemon, struct ds_call *call,
                                  const char *text, const char *file, json_t *warnings)
{
    struct draft *draft = draft_load(daemon, call, text, file, warnings);
    struct ds_test *test = NULL;

    if (!draft)
        return NULL;

    build_load(&draft->job);
    if (is_sound(draft)) {
        test = draft->test;
        draft->test = NULL;
    }
    end_draft(draft);
    return test;
}

static void finish_load(struct ds_daemon *daemon, struct ds_job *job)
{
    struct draft *draft = (struct draft *)job;
    struct ds_test *test = draft->test;
    struct ds_error error;

    if (is_sound(draft) && !ds_daemon_check_at_rest(daemon, &error))
        ds_problems_add(&draft->problems, NULL, 0, NULL, NULL, "%s", error.message);
    if (draft->problems.found) {
        end_draft(draft);
        return;
    }

    add_notices(draft->warnings, NULL, test);
    if (test->guard < daemon->station.test->guard)
        json_array_append_new(
            draft->warnings,
            json_sprintf("the guard is now %s, as this file has it", ds_guard_modes[test->guard]));

    json_t *details =
        json_pack("{so sO}", "file", ds_json_text(test->file), "warnings", draft->warnings);

    draft->test = NULL;
    ds_gate_propose(daemon, (struct ds_proposal){job->call, test, details, apply_load});
    end_draft(draft);
}

void ds_method_load(struct ds_daemon *daemon, struct ds_call *call)
{
    const char *text = json_string_value(json_object_get(call->params, "text"));
    const char *file = json_string_value(json_object_get(call->params, "file"));
    json_t *warnings = json_array();
    struct draft *draft = draft_load(daemon, call, text, file ? file : "(loaded)", warnings);

    json_decref(warnings);
    if (!draft)
        return;

    draft->uploads = ds_uploads_take(&daemon->uploads, call->peer->connection);
    draft->job.work = build_load;
    draft->job.finish = finish_load;
    ds_job_begin(daemon, &draft->job);
}
