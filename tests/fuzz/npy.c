/*
 * The header of samples.npy. The input is the text of the count of rows, then a signal's name a
 * line. A count reads back as it was written, and only its own text stands for it.
 */
#include "record/npy.h"
#include "tests/fuzz/fuzz.h"

static void check_count(const struct ds_npy_header *made, const char *text)
{
    static struct ds_npy_header found;
    struct ds_error error = {""};
    uint64_t rows = 0;
    uint64_t wanted = strtoull(text, NULL, 10) % INT64_MAX;
    char *count = found.bytes + DS_NPY_COUNT_OFFSET;

    found = *made;
    memcpy(count, ds_npy_count(wanted).text, DS_NPY_COUNT_SIZE);
    require(ds_npy_header_check(made, &found, &rows, &error) && rows == wanted);

    memcpy(count, text, strnlen(text, DS_NPY_COUNT_SIZE));
    if (ds_npy_header_check(made, &found, &rows, &error))
        require(memcmp(count, ds_npy_count(rows).text, DS_NPY_COUNT_SIZE) == 0);
    else
        require(*error.message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct ds_signal signals[DS_MAX_SIGNALS];
    static struct ds_npy_header header;
    struct ds_error error = {""};
    size_t count = 0;
    char *text = fuzz_text(data, size);
    char *rest = text;
    const char *rows = strsep(&rest, "\n");

    while (rest && count < DS_MAX_SIGNALS)
        ds_text_copy(signals[count++].name, sizeof signals->name, strsep(&rest, "\n"));

    if (ds_npy_header_make(&header, signals, count, &error)) {
        require(header.size % 64 == 0 && header.size <= DS_NPY_MAX_HEADER);
        require(header.bytes[header.size - 1] == '\n');
        check_count(&header, rows);
    } else {
        require(*error.message);
    }
    free(text);
    return 0;
}
