/* A user's text file in any encoding. It comes out as UTF-8, which then reads as itself. */
#include <jansson.h>

#include "base/file.h"
#include "tests/fuzz/fuzz.h"

#define LIMIT 256
#define MARK "\xef\xbb\xbf"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ds_error error = {""};

    fuzz_write("text", data, size);

    char *text = ds_file_read_text("text", LIMIT, &error);

    require(text ? size <= LIMIT : *error.message);
    if (!text)
        return 0;

    json_t *valid = json_string(text);

    require(valid);
    json_decref(valid);
    fuzz_write("text", text, strlen(text));

    char *again = ds_file_read_text("text", (size_t)3 * LIMIT, &error);

    require(again && (ds_text_starts(text, MARK) || ds_text_equal(text, again)));
    free(again);
    free(text);
    return 0;
}
