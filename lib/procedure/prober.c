#include "procedure/prober.h"

#include <math.h>
#include <stdlib.h>

#include "procedure/gauge.h"
#include "procedure/headroom.h"
#include "setup/orders.h"

/* Parts of the way to the nearest limit: for a kick's response, and where it backs out. */
#define KICK_HEADROOM 0.1
#define ALARM_HEADROOM 0.3

/* Multiples of a kick's response: what may be left of the last one, and where it backs out. */
#define CALM_LEVEL 0.5
#define ALARM_LEVEL 6

#define WANTED_MISFIT 0.004 /* a gentler kick is more linear, until the noise tells */
#define GENTLEST 0.1
#define ATTEMPTS 3
#define WINDOWS_A_RECORD 8
#define PATIENCE 100 /* records, for the motion to die down */

struct ds_prober {
    struct ds_stand *stand;
    struct ds_trial_settings settings;
    struct ds_headroom headroom;
    struct ds_kick kick;
    bool is_delay; /* of the links, which must move slowly */

    double gains[DS_MAX_LINKS]; /* of the links, as they were found */
    bool open;                  /* they are zero */
    double haven, haven_growth; /* the best damped value so far */
    double level;               /* the amplitude that a kick gives; 0 until it is known */

    /* What the rows show. */
    struct ds_gauge gauge;
    double used, loudest;
    bool alarm;
    uint64_t first_tick; /* of the record */
    size_t count, capacity;
    double *samples;
};

static bool look(void *context, const struct ds_row *row)
{
    struct ds_prober *prober = context;
    double used = ds_headroom_used(&prober->headroom, row);

    if (ds_gauge_add(&prober->gauge, row->values[0]))
        prober->loudest = fmax(prober->loudest, prober->gauge.reading.amplitude);
    if (row->tick >= prober->first_tick && prober->count < prober->capacity)
        prober->samples[prober->count++] = row->values[0];

    prober->used = fmax(prober->used, used);
    prober->alarm |= used > ALARM_HEADROOM || (row->flags & (DS_ROW_LIMITED | DS_ROW_SATURATED)) ||
                     (prober->level && prober->loudest > ALARM_LEVEL * prober->level);
    return !prober->alarm;
}

static bool look_on(void *context, const struct ds_row *row)
{
    look(context, row);
    return true;
}

static void rearm(struct ds_prober *prober)
{
    prober->alarm = false;
    prober->used = prober->loudest = 0;
    prober->count = 0;
    prober->first_tick = UINT64_MAX;
}

static bool is_calm(const struct ds_prober *prober)
{
    return !prober->alarm &&
           (prober->level ? prober->gauge.reading.amplitude <= CALM_LEVEL * prober->level
                          : prober->used <= CALM_LEVEL * KICK_HEADROOM);
}

static bool await_calm(struct ds_prober *prober, int windows, struct ds_error *error)
{
    for (int i = 0; i < windows && !is_calm(prober); i++) {
        rearm(prober);
        if (!ds_stand_wait(prober->stand, prober->gauge.window - prober->gauge.count,
                           (struct ds_observer){look_on, prober}, error))
            return false;
    }
    return true;
}

static size_t link_count(const struct ds_test *test, const struct ds_setting **gains)
{
    size_t count = 0;

    for (size_t i = 0; i < test->catalog.count && count < DS_MAX_LINKS; i++) {
        const struct ds_setting *setting = &test->catalog.settings[i];
        const char *link = setting->name + strlen("transfer.links.");

        if (ds_text_starts(setting->name, "transfer.links.") && strchr(link, '.') &&
            ds_text_equal(strchr(link, '.'), ".gain"))
            gains[count++] = setting;
    }
    return count;
}

static bool open_links(struct ds_prober *prober, bool open, struct ds_error *error)
{
    const struct ds_setting *gains[DS_MAX_LINKS];
    struct ds_change changes[DS_MAX_LINKS];
    struct ds_number numbers[DS_MAX_LINKS];
    size_t count = open == prober->open ? 0 : link_count(ds_stand_test(prober->stand), gains);

    for (size_t i = 0; i < count; i++) {
        prober->gains[i] = open ? gains[i]->number : prober->gains[i];
        numbers[i] = ds_number(open ? 0 : prober->gains[i]);
        changes[i] = (struct ds_change){gains[i]->name, numbers[i].text};
    }
    prober->open = open;
    return ds_stand_set(prober->stand, changes, count, error);
}

