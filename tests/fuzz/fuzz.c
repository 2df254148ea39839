#include "tests/fuzz/fuzz.h"

#include <stdio.h>

#include "base/file.h"
#include "config/yaml.h"
#include "rpc/json.h"

/* With Jansson's own random seed, no two runs would take the same course. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    json_object_seed(1);
    return 0;
}

void fuzz_fail(const char *what, const char *file, int line)
{
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    abort();
}

char *fuzz_text(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);

    require(text);
    return text;
}

struct fuzz_path fuzz_path(const char *name)
{
    const char *top = getenv("DS_SOURCE");
    struct fuzz_path path;

    ds_text_format(path.text, sizeof path.text, "%s/%s", top ? top : ".", name);
    return path;
}

char *fuzz_source(const char *name)
{
    struct ds_error error;
    char *text = ds_file_read_text(fuzz_path(name).text, DS_YAML_MAX_BYTES, &error);

    if (!text)
        fuzz_fail(error.message, __FILE__, __LINE__);
    return text;
}

void fuzz_write(const char *name, const void *bytes, size_t size)
{
    /* A file that is cut and written again would go to the disk at once. */
    remove(name);

    FILE *file = fopen(name, "wx");

    require(file);
    require(fwrite(bytes, 1, size, file) == size);
    require(fclose(file) == 0);
}

void fuzz_check_problems(struct ds_problems *problems, bool accepted)
{
    json_t *list = ds_json_problems(problems);

    if (accepted && problems->count)
        fuzz_fail(ds_problem_text(problems->items).text, __FILE__, __LINE__);
    require(accepted || problems->count);
    require(json_array_size(list) == problems->count);
    for (size_t i = 0; i < problems->count; i++)
        require(*problems->items[i].error.message);

    json_decref(list);
    ds_problems_clear(problems);
}
