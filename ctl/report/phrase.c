#include "ctl/report/phrase.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

#define NOTHING ((struct ds_label){.text = "–"})

static double rounded(double value, int digits)
{
    char text[32];

    ds_text_format(text, sizeof text, "%.*g", digits, value);
    return strtod(text, NULL);
}

struct ds_label ds_phrase_quantity(double value, const char *unit)
{
    return isfinite(value) ? ds_label_quantity(rounded(value, 3), unit) : NOTHING;
}

struct ds_label ds_phrase_percent(double fraction)
{
    struct ds_label words = NOTHING;

    if (fraction > 0 && fraction < 1e-5)
        ds_text_copy(words.text, sizeof words.text, "under 0.001 %");
    else if (isfinite(fraction))
        ds_text_format(words.text, sizeof words.text, "%g %%",
                       rounded(100 * fraction, fraction < 0.1 ? 2 : 3));
    return words;
}

struct ds_label ds_phrase_time(double seconds)
{
    struct ds_label words = NOTHING;

    if (isfinite(seconds))
        ds_text_format(words.text, sizeof words.text, "%.12g s", round(seconds * 1e3) / 1e3 + 0);
    return words;
}

struct ds_label ds_phrase_span(double seconds)
{
    return seconds < 1000 ? ds_phrase_quantity(seconds, "s") : ds_phrase_time(round(seconds));
}

struct ds_label ds_phrase_delay(double seconds)
{
    struct ds_label words = NOTHING;
    double size = round(fabs(seconds) * 1e5) / 100;

    if (isfinite(seconds))
        ds_text_format(words.text, sizeof words.text, "%s%g ms", seconds < 0 && size > 0 ? "−" : "",
                       size);
    return words;
}

const char *ds_phrase_grade(const char *grade)
{
    static const char *const words[][2] = {
        {"good", "Good."}, {"doubtful", "Take care."}, {"bad", "Not good."}};

    for (size_t i = 0; i < DS_COUNT(words); i++) {
        if (ds_text_equal(grade, words[i][0]))
            return words[i][1];
    }
    return "Undecided.";
}
