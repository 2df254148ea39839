#include "ctl/diagnose/outlook.h"

#include <limits.h>

#include "ctl/client.h"
#include "ctl/options.h"
#include "ctl/output.h"
#include "daq/comedi/survey.h"
#include "rpc/json.h"
#include "setup/test.h"

const struct ds_option ds_option_bench = {"--bench", "NAME", .kind = DS_VALUE_TEXT};

json_t *ds_outlook_status(struct ds_call *call, struct ds_error *absence)
{
    json_t *status = ds_client_ask(call, "status", NULL);

    if (!status && call->daemon.fd < 0) {
        *absence = call->error;
        call->status = DS_EXIT_DONE;
    }
    return status;
}

static struct ds_bench *read_bench(const struct ds_call *call, const char *name,
                                   struct ds_problems *problems)
{
    const char *directory = ds_call_text(call, &ds_option_bench_dir);
    char path[PATH_MAX];

    if (strpbrk(name, "/."))
        return ds_bench_read(name, problems);

    ds_text_format(path, sizeof path, "%s/%s.yaml", directory ? directory : DS_BENCH_DIRECTORY,
                   name);
    return ds_bench_read(path, problems);
}

bool ds_outlook_open(struct ds_outlook *outlook, struct ds_call *call)
{
    const char *name = ds_call_text(call, &ds_option_bench);
    bool own_file = name && (strpbrk(name, "/.") || ds_call_has(call, &ds_option_bench_dir));
    struct ds_problems problems = {0};

    *outlook = (struct ds_outlook){0};
    outlook->status = ds_outlook_status(call, &outlook->absence);
    if (outlook->status)
        outlook->hardware =
            ds_client_ask_within(call, DS_PATIENCE_DISK, "hardware",
                                 json_pack("{so}", "bench", ds_json_text(own_file ? NULL : name)));
    if (call->status != DS_EXIT_DONE)
        return false;

    bool here = own_file || !outlook->hardware;
    const char *text = ds_member_text(outlook->hardware, "bench");

    if (here ? name != NULL : *text) {
        outlook->bench =
            here ? read_bench(call, name, &problems) : ds_bench_parse(text, "(daemon)", &problems);
        if (!outlook->bench)
            return ds_call_fail_problems(call, &problems) != NULL;
    }
    outlook->cards = here ? ds_comedi_survey(outlook->bench)
                          : json_incref(json_object_get(outlook->hardware, "cards"));
    return true;
}

void ds_outlook_close(struct ds_outlook *outlook)
{
    json_decref(outlook->status);
    json_decref(outlook->hardware);
    json_decref(outlook->cards);
    ds_bench_destroy(outlook->bench);
}
