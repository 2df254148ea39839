#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ctl/configuration.h"
#include "ctl/output.h"
#include "ctl/plot/figure.h"
#include "ctl/plot/mode_plot.h"
#include "ctl/plot/stamp.h"
#include "model/join.h"
#include "rpc/json.h"
#include "setup/coupled.h"
#include "setup/notices.h"

/* What the modes are those of. */
struct subject {
    const char *name;
    const struct ds_body *body;
    bool joined;
};

static bool choose_subject(struct ds_test *test, struct subject *subject, struct ds_error *error)
{
    bool hybrid = ds_plan_count(&test->plan, DS_STAGE_TRANSFER) > 0;

    if (hybrid && !ds_couple(test, error)) {
        ds_error_prefix(error, "a hybrid test's modes are those of its reference");
        return false;
    }
    if (test->plan.model.body)
        *subject = (struct subject){hybrid ? "joined" : "model", test->plan.model.body, hybrid};
    else
        *subject = (struct subject){"specimen", test->rig.specimen, false};
    return subject->body ||
           DS_FAIL(error, "the test describes no structure; give it a model, or a rig.specimen");
}

static const char *in_words(const char *name)
{
    if (ds_text_equal(name, "joined"))
        return "the model and the specimen joined";
    return ds_text_equal(name, "model") ? "the model" : "the specimen";
}

static bool draw(const struct subject *subject, const struct ds_modes *modes, const char *path,
                 struct ds_error *error)
{
    const struct ds_structure *whole = subject->body->structure;
    struct ds_mode_part parts[] = {
        {subject->joined ? "model." : "", .structure = whole},
        {"specimen.", .structure = subject->joined ? ds_join_second(whole) : NULL}};
    char title[DS_TEXT_SIZE];

    for (size_t i = 0; i < modes->count; i++) {
        memcpy(parts[0].shapes[i], modes->at[i].shape, sizeof parts[0].shapes[i]);
        if (subject->joined)
            ds_join_second_part(whole, modes->at[i].shape, parts[1].shapes[i]);
    }
    ds_text_format(title, sizeof title, "Modes of %s", in_words(subject->name));
    return ds_mode_plot(modes, parts, subject->joined ? 2 : 1, title, path, error);
}

static void append(json_t *result, const char *key, double value)
{
    json_array_append_new(json_object_get(result, key), ds_json_number(value == 0 ? 0 : value));
}

static json_t *describe(const struct subject *subject, const struct ds_mode *modes, size_t count,
                        const char *path)
{
    const struct ds_body *body = subject->body;
    char held[DS_TEXT_SIZE] = "";

    for (size_t k = 0; k < body->imposed.count; k++)
        ds_text_list(held, sizeof held, body->structure->ports[body->imposed.at[k]].name);

    json_t *result =
        json_pack("{ss ss? s[] s[] s[] s[] s[]}", "of", subject->name, "held", *held ? held : NULL,
                  "omega", "damping_ratio", "damped_omega", "decay_rate", "unstable");
    json_int_t rigid = 0;

    for (size_t i = 0; i < count; i++) {
        const struct ds_mode *mode = &modes[i];
        double kept = mode->kind == DS_MODE_TRUNCATED ? NAN : 1;

        rigid += mode->kind == DS_MODE_RIGID;
        if (mode->kind == DS_MODE_UNSTABLE)
            append(result, "unstable", creal(mode->poles[0]));
        if (mode->kind < DS_MODE_ELASTIC)
            continue;

        append(result, "omega", mode->omega);
        append(result, "damping_ratio", kept * ds_mode_damping_ratio(mode));
        append(result, "damped_omega", kept * fabs(cimag(mode->poles[0])));
        append(result, "decay_rate", -kept * creal(mode->poles[0]));
    }
    json_object_set_new(result, "rigid", json_integer(rigid));
    json_object_set_new(result, "plot", ds_json_text(path));
    return result;
}

static json_t *find(const struct subject *subject, const char *path, struct ds_error *error)
{
    const struct ds_structure *structure = subject->body->structure;
    struct ds_modes modes = {0};

    if ((path || !structure->reduction) &&
        !ds_modes_find(structure, subject->body->solver.held, &modes, error))
        return NULL;
    if (path && !draw(subject, &modes, path, error))
        return NULL;
    if (!structure->reduction)
        return describe(subject, modes.at, modes.count, path);

    size_t count = 0;
    struct ds_mode *all = ds_modes_of_reduced(structure, &count, error);
    json_t *result = all ? describe(subject, all, count, path) : NULL;

    free(all);
    return result;
}

