#include "ctl/call.h"

static json_t *run(struct ds_call *call)
{
    return ds_call_fail(call, DS_EXIT_FAILED, "not implemented");
}

const struct ds_command ds_command_attach = {
    .name = "attach",
    .summary = "attach",
    .description = "Not implemented.",
    .result = "Nothing.",
    .examples = DS_TEXTS("dsctl attach --help"),
    .run = run,
};

const struct ds_command ds_command_cancel = {
    .name = "cancel",
    .summary = "cancel",
    .description = "Not implemented.",
    .result = "Nothing.",
    .examples = DS_TEXTS("dsctl cancel --help"),
    .run = run,
};
