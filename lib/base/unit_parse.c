/* Reads units and quantities as people write them. */
#include "base/unit.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define STANDARD_GRAVITY 9.80665
#define MAX_EXPONENT 32
#define MAX_DEPTH 4

/* factor x 10^decade x unit. The decade stands apart so that 18 ms is exactly 0.018. */
struct measure {
    struct ds_unit unit;
    double factor;
    int decade;
};

struct symbol {
    const char *name;
    bool takes_prefix;
    struct measure measure;
};

static const struct symbol symbols[] = {
    {"m", true, {{.m = 1}, 1, 0}},
    {"g", true, {{.kg = 1}, 1, -3}},
    {"s", true, {{.s = 1}, 1, 0}},
    {"sec", true, {{.s = 1}, 1, 0}},
    {"A", true, {{.A = 1}, 1, 0}},
    {"rad", true, {{.rad = 1}, 1, 0}},
    {"Hz", true, {{.turn = 1, .s = -1}, 1, 0}},
    {"N", true, {{.kg = 1, .m = 1, .s = -2}, 1, 0}},
    {"Nm", true, {{.kg = 1, .m = 2, .s = -2}, 1, 0}},
    {"Ns", true, {{.kg = 1, .m = 1, .s = -1}, 1, 0}},
    {"Pa", true, {{.kg = 1, .m = -1, .s = -2}, 1, 0}},
    {"J", true, {{.kg = 1, .m = 2, .s = -2}, 1, 0}},
    {"W", true, {{.kg = 1, .m = 2, .s = -3}, 1, 0}},
    {"V", true, {{.kg = 1, .m = 2, .s = -3, .A = -1}, 1, 0}},
    {"strain", true, {{0}, 1, 0}},
    {"%", false, {{0}, 1, -2}},
    {"min", false, {{.s = 1}, 60, 0}},
    {"h", false, {{.s = 1}, 3600, 0}},
    {"deg", false, {{.rad = 1}, M_PI / 180, 0}},
    {"°", false, {{.rad = 1}, M_PI / 180, 0}},
    {"rev", false, {{.rad = 1}, 2 * M_PI, 0}},
    {"rpm", false, {{.rad = 1, .s = -1}, 2 * M_PI / 60, 0}},
    {"t", false, {{.kg = 1}, 1, 3}},
    {"bar", false, {{.kg = 1, .m = -1, .s = -2}, 1, 5}},
    {"in", false, {{.m = 1}, 254, -4}},
    {"ft", false, {{.m = 1}, 3048, -4}},
    {"lbf", false, {{.kg = 1, .m = 1, .s = -2}, 0.45359237 * STANDARD_GRAVITY, 0}},
    {"kip", false, {{.kg = 1, .m = 1, .s = -2}, 0.45359237 * STANDARD_GRAVITY, 3}},
};

static const struct {
    const char *name;
    int decade;
} prefixes[] = {{"n", -9}, {"u", -6}, {"µ", -6}, {"μ", -6}, {"m", -3},
                {"c", -2}, {"k", 3},  {"M", 6},  {"G", 9}};

struct parser {
    const char *at;
    const struct ds_unit_context *context;
    bool g_is_gravity;
    int depth;
};

static inline bool skip(struct parser *parser, const char *token)
{
    if (!ds_text_starts(parser->at, token))
        return false;

    parser->at += strlen(token);
    return true;
}

static void skip_spaces(struct parser *parser)
{
    while (skip(parser, " ") || skip(parser, "\t") || skip(parser, "\u00a0") ||
           skip(parser, "\u202f"))
        continue;
}

static bool find_symbol(const struct parser *parser, const char *word, bool prefixed,
                        struct measure *measure)
{
    if (parser->g_is_gravity && ds_text_equal(word, "g")) {
        *measure = (struct measure){{.m = 1, .s = -2}, STANDARD_GRAVITY, 0};
        return true;
    }
    for (size_t i = 0; i < DS_COUNT(symbols); i++) {
        if (ds_text_equal(word, symbols[i].name) && (!prefixed || symbols[i].takes_prefix)) {
            *measure = symbols[i].measure;
            return true;
        }
    }
    return false;
}

