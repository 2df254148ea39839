/*
 * tick FILE: the cost of the arm's whole tick, against a hand-written loop of the same equations.
 * The two take turns in short rounds, and must move alike. Prints rows for run.sh.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/denormals.h"
#include "engine/engine.h"
#include "setup/test.h"
#include "tests/bench/race.h"

#define TICKS 5000 /* a round */
#define TARGET 3
#define SAME_MOTION 1e-9 /* m, of a swing of 0.5 m */
#define PAST 128         /* a power of two */

/* The arm in the paper's scaling, with a delay of whole ticks. */
struct arm {
    double r, gamma, chi, mu, kappa, kappa_nl, h;
    unsigned delay, tick;
    double y[4]; /* x1, x2, v1, v2 */
    double a1[PAST];
};

static inline double law(const struct arm *arm, double a)
{
    return arm->kappa * a + arm->kappa_nl * a * a * a;
}

static inline void rates(const struct arm *arm, const double *y, double u, double *rate)
{
    double d = y[1] - y[0];
    double joint = 2 * arm->chi * arm->gamma * (y[3] - y[2]) + arm->gamma * arm->gamma * d +
                   arm->mu * d * d * d;

    rate[0] = y[2];
    rate[1] = y[3];
    rate[2] = u - y[0] + arm->r * joint;
    rate[3] = -joint;
}

static inline void step_by_hand(struct arm *arm)
{
    unsigned then = arm->tick - arm->delay;
    double start = arm->a1[then % PAST];
    double end = arm->a1[(then + 1) % PAST];
    double middle =
        (9 * (start + end) - arm->a1[(then - 1) % PAST] - arm->a1[(then + 2) % PAST]) / 16;
    double k1[4], k2[4], k3[4], k4[4], y[4];

    rates(arm, arm->y, law(arm, start), k1);
    for (size_t i = 0; i < 4; i++)
        y[i] = arm->y[i] + arm->h / 2 * k1[i];
    rates(arm, y, law(arm, middle), k2);
    for (size_t i = 0; i < 4; i++)
        y[i] = arm->y[i] + arm->h / 2 * k2[i];
    rates(arm, y, law(arm, middle), k3);
    for (size_t i = 0; i < 4; i++)
        y[i] = arm->y[i] + arm->h * k3[i];
    rates(arm, y, law(arm, end), k4);
    for (size_t i = 0; i < 4; i++)
        arm->y[i] += arm->h / 6 * (k1[i] + 2 * (k2[i] + k3[i]) + k4[i]);
    arm->a1[arm->tick++ % PAST] = k1[2];
}

static void run_by_hand(void *context, int ticks)
{
    for (int i = 0; i < ticks; i++)
        step_by_hand(context);
}

struct loop {
    struct ds_engine *engine;
    struct ds_rows *rows;
};

static void run_engine(void *context, int ticks)
{
    struct loop *loop = context;

    for (int i = 0; i < ticks; i++)
        ds_rows_publish(loop->rows, ds_engine_tick(loop->engine), ds_engine_row(loop->engine));
}

static bool compare(struct ds_engine *engine, struct ds_rows *rows)
{
    struct arm arm = {1, 1, 0.05, 1, 0.4, -0.01, 1e-3, .delay = 100, .y = {0.5}};
    struct runner ours = {run_engine, &(struct loop){engine, rows}};
    struct runner theirs = {run_by_hand, &arm};

    ds_denormals_flush();
    ds_engine_start_placed(engine);

    struct result cold = race_cold(ours, theirs);

    run_engine(ours.context, TICKS);
    run_by_hand(&arm, TICKS);

    double x1 = ds_engine_model(engine)->y[0];

    if (!(fabs(x1 - arm.y[0]) <= SAME_MOTION)) {
        fprintf(stderr, "x1 is %.12g in the engine, but %.12g by hand\n", x1, arm.y[0]);
        return false;
    }
    race_print("the arm's tick", race(ours, theirs, TICKS, RACE_ROUNDS), "by hand", TARGET);
    race_print("  with cold caches", cold, "by hand", 0);
    return true;
}

int main(int argc, char **argv)
{
    static const struct ds_change changes[] = {
        {"kappa1", "0.4"}, {"kappa_nl1", "-0.01"}, {"model.initial.x1", "0.5"}};
    struct ds_test_options options = {changes, DS_COUNT(changes), .simulated = true};
    struct ds_problems problems = {0};
    struct ds_error error;
    struct ds_test *test = argc == 2 ? ds_test_read(argv[1], &options, &problems) : NULL;
    struct ds_daq *daq = test ? test->backend->open(&test->request, &error) : NULL;

    if (!daq) {
        fputs("usage: tick conf/arm.yaml\n", stderr);
        return EXIT_FAILURE;
    }

    struct ds_engine *engine = ds_engine_create(&test->plan, daq, 0);
    struct ds_rows *rows = ds_rows_create((size_t)(test->log.buffer * test->loop.rate),
                                          ds_plan_signal_count(&test->plan), 0);
    bool done = engine && rows && compare(engine, rows);

    ds_rows_destroy(rows);
    ds_engine_destroy(engine);
    daq->ops->close(daq);
    ds_test_destroy(test);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
