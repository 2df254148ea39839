#include "procedure/identify/tryout.h"

#include "procedure/identify/settings.h"

#define GAIN_MARGIN 1.1 /* the loop must also bear this much more of the specimen's force */

void ds_tryout_add_changes(const struct ds_tryout *tryout,
                           const struct ds_identify_compensation *compensation, json_t *changes)
{
    char section[2 * DS_PATH_SIZE];

    ds_text_format(section, sizeof section, "%s.compensator", tryout->section);
    ds_identify_set_text(changes, section, "type", compensation->type);
    ds_identify_set_number(changes, section, "a0", compensation->a0, "");
    ds_identify_set_number(changes, section, "a1", compensation->a1, "ms");
    ds_identify_set_number(changes, section, "a2", compensation->a2, "");
    if (compensation->notch > 0) {
        ds_identify_set_number(changes, section, "notch", compensation->notch, "Hz");
        ds_identify_set_number(changes, section, "notch_width", compensation->notch_width, "Hz");
    } else {
        ds_identify_remove(tryout->test, changes, section, "notch");
        ds_identify_remove(tryout->test, changes, section, "notch_width");
    }
    if (!compensation->points)
        return;

    ds_identify_set_number(changes, section, "order", compensation->order, "");
    ds_identify_set_number(changes, section, "points", compensation->points, "");
    ds_identify_remove(tryout->test, changes, section, "lead");
}

static enum ds_guard_verdict ask_guard(const struct ds_test *test, struct ds_error *why)
{
    struct ds_course still = {0};
    struct ds_guard_check *check =
        ds_guard_create(&(struct ds_guard_question){.to = test, .before = &still, .after = &still});

    if (!check) {
        ds_error_set(why, "out of memory");
        return DS_GUARD_UNKNOWN;
    }

    ds_guard_run(check);

    struct ds_guard_report report = ds_guard_report(check);

    ds_guard_destroy(check);
    ds_error_set(why, "%s", report.warning);
    return report.verdict;
}

/* Another link that is not yet compensated would spoil every verdict. Gives one's name, or NULL. */
static const char *open_others(const struct ds_tryout *tryout, json_t *changes)
{
    const struct ds_node *link = ds_tree_find(tryout->test->tree, "transfer.links")->first;
    const char *opened = NULL;

    for (size_t i = 0; link; i++, link = link->next) {
        char section[DS_PATH_SIZE];

        if (i == tryout->link ||
            ds_compensator_lead(&tryout->test->plan.links[i].law.compensator) != 0)
            continue;

        opened = link->key;
        ds_text_format(section, sizeof section, "transfer.links.%s", link->key);
        ds_identify_set_number(changes, section, "gain", 0, "");
    }
    return opened;
}

void ds_tryout_note_others(const struct ds_tryout *tryout, struct ds_identify_findings *findings)
{
    json_t *changes = json_object();
    const char *opened = open_others(tryout, changes);

    if (opened)
        DS_IDENTIFY_WARN(findings,
                         "link %s is not compensated yet, so stability was judged with it open; "
                         "identify its output next",
                         opened);
    json_decref(changes);
}

enum ds_guard_verdict ds_tryout_judge(const struct ds_tryout *tryout,
                                      const struct ds_identify_compensation *compensation,
                                      struct ds_error *why)
{
    static const double factors[] = {1, GAIN_MARGIN};
    double gain = tryout->test->plan.links[tryout->link].law.gain;
    enum ds_guard_verdict verdict = DS_GUARD_STABLE;
    json_t *changes = json_pack("{ss}", "transfer.added_delay", "0");

    ds_tryout_add_changes(tryout, compensation, changes);
    open_others(tryout, changes);
    for (size_t i = 0; i < DS_COUNT(factors) && verdict == DS_GUARD_STABLE; i++) {
        ds_identify_set_number(changes, tryout->section, "gain", factors[i] * (gain ? gain : 1),
                               "");

        struct ds_test *test = ds_identify_change(tryout->test, changes, why);

        verdict = test ? ask_guard(test, why) : DS_GUARD_UNKNOWN;
        ds_test_destroy(test);
    }
    json_decref(changes);
    return verdict;
}
