/* A link's `port`: one port of the model, or a weighted sum of them, such as "x1 + 0.5 * x2". */
#include <ctype.h>

#include "setup/builder.h"

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t\n");
}

static size_t name_length(const char *at)
{
    size_t length = 0;

    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    return length;
}

static bool find_port(const struct ds_structure *structure, const char *at, size_t *port,
                      struct ds_error *error)
{
    char name[DS_NAME_SIZE];
    char names[DS_TEXT_SIZE] = "";

    ds_text_copy_part(name, sizeof name, at, name_length(at));
    for (*port = 0; *port < structure->port_count; ++*port) {
        if (ds_text_equal(structure->ports[*port].name, name))
            return true;
        ds_text_list(names, sizeof names, structure->ports[*port].name);
    }
    return DS_FAIL(error,
                   "the model has no port \"%s\"; write a sum such as \"a + 0.5 * b\" of: %s", name,
                   names);
}

/* The first term gives the sum its unit: that of its port, times its weight's. */
static bool weigh(const char *text, struct ds_unit port, bool first, struct ds_unit *unit,
                  double *weight, struct ds_error *error)
{
    struct ds_unit factor = {0};
    struct ds_error ignored;
    double scale = 1;

    if (first) {
        ds_unit_parse(text + strspn(text, "-+.0123456789e"), &factor, &scale, &ignored);
        *unit = ds_unit_multiply(port, factor, 1);
    }

    struct ds_unit ratio = ds_unit_multiply(*unit, port, -1);

    *weight = 1;
    if (*text)
        return ds_quantity_parse(text, ratio, weight, error);
    return ds_unit_matches(*unit, port) ||
           DS_FAIL(error, "its ports differ in unit; give a weight in %s",
                   ds_unit_words(ratio).text);
}

/* Moves `at` past the term. */
static bool parse_term(const struct ds_structure *structure, const char **at,
                       struct ds_source *ports, struct ds_unit *unit, struct ds_error *error)
{
    struct ds_term *term = &ports->terms[ports->count];
    double sign = **at == '-' ? -1 : 1;
    bool is_signed = **at == '-' || **at == '+';
    const char *start = skip_blanks(*at + is_signed);
    const char *star = isdigit((unsigned char)*start) || *start == '.' ? strchr(start, '*') : NULL;
    const char *name = star ? skip_blanks(star + 1) : start;
    char weight[DS_PATH_SIZE];

    if (ports->count && !is_signed)
        return DS_FAIL(error, "expected + or - before \"%s\"", *at);
    if (ports->count == DS_MAX_TERMS)
        return DS_FAIL(error, "a sum has at most %d terms", DS_MAX_TERMS);

    ds_text_copy_part(weight, sizeof weight, start, star ? (size_t)(star - start) : 0);
    if (!find_port(structure, name, &term->signal, error) ||
        !weigh(weight, ds_unit_of(structure->ports[term->signal].unit, NULL), !ports->count, unit,
               &term->weight, error))
        return false;

    term->weight *= sign;
    ports->count++;
    *at = skip_blanks(name + name_length(name));
    return true;
}

static bool parse_sum(const struct ds_structure *structure, const char *at, struct ds_source *ports,
                      struct ds_unit *unit, struct ds_error *error)
{
    for (at = skip_blanks(at); *at || !ports->count;) {
        if (!parse_term(structure, &at, ports, unit, error))
            return false;
    }
    return ds_unit_is_position(*unit) ||
           DS_FAIL(error, "the sum is in %s, but an actuator moves in m or rad",
                   ds_unit_words(*unit).text);
}

bool ds_read_stroke(struct ds_section *section, const struct ds_param *param,
                    const struct ds_structure *structure, struct ds_source *ports,
                    struct ds_unit *unit)
{
    const struct ds_node *node = ds_node_child(section->node, param->name);
    struct ds_error error;

    if (structure && node && node->text && strpbrk(node->text, "+-*")) {
        const char *text = ds_read_text(section, param);

        if (text && parse_sum(structure, text, ports, unit, &error))
            return true;
        if (text)
            ds_section_problem(section, param->name, "%s", error.message);
        ports->count = 0;
        return false;
    }

    int port = ds_read_port(section, param, structure);

    if (!structure || port < 0)
        return false;

    *ports = (struct ds_source){1, {{(size_t)port, 1}}};
    *unit = ds_unit_of(structure->ports[port].unit, NULL);
    return true;
}
