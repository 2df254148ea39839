/* A measured response: its frequencies, real parts and imaginary parts, a line each. */
#include <math.h>

#include "tests/fuzz/sound.h"

static const char base[] = "inputs: {x: m}\n"
                           "outputs: {u: {unit: N, limit: 1, safe: hold}}\n"
                           "rig:\n"
                           "  actuator: {command: u, port: y}\n"
                           "  specimen: {type: oscillator, M: 1, K: 1}\n"
                           "  sensors: {x: specimen.y}\n"
                           "  responses: {r: {output: u, input: x}}\n";

static void check_response(const struct ds_response *response)
{
    const double *frequencies = response->lists[DS_RESPONSE_FREQUENCIES];

    require(response->count >= DS_RESPONSE_MIN_POINTS && response->count <= DS_RESPONSE_MAX_POINTS);
    for (size_t i = 0; i < response->count; i++) {
        require(frequencies[i] > (i ? frequencies[i - 1] : 0));
        for (size_t list = 0; list < DS_RESPONSE_LISTS; list++)
            require(isfinite(response->lists[list][i]));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ds_change changes[] = {{"rig.responses.r.frequencies", ""},
                                  {"rig.responses.r.real", ""},
                                  {"rig.responses.r.imaginary", ""}};
    char *text = fuzz_text(data, size);
    char *rest = text;

    for (size_t i = 0; rest && i < DS_COUNT(changes); i++)
        changes[i].value = strsep(&rest, "\n");

    struct ds_test *test = fuzz_parse_test(base, changes, DS_COUNT(changes));

    if (test) {
        require(test->responses.count == 1);
        check_response(test->responses.at);
        fuzz_check_test(test);
    }
    ds_test_destroy(test);
    free(text);
    return 0;
}
