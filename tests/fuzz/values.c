/*
 * Extreme values, which changing a file's letters seldom arrives at. The first byte picks a shipped
 * test, and each further pair one of its parameters and a value. With DS_SHOW set it says which.
 */
#include <glob.h>
#include <stdio.h>

#include "tests/fuzz/sound.h"

#define MAX_CHANGES 4
#define MAX_TESTS 32

static const char *const values[] = {
    "0",    "-0",    "1",      "-1",      "2",          "3",        "0.5",   "1e-3",
    "1e-9", "1e-30", "1e-160", "5e-324",  "100",        "3600",     "50000", "1e6",
    "1e9",  "1e19",  "1e160",  "1.7e308", "2147483647", "-1.7e308", "-1e9",  "",
};

static const struct ds_test *shipped(size_t choice)
{
    static struct ds_test *tests[MAX_TESTS];
    static size_t count;

    if (!count) {
        glob_t found;

        require(glob(fuzz_path("conf/*.yaml").text, 0, NULL, &found) == 0);
        require(glob(fuzz_path("tests/system/everything.yaml").text, GLOB_APPEND, NULL, &found) ==
                0);
        require(found.gl_pathc > 0 && found.gl_pathc <= MAX_TESTS);
        for (; count < found.gl_pathc; count++) {
            struct ds_problems problems = {0};

            tests[count] = ds_test_read(found.gl_pathv[count],
                                        &(struct ds_test_options){.simulated = true}, &problems);
            fuzz_check_problems(&problems, true);
        }
        globfree(&found);
    }
    return tests[choice % count];
}

/* The first number from that place on. */
static const char *number_at(const struct ds_catalog *catalog, size_t place)
{
    for (;; place++) {
        const struct ds_setting *setting = &catalog->settings[place % catalog->count];

        if (setting->param->kind == DS_PARAM_REAL || setting->param->kind == DS_PARAM_INTEGER)
            return setting->name;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ds_change changes[MAX_CHANGES];
    struct ds_problems problems = {0};
    size_t count = 0;

    if (size < 3)
        return 0;

    const struct ds_test *from = shipped(data[0]);

    for (size_t at = 1; at + 1 < size && count < MAX_CHANGES; at += 2)
        changes[count++] = (struct ds_change){number_at(&from->catalog, data[at]),
                                              values[data[at + 1] % DS_COUNT(values)]};
    for (size_t i = 0; getenv("DS_SHOW") && i < count; i++)
        fprintf(stderr, "%s --set %s=%s\n", from->file, changes[i].name, changes[i].value);

    struct ds_test *to = ds_test_change(from, changes, count, &problems);

    fuzz_check_problems(&problems, to != NULL);
    if (to)
        fuzz_check_test(to);
    ds_test_destroy(to);
    return 0;
}
