/* rig.responses: what was measured of a rig that has no model. */
#include <math.h>
#include <stdlib.h>

#include "setup/builder.h"

#define SEPARATORS ", \t\r\n"

enum {
    OUTPUT = DS_RESPONSE_LISTS,
    INPUT,
    RATE
};

static const struct ds_param response_params[] = {
    [DS_RESPONSE_FREQUENCIES] = {"frequencies",
                                 "4 to 600 bare numbers in Hz, rising. The first and the last "
                                 "are the band in which it holds.",
                                 0, .kind = DS_PARAM_LIST},
    [DS_RESPONSE_REAL] = {"real", "At each, the real part of the input over the output, in SI.", 0,
                          .kind = DS_PARAM_LIST},
    [DS_RESPONSE_IMAGINARY] = {"imaginary", "The imaginary part, which a lag makes negative.", 0,
                               .kind = DS_PARAM_LIST},
    [OUTPUT] = {"output", "The output that was driven.", 0, .kind = DS_PARAM_TEXT},
    [INPUT] = {"input", "The input that answered.", 0, .kind = DS_PARAM_TEXT},
    [RATE] = {"rate", "The loop's rate at the measurement; by default loop.rate.",
              offsetof(struct ds_response, rate), .unit = "Hz",
              .flags = DS_PARAM_OPTIONAL | DS_PARAM_POSITIVE},
    {0},
};

void ds_list_responses(const struct ds_reference *reference)
{
    ds_list(reference, "rig.responses.NAME", NULL,
            "A measured frequency response, as 'dsctl identify' writes it. The stability analysis "
            "and the guard use it where the rest of the rig section has no model.",
            response_params);
}

const struct ds_response *ds_responses_find(const struct ds_responses *responses, int output,
                                            int input)
{
    for (size_t i = 0; i < responses->count; i++) {
        if (responses->at[i].output == output && responses->at[i].input == input)
            return &responses->at[i];
    }
    return NULL;
}

void ds_responses_release(struct ds_responses *responses)
{
    for (size_t i = 0; i < responses->count; i++)
        free(responses->at[i].lists);
    responses->count = 0;
}

static int read_channel(struct ds_section *entry, int row, const struct ds_channels *channels)
{
    const char *prefix = row == OUTPUT ? "outputs." : "inputs.";
    const char *name = ds_read_text(entry, &response_params[row]);
    struct ds_error error;

    if (!name)
        return -1;

    int index =
        ds_find_channel(channels, name + (ds_text_starts(name, prefix) ? strlen(prefix) : 0),
                        row == OUTPUT ? "test's outputs" : "test's inputs", &error);

    if (index < 0)
        ds_section_problem(entry, response_params[row].name, "%s", error.message);
    return index;
}

static bool parse_list(const char *text, double *values, size_t *count, struct ds_error *error)
{
    *count = 0;
    for (text += strspn(text, SEPARATORS); *text; text += strspn(text, SEPARATORS)) {
        int length = (int)strcspn(text, SEPARATORS);
        char *end = NULL;
        double value = strtod(text, &end);

        if (end != text + length || !isfinite(value))
            return DS_FAIL(error, "item %zu, '%.*s', is not a bare number", *count + 1,
                           length < 40 ? length : 40, text);
        if (*count == DS_RESPONSE_MAX_POINTS)
            return DS_FAIL(error, "give at most %d numbers", DS_RESPONSE_MAX_POINTS);
        values[(*count)++] = value;
        text = end;
    }
    return *count >= DS_RESPONSE_MIN_POINTS ||
           DS_FAIL(error, "give at least %d numbers", DS_RESPONSE_MIN_POINTS);
}

static bool check_frequencies(const struct ds_response *response, struct ds_error *error)
{
    const double *frequencies = response->lists[DS_RESPONSE_FREQUENCIES];

    for (size_t i = 0; i < response->count; i++) {
        if (frequencies[i] <= (i ? frequencies[i - 1] : 0))
            return DS_FAIL(error, "they must rise from above 0, but item %zu is %g", i + 1,
                           frequencies[i]);
    }
    return true;
}

static void parse_lists(const struct ds_section *entry, struct ds_response *response)
{
    for (int list = 0; list < DS_RESPONSE_LISTS && response->texts[list]; list++) {
        struct ds_error error;
        size_t count = 0;
        bool sound = parse_list(response->texts[list], response->lists[list], &count, &error);

        if (list == DS_RESPONSE_FREQUENCIES) {
            response->count = count;
            sound = sound && check_frequencies(response, &error);
        } else if (sound && count != response->count) {
            sound = DS_FAIL(&error, "it has %zu numbers for %zu frequencies; give one for each",
                            count, response->count);
        }
        if (!sound) {
            ds_section_problem(entry, NULL, "%s: %s", response_params[list].name, error.message);
            return;
        }
    }
}

/* An analysis builds thousands of tests that differ in something else. */
static bool copy_lists(const struct ds_test *previous, struct ds_response *response)
{
    const struct ds_response *old =
        previous ? ds_responses_find(&previous->responses, response->output, response->input)
                 : NULL;

    for (int list = 0; list < DS_RESPONSE_LISTS; list++) {
        if (!old || !response->texts[list] ||
            !ds_text_equal(old->texts[list], response->texts[list]))
            return false;
    }
    response->count = old->count;
    memcpy(response->lists, old->lists, DS_RESPONSE_LISTS * sizeof *old->lists);
    return true;
}

static void read_response(struct ds_builder *builder, struct ds_section *entry)
{
    struct ds_test *test = builder->test;
    struct ds_response response = {.name = entry->node->key, .rate = test->loop.rate};

    response.output = read_channel(entry, OUTPUT, &test->request.outputs);
    response.input = read_channel(entry, INPUT, &test->request.inputs);
    ds_section_read(entry, &response_params[RATE], &response);
    for (int list = 0; list < DS_RESPONSE_LISTS; list++)
        response.texts[list] = ds_read_text(entry, &response_params[list]);
    ds_section_close(entry);

    const struct ds_response *twin =
        ds_responses_find(&test->responses, response.output, response.input);

    if (twin && response.output >= 0 && response.input >= 0)
        ds_section_problem(entry, NULL, "%s has the same output and input; keep one of them",
                           twin->name);

    response.lists = calloc(DS_RESPONSE_LISTS, sizeof *response.lists);
    if (!response.lists)
        ds_section_problem(entry, NULL, "out of memory");
    else if (!copy_lists(builder->previous, &response))
        parse_lists(entry, &response);
    test->responses.at[test->responses.count++] = response;
}

void ds_read_responses(struct ds_builder *builder, struct ds_section *rig)
{
    struct ds_section responses = ds_section_open(rig, "responses");
    struct ds_section entry = {0};

    while (ds_section_next(&responses, NULL, &entry) &&
           ds_check_room(&entry, builder->test->responses.count, DS_MAX_RESPONSES, "responses"))
        read_response(builder, &entry);
}
