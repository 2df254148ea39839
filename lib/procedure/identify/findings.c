#include "procedure/identify/findings.h"

#include <math.h>

#include "procedure/identify/settings.h"

#define MOST_DISTORTION 0.1 /* of a point that is fitted */
#define NOTED_DISTORTION 0.03
#define LEAST_GAIN 0.1 /* of a sensor that follows, and its inverse the most */
#define MOST_GAIN_DEVIATION 0.05
#define NOTED_UNCERTAINTY 0.05

struct review {
    const struct ds_test *test;
    const struct ds_identify_design *design;
    const struct ds_identify_sweep *sweep;
    struct ds_identify_findings *findings;
    struct ds_error *error;
    const char *output, *follower; /* their names */
};

/* Of the follower: over the output, or over the link's command and in its unit. */
struct samples {
    size_t count, coherent;
    double distortion; /* the most, of those that are coherent */
    struct ds_lag_sample at[DS_IDENTIFY_POINTS];
};

static void gather(const struct review *review, bool of_link, struct samples *samples)
{
    double scale = of_link && isfinite(review->design->scale) ? review->design->scale : 1;

    *samples = (struct samples){0};
    for (size_t i = 0; i < review->sweep->count; i++) {
        const struct ds_identify_point *point = &review->sweep->points[i];
        const struct ds_identify_reading *reading =
            of_link ? &point->tracking : &point->at[review->design->follower];

        if (!ds_identify_is_sound(reading))
            continue;

        samples->coherent++;
        samples->distortion = fmax(samples->distortion, reading->distortion);
        if (reading->distortion <= MOST_DISTORTION)
            samples->at[samples->count++] = (struct ds_lag_sample){
                point->frequency, scale * reading->response, fabs(scale) * reading->uncertainty};
    }
}

static bool check_samples(const struct review *review, const struct samples *samples)
{
    if (samples->coherent == 0)
        return DS_FAIL(review->error,
                       "%s does not follow outputs.%s: the coherence is poor at every frequency; "
                       "check the actuator's power and the wiring, or give a larger --amplitude",
                       review->follower, review->output);
    if (samples->coherent < DS_LAG_LEAST_SAMPLES)
        return DS_FAIL(review->error,
                       "the coherence of %s is poor at all but %zu frequencies; give a larger "
                       "--amplitude, or a lower --band",
                       review->follower, samples->coherent);
    return samples->count >= DS_LAG_LEAST_SAMPLES ||
           DS_FAIL(review->error,
                   "%s is far from a sine, so no linear model holds; for friction or backlash give "
                   "a larger --amplitude, and for an end stop or a rate limit a smaller one",
                   review->follower);
}

static bool fit_follower(const struct review *review, bool of_link, struct ds_lag_fit *fit)
{
    struct samples samples;

    gather(review, of_link, &samples);
    if (!check_samples(review, &samples) ||
        !ds_lag_fit(samples.at, samples.count, review->test->plan.period,
                    review->design->stairs && !of_link, fit, review->error))
        return false;

    return fit->deviation.gain <= MOST_GAIN_DEVIATION * fabs(fit->lag.gain) ||
           DS_FAIL(review->error,
                   "the fit is bad: it leaves the gain of %s uncertain by more than "
                   "%g %%; give a larger --amplitude, or a lower --band",
                   review->follower, 100 * MOST_GAIN_DEVIATION);
}

/* A gain that should be near 1; NaN passes. */
static bool check_gain(const struct review *review, double gain)
{
    if (fabs(gain) < LEAST_GAIN || fabs(gain) > 1 / LEAST_GAIN)
        return DS_FAIL(review->error,
                       "%s does not follow outputs.%s: it moves over %g times %s than it should; "
                       "check the channels and their calibration",
                       review->follower, review->output, 1 / LEAST_GAIN,
                       fabs(gain) < 1 ? "less" : "more");
    return !(gain < 0) ||
           DS_FAIL(review->error,
                   "the sign is reversed: %s moves against outputs.%s; reverse the calibration of "
                   "the one that is wrong, and do not close the loop before",
                   review->follower, review->output);
}

static void qualify_fit(const struct review *review)
{
    struct ds_identify_findings *findings = review->findings;
    struct samples samples;

    gather(review, !review->design->is_actuator, &samples);
    if (findings->fit.used < samples.count)
        DS_IDENTIFY_WARN(findings,
                         "the model holds only up to %.3g Hz; above that the response "
                         "is not that of a delay and second-order lags, or meets a rate limit",
                         findings->fit.to);
    if (samples.distortion > NOTED_DISTORTION)
        DS_IDENTIFY_WARN(findings,
                         "%s is distorted by up to %.0f %%, so the result depends on the "
                         "amplitude; repeat with the test's own",
                         review->follower, 100 * samples.distortion);
    if (findings->fit.lag.stairs && !findings->fit.lag.pairs)
        DS_IDENTIFY_WARN(findings, "a force that follows in steps shows its delay only in whole "
                                   "ticks; it may be up to a tick longer");
}

/* Whether the link's command is the output, with no block or other signal between. */
static bool is_direct(const struct review *review)
{
    const struct ds_plan *plan = &review->test->plan;
    const struct ds_source *source = &plan->outputs[review->design->output].source;

    return source->count == 1 && source->terms[0].signal < plan->first[DS_STAGE_POST] &&
           source->terms[0].weight == 1 && review->design->scale == 1;
}

