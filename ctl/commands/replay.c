#include "procedure/replay.h"

#include <inttypes.h>
#include <math.h>

#include "ctl/options.h"
#include "ctl/output.h"
#include "ctl/report/listing.h"
#include "ctl/report/playback.h"
#include "rpc/json.h"

#define ROUNDING 1e-12 /* of a value */

static json_t *describe_difference(const struct ds_replay *replay, double rate)
{
    uint64_t tick = replay->first_tick + replay->rows;

    if (replay->verdict != DS_REPLAY_DIFFERS)
        return json_null();

    return json_pack("{sI sf ss so so}", "tick", (json_int_t)tick, "time",
                     (double)replay->rows / rate, "signal", replay->signal, "recorded",
                     ds_json_number(replay->recorded), "replayed",
                     ds_json_number(replay->replayed));
}

static json_t *describe(const struct ds_replay *replay, const struct ds_run_info *info)
{
    bool impossible = replay->verdict == DS_REPLAY_IMPOSSIBLE;
    json_t *warnings = json_array();

    if (replay->missing_outputs)
        json_array_append_new(
            warnings,
            json_sprintf("the run lacks %s, which could not be compared",
                         ds_show_count((long long)replay->missing_outputs, "output").text));
    return json_pack("{sb sI sI so so so}", "identical", replay->verdict == DS_REPLAY_IDENTICAL,
                     "rows", (json_int_t)replay->rows, "signals", (json_int_t)replay->compared,
                     "difference", describe_difference(replay, info->rate), "reason",
                     ds_json_text(impossible ? replay->reason.message : NULL), "warnings",
                     warnings);
}

/* An innocent cause that the difference may have. */
static const char *excuse(const struct ds_replay *replay, const struct ds_run_info *info)
{
    if (fabs(replay->recorded - replay->replayed) <= ROUNDING * fabs(replay->recorded))
        return "; another build or processor may round so";
    if (!info->complete && (double)(info->rows - replay->rows) < info->rate)
        return "; the run is unfinished, and may lack its last events";
    return "";
}

static void fail(struct ds_call *call, const struct ds_replay *replay,
                 const struct ds_run_info *info)
{
    const char *folder = ds_call_text(call, &ds_operand_run);

    if (replay->verdict == DS_REPLAY_DIFFERS)
        ds_call_fail(call, DS_EXIT_FAILED,
                     "%s first differs at tick %" PRIu64 ", %g s in: %s is %s, but replays as %s%s",
                     folder, replay->first_tick + replay->rows, (double)replay->rows / info->rate,
                     replay->signal, ds_number(replay->recorded).text,
                     ds_number(replay->replayed).text, excuse(replay, info));
    else if (replay->rows > 0)
        ds_call_fail(call, DS_EXIT_FAILED, "%s agrees for %s, but cannot be replayed further: %s",
                     folder, ds_show_count((long long)replay->rows, "row").text,
                     replay->reason.message);
    else
        ds_call_fail(call, DS_EXIT_FAILED, "%s cannot be replayed: %s", folder,
                     replay->reason.message);
}

static json_t *run(struct ds_call *call)
{
    struct ds_path folder;

    if (!ds_run_locate(call, ds_call_text(call, &ds_operand_run), &folder))
        return NULL;

    struct ds_error error;
    struct ds_run_reader *reader = ds_run_reader_open(folder.text, &error);
    struct ds_replay replay;

    if (!reader)
        return ds_call_fail_error(call, &error);

    ds_replay_run(reader, folder.text, &replay);
    if (replay.verdict != DS_REPLAY_IDENTICAL)
        fail(call, &replay, ds_run_reader_info(reader));

    json_t *result = describe(&replay, ds_run_reader_info(reader));

    ds_run_reader_close(reader);
    return result;
}

static void print(const struct ds_call *call, const json_t *result)
{
    (void)call;
    printf("identical: %s over %s, bit for bit\n",
           ds_show_count(ds_member_whole(result, "signals"), "computed signal").text,
           ds_show_count(ds_member_whole(result, "rows"), "row").text);
    ds_print_warnings(result);
}

const struct ds_command ds_command_replay = {
    .name = "replay",
    .summary = "confirm a run's outputs bit for bit",
    .description = "Feeds a run's inputs and events through the engine, and confirms that every "
                   "other signal comes out the same, bit for bit. It needs no daemon and no card, "
                   "but the build that recorded the run, and a run with every input, a decimation "
                   "of 1 and no gap.\n"
                   "Otherwise it gives the first tick that differs, or the reason why the run "
                   "cannot be replayed, and the exit status is 1.",
    .result = "Gives identical; rows and signals: how many agreed, and were compared; difference: "
              "null, or tick, time, signal, recorded and replayed; reason, or null; warnings.",
    .uses = DS_USES(DS_RUN_USE),
    .examples = DS_TEXTS("dsctl replay runs/decay"),
    .run = run,
    .print = print,
};
