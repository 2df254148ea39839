#include "ctl/plot/label.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

#define ELLIPSIS "…"
#define REPLACEMENT "\xef\xbf\xbd"

/* The bytes of the character at `at`; or 0 unless it is UTF-8, and one that XML allows. */
static size_t decode(const unsigned char *at, unsigned *character)
{
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t size = *at < 0x80 ? 1 : *at < 0xc0 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    unsigned code = *at & (0xffU >> size);

    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }

    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    bool reserved = (code & 0xfffe) == 0xfffe || (code >= 0xfdd0 && code <= 0xfdef);

    *character = code;
    return code < least[size] || code > 0x10ffff || surrogate || reserved ? 0 : size;
}

unsigned ds_label_next_character(const char **text)
{
    unsigned code = 0;
    size_t size = decode((const unsigned char *)*text, &code);

    *text += size ? size : 1;
    return size ? code : 0xfffd;
}

/* Gives what is drawn for the first character, and moves on. */
static const char *next_shown(const char **text, int *size)
{
    const char *start = *text;
    unsigned code = ds_label_next_character(text);
    bool control = code < ' ' || code == 0x7f;

    *size = code == 0xfffd ? (int)strlen(REPLACEMENT) : (int)(*text - start);
    return control ? " " : code == 0xfffd ? REPLACEMENT : start;
}

void ds_label_clean(char *out, size_t size, const char *text)
{
    size_t length = 0;

    while (*text) {
        int count;
        const char *shown = next_shown(&text, &count);

        if (length + (size_t)count >= size)
            break;
        memcpy(out + length, shown, (size_t)count);
        length += (size_t)count;
    }
    out[length] = '\0';
}

/* In ems of DejaVu Sans, by the first byte. */
static double character_width(unsigned char first)
{
    if (first >= 0x80)
        return first >= 0xe0 ? 1.05 : 0.75;
    if (strchr(" .,:;'ijlI|/\\J", first))
        return 0.33;
    if (strchr("!()[]-ftr", first))
        return 0.4;
    if (strchr("mwMW%@", first))
        return 0.98;
    return isupper(first) || strchr("#&+<=>^~", first) ? 0.82 : 0.635;
}

struct ds_label ds_label_fit(const char *text, double font_size, double room)
{
    struct ds_label label = {.text = ""};
    struct ds_label cut = {.text = ""};

    while (*text) {
        int size;
        const char *shown = next_shown(&text, &size);

        if (label.width + font_size <= room &&
            strlen(label.text) + sizeof ELLIPSIS <= sizeof label.text)
            cut = label;

        label.width += font_size * character_width((unsigned char)*shown);
        if (label.width > room ||
            !ds_text_append(label.text, sizeof label.text, "%.*s", size, shown)) {
            ds_text_append(cut.text, sizeof cut.text, ELLIPSIS);
            cut.width += font_size;
            return cut;
        }
    }
    return label;
}

/* A prefix goes on the first symbol, and would be raised to its power with it. */
static bool takes_prefix(const char *unit)
{
    static const char *const symbols[] = {"m", "N", "V", "A", "s", "rad", "Hz", "Pa", "J"};
    size_t length = strcspn(unit, " /");

    for (size_t i = 0; i < DS_COUNT(symbols); i++) {
        if (strlen(symbols[i]) == length && ds_text_starts(unit, symbols[i]))
            return true;
    }
    return false;
}

struct ds_display_unit ds_display_unit(const char *unit, double magnitude)
{
    static const struct {
        double below;
        const char *prefix;
        double factor;
    } prefixes[] = {{1e-10, "", 1}, {1e-7, "n", 1e9}, {1e-4, "µ", 1e6}, {0.1, "m", 1e3},
                    {2e3, "", 1},   {2e6, "k", 1e-3}, {2e9, "M", 1e-6}, {2e12, "G", 1e-9}};
    static const char *const powers[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    struct ds_display_unit display = {"", 1};

    for (size_t i = 0; takes_prefix(unit) && i < DS_COUNT(prefixes); i++) {
        if (magnitude < prefixes[i].below) {
            ds_text_copy(display.text, sizeof display.text, prefixes[i].prefix);
            display.factor = prefixes[i].factor;
            break;
        }
    }

    bool in_symbol = false;

    for (const char *at = unit; *at; at++) {
        if (in_symbol && isdigit((unsigned char)*at)) {
            ds_text_append(display.text, sizeof display.text, "%s", powers[*at - '0']);
        } else {
            ds_text_append(display.text, sizeof display.text, "%c", *at);
            in_symbol = isalpha((unsigned char)*at);
        }
    }
    return display;
}

struct ds_label ds_label_quantity(double value, const char *unit)
{
    struct ds_display_unit display = ds_display_unit(unit, fabs(value));
    struct ds_label label = {.text = ""};

    ds_text_format(label.text, sizeof label.text, "%s%.6g%s%s", value < 0 ? "−" : "",
                   fabs(value) * display.factor, *unit ? " " : "", display.text);
    return label;
}
