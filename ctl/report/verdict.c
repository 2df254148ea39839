#include "ctl/report/verdict.h"

#include <math.h>

#include "convert/settings.h"
#include "ctl/output.h"
#include "ctl/report/phrase.h"
#include "rpc/json.h"

#define GOOD_ERROR 0.02
#define BAD_ERROR 0.1
#define GROWTH 1.2          /* from one part of the run to the next */
#define STEEP_GROWTH 4      /* over two parts */
#define MAGNIFIED 5         /* times the tracking error */
#define LEAST_LAG 5e-6      /* s; less would read as 0 ms */
#define NOTABLE_LAG 0.25e-3 /* s */
#define LISTED_FAULTS 5

/* In rising weight. A plain finding only informs. */
enum grade {
    PLAIN,
    GOOD,
    UNKNOWN,
    DOUBTFUL,
    BAD
};

static const char *const grades[] = {"plain", "good", "unknown", "doubtful", "bad"};

struct judge {
    const struct ds_assessment *assessment;
    const json_t *report;
    json_t *findings;
    enum grade grade;
    size_t gravest; /* the first finding of that grade */
};

__attribute__((format(printf, 3, 4))) static void find(struct judge *judge, enum grade grade,
                                                       const char *format, ...)
{
    char text[2 * DS_TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    ds_text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    if (grade > judge->grade) {
        judge->grade = grade;
        judge->gravest = json_array_size(judge->findings);
    }
    json_array_append_new(judge->findings,
                          json_pack("{ss so}", "grade", grades[grade], "text", ds_json_text(text)));
}

static enum grade grade_of(double error)
{
    return error <= GOOD_ERROR ? GOOD : error <= BAD_ERROR ? DOUBTFUL : BAD;
}

static void judge_faults(struct judge *judge)
{
    const json_t *faults = json_object_get(judge->report, "faults");
    size_t count = json_array_size(faults);

    for (size_t i = 0; i < count && i < LISTED_FAULTS; i++)
        find(judge, BAD, "There was a fault at %s: %s.",
             ds_phrase_time(ds_member_number(json_array_get(faults, i), "time")).text,
             ds_member_text(json_array_get(faults, i), "reason"));
    if (count > LISTED_FAULTS)
        find(judge, BAD, "There were %zu faults in all.", count);
}

static void judge_fidelity(struct judge *judge)
{
    static const char *const verbs[] = {
        [GOOD] = "reproduces", [DOUBTFUL] = "roughly reproduces", [BAD] = "does not reproduce"};
    const struct ds_fidelity *fidelity = &judge->assessment->fidelity;
    const json_t *reference = json_object_get(judge->report, "reference");
    double error = ds_member_number(judge->report, "reference_error");
    enum grade grade = grade_of(error);

    if (isnan(error)) {
        find(judge, UNKNOWN, "There is no reference to judge the test by: %s.",
             fidelity->lack.message);
        return;
    }
    if (fidelity->faded_in_motion && grade != GOOD)
        find(judge, UNKNOWN,
             "%s differs from the reference by %s, but the rig may not be to blame. The test "
             "begins in "
             "motion while its link is still fading in, and the reference is joined throughout.",
             fidelity->signal.name, ds_phrase_percent(error).text);
    else
        find(judge, grade, "The test %s the coupled system: %s differs from the reference by %s.",
             verbs[grade], fidelity->signal.name, ds_phrase_percent(error).text);

    if (*fidelity->lack.message)
        find(judge, UNKNOWN, "The reference covers only %s of %s: %s.",
             ds_phrase_span(ds_member_number(reference, "duration")).text,
             ds_phrase_span(ds_member_number(judge->report, "judged")).text,
             fidelity->lack.message);
}

static void explain_link(struct judge *judge, const json_t *link, double added)
{
    const struct ds_fidelity *fidelity = &judge->assessment->fidelity;
    double tracking = ds_member_number(link, "tracking_error");
    double error = ds_member_number(judge->report, "reference_error");
    bool unfair = isnan(error) || fidelity->faded_in_motion;

    if (judge->assessment->delay_varies)
        find(judge, PLAIN,
             "The test varies a delay on purpose, which counts as error here. For the lag, choose "
             "a part with --from and --to.");
    else if (added > 0)
        find(judge, PLAIN, "The test adds a delay of %s on purpose, which counts as error here.",
             ds_phrase_delay(added).text);
    else if (fidelity->at_rest)
        find(judge, PLAIN, "Without excitation, that error may be nothing but the sensor's noise.");
    else if (fabs(ds_member_number(link, "delay")) > NOTABLE_LAG &&
             (unfair ? tracking : error) > GOOD_ERROR)
        find(judge, PLAIN, "'dsctl identify' measures the actuator, and fits a compensator to it.");
    else if (!unfair && tracking <= GOOD_ERROR && error > fmax(GOOD_ERROR, MAGNIFIED * tracking))
        find(judge, PLAIN,
             "So the rig tracked well. Either this motion magnifies small errors, or the specimen "
             "is not as the settings describe it.");
}

/* The tracking weighs only if there is no reference to go by. */
static void judge_link(struct judge *judge, const json_t *link, double added)
{
    double error = ds_member_number(link, "tracking_error");
    double delay = ds_member_number(link, "delay");
    bool weighs = isnan(ds_member_number(judge->report, "reference_error")) &&
                  !judge->assessment->fidelity.at_rest && added == 0 &&
                  !judge->assessment->delay_varies;
    const char *name = ds_member_text(link, "name");
    char lag[DS_TEXT_SIZE] = "";

    if (isnan(error)) {
        find(judge, PLAIN, "The tracking of link %s is unknown: %s.", name,
             ds_member_text(link, "reason"));
        return;
    }
    if (fabs(delay) < LEAST_LAG)
        ds_text_format(lag, sizeof lag, ", and has no lag");
    else if (isfinite(delay))
        ds_text_format(lag, sizeof lag, ", and %s by %s", delay < 0 ? "leads" : "lags",
                       ds_phrase_delay(fabs(delay)).text);
    find(judge, weighs && error > GOOD_ERROR ? grade_of(error) : PLAIN,
         "Link %s tracks the model with an error of %s%s.", name, ds_phrase_percent(error).text,
         lag);
    explain_link(judge, link, added);
}

static double swing(const struct ds_tally *tally)
{
    return (tally->max - tally->min) / 2;
}

/* Noise often rises twice in a row, but seldom three times, or steeply. */
static bool grows(const struct ds_tally *last)
{
    int rises = 0;

    while (rises < 3 && swing(last - rises) > GROWTH * swing(last - rises - 1) &&
           swing(last - rises - 1) > 0)
        rises++;
    return rises == 3 || (rises == 2 && swing(last) > STEEP_GROWTH * swing(last - 2));
}

static void judge_trend(struct judge *judge)
{
    const struct ds_assessment *assessment = judge->assessment;
    const struct ds_tally *last = &assessment->trend[DS_TREND_PARTS - 1];

    if (json_array_size(json_object_get(judge->report, "faults")) > 0 || !grows(last))
        return;

    const struct ds_signal *signal =
        &assessment->recording->info->signals[assessment->main.index[0]];

    /* As under a chirp that nears a resonance. */
    bool faithful = ds_member_number(judge->report, "reference_error") <= GOOD_ERROR &&
                    !*assessment->fidelity.lack.message;

    find(judge, faithful ? PLAIN : DOUBTFUL,
         "%s was still growing at the end%s: its amplitude rose from %s to %s in the last two "
         "fifths of the test.",
         signal->name, faithful ? ", as the reference does" : "",
         ds_phrase_quantity(swing(last - 2), signal->unit.text).text,
         ds_phrase_quantity(swing(last), signal->unit.text).text);
}

static struct ds_shown rows(uint64_t count)
{
    return ds_show_count((long long)count, "row");
}

static void judge_rows(struct judge *judge)
{
    const struct ds_row_counts *counts = &judge->assessment->counts;
    const struct ds_run_info *info = judge->assessment->recording->info;
    bool simulated = !ds_text_equal(ds_member_text(info->metadata, "backend"), "comedi");

    if (counts->saturated)
        find(judge, DOUBTFUL, "An input was saturated in %s.", rows(counts->saturated).text);
    if (counts->limited)
        find(judge, DOUBTFUL, "An output was held back by its range or slew limit in %s.",
             rows(counts->limited).text);
    if (counts->clamped)
        find(judge, DOUBTFUL, "The feedback's cubic term was at its clamp in %s.",
             rows(counts->clamped).text);
    if (counts->gaps)
        find(judge, DOUBTFUL, "The recording has %s, and lacks %s in all.",
             ds_show_count((long long)counts->gaps, "gap").text,
             ds_phrase_span((double)counts->lost / info->rate).text);
    if (counts->late)
        find(judge, simulated ? PLAIN : DOUBTFUL, "The loop was late in %s%s.",
             rows(counts->late).text, simulated ? ", which does not affect a simulated rig" : "");
}

static void judge_recording(struct judge *judge)
{
    const struct ds_assessment *assessment = judge->assessment;
    const struct ds_playback *recording = assessment->recording;
    const struct ds_run_info *info = recording->info;
    size_t changes = 0;

    for (size_t i = 0; i < json_array_size(recording->events); i++) {
        const json_t *event = json_array_get(recording->events, i);

        changes += ds_event_changes(event) && ds_event_tick(event) > assessment->first_judged &&
                   ds_event_tick(event) <= recording->to;
    }
    if (ds_playback_lacks_events(recording, recording->to))
        find(judge, DOUBTFUL, "Some events were lost, so the settings may have changed unseen.");
    if (changes && assessment->counts.judged)
        find(judge, PLAIN, "Settings changed %s during the test, and these figures span them all.",
             changes == 1 ? "once" : ds_show_count((long long)changes, "time").text);
    if (info->decimation > 1)
        find(judge, PLAIN,
             "The run keeps one row in %d, so peaks are rounded and nothing above %s shows.",
             info->decimation, ds_phrase_quantity(0.4 * info->rate / info->decimation, "Hz").text);

    if (info->state == DS_RUN_RECORDING)
        find(judge, PLAIN, "The run is still being recorded.");
    else if (info->state == DS_RUN_FAILED)
        find(judge, DOUBTFUL, "The recording ended early: %s.",
             ds_member_text(info->metadata, "error"));
    else if (info->state == DS_RUN_CUT_OFF)
        find(judge, DOUBTFUL, "The recording was cut off, so the end of the test may be missing.");
}

static void judge_test(struct judge *judge)
{
    const struct ds_assessment *assessment = judge->assessment;
    const struct ds_run_info *info = assessment->recording->info;
    const json_t *links = json_object_get(judge->report, "links");
    bool ideal = ds_text_equal(ds_member_text(info->metadata, "backend"), "reference");
    double running = (double)assessment->counts.running * info->decimation / info->rate;

    if (assessment->recording->rows == 0)
        find(judge, UNKNOWN, "The run has no rows%s.",
             info->state == DS_RUN_RECORDING ? " yet" : "");
    else if (assessment->counts.running == 0)
        find(judge, UNKNOWN, "No test ran in these rows.");
    else if (!assessment->test)
        find(judge, UNKNOWN, "The test cannot be judged: %s.", assessment->test_lack.message);
    else if (ideal)
        find(judge, GOOD, "This run is itself the coupled reference, with no rig in it.");
    else if (assessment->link_count > 0)
        judge_fidelity(judge);
    else if (judge->grade != BAD)
        find(judge, GOOD, "The test ran for %s without a fault.", ds_phrase_span(running).text);

    for (size_t i = 0; assessment->counts.judged && !ideal && i < assessment->link_count; i++)
        judge_link(judge, json_array_get(links, i), assessment->test->delays[i].added);
}

void ds_verdict_add(json_t *report, const struct ds_assessment *assessment)
{
    struct judge judge = {assessment, report, json_array(), PLAIN, 0};

    judge_faults(&judge);
    judge_test(&judge);
    judge_trend(&judge);
    judge_rows(&judge);
    judge_recording(&judge);

    const char *first = ds_member_text(json_array_get(judge.findings, 0), "text");
    const char *gravest = ds_member_text(json_array_get(judge.findings, judge.gravest), "text");

    json_object_set_new(report, "grade", json_string(grades[judge.grade]));
    json_object_set_new(report, "verdict",
                        judge.gravest ? json_sprintf("%s %s", first, gravest) : json_string(first));
    json_array_remove(judge.findings, judge.gravest);
    if (judge.gravest)
        json_array_remove(judge.findings, 0);
    json_object_set_new(report, "findings", judge.findings);
}
