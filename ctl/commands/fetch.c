#include "ctl/call.h"

static json_t *run(struct ds_call *call)
{
    return ds_call_fail(call, DS_EXIT_FAILED, "not implemented");
}

const struct ds_command ds_command_fetch = {
    .name = "fetch",
    .summary = "fetch",
    .description = "Not implemented.",
    .result = "Nothing.",
    .examples = DS_TEXTS("dsctl fetch --help"),
    .run = run,
};

const struct ds_command ds_command_remove = {
    .name = "remove",
    .summary = "remove",
    .description = "Not implemented.",
    .result = "Nothing.",
    .examples = DS_TEXTS("dsctl remove --help"),
    .run = run,
};
