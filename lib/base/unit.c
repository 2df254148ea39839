#include "base/unit.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

struct ds_unit ds_unit_multiply(struct ds_unit a, struct ds_unit b, int power)
{
    return (struct ds_unit){a.m + power * b.m, a.kg + power * b.kg,   a.s + power * b.s,
                            a.A + power * b.A, a.rad + power * b.rad, a.turn + power * b.turn};
}

bool ds_unit_matches(struct ds_unit a, struct ds_unit b)
{
    if (a.m != b.m || a.kg != b.kg || a.s != b.s || a.A != b.A || a.turn != b.turn)
        return false;
    return a.rad == b.rad || a.m || a.kg || a.s || a.A;
}

bool ds_unit_is_position(struct ds_unit unit)
{
    return ds_unit_matches(unit, (struct ds_unit){.m = 1}) ||
           ds_unit_matches(unit, (struct ds_unit){.rad = 1});
}

struct ds_unit ds_unit_load(struct ds_unit motion)
{
    motion.rad = 0;
    return ds_unit_multiply((struct ds_unit){.kg = 1, .m = 2, .s = -2}, motion, -1);
}

struct ds_unit ds_unit_rate(struct ds_unit unit, int order)
{
    unit.s -= order;
    return unit;
}

struct power {
    const char *symbol;
    int exponent;
};

static struct ds_unit_text spell(const struct power *powers, size_t count)
{
    struct ds_unit_text sides[2] = {{""}, {""}};
    struct ds_unit_text result = {""};

    for (size_t i = 0; i < count; i++) {
        char *side = sides[powers[i].exponent < 0].text;
        int size = abs(powers[i].exponent);

        if (size > 0)
            ds_text_append(side, sizeof result.text, "%s%s", *side ? " " : "", powers[i].symbol);
        if (size > 1)
            ds_text_append(side, sizeof result.text, "%d", size);
    }
    if (!*sides[1].text)
        return sides[0];

    ds_text_format(result.text, sizeof result.text,
                   strchr(sides[1].text, ' ') ? "%s/(%s)" : "%s/%s",
                   *sides[0].text ? sides[0].text : "1", sides[1].text);
    return result;
}

struct ds_unit_text ds_unit_text(struct ds_unit unit)
{
    /* Volts take up the amperes unless there is no mass; newtons the mass if there is time. */
    int volts = unit.kg || unit.m ? -unit.A : 0;
    struct ds_unit rest = ds_unit_multiply(unit, ds_unit_of("V", NULL), -volts);
    int newtons = rest.s ? rest.kg : 0;

    rest = ds_unit_multiply(rest, ds_unit_of("N", NULL), -newtons);

    const struct power powers[] = {
        {"V", volts},      {"N", newtons}, {"A", rest.A},     {"kg", rest.kg},
        {"Hz", rest.turn}, {"m", rest.m},  {"rad", rest.rad}, {"s", rest.s + rest.turn},
    };

    return spell(powers, DS_COUNT(powers));
}

struct ds_unit_text ds_unit_words(struct ds_unit unit)
{
    struct ds_unit_text words = ds_unit_text(unit);

    return *words.text ? words : (struct ds_unit_text){"a pure number"};
}
