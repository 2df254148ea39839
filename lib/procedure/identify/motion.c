#include "procedure/identify/motion.h"

#include <math.h>
#include <stdlib.h>

#include "base/linalg.h"
#include "daq/bench.h"
#include "model/modes.h"
#include "setup/describe.h"

#define WIDTH 0.12      /* of the bell about a mode, in the logarithm of frequency */
#define REACH 2.5       /* widths */
#define NEGLIGIBLE 0.01 /* of the greatest mode's part */
#define BAND_EDGE 0.1   /* of the greatest weight */

struct lines {
    size_t count;
    double frequency[DS_MAX_COORDINATES], part[DS_MAX_COORDINATES];
};

struct ds_weighting ds_weighting_even(struct ds_identify_band band)
{
    struct ds_weighting weighting = {.band = band, .centre = sqrt(band.from * band.to)};

    for (size_t i = 0; i < DS_WEIGHTING_POINTS; i++) {
        weighting.frequency[i] =
            band.from * pow(band.to / band.from, (double)i / (DS_WEIGHTING_POINTS - 1));
        weighting.weight[i] = 1 / sqrt(DS_WEIGHTING_POINTS);
    }
    return weighting;
}

/* The shape of the ground's load, if an excitation shakes the ground; or NULL. */
static const double *find_ground(const struct ds_plan *plan)
{
    const struct ds_port *ports = plan->model.body->structure->ports;

    for (size_t i = 0; i < ds_plan_count(plan, DS_STAGE_EXCITATION); i++) {
        int port = plan->waves[i].port;

        if (port >= 0 && ds_text_equal(ports[port].name, "ground"))
            return ports[port].shape;
    }
    return NULL;
}

/*
 * A mode's part is the motion that a blow on the port leaves in it there. An earthquake has little
 * above the first modes, so for the ground it is the motion that a steady acceleration gives.
 */
static double part_of(size_t size, const struct ds_mode *mode, const double *port,
                      const double *ground)
{
    double share = ds_dot(size, port, mode->shape);

    return ground ? fabs(share * ds_dot(size, ground, mode->shape)) / pow(mode->omega, 2)
                  : pow(share, 2) / mode->omega;
}

static struct lines find_lines(const struct ds_test *test, size_t link, double top)
{
    const struct ds_structure *structure = test->plan.model.body->structure;
    const double *ground = find_ground(&test->plan);
    double port[DS_MAX_COORDINATES] = {0};
    struct ds_modes *modes = malloc(sizeof *modes);
    struct lines lines = {0};
    struct ds_error ignored;
    double parts[DS_MAX_COORDINATES] = {0};
    double greatest = 0;
    size_t count = modes && ds_modes_find(structure, 0, modes, &ignored) ? modes->count : 0;

    ds_link_shape(&test->plan.links[link], structure, port);
    for (size_t i = 0; i < count; i++) {
        if (modes->at[i].kind == DS_MODE_ELASTIC)
            parts[i] = part_of(structure->size, &modes->at[i], port, ground);
        greatest = fmax(greatest, parts[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (parts[i] > NEGLIGIBLE * greatest && modes->at[i].omega <= 2 * M_PI * top) {
            lines.frequency[lines.count] = modes->at[i].omega / (2 * M_PI);
            lines.part[lines.count++] = parts[i];
        }
    }
    free(modes);
    return lines;
}

/* NULL if the file does not describe the specimen. */
static struct ds_test *couple(const struct ds_test *test)
{
    struct ds_test_options options = test->options;
    struct ds_problems problems = {0};
    char *text = ds_describe_file(test);

    options.bench_text = test->bench ? ds_bench_text(test->bench) : NULL;
    options.simulated = options.coupled = true;

    struct ds_test *coupled = text ? ds_test_parse(text, test->file, &options, &problems) : NULL;

    ds_problems_clear(&problems);
    free(text);
    return coupled;
}

static void weigh(const struct lines *lines, struct ds_weighting *weighting)
{
    double greatest = 0;

    for (size_t i = 0; i < DS_WEIGHTING_POINTS; i++) {
        weighting->weight[i] = 0;
        for (size_t line = 0; line < lines->count; line++) {
            double distance = log(weighting->frequency[i] / lines->frequency[line]) / WIDTH;

            weighting->weight[i] += lines->part[line] * exp(-distance * distance / 2);
        }
        if (weighting->weight[i] > greatest) {
            greatest = weighting->weight[i];
            weighting->centre = weighting->frequency[i];
        }
    }

    double size = sqrt(ds_dot(DS_WEIGHTING_POINTS, weighting->weight, weighting->weight));

    weighting->band = (struct ds_identify_band){INFINITY, 0};
    for (size_t i = 0; i < DS_WEIGHTING_POINTS; i++) {
        if (weighting->weight[i] >= BAND_EDGE * greatest)
            weighting->band = (struct ds_identify_band){
                fmin(weighting->band.from, weighting->frequency[i]), weighting->frequency[i]};
        weighting->weight[i] /= size;
    }
}

bool ds_weighting_of_modes(const struct ds_test *test, size_t link, double top,
                           struct ds_weighting *weighting)
{
    struct ds_test *coupled = couple(test);
    struct lines lines = find_lines(coupled ? coupled : test, link, top);
    double reach = exp(REACH * WIDTH);

    ds_test_destroy(coupled);
    if (lines.count == 0)
        return false;

    *weighting = ds_weighting_even((struct ds_identify_band){
        lines.frequency[0] / reach, fmin(top, lines.frequency[lines.count - 1] * reach)});
    weigh(&lines, weighting);
    return true;
}
