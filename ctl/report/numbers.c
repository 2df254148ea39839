#include <math.h>

#include "ctl/output.h"
#include "ctl/report/comparison.h"
#include "ctl/report/verdict.h"
#include "rpc/json.h"

static json_t *reason(const struct ds_error *lack)
{
    return ds_json_text(*lack->message ? lack->message : NULL);
}

static double row_time(const struct ds_assessment *assessment)
{
    return assessment->recording->info->decimation / assessment->recording->info->rate;
}

static json_t *describe_link(const struct ds_assessment *assessment, const struct ds_tracking *link)
{
    bool worked = link->force.count > 0 && link->mismatch.error.count > 1;
    struct ds_error lack = link->lack;
    struct ds_shift lag = link->lag;

    if (assessment->delay_varies)
        lag.samples = lag.gain = NAN;
    if (!*lack.message && isnan(ds_mismatch_rms(&link->mismatch)))
        ds_error_set(&lack, link->mismatch.error.count
                                ? "the model did not move"
                                : "no test ran at full strength in these rows");
    return json_pack("{ss so so so so so so so so}", "name", link->name, "reason", reason(&lack),
                     "tracking_error", ds_json_number(ds_mismatch_rms(&link->mismatch)),
                     "peak_error", ds_json_number(ds_mismatch_peak(&link->mismatch)), "delay",
                     ds_json_number(lag.samples * row_time(assessment)), "amplitude_ratio",
                     ds_json_number(lag.gain), "frequency",
                     ds_json_number(1 / (lag.period * row_time(assessment))), "energy_error",
                     ds_json_number(worked ? link->energy : NAN), "energy_exchanged",
                     ds_json_number(worked ? link->exchanged : NAN));
}

/* The link that tracked worst gives the report its first numbers. */
static void add_links(json_t *report, const struct ds_assessment *assessment)
{
    json_t *links = json_array();
    const json_t *worst = NULL;

    for (size_t i = 0; i < assessment->link_count; i++) {
        json_t *link = describe_link(assessment, assessment->links[i]);
        double error = ds_member_number(link, "tracking_error");

        if (isfinite(error) && !(error <= ds_member_number(worst, "tracking_error")))
            worst = link;
        json_array_append_new(links, link);
    }
    for (const char *const *key =
             DS_TEXTS("tracking_error", "delay", "amplitude_ratio", "energy_error");
         *key; key++)
        json_object_set_new(report, *key, ds_json_number(ds_member_number(worst, *key)));
    json_object_set_new(report, "links", links);
}

static json_t *describe_reference(const struct ds_assessment *assessment)
{
    const struct ds_run_info *info = assessment->recording->info;
    const struct ds_fidelity *fidelity = &assessment->fidelity;
    bool compared = isfinite(ds_mismatch_rms(&fidelity->mismatch));
    json_t *signals = json_array();

    for (size_t i = 0; compared && i < info->signal_count; i++) {
        const char *name = info->signals[i].name;
        const struct ds_mismatch *column = &fidelity->columns[i];

        if ((ds_text_starts(name, "model.") || ds_text_starts(name, "inputs.")) &&
            isfinite(ds_mismatch_rms(column)))
            json_array_append_new(signals,
                                  json_pack("{ss so so}", "name", name, "error",
                                            ds_json_number(ds_mismatch_rms(column)), "peak_error",
                                            ds_json_number(ds_mismatch_peak(column))));
    }
    return json_pack("{ss? so sf so so}", "signal", compared ? fidelity->signal.name : NULL,
                     "peak_error", ds_json_number(ds_mismatch_peak(&fidelity->mismatch)),
                     "duration", (double)fidelity->mismatch.error.count * row_time(assessment),
                     "reason", reason(&fidelity->lack), "signals", signals);
}

static json_t *describe_faults(const struct ds_playback *recording)
{
    uint64_t end = recording->to + (uint64_t)recording->info->decimation;
    json_t *faults = json_array();

    for (size_t i = 0; i < json_array_size(recording->events); i++) {
        const json_t *event = json_array_get(recording->events, i);
        uint64_t tick = ds_event_tick(event);

        if (ds_event_is(event, "fault") && (tick >= recording->from || recording->first_row == 0) &&
            (tick < end || recording->to == recording->last))
            json_array_append_new(faults,
                                  json_pack("{sf ss}", "time", ds_playback_time(recording, tick),
                                            "reason", ds_member_text(event, "reason")));
    }
    return faults;
}

static json_t *describe_counts(const struct ds_row_counts *counts)
{
    return json_pack("{sI sI sI sI sI sI}", "late", (json_int_t)counts->late, "limited",
                     (json_int_t)counts->limited, "saturated", (json_int_t)counts->saturated,
                     "clamped", (json_int_t)counts->clamped, "gaps", (json_int_t)counts->gaps,
                     "dropped", (json_int_t)counts->lost);
}

static json_t *describe_signals(const struct ds_assessment *assessment)
{
    const struct ds_run_info *info = assessment->recording->info;
    json_t *signals = json_array();

    for (size_t i = 0; i < info->signal_count; i++)
        json_array_append_new(
            signals, ds_describe_tally(json_pack("{ss so}", "name", info->signals[i].name, "unit",
                                                 ds_json_text(info->signals[i].unit.text)),
                                       &assessment->tallies[i]));
    return signals;
}

static const char *kind_of(const struct ds_assessment *assessment)
{
    if (!assessment->test)
        return NULL;
    if (assessment->link_count > 0)
        return "hybrid";
    return assessment->test->plan.model.body ? "numerical" : "control";
}

json_t *ds_describe_assessment(const struct ds_assessment *assessment)
{
    const struct ds_playback *recording = assessment->recording;
    json_t *report =
        json_pack("{so ss? ss sI sf sf sf so}", "name", ds_json_text(recording->name), "kind",
                  kind_of(assessment), "state", ds_run_state_name(recording->info->state), "rows",
                  (json_int_t)recording->rows, "from", ds_playback_time(recording, recording->from),
                  "to", ds_playback_time(recording, recording->to), "judged",
                  (double)assessment->counts.judged * row_time(assessment), "reference_error",
                  ds_json_number(ds_mismatch_rms(&assessment->fidelity.mismatch)));

    add_links(ds_allocated(report), assessment);
    json_object_set_new(report, "reference", describe_reference(assessment));
    json_object_set_new(report, "faults", describe_faults(recording));
    json_object_set_new(report, "counts", describe_counts(&assessment->counts));
    json_object_set_new(report, "signals", describe_signals(assessment));
    return report;
}
