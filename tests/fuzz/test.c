/* A whole test file. */
#include "tests/fuzz/sound.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    struct ds_test *test = fuzz_parse_test(text, NULL, 0);

    if (test)
        fuzz_check_test(test);
    ds_test_destroy(test);
    free(text);
    return 0;
}
