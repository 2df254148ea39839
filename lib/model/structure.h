/*
 * A structure states equations and holds no state:
 *
 *     M(q) a + f(t, q, v, z) = sum over the ports of shape x load,        dz/dt = g(t, q, v, z)
 *
 * It has no step of its own, since a step would fix which side is the input. model/body.h drives
 * it by force or by motion, and model/join.h couples two. All values are SI.
 *
 * A structure is immutable once created: a live change creates another, of the same sizes. An
 * implementation embeds struct ds_structure as its first member.
 */
#ifndef DS_MODEL_STRUCTURE_H
#define DS_MODEL_STRUCTURE_H

#include <stdatomic.h>
#include <stdint.h>

#include "base/param.h"
#include "model/springs.h"

#define DS_MAX_COORDINATES 32
#define DS_MAX_INTERNAL 80
#define DS_MAX_PORTS 8
#define DS_MAX_EXTRA_SIGNALS 64
#define DS_MAX_STRUCTURE_SIGNALS (3 * DS_MAX_COORDINATES + DS_MAX_EXTRA_SIGNALS)

/* Units are spelled as in a parameter table. The texts last as long as the structure. */
struct ds_coordinate {
    const char *names[3]; /* of q, v and a as signals; all NULL to publish none */
    const char *unit;
};

/* Its motion is shape . q, and a load on it does work on that. */
struct ds_port {
    const char *name;
    const char *unit; /* of the motion */
    double shape[DS_MAX_COORDINATES];
};

/* Some of a structure's ports, by their indices. */
struct ds_port_list {
    size_t count;
    size_t at[DS_MAX_PORTS];
};

/* A bit for each. */
typedef uint32_t ds_coordinate_set;
#define DS_ALL_COORDINATES UINT32_MAX

static inline bool ds_is_held(ds_coordinate_set held, size_t coordinate)
{
    return held >> coordinate & 1;
}

struct ds_extra_signal {
    const char *name;
    const char *unit;
};

struct ds_motion {
    double t;
    const double *q, *v, *z;
    const double *a; /* for `signals` and `late_rates` only */
    double work;     /* for `signals` only: what the ports have put in so far, J */
};

/* What `dynamics` gives. */
struct ds_terms {
    double f[DS_MAX_COORDINATES];
    double z_rate[DS_MAX_INTERNAL];
    double mass[DS_MAX_COORDINATES][DS_MAX_COORDINATES]; /* adds to the leading block of M */

    /* Optional. The most that this motion adds to a squared natural frequency at rest, in 1/s2. */
    double stiffening;
};

/*
 * A slender member, for drawing. It stands apart from the other methods, since it also serves any
 * structure whose coordinates begin with its owner's, such as a join.
 */
struct ds_span {
    double length;

    /* The small sideways displacement at x, from 0 to the length, for the coordinates q. */
    double (*displacement)(const struct ds_span *span, const double *q, double x);
};

struct ds_reduction;
struct ds_structure;

struct ds_structure_ops {
    /* Pure and real-time safe. Sets all of f, of z_rate and of the varying block of mass. */
    void (*dynamics)(const struct ds_structure *structure, const struct ds_motion *motion,
                     struct ds_terms *terms);

    /* Optional, pure and real-time safe. Sets the extra signals. */
    void (*signals)(const struct ds_structure *structure, const struct ds_motion *motion,
                    double *values);

    /* Optional. Frees what it owns besides its own memory. */
    void (*release)(struct ds_structure *structure);

    /* Optional, pure and real-time safe. Corrects those of z_rate that need the accelerations. */
    void (*late_rates)(const struct ds_structure *structure, const struct ds_motion *motion,
                       double *z_rate);

    /* Optional and real-time safe. Brings z, the motion's own, up to date after each step. */
    void (*commit)(const struct ds_structure *structure, const struct ds_motion *motion, double *z);
};

