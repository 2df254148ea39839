/* Public files as their users saved them, from the folder that DS_DATA names. */
#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "convert/matlab_read.h"
#include "tests/support/check.h"
#include "tests/unit/import/saved.h"

struct reading {
    struct ds_record record;
    struct ds_matrix matrix;
    double *values;
    size_t count;
};

static struct reading read_path(const char *path, const char *name)
{
    struct reading got;
    struct ds_error error;

    if (!ds_import_either(path, (struct ds_import_hints){0}, ds_matlab_read_array, &got.record,
                          &got.matrix, &error)) {
        print_error("# %s\n", error.message);
        check_fail(name, __FILE__, __LINE__);
    }
    got.values = got.record.values ? got.record.values : got.matrix.values;
    got.count = got.record.count + got.matrix.size * got.matrix.size;
    return got;
}

/* A text must read alike in every way of saving it. */
static struct reading read_file(const char *name)
{
    const char *folder = getenv("DS_DATA");
    char path[PATH_MAX];
    struct ds_error error;

    if (!folder || access(folder, R_OK) != 0) {
        print_message("# skipped: DS_DATA names no folder of real files\n");
        skip();
    }
    ds_text_format(path, sizeof path, "%s/%s", folder, name);

    struct reading clean = read_path(path, name);
    char *text = strstr(name, ".mat") ? NULL : ds_file_read_text(path, 1 << 20, &error);

    for (enum saving how = 1; text && how < SAVINGS; how++) {
        struct reading other = read_path(save(text, how), name);

        assert_int_equal(other.count, clean.count);
        assert_memory_equal(other.values, clean.values, clean.count * sizeof(double));
        assert_memory_equal(&other.record.step, &clean.record.step, sizeof(double));
        assert_string_equal(other.record.unit, clean.record.unit);
        free(other.values);
    }
    free(text);
    return clean;
}

SCENARIO(records_read_to_their_stated_values)
{
    static const struct {
        const char *name;
        size_t count;
        double step, peak; /* 0 where the file's source states none */
        const char *unit;
    } files[] = {
        {"records/RSN8883_14383980_13849090.AT2", 16396, 0.005, 0.095678815, "g"},
        {"records/2516b_a.smc", 41200, 0.005, 39.104, "cm/s2"},
        {"records/ChiChi.txt", 11800, 0.005, 0.1828707, ""},
        {"records/test_motion_dt0p01.txt", 4684, 0.01, -1.41, ""},
        {"records/elcentro_akchopra.dat", 1560, 0, -0.31882, ""},
        {"records/elcentro_S00E_1940.dat", 2688, 0, -341.705, ""},
        {"records/ElCentroAccelNoScaling.mat", 2060, 0.02, 0, ""},
        {"benchmark/elcentro.csv", 2060, 0.02, 0, "m/s2"},
        {"benchmark/kobe.csv", 5095, 0.01, 0, "m/s2"},
    };

    for (size_t i = 0; i < DS_COUNT(files); i++) {
        struct ds_record record = read_file(files[i].name).record;
        double peak = 0;

        for (size_t k = 0; k < record.count; k++)
            peak = fabs(record.values[k]) > fabs(peak) ? record.values[k] : peak;
        assert_int_equal(record.count, files[i].count);
        require(files[i].step > 0 ? record.step == files[i].step : isnan(record.step));
        require(files[i].peak == 0 || peak == files[i].peak);
        assert_string_equal(record.unit, files[i].unit);
        free(record.values);
    }
}

SCENARIO(matrices_read_to_their_stated_sizes)
{
    static const struct {
        const char *name;
        size_t size, filled; /* on the diagonal */
    } files[] = {
        {"matrices/marths_M_matrix.csv", 29, 15},
        {"matrices/marths_K_matrix.csv", 29, 29},
        {"matrices/abaqus_model_MASS1.mtx", 14, 14},
        {"matrices/abaqus_model_STIF1.mtx", 14, 14},
        {"matrices/bcsstm01.mtx", 48, 24},
        {"matrices/opensees_printA_M.txt", 3, 3},
        {"matrices/opensees_printA_K.txt", 3, 3},
        {"benchmark/case1_M.csv", 3, 3},
        {"benchmark/case2_C.csv", 3, 3},
        {"benchmark/case3_K.csv", 3, 3},
    };

    for (size_t i = 0; i < DS_COUNT(files); i++) {
        struct ds_matrix matrix = read_file(files[i].name).matrix;
        size_t filled = 0;

        for (size_t k = 0; k < matrix.size; k++)
            filled += matrix.values[k * matrix.size + k] > 0;
        assert_int_equal(matrix.size, files[i].size);
        assert_int_equal(filled, files[i].filled);
        free(matrix.values);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_read_to_their_stated_values),
        cmocka_unit_test(matrices_read_to_their_stated_sizes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
