/* A plan for dsctl run, against the hybrid arm. One that is accepted has steps that can be done. */
#include <math.h>

#include "procedure/schedule.h"
#include "tests/fuzz/sound.h"

static void check_sweep(const struct ds_step *step)
{
    double low = fmin(step->from, step->to), high = fmax(step->from, step->to);
    double rounding = 1e-12 * fmax(fabs(low), fabs(high));

    require(ds_sweep_length(step) >= (size_t)step->points);
    for (size_t i = 0; i < ds_sweep_length(step); i++) {
        double value = ds_sweep_value(step, i);

        require(isfinite(value) && value >= low - rounding && value <= high + rounding);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct ds_test *test;
    struct ds_problems problems = {0};

    if (!test)
        test = fuzz_shipped_test("conf/arm-hybrid.yaml");

    char *text = fuzz_text(data, size);
    struct ds_schedule *plan = ds_schedule_parse(text, "fuzz", test, true, &problems);

    fuzz_check_problems(&problems, plan != NULL);
    require(!plan || (plan->shortest >= 0 && plan->shortest <= plan->longest));
    for (size_t i = 0; plan && i < plan->count; i++) {
        require(plan->steps[i].duration >= 0 && isfinite(plan->steps[i].duration));
        if (plan->steps[i].kind == DS_STEP_SWEEP)
            check_sweep(&plan->steps[i]);
    }
    ds_schedule_destroy(plan);
    free(text);
    return 0;
}
