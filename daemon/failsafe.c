#include "daemon/failsafe.h"

#include <unistd.h>

#include "base/file.h"
#include "daemon/host/journal.h"
#include "daq/bench.h"
#include "daq/comedi/comedi.h"

struct path {
    char text[DS_TEXT_SIZE];
};

static struct path copy_path(const char *socket_path)
{
    struct path path;

    ds_text_format(path.text, sizeof path.text, "%s.bench", socket_path);
    return path;
}

bool ds_failsafe_arm(const char *socket_path, const struct ds_bench *bench, struct ds_error *error)
{
    return ds_file_replace(copy_path(socket_path).text, ds_bench_text(bench), error);
}

void ds_failsafe_disarm(const char *socket_path)
{
    unlink(copy_path(socket_path).text);
}

bool ds_failsafe_act(const char *socket_path, struct ds_error *error)
{
    struct path path = copy_path(socket_path);
    struct ds_problems problems = {0};

    if (access(path.text, F_OK) != 0)
        return true;

    struct ds_bench *bench = ds_bench_read(path.text, &problems);
    bool safe = bench && ds_comedi_make_safe(bench, error);

    if (!bench)
        ds_error_set(error, "%s",
                     problems.count ? ds_problem_text(&problems.items[0]).text : "out of memory");
    if (safe) {
        ds_journal(LOG_NOTICE, "the outputs are safe");
        unlink(path.text);
    } else {
        ds_error_prefix(error, "the outputs may not be safe");
    }
    ds_bench_destroy(bench);
    ds_problems_clear(&problems);
    return safe;
}
