#include "stability/guard/say.h"

#include <math.h>
#include <stdlib.h>

#include "setup/changes.h"

struct ds_number ds_say_rounded(double value)
{
    struct ds_number number;

    ds_text_format(number.text, sizeof number.text, "%.3g", value);
    ds_text_format(number.text, sizeof number.text, "%g", strtod(number.text, NULL));
    return number;
}

void ds_say_value(struct ds_guard_report *report, const char *lead,
                  const struct ds_guard_boundary *boundary, double value)
{
    const char *name = ds_short_name(boundary->name);
    struct ds_unit_text unit = ds_unit_text(boundary->unit);
    bool pure = !*unit.text || ds_text_equal(unit.text, "1");

    DS_SAY(report, "%s %s = %s%s%s", lead, name ? name : boundary->name, ds_say_rounded(value).text,
           pure ? "" : " ", pure ? "" : unit.text);
}

void ds_say_boundary(struct ds_guard_report *report, const char *lead,
                     const struct ds_guard_boundary *boundary)
{
    ds_say_value(report, lead, boundary, boundary->crossing.t);
}

void ds_say_growth(struct ds_guard_report *report, double frequency)
{
    if (frequency > 0)
        DS_SAY(report, ": grows at %s Hz", ds_say_rounded(frequency).text);
    else if (frequency == 0)
        DS_SAY(report, ": grows without oscillating");
}

void ds_say_onset(struct ds_guard_report *report, const struct ds_guard_boundary *boundary)
{
    if (boundary && boundary->crossing.kind == DS_CROSSING_HOPF) {
        ds_say_growth(report, boundary->crossing.omega / (2 * M_PI));
        DS_SAY(report, " at the boundary");
    }
}

/* An earlier ramp may carry the test over a boundary before this one brings it back. */
void ds_say_stretch(struct ds_guard_report *report, const struct ds_guard_boundary *first,
                    const struct ds_guard_boundary *last)
{
    if (first && last && ds_text_equal(first->name, last->name) &&
        first->crossing.stable_below == last->crossing.stable_below) {
        ds_say_boundary(report, first->crossing.stable_below ? " while above" : " while below",
                        first);
        return;
    }
    if (first)
        ds_say_boundary(report, " from", first);
    if (last)
        ds_say_boundary(report, " until", last);
}
