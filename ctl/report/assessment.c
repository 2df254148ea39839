#include "ctl/report/assessment.h"

#include <math.h>
#include <stdlib.h>

#include "base/denormals.h"
#include "convert/settings.h"
#include "ctl/output.h"
#include "ctl/plot/run_signals.h"
#include "ctl/report/reference.h"
#include "record/sampler.h"

#define MAX_FITS 6
#define EXCITATION_TOLERANCE                                                                       \
    0.002 /* between the reference's and the run's, as a share of the RMS */

/* A pass over the window. */
struct walk {
    struct ds_playback *recording;
    struct ds_row row;
    bool judged;
    bool follows;  /* the row before it was judged too, and none is missing between them */
    uint64_t lost; /* ticks just before it */
    uint64_t next_tick;
    size_t next_event;
};

static struct walk begin_walk(struct ds_playback *recording)
{
    ds_playback_rewind(recording);
    return (struct walk){recording, .next_tick = recording->from};
}

static uint64_t end_of(const json_t *event)
{
    return ds_event_tick(event) + (uint64_t)ds_member_whole(event, "dropped");
}

static bool is_near_break(struct walk *walk)
{
    const struct ds_playback *recording = walk->recording;
    uint64_t reach = DS_SAMPLER_REACH * (uint64_t)recording->info->decimation;

    for (; walk->next_event < json_array_size(recording->events); walk->next_event++) {
        const json_t *event = json_array_get(recording->events, walk->next_event);

        if ((ds_event_is(event, "fault") || ds_event_is(event, "gap")) &&
            end_of(event) + reach > walk->row.tick) {
            if (ds_event_tick(event) <= walk->row.tick + reach)
                return true;
            break;
        }
    }
    return walk->row.tick + reach > recording->last;
}

static bool step(struct walk *walk)
{
    int decimation = walk->recording->info->decimation;
    const struct ds_row *row = &walk->row;
    bool was_judged = walk->judged;

    if (!ds_playback_next(walk->recording, &walk->row))
        return false;

    walk->judged =
        (row->flags & (DS_ROW_RUNNING | DS_ROW_FADING | DS_ROW_FAULT)) == DS_ROW_RUNNING &&
        (decimation == 1 || !is_near_break(walk));
    walk->lost = row->tick > walk->next_tick ? row->tick - walk->next_tick : 0;
    walk->follows = was_judged && !walk->lost && !(row->flags & DS_ROW_GAP);
    walk->next_tick = row->tick + (uint64_t)decimation;
    return true;
}

static void count_row(struct ds_row_counts *counts, const struct walk *walk)
{
    uint32_t flags = walk->row.flags;

    counts->running += (flags & DS_ROW_RUNNING) != 0;
    counts->judged += walk->judged;
    counts->late += (flags & DS_ROW_LATE) != 0;
    counts->limited += (flags & DS_ROW_LIMITED) != 0;
    counts->saturated += (flags & DS_ROW_SATURATED) != 0;
    counts->clamped += (flags & DS_ROW_CLAMPED) != 0;
    counts->gaps += walk->lost || (flags & DS_ROW_GAP);
    counts->lost += walk->lost;
}

static void find_links(struct ds_assessment *assessment, uint64_t tick)
{
    const struct ds_playback *recording = assessment->recording;

    assessment->first_judged = tick;
    assessment->test =
        ds_run_test_at(recording->info, recording->events, tick, &assessment->test_lack);
    assessment->link_count =
        assessment->test ? ds_plan_count(&assessment->test->plan, DS_STAGE_TRANSFER) : 0;
    for (size_t i = 0; i < assessment->link_count; i++)
        assessment->links[i] = ds_tracking_create(recording, assessment->test, i);
}

static void fit_links(struct ds_assessment *assessment, const struct walk *walk)
{
    for (size_t i = 0; walk->judged && i < assessment->link_count; i++) {
        if (ds_tracking_align(assessment->links[i], &walk->row, walk->follows))
            ds_tracking_fit(assessment->links[i], walk->row.tick);
    }
}

static bool settle_links(struct ds_assessment *assessment)
{
    bool settled = true;

    for (size_t i = 0; i < assessment->link_count; i++)
        settled &= ds_tracking_settle(assessment->links[i], assessment->recording);
    return settled;
}

static bool changes_delay(const json_t *event)
{
    const json_t *changes = json_object_get(event, "changes");

    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        const char *name = ds_member_text(change, "name");

        if ((ds_text_equal(name, "transfer.added_delay") ||
             ds_text_equal(name, "transfer.total_delay")) &&
            !json_equal(json_object_get(change, "old"), json_object_get(change, "value")))
            return true;
    }
    return false;
}