/* `link` gets the way from the link's command, if there is a link. */
static bool fit_models(const struct review *review, struct ds_lag_fit *link)
{
    const struct ds_identify_design *design = review->design;
    struct ds_lag_fit *fit = &review->findings->fit;

    if (!fit_follower(review, !design->is_actuator, fit))
        return false;
    if (design->link < 0)
        return check_gain(review, fit->lag.gain * design->scale);

    *link = *fit;
    if (design->is_actuator && !is_direct(review) && !fit_follower(review, true, link)) {
        DS_IDENTIFY_WARN(review->findings,
                         "no compensation is given, since from the command of "
                         "link %s, %s",
                         design->link_name, review->error->message);
        link->used = 0;
        return true;
    }
    return check_gain(review, isfinite(design->scale) ? link->lag.gain : NAN);
}

/* Whether an output other than the driven one reacts to the rig. */
static const char *stirred_output(const struct review *review)
{
    const struct ds_plan *plan = &review->test->plan;

    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_OUTPUTS); i++) {
        if (i != review->design->output && review->sweep->stirred >> i & 1)
            return review->test->request.outputs.at[i].name;
    }
    return NULL;
}

static void qualify_response(const struct review *review, size_t channel)
{
    struct ds_identify_band band = review->findings->bands[channel];
    double worst = NOTED_UNCERTAINTY;
    double where = 0;
    double lost = 0;
    double peak = 0;

    for (size_t i = 0; i < review->sweep->count; i++) {
        const struct ds_identify_reading *reading = &review->sweep->points[i].at[channel];

        peak = ds_identify_is_sound(reading) ? fmax(peak, cabs(reading->response)) : peak;
    }
    for (size_t i = 0; i < review->sweep->count; i++) {
        const struct ds_identify_point *point = &review->sweep->points[i];
        double doubt =
            point->at[channel].uncertainty / fmax(cabs(point->at[channel].response), peak / 10);

        if (point->frequency < band.from || point->frequency > band.to ||
            !(doubt > NOTED_UNCERTAINTY))
            continue;
        if (!ds_identify_is_sound(&point->at[channel])) {
            lost = point->frequency;
        } else if (doubt > worst) {
            worst = doubt;
            where = point->frequency;
        }
    }
    if (lost > 0)
        DS_IDENTIFY_WARN(review->findings,
                         "the coherence of %s is poor at %.4g Hz, so its response has a gap there",
                         review->design->channels[channel].name, lost);
    if (where > 0)
        DS_IDENTIFY_WARN(review->findings,
                         "%s is uncertain by %.0f %% near %.4g Hz, from noise or "
                         "a resonance that did not settle",
                         review->design->channels[channel].name, 100 * worst, where);
}

static bool tabulate(const struct review *review)
{
    struct ds_identify_findings *findings = review->findings;
    const char *stirred = stirred_output(review);
    bool any = false;

    if (stirred) {
        DS_IDENTIFY_WARN(findings,
                         "outputs.%s moved too, so the responses include its loop, and "
                         "are not written into the rig section",
                         stirred);
        return true;
    }

    ds_identify_set_responses(review->test, review->design, review->sweep, findings);
    for (size_t i = 0; i < review->design->channel_count; i++) {
        any |= findings->bands[i].to > 0;
        qualify_response(review, i);
    }
    if (review->sweep->unresolved)
        DS_IDENTIFY_WARN(findings,
                         "the response has more detail than %zu points resolve; give a "
                         "narrower --band, or a larger --count",
                         review->sweep->count);
    return any || findings->fitted ||
           DS_FAIL(review->error,
                   "no input answers outputs.%s: the coherence is poor; check the "
                   "actuator's power and the wiring, or give a larger --amplitude "
                   "or another --band",
                   review->output);
}

bool ds_identify_conclude(const struct ds_test *test, const struct ds_identify_design *design,
                          const struct ds_identify_sweep *sweep, struct ds_identify_band tune,
                          struct ds_identify_findings *findings, struct ds_error *error)
{
    struct review review = {test,
                            design,
                            sweep,
                            findings,
                            error,
                            test->request.outputs.at[design->output].name,
                            design->channels[0].name};
    struct ds_lag_fit link = {0};

    *findings = (struct ds_identify_findings){.changes = json_object(), .warnings = json_array()};
    if (design->follower >= 0) {
        findings->fitted = fit_models(&review, &link);
        if (!findings->fitted)
            return false;

        qualify_fit(&review);
        if (design->is_actuator)
            ds_identify_set_actuator(test, design, findings);
    }
    if (ds_identify_tabulates(design) && !tabulate(&review))
        return false;

    if (link.used && isfinite(design->scale))
        ds_identify_set_compensation(test, design, &link, tune, findings);
    else if (link.used)
        DS_IDENTIFY_WARN(findings, "no compensation is given; name the position of link %s first",
                         design->link_name);
    return true;
}

void ds_identify_findings_clear(struct ds_identify_findings *findings)
{
    json_decref(findings->changes);
    json_decref(findings->warnings);
    *findings = (struct ds_identify_findings){0};
}
