/*
 * modal [OPENSEES chain.tcl]: the step of a chain of 1000 storeys with every mode kept, against
 * bare loops over the same numbers and against OpenSees. Each baseline must move as dynsub does.
 * Prints rows for run.sh.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/denormals.h"
#include "engine/engine.h"
#include "model/assembly.h"
#include "model/exact.h"
#include "tests/bench/bare.h"
#include "tests/bench/race.h"

#define COPIES 10
#define STEPS 200 /* a round */
#define PEER_ROUNDS 5

static void expect_alike(const char *what, double ours, double theirs, double tolerance)
{
    if (fabs(ours - theirs) <= tolerance * fabs(ours))
        return;

    fprintf(stderr, "the roof is at %.9g, but at %.9g in %s\n", ours, theirs, what);
    give_up("the two do not compute the same");
}

/* dynsub's step. The roof is the last coordinate but for the ground's, which is the last port. */
struct stepper {
    const struct ds_body *body;
    struct ds_body_state state;
    long step;
    double (*ground)(long step);
};

static struct stepper *begin(const struct ds_body *body, double (*ground)(long))
{
    struct stepper *stepper = allocate(sizeof *stepper);
    const double rest[DS_MAX_COORDINATES] = {0};

    *stepper =
        (struct stepper){body, {.room = allocate(body->room * sizeof(double))}, .ground = ground};
    ds_body_place(body, &stepper->state, rest, rest);
    return stepper;
}

static void end(struct stepper *stepper)
{
    free(stepper->state.room);
    free(stepper);
}

static double roof_of(const struct stepper *stepper)
{
    return stepper->state.y[stepper->body->structure->size - 2];
}

static void run_body(void *context, int steps)
{
    struct stepper *stepper = context;
    const struct ds_body *body = stepper->body;
    struct ds_drive drive = {0};

    for (int i = 0; i < steps; i++, stepper->step++) {
        double t = (double)stepper->step * PERIOD;

        for (size_t point = 0; point < DS_STEP_POINTS; point++)
            drive.loads[point][body->structure->port_count - 1] = stepper->ground(stepper->step);
        if (!ds_body_evaluate(body, &stepper->state, t, drive.loads[DS_START], NULL) ||
            !ds_body_advance(body, &stepper->state, t, &drive))
            give_up("the step fails");
    }
}

static void race_bare(const struct ds_body *body)
{
    struct stepper *stepper = begin(body, shaking);
    struct bare *bare = make_bare(body->structure, true);
    struct runner ours = {run_body, stepper};
    struct runner theirs = {run_bare, bare};
    char what[DS_TEXT_SIZE];

    ds_text_format(what, sizeof what, "a step of 1000 modes (%s)", ds_passes_choose()->name);
    race_print(what, race(ours, theirs, STEPS, RACE_ROUNDS), "bare", 1.5);
    race_print("  with cold caches", race_cold(ours, theirs), "bare", 0);
    expect_alike("the bare loop", roof_of(stepper), bare->roof, 1e-8);
    free(bare);
    end(stepper);
}

static void race_elements(const struct ds_body *body, const struct ds_body *unbraced)
{
    struct stepper *stepper = begin(body, shaking);
    struct stepper *without = begin(unbraced, shaking);
    struct bare *bare = make_bare(body->structure, false);
    struct runner ours = {run_body, stepper};
    struct runner theirs = {run_one_pass, bare};

    race_print("1000 modes and 50 elements", race(ours, theirs, STEPS / 10, RACE_ROUNDS),
               "in one pass", 1.5);
    race_print("  with cold caches", race_cold(ours, theirs), "in one pass", 0);

    /* The two must agree on what the elements do, not only on the whole motion. */
    run_body(without, (int)stepper->step);
    expect_alike("one pass, less the unbraced chain", roof_of(stepper) - roof_of(without),
                 bare->roof - roof_of(without), 0.05);
    free(bare);
    end(without);
    end(stepper);
}

static double still(long step)
{
    (void)step;
    return 0;
}

/* Each round begins just above the denormal numbers, and the higher modes decay through them. */
static void run_decayed(void *context, int steps)
{
    struct stepper *stepper = context;

    for (size_t i = 0; i < stepper->body->memory; i++)
        stepper->state.room[i] = 1e-307;
    run_body(stepper, steps);
}

static void race_decayed(const struct ds_body *body)
{
    struct stepper *decayed = begin(body, still);
    struct stepper *moving = begin(body, shaking);

    race_print("  decayed",
               race((struct runner){run_decayed, decayed}, (struct runner){run_body, moving}, STEPS,
                    RACE_ROUNDS),
               "moving", 1.1);
    end(decayed);
    end(moving);
}

struct ticker {
    struct ds_engine *engine;
    struct ds_rows *rows;
};

static void run_ticks(void *context, int steps)
{
    struct ticker *ticker = context;

    for (int i = 0; i < steps; i++)
        ds_rows_publish(ticker->rows, ds_engine_tick(ticker->engine),
                        ds_engine_row(ticker->engine));
}

static void race_tick(const struct ds_test *test)
{
    struct ds_error error;
    struct ds_daq *daq = test->backend->open(&test->request, &error);
    struct ticker ticker = {daq ? ds_engine_create(&test->plan, daq, 0) : NULL,
                            ds_rows_create(STEPS, ds_plan_signal_count(&test->plan), 0)};
    struct stepper *stepper = begin(test->plan.model.body, shaking);

    if (!ticker.engine || !ticker.rows)
        give_up("out of memory");

    ds_engine_start_placed(ticker.engine);
    race_print("  its whole tick, under a sine",
               race((struct runner){run_ticks, &ticker}, (struct runner){run_body, stepper}, STEPS,
                    RACE_ROUNDS),
               "the step", 0);
    end(stepper);
    ds_rows_destroy(ticker.rows);
    ds_engine_destroy(ticker.engine);
    daq->ops->close(daq);
}

