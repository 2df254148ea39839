#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "import/notes.h"

/* Lower-case words with one space between them: "Acc. [m/sec²]" is "acc m s2". */
struct words {
    char text[2 * DS_PATH_SIZE];
};

static struct words to_words(const char *text, size_t length)
{
    struct words words = {""};
    size_t count = 0;
    bool apart = false;

    for (size_t i = 0; i < length && count + 3 < sizeof words.text; i++) {
        char c = (char)tolower((unsigned char)text[i]);

        if (strchr(" \t_/^*.()[]-", c)) {
            apart = count > 0;
            continue;
        }
        if (apart)
            words.text[count++] = ' ';
        apart = false;

        if (i + 1 < length && ds_text_starts(text + i, "²")) {
            c = '2';
            i++;
        } else if (i + 2 < length && strncasecmp(text + i, "sec", 3) == 0 &&
                   (i + 3 == length || !ds_is_letter(text[i + 3]))) {
            i += 2;
        }
        words.text[count++] = c;
    }
    return words;
}

static struct ds_excerpt unit_of_words(const char *words)
{
    static const char *const lengths[] = {"m", "cm", "mm", "in", "ft"};
    static const char *const whole[][2] = {{"g", "g"},   {"gal", "cm/s2"}, {"gals", "cm/s2"},
                                           {"kn", "kN"}, {"lbf", "lbf"},   {"kip", "kip"}};
    static const char *const endings[][2] = {{"", ""},        {" s", "/s"},    {" s2", "/s2"},
                                             {" s 2", "/s2"}, {" s s", "/s2"}, {"s2", "/s2"},
                                             {"s 2", "/s2"},  {"ps2", "/s2"}};
    struct ds_excerpt unit = {""};

    for (size_t i = 0; i < DS_COUNT(whole); i++) {
        if (ds_text_equal(words, whole[i][0]))
            ds_text_copy(unit.text, sizeof unit.text, whole[i][1]);
    }
    for (size_t i = 0; i < DS_COUNT(lengths); i++) {
        for (size_t j = 0; ds_text_starts(words, lengths[i]) && j < DS_COUNT(endings); j++) {
            if (ds_text_equal(words + strlen(lengths[i]), endings[j][0]))
                ds_text_format(unit.text, sizeof unit.text, "%s%s", lengths[i], endings[j][1]);
        }
    }
    return unit;
}

struct ds_excerpt ds_spelt_unit(const char *text, size_t length)
{
    return unit_of_words(to_words(text, length).text);
}

double ds_spelt_time(const char *text, size_t length)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"s", 1},     {"secs", 1},  {"second", 1},          {"seconds", 1},
                 {"seg", 1},   {"ms", 1e-3}, {"milliseconds", 1e-3}, {"us", 1e-6},
                 {"µs", 1e-6}, {"μs", 1e-6}, {"microseconds", 1e-6}, {"min", 60}};
    struct words words = to_words(text, length);

    for (size_t i = 0; i < DS_COUNT(units); i++) {
        if (ds_text_equal(words.text, units[i].name))
            return units[i].seconds;
    }
    return NAN;
}

/* What stands in the brackets that end a heading; no text if there are none. */
static struct ds_cell bracketed(const char *name)
{
    size_t length = strlen(name);
    bool closed = length && strchr(")]", name[length - 1]);
    const char *open = closed ? strrchr(name, name[length - 1] == ')' ? '(' : '[') : NULL;

    return (struct ds_cell){open, open ? strlen(open) : 0};
}

/* A bare ending is a unit only after the name of a quantity: the g of a_g stands for ground. */
static struct ds_excerpt unit_of_ending(const char *name)
{
    struct words words = to_words(name, strlen(name));
    bool acceleration = ds_line_after(words.text, "a") || strstr(words.text, "acc");
    bool named = ds_text_starts(words.text, "acc") || ds_text_starts(words.text, "vel") ||
                 ds_text_starts(words.text, "disp") || strstr(words.text, " acc");

    for (const char *at = words.text; (at = strchr(at, ' ')); at++) {
        struct ds_excerpt unit = unit_of_words(at + 1);

        if (strstr(unit.text, "/s2") ||
            (*unit.text && named && acceleration == ds_text_equal(unit.text, "g")))
            return unit;
        if (!ds_is_letter(at[1]) || ds_text_starts(at, " milli") || ds_text_starts(at, " m ") ||
            ds_text_starts(at, " micro") || ds_text_starts(at, " p"))
            break;
    }
    return (struct ds_excerpt){""};
}

static struct ds_excerpt unit_of_name(const char *name)
{
    struct ds_cell inside = bracketed(name);

    /* A title's "peak 0.3 (g)" says nothing of the samples. */
    for (const char *at = name; *at && at != inside.text; at++) {
        if (*at == '.' && ds_is_digit(at[1]))
            return (struct ds_excerpt){""};
    }
    return inside.text ? ds_spelt_unit(inside.text, inside.length) : unit_of_ending(name);
}

