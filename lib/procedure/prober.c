#include "procedure/prober.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#include "procedure/change.h"
#include "procedure/gauge.h"
#include "procedure/headroom.h"
#include "setup/orders.h"

/* Parts of the way to the nearest limit: for a kick's response, and where it backs out. */
#define KICK_HEADROOM 0.1
#define ALARM_HEADROOM 0.3

/* Multiples of a kick's response: what may be left of the last one, and where it backs out. */
#define CALM_LEVEL 0.4
#define ALARM_LEVEL 3

#define REACTION_SECONDS 0.1 /* from an alarm to the way out, without its ramp */
#define ATTEMPTS 3
#define WINDOWS_A_RECORD 8
#define PATIENCE 100 /* records, for the motion to die down */
#define MAX_GAINS (DS_MAX_LINKS + 2 * DS_SENSORS)

/* A delay moves too slowly to outrun a growing motion, so the loop through it is opened instead. */
static const struct {
    const char *delay, *gains;
} loops[] = {
    {"transfer.*_delay", "transfer.links.+([!.]).gain"},
    {"feedback.delay", "feedback.kappa*"},
    {"feedback.tau", "feedback.kappa*"},
};

struct ds_prober {
    struct ds_stand *stand;
    struct ds_trial_settings settings;
    struct ds_headroom headroom;
    struct ds_kick kick;

    size_t gain_count; /* none unless it moves a delay */
    struct {
        char name[DS_PATH_SIZE];
        double value;
    } gains[MAX_GAINS];
    bool open;                  /* they are zero */
    double home;                /* the value that was found */
    double haven, haven_growth; /* the best damped value so far */

    bool calibrated;
    struct ds_excursion response; /* to the first kick */
    double scale;                 /* of the present kick against that */

    /* What the rows show. */
    struct ds_gauge gauge;
    struct ds_excursion excursion;
    bool alarm;
    uint64_t first_tick; /* of the record */
    size_t count, capacity;
    double *samples;
};

/* The inputs keep their first levels, since their noise does not shrink with the kick. */
static bool is_alarming(const struct ds_prober *prober, uint32_t flags)
{
    bool alarming =
        prober->excursion.used > ALARM_HEADROOM || (flags & (DS_ROW_LIMITED | DS_ROW_SATURATED));

    for (size_t i = 0; prober->calibrated && i < prober->headroom.measurement_count; i++) {
        double level = prober->response.peaks[i] * (i ? 1 : prober->scale);

        alarming |= level > 0 && prober->excursion.peaks[i] > ALARM_LEVEL * level;
    }
    return alarming;
}

static bool look(void *context, const struct ds_row *row)
{
    struct ds_prober *prober = context;

    ds_gauge_add(&prober->gauge, row->values[0]);
    ds_headroom_track(&prober->headroom, row, &prober->excursion);
    if (row->tick >= prober->first_tick && prober->count < prober->capacity)
        prober->samples[prober->count++] = row->values[0];

    prober->alarm |= is_alarming(prober, row->flags);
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
    prober->excursion = (struct ds_excursion){0};
    prober->count = 0;
    prober->first_tick = UINT64_MAX;
}

static bool is_calm(const struct ds_prober *prober)
{
    double level = prober->scale * prober->response.peaks[0];

    return !prober->alarm &&
           (prober->calibrated ? prober->gauge.reading.amplitude <= CALM_LEVEL * level
                               : prober->excursion.used <= CALM_LEVEL * KICK_HEADROOM);
}

static bool await_calm(struct ds_prober *prober, int windows, struct ds_error *error)
{
    for (int i = 0; i < windows && !is_calm(prober); i++) {
        rearm(prober);
        prober->gauge.count = 0;
        if (!ds_stand_wait(prober->stand, prober->gauge.window,
                           (struct ds_observer){look_on, prober}, error))
            return false;
    }
    return true;
}

static bool open_loop(struct ds_prober *prober, bool open, struct ds_error *error)
{
    struct ds_change changes[MAX_GAINS];
    struct ds_number numbers[MAX_GAINS];
    size_t count = open == prober->open ? 0 : prober->gain_count;

    for (size_t i = 0; i < count; i++) {
        numbers[i] = ds_number(open ? 0 : prober->gains[i].value);
        changes[i] = (struct ds_change){prober->gains[i].name, numbers[i].text};
    }
    prober->open = open && prober->gain_count;
    return (open ? ds_stand_set_hurriedly : ds_stand_set)(prober->stand, changes, count, error);
}

