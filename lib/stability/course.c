#include "stability/course.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#define STEPS_A_RAMP 64

/* Every parameter that ramps. All others jump. */
static const struct pacing {
    const char *pattern;
    const char *section; /* that has its `ramp`; NULL for the block's own */
    const char *rate;    /* the key there that limits its speed; or NULL */
} pacings[] = {
    {"feedback.kappa*", "feedback", NULL},
    {"feedback.delay", "feedback", "delay_rate"},
    {"transfer.added_delay", "transfer", "delay_rate"},
    {"transfer.links.*.gain", "transfer", NULL},
    {"transfer.links.*.compensator.a[012]", "transfer", NULL},
    {"transfer.links.*.compensator.lead", "transfer", NULL},
    {"pre.*.k[pid]", NULL, NULL},
    {"post.*.k[pid]", NULL, NULL},
    {"pre.*.gain", NULL, NULL},
    {"post.*.gain", NULL, NULL},
    {"pre.*.offset", NULL, NULL},
    {"post.*.offset", NULL, NULL},
    {"pre.*.setpoint", NULL, "setpoint_rate"},
    {"post.*.setpoint", NULL, "setpoint_rate"},
};

static const struct pacing *pacing_of(const char *name)
{
    for (size_t i = 0; i < DS_COUNT(pacings); i++) {
        if (fnmatch(pacings[i].pattern, name, 0) == 0)
            return &pacings[i];
    }
    return NULL;
}

/* A key of the section; or, without one, the key beside `name`. */
static const struct ds_setting *find_key(const struct ds_test *test, const char *section,
                                         const char *name, const char *key)
{
    char path[DS_PATH_SIZE];

    if (section)
        ds_text_format(path, sizeof path, "%s.%s", section, key);
    else
        ds_text_format(path, sizeof path, "%.*s.%s", (int)(strrchr(name, '.') - name), name, key);
    return ds_catalog_find(&test->catalog, path);
}

static struct ds_pace pace_of(const struct ds_test *test, const char *name,
                              const struct pacing *pacing)
{
    const struct ds_setting *ramp = find_key(test, pacing->section, name, "ramp");
    const struct ds_setting *rate =
        pacing->rate ? find_key(test, pacing->section, name, pacing->rate) : NULL;

    return (struct ds_pace){ramp ? ramp->number * test->loop.rate : 0,
                            rate && rate->number > 0 ? rate->number / test->loop.rate : 0};
}

/* A compensator of the type none has the weights 1, 0 and 0, whatever the file states. */
static double in_force(const struct ds_test *test, const char *name)
{
    const struct ds_setting *setting = ds_catalog_find(&test->catalog, name);
    const struct ds_setting *type = find_key(test, NULL, name, "type");

    /* A lead that is not stated follows a1 and a0. */
    if (setting && !setting->text && ds_text_equal(strrchr(name, '.'), ".lead"))
        return NAN;
    if (type && type->text && ds_text_equal(type->text, "none"))
        return ds_text_equal(strrchr(name, '.'), ".a0");
    return setting ? setting->number : NAN;
}

static void aim_one(struct ds_course *course, const char *name, double from, double to,
                    struct ds_pace pace)
{
    struct ds_mover spare;
    size_t i = 0;

    while (i < course->count && !ds_text_equal(course->movers[i].name, name))
        i++;
    if (i == course->count && from == to)
        return;

    struct ds_mover *mover = i < DS_COUNT(course->movers) ? &course->movers[i] : &spare;

    if (i == course->count) {
        ds_text_copy(mover->name, sizeof mover->name, name);
        ds_ramp_jump(&mover->ramp, from);
        course->count += mover != &spare;
    }

    double ticks = ds_ramp_aim(&mover->ramp, to, pace);

    if (mover == &spare)
        course->untracked_ticks = fmax(course->untracked_ticks, ticks);
}

void ds_course_aim(struct ds_course *course, const struct ds_test *from, const struct ds_test *to,
                   bool testing)
{
    for (size_t i = 0; i < to->catalog.count; i++) {
        const char *name = to->catalog.settings[i].name;
        const struct pacing *pacing = pacing_of(name);

        if (!pacing)
            continue;

        double before = in_force(from, name);
        double after = in_force(to, name);
        bool ramps = testing || !pacing->section;

        if (isfinite(before) && isfinite(after))
            aim_one(course, name, before, after,
                    ramps ? pace_of(to, name, pacing) : (struct ds_pace){0, 0});
    }
    ds_course_advance(course, 0);
}

static struct ds_ramp ramp_after(struct ds_ramp ramp, double ticks)
{
    for (size_t i = 0; i < ramp.layer_count; i++)
        ramp.layers[i].done += ticks - 1;
    ds_ramp_move(&ramp);
    return ramp;
}

void ds_course_advance(struct ds_course *course, double ticks)
{
    size_t kept = 0;

    for (size_t i = 0; i < course->count; i++) {
        course->movers[i].ramp = ramp_after(course->movers[i].ramp, ticks);
        if (course->movers[i].ramp.layer_count)
            course->movers[kept++] = course->movers[i];
    }
    course->count = kept;
    course->untracked_ticks = fmax(course->untracked_ticks - ticks, 0);
}

double ds_mover_range(const struct ds_mover *mover)
{
    double low = mover->ramp.base;
    double high = low;

    for (size_t i = 0; i < mover->ramp.layer_count; i++) {
        low = fmin(low, mover->ramp.layers[i].target);
        high = fmax(high, mover->ramp.layers[i].target);
    }
    return high - low;
}

/* A step that is short for the quickest ramp still under way. Infinite once all have ended. */
static double step_at(const struct ds_course *course, double ticks)
{
    double step = INFINITY;

    for (size_t i = 0; i < course->count; i++) {
        const struct ds_ramp *ramp = &course->movers[i].ramp;

        for (size_t k = 0; k < ramp->layer_count; k++) {
            if (ramp->layers[k].done + ticks < ramp->layers[k].ticks)
                step = fmin(step, ramp->layers[k].ticks / STEPS_A_RAMP);
        }
    }
    return step;
}

/* Goes this far, or to the end, and fills the values there. Gives how far it went. */
static double travel(const struct ds_course *course, double distance, double *values)
{
    double gone = 0;
    double ticks = 0;

    for (size_t i = 0; i < course->count; i++)
        values[i] = course->movers[i].ramp.value;

    while (gone < distance && isfinite(step_at(course, ticks))) {
        double next[DS_LINE_MAX_NAMES];
        double stride = 0;

        ticks += step_at(course, ticks);
        for (size_t i = 0; i < course->count; i++) {
            next[i] = ramp_after(course->movers[i].ramp, ticks).value;
            stride = fmax(stride, fabs(next[i] - values[i]) / ds_mover_range(&course->movers[i]));
        }

        double share = fmin((distance - gone) / stride, 1);

        for (size_t i = 0; i < course->count; i++)
            values[i] = share < 1 ? values[i] + share * (next[i] - values[i]) : next[i];
        gone = fmin(gone + stride, distance);
    }
    return gone;
}

double ds_course_length(const struct ds_course *course)
{
    double values[DS_LINE_MAX_NAMES];

    return travel(course, INFINITY, values);
}

void ds_course_values(const struct ds_course *course, double part, double *values)
{
    travel(course, part < 1 ? part * ds_course_length(course) : INFINITY, values);
}
