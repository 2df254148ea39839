#include "tests/unit/daq/lab.h"

struct lab lab;

int lab_setup(void **state)
{
    (void)state;
    fake_reset();
    return 0;
}

int lab_teardown(void **state)
{
    (void)state;
    if (lab.daq)
        lab.daq->ops->close(lab.daq);
    ds_bench_destroy(lab.bench);
    lab = (struct lab){0};
    return 0;
}

const char *lab_source(const char *name)
{
    static char path[DS_TEXT_SIZE];
    const char *top = getenv("DS_SOURCE");

    require(top);
    ds_text_format(path, sizeof path, "%s/%s", top, name);
    return path;
}

void lab_load(const char *text)
{
    struct ds_problems problems = {0};

    lab_teardown(NULL);
    lab.bench = ds_bench_parse(text, "bench.yaml", &problems);
    if (problems.count > 0)
        print_error("# %s\n", ds_problem_text(&problems.items[0]).text);
    require(lab.bench);

    lab.request = (struct ds_daq_request){.period = 1e-3,
                                          .inputs = *ds_bench_inputs(lab.bench),
                                          .outputs = *ds_bench_outputs(lab.bench),
                                          .bench = lab.bench};
}

bool lab_try_request(void)
{
    lab.daq = ds_comedi_type.open(&lab.request, &lab.error);
    return lab.daq != NULL;
}

void lab_open(const char *text)
{
    lab_load(text);
    if (!lab_try_request())
        print_error("# %s\n", lab.error.message);
    require(lab.daq);
}

void lab_refuse(const char *text, const char *message)
{
    lab_load(text);
    fake_forget();
    assert_false(lab_try_request());
    assert_contains(lab.error.message, message);
    assert_int_equal(fake_changes(), 0);
}

double lab_read(void)
{
    assert_true(lab.daq->ops->read(lab.daq, lab.values, &lab.saturated));
    return lab.values[0];
}

bool lab_write(const double *values, bool enable)
{
    return lab.daq->ops->write(lab.daq,
                               &(struct ds_daq_command){values, UINT64_MAX, .enable = enable});
}