static bool delay_varies(const struct ds_assessment *assessment)
{
    const json_t *events = assessment->recording->events;

    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);

        if (ds_event_tick(event) > assessment->first_judged &&
            ds_event_tick(event) < assessment->last_judged && changes_delay(event))
            return true;
    }
    return false;
}

static void survey(struct ds_assessment *assessment)
{
    const struct ds_run_info *info = assessment->recording->info;
    struct ds_row_counts *counts = &assessment->counts;
    struct ds_extent extents[DS_MAX_SIGNALS];
    uint64_t stretch = 0;

    for (struct walk walk = begin_walk(assessment->recording); step(&walk);) {
        if (walk.judged && counts->judged == 0)
            find_links(assessment, walk.row.tick);
        if (walk.judged)
            assessment->last_judged = walk.row.tick;
        count_row(counts, &walk);
        fit_links(assessment, &walk);
        stretch = walk.judged ? (walk.follows ? stretch : 0) + 1 : 0;
        counts->longest = stretch > counts->longest ? stretch : counts->longest;
        for (size_t i = 0; i < info->signal_count; i++)
            ds_tally_add(&assessment->tallies[i], walk.row.values[i]);
    }
    if (counts->judged == 0)
        find_links(assessment, assessment->recording->from);
    assessment->delay_varies = delay_varies(assessment);

    for (size_t i = 0; i < info->signal_count; i++)
        extents[i] = (struct ds_extent){assessment->tallies[i].min, assessment->tallies[i].max};
    ds_run_main_signals(info, extents, &assessment->main);
}

/* Of all rows if no test ran, since noise is worth seeing too. */
static void begin_spectra(struct ds_assessment *assessment, struct ds_spectra *spectra)
{
    const struct ds_row_counts *counts = &assessment->counts;
    uint64_t rows = counts->judged ? counts->judged : assessment->recording->rows;
    uint64_t longest = counts->judged ? counts->longest : rows;
    struct ds_error ignored;

    spectra->info = assessment->recording->info;
    spectra->length = ds_spectra_length(rows, spectra->choice.count);
    while (spectra->length > longest)
        spectra->length /= 2;
    if (spectra->length >= DS_SPECTRA_LEAST_ROWS && spectra->choice.count > 0)
        ds_spectra_begin(spectra, &ignored);
}

static bool is_one_signal(const struct ds_source *source)
{
    return source->count == 1 && source->terms[0].weight == 1;
}

static void choose_spectra(struct ds_assessment *assessment)
{
    const struct ds_tracking *link = assessment->links[0];

    assessment->power.choice = assessment->main;
    begin_spectra(assessment, &assessment->power);
    if (!link || link->peak == 0 || !is_one_signal(&link->target) ||
        !is_one_signal(&link->position))
        return;

    assessment->response.has_input = true;
    assessment->response.choice =
        (struct ds_choice){2, {link->target.terms[0].signal, link->position.terms[0].signal}};
    begin_spectra(assessment, &assessment->response);
}

/* The link's port; or else the first signal of the model that the run holds. */
static bool choose_compared(struct ds_assessment *assessment)
{
    const struct ds_run_info *info = assessment->recording->info;
    struct ds_fidelity *fidelity = &assessment->fidelity;

    if (assessment->link_count == 0)
        return DS_FAIL(&fidelity->lack, "%s",
                       assessment->test ? "only a hybrid test has one"
                                        : assessment->test_lack.message);
    if (assessment->counts.judged == 0)
        return DS_FAIL(&fidelity->lack, "no test ran at full strength in these rows");

    fidelity->source = assessment->links[0]->target;
    for (size_t i = 0; !fidelity->source.count && i < info->signal_count; i++) {
        if (ds_text_starts(info->signals[i].name, "model."))
            fidelity->source = (struct ds_source){1, {{i, 1}}};
    }
    if (!fidelity->source.count)
        return DS_FAIL(&fidelity->lack, "the run holds no signal of the model");

    fidelity->signal = is_one_signal(&fidelity->source)
                           ? info->signals[fidelity->source.terms[0].signal]
                           : (struct ds_signal){"the port's motion", assessment->links[0]->unit};
    return true;
}

static void compare(struct ds_assessment *assessment, const struct walk *walk, const double *ideal,
                    double time, size_t column)
{
    struct ds_fidelity *fidelity = &assessment->fidelity;
    double value = ds_source_value(&fidelity->source, walk->row.values);
    double reference = ideal ? ds_source_value(&fidelity->source, ideal) : NAN;
    struct ds_envelope *lines[] = {&fidelity->test, &fidelity->reference, &fidelity->error};

    for (size_t i = 0; !walk->follows && i < DS_COUNT(lines); i++)
        ds_envelope_add(lines[i], column, time, NAN);
    ds_envelope_add(&fidelity->test, column, time, value);
    ds_envelope_add(&fidelity->reference, column, time, reference);
    ds_envelope_add(&fidelity->error, column, time, value - reference);

    ds_mismatch_add(&fidelity->mismatch, value, reference);
    for (size_t i = 0; ideal && i < assessment->recording->info->signal_count; i++)
        ds_mismatch_add(&fidelity->columns[i], walk->row.values[i], ideal[i]);
}

