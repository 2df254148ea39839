/* The row's signals, and weighted sums of them: "inputs.a - 0.5 * pre.b + 10 kg * model.a". */
#include <ctype.h>
#include <string.h>

#include "setup/builder.h"

static const char *const stage_names[DS_STAGES] = {
    "inputs", "pre", "excitation", "feedback", "model", "transfer", "transfer", "post", "outputs"};

void ds_begin_stage(struct ds_builder *builder, enum ds_stage stage)
{
    for (size_t later = stage; later <= DS_STAGES; later++)
        builder->plan->first[later] = builder->signal_count;
    builder->stage = stage;
}

void ds_declare_signal(struct ds_builder *builder, const struct ds_section *section,
                       const char *name, struct ds_traits traits)
{
    if (!ds_check_room(section, builder->signal_count, DS_MAX_SIGNALS, "signals"))
        return;

    struct ds_signal *signal = &builder->plan->signals[builder->signal_count];

    ds_text_format(signal->name, sizeof signal->name, "%s.%s", stage_names[builder->stage], name);
    signal->unit = ds_unit_text(traits.unit);
    traits.stage = builder->stage;
    builder->traits[builder->signal_count++] = traits;
    for (size_t later = builder->stage + 1; later <= DS_STAGES; later++)
        builder->plan->first[later] = builder->signal_count;
}

const char *ds_output_name(const char *text)
{
    return ds_text_starts(text, "outputs.") ? text + strlen("outputs.") : text;
}

int ds_find_channel(const struct ds_channels *channels, const char *name, const char *noun,
                    struct ds_error *error)
{
    char names[DS_TEXT_SIZE] = "";

    for (size_t i = 0; i < channels->count; i++) {
        if (ds_text_equal(channels->at[i].name, name))
            return (int)i;
        ds_text_list(names, sizeof names, channels->at[i].name);
    }
    ds_error_set(error, "%s is none of the %s: %s", name, noun, *names ? names : "there are none");
    return -1;
}

bool ds_add_term(const struct ds_builder *builder, struct ds_source *source, struct ds_traits *sum,
                 struct ds_term term, struct ds_error *error)
{
    const struct ds_traits *traits = &builder->traits[term.signal];

    if (source->count == DS_MAX_TERMS)
        return DS_FAIL(error, "a sum has at most %d terms; split it with a mix", DS_MAX_TERMS);

    source->terms[source->count++] = term;
    sum->unfaded |= traits->unfaded;
    sum->controllers |= traits->controllers;
    if (traits->stage > sum->stage)
        sum->stage = traits->stage;
    return true;
}

struct written_term {
    double sign;
    char weight[DS_PATH_SIZE]; /* empty if it has none */
    char name[DS_PATH_SIZE];
};

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t\n");
}

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.';
}

/* The star that ends a weight is the first that a dotted name follows; others are in its unit. */
static const char *find_star(const char *weight)
{
    for (const char *star = strchr(weight, '*'); star; star = strchr(star + 1, '*')) {
        const char *name = skip_blanks(star + 1);

        while (is_name_character(*name) && *name != '.')
            name++;
        if (*name == '.')
            return star;
    }
    return NULL;
}

/* Gives what follows the term, or NULL. */
static const char *split_term(const char *at, bool first, struct written_term *term)
{
    *term = (struct written_term){.sign = *at == '-' ? -1 : 1};
    if (*at == '-' || *at == '+')
        at = skip_blanks(at + 1);
    else if (!first)
        return NULL;

    if (isdigit((unsigned char)*at) || *at == '.' || *at == '-') {
        const char *star = find_star(at);

        if (!star)
            return NULL;
        ds_text_format(term->weight, sizeof term->weight, "%.*s", (int)(star - at), at);
        at = skip_blanks(star + 1);
    }

    int length = 0;

    while (is_name_character(at[length]))
        length++;
    ds_text_format(term->name, sizeof term->name, "%.*s", length, at);
    return length ? skip_blanks(at + length) : NULL;
}

