/* A weighted sum of signals. Written out with its weights in SI, it reads as the same sum. */
#include <math.h>

#include "tests/fuzz/sound.h"

static const char base[] = "inputs: {f: N, x: m, a: m/s2}\n"
                           "outputs: {u: {unit: N, limit: 1, safe: hold}}\n"
                           "rig:\n"
                           "  actuator: {command: u, port: y}\n"
                           "  specimen: {type: oscillator, M: 1, K: 1}\n"
                           "  sensors: {f: actuator.force, x: specimen.y, a: specimen.a}\n";

static struct ds_test *with_source(const char *text)
{
    return fuzz_parse_test(base, &(struct ds_change){"outputs.u.source", text}, 1);
}

static void check_sum(const struct ds_plan *plan)
{
    const struct ds_source *sum = &plan->outputs[0].source;
    char text[DS_TEXT_SIZE] = "";

    for (const struct ds_term *term = sum->terms; term < sum->terms + sum->count; term++) {
        require(isfinite(term->weight) && term->signal < plan->first[DS_STAGE_OUTPUTS]);
        ds_text_append(text, sizeof text, " %c %s * %s", term->weight < 0 ? '-' : '+',
                       ds_number(fabs(term->weight)).text, plan->signals[term->signal].name);
    }

    struct ds_test *again = with_source(text);

    require(again && again->plan.outputs[0].source.count == sum->count);
    for (size_t i = 0; i < sum->count; i++) {
        const struct ds_term *term = &again->plan.outputs[0].source.terms[i];

        require(term->signal == sum->terms[i].signal && term->weight == sum->terms[i].weight);
    }
    ds_test_destroy(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    struct ds_test *test = with_source(text);

    require(test || *text);
    if (test)
        check_sum(&test->plan);
    ds_test_destroy(test);
    free(text);
    return 0;
}
