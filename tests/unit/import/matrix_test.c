#include "import/definite.h"
#include "tests/support/check.h"
#include "tests/unit/import/saved.h"

#define NO_HINTS ((struct ds_import_hints){0})

#define DENSE "5.5,-2.5,0\n-2.5,4e3,-1\n0,-1,7\n"
#define LOWER "1 1 5.5\n2 1 -2.5\n2 2 4e3\n3 2 -1\n3 3 7\n"
#define UPPER "1 2 -2.5\n2 3 -1\n"
#define BANNER "%%MatrixMarket matrix "

static const double stiffness[] = {5.5, -2.5, 0, -2.5, 4e3, -1, 0, -1, 7};

static struct ds_matrix read_saved(const char *text, enum saving how)
{
    struct ds_matrix matrix;
    struct ds_error error;

    if (!ds_import_matrix(save(text, how), NO_HINTS, NULL, &matrix, &error)) {
        print_error("# saved in way %d: %s\n", how, error.message);
        check_fail(text, __FILE__, __LINE__);
    }
    return matrix;
}

static void expect_values(struct ds_matrix matrix, size_t size, const double *values)
{
    assert_int_equal(matrix.size, size);
    assert_memory_equal(matrix.values, values, size * size * sizeof *values);
    free(matrix.values);
}

SCENARIO(every_form_reads_alike_however_it_is_saved)
{
    static const char *const forms[] = {
        DENSE,
        "\n5.5 -2.5 0 \n-2.5 4e+03 -1 \n0 -1 7 \n\n",
        "x1,x2,x3\n" DENSE,
        "3\n" DENSE,
        "3,3\n" DENSE,
        "0,1,2\n" DENSE,
        "5.5\n-2.5 4e3\n0 -1 7\n",
        "5.5 -2.5 0\n4e3 -1\n7\n",
        BANNER "coordinate real symmetric\n% a comment\n3 3 5\n" LOWER,
        BANNER "coordinate real general\n3 3 7\n" LOWER UPPER,
        BANNER "array real general\n3 3\n5.5\n-2.5\n0\n-2.5\n4e3\n-1\n0\n-1\n7\n",
        BANNER "array real symmetric\n3 3\n5.5\n-2.5\n0\n4e3\n-1\n7\n",
        "3 3 5\n" LOWER,
        "3 3\n5.5\n-2.5\n0\n4e3\n-1\n7\n",
        LOWER UPPER,
        "Note: the lower half of a symmetric matrix\nRow Col Value\n" LOWER,
        "-1,2, -1,2, 5.5\n4,1, -1,2, -2.5\n4,1, 4,1, 4e3\n4,1, 4,6, -1\n4,6, 4,6, 7\n",
    };

    for (size_t i = 0; i < DS_COUNT(forms); i++) {
        for (enum saving how = 0; how < SAVINGS; how++)
            expect_values(read_saved(forms[i], how), 3, stiffness);
    }
    expect_values(read_saved(",0,1,2\n0,5.5,-2.5,0\n1,-2.5,4e3,-1\n2,0,-1,7\n", AS_IT_IS), 3,
                  stiffness);
}

SCENARIO(small_matrices_are_told_from_lists_of_entries)
{
    static const struct {
        const char *text;
        size_t size;
        double values[9];
    } cases[] = {
        {"12.5\n", 1, {12.5}},
        {"1000,0\n0,900\n", 2, {1000, 0, 0, 900}},
        {"2,1\n1,2\n", 2, {2, 1, 1, 2}},
        {"2 1 1\n1 2 1\n1 1 2\n", 3, {2, 1, 1, 1, 2, 1, 1, 1, 2}},
        {"1 1 1\n1 1 1\n1 1 1\n", 3, {1, 1, 1, 1, 1, 1, 1, 1, 1}},
        {"1 1 10\n2 2 20\n3 3 30\n", 3, {10, 0, 0, 0, 20, 0, 0, 0, 30}},
        {"1 1 4\n2 1 -1\n2 2 3\n", 2, {4, -1, -1, 3}},
        {"2 2 2\n1 1 4\n2 2 3\n", 2, {4, 0, 0, 3}},
        {"3 3 1\n1 1 4\n", 3, {4}},
        {BANNER "coordinate real symmetric\n2 2 0\n", 2, {0}},
    };

    for (size_t i = 0; i < DS_COUNT(cases); i++) {
        for (enum saving how = 0; how < SAVINGS; how++)
            expect_values(read_saved(cases[i].text, how), cases[i].size, cases[i].values);
    }
}

