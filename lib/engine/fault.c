#include "engine/fault.h"

#include <math.h>
#include <string.h>

struct quantity {
    char text[DS_PATH_SIZE];
};

static struct quantity quantity(double value, const struct ds_unit_text *unit)
{
    struct quantity result;

    ds_text_format(result.text, sizeof result.text, "%g%s%s", value, *unit->text ? " " : "",
                   unit->text);
    return result;
}

static void describe_trip(const struct ds_fault *fault, const struct ds_trip_plan *trip,
                          struct ds_error *reason)
{
    ds_error_set(reason, "trips.%s: %s = %s is %s %s", trip->name, trip->signal,
                 quantity(fault->value, &trip->unit).text,
                 fault->value > fault->bound ? "above" : "below",
                 quantity(fault->bound, &trip->unit).text);
}

static void describe_not_finite(const struct ds_fault *fault, const struct ds_plan *plan,
                                struct ds_error *reason)
{
    const char *what = isnan(fault->value) ? "NaN" : "infinite";
    const struct ds_signal *signals = plan->signals + fault->index;

    switch (fault->place) {
    case DS_IN_SIGNAL:
        ds_error_set(reason, "not finite: %s is %s", signals->name, what);
        break;
    case DS_IN_MODEL:
        ds_error_set(reason, "not finite: the model's state is %s", what);
        break;
    case DS_IN_FEEDBACK:
        ds_error_set(reason, "not finite: feedback.sensor%zu is %s", fault->index + 1, what);
        break;
    case DS_IN_LINK:
        ds_error_set(reason, "not finite: %s is %s before its delay",
                     signals[plan->first[DS_STAGE_TRANSFER]].name, what);
        break;
    case DS_IN_TRIP:
        ds_error_set(reason, "not finite: the signal of trips.%s is %s",
                     plan->trips[fault->index].name, what);
        break;
    case DS_IN_OUTPUT_SENSOR:
        ds_error_set(reason, "not finite: the sensor of %s is %s",
                     signals[plan->first[DS_STAGE_OUTPUTS]].name, what);
        break;
    }
}

const char *ds_fault_cause_name(enum ds_fault_cause cause)
{
    static const char *const names[DS_FAULT_CAUSES] = {
        "none", "estop", "trip",    "not_finite", "saturated", "out_of_reach",
        "mass", "card",  "overrun", "stuck",      "following", "stop_line"};

    return names[cause];
}

struct ds_error ds_fault_reason(const struct ds_fault *fault, const struct ds_plan *plan)
{
    bool of_output = fault->cause == DS_FAULT_OUT_OF_REACH || fault->cause == DS_FAULT_FOLLOWING;
    size_t first = of_output ? plan->first[DS_STAGE_OUTPUTS] : 0;
    const struct ds_signal *signal = &plan->signals[first + fault->index];
    int error_number = fault->failure.error_number;
    struct ds_error reason = {""};

    switch (fault->cause) {
    case DS_FAULT_NONE:
    case DS_FAULT_CAUSES:
        break;
    case DS_FAULT_ESTOP:
        ds_error_set(&reason, "estop");
        break;
    case DS_FAULT_TRIP:
        describe_trip(fault, &plan->trips[fault->index], &reason);
        break;
    case DS_FAULT_NOT_FINITE:
        describe_not_finite(fault, plan, &reason);
        break;
    case DS_FAULT_SATURATED:
        ds_error_set(&reason, "saturated: %s is at the end of its range, %s", signal->name,
                     quantity(fault->value, &signal->unit).text);
        break;
    case DS_FAULT_OUT_OF_REACH:
        ds_error_set(&reason,
                     "out of reach: the actuator of %s stands at %s, outside that output's range",
                     signal->name, quantity(fault->value, &signal->unit).text);
        break;
    case DS_FAULT_MASS:
        ds_error_set(&reason, "the model's mass matrix is losing its definiteness: the motion has "
                              "left the range in which its equations hold; lower the load");
        break;
    case DS_FAULT_CARD:
        ds_error_set(&reason, "%s%s%s", fault->failure.what, error_number ? ": " : "",
                     error_number ? strerror(error_number) : "");
        break;
    case DS_FAULT_OVERRUN:
        ds_error_set(&reason, "overrun: the loop was %.0f ticks late, more than loop.max_late",
                     fault->value);
        break;
    case DS_FAULT_STUCK:
        ds_error_set(&reason, "stuck: %s has stayed at %s for %g s", signal->name,
                     quantity(fault->value, &signal->unit).text, fault->bound * plan->period);
        break;
    case DS_FAULT_FOLLOWING:
        ds_error_set(&reason,
                     "not following: the actuator of %s stands at %s, but was sent to "
                     "%s; if the rig is sound, widen %s.following",
                     signal->name, quantity(fault->value, &signal->unit).text,
                     quantity(fault->bound, &signal->unit).text, signal->name);
        break;
    case DS_FAULT_STOP_LINE:
        ds_error_set(&reason, "stop line: %s is open", fault->failure.what);
        break;
    }
    return reason;
}
