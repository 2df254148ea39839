#include <stdlib.h>

#include "base/file.h"
#include "config/yaml.h"
#include "ctl/output.h"
#include "ctl/plot/stamp.h"
#include "ctl/procedure/cautions.h"
#include "ctl/procedure/conduct.h"
#include "ctl/procedure/sweep_report.h"
#include "ctl/source.h"
#include "procedure/change.h"

static const struct ds_option plan = {.value = "PLAN", .kind = DS_VALUE_FILE};
static const struct ds_option resume = {"--resume", "DIR", .kind = DS_VALUE_DIRECTORY};
static const struct ds_option skip = {.name = "--skip"};

struct job {
    char *text;
    struct ds_schedule *schedule;
    size_t finished; /* by earlier attempts */
    bool skip;
    json_t *cautions;
};

/* Takes the text over. Whoever is at the terminal hears it before anything moves. */
static void caution(const struct ds_call *call, struct job *job, json_t *text)
{
    if (!call->json)
        ds_warn("%s", json_string_value(text));
    json_array_append_new(job->cautions, text);
}

static void caution_of_steps(const struct ds_call *call, struct job *job)
{
    json_t *texts = ds_cautions_of(job->schedule, job->finished);

    for (size_t i = 0; i < json_array_size(texts); i++)
        caution(call, job, json_incref(json_array_get(texts, i)));
    json_decref(texts);
}

static struct ds_test *read_first_test(const struct ds_test *like, const char *folder)
{
    struct ds_problems problems = {0};
    struct ds_error ignored;
    char *text = ds_logbook_read_test(folder, &ignored);
    struct ds_node *tree = text ? ds_yaml_parse(text, DS_LOGBOOK_TEST, &problems) : NULL;
    struct ds_test *first = tree ? ds_change_whole(like, tree, &ignored) : NULL;

    ds_problems_clear(&problems);
    ds_node_destroy(tree);
    free(text);
    return first;
}

/* A trip may have been widened on purpose, or a --set forgotten. */
static void caution_of_settings(const struct ds_call *call, struct job *job,
                                const struct ds_test *test, const char *folder)
{
    struct ds_test *first = read_first_test(test, folder);
    size_t count = 0;
    struct ds_change *changes = first ? ds_allocated(ds_change_between(first, test, &count)) : NULL;
    char names[DS_TEXT_SIZE] = "";

    /* The folder's test leaves out what belongs to the daemon. */
    for (size_t i = 0; i < count; i++) {
        const struct ds_setting *setting = ds_catalog_find(&test->catalog, changes[i].name);

        if (!setting || !(setting->param->flags & DS_PARAM_HOST))
            ds_text_list(names, sizeof names, changes[i].name);
    }
    if (!first)
        caution(call, job,
                json_string("cannot tell whether the test is the one that the plan began with"));
    else if (*names)
        caution(call, job,
                json_sprintf("the plan began with another %s, so its points mix two tests", names));
    free(changes);
    ds_test_destroy(first);
}

static bool check_resumption(struct ds_call *call, struct job *job, const struct ds_test *test,
                             const char *folder)
{
    struct ds_logbook_view view;
    struct ds_error error;

    if (!ds_logbook_view(folder, &view, &error))
        return ds_call_fail_error(call, &error);
    if (!ds_text_equal(view.command, call->command->name))
        return ds_call_fail(call, DS_EXIT_FAILED, "%s is not the folder of a plan", folder);
    if (view.rehearsal != ds_call_has(call, &ds_operand_test))
        return ds_call_fail(call, DS_EXIT_FAILED, "%s holds %s", folder,
                            view.rehearsal ? "a rehearsal, which the daemon's rig must not go on "
                                             "with; name the test's file again"
                                           : "points from the daemon's rig, which a rehearsal must "
                                             "not go on with; leave the test's file out");

    json_t *points = ds_logbook_read_points(folder, &error);

    if (!points || !ds_schedule_finished(job->schedule, points, &job->finished, &error))
        ds_call_fail_error(call, &error);
    else if (job->finished == job->schedule->count)
        ds_call_fail(call, DS_EXIT_FAILED, "the plan in %s has finished already", folder);
    else
        caution_of_settings(call, job, test, folder);
    json_decref(points);
    return call->status == DS_EXIT_DONE;
}

static bool prepare(struct ds_call *call, const struct ds_test *test, void *context)
{
    struct job *job = context;
    struct ds_problems problems = {0};
    const char *path = ds_call_text(call, &plan);
    const char *folder = ds_call_text(call, &resume);

    job->text = ds_source_read(call, path);
    if (!job->text)
        return false;

    job->schedule = ds_schedule_parse(job->text, ds_source_name(path), test,
                                      ds_call_has(call, &ds_option_force), &problems);
    if (!job->schedule)
        return ds_call_fail_problems(call, &problems);
    if (folder && !check_resumption(call, job, test, folder))
        return false;

    caution_of_steps(call, job);
    return true;
}

static bool perform(struct ds_stand *stand, struct ds_logbook *book, void *context,
                    struct ds_error *error)
{
    struct job *job = context;