/* The excitation depends on nothing but the clock, so it proves that the two are aligned. */
static void conclude(struct ds_assessment *assessment, const struct ds_reference_player *player)
{
    const struct ds_run_info *info = assessment->recording->info;
    struct ds_fidelity *fidelity = &assessment->fidelity;

    ds_error_set(&fidelity->lack, "%s", ds_reference_lack(player));
    fidelity->faded_in_motion = ds_reference_faded_in_motion(player);
    for (size_t i = 0; i < info->signal_count; i++) {
        const struct ds_mismatch *column = &fidelity->columns[i];

        if (ds_text_starts(info->signals[i].name, "excitation.") &&
            ds_tally_rms(&column->error) >
                EXCITATION_TOLERANCE * ds_tally_rms(&column->reference)) {
            ds_error_set(&fidelity->lack,
                         "the settings and events do not give the %s that was recorded",
                         info->signals[i].name);
            fidelity->mismatch = (struct ds_mismatch){0};
        }
    }

    fidelity->at_rest = ds_tally_peak(&fidelity->mismatch.reference) == 0;
    if (fidelity->at_rest && !*fidelity->lack.message)
        ds_error_set(&fidelity->lack, "nothing excites the coupled system, so it stays at rest");
    if (fidelity->mismatch.error.count == 0 && !*fidelity->lack.message)
        ds_error_set(&fidelity->lack, "the run's events do not tell when the test began");
}

static void measure_row(struct ds_assessment *assessment, const struct walk *walk,
                        struct ds_reference_player *player)
{
    const struct ds_playback *recording = assessment->recording;
    uint64_t tick = walk->row.tick;
    double time = ds_playback_time(recording, tick);
    double place = (double)(tick - recording->from) / (double)(recording->to - recording->from + 1);
    size_t column = (size_t)fmin(place * DS_ENVELOPE_COLUMNS, DS_ENVELOPE_COLUMNS - 1) / 2;

    for (size_t i = 0; i < assessment->link_count; i++) {
        if (ds_tracking_align(assessment->links[i], &walk->row, walk->follows))
            ds_tracking_measure(assessment->links[i], recording, tick, column);
    }
    if (player)
        compare(assessment, walk, ds_reference_at(player, tick), time, column);
    if (assessment->response.welch)
        ds_spectra_add_values(&assessment->response, tick, assessment->links[0]->now);
}

static void measure(struct ds_assessment *assessment)
{
    struct ds_fidelity *fidelity = &assessment->fidelity;
    struct ds_reference_player *player =
        choose_compared(assessment) ? ds_reference_begin(assessment->recording) : NULL;
    uint64_t judged = assessment->counts.judged;
    uint64_t seen = 0;

    for (struct walk walk = begin_walk(assessment->recording); step(&walk);) {
        if (assessment->power.welch && (walk.judged || judged == 0))
            ds_spectra_add(&assessment->power, &walk.row);
        if (!walk.judged || seen >= judged)
            continue;

        if (assessment->main.count > 0)
            ds_tally_add(&assessment->trend[seen * DS_TREND_PARTS / judged],
                         walk.row.values[assessment->main.index[0]]);
        measure_row(assessment, &walk, player);
        seen++;
    }

    for (size_t i = 0; i < assessment->link_count; i++) {
        ds_envelope_finish(&assessment->links[i]->errors);
        ds_envelope_finish(&assessment->links[i]->energies);
    }
    ds_envelope_finish(&fidelity->test);
    ds_envelope_finish(&fidelity->reference);
    ds_envelope_finish(&fidelity->error);
    if (player) {
        conclude(assessment, player);
        ds_reference_end(player);
    }
}

struct ds_assessment *ds_assess(struct ds_playback *recording)
{
    struct ds_assessment *assessment = ds_allocated(calloc(1, sizeof *assessment));
    fenv_t mode = ds_denormals_flush();

    assessment->recording = recording;
    survey(assessment);
    for (int fits = 1; !settle_links(assessment) && fits < MAX_FITS; fits++) {
        for (struct walk walk = begin_walk(recording); step(&walk);)
            fit_links(assessment, &walk);
    }
    choose_spectra(assessment);
    measure(assessment);
    fesetenv(&mode);
    return assessment;
}

void ds_assessment_destroy(struct ds_assessment *assessment)
{
    for (size_t i = 0; i < assessment->link_count; i++)
        ds_tracking_destroy(assessment->links[i]);
    ds_spectra_free(&assessment->power);
    ds_spectra_free(&assessment->response);
    ds_test_destroy(assessment->test);
    free(assessment);
}
