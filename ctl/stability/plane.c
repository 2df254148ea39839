#include "ctl/stability/plane.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "setup/changes.h"

const struct ds_option ds_plane_and = {"--and", "NAME", .kind = DS_VALUE_NAME};
const struct ds_option ds_plane_and_range = {"--and-range", "A:B", .kind = DS_VALUE_TEXT};
const struct ds_option ds_plane_and_steps = {"--and-steps", "N", .kind = DS_VALUE_COUNT};
const struct ds_option ds_plane_compare = {"--compare", "NAME=VALUE", DS_VALUE_SETTING,
                                           .repeats = true, .own_meaning = true};
const struct ds_option ds_plane_points = {"--points", "FILE", .kind = DS_VALUE_FILE};
const struct ds_option ds_plane_x_label = {"--x-label", "TEXT", .kind = DS_VALUE_TEXT};
const struct ds_option ds_plane_y_label = {"--y-label", "TEXT", .kind = DS_VALUE_TEXT};

const char *ds_plane_name(const struct ds_setting *setting)
{
    const char *name = ds_short_name(setting->name);

    return name ? name : setting->name;
}

static const struct {
    const char *word, *symbol, *axis;
} symbols[] = {
    {"kappa1", "κ₁", "gain κ₁"},
    {"kappa2", "κ₂", "gain κ₂"},
    {"kappa_nl1", "κₙₗ₁", "cubic gain κₙₗ₁"},
    {"kappa_nl2", "κₙₗ₂", "cubic gain κₙₗ₂"},
    {"tau", "τ", "delay τ"},
    {"total_delay", "total delay", "total delay"},
    {"added_delay", "added delay", "added delay"},
    {"r", "r", "r"},
    {"gamma", "γ", "γ"},
    {"chi", "χ", "χ"},
    {"mu", "μ", "μ"},
    {"theta", "θ", "θ"},
    {"x1", "x₁", "x₁"},
    {"x2", "x₂", "x₂"},
};

static const char *set_name(const char *name, bool on_axis)
{
    const char *dot = strrchr(name, '.');

    for (size_t i = 0; i < DS_COUNT(symbols); i++) {
        if (dot && ds_text_equal(dot + 1, symbols[i].word) && !strstr(name, ".initial."))
            return on_axis ? symbols[i].axis : symbols[i].symbol;
    }
    return ds_short_name(name) ? ds_short_name(name) : name;
}

const char *ds_plane_symbol(const char *name)
{
    return set_name(name, false);
}

/* 5e-05 is 5×10⁻⁵. */
static void add_number(char *text, size_t size, double value)
{
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    struct ds_number number;

    ds_text_format(number.text, sizeof number.text, "%g", fabs(value));

    size_t length = strcspn(number.text, "e");
    const char *exponent = number.text + length;

    ds_text_append(text, size, "%s%.*s", value < 0 ? "−" : "", (int)length, number.text);
    if (*exponent)
        ds_text_add(text, size, exponent[1] == '-' ? "×10⁻" : "×10");
    for (exponent += strspn(exponent, "e+-0"); *exponent; exponent++)
        ds_text_add(text, size, raised[*exponent - '0']);
}

struct ds_equation ds_plane_equation(const struct ds_setting *setting, double value)
{
    struct ds_unit_text unit = ds_unit_text(setting->unit);
    struct ds_equation equation;

    ds_text_format(equation.text, sizeof equation.text, "%s = ", ds_plane_symbol(setting->name));
    add_number(equation.text, sizeof equation.text, value);
    if (*unit.text)
        ds_text_append(equation.text, sizeof equation.text, " %s", unit.text);
    return equation;
}

struct ds_axis ds_plane_axis(const struct ds_call *call, const struct ds_option *label,
                             const struct ds_interval *span, struct ds_unit_text *unit)
{
    const char *own = ds_call_text(call, label);

    *unit = ds_unit_text(span->setting->unit);
    return (struct ds_axis){.label = own ? own : set_name(span->setting->name, true),
                            .unit = own ? NULL : unit->text,
                            .min = span->from,
                            .max = span->to};
}

static bool check_folder(const char *path, struct ds_error *error)
{
    char copy[PATH_MAX];

    ds_text_copy(copy, sizeof copy, path);
    return access(dirname(copy), W_OK) == 0 ||
           DS_FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

bool ds_plane_check_files(struct ds_call *call)
{
    const char *picture = ds_call_text(call, &ds_option_plot);
    struct ds_error error;

    if (picture && !ds_figure_check_path(picture, &error))
        ds_call_fail(call, DS_EXIT_USAGE, "%s", error.message);

    for (size_t i = 0; i < call->count; i++) {
        const struct ds_argument *argument = &call->arguments[i];

        if (argument->option->kind == DS_VALUE_FILE && argument->option != &ds_option_socket &&
            argument->option != &ds_plane_points && !check_folder(argument->text, &error))
            ds_call_fail_error(call, &error);
    }
    return call->status == DS_EXIT_DONE;
}

bool ds_plane_write(struct ds_call *call, const struct ds_option *option, ds_csv_printer *print,
                    const void *context)
{
    const char *path = ds_call_text(call, option);
    struct ds_error error;

    return !path || ds_csv_save(path, print, context, &error) || ds_call_fail_error(call, &error);
}