static bool is_later(const struct ds_builder *builder, const char *name)
{
    for (size_t stage = builder->stage; stage < DS_STAGES; stage++) {
        if (ds_text_starts(name, stage_names[stage]) && name[strlen(stage_names[stage])] == '.')
            return stage > builder->stage || ds_tree_find(builder->root.node, name);
    }
    return false;
}

static void explain_missing(const struct ds_builder *builder, const char *name,
                            struct ds_error *error)
{
    struct ds_nearest nearest = {.typed = name};
    char names[DS_TEXT_SIZE] = "";

    for (size_t i = 0; i < builder->signal_count; i++) {
        ds_nearest_offer(&nearest, builder->plan->signals[i].name);
        ds_text_list(names, sizeof names, builder->plan->signals[i].name);
    }

    if (is_later(builder, name))
        ds_error_set(error,
                     "%s does not come before this in the tick; only the feedback's sensors "
                     "can reach a later signal",
                     name);
    else if (nearest.best)
        ds_error_set(error, "there is no signal %s%s", name, ds_nearest_hint(&nearest).text);
    else
        ds_error_set(error, "there is no signal %s; here there are: %s", name,
                     *names ? names : "none");
}

/* The first term of a sum whose unit is not stated gives it. */
static void take_unit(const struct written_term *term, const struct ds_traits *traits,
                      struct ds_traits *sum)
{
    struct ds_unit factor = {0};
    struct ds_error ignored;
    double scale = 1;

    ds_unit_parse(term->weight + strspn(term->weight, "-+.0123456789e"), &factor, &scale, &ignored);
    sum->unit = ds_unit_multiply(traits->unit, factor, 1);
    sum->unit_unknown = traits->unit_unknown;
}

static bool weigh(const struct written_term *term, const struct ds_traits *traits,
                  const struct ds_traits *sum, double *weight, struct ds_error *error)
{
    struct ds_unit ratio = ds_unit_multiply(sum->unit, traits->unit, -1);

    *weight = 1;
    if (traits->unit_unknown || sum->unit_unknown)
        return true;
    if (!*term->weight)
        return ds_unit_matches(traits->unit, sum->unit) ||
               DS_FAIL(error, "%s is in %s, but %s is needed; give it a weight, as in 2 %s * %s",
                       term->name, ds_unit_words(traits->unit).text, ds_unit_words(sum->unit).text,
                       ds_unit_text(ratio).text, term->name);
    if (ds_quantity_parse(term->weight, ratio, weight, error))
        return true;

    ds_error_prefix(error, "the weight of %s", term->name);
    return false;
}

static bool parse_source(const struct ds_builder *builder, const char *text, bool unit_stated,
                         struct ds_source *source, struct ds_traits *sum, struct ds_error *error)
{
    for (const char *at = skip_blanks(text); *at;) {
        struct written_term term;
        double weight = 1;

        at = split_term(at, source->count == 0, &term);
        if (!at)
            return DS_FAIL(error, "write a signal, or a sum such as inputs.a - 0.5 * inputs.b");

        int signal = ds_plan_find_signal(builder->plan, term.name);

        if (signal < 0 && builder->model_failed && ds_text_starts(term.name, "model.")) {
            sum->unit_unknown = true;
            return true;
        }
        if (signal < 0) {
            explain_missing(builder, term.name, error);
            return false;
        }

        if (!unit_stated && source->count == 0)
            take_unit(&term, &builder->traits[signal], sum);
        if (!weigh(&term, &builder->traits[signal], sum, &weight, error) ||
            !ds_add_term(builder, source, sum, (struct ds_term){(size_t)signal, term.sign * weight},
                         error))
            return false;
    }
    return true;
}

struct ds_traits ds_read_source(struct ds_builder *builder, struct ds_section *section,
                                const struct ds_param *param, const struct ds_unit *unit,
                                struct ds_source *source)
{
    const char *text = ds_read_text(section, param);
    struct ds_traits sum = {.unit_unknown = unit ? section->units_unknown : true};
    struct ds_error error;

    if (unit)
        sum.unit = *unit;
    if (text && !parse_source(builder, text, unit != NULL, source, &sum, &error)) {
        ds_section_problem(section, param->name, "%s", error.message);
        sum.unit_unknown = true;
    }
    return sum;
}
