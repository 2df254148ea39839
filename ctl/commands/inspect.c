#include <math.h>
#include <stdlib.h>

#include "convert/matlab_read.h"
#include "ctl/options.h"
#include "ctl/output.h"
#include "ctl/plot/envelope.h"
#include "ctl/plot/figure.h"
#include "ctl/plot/stamp.h"
#include "import/definite.h"
#include "import/record.h"
#include "rpc/json.h"
#include "setup/data.h"

#define SHOWN_ROWS 6
#define FIXED_STIFFNESS 1e36 /* what Abaqus puts on the diagonal of a held degree of freedom */

static const struct ds_option file = {.value = "FILE", .kind = DS_VALUE_FILE};
static const struct ds_option step = {"--step", "TIME", .kind = DS_VALUE_TIME};
static const struct ds_option column = {"--column", "NAME", .kind = DS_VALUE_TEXT};
static const struct ds_option variable = {"--variable", "NAME", .kind = DS_VALUE_TEXT};
static const struct ds_option as = {"--as", "KIND", DS_VALUE_CHOICE,
                                    .choices = DS_TEXTS("record", "matrix")};

/* Both kinds give every member, so that the shape is fixed. */
static json_t *new_result(const char *kind, const char *format)
{
    static const char *const keys[] = {
        "samples",    "step",      "start",  "duration", "peak",         "peak_time",
        "unit",       "title",     "plot",   "rows",     "nonzeros",     "empty_rows",
        "fixed_rows", "symmetric", "labels", "diagonal", "definiteness", "indefinite_row"};
    json_t *result = json_pack("{ss ss}", "kind", kind, "format", format);

    for (size_t i = 0; i < DS_COUNT(keys); i++)
        json_object_set_new(result, keys[i], json_null());
    json_object_set_new(result, "labels", json_array());
    json_object_set_new(result, "diagonal", json_array());
    return result;
}

static void set_count(json_t *result, const char *key, size_t count)
{
    json_object_set_new(result, key, json_integer((json_int_t)count));
}

static double time_of(const struct ds_record *record, size_t index)
{
    return record->start + (double)index * record->step;
}

static bool draw(const struct ds_record *record, const char *name, const char *path,
                 struct ds_error *error)
{
    struct ds_envelope *envelope = ds_allocated(calloc(1, sizeof *envelope));

    for (size_t i = 0; i < record->count; i++)
        ds_envelope_add(envelope, i * DS_ENVELOPE_COLUMNS / record->count, time_of(record, i),
                        record->values[i]);
    ds_envelope_finish(envelope);

    struct ds_series series = {.x = envelope->x, .y = envelope->y, .count = envelope->count};
    struct ds_panel panel = {{"value in the file", record->unit, .unprefixed = true}, &series, 1};
    struct ds_figure figure = {name, {"time", "s", .unprefixed = true}, &panel, .panel_count = 1};
    bool drawn = ds_figure_save(&figure, path, error);

    free(envelope);
    return drawn;
}

static json_t *describe_record(struct ds_call *call, const struct ds_record *record)
{
    const char *name = ds_call_text(call, &file);
    const char *path = ds_call_text(call, &ds_option_plot);
    struct ds_error error;
    size_t peak = 0;

    if (isnan(record->step))
        return ds_call_fail(call, DS_EXIT_FAILED,
                            "%s: the file gives no step for its %zu samples; give the time between "
                            "two of them with --step",
                            name, record->count);
    if (path && !draw(record, basename(name), path, &error))
        return ds_call_fail_error(call, &error);

    for (size_t i = 0; i < record->count; i++)
        peak = fabs(record->values[i]) > fabs(record->values[peak]) ? i : peak;

    json_t *result = new_result("record", record->format);

    set_count(result, "samples", record->count);
    json_object_set_new(result, "step", ds_json_number(record->step));
    json_object_set_new(result, "start", ds_json_number(record->start));
    json_object_set_new(result, "duration",
                        ds_json_number((double)(record->count - 1) * record->step));
    json_object_set_new(result, "peak", ds_json_number(record->values[peak]));
    json_object_set_new(result, "peak_time", ds_json_number(time_of(record, peak)));
    json_object_set_new(result, "unit", ds_json_text(*record->unit ? record->unit : NULL));
    json_object_set_new(result, "title", ds_json_text(*record->title ? record->title : NULL));
    json_object_set_new(result, "plot", ds_json_text(path));
    return result;
}