    return ds_file_replace(ds_logbook_path(book, "plan.yaml").text, job->text, error) &&
           ds_schedule_follow(job->schedule, job->skip, stand, book, error);
}

static json_t *describe(const struct job *job, size_t finished)
{
    const struct ds_schedule *schedule = job->schedule;

    return json_pack("{sI sI sf sf sO s[] s[]}", "steps", (json_int_t)schedule->count, "finished",
                     (json_int_t)finished, "shortest", schedule->shortest, "longest",
                     schedule->longest, "cautions", job->cautions, "sweeps", "warnings");
}

static json_t *conclude(struct ds_call *call, const struct ds_test *test, struct ds_logbook *book,
                        void *context)
{
    struct job *job = context;
    struct ds_error error;
    size_t finished = 0;

    ds_schedule_finished(job->schedule, ds_logbook_points(book), &finished, &error);

    json_t *result = describe(job, finished);
    json_t *warnings = json_object_get(result, "warnings");

    for (size_t i = 0; i < job->schedule->count; i++)
        json_array_append_new(json_object_get(result, "sweeps"),
                              ds_sweep_report(job->schedule, i, test, book, warnings));
    if (ds_call_has(call, &resume))
        json_array_append_new(
            warnings, json_sprintf("it resumed from rest at step %zu, so the motion from before "
                                   "was not carried over",
                                   job->finished + 1));
    if (call->status != DS_EXIT_DONE && finished < job->schedule->count)
        ds_text_add(call->error.message, sizeof call->error.message,
                    "; --resume DIR goes on from there");
    return result;
}

static json_t *check_only(struct ds_call *call, struct job *job)
{
    struct ds_test *test = ds_configuration_read(
        call, (struct ds_test_options){.simulated = ds_call_has(call, &ds_operand_test)});
    bool sound = test && prepare(call, test, job);

    ds_test_destroy(test);
    return sound ? describe(job, job->finished) : NULL;
}

static json_t *run(struct ds_call *call)
{
    struct job job = {.skip = ds_call_has(call, &skip)};
    struct ds_procedure procedure = {prepare, perform, conclude, &job,
                                     .resumed = ds_call_text(call, &resume)};

    if (job.skip && !procedure.resumed)
        return ds_call_fail(call, DS_EXIT_USAGE, "--skip needs --resume DIR");
    if (procedure.resumed && ds_call_has(call, &ds_option_out_directory))
        return ds_call_fail(call, DS_EXIT_USAGE, "--resume goes on in its own folder; drop --out");

    job.cautions = json_array();

    json_t *result = ds_call_has(call, &ds_option_dry_run) ? check_only(call, &job)
                                                           : ds_conduct(call, &procedure);

    ds_schedule_destroy(job.schedule);
    json_decref(job.cautions);
    free(job.text);
    return result;
}

static void print(const struct ds_call *call, const json_t *result)
{
    const json_t *sweeps = json_object_get(result, "sweeps");
    double shortest = ds_member_number(result, "shortest");
    double longest = ds_member_number(result, "longest");

    (void)call;
    if (!json_object_get(result, "path")) {
        printf("no errors; %s, with waits of %g",
               ds_show_count(ds_member_whole(result, "steps"), "step").text, shortest);
        printf(longest > shortest ? " to %g s\n" : " s\n", longest);
        return;
    }
    for (size_t i = 0; i < json_array_size(sweeps); i++)
        ds_sweep_print(json_array_get(sweeps, i));
    printf("finished %s\n", ds_show_count(ds_member_whole(result, "finished"), "step").text);
    ds_conduct_print(result);
}

const struct ds_command ds_command_run = {
    .name = "run",
    .summary = "carry out a plan: a list of steps, timed in ticks",
    .description =
        "Carries out a plan: a YAML file whose 'steps' are set, ramp, wait, steady, kick, mark, "
        "record, stop and sweep. The whole plan is checked against the test before anything moves. "
        "The test starts at the first step that needs it, and stops at the end.\n"
        "dynsub.yaml(5) has the steps' keys. A sweep ends in a table and a plot of amplitude "
        "against its parameter. Each step and "
        "point is saved as it finishes, so a plan that trips can resume.",
    .result = "Gives steps, finished, shortest, longest, cautions (what it warned of before it "
              "began), and sweeps, each with over, signal, "
              "points, jumps, table and plot. " DS_PROCEDURE_RESULT,
    .uses = DS_USES({&plan, .help = "The plan, or - for standard input.", .required = true},
                    DS_PROCEDURE_USES,
                    {&resume, .help = "Go on where the attempt in this folder ended."},
                    {&skip, .help = "With that, leave out the step or point at which it ended."},
                    {&ds_option_dry_run, .help = "Only check the plan."}, DS_FOOTER_USE),
    .examples = DS_TEXTS("dsctl run plans/kicks.yaml arm-hybrid.yaml",
                         "dsctl run plans/hysteresis.yaml arm-hybrid.yaml --dry-run",
                         "dsctl run plans/kicks.yaml arm-hybrid.yaml --detach --out later"),
    .run = run,
    .print = print,
};
