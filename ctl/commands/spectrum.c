#include "ctl/call.h"

static json_t *run(struct ds_call *call)
{
    return ds_call_fail(call, DS_EXIT_FAILED, "not implemented");
}

const struct ds_command ds_command_spectrum = {
    .name = "spectrum",
    .summary = "spectrum",
    .description = "Not implemented.",
    .result = "Nothing.",
    .examples = DS_TEXTS("dsctl spectrum --help"),
    .run = run,
};
