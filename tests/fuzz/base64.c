/* Base64, both ways. */
#include "record/base64.h"
#include "tests/fuzz/fuzz.h"

static void check_round_trip(const unsigned char *bytes, size_t size)
{
    size_t count = 0;
    char *text = ds_base64_encode(bytes, size);

    require(text && strlen(text) == (size + 2) / 3 * 4);

    unsigned char *again = ds_base64_decode(text, &count);

    require(again && count == size && memcmp(bytes, again, size) == 0);
    free(again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t count = 0;
    char *text = fuzz_text(data, size);
    unsigned char *bytes = ds_base64_decode(text, &count);

    check_round_trip(data, size);
    require(!bytes || (count + 2) / 3 * 4 == strlen(text));
    free(bytes);
    free(text);
    return 0;
}
