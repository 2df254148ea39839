/* dsctl's command line, as words between spaces. It is parsed, and never carried out. */
#include <math.h>

#include "ctl/parse.h"
#include "tests/fuzz/fuzz.h"

#define MAX_WORDS 64

static void check_arguments(const struct ds_call *call)
{
    for (const struct ds_argument *at = call->arguments; at < call->arguments + call->count; at++) {
        enum ds_value_kind kind = at->option->kind;

        require(isfinite(at->number) && (at->name != NULL) == (kind == DS_VALUE_SETTING));
        require(kind != DS_VALUE_TIME || at->number >= 0);
        require(kind != DS_VALUE_TICK || (at->number >= 0 && at->number == floor(at->number)));
        require(kind != DS_VALUE_COUNT || (at->number >= 1 && at->number == floor(at->number)));
    }
    json_decref(ds_call_signals(call));
    json_decref(ds_call_settings(call));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ds_call call = ds_call_empty();
    char *words[MAX_WORDS + 1] = {0};
    char *text = fuzz_text(data, size);
    char *rest = text;

    for (size_t i = 0; rest && i < MAX_WORDS; i++)
        words[i] = strsep(&rest, " ");

    ds_parse(&call, words);
    if (call.status == DS_EXIT_DONE && call.command)
        ds_parse_require(&call);

    if (call.status != DS_EXIT_DONE)
        require(call.status == DS_EXIT_USAGE && *call.error.message);
    else if (call.count)
        check_arguments(&call);
    ds_call_clear(&call);
    free(text);
    return 0;
}
