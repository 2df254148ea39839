#include "record/metadata.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "rpc/json.h"
#include "rpc/member.h"

#define PAGE 4096 /* bytes that one write changes wholly or not at all */

static const struct {
    const char *name;
    enum ds_row_flag mask;
    const char *meaning;
} flags[] = {
    {"late", DS_ROW_LATE, "the tick ended after the next was due"},
    {"limited", DS_ROW_LIMITED, "an output was held back by its range or slew limit"},
    {"saturated", DS_ROW_SATURATED, "an input was at the end of its converter's range"},
    {"running", DS_ROW_RUNNING, "the test's clock runs: from the fade in to the fade out"},
    {"fading", DS_ROW_FADING, "the test is fading in or out"},
    {"fault", DS_ROW_FAULT, "the state is fault"},
    {"enabled", DS_ROW_ENABLED, "the enable line is high"},
    {"gap", DS_ROW_GAP, "rows were lost just before this one"},
    {"clamped", DS_ROW_CLAMPED, "the feedback's cubic term was at its clamp"},
};

static json_t *describe_flags(void)
{
    json_t *object = json_object();

    for (size_t i = 0; i < DS_COUNT(flags); i++)
        json_object_set_new(
            object, flags[i].name,
            json_pack("{si ss}", "mask", (int)flags[i].mask, "meaning", flags[i].meaning));
    return object;
}

static json_t *describe_signals(const struct ds_run_description *description)
{
    json_t *array = json_array();

    for (size_t i = 0; i < description->signal_count; i++) {
        const struct ds_signal *signal = &description->signals[i];

        json_array_append_new(array, json_pack("{ss so}", "name", signal->name, "unit",
                                               ds_json_text(signal->unit.text)));
    }
    return array;
}

static json_t *utc_now(void)
{
    struct timespec now;
    struct tm utc;
    char text[48];

    clock_gettime(CLOCK_REALTIME, &now);
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
    ds_text_append(text, sizeof text, ".%03ldZ", now.tv_nsec / 1000000);
    return json_string(text);
}

json_t *ds_metadata_create(const struct ds_run_description *description)
{
    json_t *metadata = json_pack(
        "{si ss ss so sf si sb sb sn sn sn so so}", "format", DS_RUN_FORMAT, "program", "dynsub",
        "version", PACKAGE_VERSION, "start", utc_now(), "rate", description->rate, "decimation",
        description->decimation, "complete", false, "cut_off", false, "rows", "dropped", "error",
        "signals", describe_signals(description), "flags", describe_flags());
    json_t *about = json_deep_copy(description->about);

    if (description->about && json_object_update_missing(metadata, about) != 0) {
        json_decref(metadata);
        metadata = NULL;
    }
    json_decref(about);
    return metadata;
}

void ds_metadata_end(json_t *metadata, uint64_t rows, uint64_t dropped, const char *failure)
{
    json_object_set_new(metadata, "complete", json_boolean(!failure));
    json_object_set_new(metadata, "rows", json_integer((json_int_t)rows));
    json_object_set_new(metadata, "dropped", json_integer((json_int_t)dropped));
    json_object_set_new(metadata, "error", ds_json_text(failure));
}

void ds_metadata_cut_off(json_t *metadata, uint64_t rows)
{
    json_object_set_new(metadata, "cut_off", json_true());
    json_object_set_new(metadata, "rows", json_integer((json_int_t)rows));
    json_object_set_new(metadata, "error",
                        json_string("cut off: the program that recorded it was killed, or the "
                                    "power or the disk failed"));
}

/* The caller frees the text. NULL when out of memory. */
static char *format(const json_t *metadata)
{
    char *json = ds_json_dump(metadata, JSON_INDENT(2));
    char *text = NULL;
    bool formatted = json && asprintf(&text, "%s\n", json) >= 0;

    free(json);
    return formatted ? text : NULL;
}