/* With the links open nothing can grow, so no alarm ends the wait. */
static bool move(struct ds_prober *prober, double value, bool regardless, struct ds_error *error)
{
    struct ds_observer observer = {regardless ? look_on : look, prober};

    if (!ds_stand_set_number(prober->stand, prober->settings.over, value, error))
        return false;
    if (prober->open &&
        (!ds_stand_settle(prober->stand, (struct ds_observer){look_on, prober}, error) ||
         !open_links(prober, false, error)))
        return false;
    return ds_stand_settle(prober->stand, observer, error);
}

static bool retreat(struct ds_prober *prober, struct ds_error *error)
{
    return move(prober, prober->haven, true, error) &&
           await_calm(prober, PATIENCE * WINDOWS_A_RECORD, error) &&
           (is_calm(prober) ||
            DS_FAIL(error, "%s does not die down, even at %s = %g; begin from a stable test",
                    prober->settings.signal, prober->settings.over, prober->haven));
}

/* A delay moves too slowly to outrun a growing motion, so the returned force is taken away. */
static bool calm_down(struct ds_prober *prober, double next, struct ds_error *error)
{
    if (is_calm(prober))
        return true;
    if (prober->is_delay &&
        (!open_links(prober, true, error) ||
         !ds_stand_set_number(prober->stand, prober->settings.over, next, error) ||
         !await_calm(prober, 2 * WINDOWS_A_RECORD, error)))
        return false;
    return is_calm(prober) || retreat(prober, error);
}

static bool record(struct ds_prober *prober, struct ds_error *error)
{
    struct ds_stand *stand = prober->stand;
    const struct ds_test *test = ds_stand_test(stand);

    /* The kick has to pass through the delay, and so do the fastest of the modes that it adds. */
    prober->first_tick = ds_stand_now(stand) + ds_stand_ticks(stand, 2 * prober->kick.width) + 1;
    return ds_stand_kick(stand, test->plan.waves[prober->kick.wave].wave.name,
                         prober->kick.amplitude, prober->kick.width, error) &&
           ds_stand_wait_until(stand, prober->first_tick + prober->capacity,
                               (struct ds_observer){look, prober}, error);
}

/* The first response shows what a kick does, and how much gentler it may be. */
static void learn(struct ds_prober *prober, const struct ds_trial *trial)
{
    size_t early = prober->count < prober->gauge.window ? prober->count : prober->gauge.window;
    struct ds_gauge gauge = {.window = early};
    double scale = 1;

    if (trial->stable && trial->decay.growth < prober->haven_growth) {
        prober->haven = trial->value;
        prober->haven_growth = trial->decay.growth;
    }
    if (prober->level)
        return;

    for (size_t i = 0; i < early; i++)
        ds_gauge_add(&gauge, prober->samples[i]);
    if (isnan(prober->settings.amplitude) && trial->stable)
        scale = fmin(fmax(trial->decay.misfit / WANTED_MISFIT, GENTLEST),
                     fmin(KICK_HEADROOM / prober->used, 1));
    prober->kick.amplitude *= scale;
    prober->level = scale * gauge.reading.amplitude;
}

/* `measured` stays false if an alarm came too soon, or while the motion was dying away. */
static bool attempt(struct ds_prober *prober, struct ds_trial *trial, bool *measured,
                    struct ds_error *error)
{
    struct ds_error doubt;

    if (!calm_down(prober, trial->value, error))
        return false;

    rearm(prober);
    if (!move(prober, trial->value, false, error) || (!prober->alarm && !record(prober, error)))
        return false;

    /* The fit takes a moment, so the way out comes first. */
    if (prober->alarm &&
        !(prober->is_delay
              ? open_links(prober, true, error)
              : ds_stand_set_number(prober->stand, prober->settings.over, prober->haven, error)))
        return false;

    bool fitted = prober->count >= prober->capacity / WINDOWS_A_RECORD &&
                  ds_decay_fit(prober->samples, prober->count,
                               ds_stand_test(prober->stand)->plan.period, &trial->decay, &doubt);

    trial->amplitude = fmax(prober->loudest, (prober->gauge.max - prober->gauge.min) / 2);
    trial->stable = fitted && trial->decay.growth < 0;
    *measured = fitted && !(prober->alarm && trial->stable);
    return fitted || prober->alarm ||
           DS_FAIL(error, "in %s, %s; try a larger --kick, another --signal or --duration",
                   prober->settings.signal, doubt.message);
}

