/*
 * The engine and the simulated rig as a map from one tick's state to the next. Its fixed point is
 * the test's equilibrium, and its derivative is the sampled loop, with whatever the real code does.
 */
#ifndef DS_STABILITY_PROBE_H
#define DS_STABILITY_PROBE_H

#include "engine/engine.h"
#include "stability/jacobian.h"
#include "stability/quiet.h"

struct ds_probe {
    struct ds_quiet *quiet;
    struct ds_daq *daq;
    struct ds_engine *engine;
    struct ds_exposure exposure;
    double rest[DS_MAX_UNKNOWNS]; /* the states, and then what each line is filled with */
    bool faulted;                 /* the next tick starts a new engine */
    bool angles[DS_MAX_UNKNOWNS];
    double step; /* for differences there */
};

/* Finds the equilibrium nearest to the pose, and leaves the engine and the rig standing in it. */
struct ds_probe *ds_probe_create(const struct ds_test *test, const struct ds_pose *about,
                                 struct ds_error *error);
void ds_probe_destroy(struct ds_probe *probe);

/* The equilibrium, while they stand in it. */
struct ds_pose ds_probe_pose(const struct ds_probe *probe);

/* Its last channels are the gaps, without a delay. The caller frees it. The engine and the rig are
 * then no longer at rest. */
struct ds_jacobian *ds_probe_linearise(struct ds_probe *probe, struct ds_error *error);

#endif
