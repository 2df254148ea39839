/* The method status. */
#include "daemon/methods.h"

#include "rpc/json.h"
#include "setup/describe.h"
#include "setup/notices.h"

static json_t *count(uint64_t value)
{
    return json_integer((json_int_t)value);
}

static json_t *describe_histogram(const struct ds_histogram *histogram, bool with_buckets)
{
    json_t *p50 = count(ds_histogram_quantile(histogram, 0.5));
    json_t *p99 = count(ds_histogram_quantile(histogram, 0.99));
    json_t *p999 = count(ds_histogram_quantile(histogram, 0.999));
    json_t *buckets = with_buckets ? json_array() : NULL;

    for (size_t i = 0; buckets && i < DS_HISTOGRAM_BUCKETS; i++) {
        if (histogram->counts[i])
            json_array_append_new(buckets, json_pack("[o o]", count(ds_histogram_edge(i)),
                                                     count(histogram->counts[i])));
    }
    return json_pack("{so so so so so*}", "p50", p50, "p99", p99, "p999", p999, "max",
                     count(histogram->max), "histogram", buckets);
}

static json_t *describe_timing(const struct ds_loop_counts *counts, bool with_buckets)
{
    return json_pack("{so so so}", "late_ticks", count(counts->late_ticks), "wakeup_ns",
                     describe_histogram(&counts->wakeup, with_buckets), "compute_ns",
                     describe_histogram(&counts->compute, with_buckets));
}

static json_t *describe_realtime(const struct ds_realtime *realtime)
{
    return json_pack("{sb si si sb sb}", "fifo", realtime->fifo, "priority",
                     realtime->fifo ? realtime->priority : 0, "cpu", realtime->cpu, "memory_locked",
                     realtime->memory_locked, "preempt_rt", realtime->preempt_rt);
}

static json_t *describe_warnings(const struct ds_daemon *daemon)
{
    const struct ds_station *station = &daemon->station;
    json_t *warnings = ds_describe_notices(station->test);
    struct ds_error error;

    if (!ds_pulse_check(&daemon->pulse, &error))
        json_array_append_new(warnings, ds_json_text(error.message));
    if (*daemon->unsafe.message)
        json_array_append_new(warnings, ds_json_text(daemon->unsafe.message));
    if (!ds_realtime_check(&daemon->realtime, &error)) {
        ds_error_prefix(&error, "not real time, which only the simulated rig allows");
        json_array_append_new(warnings, ds_json_text(error.message));
    }
    if (station->test->backend->hardware && !daemon->realtime.preempt_rt)
        json_array_append_new(warnings, json_string("the kernel is not PREEMPT_RT, so a tick may "
                                                    "come late; install linux-image-rt-amd64"));
    if (*station->daq->warning)
        json_array_append_new(warnings, ds_json_text(station->daq->warning));
    ds_logging_warn(daemon, warnings);
    return warnings;
}

void ds_method_status(struct ds_daemon *daemon, struct ds_call *call)
{
    const struct ds_engine_status *status = &daemon->status;
    const struct ds_test *test = daemon->station.test;
    const struct ds_loop_counts *counts = ds_loop_counts(daemon->station.loop);
    bool with_buckets = json_is_true(json_object_get(call->params, "histograms"));
    uint64_t tick = ds_daemon_next_tick(daemon);
    struct ds_row row = ds_daemon_newest_row(daemon);
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"state", json_string(ds_state_name(status->state))},
        {"phase", json_string(ds_phase_name(status->phase))},
        {"holding", json_boolean(status->holding)},
        {"settled", json_boolean(ds_is_settled(daemon))},
        {"hung", json_boolean(!ds_pulse_check(&daemon->pulse, &(struct ds_error){""}))},
        {"tick", count(tick)},
        {"time", json_real(ds_station_time(&daemon->station))},
        {"rate", json_real(test->loop.rate)},
        {"test_tick", status->tested ? count(status->test_tick) : json_null()},
        {"fault", ds_describe_fault(daemon)},
        {"file", ds_json_text(test->file)},
        {"backend", json_string(test->backend->name)},
        {"card", ds_json_text(daemon->station.daq->card)},
        {"version", json_string(PACKAGE_VERSION)},
        {"realtime", describe_realtime(&daemon->realtime)},
        {"timing", describe_timing(counts, with_buckets)},
        {"delays", ds_describe_present_delays(test, row.values)},
        {"limited_ticks", count(counts->limited_ticks)},
        {"saturated_ticks", count(counts->saturated_ticks)},
        {"log", ds_logging_describe(&daemon->logging)},
        {"restart", json_incref(daemon->restart)},
        {"claim", ds_claim_describe(&daemon->claim)},
        {"lease", ds_lease_describe(&daemon->lease)},
        {"warnings", describe_warnings(daemon)},
    };
    json_t *result = json_object();

    for (size_t i = 0; i < DS_COUNT(members); i++)
        json_object_set_new(result, members[i].key, members[i].value);
    ds_call_answer(call, result);
}
