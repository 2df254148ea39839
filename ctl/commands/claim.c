#include "ctl/call.h"

static json_t *run(struct ds_call *call)
{
    return ds_call_fail(call, DS_EXIT_FAILED, "not implemented");
}

const struct ds_command ds_command_claim = {
    .name = "claim",
    .summary = "claim",
    .description = "Not implemented.",
    .result = "Nothing.",
    .examples = DS_TEXTS("dsctl claim --help"),
    .run = run,
};

const struct ds_command ds_command_release = {
    .name = "release",
    .summary = "release",
    .description = "Not implemented.",
    .result = "Nothing.",
    .examples = DS_TEXTS("dsctl release --help"),
    .run = run,
};
