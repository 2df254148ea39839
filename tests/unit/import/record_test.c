#include <stdio.h>

#include "import/import.h"
#include "tests/support/check.h"
#include "tests/unit/import/saved.h"

#define NO_HINTS ((struct ds_import_hints){0})

#define PEER_TOP "PEER NGA STRONG MOTION DATABASE RECORD\nSomewhere, 1/2/2003, 90\n"
#define IN_G "ACCELERATION TIME SERIES IN UNITS OF G\n"
#define ROWS "  .1250000E-01 -.7500000E-06  .2500000E+00 -.5000000E+00  .0000000E+00\n  .15E+01\n"
#define COLUMN "0.0125\n-7.5e-7\n0.25\n-0.5\n0\n1.5\n"
#define TIMED "0.02,0.0125\n0.04,-7.5e-7\n0.06,0.25\n0.08,-0.5\n0.1,0\n0.12,1.5\n"
#define THREE "0,9,0.0125\n0.02,8,-7.5e-7\n0.04,9,0.25\n0.06,7,-0.5\n0.08,9,0\n0.1,9,1.5\n"

#define INTEGERS                                                                                   \
    "    -32768    -32768    -32768    -32768    -32768    -32768    -32768    -32768\n"
#define REALS "  1.7000000E+38  1.7000000E+38  1.7000000E+38  1.7000000E+38  1.7000000E+38\n"
#define SMC(kind, rate)                                                                            \
    kind "\n*\n1234\n2003 01 02 SOMEWHERE\n*\n*\n*\n*\n*\n*\n*\n" INTEGERS INTEGERS                \
         "6 -32768 -32768 -32768 -32768 -32768 -32768 -32768\n" INTEGERS INTEGERS INTEGERS         \
         "1.7E+38 " rate                                                                           \
         " 1.7E+38 1.7E+38 1.7E+38\n" REALS REALS REALS REALS REALS REALS REALS REALS REALS        \
         "| a comment, dt = 7\n"                                                                   \
         " 1.2500E-2-7.5000E-7 2.5000E-1-5.0000E-1 0.0000E+0 1.5000E+0\n"

static const double samples[] = {0.0125, -7.5e-7, 0.25, -0.5, 0, 1.5};

static struct ds_record read_saved(const char *text, enum saving how, struct ds_import_hints hints)
{
    struct ds_record record;
    struct ds_error error;

    if (!ds_import_record(save(text, how), hints, NULL, &record, &error)) {
        print_error("# saved in way %d: %s\n", how, error.message);
        check_fail(text, __FILE__, __LINE__);
    }
    return record;
}

static void expect_samples(const char *text, enum saving how, struct ds_import_hints hints,
                           double step, const char *unit)
{
    struct ds_record record = read_saved(text, how, hints);
    bool right = record.count == DS_COUNT(samples) && ds_text_equal(record.unit, unit) &&
                 (isnan(step) ? isnan(record.step) : record.step == step);

    for (size_t i = 0; right && i < record.count; i++)
        right = record.values[i] == samples[i];
    free(record.values);
    if (!right) {
        print_error("# saved in way %d: %zu samples, %.17g s, \"%s\"\n", how, record.count,
                    record.step, record.unit);
        check_fail(text, __FILE__, __LINE__);
    }
}

static void expect_refusal(const char *text, struct ds_import_hints hints, const char *message)
{
    struct ds_record record;
    struct ds_error error = {"it was read"};

    ds_import_record(save(text, AS_IT_IS), hints, NULL, &record, &error);
    assert_contains(error.message, message);
    require(!record.values);
}

