#include "ctl/report/tracking.h"

#include <math.h>
#include <stdlib.h>

#include "ctl/output.h"

#define LOOK_AHEAD 2 /* rows, that the interpolation needs */
#define CLOSE_UP_PERIODS 5
#define LONGEST_SHIFT 1e6 /* rows */

static bool add_term(struct ds_tracking *tracking, struct ds_source *source,
                     const struct ds_playback *recording, const char *signal, double weight)
{
    int column = ds_playback_find(recording, signal);

    if (column >= 0 && source->count < DS_MAX_TERMS) {
        source->terms[source->count++] = (struct ds_term){(size_t)column, weight};
        return true;
    }
    if (source != &tracking->force)
        ds_error_set(&tracking->lack, "the run does not hold %s", signal);
    source->count = 0;
    return false;
}

static void find_source(struct ds_tracking *tracking, struct ds_source *source,
                        const struct ds_playback *recording, const struct ds_plan *plan,
                        const struct ds_source *wired)
{
    for (size_t i = 0; i < wired->count; i++) {
        const struct ds_term *term = &wired->terms[i];

        if (!add_term(tracking, source, recording, plan->signals[term->signal].name, term->weight))
            return;
    }
}

/* A port that combines coordinates has a signal of its own name, or else is their sum. */
static bool add_port(struct ds_tracking *tracking, const struct ds_playback *recording,
                     const struct ds_plan *plan, struct ds_term term)
{
    const struct ds_structure *structure = plan->model.body->structure;
    const struct ds_port *port = &structure->ports[term.signal];
    char name[DS_PATH_SIZE];

    ds_text_format(name, sizeof name, "model.%s", port->name);
    if (ds_port_coordinate(structure, term.signal) < 0 && ds_plan_find_signal(plan, name) >= 0)
        return add_term(tracking, &tracking->target, recording, name, term.weight);

    for (size_t i = 0; i < structure->size; i++) {
        const char *own = structure->coordinates[i].names[0];

        ds_text_format(name, sizeof name, "model.%s", own ? own : port->name);
        if (port->shape[i] != 0 &&
            !add_term(tracking, &tracking->target, recording, name, term.weight * port->shape[i]))
            return false;
    }
    return true;
}

/* That of the output whose sensor is the link's position, in the sensor's unit. */
static double centre_of(const struct ds_plan *plan, const struct ds_source *position)
{
    for (size_t i = 0; position->count && i < ds_plan_count(plan, DS_STAGE_OUTPUTS); i++) {
        const struct ds_source *sensor = &plan->outputs[i].sensor;

        if (sensor->count && sensor->terms[0].signal == position->terms[0].signal)
            return plan->outputs[i].centre * position->terms[0].weight / sensor->terms[0].weight;
    }
    return 0;
}

static void begin_fit(struct ds_tracking *tracking, double shift)
{
    ds_shift_fit_free(&tracking->fit);
    ds_shift_fit_begin(&tracking->fit, fabs(shift) <= LONGEST_SHIFT ? lround(shift) : 0);
    ds_allocated(tracking->fit.past);
}

static void create_lines(struct ds_tracking *tracking, double force_lag, int decimation)
{
    tracking->back[DS_TRACKED_TARGET] = LOOK_AHEAD - 0.5 / decimation;
    tracking->back[DS_TRACKED_POSITION] = LOOK_AHEAD + fmin(force_lag / decimation, LONGEST_SHIFT);
    tracking->back[DS_TRACKED_FORCE] = LOOK_AHEAD;
    for (size_t i = 0; i < DS_TRACKED; i++) {
        ds_delay_create(&tracking->lines[i], tracking->back[i]);
        ds_allocated(tracking->lines[i].samples);
    }
}

/* The search for the lag begins at what the settings expect, since lags a period apart look alike.
 */
struct ds_tracking *ds_tracking_create(const struct ds_playback *recording,
                                       const struct ds_test *test, size_t link)
{
    struct ds_tracking *tracking = ds_allocated(calloc(1, sizeof *tracking));
    const struct ds_plan *plan = &test->plan;
    const struct ds_link_plan *wired = &plan->links[link];
    const struct ds_signal *command = &plan->signals[plan->first[DS_STAGE_TRANSFER] + link];
    const char *name = command->name + strlen("transfer.");
    const struct ds_path_delay *delay = &test->delays[link];

    ds_text_copy_part(tracking->name, sizeof tracking->name, name, strcspn(name, "."));
    tracking->unit = command->unit;
    tracking->centre = centre_of(plan, &wired->position);
    tracking->lag = (struct ds_shift){NAN, NAN, NAN};
    find_source(tracking, &tracking->force, recording, plan, &wired->force);
    find_source(tracking, &tracking->position, recording, plan, &wired->position);
    for (size_t i = 0; i < wired->ports.count; i++) {
        if (!add_port(tracking, recording, plan, wired->ports.terms[i]))
            break;
    }
    if (!wired->position.count)
        ds_error_set(&tracking->lack, "the link names no measured position");
    if (ds_text_equal(ds_member_text(recording->info->metadata, "backend"), "reference"))
        ds_error_set(&tracking->lack, "the reference has no actuator");

    create_lines(tracking, wired->law.force_lag, recording->info->decimation);
    begin_fit(tracking, (isfinite(delay->total) ? delay->total : delay->added) *
                            recording->info->rate / recording->info->decimation);
    return tracking;
}