static bool back_out(struct ds_prober *prober, struct ds_error *error)
{
    struct ds_number haven = ds_number(prober->haven);

    if (prober->gain_count)
        return open_loop(prober, true, error);
    return ds_stand_set_hurriedly(prober->stand,
                                  &(struct ds_change){prober->settings.over, haven.text}, 1, error);
}

/* With the loop open nothing grows, so no alarm ends that wait. */
static bool move(struct ds_prober *prober, double value, bool regardless, struct ds_error *error)
{
    struct ds_stand *stand = prober->stand;

    if (!ds_stand_set_number(stand, prober->settings.over, value, error))
        return false;
    if (prober->open && (!ds_stand_settle(stand, (struct ds_observer){look_on, prober}, error) ||
                         !open_loop(prober, false, error)))
        return false;
    return ds_stand_settle(stand, (struct ds_observer){regardless ? look_on : look, prober}, error);
}

static bool retreat(struct ds_prober *prober, struct ds_error *error)
{
    return move(prober, prober->haven, true, error) &&
           await_calm(prober, PATIENCE * WINDOWS_A_RECORD, error) &&
           (is_calm(prober) ||
            DS_FAIL(error, "%s does not die down, even at %s = %g; begin from a stable test",
                    prober->settings.signal, prober->settings.over, prober->haven));
}

/* An open loop may have no damping of its own. */
static bool calm_down(struct ds_prober *prober, double next, struct ds_error *error)
{
    if (is_calm(prober))
        return true;
    if (prober->gain_count &&
        (!open_loop(prober, true, error) ||
         !ds_stand_set_number(prober->stand, prober->settings.over, next, error) ||
         !await_calm(prober, 2 * WINDOWS_A_RECORD, error)))
        return false;
    return is_calm(prober) || retreat(prober, error);
}

/* The record begins once the fastest of the kick's modes have gone. */
static bool record(struct ds_prober *prober, struct ds_error *error)
{
    struct ds_stand *stand = prober->stand;
    const struct ds_wave *wave = &ds_stand_test(stand)->plan.waves[prober->kick.wave].wave;

    prober->first_tick = ds_stand_now(stand) + ds_stand_ticks(stand, 2 * prober->kick.width) + 1;
    return ds_stand_kick(stand, wave->name, prober->kick.amplitude, prober->kick.width, error) &&
           ds_stand_wait_until(stand, prober->first_tick + prober->capacity,
                               (struct ds_observer){look, prober}, error);
}

void ds_prober_scale(struct ds_prober *prober, double factor)
{
    prober->kick.amplitude *= factor;
    prober->scale *= factor;
}

/* The motion may then grow by a factor of e on the way out. */
double ds_prober_reach(const struct ds_prober *prober)
{
    return 1 / (REACTION_SECONDS + prober->kick.width);
}

static void learn(struct ds_prober *prober, const struct ds_trial *trial)
{
    if (trial->decay.growth < prober->haven_growth) {
        prober->haven = trial->value;
        prober->haven_growth = trial->decay.growth;
    }
    if (prober->calibrated)
        return;

    prober->calibrated = true;
    prober->response = prober->excursion;
    if (isnan(prober->settings.amplitude))
        ds_prober_scale(prober, fmin(KICK_HEADROOM / prober->response.used, 1));
}

/* `measured` stays false if an alarm came too soon, or while the motion was dying away. */
static bool attempt(struct ds_prober *prober, struct ds_trial *trial, bool *measured,
                    struct ds_error *error)
{
    struct ds_error doubt;

    if (!calm_down(prober, trial->value, error))
        return false;

    rearm(prober);
    if (!move(prober, trial->value, false, error) || (!prober->alarm && !record(prober, error)) ||
        (prober->alarm && !back_out(prober, error)))
        return false;

    bool fitted = prober->count >= prober->capacity / WINDOWS_A_RECORD &&
                  ds_decay_fit(prober->samples, prober->count,
                               ds_stand_test(prober->stand)->plan.period, &trial->decay, &doubt);

