#include "ctl/output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "rpc/json.h"

struct ds_shown ds_show_exact(const json_t *value)
{
    struct ds_shown shown = {""};

    if (json_is_number(value))
        ds_text_copy(shown.text, sizeof shown.text, ds_number(json_number_value(value)).text);
    else if (json_is_string(value))
        ds_text_copy(shown.text, sizeof shown.text, json_string_value(value));
    else if (json_is_boolean(value))
        ds_text_copy(shown.text, sizeof shown.text, json_is_true(value) ? "true" : "false");
    else if (!json_is_array(value))
        ds_text_copy(shown.text, sizeof shown.text, "null");

    for (size_t i = 0; i < json_array_size(value); i++)
        ds_text_list(shown.text, sizeof shown.text, ds_show_exact(json_array_get(value, i)).text);
    return shown;
}

struct ds_shown ds_show(const json_t *value, const char *unit)
{
    struct ds_shown shown = ds_show_exact(value);

    if (json_is_real(value))
        ds_text_format(shown.text, sizeof shown.text, "%.6g", json_real_value(value));
    if (json_is_number(value) && *unit)
        ds_text_append(shown.text, sizeof shown.text, " %s", unit);
    return shown;
}

struct ds_shown ds_show_count(long long count, const char *noun)
{
    struct ds_shown shown;

    ds_text_format(shown.text, sizeof shown.text, "%lld %s%s", count, noun, count == 1 ? "" : "s");
    return shown;
}

struct ds_shown ds_show_fault(const json_t *fault)
{
    struct ds_shown shown;

    ds_text_format(shown.text, sizeof shown.text, "fault at tick %lld: %s",
                   ds_member_whole(fault, "tick"), ds_member_text(fault, "reason"));
    return shown;
}

struct ds_number ds_show_nanoseconds(double nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    struct ds_number shown;
    size_t unit = 0;

    for (; nanoseconds >= 999.5 && unit + 1 < DS_COUNT(units); unit++)
        nanoseconds /= 1000;
    ds_text_format(shown.text, sizeof shown.text, "%.3g %s", nanoseconds, units[unit]);
    return shown;
}

const char *ds_show_activity(const json_t *status)
{
    static const char *const phases[][2] = {
        {"match", ", matching the outputs to their sensors"},
        {"enable", ", enabling the drive"},
        {"centre", ", moving to the centre"},
        {"fade_in", ", fading in"},
        {"fade_out", ", fading out"},
        {"safe", ", making the outputs safe"},
    };

    for (size_t i = 0; i < DS_COUNT(phases); i++) {
        if (ds_text_equal(ds_member_text(status, "phase"), phases[i][0]))
            return phases[i][1];
    }
    return ds_member_flag(status, "settled") ? "" : ", a change is ramping";
}

int ds_column_width(const json_t *array, const char *key, int least)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        int length = (int)strlen(ds_member_text(json_array_get(array, i), key));

        least = length > least ? length : least;
    }
    return least;
}

void ds_print_json(const json_t *value, size_t flags)
{
    char *text = ds_allocated(ds_json_dump(value, flags));

    puts(text);
    free(text);
}

void ds_warn(const char *format, ...)
{
    char text[2 * DS_TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    ds_text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "dsctl: warning: %s\n", text);
}

void ds_print_warnings(const json_t *result)
{
    const json_t *warnings = json_object_get(result, "warnings");

    for (size_t i = 0; i < json_array_size(warnings); i++)
        ds_warn("%s", ds_show_exact(json_array_get(warnings, i)).text);
}

/* A failure that concerns no value is a list of one, so that `errors` always tells the cause. */
static json_t *problems_of(const struct ds_call *call)
{
    struct ds_problems problems = {0};

    if (call->problems)
        return json_incref(call->problems);

    ds_problems_add(&problems, NULL, 0, NULL, NULL, "%s", call->error.message);

    json_t *array = ds_json_problems(&problems);

    ds_problems_clear(&problems);
    return array;
}

static void print_failure_json(const struct ds_call *call, json_t *result)
{
    json_t *failure = ds_allocated(json_pack("{so so}", "error", ds_json_text(call->error.message),
                                             "errors", problems_of(call)));

    if (result)
        json_object_update_missing(failure, result);
    ds_print_json(failure, call->command && call->command->lines ? JSON_COMPACT : JSON_INDENT(2));
    json_decref(failure);
}

static void print_failure_text(const struct ds_call *call)
{
    fflush(stdout);

    /* A line that begins with its file and line number is one that editors can jump to. */
    for (size_t i = 0; i < json_array_size(call->problems); i++) {
        const json_t *problem = json_array_get(call->problems, i);

        fprintf(stderr, "%s%s\n",
                *ds_member_text(problem, "file") ? "" : "dsctl: ", ds_member_text(problem, "text"));
    }
    if (!call->problems)
        fprintf(stderr, "dsctl: %s\n", call->error.message);
    if (json_array_size(call->problems) >= DS_MAX_PROBLEMS)
        fprintf(stderr, "dsctl: no more than %d errors are shown\n", DS_MAX_PROBLEMS);
    if (call->status == DS_EXIT_USAGE)
        fprintf(stderr, "See 'dsctl %s%s--help'.\n", call->command ? call->command->name : "",
                call->command ? " " : "");
}

void ds_print_failure(const struct ds_call *call, json_t *result)
{
    if (call->json)
        print_failure_json(call, result);
    else
        print_failure_text(call);
}
