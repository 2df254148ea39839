#include "procedure/restage.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <stdlib.h>
#include <unistd.h>

#include "engine/snapshot.h"
#include "record/folder.h"
#include "rpc/json.h"

#define MAX_CHANGES 256
#define NO_DIRECTORY "/dev/null"

/* Measured responses name a file, and serve only the analysis. */
#define RESPONSES "responses"

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

static bool take_problem(struct ds_problems *problems, const char *what, struct ds_error *error)
{
    ds_error_set(error, "%s is refused: %s", what,
                 problems->count ? ds_problem_text(&problems->items[0]).text : "out of memory");
    ds_problems_clear(problems);
    return false;
}

static bool build_test(struct ds_restaging *staging, const json_t *about, struct ds_error *error)
{
    json_t *tree = json_deep_copy(json_object_get(about, "configuration"));
    struct ds_test_options options = {.bench_directory = NO_DIRECTORY,
                                      .bench_text = text_of(about, "bench"),
                                      .simulated = ds_text_equal(text_of(about, "backend"), "sim"),
                                      .untrusted = true};
    struct ds_problems problems = {0};

    json_object_del(json_object_get(tree, "rig"), RESPONSES);

    char *text = json_is_object(tree) ? json_dumps(tree, JSON_INDENT(1)) : NULL;

    json_decref(tree);
    if (!text)
        return DS_FAIL(error, "its " DS_RUN_METADATA " holds no configuration");

    staging->test = ds_test_parse(text, "configuration", &options, &problems);
    free(text);
    return staging->test || take_problem(&problems, "its configuration", error);
}

static bool restore(struct ds_restaging *staging, const char *folder, struct ds_error *error)
{
    size_t room = ds_snapshot_size(&staging->test->plan) + 1;
    struct ds_path path;

    if (!ds_run_file(folder, DS_RUN_SNAPSHOT, &path, error))
        return false;

    int fd = open(path.text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (fd < 0 && errno == ENOENT)
        return DS_FAIL(error, "it has no " DS_RUN_SNAPSHOT ", the engine's state at its first row");

    void *bytes = fd >= 0 ? malloc(room) : NULL;
    ssize_t size = bytes ? read(fd, bytes, room) : -1;
    bool restored = size >= 0 ? ds_snapshot_restore(staging->engine, bytes, (size_t)size, error)
                              : DS_FAIL(error, "%s", strerror(errno));

    if (!restored)
        ds_error_prefix(error, DS_RUN_SNAPSHOT);
    if (fd >= 0)
        close(fd);
    free(bytes);
    return restored;
}

bool ds_restage(struct ds_restaging *staging, const char *folder, const json_t *about,
                struct ds_error *error)
{
    if (!build_test(staging, about, error))
        return false;

    const struct ds_test *test = staging->test;

    ds_playback_init(&staging->playback, ds_plan_count(&test->plan, DS_STAGE_INPUTS),
                     !test->backend->hardware);
    staging->engine = ds_engine_create(&test->plan, &staging->playback.daq, 0);
    return staging->engine ? restore(staging, folder, error)
                           : DS_FAIL(error, "out of memory for the delay lines");
}

void ds_restaging_clear(struct ds_restaging *staging)
{
    ds_engine_destroy(staging->engine);
    ds_test_destroy(staging->test);
}

struct value {
    char text[16 * DS_TEXT_SIZE];
};

/* As a file would give it; empty for null. */
static void add_value(struct value *out, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        ds_text_add(out->text, sizeof out->text, i ? "," : "");
        add_value(out, json_array_get(value, i));
    }
    if (json_is_number(value))
        ds_text_add(out->text, sizeof out->text, ds_number(json_number_value(value)).text);
    else if (json_is_boolean(value))
        ds_text_add(out->text, sizeof out->text, json_is_true(value) ? "true" : "false");
    else if (json_is_string(value))
        ds_text_add(out->text, sizeof out->text, json_string_value(value));
}