    trial->amplitude = prober->excursion.peaks[0];
    trial->stable = fitted && trial->decay.growth < 0;
    *measured = fitted && !(prober->alarm && trial->stable);
    return fitted || prober->alarm ||
           DS_FAIL(error, "in %s, %s; try a larger --kick, another --signal or --duration",
                   prober->settings.signal, doubt.message);
}

bool ds_prober_try(struct ds_prober *prober, double value, struct ds_trial *trial,
                   struct ds_error *error)
{
    double usual = prober->kick.amplitude;
    bool measured = false;

    *trial = (struct ds_trial){.value = value};
    for (int i = 0; i < ATTEMPTS && !measured; i++) {
        prober->kick.amplitude /= i ? 4 : 1;
        if (!attempt(prober, trial, &measured, error))
            return false;

        /* What grows before it is kicked needs no second try. */
        if (prober->calibrated && prober->first_tick == UINT64_MAX)
            break;
    }

    if (!measured && (trial->stable || !prober->calibrated))
        return DS_FAIL(error, "even a small kick comes near a limit; try a smaller --kick, or "
                              "begin from a stable value");
    if (prober->calibrated)
        prober->kick.amplitude = usual;
    if (measured)
        learn(prober, trial);
    else
        trial->decay = (struct ds_decay){NAN, NAN, NAN};
    return true;
}

bool ds_prober_shift(struct ds_prober *prober, const char *name, double value,
                     struct ds_error *error)
{
    bool is_gain = false;

    if (!open_loop(prober, true, error) || (!prober->open && !retreat(prober, error)))
        return false;

    for (size_t i = 0; i < prober->gain_count; i++) {
        if (ds_text_equal(prober->gains[i].name, name)) {
            prober->gains[i].value = value;
            is_gain = true;
        }
    }
    prober->haven = prober->home;
    prober->haven_growth = 0;
    return is_gain || ds_stand_set_number(prober->stand, name, value, error);
}

static void find_gains(struct ds_prober *prober, const struct ds_catalog *catalog)
{
    for (size_t loop = 0; loop < DS_COUNT(loops); loop++) {
        if (fnmatch(loops[loop].delay, prober->settings.over, 0) != 0)
            continue;

        for (size_t i = 0; i < catalog->count && prober->gain_count < MAX_GAINS; i++) {
            const struct ds_setting *setting = &catalog->settings[i];

            if (fnmatch(loops[loop].gains, setting->name, FNM_EXTMATCH) == 0) {
                ds_text_copy(prober->gains[prober->gain_count].name, DS_PATH_SIZE, setting->name);
                prober->gains[prober->gain_count++].value = setting->number;
            }
        }
    }
}

/* Silences the waves, and makes the way out take no longer than a kick. */
static bool prepare_test(struct ds_prober *prober, struct ds_error *error)
{
    const struct ds_test *test = ds_stand_test(prober->stand);
    char names[DS_MAX_WAVES + 1][DS_PATH_SIZE];
    struct ds_change changes[DS_MAX_WAVES + 1];
    struct ds_number width = ds_number(prober->kick.width);
    size_t count = 0;

    if (ds_change_pace(test, prober->settings.over, prober->settings.other, names[0]) &&
        ds_catalog_find(&test->catalog, names[0])->number > prober->kick.width)
        changes[count++] = (struct ds_change){names[0], width.text};

    for (size_t i = 0; i < ds_plan_count(&test->plan, DS_STAGE_EXCITATION); i++) {
        const struct ds_wave *wave = &test->plan.waves[i].wave;

        ds_text_format(names[i + 1], DS_PATH_SIZE, "excitation.%s.amplitude", wave->name);
        if (!wave->type->on_command || isfinite(wave->start))
            changes[count++] = (struct ds_change){names[i + 1], "0"};
    }
    return ds_stand_set(prober->stand, changes, count, error);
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

    prober->haven = prober->home = ds_catalog_find(&test->catalog, prober->settings.over)->number;
    find_gains(prober, &test->catalog);
    ds_headroom_init(&prober->headroom, &test->plan, prober->settings.signal);
    for (size_t i = 0; i < prober->headroom.name_count; i++)
        names[i] = prober->headroom.names[i];

    rearm(prober);
    return ds_stand_watch(stand, names, prober->headroom.name_count, error) &&
           prepare_test(prober, error) && ds_stand_start(stand, error) &&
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
    prober->scale = 1;
    prober->capacity = capacity;
    prober->gauge.window = capacity / WINDOWS_A_RECORD;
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
