/* The quick step of a structure of springs, against the general one and against theory. */
#include "model/body.h"
#include "model/join.h"
#include "model/joint.h"
#include "model/oscillator.h"
#include "tests/support/check.h"

#define STEP 1e-3
#define STEPS 2000

static const struct ds_oscillator inner = {.M = 2, .C = 0.7, .K = 90};
static const struct ds_joint outer = {.m = 0.6, .c = 0.3, .k = 40, .k3 = 2500};

static struct ds_structure *oscillator(void)
{
    struct ds_error error;

    return ds_oscillator_create(inner, &error);
}

static struct ds_structure *with_joint(struct ds_structure *first, size_t port, size_t joint_port)
{
    struct ds_error error;

    return ds_join(first, port, ds_joint_create(outer, &error), joint_port, &error);
}

/* Two sub-steps a tick take the general way, so both ways can make steps of the same length. */
static struct ds_body_state swing(struct ds_structure *structure, int substeps)
{
    struct ds_error error;
    struct ds_body *body =
        ds_body_create(structure, (struct ds_port_list){0}, substeps * STEP, substeps, &error);
    struct ds_body_state state = {0};
    struct ds_drive drive = {0};

    require(body && body->substeps == substeps);
    ds_body_place(body, &state, (double[]){0.1, -0.05}, (double[]){0.2, 0.3});
    for (int i = 0; i < STEPS; i += substeps) {
        for (size_t point = 0; point < DS_STEP_POINTS; point++) {
            double t = (i + substeps * (double)point / 2) * STEP;

            drive.loads[point][0] = 3 - t * t;
            drive.loads[point][1] = structure->port_count > 1 ? 2 * t : 0;
        }
        require(ds_body_evaluate(body, &state, i * STEP, drive.loads[DS_START], NULL));
        require(ds_body_advance(body, &state, i * STEP, &drive));
    }
    ds_body_destroy(body);
    return state;
}

static void assert_same_swing(struct ds_structure *quick, struct ds_structure *general)
{
    size_t size = 2 * quick->size + 1;
    struct ds_body_state got = swing(quick, 1);
    struct ds_body_state expected = swing(general, 2);

    for (size_t i = 0; i < size; i++) {
        assert_true(fabs(expected.y[i]) > 1e-4);
        assert_near(got.y[i], expected.y[i], 1e-12);
    }
}

SCENARIO(the_quick_step_gives_the_general_ones_motion_and_work)
{
    assert_same_swing(oscillator(), oscillator());
    assert_same_swing(with_joint(oscillator(), 0, 0), with_joint(oscillator(), 0, 0));
}

static double pull(double d, double speed)
{
    return outer.c * speed + outer.k * d + outer.k3 * d * d * d;
}

static const double q[] = {0.1, -0.05, 0.02}, v[] = {0.2, 0.3, -0.4};

static struct ds_terms terms_of(struct ds_structure *structure, bool merged)
{
    struct ds_terms terms;

    require(structure && ds_is_springs(structure) == merged);
    structure->ops->dynamics(structure, &(struct ds_motion){.q = q, .v = v, .z = q}, &terms);
    ds_structure_destroy(structure);
    return terms;
}

SCENARIO(a_join_has_both_parts_forces_from_either_end_of_the_joint)
{
    double joint = pull(q[0] - q[1], v[0] - v[1]);

    for (size_t end = 0; end < 2; end++) {
        struct ds_terms terms = terms_of(with_joint(oscillator(), 0, end), true);

        assert_relative(terms.f[0], inner.C * v[0] + inner.K * q[0] + joint, 1e-14);
        assert_relative(terms.f[1], -joint, 1e-14);
    }
}

SCENARIO(a_chain_that_is_too_long_to_merge_keeps_every_spring)
{
    struct ds_terms terms = terms_of(with_joint(with_joint(oscillator(), 0, 0), 1, 0), false);
    double first = pull(q[0] - q[1], v[0] - v[1]);
    double second = pull(q[1] - q[2], v[1] - v[2]);

    assert_relative(terms.f[0], inner.C * v[0] + inner.K * q[0] + first, 1e-14);
    assert_relative(terms.f[1], second - first, 1e-14);
    assert_relative(terms.f[2], -second, 1e-14);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_quick_step_gives_the_general_ones_motion_and_work),
        cmocka_unit_test(a_join_has_both_parts_forces_from_either_end_of_the_joint),
        cmocka_unit_test(a_chain_that_is_too_long_to_merge_keeps_every_spring),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