struct ds_excerpt ds_heading_unit(const struct ds_heading *heading)
{
    struct ds_excerpt unit = ds_spelt_unit(heading->name, strlen(heading->name));

    if (*unit.text && (*heading->above || strchr(unit.text, '/')))
        return unit;
    return unit_of_name(ds_text_equal(heading->name, "-") ? heading->above : heading->name);
}

/* The words after the name of time, or NULL if it has none. */
static const char *after_time(const struct words *words)
{
    static const char *const names[] = {"time", "t", "times", "zeit", "temps", "tiempo", "tempo"};

    for (size_t i = 0; i < DS_COUNT(names); i++) {
        const char *after = ds_line_after(words->text, names[i]);

        /* The t of a(t) names no time. */
        if (after && !ds_is_digit(*after) && (i != 1 || after == words->text + 1))
            return after;
    }
    return NULL;
}

bool ds_heading_is_time(const struct ds_heading *heading)
{
    struct words name = to_words(heading->name, strlen(heading->name));
    struct words above = to_words(heading->above, strlen(heading->above));

    return after_time(&name) || after_time(&above) ||
           !isnan(ds_spelt_time(heading->name, strlen(heading->name)));
}

double ds_heading_time_unit(const struct ds_heading *heading)
{
    struct words words = to_words(heading->name, strlen(heading->name));
    const char *after = after_time(&words);
    const char *last = strrchr(words.text, ' ');

    if (after && !*after)
        return 1;
    if (after && ds_text_starts(after, " in "))
        return ds_spelt_time(last, strlen(last));
    return after ? ds_spelt_time(after, strlen(after))
                 : ds_spelt_time(words.text, strlen(words.text));
}

double ds_heading_last_time_unit(const struct ds_heading *heading, double otherwise)
{
    struct ds_cell inside = bracketed(heading->name);
    struct words words = to_words(heading->name, strlen(heading->name));
    const char *last = strrchr(words.text, ' ');
    double unit = last ? ds_spelt_time(last, strlen(last)) : NAN;

    if (inside.text)
        return ds_spelt_time(inside.text, inside.length);
    return isnan(unit) ? otherwise : unit;
}

static bool is_named(const char *heading, const char *name)
{
    size_t length = strlen(name);

    if (strncasecmp(heading, name, length) != 0)
        return false;

    char next = heading[length + strspn(heading + length, " ")];

    return length && (!next || next == '(' || next == '[');
}

bool ds_heading_is(const struct ds_heading *heading, const char *name)
{
    return is_named(heading->name, name) || is_named(heading->above, name);
}

/* Between blanks, a unit in brackets belongs to the word before it. */
static size_t split(const char *line, char separator, struct ds_cell *fields)
{
    const char *at = line + strspn(line, "#%! ");
    size_t count = 0;
    struct ds_cell field;

    while (ds_cell_next(&at, separator, &field)) {
        struct ds_cell *last = count ? &fields[count - 1] : NULL;

        if (separator == ' ' && last && strchr("([", *field.text) && !strchr("([", *last->text))
            last->length = (size_t)(field.text - last->text) + field.length;
        else if (count == DS_MAX_HEADINGS)
            return 0;
        else
            fields[count++] = field;
    }
    while (count && !fields[count - 1].length)
        count--;
    return count;
}

/* Gives one field a column, or false. */
static bool split_row(const char *line, char separator, size_t width, struct ds_cell *fields)
{
    if (separator == ' ' && (width == 1 || strchr(line, '\t')))
        separator = '\t';

    size_t count = split(line, separator, fields);

    if (count != width && separator == '\t')
        count = split(line, ' ', fields);
    if (count != width && width > 1)
        count = split(line, ',', fields);
    for (; count > width && !fields[0].length; count--)
        memmove(fields, fields + 1, (count - 1) * sizeof *fields);
    return count == width;
}

static void copy_field(char *out, struct ds_cell field)
{
    ds_text_copy_part(out, DS_PATH_SIZE, field.text, field.length);
    for (; *out; out++) {
        if ((unsigned char)*out < ' ')
            *out = ' ';
    }
}

void ds_headings_read(const struct ds_sheet *sheet, size_t width, struct ds_headings *headings)
{
    struct ds_cell fields[DS_MAX_HEADINGS];
    size_t line = sheet->head.count;
    char separator = sheet->dialect.separator;

    memset(headings, 0, sizeof *headings);
    if (!line || !width || !split_row(sheet->head.at[line - 1], separator, width, fields))
        return;

    headings->count = width;
    for (size_t i = 0; i < width; i++)
        copy_field(headings->at[i].name, fields[i]);

    if (line < 2 || !split_row(sheet->head.at[line - 2], separator, width, fields))
        return;
    for (size_t i = 0; i < width; i++)
        copy_field(headings->at[i].above, fields[i]);
}
