#include <stdlib.h>

#include "ctl/client.h"
#include "ctl/configuration.h"
#include "ctl/output.h"
#include "ctl/source.h"
#include "rpc/json.h"

/* Takes the values over. */
static json_t *load(struct ds_call *call, const char *text, json_t *values)
{
    const char *name = ds_source_name(ds_call_text(call, &ds_operand_test));
    json_t *params = json_pack("{so so so}", "text", ds_json_text(text), "file", ds_json_text(name),
                               "values", values);

    ds_client_pass(params, "force", call, &ds_option_force);

    /* The modes of the largest matrices take minutes. */
    return ds_client_ask_within(
        call, ds_configuration_send_files ? DS_PATIENCE_ENDLESS : DS_PATIENCE_DISK, "load", params);
}

static json_t *run(struct ds_call *call)
{
    const char *path = ds_call_text(call, &ds_operand_test);
    char *text = ds_source_read(call, path);

    if (!text)
        return NULL;

    json_t *values = ds_configuration_send_files ? ds_configuration_send_files(call, text)
                                                 : ds_call_settings(call);
    json_t *result = values ? load(call, text, values) : NULL;

    if (ds_source_lacks_files(call) && ds_text_equal(path, "-"))
        ds_source_put_back(text);
    free(text);
    return result;
}

static void print(const struct ds_call *call, const json_t *result)
{
    printf("loaded %s at tick %lld\n", ds_source_name(ds_call_text(call, &ds_operand_test)),
           ds_member_whole(result, "tick"));
    ds_print_warnings(result);
}

const struct ds_command ds_command_load = {
    .name = "load",
    .summary = "switch the idle daemon to another test",
    .description =
        "Switches the idle daemon to another test; no run may be open. dsctl reads the "
        "file, and the matrices and records that it names, with your "
        "rights, and sends their contents. If the file has errors, each is printed with its "
        "line, and the daemon keeps the test that it has.",
    .result = "Gives tick, warnings and guard.",
    .uses = DS_USES({&ds_operand_test, "The test, or - for standard input.", true},
                    {&ds_option_set, .help = "Use this value in place of the file's."},
                    {&ds_option_force, .help = "Go ahead even if the guard refuses."}),
    .examples = DS_TEXTS("dsctl stop && dsctl load arm.yaml --set kappa1=0.4"),
    .run = run,
    .print = print,
};
