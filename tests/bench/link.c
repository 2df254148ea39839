/*
 * link FILE: the cost of the flexible link's step, against a hand-written loop of the same
 * equations whose size the compiler knows. The two take turns in short rounds, from rest under the
 * same torque, and must move alike. Prints rows for run.sh.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/denormals.h"
#include "base/linalg.h"
#include "model/beam_matrices.h"
#include "setup/test.h"
#include "tests/bench/race.h"

#define TICKS 2000 /* a round */
#define TARGET 2
#define SAME_MOTION 1e-9
#define INLINE static inline __attribute__((always_inline))

struct by_hand {
    double g, b_m, kappa_e, h;
    double schur; /* I_t - M_rf . M_rf */
    struct ds_beam_matrices matrices;
    struct ds_beam_matrix C_rr;
};

struct state {
    double theta, omega, dissipated, work;
    ds_beam_vector q, v;
};

struct course {
    const struct ds_body *body;
    struct by_hand link;
    double torque[2 * TICKS + 1]; /* every half step */
};

INLINE void multiply(size_t n, const struct ds_beam_matrix *matrix, const double *q,
                     double *restrict product)
{
    for (size_t i = 0; i < n; i++)
        product[i] = matrix->at[0][i] * q[0];
    for (size_t j = 1; j < n; j++) {
#pragma GCC unroll 12
        for (size_t i = 0; i < n; i++)
            product[i] += matrix->at[j][i] * q[j];
    }
}

INLINE void rates(size_t n, const struct by_hand *link, const struct state *y, double torque,
                  struct state *restrict rate)
{
    const struct ds_beam_matrices *m = &link->matrices;
    double hub = torque - link->b_m * y->omega;
    double inertia = link->schur;
    double v_C_q = 0;
    double v_K_v = 0;
    ds_beam_vector C_q, G_q, r;

    multiply(n, &link->C_rr, y->q, C_q);
    for (size_t i = 0; i < n; i++) {
        inertia += y->q[i] * C_q[i];
        v_C_q += y->v[i] * C_q[i];
        v_K_v += y->v[i] * m->K[i] * y->v[i];
        r[i] = y->omega * y->omega * C_q[i] - m->K[i] * (y->q[i] + link->kappa_e * y->v[i]);
    }
    if (link->g != 0) {
        double across = link->g * sin(y->theta);
        double along = link->g * cos(y->theta);

        multiply(n, &m->G_ff, y->q, G_q);
        hub -= across * m->G_rr;
        for (size_t i = 0; i < n; i++) {
            hub -= y->q[i] * (along * m->G_rf[i] - across / 2 * G_q[i]);
            r[i] -= along * G_q[i] + across * m->G_rf[i];
        }
    }

    rate->theta = y->omega;
    rate->omega = (hub - 2 * y->omega * v_C_q - ds_dot(n, m->M_rf, r)) / inertia;
    rate->dissipated = link->b_m * y->omega * y->omega + link->kappa_e * v_K_v;
    rate->work = torque * y->omega;
    for (size_t i = 0; i < n; i++) {
        rate->q[i] = y->v[i];
        rate->v[i] = r[i] - m->M_rf[i] * rate->omega;
    }
}

INLINE void add(size_t n, const struct state *y, double h, const struct state *rate,
                struct state *sum)
{
    sum->theta = y->theta + h * rate->theta;
    sum->omega = y->omega + h * rate->omega;
    sum->dissipated = y->dissipated + h * rate->dissipated;
    sum->work = y->work + h * rate->work;
    for (size_t i = 0; i < n; i++) {
        sum->q[i] = y->q[i] + h * rate->q[i];
        sum->v[i] = y->v[i] + h * rate->v[i];
    }
}

INLINE struct state run_by_hand(size_t n, const struct course *course)
{
    const struct by_hand *link = &course->link;
    double h = link->h;
    struct state y = {0};
    struct state stage, k1, k2, k3, k4;

    for (size_t tick = 0; tick < TICKS; tick++) {
        const double *torque = &course->torque[2 * tick];

        rates(n, link, &y, torque[0], &k1);
        add(n, &y, h / 2, &k1, &stage);
        rates(n, link, &stage, torque[1], &k2);
        add(n, &y, h / 2, &k2, &stage);
        rates(n, link, &stage, torque[1], &k3);
        add(n, &y, h, &k3, &stage);
        rates(n, link, &stage, torque[2], &k4);
        add(n, &k1, 1, &k4, &k1);
        add(n, &k2, 1, &k3, &k2);
        add(n, &k1, 2, &k2, &k1);
        add(n, &y, h / 6, &k1, &y);
    }
    return y;
}

static struct state run_body(const struct course *course)
{
    const struct ds_body *body = course->body;
    struct ds_body_state state = {0};
    struct ds_drive drive = {0};