static void describe_rows(const struct ds_matrix *matrix, json_t *result)
{
    size_t n = matrix->size;
    size_t nonzeros = 0;
    size_t fixed = 0;

    for (size_t i = 0; i < n * n; i++)
        nonzeros += matrix->values[i] != 0;
    for (size_t i = 0; i < n; i++) {
        fixed += matrix->values[i * n + i] >= FIXED_STIFFNESS;
        json_array_append_new(json_object_get(result, "diagonal"),
                              ds_json_number(matrix->values[i * n + i]));
        if (matrix->labels)
            json_array_append_new(json_object_get(result, "labels"),
                                  json_pack("{si si}", "node", matrix->labels[i].node, "direction",
                                            matrix->labels[i].direction));
    }
    set_count(result, "rows", n);
    set_count(result, "nonzeros", nonzeros);
    set_count(result, "fixed_rows", fixed);
}

static json_t *describe_matrix(struct ds_call *call, const struct ds_matrix *matrix)
{
    struct ds_definiteness sign;
    struct ds_error error;

    if (ds_call_has(call, &ds_option_plot))
        return ds_call_fail(call, DS_EXIT_FAILED, "%s is a matrix, and --plot draws only records",
                            ds_call_text(call, &file));
    if (!ds_matrix_definiteness(matrix, &sign, &error))
        return ds_call_fail_error(call, &error);

    json_t *result = new_result("matrix", matrix->format);
    const char *word = sign.singular ? "singular" : sign.empty_rows ? "semidefinite" : "definite";

    describe_rows(matrix, result);
    set_count(result, "empty_rows", sign.empty_rows);
    json_object_set_new(result, "symmetric", json_true());
    json_object_set_new(result, "definiteness", json_string(sign.indefinite ? "indefinite" : word));
    if (sign.indefinite)
        set_count(result, "indefinite_row", sign.row + 1);
    return result;
}

static bool import(const struct ds_call *call, struct ds_record *record, struct ds_matrix *matrix,
                   struct ds_error *error)
{
    const char *path = ds_call_text(call, &file);
    const char *kind = ds_call_text(call, &as);
    struct ds_import_hints hints = {ds_call_text(call, &variable), ds_call_text(call, &column),
                                    ds_call_number(call, &step, 0)};

    if (!kind)
        return ds_import_either(path, hints, ds_matlab_read_array, record, matrix, error);
    if (ds_text_equal(kind, "record"))
        return ds_import_record(path, hints, ds_matlab_read_array, record, error);
    return ds_import_matrix(path, hints, ds_matlab_read_array, matrix, error);
}

/* As a run or a saved test keeps it. */
static json_t *describe_copy(struct ds_call *call)
{
    struct ds_error error;
    struct ds_data *data = ds_data_read(ds_call_text(call, &file), true, &error);

    if (!data)
        return ds_call_fail_error(call, &error);

    struct ds_record record = data->record;
    struct ds_matrix matrix = data->matrix;
    double given = ds_call_number(call, &step, record.step);
    json_t *result = NULL;

    ds_text_copy(record.format, sizeof record.format, "a test's copy");
    ds_text_copy(record.title, sizeof record.title, data->source);
    ds_text_copy(matrix.format, sizeof matrix.format, record.format);
    if (isnan(record.step))
        record.step = given;

    if (!record.values)
        result = describe_matrix(call, &matrix);
    else if (fabs(given - record.step) > DS_IMPORT_STEP_TOLERANCE * given)
        ds_call_fail(call, DS_EXIT_FAILED, "--step is %g s, but the copy's is %g s; leave it out",
                     given, record.step);
    else
        result = describe_record(call, &record);
    ds_data_destroy(data);
    return result;
}

static json_t *run(struct ds_call *call)
{
    const char *path = ds_call_text(call, &ds_option_plot);
    struct ds_record record = {0};
    struct ds_matrix matrix = {0};
    struct ds_error error;

    if (!(ds_call_number(call, &step, 1) > 0))
        return ds_call_fail(call, DS_EXIT_USAGE, "--step must be more than 0");
    if (path && !ds_figure_check_path(path, &error))
        return ds_call_fail_error(call, &error);
    if (ds_data_is_name(basename(ds_call_text(call, &file))))
        return describe_copy(call);
    if (!import(call, &record, &matrix, &error))
        return ds_call_fail_error(call, &error);

    json_t *result =
        record.values ? describe_record(call, &record) : describe_matrix(call, &matrix);

    free(record.values);
    free(matrix.values);
    return result;
}

