/* What the elements that yield share: an elastic spring beside one that slips. */
#ifndef DS_MODEL_ELEMENTS_YIELDING_H
#define DS_MODEL_ELEMENTS_YIELDING_H

#include "model/element.h"

/* The first member of their settings. */
struct ds_yielding {
    double stiffness, yield_force, hardening;
    bool in_matrix;
};

/* clang-format off */
#define DS_YIELDING_PARAMS                                                                         \
    {"stiffness", "The initial stiffness.", offsetof(struct ds_yielding, stiffness),               \
     .unit = "U/X", .flags = DS_PARAM_LIVE | DS_PARAM_POSITIVE},                                   \
    {"yield_force", "The force at which it yields.", offsetof(struct ds_yielding, yield_force),    \
     .unit = "U", .flags = DS_PARAM_LIVE | DS_PARAM_POSITIVE},                                     \
    {"hardening", "The stiffness after yielding, over the initial one.",                           \
     offsetof(struct ds_yielding, hardening), .fallback = "0", .flags = DS_PARAM_LIVE, .max = 1},  \
    {"in_matrix", "The stiffness matrix holds its initial stiffness, so it only adds the yielding.", \
     offsetof(struct ds_yielding, in_matrix), DS_PARAM_BOOLEAN, .fallback = "false"}
/* clang-format on */

static inline double ds_yield_deformation(const struct ds_yielding *spring)
{
    return spring->yield_force / spring->stiffness;
}

/* `slip` is the plastic part of d. */
static inline struct ds_resistance ds_yielding_resist(const struct ds_yielding *spring, double d,
                                                      double slip)
{
    double elastic = spring->in_matrix ? 0 : d;

    return (struct ds_resistance){spring->stiffness * (elastic - (1 - spring->hardening) * slip),
                                  .stiffness = spring->in_matrix ? spring->stiffness : 0};
}

#endif
