/* A bench file. In one that is accepted, every scale and every limit can be used. */
#include <math.h>

#include "daq/bench.h"
#include "tests/fuzz/fuzz.h"

static void check_wire(const struct ds_bench *bench, const struct ds_wire *wire)
{
    require(wire->device < DS_MAX_DEVICES && *ds_bench_device(bench, wire->device)->path);
    require(wire->channel >= 0 && isnormal(wire->scale) && isfinite(wire->offset));
    require(wire->type != DS_WIRE_ANALOG || wire->range.min < wire->range.max);
}

static void check_limits(const struct ds_limits *limits)
{
    require(isfinite(limits->min) && isfinite(limits->max) && limits->min < limits->max);
    require(limits->safe_slew > 0 && limits->safe_slew <= limits->slew);
    require(limits->safe_action == DS_SAFE_HOLD ||
            (limits->safe_value >= limits->min && limits->safe_value <= limits->max));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ds_problems problems = {0};
    char *text = fuzz_text(data, size);
    struct ds_bench *bench = ds_bench_parse(text, "fuzz", &problems);

    fuzz_check_problems(&problems, bench != NULL);
    require(!bench || ds_text_equal(ds_bench_text(bench), text));
    for (size_t i = 0; bench && i < ds_bench_inputs(bench)->count; i++)
        check_wire(bench, ds_bench_input_wire(bench, i));
    for (size_t i = 0; bench && i < ds_bench_outputs(bench)->count; i++) {
        check_wire(bench, ds_bench_output_wire(bench, i));
        check_limits(ds_bench_limits(bench, i));
    }
    ds_bench_destroy(bench);
    free(text);
    return 0;
}
