#include "ctl/call.h"

static json_t *run(struct ds_call *call)
{
    return ds_call_fail(call, DS_EXIT_FAILED, "not implemented");
}

const struct ds_command ds_command_report = {
    .name = "report",
    .summary = "report",
    .description = "Not implemented.",
    .result = "Nothing.",
    .examples = DS_TEXTS("dsctl report --help"),
    .run = run,
};
