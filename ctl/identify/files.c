#include "ctl/identify/files.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "config/yaml.h"
#include "convert/csv.h"
#include "setup/copies.h"

void ds_identified_phases(const struct ds_identified *identified, size_t channel, double *phases)
{
    const struct ds_identify_findings *findings = &identified->findings;
    bool fitted = findings->fitted && (int)channel == identified->design.follower;
    double dead_time = fitted ? findings->fit.lag.dead_time : 0;
    double last = 0;

    /* A dead time can turn it by over half a turn between two points, so that is set aside. */
    for (size_t i = 0; i < identified->sweep.count; i++) {
        const struct ds_identify_point *point = &identified->sweep.points[i];
        double turned = 360 * point->frequency * dead_time;

        phases[i] = NAN;
        if (ds_identify_is_sound(&point->at[channel])) {
            last += remainder(carg(point->at[channel].response) * 180 / M_PI + turned - last, 360);
            phases[i] = last - turned;
        }
    }
}

static void print_rows(struct ds_csv *csv, const struct ds_identified *identified, size_t channel)
{
    double phases[DS_IDENTIFY_POINTS] = {0};

    ds_identified_phases(identified, channel, phases);
    for (size_t i = 0; i < identified->sweep.count; i++) {
        const struct ds_identify_point *point = &identified->sweep.points[i];
        const struct ds_identify_reading *reading = &point->at[channel];

        ds_csv_text(csv, identified->design.channels[channel].name);
        ds_csv_format(csv, "%.9g,%.6g,%.6f", point->frequency, point->amplitude,
                      reading->coherence);
        if (ds_identify_is_sound(reading))
            ds_csv_format(csv, "%.9g,%.9g,%.9g,%.9g,%.3g", cabs(reading->response),
                          phases[i] * M_PI / 180, creal(reading->response),
                          cimag(reading->response), reading->uncertainty);
        else
            ds_csv_format(csv, ",,,,");
        ds_csv_end_row(csv);
    }
}

static void print_table(struct ds_csv *csv, const void *context)
{
    const struct ds_identified *identified = context;

    ds_csv_format(csv, "input,frequency,amplitude,coherence,gain,phase,real,imaginary,uncertainty");
    ds_csv_end_row(csv);
    for (size_t i = 0; i < identified->design.channel_count; i++)
        print_rows(csv, identified, i);
}

bool ds_identified_table(const struct ds_identified *identified, const char *path,
                         struct ds_error *error)
{
    return ds_csv_save(path, print_table, identified, error);
}

bool ds_identified_test(const struct ds_identified *identified, const char *path,
                        struct ds_error *error)
{
    struct ds_test *test =
        ds_identify_change(identified->test, identified->findings.changes, error);

    if (!test) {
        ds_error_prefix(error, "the test does not take what was measured");
        return false;
    }

    char *text = ds_allocated(ds_yaml_format(test->tree));
    bool saved =
        ds_copies_save_beside(test->stock, path, error) && ds_file_replace(path, text, error);

    free(text);
    ds_test_destroy(test);
    return saved;
}

bool ds_identified_changes(const struct ds_identified *identified, const char *path,
                           struct ds_error *error)
{
    json_t *changes = identified->findings.changes;
    char *lines = NULL;
    size_t size = 0;
    FILE *out = ds_allocated(open_memstream(&lines, &size));

    for (void *at = json_object_iter(changes); at; at = json_object_iter_next(changes, at)) {
        const char *text = json_string_value(json_object_iter_value(at));

        fprintf(out, "%s=%s\n", json_object_iter_key(at), text ? text : "null");
    }

    bool saved = (fclose(out) == 0 || DS_FAIL(error, "out of memory")) &&
                 ds_file_replace(path, lines, error);

    free(lines);
    return saved;
}
