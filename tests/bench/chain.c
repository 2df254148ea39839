#include "tests/bench/chain.h"

#include <stdio.h>

#include "model/reduction.h"

_Noreturn void give_up(const char *why)
{
    fprintf(stderr, "modal: %s\n", why);
    exit(EXIT_FAILURE);
}

void *allocate(size_t bytes)
{
    void *memory = ds_allocate_lines(bytes);

    if (!memory)
        give_up("out of memory");
    return memory;
}

struct ds_test *read_chain(int braced)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    fprintf(out, "format: 1\nloop: {rate: %g}\ndaq: {backend: sim}\n", 1 / PERIOD);
    fputs("excitation: {ground: {type: sine, port: ground, amplitude: 1, frequency: 2}}\n", out);
    fprintf(out, "model:\n  type: linear\n  mass: %g\n  signals: [%d]\n", MASS, MODES);
    fprintf(out, "  damping: {mass: %g, stiffness: %g}\n", BY_MASS, BY_STOREY);
    fputs("  stiffness: {storeys: [", out);
    for (int i = 0; i < MODES; i++)
        fprintf(out, "%s%g", i ? ", " : "", STOREY);
    fputs(braced ? "]}\n  elements:\n" : "]}\n", out);
    for (int i = 0; i < braced; i++) {
        struct ds_number row = ds_number(i);
        const char *below = i ? row.text : "ground";

        fprintf(out, "    brace%d: {type: bilinear, between: [%s, %d], ", i, below, i + 1);
        fputs("stiffness: 2e6, yield_force: 20, hardening: 0.1}\n", out);
        fprintf(out, "    damper%d: {type: viscous, between: [%s, %d], ", i, below, i + 1);
        fputs("damping: 2e3, exponent: 2}\n", out);
    }
    fclose(out);

    struct ds_problems problems = {0};
    struct ds_test *test =
        ds_test_parse(text, "chain", &(struct ds_test_options){.simulated = true}, &problems);

    free(text);
    if (!test || test->plan.model.body->structure->reduction->modes != MODES)
        give_up("the chain does not load with all its modes");
    return test;
}