/* Takes the next arrays of a wide reduction, and fills them with copies of a narrow one's. */
static double *repeat(double **next, const double *narrow, size_t arrays, double factor)
{
    double *wide = *next;

    for (size_t i = 0; i < arrays * COPIES * MODES; i++)
        wide[i] = factor * narrow[i / ((size_t)COPIES * MODES) * MODES + i % MODES];
    *next += arrays * COPIES * MODES;
    return wide;
}

/* No file holds so many rows. So every mode is there ten times, with a tenth of its part. */
static struct ds_reduction *widen(const struct ds_reduction *narrow)
{
    size_t vectors = 2 * narrow->size;
    struct ds_reduction *wide =
        allocate(sizeof *wide + (4 + 4 * vectors) * COPIES * MODES * sizeof(double));
    double *next = wide->values;

    *wide = *narrow;
    wide->modes = wide->blocks = wide->stride = (size_t)COPIES * MODES;
    wide->A = repeat(&next, narrow->A, 4, 1);
    wide->out = repeat(&next, narrow->out, vectors, 1 / sqrt(COPIES));
    wide->in = repeat(&next, narrow->in, vectors, 1 / sqrt(COPIES));
    wide->from_q = repeat(&next, narrow->from_q, vectors, 1);
    wide->from_v = repeat(&next, narrow->from_v, vectors, 1);
    return wide;
}

static void race_wide(const struct ds_body *narrow)
{
    static const bool rotations[MODES];
    static struct ds_linear_part part = {.rows = {2, {MODES - 1, MODES}}};
    static struct ds_assembly assembly = {
        &part, {1, {MODES - 1}}, {1, {MODES - 1}}, rotations, .grounded = true};
    struct ds_error error;

    part.reduction = widen(narrow->structure->reduction);

    struct ds_structure *structure = ds_assemble(&assembly, &error);
    struct ds_body *body =
        structure ? ds_body_create(structure, (struct ds_port_list){0}, PERIOD, 1, &error) : NULL;

    if (!body)
        give_up(error.message);

    struct stepper *wide = begin(body, shaking);
    struct stepper *stepper = begin(narrow, shaking);
    struct runner ours = {run_body, wide};
    struct runner theirs = {run_body, stepper};

    race_print("a step of 10,000 modes", race(ours, theirs, STEPS / 2, RACE_ROUNDS), "for 1000",
               20);
    race_print("  with cold caches", race_cold(ours, theirs), "for 1000", 0);
    expect_alike("the wide model", roof_of(stepper), roof_of(wide), 1e-8);
    end(stepper);
    end(wide);
    ds_body_destroy(body);
    free(part.reduction);
}

static double steady(long step)
{
    (void)step;
    return 1;
}

/* OpenSees times its own steps. Gives ns for each, and the roof after them. */
static double run_peer(double *roof)
{
    char command[DS_TEXT_SIZE];
    char line[DS_TEXT_SIZE];
    double ns = NAN;

    ds_text_format(command, sizeof command, "\"$OPENSEES\" \"$CHAIN\" %d %g %g %g %g %g %d 2>&1",
                   MODES, MASS, STOREY, BY_MASS, BY_STOREY, PERIOD, 2 * STEPS);

    FILE *output = popen(command, "r");

    while (output && fgets(line, sizeof line, output)) {
        char *rest = line + strlen("result");

        if (ds_text_starts(line, "result")) {
            ns = strtod(rest, &rest);
            *roof = strtod(rest, NULL);
        }
    }
    if (!output || pclose(output) != 0 || isnan(ns))
        give_up("OpenSees gives no result");
    return ns;
}

static void race_peer(const struct ds_body *body, const char *program, const char *script)
{
    double ours[PEER_ROUNDS], theirs[PEER_ROUNDS], ratios[PEER_ROUNDS];

    setenv("OPENSEES", program, 1);
    setenv("CHAIN", script, 1);
    for (int i = 0; i < PEER_ROUNDS; i++) {
        struct stepper *stepper = begin(body, steady);
        struct runner runner = {run_body, stepper};
        double roof = NAN;

        theirs[i] = run_peer(&roof);
        run_body(stepper, 2 * STEPS);
        expect_alike("OpenSees", roof_of(stepper), roof, 0.005);
        ours[i] = race(runner, runner, STEPS, RACE_ROUNDS / 10).ours;
        ratios[i] = theirs[i] / ours[i];
        end(stepper);
    }

    double ratio = race_median(ratios, PEER_ROUNDS);

    printf("  against OpenSees\t%.3g us\t%.3g us\t%.0f times as fast\tat least 200\t%s\n",
           race_median(ours, PEER_ROUNDS) / 1000, race_median(theirs, PEER_ROUNDS) / 1000, ratio,
           ratio >= 200 ? "met" : "MISSED");
}

int main(int argc, char **argv)
{
    struct ds_test *plain = read_chain(0);
    struct ds_test *braced = read_chain(BRACED);
    const struct ds_body *body = plain->plan.model.body;

    ds_denormals_flush();
    race_bare(body);
    race_decayed(body);
    race_tick(plain);
    if (argc == 3 && *argv[1])
        race_peer(body, argv[1], argv[2]);
    else
        puts("  against OpenSees\t\tset OPENSEES to its path\t\tat least 200\tnot measured");
    race_wide(body);
    race_elements(braced->plan.model.body, body);

    ds_test_destroy(plain);
    ds_test_destroy(braced);
    return EXIT_SUCCESS;
}
