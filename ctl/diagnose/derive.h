/* The tests that commissioning loads for a while: every input of a bench, and no closed loop. */
#ifndef DS_CTL_DIAGNOSE_DERIVE_H
#define DS_CTL_DIAGNOSE_DERIVE_H

#include "ctl/call.h"
#include "setup/test.h"

/* What such a test is made from. */
struct ds_basis {
    const struct ds_test *test; /* the user's */
    bool same_rig;              /* false if --bench names another, to which it does not apply */
    const char *bench_name;     /* NULL on the simulated rig */
    struct ds_bench *bench;     /* of that name, as its file is now */
    const char *command;
};

/* False after noting the failure in the call. Either way it needs ds_basis_close. */
bool ds_basis_open(struct ds_basis *basis, struct ds_call *call, const struct ds_test *test);
void ds_basis_close(struct ds_basis *basis);

const struct ds_channels *ds_basis_inputs(const struct ds_basis *basis);
const struct ds_channels *ds_basis_outputs(const struct ds_basis *basis);

/* The index of a channel that the user named, or -1 after noting the failure in the call. */
int ds_basis_find(struct ds_call *call, const struct ds_channels *channels, const char *name,
                  const char *noun);

/* With the inputs, and the user's trips on them. It has no output but what a simulated rig needs.
 */
struct ds_node *ds_basis_tree(const struct ds_basis *basis);

/* Adds an output with the user's limits and sensor, and no source. */
void ds_basis_add_output(const struct ds_basis *basis, struct ds_node *tree,
                         const struct ds_channel *output);

/* Sets a value at the path that the format gives. */
void ds_basis_set(struct ds_node *tree, const char *value, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Takes the tree over. */
struct ds_test *ds_basis_build(const struct ds_basis *basis, struct ds_node *tree,
                               struct ds_error *error);

#endif
