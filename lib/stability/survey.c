#include "stability/survey.h"

#include <math.h>
#include <string.h>

#define LONGEST_CELL 0.26    /* of a mover's range */
#define SHORTEST_CELL 0.02   /* for a dip in the margin */
#define SHORTEST_TURN 0.0005 /* for a long delay's turning */
#define LONGEST_CHORD 0.04   /* that stands for a curve */
#define MAX_TURN 1.0         /* rad, over a cell */
#define COARSE_TURN 3.0
#define MAX_GROWING 4 /* with more on both sides, a cell holds no stable window */
#define SAFETY 1.5    /* on the margin's steepest slope nearby */

static struct ds_line chord(const struct ds_survey *survey, double from, double to)
{
    struct ds_line line = {.subject = survey->subject, .count = survey->course->count};

    ds_course_values(survey->course, from, line.origin);
    ds_course_values(survey->course, to, line.direction);
    for (size_t i = 0; i < line.count; i++) {
        line.names[i] = survey->course->movers[i].name;
        line.direction[i] -= line.origin[i];
    }
    return line;
}

bool ds_survey_judge(const struct ds_survey *survey, double part, struct ds_place *place)
{
    struct ds_line line = chord(survey, part, part);

    if (*survey->cancelled)
        return DS_FAIL(survey->error, "the check was cancelled");
    return ds_line_judge(&line, part, place, survey->error) && place->valid;
}

static double margin_slope(const struct ds_place *a, const struct ds_place *b)
{
    if (a->verdict.growing == DS_ENDLESS || b->verdict.growing == DS_ENDLESS)
        return 0;
    return (a->verdict.growing == b->verdict.growing ? fabs(b->verdict.margin - a->verdict.margin)
                                                     : b->verdict.margin + a->verdict.margin) /
           (b->t - a->t);
}

/* The winding also jumps where a resonance's gain passes 1, so take only what a delay can add. */
static double turn(const struct ds_survey *survey, const struct ds_place *a,
                   const struct ds_place *b)
{
    struct ds_line line = chord(survey, a->t, b->t);
    double share = 0;

    for (size_t i = 0; i < line.count; i++) {
        double longer = line.origin[i] + fmax(line.direction[i], 0);

        if (strstr(line.names[i], "delay") && longer > 0)
            share = fmax(share, fabs(line.direction[i]) / longer);
    }
    return fmin(fabs(a->verdict.winding - b->verdict.winding),
                share * fmax(a->verdict.winding, b->verdict.winding));
}

/* `slope` is the margin's steepest nearby, and `length` the cell's. */
static bool needs_halving(const struct ds_survey *survey, const struct ds_place *a,
                          const struct ds_place *b, double slope, double length)
{
    const struct ds_verdict *first = &a->verdict;
    const struct ds_verdict *last = &b->verdict;

    if (length > LONGEST_CELL && !survey->coarse)
        return true;
    if (first->growing > MAX_GROWING && last->growing > MAX_GROWING)
        return false;
    if (length > SHORTEST_TURN && turn(survey, a, b) > (survey->coarse ? COARSE_TURN : MAX_TURN))
        return true;
    if (first->stable != last->stable)
        return survey->course->count > 1 && length > LONGEST_CHORD;
    return length > SHORTEST_CELL &&
           (first->growing != last->growing ||
            first->margin + last->margin < SAFETY * slope * (b->t - a->t));
}

static bool search(const struct ds_survey *survey, const struct ds_place *a,
                   const struct ds_place *b, double slope, struct ds_change_of_stability *change)
{
    struct ds_place middle;

    if (!needs_halving(survey, a, b, slope, (b->t - a->t) * ds_course_length(survey->course))) {
        *change = (struct ds_change_of_stability){a->verdict.stable != b->verdict.stable, *a, *b};
        return true;
    }
    if (!ds_survey_judge(survey, (a->t + b->t) / 2, &middle))
        return false;

    slope = fmax(margin_slope(a, &middle), margin_slope(&middle, b));
    return search(survey, a, &middle, slope, change) &&
           (change->found || search(survey, &middle, b, slope, change));
}

bool ds_survey_find(const struct ds_survey *survey, struct ds_place from, struct ds_place to,
                    struct ds_change_of_stability *change)
{
    return search(survey, &from, &to, margin_slope(&from, &to), change);
}

bool ds_survey_locate(const struct ds_survey *survey, const struct ds_change_of_stability *change,
                      size_t *mover, struct ds_crossing *crossing)
{
    struct ds_line line = chord(survey, change->before.t, change->after.t);
    struct ds_place ends[] = {change->before, change->after};
    double most = 0;

    *mover = 0;
    for (size_t i = 0; i < line.count; i++) {
        double moved = fabs(line.direction[i]) / ds_mover_range(&survey->course->movers[i]);

        *mover = moved > most ? i : *mover;
        most = fmax(most, moved);
    }

    double origin = line.origin[*mover];
    double span = line.direction[*mover];

    if (*survey->cancelled || span == 0)
        return DS_FAIL(survey->error, "the crossing was not located");

    ends[0].t = origin;
    ends[1].t = origin + span;
    for (size_t i = 0; i < line.count; i++) {
        line.direction[i] /= span;
        line.origin[i] -= origin * line.direction[i];
    }
    return ds_line_locate(&line, ends[0], ends[1], crossing, survey->error);
}
