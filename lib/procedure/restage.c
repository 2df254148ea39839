#include "procedure/restage.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <stdlib.h>
#include <unistd.h>

#include "convert/settings.h"
#include "engine/snapshot.h"
#include "record/folder.h"
#include "rpc/member.h"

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

bool ds_restage(struct ds_restaging *staging, const char *folder, const struct ds_run_info *info,
                struct ds_error *error)
{
    staging->test = ds_run_test(info, error);
    if (!staging->test)
        return false;

    const struct ds_test *test = staging->test;

    ds_tape_init(&staging->tape, ds_plan_count(&test->plan, DS_STAGE_INPUTS),
                 !test->backend->hardware);
    staging->engine = ds_engine_create(&test->plan, &staging->tape.daq, 0);
    return staging->engine ? restore(staging, folder, error)
                           : DS_FAIL(error, "out of memory for the delay lines");
}

void ds_restaging_clear(struct ds_restaging *staging)
{
    ds_engine_destroy(staging->engine);
    ds_test_destroy(staging->test);
}

static bool retune(struct ds_restaging *staging, const json_t *event, struct ds_error *error)
{
    const char *cause = NULL;
    fenv_t mode;

    /* A daemon builds its tests on a thread that keeps denormals. */
    fegetenv(&mode);
    fesetenv(FE_DFL_ENV);

    struct ds_test *test = ds_run_test_after(staging->test, event, error);

    fesetenv(&mode);
    if (!test)
        return false;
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

        if (wave->type->on_command && ds_text_equal(wave->name, ds_member_text(event, "name"))) {
            ds_engine_kick(staging->engine, i,
                           json_number_value(json_object_get(event, "amplitude")),
                           json_number_value(json_object_get(event, "width")));
            return true;
        }
    }
    return DS_FAIL(error, "the test has no kick named \"%s\"", ds_member_text(event, "name"));
}

bool ds_event_is_order(const json_t *event)
{
    static const char *const names[] = {"start",    "stop",  "estop",    "reset",     "kick",
                                        "shutdown", "fault", "overflow", "new_engine"};

    for (size_t i = 0; i < DS_COUNT(names); i++) {
        if (ds_text_equal(ds_member_text(event, "event"), names[i]))
            return true;
    }
    return ds_event_changes(event);
}

bool ds_restaging_obey(struct ds_restaging *staging, const json_t *event, struct ds_error *error)
{
    const char *name = ds_member_text(event, "event");

    if (ds_text_equal(name, "new_engine"))
        return DS_FAIL(error, "the card was opened again, with a new engine");
    if (ds_text_equal(name, "overflow"))
        return DS_FAIL(error, "events were lost");
    if (ds_event_changes(event))
        return retune(staging, event, error);
    if (ds_text_equal(name, "kick"))
        return kick(staging, event, error);

    /* A run has only the orders that were taken, so no stop line was open at a reset. */
    staging->tape.daq.open_stop = NULL;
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