SCENARIO(every_form_reads_alike_however_it_is_saved)
{
    static const struct {
        const char *text;
        double step;
        const char *unit, *column;
    } forms[] = {
        {PEER_TOP IN_G "NPTS=      6, DT=   .0050 SEC\n" ROWS, 0.005, "g", NULL},
        {PEER_TOP IN_G "     6    0.0100    NPTS, DT\n" ROWS, 0.01, "g", NULL},
        {PEER_TOP "VELOCITY IN UNITS OF CM/SEC. FILTER POINTS: HP=0.1 Hz\nNPTS= 6, DT= .02\n" ROWS,
         0.02, "cm/s", NULL},
        {"6 points at equal spacing of 0.02 sec\nThe units are (g)\n"
         "0.0125 -7.5e-7 0.25 -0.5\n0 1.5 0.0 0.0\n*** End Data ***\n",
         0.02, "g", NULL},
        {"NDATA: 6\nSAMPLING_INTERVAL_S: 0.005\nUNITS: cm/s^2\n" COLUMN, 0.005, "cm/s2", NULL},
        {"# sample rate: 200 Hz\n" COLUMN, 0.005, "", NULL},
        {SMC("2 CORRECTED ACCELEROGRAM", "2.0E+02"), 0.005, "cm/s2", NULL},
        {ROWS, NAN, "", NULL},
        {COLUMN, NAN, "", NULL},
        {"motion\n6 0.0100\n" COLUMN, 0.01, "", NULL},
        {"0.01 6\n" COLUMN, 0.01, "", NULL},
        {"6\n0.01\n" ROWS, 0.01, "", NULL},
        {"6,0.02\n" TIMED, 0.02, "", NULL},
        {"6,0.02\nt,a\n" TIMED, 0.02, "", NULL},
        {TIMED, 0.02, "", NULL},
        {"time_s,accel_m_s2\n" TIMED, 0.02, "m/s2", NULL},
        {"t,accel\ns,gal\n" TIMED, 0.02, "cm/s2", NULL},
        {"t,a_g\n" TIMED, 0.02, "", NULL},
        {"elapsed_ms,x\n" TIMED, 0.02 * 1e-3, "", NULL},
        {"elapsed(days),x\n" TIMED, NAN, "", NULL},
        {"t,NS,EW(g)\n" THREE, 0.02, "g", "ew"},
        {THREE, 0.02, "", "3"},
        {"0.0125 -7.5e-7\n0.25 -0.5\n0 1.5\n", NAN, "", "all"},
        {"1 0.0125\n2 -7.5e-7\n3 0.25\n4 -0.5\n5 0\n6 1.5\n", NAN, "", NULL},
        {"acc_g,time_ms\n0.0125,0\n-7.5e-7,20\n0.25,40\n-0.5,60\n0,80\n1.5,100\n", 0.02, "g", NULL},
        {"0 0.02 0.04 0.06 0.08 0.1\n0.0125 -7.5e-7 0.25 -0.5 0 1.5\n", 0.02, "", NULL},
    };

    for (size_t i = 0; i < DS_COUNT(forms); i++) {
        for (enum saving how = 0; how < SAVINGS; how++)
            expect_samples(forms[i].text, how, (struct ds_import_hints){.column = forms[i].column},
                           forms[i].step, forms[i].unit);
    }
    expect_samples("NPTS=,6,DT=,0.005,SEC\n" ROWS, AS_IT_IS, NO_HINTS, 0.005, "");
}

SCENARIO(a_unit_is_taken_only_where_it_is_plain)
{
    static const char *const headings[][2] = {
        {"Acc (cm/sec/sec)", "cm/s2"},
        {"a [m/s²]", "m/s2"},
        {"ACCEL_IN_G", "g"},
        {"disp_mm", "mm"},
        {"acc (0.01 g)", ""},
        {"acc [mg]", ""},
        {"acc (%g)", ""},
        {"acc_milli_g", ""},
        {"acc (g) x 100", ""},
        {"acc (N)", ""},
        {"acc_1000_g", ""},
        {"u_g", ""},
    };

    for (size_t i = 0; i < DS_COUNT(headings); i++) {
        char text[256];

        snprintf(text, sizeof text, "Time (sec),%s\n" TIMED, headings[i][0]);
        expect_samples(text, AS_IT_IS, NO_HINTS, 0.02, headings[i][1]);
    }
    expect_samples("in units of g x 100\n" COLUMN, AS_IT_IS, NO_HINTS, NAN, "");
    expect_samples("Units: m, kN, s\n" COLUMN, AS_IT_IS, NO_HINTS, NAN, "");
}

SCENARIO(fortran_fields_that_touch_are_parted)
{
    static const double values[] = {1e-3, 1e-100,  -123.45678, 1234.56789, 2345.6789,
                                    1.5,  -100.25, 1.5e-2,     2.5e-3,     -3};
    struct ds_record record = read_saved("1.0D-03 1.0-100 -123.456781234.567892345.67890\n"
                                         "1.5-100.25 1.5000E-022.5000E-03 \xe2\x88\x92"
                                         "3\n",
                                         AS_IT_IS, NO_HINTS);

    assert_int_equal(record.count, DS_COUNT(values));
    assert_memory_equal(record.values, values, sizeof values);
    free(record.values);
}

/* 200 samples of a sine, `width` to a row, or as that many channels side by side. */
static const char *sines(size_t width, bool channels)
{
    static char text[32768];

    text[0] = '\0';
    for (size_t i = 0; i < 200 * width; i++) {
        size_t row = i / width;
        double phase = channels ? 0.1 * (double)row + (double)(i % width) : 0.1 * (double)i;

        ds_text_append(text, sizeof text, "%.5f%c", sin(phase), (i + 1) % width ? ' ' : '\n');
    }
    return text;
}

SCENARIO(channels_side_by_side_never_pass_for_one_record)
{
    for (size_t width = 2; width <= 8; width++) {
        expect_refusal(sines(width, true), NO_HINTS, "line 1: the layout is ambiguous");
        if (width == 2) {
            expect_refusal(sines(width, false), NO_HINTS, "\"all\"");
            continue;
        }

        struct ds_record record = read_saved(sines(width, false), AS_IT_IS, NO_HINTS);

        assert_int_equal(record.count, 200 * width);
        assert_near(record.values[199], sin(19.9), 5e-6);
        free(record.values);
    }
}

