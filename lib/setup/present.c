#include "setup/present.h"

#include <math.h>

static bool is_adaptive(const struct ds_test *test, size_t link)
{
    return link < ds_plan_count(&test->plan, DS_STAGE_TRANSFER) &&
           test->plan.links[link].law.compensator.type == DS_COMPENSATOR_ADAPTIVE;
}

static double reached(const struct ds_test *running, size_t link, const double *row, size_t weight)
{
    return row[running->plan.links[link].report + weight];
}

static bool is_adapting(const struct ds_test *running, size_t link, const double *row)
{
    return is_adaptive(running, link) && reached(running, link, row, 0) > 0;
}

bool ds_test_adapts(const struct ds_test *test)
{
    bool adapts = false;

    for (size_t i = 0; i < DS_MAX_LINKS; i++)
        adapts |= is_adaptive(test, i);
    return adapts;
}

struct ds_test *ds_test_present(const struct ds_test *test, const struct ds_test *running,
                                const double *row, struct ds_problems *problems)
{
    struct ds_change changes[DS_MAX_LINKS * DS_WEIGHTS];
    char names[DS_COUNT(changes)][DS_PATH_SIZE];
    char values[DS_COUNT(changes)][DS_NAME_SIZE];
    size_t count = 0;

    for (size_t link = 0; link < DS_MAX_LINKS; link++) {
        const struct ds_compensator *next = &test->plan.links[link].law.compensator;
        bool adapting = is_adaptive(test, link) && is_adapting(running, link, row);

        for (size_t i = 0; adapting && i < DS_WEIGHTS; i++) {
            if (next->weights[i] != running->plan.links[link].law.compensator.weights[i])
                continue;

            double weight = fmin(fmax(reached(running, link, row, i), next->adaptation.min[i]),
                                 next->adaptation.max[i]);

            ds_text_format(names[count], DS_PATH_SIZE, "transfer.links%s.compensator.a%zu",
                           test->delays[link].path + sizeof "transfer" - 1, i);
            ds_text_copy(values[count], DS_NAME_SIZE, ds_number(weight).text);
            changes[count] = (struct ds_change){names[count], values[count]};
            count++;
        }
    }
    return ds_test_change(test, changes, count, problems);
}

struct ds_path_delay ds_test_present_delay(const struct ds_test *running, size_t index,
                                           const double *row)
{
    struct ds_path_delay delay = running->delays[index];

    if (is_adapting(running, index, row)) {
        double lead = reached(running, index, row, 1) / reached(running, index, row, 0);

        delay.total -= delay.compensation + lead;
        delay.compensation = 0 - lead;
    }
    return delay;
}
