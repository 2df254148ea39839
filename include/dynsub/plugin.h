/*
 * A dynsub plug-in: a structure of your own, as a shared object. It states the equations
 *
 *     M(q) a + f(t, q, v, z) = loads,        dz/dt = g(t, q, v, z)
 *
 * and dynsub steps them, joins them to others and analyses them. All values are SI.
 *
 * Define one `const struct ds_plugin dynsub_plugin`, and link nothing of dynsub's. A plug-in that
 * was built against this version works with every later release, which may only add members at the
 * ends of struct ds_plugin and struct ds_plugin_state.
 */
#ifndef DYNSUB_PLUGIN_H
#define DYNSUB_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DS_PLUGIN_VERSION 1

/* Every release takes at least this many. */
#define DS_PLUGIN_MAX_PARAMETERS 64
#define DS_PLUGIN_MAX_COORDINATES 32
#define DS_PLUGIN_MAX_PORTS 8
#define DS_PLUGIN_MAX_INTERNAL 16
#define DS_PLUGIN_MAX_SIGNALS 16

/*
 * A name has letters, digits and underscores, and no two of one plug-in are the same. A unit is an
 * SI unit as a test file spells it, such as "N s/m"; NULL for a pure number.
 */

#define DS_PLUGIN_POSITIVE 1U
#define DS_PLUGIN_NOT_NEGATIVE 2U

/* A number that the test file gives, and that may change while the test runs. */
struct ds_plugin_parameter {
    const char *name;
    const char *unit;
    const char *fallback; /* the default, as a file would give it; NULL if it must be given */
    uint32_t range;       /* 0, DS_PLUGIN_POSITIVE or DS_PLUGIN_NOT_NEGATIVE */
    const char *help;     /* one sentence, or NULL */
};

/* The names of its three signals. The first DS_PLUGIN_MAX_PORTS are ports too, named `position`. */
struct ds_plugin_coordinate {
    const char *position, *velocity, *acceleration;
    const char *unit; /* "m" or "rad" */
};

/* A further signal. */
struct ds_plugin_signal {
    const char *name;
    const char *unit;
};

/* What a function is asked about. It lasts for that call. */
struct ds_plugin_state {
    const double *p;  /* the parameters, in their table's order */
    const void *data; /* what `create` made of them; or NULL */
    double t;
    const double *q, *v, *z;
    const double *a; /* for `signals` only; else NULL */
};

#define DS_PLUGIN_VARYING_MASS 1U /* M depends on q. Else `mass` is asked only at rest. */

/* Members that are left out are zero. The tables and their texts are static. */
struct ds_plugin {
    uint32_t version; /* DS_PLUGIN_VERSION */
    uint32_t size;    /* sizeof(struct ds_plugin) */
    uint32_t flags;   /* 0 or DS_PLUGIN_VARYING_MASS */

    const struct ds_plugin_parameter *parameters;
    size_t parameter_count;
    const struct ds_plugin_coordinate *coordinates;
    size_t coordinate_count; /* n, the size of q: at least 1 */
    size_t internal_count;   /* the size of z, which starts at zero */

    /*
     * This many of z, the last, remember large motions, as a plastic strain does. Small motions
     * must leave them at zero, where the analysis holds them.
     */
    size_t memory_count;

    const struct ds_plugin_signal *signal_table;
    size_t signal_count;

    /*
     * These run in the real-time loop, and on several threads at once. They must be pure: no
     * memory of an earlier call, no allocation, lock, output or exception. They are also asked
     * about states that the structure never takes. Each array that they fill arrives as zeros.
     */

    /* Sets all of the symmetric M: M[i * n + j]. */
    void (*mass)(const struct ds_plugin_state *state, double *M);

    /* Sets f, in N or N m, and g. */
    void (*dynamics)(const struct ds_plugin_state *state, double *f, double *g);

    /* Sets the further signals, if there are any. */
    void (*signals)(const struct ds_plugin_state *state, double *values);

    /* Optional. After each step it may change the memory in z, which begins as state->z. */
    void (*commit)(const struct ds_plugin_state *state, double *z);

    /*
     * Optional, and outside the loop, on any thread: once for each set of parameters. It gives 0,
     * and may set *data, which must not change afterwards. Or it refuses the parameters: it writes
     * why into the `size` bytes of `message`, and gives another value.
     */
    int (*create)(const double *p, void **data, char *message, size_t size);
    void (*destroy)(void *data); /* optional; for each *data that was set and accepted */
};

extern __attribute__((visibility("default"))) const struct ds_plugin dynsub_plugin;

#ifdef __cplusplus
}
#endif

#endif