static bool parse_word(struct parser *parser, struct measure *measure)
{
    const char *start = parser->at;
    char word[DS_NAME_SIZE];

    while (skip(parser, "µ") || skip(parser, "μ") || skip(parser, "°") || skip(parser, "%"))
        continue;
    while (isalpha((unsigned char)*parser->at))
        parser->at++;
    ds_text_copy_part(word, sizeof word, start, (size_t)(parser->at - start));

    if (parser->context && (ds_text_equal(word, "U") || ds_text_equal(word, "X"))) {
        *measure = (struct measure){*word == 'U' ? parser->context->U : parser->context->X, 1, 0};
        return true;
    }
    if (find_symbol(parser, word, false, measure))
        return true;
    if (ds_text_equal(word, "kg")) {
        *measure = (struct measure){{.kg = 1}, 1, 0};
        return true;
    }
    for (size_t i = 0; i < DS_COUNT(prefixes); i++) {
        if (ds_text_starts(word, prefixes[i].name) &&
            find_symbol(parser, word + strlen(prefixes[i].name), true, measure)) {
            measure->decade += prefixes[i].decade;
            return true;
        }
    }
    return false;
}

static int parse_exponent(struct parser *parser)
{
    if (skip(parser, "²"))
        return 2;
    if (skip(parser, "³"))
        return 3;

    const char *at = parser->at;

    at += ds_text_starts(at, "**") ? 2 : *at == '^';

    int sign = *at == '-' ? -1 : 1;

    at += sign < 0;
    if (!isdigit((unsigned char)*at))
        return 1;

    parser->at = at + 1;
    return sign * (*at - '0');
}

static bool parse_product(struct parser *parser, struct measure *product);

static bool parse_factor(struct parser *parser, struct measure *factor)
{
    if (!skip(parser, "("))
        return parse_word(parser, factor);
    if (++parser->depth > MAX_DEPTH || !parse_product(parser, factor))
        return false;

    parser->depth--;
    return skip(parser, ")");
}

static bool is_modest(const struct measure *measure)
{
    const struct ds_unit *unit = &measure->unit;

    return abs(unit->m) + abs(unit->kg) + abs(unit->s) + abs(unit->A) + abs(unit->rad) +
                   abs(unit->turn) <=
               4 * MAX_EXPONENT &&
           abs(measure->decade) <= MAX_EXPONENT;
}

static bool parse_product(struct parser *parser, struct measure *product)
{
    int side = 1;

    *product = (struct measure){{0}, 1, 0};
    skip_spaces(parser);
    if (ds_text_starts(parser->at, "1/") || ds_text_equal(parser->at, "1"))
        parser->at++;

    for (bool first = true; *parser->at && *parser->at != ')'; first = false) {
        struct measure factor;

        if (skip(parser, "/"))
            side = -1;
        else if (!first && !skip(parser, "*") && !skip(parser, "·"))
            skip(parser, ".");
        skip_spaces(parser);
        if (!parse_factor(parser, &factor))
            return false;

        int power = side * parse_exponent(parser);

        product->unit = ds_unit_multiply(product->unit, factor.unit, power);
        product->factor *= factor.factor == 1 ? 1 : pow(factor.factor, power);
        product->decade += factor.decade * power;
        if (!is_modest(product))
            return false;
        skip_spaces(parser);
    }
    return true;
}

static bool parse_all(struct parser parser, struct measure *measure)
{
    return parse_product(&parser, measure) && !*parser.at;
}

static bool fail_unknown(const char *text, struct ds_error *error)
{
    return DS_FAIL(error, "'%s' is not a known unit; write units like ms, kHz, N s/m or m/s2",
                   text + strspn(text, " "));
}

