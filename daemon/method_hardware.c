/* The method hardware: the cards as the daemon sees them, for users who may not open them. */
#include "daemon/methods.h"

#include <limits.h>
#include <unistd.h>

#include "daq/comedi/survey.h"
#include "rpc/json.h"

/* NULL after refusing the call. */
static struct ds_bench *read_bench(const struct ds_test *test, struct ds_call *call,
                                   const char *name)
{
    const char *directory = test->options.bench_directory;
    struct ds_problems problems = {0};
    char path[PATH_MAX];

    directory = directory ? directory : DS_BENCH_DIRECTORY;
    if (strpbrk(name, "/.")) {
        DS_REFUSE(call, "a running daemon takes a bench only by its bare name, from %s", directory);
        return NULL;
    }
    ds_text_format(path, sizeof path, "%s/%s.yaml", directory, name);

    struct ds_bench *bench = ds_bench_read(path, &problems);

    if (!bench)
        ds_call_fail(call, DS_RPC_REFUSED, json_pack("{so}", "errors", ds_json_problems(&problems)),
                     "%s",
                     problems.count ? ds_problem_text(&problems.items[0]).text : "out of memory");
    ds_problems_clear(&problems);
    return bench;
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
    struct ds_bench *named = name ? read_bench(test, call, name) : NULL;
    const struct ds_bench *bench = name ? named : test->bench;

    if (name && !named)
        return;

    ds_call_answer(call, json_pack("{so so sb so}", "cards", ds_comedi_survey(bench), "bench",
                                   ds_json_text(bench ? ds_bench_text(bench) : NULL), "keeps_awake",
                                   daemon->realtime.latency_fd >= 0, "log_directory",
                                   describe_log_directory(test->log.directory)));
    ds_bench_destroy(named);
}
