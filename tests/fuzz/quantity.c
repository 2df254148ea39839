/* Units and quantities. What is read, and then written, reads back the same. */
#include <ctype.h>
#include <math.h>

#include "base/unit.h"
#include "tests/fuzz/fuzz.h"

/* A unit is read with powers of one digit. */
static bool has_huge_power(const char *text)
{
    for (; *text; text++) {
        if (isdigit((unsigned char)text[0]) && isdigit((unsigned char)text[1]))
            return true;
    }
    return false;
}

static void check_unit(const char *text)
{
    struct ds_error error = {""};
    struct ds_unit unit, again;
    double scale = NAN;

    if (!ds_unit_parse(text, &unit, &scale, &error)) {
        require(*error.message);
        return;
    }
    require(scale > 0 && isfinite(scale));

    struct ds_unit_text written = ds_unit_text(unit);

    if (has_huge_power(written.text))
        return;
    require(ds_unit_parse(written.text, &again, &scale, &error));
    require(memcmp(&unit, &again, sizeof unit) == 0 && scale == 1);
}

static void check_quantity(const char *text, struct ds_unit unit)
{
    struct ds_error error = {""};
    char written[DS_PATH_SIZE];
    double value = NAN, again = NAN;

    if (!ds_quantity_parse(text, unit, &value, &error)) {
        require(*error.message);
        return;
    }
    require(isfinite(value));
    ds_text_format(written, sizeof written, "%s %s", ds_number(value).text,
                   ds_unit_text(unit).text);
    require(ds_quantity_parse(written, unit, &again, &error) && again == value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const units[] = {"1", "s", "Hz", "rad/s", "m/s2", "N s/m", "V/(m/s2)"};
    char *text = fuzz_text(data, size);

    check_unit(text);
    for (size_t i = 0; i < DS_COUNT(units); i++)
        check_quantity(text, ds_unit_of(units[i], NULL));
    free(text);
    return 0;
}