bool ds_metadata_save(const json_t *metadata, const struct ds_folder *folder,
                      struct ds_error *error)
{
    char *text = format(metadata);
    bool saved = text ? ds_folder_put(folder, DS_RUN_METADATA, text, strlen(text), error)
                      : DS_FAIL(error, "out of memory");

    free(text);
    fsync(folder->fd); /* Not every file system can, and the files' syncs report a failing disk. */
    return saved;
}

/* Drops `excess` bytes of line breaks and indentation, and gives whether the first page had them.
 */
static bool tighten(char *text, size_t excess)
{
    size_t kept = 0;
    size_t at = 0;

    for (bool blank = false; excess > 0 && text[at] && kept < PAGE; at++) {
        blank = text[at] == '\n' || (blank && text[at] == ' ');
        if (blank)
            excess--;
        else
            text[kept++] = text[at];
    }
    memmove(text + kept, text + at, strlen(text + at) + 1);
    return excess == 0;
}

/* The members that change come first, so all after the first page stays as it is. */
void ds_metadata_squeeze(const json_t *metadata, const struct ds_folder *folder)
{
    int fd = openat(folder->fd, DS_RUN_METADATA, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
    char *text = format(metadata);
    struct stat status;
    size_t size = fd >= 0 && fstat(fd, &status) == 0 ? (size_t)status.st_size : SIZE_MAX;

    if (text && strlen(text) >= size && tighten(text, strlen(text) - size) &&
        pwrite(fd, text, size < PAGE ? size : PAGE, 0) > 0)
        fsync(fd);
    if (fd >= 0)
        close(fd);
    free(text);
}

static bool check_format(const json_t *metadata, struct ds_error *error)
{
    const char *program = ds_member_optional(metadata, "program");
    json_int_t format = json_integer_value(json_object_get(metadata, "format"));

    if (!program || !ds_text_equal(program, "dynsub") || format < 1)
        return DS_FAIL(error, "it does not describe a run of dynsub");
    if (format > DS_RUN_FORMAT)
        return DS_FAIL(error, "it has format %lld, but this dynsub reads up to %d; use a newer one",
                       (long long)format, DS_RUN_FORMAT);
    return true;
}

static bool parse_signals(struct ds_run_info *info, struct ds_error *error)
{
    const json_t *array = json_object_get(info->metadata, "signals");

    if (!json_is_array(array) || json_array_size(array) > DS_MAX_SIGNALS)
        return DS_FAIL(error, "\"signals\" must be an array of at most %d", DS_MAX_SIGNALS);

    info->signal_count = json_array_size(array);
    for (size_t i = 0; i < info->signal_count; i++) {
        struct ds_signal *signal = &info->signals[i];
        const char *name = ds_member_optional(json_array_get(array, i), "name");
        const char *unit = ds_member_optional(json_array_get(array, i), "unit");

        if (!name || !unit || !ds_text_copy(signal->name, sizeof signal->name, name) ||
            !ds_text_copy(signal->unit.text, sizeof signal->unit.text, unit))
            return DS_FAIL(error, "signal %zu must have a short name and unit", i + 1);
    }
    return true;
}

bool ds_metadata_parse(struct ds_run_info *info, struct ds_error *error)
{
    json_int_t decimation = json_integer_value(json_object_get(info->metadata, "decimation"));

    if (!check_format(info->metadata, error))
        return false;

    info->rate = json_number_value(json_object_get(info->metadata, "rate"));
    if (info->rate < 1e-9 || info->rate > 1e12)
        return DS_FAIL(error, "\"rate\" must be a positive number of ticks a second");
    if (decimation < 1 || decimation > INT_MAX)
        return DS_FAIL(error, "\"decimation\" must be a whole number from 1");

    info->decimation = (int)decimation;
    info->complete = json_is_true(json_object_get(info->metadata, "complete"));
    return parse_signals(info, error);
}