static double to_si(double number, const struct measure *measure)
{
    if (measure->decade == 0)
        return number * measure->factor;

    char shifted[64];
    struct ds_number digits = ds_number(number * measure->factor);
    char *exponent = strchr(digits.text, 'e');
    long decade = measure->decade + (exponent ? strtol(exponent + 1, NULL, 10) : 0);

    if (exponent)
        *exponent = '\0';
    ds_text_format(shifted, sizeof shifted, "%se%ld", digits.text, decade);
    return strtod(shifted, NULL);
}

bool ds_unit_parse(const char *text, struct ds_unit *unit, double *scale, struct ds_error *error)
{
    struct measure measure;

    if (!parse_all((struct parser){.at = text}, &measure))
        return fail_unknown(text, error);

    *unit = measure.unit;
    *scale = to_si(1, &measure);
    return true;
}

struct ds_unit ds_unit_of(const char *text, const struct ds_unit_context *context)
{
    struct measure measure = {{0}, 1, 0};
    bool known = parse_all((struct parser){.at = text ? text : "", .context = context}, &measure);

    assert(known);
    (void)known;
    return measure.unit;
}

/* Brings a frequency in Hz, rad/s or 1/s to the one that is expected. */
static void convert_turns(struct measure *given, struct ds_unit expected)
{
    struct ds_unit *unit = &given->unit;

    if (expected.turn == 1 && unit->turn == 0 && (unit->rad == 0 || unit->rad == 1)) {
        given->factor /= unit->rad ? 2 * M_PI : 1;
        unit->turn = 1;
        unit->rad = 0;
    } else if (expected.rad == 1 && unit->rad == 0 && unit->turn == 1) {
        given->factor *= 2 * M_PI;
        unit->turn = 0;
        unit->rad = 1;
    }
}

static bool parse_measure(const char *text, struct ds_unit expected, struct measure *measure,
                          struct ds_error *error)
{
    struct measure as_gravity;

    if (!parse_all((struct parser){.at = text}, measure))
        return fail_unknown(text, error);

    struct ds_unit given = measure->unit;

    convert_turns(measure, expected);
    if (ds_unit_matches(measure->unit, expected))
        return true;
    if (parse_all((struct parser){.at = text, .g_is_gravity = true}, &as_gravity) &&
        ds_unit_matches(as_gravity.unit, expected)) {
        *measure = as_gravity;
        return true;
    }
    return DS_FAIL(error, "wrong dimension: expected %s, not %s", ds_unit_words(expected).text,
                   ds_unit_words(given).text);
}

/* Reads a decimal number, with a typographic minus too. Returns what follows it, or NULL. */
static const char *parse_number(const char *text, double *number)
{
    struct parser parser = {.at = text};
    char *end = NULL;

    skip_spaces(&parser);

    bool negative = skip(&parser, "-") || skip(&parser, "\u2212");

    if (!negative)
        skip(&parser, "+");
    if (!isdigit((unsigned char)parser.at[*parser.at == '.']) || tolower(parser.at[1]) == 'x')
        return NULL;

    *number = (negative ? -1 : 1) * strtod(parser.at, &end);
    parser.at = end;
    skip_spaces(&parser);
    return parser.at;
}

bool ds_quantity_parse(const char *text, struct ds_unit expected, double *value,
                       struct ds_error *error)
{
    struct measure measure = {{0}, 1, 0};
    double number = 0;
    const char *rest = parse_number(text, &number);

    if (!rest)
        return DS_FAIL(error, "not a number");
    if (*rest == ',' || (isdigit((unsigned char)*rest) && !ds_text_starts(rest, "1/")))
        return DS_FAIL(error, "write a number with a decimal point and no other separator");
    if (*rest && !parse_measure(rest, expected, &measure, error))
        return false;

    *value = to_si(number, &measure);
    return isfinite(*value) || DS_FAIL(error, "the number is too large");
}