static void print_record(const json_t *result)
{
    const char *unit = ds_member_text(result, "unit");

    if (*ds_member_text(result, "title"))
        printf("title     %s\n", ds_member_text(result, "title"));
    printf("samples   %lld\n", ds_member_whole(result, "samples"));
    printf("step      %.10g s\n", ds_member_number(result, "step"));
    printf("duration  %.10g s\n", ds_member_number(result, "duration"));
    printf("peak      %.10g%s%s at %.10g s\n", ds_member_number(result, "peak"), *unit ? " " : "",
           unit, ds_member_number(result, "peak_time"));
    printf("unit      %s\n", *unit ? unit : "not stated in the file");
    if (*ds_member_text(result, "plot"))
        printf("drew it in %s\n", ds_member_text(result, "plot"));
}

static void print_sign(const json_t *result)
{
    const char *word = ds_member_text(result, "definiteness");
    long long empty = ds_member_whole(result, "empty_rows");

    printf("sign      symmetric, ");
    if (ds_text_equal(word, "indefinite"))
        printf("indefinite, which shows at row %lld: no mass or stiffness of a stable structure",
               ds_member_whole(result, "indefinite_row"));
    else if (ds_text_equal(word, "singular"))
        printf("semidefinite: some motion meets no stiffness, or moves no mass");
    else
        printf("positive %s", word);
    if (empty)
        printf(", with %s (massless, in a mass matrix)", ds_show_count(empty, "empty row").text);
    putchar('\n');
}

static void print_matrix(const json_t *result)
{
    const json_t *diagonal = json_object_get(result, "diagonal");
    const json_t *labels = json_object_get(result, "labels");
    size_t rows = json_array_size(diagonal);

    printf("rows      %zu\n", rows);
    printf("nonzeros  %lld\n", ds_member_whole(result, "nonzeros"));
    print_sign(result);
    if (ds_member_whole(result, "fixed_rows"))
        printf("fixed     %s, with 1e36 or more on the diagonal\n",
               ds_show_count(ds_member_whole(result, "fixed_rows"), "row").text);

    printf("diagonal ");
    for (size_t i = 0; i < rows && i < SHOWN_ROWS; i++)
        printf(" %g", json_number_value(json_array_get(diagonal, i)));
    puts(rows > SHOWN_ROWS ? " ..." : "");

    if (json_array_size(labels))
        printf("\n%8s %8s %10s\n", "row", "node", "direction");
    for (size_t i = 0; i < json_array_size(labels); i++) {
        if (i == (size_t)4 * SHOWN_ROWS) {
            puts("--json lists the rest");
            break;
        }
        printf("%8zu %8lld %10lld\n", i + 1, ds_member_whole(json_array_get(labels, i), "node"),
               ds_member_whole(json_array_get(labels, i), "direction"));
    }
}

static void print(const struct ds_call *call, const json_t *result)
{
    const char *kind = ds_member_text(result, "kind");

    (void)call;
    printf("%-9s %s\n", kind, ds_member_text(result, "format"));
    if (ds_text_equal(kind, "record"))
        print_record(result);
    else
        print_matrix(result);
}

const struct ds_command ds_command_inspect = {
    .name = "inspect",
    .summary = "show how a record or a matrix is read",
    .description =
        "Reads a file as a test would, and shows what it holds. Records: PEER, USGS SMC, one "
        "column, time and value, several samples a row, CSV, MATLAB and NumPy. Matrices: CSV and "
        "plain text, Matrix Market, Abaqus, SAP2000, MATLAB and NumPy.\n"
        "Nothing is guessed. A file that gives no step needs --step, and one that is ambiguous, "
        "ragged or unsymmetric is refused with the line and the cause.",
    .result =
        "Gives kind and format. For a record: samples, step, start, duration, peak (as in the "
        "file, with its sign), peak_time, unit, title and plot. For a matrix: rows, nonzeros, "
        "empty_rows, fixed_rows, symmetric, definiteness (definite, semidefinite by its empty "
        "rows, singular or indefinite), indefinite_row, diagonal and labels. The other kind's "
        "members are null or empty.",
    .uses = DS_USES(
        {&file, .help = "The record or the matrix.", .required = true},
        {&step, .help = "The time between two samples, if the file does not give it."},
        {&column, .help = "The record's column, if there are several: a heading, a number from 1, "
                          "or all, for samples that run on from row to row."},
        {&variable, .help = "The array to read, if a MATLAB file holds several."},
        {&as, .help = "Read it as a record or a matrix. Default: by its shape."},
        {&ds_option_plot, .help = "Draw the record: .png, .svg or .pdf. A picture of the same "
                                  "name is replaced."},
        DS_FOOTER_USE),
    .examples = DS_TEXTS("printf '0\\n0.12\\n-0.31\\n' >ag.txt && dsctl inspect ag.txt --step 20ms",
                         "printf '5.5e6,-2.5e6\\n-2.5e6,2.5e6\\n' >K.csv && dsctl inspect K.csv"),
    .run = run,
    .print = print,
};