void ds_tracking_destroy(struct ds_tracking *tracking)
{
    for (size_t i = 0; i < DS_TRACKED; i++)
        ds_delay_destroy(&tracking->lines[i]);
    ds_shift_fit_free(&tracking->fit);
    free(tracking);
}

bool ds_tracking_align(struct ds_tracking *tracking, const struct ds_row *row, bool follows)
{
    const struct ds_source *sources[] = {&tracking->target, &tracking->position, &tracking->force};

    if (*tracking->lack.message)
        return false;

    for (size_t i = 0; i < DS_TRACKED; i++) {
        if (!follows)
            ds_delay_fill(&tracking->lines[i], NAN);
        ds_delay_push(&tracking->lines[i], ds_source_value(sources[i], row->values));
        tracking->last[i] = tracking->now[i];
        tracking->now[i] = ds_delay_read(&tracking->lines[i], tracking->back[i]);
    }
    tracking->now[DS_TRACKED_POSITION] -= tracking->centre;

    bool aligned = isfinite(tracking->now[DS_TRACKED_TARGET] + tracking->now[DS_TRACKED_POSITION]);

    tracking->stretch = aligned ? tracking->stretch + 1 : 0;
    return aligned;
}

void ds_tracking_fit(struct ds_tracking *tracking, uint64_t tick)
{
    double target = tracking->now[DS_TRACKED_TARGET];

    if (tracking->stretch == 1)
        ds_shift_fit_gap(&tracking->fit);
    ds_shift_fit_add(&tracking->fit, target, tracking->now[DS_TRACKED_POSITION]);
    if (fabs(target) > tracking->peak) {
        tracking->peak = fabs(target);
        tracking->peak_tick = tick;
    }
}

static void aim_close_up(struct ds_tracking *tracking, const struct ds_playback *recording)
{
    struct ds_close_up *close_up = &tracking->close_up;
    double rows = fmin(fmax(CLOSE_UP_PERIODS * tracking->lag.period, 20), (double)recording->rows);
    uint64_t decimation = (uint64_t)recording->info->decimation;
    uint64_t half = (uint64_t)(rows / 2) * decimation;

    close_up->from =
        tracking->peak_tick > recording->from + half ? tracking->peak_tick - half : recording->from;
    close_up->to = close_up->from + 2 * half;
    close_up->stride = (uint64_t)ceil((rows + 1) / DS_STRETCH_POINTS) * decimation;
}

bool ds_tracking_settle(struct ds_tracking *tracking, const struct ds_playback *recording)
{
    struct ds_shift lag = ds_shift_fit_result(&tracking->fit);
    bool settled = !(fabs(lag.samples - (double)tracking->fit.shift) > 0.6);

    if (isfinite(lag.samples))
        tracking->lag = lag;
    if (!tracking->close_up.stride)
        aim_close_up(tracking, recording);
    begin_fit(tracking, isfinite(lag.samples) ? lag.samples : (double)tracking->fit.shift);
    return settled;
}

static void add_close_up(struct ds_tracking *tracking, uint64_t tick, double time)
{
    struct ds_close_up *close_up = &tracking->close_up;
    bool follows = tracking->stretch > 1;
    size_t i = close_up->count;

    if (tick < close_up->from || tick > close_up->to || i == DS_STRETCH_POINTS ||
        (follows && (tick - close_up->from) % close_up->stride != 0))
        return;

    close_up->time[i] = time;
    close_up->target[i] = follows ? tracking->now[DS_TRACKED_TARGET] : NAN;
    close_up->position[i] = follows ? tracking->now[DS_TRACKED_POSITION] : NAN;
    close_up->error[i] = close_up->position[i] - close_up->target[i];
    close_up->count++;
}

static void add_work(struct ds_tracking *tracking)
{
    const double *now = tracking->now;
    const double *last = tracking->last;
    double force = (now[DS_TRACKED_FORCE] + last[DS_TRACKED_FORCE]) / 2;
    double model = force * (now[DS_TRACKED_TARGET] - last[DS_TRACKED_TARGET]);
    double specimen = force * (now[DS_TRACKED_POSITION] - last[DS_TRACKED_POSITION]);

    if (isfinite(specimen - model)) {
        tracking->energy += specimen - model;
        tracking->exchanged += fabs(model);
    }
}

void ds_tracking_measure(struct ds_tracking *tracking, const struct ds_playback *recording,
                         uint64_t tick, size_t column)
{
    double time =
        ds_playback_time(recording, tick - LOOK_AHEAD * (uint64_t)recording->info->decimation);
    double target = tracking->now[DS_TRACKED_TARGET];
    double position = tracking->now[DS_TRACKED_POSITION];

    if (tracking->stretch > 1) {
        add_work(tracking);
    } else {
        ds_envelope_add(&tracking->errors, column, time, NAN);
        ds_envelope_add(&tracking->energies, column, time, NAN);
    }
    ds_mismatch_add(&tracking->mismatch, position, target);
    ds_envelope_add(&tracking->errors, column, time, position - target);
    ds_envelope_add(&tracking->energies, column, time, tracking->energy);
    add_close_up(tracking, tick, time);
}