bool ds_prober_try(struct ds_prober *prober, double value, struct ds_trial *trial,
                   struct ds_error *error)
{
    struct ds_kick usual = prober->kick;
    bool measured = false;

    *trial = (struct ds_trial){.value = value};
    for (int i = 0; i < ATTEMPTS && !measured; i++) {
        prober->kick.amplitude /= i ? 4 : 1;
        if (!attempt(prober, trial, &measured, error))
            return false;
    }

    if (!measured && trial->stable)
        return DS_FAIL(error, "even a small kick comes near a limit, or an output is limited; "
                              "try a smaller --kick");
    if (prober->level)
        prober->kick = usual;
    if (measured)
        learn(prober, trial);
    else
        trial->decay = (struct ds_decay){NAN, NAN, NAN};
    return true;
}

bool ds_prober_shift(struct ds_prober *prober, const char *name, double value,
                     struct ds_error *error)
{
    if (prober->is_delay && !open_links(prober, true, error))
        return false;
    if (!prober->is_delay && !retreat(prober, error))
        return false;

    prober->haven_growth = 0;
    return ds_stand_set_number(prober->stand, name, value, error);
}

static bool silence(struct ds_stand *stand, struct ds_error *error)
{
    const struct ds_plan *plan = &ds_stand_test(stand)->plan;
    char names[DS_MAX_WAVES][DS_PATH_SIZE];
    struct ds_change changes[DS_MAX_WAVES];
    size_t count = 0;

    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_EXCITATION); i++) {
        const struct ds_wave *wave = &plan->waves[i].wave;

        if (wave->type->on_command && !isfinite(wave->start))
            continue;

        ds_text_format(names[count], DS_PATH_SIZE, "excitation.%s.amplitude", wave->name);
        changes[count] = (struct ds_change){names[count], "0"};
        count++;
    }
    return ds_stand_set(stand, changes, count, error);
}

static bool take_rest(void *context, const struct ds_row *row)
{
    struct ds_prober *prober = context;

    ds_headroom_rest(&prober->headroom, row);
    return false;
}

static bool begin(struct ds_prober *prober, struct ds_error *error)
{
    struct ds_stand *stand = prober->stand;
    const struct ds_test *test = ds_stand_test(stand);
    const char *names[DS_MAX_SIGNALS];
    struct ds_number amplitude = ds_number(prober->settings.amplitude);

    if (!ds_kick_shape(test, prober->settings.kick,
                       isnan(prober->settings.amplitude) ? NULL : amplitude.text, NULL,
                       &prober->kick, error))
        return false;

    prober->haven = ds_catalog_find(&test->catalog, prober->settings.over)->number;
    ds_headroom_init(&prober->headroom, &test->plan, prober->settings.signal);
    for (size_t i = 0; i < prober->headroom.name_count; i++)
        names[i] = prober->headroom.names[i];

    rearm(prober);
    return ds_stand_stop(stand, error) && ds_stand_watch(stand, names, prober->headroom.name_count, error) && silence(stand, error) && ds_stand_start(stand, error) &&
           ds_stand_wait(stand, 1, (struct ds_observer){take_rest, prober}, error);
}

struct ds_prober *ds_prober_create(struct ds_stand *stand, struct ds_trial_settings settings,
                                   struct ds_error *error)
{
    struct ds_prober *prober = calloc(1, sizeof *prober);
    size_t capacity = (size_t)ds_stand_ticks(stand, settings.duration);

    if (prober)
        prober->samples = calloc(capacity, sizeof *prober->samples);
    if (!prober || !prober->samples) {
        ds_error_set(error, "out of memory for a record of %g s", settings.duration);
        free(prober);
        return NULL;
    }

    prober->stand = stand;
    prober->settings = settings;
    prober->capacity = capacity;
    prober->gauge.window = capacity / WINDOWS_A_RECORD;
    prober->is_delay = ds_text_equal(settings.over, "transfer.added_delay") ||
                       ds_text_equal(settings.over, "transfer.total_delay");
    if (begin(prober, error))
        return prober;

    ds_prober_destroy(prober);
    return NULL;
}

void ds_prober_destroy(struct ds_prober *prober)
{
    if (prober)
        free(prober->samples);
    free(prober);
}
