/* The method hardware: the cards as the daemon sees them, for users who may not open them. */
#include "daemon/methods.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "daq/comedi/survey.h"
#include "rpc/json.h"

#define MAX_CHORES 4

struct survey {
    struct ds_chore base;
    struct ds_call *call;
    char path[PATH_MAX]; /* of the bench that was named; or empty */
    char *text;          /* of the bench in force otherwise; or NULL */
    json_t *result;
    struct ds_problems problems;
};

static void work(struct ds_chore *chore)
{
    struct survey *survey = (struct survey *)chore;
    struct ds_bench *bench = NULL;

    if (*survey->path)
        bench = ds_bench_read(survey->path, &survey->problems);
    else if (survey->text)
        bench = ds_bench_parse(survey->text, "the bench", &survey->problems);
    if (survey->problems.found)
        return;

    json_object_set_new(survey->result, "cards", ds_comedi_survey(bench));
    json_object_set_new(survey->result, "bench", ds_json_text(bench ? ds_bench_text(bench) : NULL));
    ds_bench_destroy(bench);
}

static void conclude(struct ds_chore *chore, bool finished)
{
    struct survey *survey = (struct survey *)chore;
    struct ds_problems *problems = &survey->problems;

    if (!finished) {
        DS_REFUSE(survey->call, "the daemon is shutting down");
        return;
    }

    if (problems->found)
        ds_call_fail(survey->call, DS_RPC_REFUSED,
                     json_pack("{so}", "errors", ds_json_problems(problems)), "%s",
                     problems->count ? ds_problem_text(&problems->items[0]).text : "out of memory");
    else
        ds_call_answer(survey->call, json_incref(survey->result));
    json_decref(survey->result);
    ds_problems_clear(problems);
    free(survey->text);
    free(survey);
}

static json_t *describe_log_directory(const char *directory)
{
    char path[2 * PATH_MAX] = "";

    if (*directory != '/' && getcwd(path, PATH_MAX))
        ds_text_add(path, sizeof path, "/");
    ds_text_add(path, sizeof path, directory);
    return ds_json_text(path);
}

void ds_method_hardware(struct ds_daemon *daemon, struct ds_call *call)
{
    const struct ds_test *test = daemon->station.test;
    const char *name = json_string_value(json_object_get(call->params, "bench"));
    const char *benches = test->options.bench_directory;

    benches = benches ? benches : DS_BENCH_DIRECTORY;
    if (name && strpbrk(name, "/.")) {
        DS_REFUSE(call, "a running daemon takes a bench only by its bare name, from %s", benches);
        return;
    }

    struct survey *survey =
        daemon->server.chores.count < MAX_CHORES ? malloc(sizeof *survey) : NULL;

    if (!survey) {
        DS_REFUSE(call, "the cards have not answered earlier requests yet; try again");
        return;
    }
    *survey = (struct survey){{.work = work, .conclude = conclude},
                              call,
                              .result = json_pack("{sb so}", "keeps_awake",
                                                  daemon->realtime.latency_fd >= 0, "log_directory",
                                                  describe_log_directory(test->log.directory))};
    if (name)
        ds_text_format(survey->path, sizeof survey->path, "%s/%s.yaml", benches, name);
    else if (test->bench)
        survey->text = strdup(ds_bench_text(test->bench));
    ds_chores_begin(&daemon->server.chores, &survey->base);
}