    for (size_t tick = 0; tick < TICKS; tick++) {
        double t = (double)tick * body->period;

        for (size_t point = 0; point < DS_STEP_POINTS; point++)
            drive.loads[point][0] = course->torque[2 * tick + point];
        if (!ds_body_evaluate(body, &state, t, drive.loads[DS_START], NULL) ||
            !ds_body_advance(body, &state, t, &drive))
            return (struct state){.theta = NAN};
    }

    struct ds_motion motion = ds_body_motion(body, &state, 0);
    struct state y = {motion.q[0], motion.v[0], motion.z[0], .work = motion.work};

    for (size_t i = 1; i < body->structure->size; i++) {
        y.q[i - 1] = motion.q[i];
        y.v[i - 1] = motion.v[i];
    }
    return y;
}

static double distance(const struct state *a, const struct state *b)
{
    double sum = fabs(a->theta - b->theta) + fabs(a->omega - b->omega) +
                 fabs(a->dissipated - b->dissipated) + fabs(a->work - b->work);

    for (size_t i = 0; i < DS_BEAM_MAX_MODES; i++)
        sum += fabs(a->q[i] - b->q[i]) + fabs(a->v[i] - b->v[i]);
    return sum;
}

static double value_of(const struct ds_test *test, const char *name)
{
    return ds_catalog_find(&test->catalog, name)->number;
}

static bool prepare(const struct ds_test *test, size_t n, struct course *course)
{
    struct by_hand *link = &course->link;
    const struct ds_beam_matrices *m = &link->matrices;
    struct ds_beam beam = {value_of(test, "model.I_m"),
                           value_of(test, "model.l"),
                           value_of(test, "model.mass_per_length"),
                           value_of(test, "model.EI"),
                           value_of(test, "model.m_p"),
                           value_of(test, "model.I_p"),
                           value_of(test, "model.r_p")};
    struct ds_error error;

    course->body = test->plan.model.body;
    *link = (struct by_hand){value_of(test, "model.g"), value_of(test, "model.b_m"),
                             value_of(test, "model.kappa_e"), .h = test->plan.period};
    if (!ds_beam_find_matrices(&beam, DS_BEAM_ROTATING, n, &link->matrices, &error))
        return false;

    link->schur = m->I_t - ds_dot(n, m->M_rf, m->M_rf);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++)
            link->C_rr.at[i][j] = m->C_1.at[i][j] - m->C_s.at[i][j];
    }
    for (size_t i = 0; i < DS_COUNT(course->torque); i++)
        course->torque[i] = 4 * sin(M_PI * (double)i / TICKS);
    return true;
}

/* Each run begins at rest, and takes all the ticks. */
struct lap {
    const struct course *course;
    size_t n;
    struct state end;
};

static void lap_by_body(void *context, int ticks)
{
    struct lap *lap = context;

    (void)ticks;
    lap->end = run_body(lap->course);
}

static void lap_by_hand(void *context, int ticks)
{
    struct lap *lap = context;

    (void)ticks;
    lap->end = lap->n == 8 ? run_by_hand(8, lap->course) : run_by_hand(12, lap->course);
}

static bool compare(const struct course *course, size_t n)
{
    struct lap by_body = {course, .n = n};
    struct lap by_hand = by_body;
    struct result result = race((struct runner){lap_by_body, &by_body},
                                (struct runner){lap_by_hand, &by_hand}, TICKS, RACE_ROUNDS);
    double apart = distance(&by_body.end, &by_hand.end);
    char what[DS_TEXT_SIZE];

    if (!(apart <= SAME_MOTION)) {
        fprintf(stderr, "with %zu modes the two states end %g apart\n", n, apart);
        return false;
    }
    ds_text_format(what, sizeof what, "link, %zu modes, %s", n,
                   course->link.g != 0 ? "hanging" : "level");
    race_print(what, result, "by hand", TARGET);
    return true;
}

/* The damping is light enough for one step a tick, which is all that the loop by hand takes. */
static bool measure(const char *file, size_t n, const char *gravity)
{
    struct ds_number modes = ds_number((double)n);
    const struct ds_change changes[] = {{"model.modes", modes.text},
                                        {"model.g", gravity},
                                        {"model.b_m", "0.05"},
                                        {"model.kappa_e", "0.0005"}};
    struct ds_test_options options = {changes, DS_COUNT(changes), .simulated = true};
    struct ds_problems problems = {0};
    struct ds_test *test = ds_test_read(file, &options, &problems);
    struct course course;

    if (!test) {
        fputs("usage: link conf/link.yaml\n", stderr);
        return false;
    }

    bool done = prepare(test, n, &course) && compare(&course, n);

    ds_test_destroy(test);
    return done;
}

int main(int argc, char **argv)
{
    const char *file = argc == 2 ? argv[1] : "";

    ds_denormals_flush();

    bool done = measure(file, 8, "0") && measure(file, 12, "0") && measure(file, 8, "9.81") &&
                measure(file, 12, "9.81");

    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
