/* What the guard need not judge, and what it cannot. */
#include "stability/guard/scope.h"

#include <fnmatch.h>
#include <string.h>

#include "stability/gaps.h"
#include "stability/guard.h"

#define MAX_EDITS (4 * DS_MAX_LINKS)

/* Whatever is not listed here is checked. */
static const char *const harmless[] = {
    "guard",
    "log.*",
    "trips.*",
    "excitation.*",
    "loop.fade_*",
    "loop.max_late",
    "loop.spin",
    "daq.enable_delay",
    "*.ramp",
    "*.delay_rate",
    "*.setpoint_rate",
    "*.max_delay",
    "*.limit",
    "feedback.cubic_limit",
    "inputs.*.zero", /* changes only at rest, and the next start is checked */
    "inputs.*.on_saturation",
    "outputs.*.min",
    "outputs.*.max",
    "outputs.*.slew",
    "outputs.*.safe.*",
    "model.initial.*",
    "rig.specimen.initial.*",
    "rig.seed",
    "rig.sensors.*.noise",
    "rig.sensors.*.hum",
};

static bool is_harmless(const char *name)
{
    for (size_t i = 0; i < DS_COUNT(harmless); i++) {
        if (fnmatch(harmless[i], name, 0) == 0)
            return true;
    }
    return false;
}

static bool has_news(const struct ds_catalog *catalog, const struct ds_catalog *other)
{
    for (size_t i = 0; i < catalog->count; i++) {
        const struct ds_setting *setting = &catalog->settings[i];
        const struct ds_setting *twin = ds_catalog_find(other, setting->name);

        if ((!twin || !ds_setting_same_value(setting, twin)) && !is_harmless(setting->name))
            return true;
    }
    return false;
}

bool ds_guard_is_concerned(const struct ds_test *from, const struct ds_test *to)
{
    return has_news(&to->catalog, &from->catalog) || has_news(&from->catalog, &to->catalog);
}

struct edits {
    size_t count;
    struct ds_change at[MAX_EDITS];
    char names[MAX_EDITS][DS_PATH_SIZE];
};

static void edit(struct edits *edits, const char *section, const char *key, const char *value)
{
    ds_text_format(edits->names[edits->count], DS_PATH_SIZE, "%s.%s", section, key);
    edits->at[edits->count] = (struct ds_change){edits->names[edits->count], value};
    edits->count++;
}

/* A ramp to the type none passes through weights that only feedforward can state. */
static void spell_out_compensators(const struct ds_test *test, struct edits *edits)
{
    for (size_t i = 0; i < test->catalog.count; i++) {
        const struct ds_setting *type = &test->catalog.settings[i];
        char section[DS_PATH_SIZE];

        if (type->param != ds_compensator_params || !type->text ||
            !ds_text_equal(type->text, "none"))
            continue;

        ds_text_copy(section, strlen(type->name) - strlen("type"), type->name);
        edit(edits, section, "type", "feedforward");
        edit(edits, section, "a0", "1");
        edit(edits, section, "a1", "0");
        edit(edits, section, "a2", "0");
    }
}

struct ds_test *ds_guard_copy(const struct ds_test *test, struct ds_error *error)
{
    struct ds_problems problems = {0};
    struct edits edits = {0};

    if (!ds_gaps_check(test, error))
        return NULL;

    spell_out_compensators(test, &edits);

    struct ds_test *copy = ds_test_vary(test, edits.at, edits.count, &problems);

    if (!copy)
        ds_error_set(error, "%s",
                     problems.count ? ds_problem_text(&problems.items[0]).text : "out of memory");
    ds_problems_clear(&problems);
    return copy;
}
