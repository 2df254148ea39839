#include "ctl/watch/choose.h"

#include <fnmatch.h>

#include "ctl/call.h"
#include "record/choice.h"
#include "rpc/member.h"

/* Motion first, then the rig, then loads. A plot can ask which signals vary; here none has yet. */
static const struct group {
    const char *pattern;
    const char *unit; /* NULL for any */
    size_t most;
} main_groups[] = {
    {"model.*", "m", 3},       {"model.*", "rad", 2},  {"model.x[0-9]*", "", 3},
    {"inputs.*", NULL, 4},     {"outputs.*", NULL, 3}, {"excitation.*", NULL, 2},
    {"feedback.out", NULL, 1},
};

static void choose_main(struct ds_choice *choice, const struct ds_signal *signals, size_t count)
{
    for (const struct group *group = main_groups; group < main_groups + DS_COUNT(main_groups);
         group++) {
        size_t end = choice->count + group->most;

        for (size_t i = 0; i < count && choice->count < end; i++) {
            if (fnmatch(group->pattern, signals[i].name, 0) == 0 &&
                (!group->unit || ds_text_equal(group->unit, signals[i].unit.text)))
                choice->index[choice->count++] = i;
        }
    }
}

json_t *ds_watch_choose(const json_t *list, const char *patterns, struct ds_error *error)
{
    const json_t *listed = json_object_get(list, "signals");
    struct ds_signal signals[DS_MAX_SIGNALS];
    struct ds_choice choice = {0};
    size_t count = 0;

    for (; count < json_array_size(listed) && count < DS_MAX_SIGNALS; count++) {
        const json_t *item = json_array_get(listed, count);
        struct ds_signal *signal = &signals[count];

        ds_text_copy(signal->name, sizeof signal->name, ds_member_text(item, "name"));
        ds_text_copy(signal->unit.text, sizeof signal->unit.text, ds_member_text(item, "unit"));
    }

    if (!patterns)
        choose_main(&choice, signals, count);
    if (choice.count == 0 && !ds_choice_parse(&choice, signals, count, patterns, error))
        return NULL;

    json_t *names = ds_allocated(json_array());

    for (size_t i = 0; i < choice.count; i++)
        json_array_append(names, json_object_get(json_array_get(listed, choice.index[i]), "name"));
    return names;
}
