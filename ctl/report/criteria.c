#include "ctl/report/criteria.h"

#include <math.h>

#include "base/denormals.h"
#include "ctl/output.h"
#include "ctl/report/reference.h"
#include "rpc/json.h"

#define FLOORS 3
#define LAGS 50 /* rows, from 0 on, among which J1 chooses */

struct criteria {
    const struct ds_source *position;
    size_t floors[FLOORS]; /* columns */

    struct ds_mismatch tracking;         /* the position against the model's first floor */
    struct ds_mismatch fidelity[FLOORS]; /* it, and the upper floors, against the reference */

    double past[LAGS]; /* a ring of the first floor */
    uint64_t stretch;  /* of rows without a gap */
    double correlations[LAGS];
};

static bool find_columns(struct criteria *criteria, const struct ds_assessment *assessment)
{
    static const char *const names[FLOORS] = {"model.x1", "model.x2", "model.x3"};
    const struct ds_tracking *link = assessment->links[0];

    if (assessment->link_count != 1 || link->position.count != 1 || link->target.count != 1 ||
        ds_plan_find_signal(&assessment->test->plan, "model.x4") >= 0)
        return false;

    for (size_t i = 0; i < FLOORS; i++) {
        int column = ds_playback_find(assessment->recording, names[i]);

        if (column < 0)
            return false;
        criteria->floors[i] = (size_t)column;
    }
    criteria->position = &link->position;
    return link->target.terms[0].signal == criteria->floors[0] && link->target.terms[0].weight == 1;
}

/* `ideal` is the reference's row, or NULL. */
static void add_row(struct criteria *criteria, const double *row, double measured,
                    const double *ideal)
{
    double first = row[criteria->floors[0]];

    ds_mismatch_add(&criteria->tracking, measured, first);
    for (size_t i = 0; ideal && i < FLOORS; i++)
        ds_mismatch_add(&criteria->fidelity[i], i ? row[criteria->floors[i]] : measured,
                        ideal[criteria->floors[i]]);

    criteria->past[criteria->stretch % LAGS] = first;
    for (size_t lag = 0; lag < LAGS && lag <= criteria->stretch; lag++)
        criteria->correlations[lag] += measured * criteria->past[(criteria->stretch - lag) % LAGS];
    criteria->stretch++;
}

static void measure(struct criteria *criteria, const struct ds_assessment *assessment)
{
    struct ds_playback *recording = assessment->recording;
    bool compared = assessment->fidelity.mismatch.error.count > 0;
    struct ds_reference_player *player = compared ? ds_reference_begin(recording) : NULL;
    uint64_t next = 0;

    ds_playback_rewind(recording);
    for (struct ds_row row; ds_playback_next(recording, &row);) {
        if ((row.flags & (DS_ROW_RUNNING | DS_ROW_FADING | DS_ROW_FAULT)) != DS_ROW_RUNNING)
            continue;
        if (row.tick != next)
            criteria->stretch = 0;
        next = row.tick + (uint64_t)recording->info->decimation;
        add_row(criteria, row.values,
                ds_source_value(criteria->position, row.values) - assessment->links[0]->centre,
                player ? ds_reference_at(player, row.tick) : NULL);
    }
    if (player)
        ds_reference_end(player);
}

static double deviation(const struct ds_tally *tally)
{
    return sqrt(fmax(pow(ds_tally_rms(tally), 2) - pow(ds_tally_mean(tally), 2), 0));
}

static double spread(const struct ds_mismatch *mismatch)
{
    return deviation(&mismatch->error) / deviation(&mismatch->reference);
}

static double best_lag(const struct criteria *criteria)
{
    size_t best = 0;

    for (size_t lag = 1; lag < LAGS; lag++)
        best = criteria->correlations[lag] > criteria->correlations[best] ? lag : best;
    return (double)best;
}

static void describe(json_t *report, const struct criteria *criteria,
                     const struct ds_run_info *info)
{
    const struct ds_mismatch *fidelity = criteria->fidelity;
    const char *signal = info->signals[criteria->position->terms[0].signal].name;
    const double values[] = {best_lag(criteria) * info->decimation / info->rate,
                             spread(&criteria->tracking),
                             ds_mismatch_peak(&criteria->tracking),
                             spread(&fidelity[0]),
                             ds_mismatch_peak(&fidelity[0]),
                             spread(&fidelity[1]),
                             spread(&fidelity[2]),
                             ds_mismatch_peak(&fidelity[1]),
                             ds_mismatch_peak(&fidelity[2])};
    json_t *benchmark = json_pack("{ss}", "signal", signal);
    char text[DS_TEXT_SIZE];

    ds_text_format(text, sizeof text, "The benchmark's criteria, of %s with its noise%s:", signal,
                   info->decimation > 1 ? ", in decimated rows" : "");
    for (size_t i = 0; i < DS_COUNT(values); i++) {
        char key[DS_NAME_SIZE];

        ds_text_format(key, sizeof key, "J%zu", i + 1);
        json_object_set_new(benchmark, key, ds_json_number(values[i]));
        if (isfinite(values[i]))
            ds_text_append(text, sizeof text, "%s %s %.2f %s", i ? "," : "", key,
                           (i ? 100 : 1000) * values[i], i ? "%" : "ms");
    }
    json_object_set_new(report, "benchmark", benchmark);
    json_array_append_new(json_object_get(report, "findings"),
                          json_pack("{ss ss+}", "grade", "plain", "text", text, "."));
}

void ds_criteria_add(json_t *report, const struct ds_assessment *assessment)
{
    struct criteria criteria = {0};

    json_object_set_new(report, "benchmark", json_null());
    if (!find_columns(&criteria, assessment))
        return;

    fenv_t mode = ds_denormals_flush();

    measure(&criteria, assessment);
    fesetenv(&mode);
    if (isfinite(spread(&criteria.tracking)))
        describe(report, &criteria, assessment->recording->info);
}
