#include "ctl/call.h"

static json_t *run(struct ds_call *call)
{
    return ds_call_fail(call, DS_EXIT_FAILED, "this command is not built yet");
}

const struct ds_command ds_command_watch = {
    .name = "watch",
    .summary = "show the rig live",
    .description = "Shows the rig live.",
    .result = "Gives nothing.",
    .examples = DS_TEXTS("dsctl watch --help"),
    .run = run,
};