SCENARIO(rounded_times_give_the_true_step)
{
    static char text[32768];

    for (int pairs = 1; pairs <= 4; pairs += 3) {
        text[0] = '\0';
        for (int i = 0; i < 1000; i++)
            ds_text_append(text, sizeof text, "%.3f %.3f%c", i / 256.0, sin(i),
                           (i + 1) % pairs ? ' ' : '\n');

        struct ds_record record = read_saved(text, AS_IT_IS, NO_HINTS);

        assert_int_equal(record.count, 1000);
        assert_near(record.step, 1 / 256.0, 0);
        free(record.values);
    }
}

SCENARIO(a_given_step_fills_in_but_never_overrides)
{
    expect_samples(COLUMN, AS_IT_IS, (struct ds_import_hints){.step = 0.01}, 0.01, "");
    expect_samples(TIMED, AS_IT_IS, (struct ds_import_hints){.step = 0.02}, 0.02, "");
    expect_refusal(TIMED, (struct ds_import_hints){.step = 0.01},
                   "given as 0.01 s, but the file's is 0.02 s");
}

SCENARIO(a_faulty_file_is_refused_with_its_line_and_cause)
{
    static const char *const faults[][2] = {
        {"", "the file is empty"},
        {"time,acc\n", "holds no numbers"},
        {"0.5\n", "two samples"},
        {"NPTS= 7, DT= .01\n" ROWS, "line 1 promises 7 samples, but the file holds 6"},
        {"NPTS= 5, DT= .01\n" ROWS, "line 1 promises 5 samples, but the file holds 6"},
        {"NPTS= 6, DT= 0\n" ROWS, "line 1: the step must be more than 0"},
        {"4684 0.01\n" COLUMN, "line 1 promises 4684 samples"},
        {"4684\n" COLUMN, "line 1 promises 4684 samples"},
        {"60,0.02\n" TIMED, "line 1 promises 60 samples"},
        {"7,0.02\n" TIMED, "line 1 promises 7 samples"},
        {"6,0.01\n" TIMED, "line 1 gives a step of 0.01 s, but the times are 0.02 s apart"},
        {TIMED "0.16,0.1\n0.18,0\n", "line 7: the time is uneven: 0.16 follows 0.12"},
        {TIMED "0.12,0.1\n0.14,0\n", "line 7: the time is uneven"},
        {TIMED "0.141,0.1\n0.16,0\n", "line 7: the time is uneven"},
        {TIMED "0.14\n", "line 7 has 1 number where 2 are expected"},
        {TIMED "0.14,1,2\n", "line 7 has 3 numbers"},
        {"1.5 2 3 4 5\n1 2 3 4\n1 2 3 4 5\n1 2 3 4 5\n", "line 2 has 4 numbers"},
        {"0,,1\n" THREE, "line 1: column 2 is empty"},
        {"NaN\n" COLUMN, "line 1, column 1: \"NaN\""},
        {"0.1x\n" COLUMN, "line 1, column 1: \"0.1x\""},
        {"t,a\n0.00,oops\n" TIMED, "line 2, column 2: \"oops\""},
        {COLUMN "#DIV/0!\n" COLUMN, "line 7, column 1"},
        {COLUMN "**********\n" COLUMN, "line 7, column 1"},
        {COLUMN "1e999\n", "line 7, column 1"},
        {COLUMN "5-3\n", "line 7, column 1"},
        {COLUMN "# channel 2\n" COLUMN, "line 7: a comment parts the samples"},
        {COLUMN "END\n" COLUMN, "line 8: more numbers follow"},
        {"1,234\n999\n-2,500\n", "line 3: 2,500 is ambiguous"},
        {"0,5\n1,7\n2,3\n", "line 1 is ambiguous"},
        {"0,02,0,5\n0,04,0,7\n", "looks like a decimal comma"},
        {"0;1,5\n0,5;1.234,5\n", "line 2, column 2: \"1.234,5\""},
        {"t,NS,EW\n" THREE, "give the column to read: 2 (NS), 3 (EW)"},
        {"time\n0\n0.02\n0.04\n", "the samples seem to be missing"},
        {"in units of g\nt,a (m/s2)\n" TIMED, "line 2 gives the unit m/s2"},
        {"Scale Factor 2000(gal)/8388608\n" COLUMN, "raw counts"},
        {SMC("5 RESPONSE SPECTRA", "200.0"), "holds a spectrum"},
        {SMC("1 UNCORRECTED ACCELEROGRAM", "1.7E+38"), "line 18 gives no sampling rate"},
    };

    for (size_t i = 0; i < DS_COUNT(faults); i++)
        expect_refusal(faults[i][0], NO_HINTS, faults[i][1]);
    expect_refusal(THREE, (struct ds_import_hints){.column = "4"}, "no column is \"4\"");
    expect_refusal(THREE, (struct ds_import_hints){.column = "1"}, "holds the times");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_reads_alike_however_it_is_saved),
        cmocka_unit_test(a_unit_is_taken_only_where_it_is_plain),
        cmocka_unit_test(fortran_fields_that_touch_are_parted),
        cmocka_unit_test(channels_side_by_side_never_pass_for_one_record),
        cmocka_unit_test(rounded_times_give_the_true_step),
        cmocka_unit_test(a_given_step_fills_in_but_never_overrides),
        cmocka_unit_test(a_faulty_file_is_refused_with_its_line_and_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