struct ds_structure {
    const struct ds_structure_ops *ops;
    size_t size;     /* of q */
    size_t varying;  /* M depends on q only in this many leading rows and columns */
    size_t internal; /* the size of z, which starts at zero */
    size_t analysed; /* this many leading z take part in small motions, and so in the analysis */
    size_t port_count;
    size_t extra_count;
    struct ds_coordinate coordinates[DS_MAX_COORDINATES];
    struct ds_port ports[DS_MAX_PORTS];
    struct ds_extra_signal extras[DS_MAX_EXTRA_SIGNALS];
    double mass[DS_MAX_COORDINATES][DS_MAX_COORDINATES]; /* the constant part of M; symmetric */

    /*
     * For an M that is a truncated series, and means nothing well before it is singular: it counts
     * as no longer definite once the determinant of the coordinates up to this one falls to this
     * fraction of the constant part's. Else 0.
     */
    double mass_margin[DS_MAX_COORDINATES];

    struct ds_springs springs; /* if its dynamics are ds_springs_dynamics */
    bool hysteretic;           /* z remembers large motions, though small ones leave it at zero */

    /*
     * Optional: a linear part in modal form, on which the leading coordinates ride. It adds to
     * `mass` and `dynamics`, which leave it out. See model/reduction.h.
     */
    const struct ds_reduction *reduction;

    /* Optional: the same equations in the same coordinates, with their linear part so set apart. */
    const struct ds_structure *split;

    const char *const *notices; /* optional: what the user must know of it; ends with NULL */
    const struct ds_span *span; /* optional; lives as long as the structure */
    atomic_int sharers;         /* beside its first owner */
};

struct ds_structure_type {
    const char *name;
    const char *help;
    const struct ds_param *params;
    size_t settings_size;

    /* From zeroed settings that the table has filled. */
    struct ds_structure *(*create)(const void *settings, struct ds_error *error);
};

/* The `dynamics` of a structure whose f is that of its `springs`. It has no z, and a constant M. */
void ds_springs_dynamics(const struct ds_structure *structure, const struct ds_motion *motion,
                         struct ds_terms *terms);

static inline bool ds_is_springs(const struct ds_structure *structure)
{
    return structure->ops->dynamics == ds_springs_dynamics;
}

/* Zeroed memory for an implementation of `bytes` bytes. */
void *ds_structure_allocate(size_t bytes, const struct ds_structure_ops *ops,
                            struct ds_error *error);

/* Gives the same one to another owner, who destroys it too. Any thread may. */
struct ds_structure *ds_structure_share(struct ds_structure *structure);
void ds_structure_destroy(struct ds_structure *structure);

/* Adds a coordinate and, unless `port` is NULL, a port of that name that moves with it. */
void ds_structure_add_coordinate(struct ds_structure *structure, struct ds_coordinate coordinate,
                                 const char *port);

/* The coordinate that a port is, or -1 if it combines several. */
int ds_port_coordinate(const struct ds_structure *structure, size_t port);

/* Its signals are those of the coordinates that have names, and then the extra ones. */
struct ds_structure_signal {
    const char *name;
    struct ds_unit unit;
};
size_t ds_structure_list_signals(const struct ds_structure *structure,
                                 struct ds_structure_signal *signals);

/* Their values, in that order. Real-time safe. */
static inline void ds_structure_signals(const struct ds_structure *structure,
                                        const struct ds_motion *motion, double *values)
{
    for (size_t i = 0; i < structure->size; i++) {
        if (structure->coordinates[i].names[0]) {
            *values++ = motion->q[i];
            *values++ = motion->v[i];
            *values++ = motion->a[i];
        }
    }
    if (structure->extra_count) {
        struct ds_motion copy = *motion; /* so that the original can stay in registers */

        structure->ops->signals(structure, &copy, values);
    }
}

/* Row `row` of M(q) a + f: the load on that coordinate. Real-time safe. */
double ds_structure_load(const struct ds_structure *structure, const struct ds_terms *terms,
                         const double *a, size_t row);

#endif
