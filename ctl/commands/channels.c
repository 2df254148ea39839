#include <math.h>

#include "ctl/diagnose/outlook.h"
#include "ctl/options.h"
#include "ctl/output.h"

static struct ds_shown show_range(const json_t *range, const char *unit)
{
    struct ds_shown shown = {"set by jumpers or a reference"};
    double min = ds_member_number(range, "min");
    double max = ds_member_number(range, "max");
    double size = ds_text_equal(unit, "A") ? 1e3 : 1;

    unit = size == 1 ? unit : "mA";
    if (min == -max)
        ds_text_format(shown.text, sizeof shown.text, "+-%g %s", max * size, unit);
    else if (!isnan(min))
        ds_text_format(shown.text, sizeof shown.text, "%g to %g %s", min * size, max * size, unit);
    return shown;
}

static void print_wire(const json_t *wire, int width)
{
    const char *unit = ds_member_text(wire, "unit");

    printf("    channel %-3lld %-*s  %s", ds_member_whole(wire, "channel"), width,
           ds_member_text(wire, "name"), ds_member_text(wire, "role"));
    if (*unit)
        printf(" in %s", unit);
    if (!isnan(ds_member_number(wire, "min")))
        printf(", on %s", show_range(wire, ds_member_text(wire, "raw_unit")).text);
    putchar('\n');
    if (*ds_member_text(wire, "problem"))
        printf("      DOES NOT FIT: %s\n", ds_member_text(wire, "problem"));
}

/* `index` is a subdevice's, or null for the wires that have found none. */
static void print_wires(const json_t *wires, const json_t *index)
{
    bool first = true;

    for (size_t i = 0; i < json_array_size(wires); i++) {
        const json_t *wire = json_array_get(wires, i);

        if (!json_equal(json_object_get(wire, "subdevice"), index))
            continue;
        if (first && json_is_null(index))
            puts("  on the bench, but not found on the card");
        first = false;
        print_wire(wire, ds_column_width(wires, "name", 0));
    }
}

static void print_subdevice(const json_t *subdevice)
{
    const json_t *ranges = json_object_get(subdevice, "ranges");
    const json_t *references = json_object_get(subdevice, "references");

    printf("  subdevice %lld: %s, %s", ds_member_whole(subdevice, "index"),
           ds_member_text(subdevice, "type"),
           ds_show_count(ds_member_whole(subdevice, "channels"), "channel").text);
    if (ds_member_whole(subdevice, "bits") > 1)
        printf(" of %lld bits", ds_member_whole(subdevice, "bits"));

    for (size_t i = 0; i < json_array_size(ranges); i++) {
        const json_t *range = json_array_get(ranges, i);

        printf("%s%s", i ? ", " : "\n    ranges      ",
               show_range(range, ds_member_text(range, "unit")).text);
        if (isnan(ds_member_number(range, "min")))
            printf(" (index %lld)", ds_member_whole(range, "index"));
    }
    for (size_t i = 0; i < json_array_size(references); i++)
        printf("%s%s", i ? ", " : "\n    references  ",
               json_string_value(json_array_get(references, i)));
    putchar('\n');
}

static void print_card(const json_t *card)
{
    const json_t *subdevices = json_object_get(card, "subdevices");
    const json_t *wires = json_object_get(card, "wires");

    if (*ds_member_text(card, "problem"))
        puts(ds_member_text(card, "problem"));
    else
        printf("%s: %s (%s)\n", ds_member_text(card, "path"), ds_member_text(card, "board"),
               ds_member_text(card, "driver"));

    for (size_t i = 0; i < json_array_size(subdevices); i++) {
        print_subdevice(json_array_get(subdevices, i));
        print_wires(wires, json_object_get(json_array_get(subdevices, i), "index"));
    }
    print_wires(wires, json_null());
}

static void print(const struct ds_call *call, const json_t *result)
{
    const json_t *cards = json_object_get(result, "cards");

    (void)call;
    for (size_t i = 0; i < json_array_size(cards); i++) {
        if (i > 0)
            putchar('\n');
        print_card(json_array_get(cards, i));
    }
    if (json_array_size(cards) == 0)
        puts(
            "there is no Comedi card; if one is fitted, 'lspci -k' and 'dmesg' tell of its driver");
}

static bool fits(const json_t *card)
{
    const json_t *wires = json_object_get(card, "wires");

    for (size_t i = 0; i < json_array_size(wires); i++) {
        if (*ds_member_text(json_array_get(wires, i), "problem"))
            return false;
    }
    return !ds_member_flag(card, "on_bench") || !*ds_member_text(card, "problem");
}

static json_t *run(struct ds_call *call)
{
    struct ds_outlook outlook;
    json_t *result =
        ds_outlook_open(&outlook, call) ? json_pack("{sO}", "cards", outlook.cards) : NULL;

    for (size_t i = 0; i < json_array_size(outlook.cards); i++) {
        const json_t *card = json_array_get(outlook.cards, i);

        if (!fits(card))
            ds_call_fail(call, DS_EXIT_FAILED, "the bench cannot be used on %s",
                         ds_member_text(card, "path"));
    }
    if (result && call->status != DS_EXIT_DONE && !call->json)
        print(call, result);
    ds_outlook_close(&outlook);
    return result;
}

const struct ds_command ds_command_channels = {
    .name = "channels",
    .summary = "list what the cards offer, and what is wired to them",
    .description = "Lists each Comedi card with its subdevices, channels and ranges, and what the "
                   "bench wires to them. It changes nothing, and works while a test runs. The exit "
                   "status is 1 if the bench does not fit.\n"
                   "A running daemon looks at the cards for you, so you need no right to them. "
                   "Without one, or for a bench that you give as a file, you do.",
    .result = "Gives cards, each with path, on_bench, board, driver, problem, calibration, "
              "subdevices and wires.",
    .uses = DS_USES(DS_OUTLOOK_USES),
    .examples = DS_TEXTS("dsctl channels"),
    .run = run,
    .print = print,
};