/* A daemon builds its tests on a thread that keeps denormals. */
static struct ds_test *change_test(const struct ds_test *test, const json_t *list,
                                   struct ds_problems *problems)
{
    struct ds_change changes[MAX_CHANGES];
    struct value *values = calloc(json_array_size(list) + 1, sizeof *values);
    size_t count = 0;
    fenv_t mode;

    if (!values)
        return NULL;

    fegetenv(&mode);
    fesetenv(FE_DFL_ENV);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = text_of(json_array_get(list, i), "name");

        add_value(&values[i], json_object_get(json_array_get(list, i), "value"));
        if (!ds_text_starts(name, "rig." RESPONSES))
            changes[count++] = (struct ds_change){name, values[i].text};
    }

    struct ds_test *changed = ds_test_change(test, changes, count, problems);

    fesetenv(&mode);
    free(values);
    return changed;
}

static bool retune(struct ds_restaging *staging, const json_t *changes, struct ds_error *error)
{
    struct ds_problems problems = {0};
    const char *cause = NULL;

    if (json_array_size(changes) > MAX_CHANGES)
        return DS_FAIL(error, "an event has more than %d changes", MAX_CHANGES);

    struct ds_test *test = change_test(staging->test, changes, &problems);

    if (!test)
        return take_problem(&problems, "a change", error);
    if (ds_test_compare(staging->test, test, &cause) > DS_GAP_AT_REST) {
        ds_error_set(error, "%s changes, which needs a new engine", cause);
        ds_test_destroy(test);
        return false;
    }
    ds_engine_retune(staging->engine, &test->plan);
    ds_test_destroy(staging->test);
    staging->test = test;
    return true;
}

static bool kick(struct ds_restaging *staging, const json_t *event, struct ds_error *error)
{
    const struct ds_plan *plan = &staging->test->plan;

    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_EXCITATION); i++) {
        const struct ds_wave *wave = &plan->waves[i].wave;

        if (wave->type->on_command && ds_text_equal(wave->name, text_of(event, "name"))) {
            ds_engine_kick(staging->engine, i,
                           json_number_value(json_object_get(event, "amplitude")),
                           json_number_value(json_object_get(event, "width")));
            return true;
        }
    }
    return DS_FAIL(error, "the test has no kick named \"%s\"", text_of(event, "name"));
}

bool ds_event_is_order(const json_t *event)
{
    static const char *const names[] = {"start",    "stop",  "estop",    "reset",     "kick",
                                        "shutdown", "fault", "overflow", "new_engine"};

    for (size_t i = 0; i < DS_COUNT(names); i++) {
        if (ds_text_equal(text_of(event, "event"), names[i]))
            return true;
    }
    return json_is_array(json_object_get(event, "changes"));
}

bool ds_restaging_obey(struct ds_restaging *staging, const json_t *event, struct ds_error *error)
{
    const char *name = text_of(event, "event");

    if (ds_text_equal(name, "new_engine"))
        return DS_FAIL(error, "the card was opened again, with a new engine");
    if (ds_text_equal(name, "overflow"))
        return DS_FAIL(error, "events were lost");
    if (json_is_array(json_object_get(event, "changes")))
        return retune(staging, json_object_get(event, "changes"), error);
    if (ds_text_equal(name, "kick"))
        return kick(staging, event, error);

    /* A run has only the orders that were taken, so no stop line was open at a reset. */
    staging->playback.daq.open_stop = NULL;
    if (ds_text_equal(name, "start"))
        ds_engine_start(staging->engine);
    else if (ds_text_equal(name, "stop"))
        ds_engine_stop(staging->engine, json_is_true(json_object_get(event, "release")));
    else if (ds_text_equal(name, "estop"))
        ds_engine_fault(staging->engine, (struct ds_fault){.cause = DS_FAULT_ESTOP});
    else if (ds_text_equal(name, "reset"))
        ds_engine_reset(staging->engine);
    else if (ds_text_equal(name, "shutdown"))
        ds_engine_halt(staging->engine);
    return true;
}
