/* Changes, as --set gives them. The first line names a shipped test; the others are NAME=VALUE. */
#include "setup/changes.h"
#include "tests/fuzz/sound.h"

#define MAX_CHANGES 8

static const char *const files[] = {"tests/system/everything.yaml", "conf/arm-hybrid.yaml",
                                    "conf/pendulum-lab.yaml"};

static const struct ds_test *base(const char *name)
{
    static struct ds_test *tests[DS_COUNT(files)];
    size_t i = DS_COUNT(files) - 1;

    while (i > 0 && !strstr(files[i], name))
        i--;
    if (!tests[i])
        tests[i] = fuzz_shipped_test(files[i]);
    return tests[i];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ds_change changes[MAX_CHANGES];
    struct ds_problems problems = {0};
    struct ds_error error;
    size_t count = 0;
    char *text = fuzz_text(data, size);
    char *rest = text;
    const struct ds_test *from = base(strsep(&rest, "\n"));

    while (rest && count < MAX_CHANGES)
        count += ds_change_parse(strsep(&rest, "\n"), &changes[count], &error);

    struct ds_test *to = count ? ds_test_change(from, changes, count, &problems) : NULL;
    const char *cause = NULL;

    fuzz_check_problems(&problems, to || !count);
    if (to) {
        require(ds_test_compare(from, to, &cause) == ds_test_compare(to, from, &cause));
        fuzz_check_test(to);
    }
    ds_test_destroy(to);
    free(text);
    return 0;
}