SCENARIO(a_faulty_file_is_refused_with_its_line_and_cause)
{
    static const char *const faults[][2] = {
        {"5.5,-2.5,0\n-2.4,4e3,-1\n0,-1,7\n", "line 2: the matrix is not symmetric: entry (2, 1)"},
        {"1e9,0,0\n0,1e-3,1e-4\n0,0,1e-3\n", "line 3: the matrix is not symmetric"},
        {"2 1 0\n1 2 1\n0 3 2\n", "line 3: the matrix is not symmetric"},
        {"5.5,-2.5,0\n-2.5,4e3\n0,-1,7\n", "line 2 has 2 numbers where 3 are expected"},
        {"5.5,-2.5,0\n-2.5,4e3,-1\n0,-1\n", "line 3 has 2 numbers"},
        {"5.5,-2.5,0\n-2.5,4e3,-1\n", "2 rows of 3 numbers"},
        {"1.5\n2.5\n3.5\n", "must be square"},
        {"1 1 2\n1 2 2\n2 2 5\n", "it may be a 3 x 3 matrix, or a list of 3 entries"},
        {"1.000;0\n0;2.500\n", "is ambiguous"},
        {"1,000\t0\n0\t2,500\n", "is ambiguous"},
        {"1,000,0\n0,2,050\n", "groups thousands"},
        {"\"1,000.5\",0\n0,2.5\n", "line 1, column 1: \"1,000.5\""},
        {"3 3 6\n" LOWER, "line 1 promises 6 entries, but 5 follow"},
        {BANNER "coordinate real symmetric\n2 2 5\n" LOWER, "line 6: there is no row or column 3"},
        {BANNER "coordinate real symmetric\n3 4 5\n" LOWER, "line 2: the matrix is 3 x 4"},
        {BANNER "coordinate real general\n3 3 5\n" LOWER, "line 4: the matrix is not symmetric"},
        {BANNER "coordinate pattern symmetric\n2 2 1\n1 1\n",
         "line 1: the banner says \"pattern\""},
        {BANNER "coordinate real symmetric\n" LOWER, "line 2 should give the numbers"},
        {BANNER "array real general\n2 2\n1\n2\n3\n4\n", "line 5: the matrix is not symmetric"},
        {BANNER "array real general\n2 2\n1\n2\n3\n", "promises 4 entries, but 3 follow"},
        {LOWER "1 2 -2.4\n2 3 -1\n", "line 6: the matrix is not symmetric"},
        {LOWER "2 2 1\n", "line 6 repeats the entry of line 3"},
        {"0 0 1\n" LOWER, "line 1: 0 is no row or column"},
        {"1 1 l.5\n2 2 1\n3 3 1\n4 4 1\n5 5 1\n", "line 1, column 3"},
        {LOWER "9000 9000 1\n", "9000 rows, but may have 1 to 5000"},
    };

    for (size_t i = 0; i < DS_COUNT(faults); i++) {
        struct ds_matrix matrix;
        struct ds_error error = {"it was read"};

        ds_import_matrix(save(faults[i][0], AS_IT_IS), NO_HINTS, NULL, &matrix, &error);
        assert_contains(error.message, faults[i][1]);
        require(!matrix.values);
    }
}

SCENARIO(matrices_of_one_model_get_the_same_rows)
{
    struct ds_matrix mass = read_saved("10,1, 10,1, 3.0\n2,1, 2,1, 2.0\n", AS_IT_IS);
    struct ds_matrix spring =
        read_saved("2,1, 2,1, 5.0\n2,1, -1,6, -1.0\n-1,6, -1,6, 4.0\n", AS_IT_IS);
    struct ds_error error;

    require(ds_import_align((struct ds_matrix *[]){&mass, &spring}, 2, &error));
    assert_memory_equal(mass.labels, ((struct ds_dof[]){{-1, 6}, {2, 1}, {10, 1}}),
                        3 * sizeof *mass.labels);
    expect_values(mass, 3, (double[]){0, 0, 0, 0, 2, 0, 0, 0, 3});
    expect_values(spring, 3, (double[]){4, -1, 0, -1, 5, 0, 0, 0, 0});

    mass = read_saved("Note\n1 1 2.0\n2 2 3.0\n", AS_IT_IS);
    spring = read_saved(LOWER, AS_IT_IS);
    require(ds_import_align((struct ds_matrix *[]){&mass, &spring}, 2, &error));
    expect_values(mass, 3, (double[]){2, 0, 0, 0, 3, 0, 0, 0, 0});

    mass = read_saved("2.0 0\n0 3.0\n", AS_IT_IS);
    require(!ds_import_align((struct ds_matrix *[]){&mass, &spring}, 2, &error));
    assert_contains(error.message, "one matrix has 2 rows and another has 3");
    free(mass.values);
    free(spring.values);
}

SCENARIO(the_sign_of_a_matrix_is_told)
{
    static const struct {
        const char *text;
        struct ds_definiteness sign;
    } cases[] = {
        {DENSE, {0}},
        {"1e36 -1.0\n-1.0 1e-9\n", {0}},
        {"2.0 0 -1\n0 0 0\n-1 0 2\n", {.empty_rows = 1}},
        {"0.333333 -0.333333 0\n-0.333333 0.666666 -0.333334\n0 -0.333334 0.333334\n",
         {.singular = true}},
        {"1.0 -1.001\n-1.001 1.0\n", {.indefinite = true, .row = 1}},
        {"0 0.5\n0.5 1\n", {.indefinite = true}},
    };

    for (size_t i = 0; i < DS_COUNT(cases); i++) {
        struct ds_matrix matrix = read_saved(cases[i].text, AS_IT_IS);
        struct ds_definiteness sign;
        struct ds_error error;

        require(ds_matrix_definiteness(&matrix, &sign, &error));
        assert_int_equal(sign.empty_rows, cases[i].sign.empty_rows);
        assert_int_equal(sign.singular, cases[i].sign.singular);
        assert_int_equal(sign.indefinite, cases[i].sign.indefinite);
        require(!sign.indefinite || sign.row == cases[i].sign.row);
        free(matrix.values);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_reads_alike_however_it_is_saved),
        cmocka_unit_test(small_matrices_are_told_from_lists_of_entries),
        cmocka_unit_test(a_faulty_file_is_refused_with_its_line_and_cause),
        cmocka_unit_test(matrices_of_one_model_get_the_same_rows),
        cmocka_unit_test(the_sign_of_a_matrix_is_told),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