static json_t *run(struct ds_call *call)
{
    const char *path = ds_call_text(call, &ds_option_plot);
    struct ds_error error;

    if (path && !ds_figure_check_path(path, &error))
        return ds_call_fail_error(call, &error);

    struct ds_test *test = ds_configuration_read(call, (struct ds_test_options){.simulated = true});
    struct subject subject;

    if (!test)
        return NULL;

    json_t *warnings = ds_describe_notices(test);
    json_t *result = choose_subject(test, &subject, &error) ? find(&subject, path, &error) : NULL;

    json_object_set_new(result, "warnings", warnings);
    ds_test_destroy(test);
    return result ? result : ds_call_fail_error(call, &error);
}

static double entry(const json_t *result, const char *key, size_t index)
{
    return json_number_value(json_array_get(json_object_get(result, key), index));
}

static void print_table(const json_t *result)
{
    size_t count = json_array_size(json_object_get(result, "omega"));

    if (count)
        printf("%4s %12s %12s %12s %12s %12s\n", "mode", "Hz", "rad/s", "damping %", "damped Hz",
               "decay 1/s");
    else
        puts("no mode has a natural frequency");

    for (size_t i = 0; i < count; i++) {
        double omega = entry(result, "omega", i);
        double damped = entry(result, "damped_omega", i);

        printf("%4zu %12.7g %12.7g", i + 1, omega / (2 * M_PI), omega);
        if (json_is_null(json_array_get(json_object_get(result, "damping_ratio"), i))) {
            printf(" %12s\n", "truncated");
            continue;
        }
        printf(" %12.4g", 100 * entry(result, "damping_ratio", i));
        if (damped > 0)
            printf(" %12.7g", damped / (2 * M_PI));
        else
            printf(" %12s", "overdamped");
        printf(" %12.4g\n", entry(result, "decay_rate", i));
    }
}

static void print(const struct ds_call *call, const json_t *result)
{
    long long rigid = ds_member_whole(result, "rigid");
    const json_t *warnings = json_object_get(result, "warnings");

    (void)call;
    print_table(result);
    putchar('\n');
    for (size_t i = 0; i < json_array_size(json_object_get(result, "unstable")); i++)
        printf("statically unstable: a mode leaves rest at a rate of %.4g 1/s\n",
               entry(result, "unstable", i));
    if (rigid > 0)
        printf("%s not listed\n", ds_show_count(rigid, "rigid-body mode").text);

    printf("small motions of %s about zero", in_words(ds_member_text(result, "of")));
    if (*ds_member_text(result, "held"))
        printf(", with port %s held by the actuator", ds_member_text(result, "held"));
    puts("\nfeedback, controllers and delays are left out");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        printf("warning: %s\n", json_string_value(json_array_get(warnings, i)));
    if (*ds_member_text(result, "plot"))
        printf("drew the shapes in %s\n", ds_member_text(result, "plot"));
}

const struct ds_command ds_command_modes = {
    .name = "modes",
    .summary = "list a test's natural frequencies and damping",
    .description =
        "Finds the modes of small motions about zero: of the model, of the model and the specimen "
        "joined in a hybrid test, or else of the specimen. Feedback, controllers and delays are "
        "left out, so this does not tell whether the loop is stable.\n"
        "Natural frequencies and shapes are those without damping. The damping ratio, the damped "
        "frequency and the rate of decay come from the exact poles; an overdamped mode has the "
        "slower of its two rates. Modes without stiffness are counted, and those with a negative "
        "one are reported as unstable.",
    .result = "Gives omega (rad/s, ascending) and beside it damping_ratio, damped_omega (0 if "
              "overdamped) and decay_rate, all three null for a truncated mode; warnings; unstable "
              "(rates of growth), rigid (a count), of (model, "
              "joined or specimen), held (a port) and plot.",
    .uses = DS_USES(
        DS_CONFIGURATION_USES,
        {&ds_option_plot, .help = "Draw the shapes, each scaled to a peak of 1: .png, .svg or "
                                  ".pdf. A picture of the same name is replaced."},
        DS_FOOTER_USE),
    .examples = DS_TEXTS("dsctl modes arm-hybrid.yaml",
                         "dsctl modes link.yaml --set model.modes=4 --plot shapes.png"),
    .run = run,
    .print = print,
};
