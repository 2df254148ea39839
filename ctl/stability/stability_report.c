#include "ctl/stability/stability_report.h"

#include <math.h>

#include "ctl/output.h"
#include "ctl/stability/analysis.h"

#define ROUNDING 1e-12 /* m or rad */

static void print_equilibrium(const json_t *coordinates)
{
    const char *before = ", about";

    for (size_t i = 0; i < json_array_size(coordinates); i++) {
        const json_t *coordinate = json_array_get(coordinates, i);
        const json_t *value = json_object_get(coordinate, "value");

        if (fabs(json_number_value(value)) < ROUNDING)
            continue;
        printf("%s %s = %s", before, ds_member_text(coordinate, "name"),
               ds_show(value, ds_member_text(coordinate, "unit")).text);
        before = ",";
    }
    putchar('\n');
}

static void print_verdict(const json_t *result)
{
    const json_t *first = json_array_get(json_object_get(result, "roots"), 0);
    double gain = ds_member_number(json_object_get(result, "neutral"), "gain");
    double growth = ds_member_number(first, "real");
    double hertz = ds_member_number(first, "omega") / (2 * M_PI);

    if (ds_member_flag(json_object_get(result, "neutral"), "needs_zero_delay"))
        printf("stable, but only at a delay of exactly zero");
    else if (ds_member_flag(result, "stable"))
        printf("stable%s", ds_member_flag(result, "marginal")
                               ? ", but marginally: some motion never dies away"
                               : "");
    else if (gain >= 1)
        printf("unstable at any delay: the loop is neutral, with a gain of %.6g at infinite "
               "frequency.\n"
               "A collocated gain of size 1 or more does this, as does a specimen heavier than the "
               "model,\nor a lighter one whose acceleration a compensator amplifies.\n"
               "Sampling may hide it at a short delay, but only by chance",
               gain);
    else if (!first)
        printf("unstable: %lld of its roots grow", ds_member_whole(result, "growing"));
    else if (hertz > 0)
        printf("unstable: grows at %.4g Hz, doubling every %.3g s", hertz, M_LN2 / growth);
    else
        printf("unstable: leaves the equilibrium without oscillating, doubling every %.3g s",
               M_LN2 / growth);

    printf("\nanalysed %s",
           ds_member_flag(result, "ideal") ? "the continuous equations" : "the loop as it runs");
    print_equilibrium(json_object_get(result, "equilibrium"));
    ds_analysis_print_band(result);
    if (gain > 0 && gain < 1)
        printf("neutral: the gain at infinite frequency is %.6g, and must stay below 1\n", gain);
}

static void print_roots(const json_t *result)
{
    const json_t *roots = json_object_get(result, "roots");
    double complete_above = ds_member_number(result, "complete_above");
    bool complete = true;

    if (json_array_size(roots))
        printf("\n%14s %14s %12s %10s\n", "real 1/s", "rad/s", "Hz", "damping %");
    for (size_t i = 0; i < json_array_size(roots); i++) {
        const json_t *root = json_array_get(roots, i);
        double real = ds_member_number(root, "real");
        double omega = ds_member_number(root, "omega");

        if (complete && real < complete_above)
            puts("  and, perhaps among others:");
        complete &= !(real < complete_above);
        printf("%14.7g %14.8g %12.6g", real, omega, omega / (2 * M_PI));
        if (omega > 0)
            printf(" %10.3f", round(-1e5 * real / hypot(real, omega)) / 1e3 + 0.0);
        putchar('\n');
    }
}

static void print_crossing(const json_t *crossing, const char *unit)
{
    const char *kind = ds_member_text(crossing, "kind");
    const char *type = ds_member_text(crossing, "type");
    double omega = ds_member_number(crossing, "omega");

    printf("  unstable %s %.7g%s%s: ", ds_member_flag(crossing, "stable_below") ? "above" : "below",
           ds_member_number(crossing, "value"), *unit ? " " : "", unit);
    if (ds_text_equal(kind, "hopf"))
        printf("grows at %.5g Hz (%.7g rad/s)", omega / (2 * M_PI), omega);
    else
        printf(ds_text_equal(kind, "real") ? "drifts away"
                                           : "neutral, the gain at infinite frequency reaches 1");

    if (*type && !ds_text_equal(type, "degenerate"))
        printf("\n      %s, delta %.6g", type, ds_member_number(crossing, "delta"));
    if (*ds_member_text(crossing, "supercritical"))
        printf("; supercritical with a cubic gain %s %.6g",
               ds_member_text(crossing, "supercritical"),
               ds_member_number(crossing, "critical_cubic_gain"));
    putchar('\n');
}

static void print_best(const json_t *owner)
{
    const json_t *best = json_object_get(owner, "best");

    if (json_is_object(best))
        printf("  damps best at %s: the slowest decay is then %.5g 1/s\n",
               ds_show(json_object_get(best, "value"), ds_member_text(owner, "unit")).text,
               -ds_member_number(best, "real"));
}

static void print_margin(const json_t *margin)
{
    static const char *const sides[][3] = {{"below", "none_down_to", "down"},
                                           {"above", "none_up_to", "up"}};
    const char *unit = ds_member_text(margin, "unit");

    printf("\n%s = %s", ds_member_text(margin, "name"),
           ds_show(json_object_get(margin, "value"), unit).text);
    if (json_is_number(json_object_get(margin, "distance")))
        printf(", %s from a boundary", ds_show(json_object_get(margin, "distance"), unit).text);
    putchar('\n');

    for (size_t i = 0; i < DS_COUNT(sides); i++) {
        if (json_is_object(json_object_get(margin, sides[i][0])))
            print_crossing(json_object_get(margin, sides[i][0]), unit);
        else if (json_is_number(json_object_get(margin, sides[i][1])))
            printf("  no change %s to %s\n", sides[i][2],
                   ds_show(json_object_get(margin, sides[i][1]), unit).text);
    }
    print_best(margin);
}

static void print_sweep(const json_t *range, const json_t *crossings)
{
    const char *unit = ds_member_text(range, "unit");

    printf("\n%s from %s", ds_member_text(range, "name"),
           ds_show(json_object_get(range, "from"), unit).text);
    printf(" to %s: %s %s\n", ds_show(json_object_get(range, "to"), unit).text,
           ds_member_flag(range, "stable_at_from") ? "stable" : "unstable",
           json_array_size(crossings) ? "at first" : "throughout");
    for (size_t i = 0; i < json_array_size(crossings); i++)
        print_crossing(json_array_get(crossings, i), unit);
    print_best(range);
}

void ds_stability_print(const struct ds_call *call, const json_t *result)
{
    const json_t *margins = json_object_get(result, "margins");

    (void)call;
    print_verdict(result);
    print_roots(result);
    for (size_t i = 0; i < json_array_size(margins); i++)
        print_margin(json_array_get(margins, i));
    if (json_is_object(json_object_get(result, "range")))
        print_sweep(json_object_get(result, "range"), json_object_get(result, "crossings"));
    if (*ds_member_text(result, "plot"))
        printf("\ndrew the roots in %s\n", ds_member_text(result, "plot"));
    fflush(stdout);
    ds_print_warnings(result);
}
