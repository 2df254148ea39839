#include <math.h>
#include <stdlib.h>

#include "ctl/call.h"
#include "ctl/options.h"
#include "ctl/output.h"
#include "ctl/plot/run_plot.h"
#include "ctl/plot/stamp.h"
#include "ctl/report/listing.h"
#include "ctl/report/playback.h"
#include "rpc/json.h"

static json_t *describe(const struct ds_run_plot_result *plot)
{
    json_t *signals = json_array();

    for (size_t i = 0; i < plot->signal_count; i++)
        json_array_append_new(signals, ds_json_text(plot->signals[i].name));
    return json_pack("{so so so sI sI so}", "path", ds_json_text(plot->path), "from",
                     ds_json_number(plot->from), "to", ds_json_number(plot->to), "rows",
                     (json_int_t)plot->rows, "events", (json_int_t)plot->events, "signals",
                     signals);
}

static json_t *run(struct ds_call *call)
{
    struct ds_path folder;

    if (!ds_run_locate(call, ds_call_text(call, &ds_operand_run), &folder))
        return NULL;

    char *signals = ds_call_joined(call, &ds_option_signals, ",");
    struct ds_run_plot_request request = {
        .run = folder.text,
        .out = ds_call_text(call, &ds_option_out_file),
        .signals = *signals ? signals : NULL,
        .title = ds_call_text(call, &ds_option_title),
        .from = ds_call_number(call, &ds_option_from, NAN),
        .to = ds_call_number(call, &ds_option_to, NAN),
    };
    struct ds_run_plot_result plot;
    struct ds_error error;
    bool drawn = ds_run_plot(&request, &plot, &error);

    free(signals);
    return drawn ? describe(&plot) : ds_call_fail_error(call, &error);
}

static void print(const struct ds_call *call, const json_t *result)
{
    size_t signals = json_array_size(json_object_get(result, "signals"));

    (void)call;
    printf("drew %s from %g to %g s in %s\n", ds_show_count((long long)signals, "signal").text,
           ds_member_number(result, "from"), ds_member_number(result, "to"),
           ds_member_text(result, "path"));
}

const struct ds_command ds_command_plot = {
    .name = "plot",
    .summary = "draw a run",
    .description = "Draws a run's signals over time, with its changes, faults and marks. It needs "
                   "gnuplot, and no daemon. A picture of the same name is replaced.",
    .result = "Gives path, from, to, rows, events and signals.",
    .uses = DS_USES(
        DS_RUN_USE,
        {&ds_option_out_file, .help = "The picture: .png, .svg or .pdf. Default: the run's name "
                                      "and .png, in the current folder."},
        {&ds_option_signals, .help = "The signals to draw, separated by commas; * and ? are "
                                     "wildcards. Default: the main ones."},
        DS_WINDOW_USES,
        {&ds_option_title, .help = "The title; empty for none. Default: the run's name."},
        DS_FOOTER_USE),
    .examples = DS_TEXTS("dsctl plot runs/decay",
                         "dsctl plot runs/decay --signals model.x1 --to 2s --out decay.pdf"),
    .run = run,
    .print = print,
};
