#include "procedure/gauge.h"

#include <math.h>

static void close_window(struct ds_gauge *gauge)
{
    double mean = gauge->sum / gauge->weight;
    double rms = sqrt(fmax(gauge->squares / gauge->weight - mean * mean, 0));
    bool agrees = gauge->windows && fabs(rms - gauge->reading.rms) <= gauge->tolerance * rms;

    gauge->agreements = agrees ? gauge->agreements + 1 : 0;
    gauge->reading = (struct ds_reading){(gauge->max - gauge->min) / 2, gauge->origin + mean, rms};
    gauge->windows++;
    gauge->count = 0;
}

bool ds_gauge_add(struct ds_gauge *gauge, double value)
{
    if (gauge->count == 0) {
        gauge->origin = gauge->min = gauge->max = value;
        gauge->weight = gauge->sum = gauge->squares = 0;
    }

    double root = sin(M_PI * ((double)gauge->count + 0.5) / (double)gauge->window);
    double offset = value - gauge->origin;

    gauge->min = fmin(gauge->min, value);
    gauge->max = fmax(gauge->max, value);
    gauge->weight += root * root;
    gauge->sum += root * root * offset;
    gauge->squares += root * root * offset * offset;
    if (++gauge->count < gauge->window)
        return false;

    close_window(gauge);
    return true;
}

bool ds_gauge_is_steady(const struct ds_gauge *gauge)
{
    return gauge->windows && (gauge->agreements >= 2 || gauge->reading.amplitude <= gauge->floor);
}

static const struct ds_signal *default_signal(const struct ds_plan *plan)
{
    return &plan->signals[ds_plan_count(plan, DS_STAGE_MODEL) ? plan->first[DS_STAGE_MODEL] : 0];
}

const struct ds_signal *ds_gauge_signal(const struct ds_test *test, const char *name,
                                        struct ds_error *error)
{
    const struct ds_plan *plan = &test->plan;
    struct ds_nearest nearest = {.typed = name};

    if (!name)
        return default_signal(plan);

    int found = ds_plan_find_signal(plan, name);

    if (found >= 0)
        return &plan->signals[found];

    for (size_t i = 0; i < ds_plan_signal_count(plan); i++)
        ds_nearest_offer(&nearest, plan->signals[i].name);
    ds_error_set(error, "this test has no signal %s%s", name, ds_nearest_hint(&nearest).text);
    return NULL;
}
