#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "convert/draft.h"
#include "ctl/init/kinds.h"
#include "ctl/options.h"
#include "ctl/output.h"
#include "rpc/json.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./"

static const struct ds_option kind_operand = {NULL, "KIND", DS_VALUE_CHOICE,
                                              .choices = ds_init_kind_names};

struct target {
    char path[PATH_MAX];
    const char *bytes;
    size_t size;
    bool present; /* with these very bytes, as when two tests share a record */
};

static bool is_present(const struct target *target)
{
    struct stat status;
    bool sized = stat(target->path, &status) == 0 && S_ISREG(status.st_mode) &&
                 (size_t)status.st_size == target->size;
    FILE *file = sized ? fopen(target->path, "rbe") : NULL;
    size_t same = 0;

    if (!file)
        return false;

    while (same < target->size && fgetc(file) == (unsigned char)target->bytes[same])
        same++;
    fclose(file);
    return same == target->size;
}

/* The files that the first one needs go beside it. */
static bool aim(const struct ds_init_kind *kind, const char *path, struct target *targets,
                struct ds_error *error)
{
    const char *slash = strrchr(path, '/');
    int folder = slash ? (int)(slash + 1 - path) : 0;

    if (!path[folder] || strlen(path) + DS_NAME_SIZE > PATH_MAX)
        return DS_FAIL(error, "--out takes the name of a file, such as %s.yaml", kind->name);

    ds_text_copy(targets[0].path, PATH_MAX, path);
    for (size_t i = 1; kind->files[i]; i++) {
        const struct ds_shipped_file *file = ds_init_shipped(kind->files[i]);

        if (ds_text_equal(file->name, path + folder))
            return DS_FAIL(error, "the test needs a file %s; give --out another name", file->name);

        targets[i] = (struct target){.bytes = file->bytes, .size = file->size};
        ds_text_format(targets[i].path, PATH_MAX, "%.*s%s", folder, path, file->name);
        targets[i].present = is_present(&targets[i]);
    }
    return true;
}

static bool make_folder(const char *path, struct ds_error *error)
{
    const char *slash = strrchr(path, '/');
    char folder[PATH_MAX];

    ds_text_copy_part(folder, sizeof folder, path, slash ? (size_t)(slash - path) : 0);
    return !*folder || ds_file_make_directories(folder, error);
}

/* Every name is checked before any file is written. */
static bool save(const struct target *targets, bool force, json_t *files, struct ds_error *error)
{
    for (const struct target *target = targets; target->bytes; target++) {
        if (!target->present && !ds_draft_check(target->path, force, error))
            return false;
    }
    for (const struct target *target = targets; target->bytes; target++) {
        if (target->present)
            continue;
        if (!ds_draft_save(target->path, target->bytes, target->size, force, error))
            return false;
        json_array_append_new(files, ds_json_text(target->path));
    }
    return true;
}

static void list_next(const struct ds_init_kind *kind, const char *word, json_t *next)
{
    for (const char *const *line = kind->next; *line; line++) {
        const char *mark = strstr(*line, "FILE");

        json_array_append_new(next, mark ? json_sprintf("%.*s%s%s", (int)(mark - *line), *line,
                                                        word, mark + strlen("FILE"))
                                         : json_string(*line));
    }
}

static bool write_kind(const struct ds_call *call, const struct ds_init_kind *kind, json_t *result,
                       struct ds_error *error)
{
    const char *path = ds_call_text(call, &ds_option_out_file);
    char fallback[DS_NAME_SIZE];

    ds_text_format(fallback, sizeof fallback, "%s.yaml", kind->name);
    if (!path)
        path = fallback;
    if (ds_text_equal(path, "-"))
        return DS_FAIL(error, "init writes files; give --out a name, such as %s", fallback);

    /* A name that a shell or a comment would misread is left for the user to fill in. */
    const char *word = path[strspn(path, PLAIN)] || *path == '-' ? "FILE" : path;
    char *text = ds_init_text(kind, word);
    struct target targets[DS_INIT_MAX_FILES + 1] = {{.bytes = text, .size = strlen(text)}};
    bool written =
        aim(kind, path, targets, error) && make_folder(path, error) &&
        save(targets, ds_call_has(call, &ds_option_force), json_object_get(result, "files"), error);

    free(text);
    list_next(kind, word, json_object_get(result, "next"));
    return written;
}

static json_t *run(struct ds_call *call)
{
    const char *name = ds_call_text(call, &kind_operand);
    json_t *result = json_pack("{s[] s[] s[]}", "kinds", "files", "next");
    struct ds_error error;

    for (const struct ds_init_kind *kind = ds_init_kinds; kind->name; kind++) {
        if (name && !ds_text_equal(name, kind->name))
            continue;

        json_array_append_new(json_object_get(result, "kinds"),
                              json_pack("{ss ss}", "name", kind->name, "summary", kind->summary));
        if (name && !write_kind(call, kind, result, &error)) {
            json_decref(result);
            return ds_call_fail_error(call, &error);
        }
    }
    return result;
}

static void print_each(const json_t *texts, const char *lead)
{
    for (size_t i = 0; i < json_array_size(texts); i++)
        printf("%s%s\n", lead, json_string_value(json_array_get(texts, i)));
}

static void print(const struct ds_call *call, const json_t *result)
{
    if (ds_call_has(call, &kind_operand)) {
        print_each(json_object_get(result, "files"), "wrote ");
        print_each(json_object_get(result, "next"), "next: ");
        return;
    }

    puts("'dsctl init KIND' writes a starting file of one of these kinds:");
    for (const struct ds_init_kind *kind = ds_init_kinds; kind->name; kind++)
        printf("  %-10s %s\n", kind->name, kind->summary);
}

const struct ds_command ds_command_init = {
    .name = "init",
    .summary = "write a commented starting file",
    .description = "Writes a commented file that works as it is, and beside it the files that it "
                   "needs. Then it says what to try. Without KIND it lists the kinds. If a name is "
                   "taken, it writes nothing.",
    .result = "Gives kinds, each with name and summary; files, which it wrote; and next.",
    .uses = DS_USES({&kind_operand, .help = "What to start from."},
                    {&ds_option_out_file, .help = "Where to write. Default: KIND.yaml."},
                    {&ds_option_force, .help = "Replace files that exist."}),
    .examples = DS_TEXTS("dsctl init", "dsctl init hybrid --out my-test.yaml"),
    .run = run,
    .print = print,
};
