#include "ctl/procedure/cautions.h"

json_t *ds_cautions_of(const struct ds_schedule *schedule, size_t first)
{
    json_t *texts = json_array();
    const char *last = "";

    for (size_t i = first; i < schedule->count; i++) {
        const struct ds_step *step = &schedule->steps[i];

        if (*step->caution && !ds_text_equal(step->caution, last)) {
            json_array_append_new(
                texts, json_sprintf("step %zu, line %d: %s", i + 1, step->line, step->caution));
            last = step->caution;
        }
    }
    return texts;
}
