/*
 * Where a stand's test runs: a table of methods with two implementations. An implementation embeds
 * struct ds_site as its first member. A site takes orders without waiting for them, so a refusal
 * may fail a later call.
 */
#ifndef DS_PROCEDURE_SITE_H
#define DS_PROCEDURE_SITE_H

#include <jansson.h>

#include "engine/engine.h"
#include "setup/orders.h"

enum ds_site_order_kind {
    DS_SITE_START,
    DS_SITE_STOP,
    DS_SITE_SET,
    DS_SITE_KICK,
    DS_SITE_MARK,
    DS_SITE_RECORD,
};

struct ds_site_order {
    enum ds_site_order_kind kind;
    uint64_t at; /* 0 for at once. Only a set, a kick and a mark may have one. */
    const struct ds_change *changes;
    size_t change_count;
    struct ds_kick kick;
    bool hurried;     /* a daemon takes it at once, and `at` is about when that would be */
    const char *text; /* of a mark; the name of a kick; that of a run, or NULL to end one */
};

struct ds_site_state {
    enum ds_state state;
    bool at_rest;
    uint64_t ramps_end; /* the tick on which those of the last set end */
    struct ds_error fault;
};

struct ds_site;

struct ds_site_ops {
    /* At rest. It ends the open run and the rows. */
    bool (*load)(struct ds_site *site, const struct ds_test *test, struct ds_error *error);

    /* Begins the rows afresh, from the present tick, with these signals of the test. */
    bool (*watch)(struct ds_site *site, const struct ds_test *test, const size_t *signals,
                  size_t count, struct ds_error *error);

    bool (*next)(struct ds_site *site, struct ds_row *row, struct ds_error *error);
    bool (*order)(struct ds_site *site, const struct ds_site_order *order, struct ds_error *error);

    /* As it is once the orders that are due have taken effect. */
    bool (*ask)(struct ds_site *site, struct ds_site_state *state, struct ds_error *error);

    /* Optional. Says whether the procedure may now be silent for long, since nothing moves. */
    bool (*rest)(struct ds_site *site, bool resting, struct ds_error *error);

    /* `finished` is false if the rig may not be as it was found. */
    void (*close)(struct ds_site *site, bool finished);
};

struct ds_site {
    const struct ds_site_ops *ops;
    json_t *runs;       /* an array of the paths of the runs that were begun */
    json_t *alerts;     /* an array of the daemon's, such as a recording's failure; or NULL */
    size_t late_orders; /* that took effect after their tick */
    bool observing;     /* as in the options */
    bool unreachable;   /* the daemon was lost */
};

struct ds_site_options {
    const char *command; /* such as "hunt" */
    const char *folder;  /* the procedure's, as an absolute path; or empty */
    const char *socket;  /* as for ds_address_connect */
    bool force;          /* over the guard */
    bool observing;      /* it moves nothing, so it bears a fault and leaves a test running */
};

/* The simulated rig in virtual time. Runs go into the folder. Both borrow the options' texts. */
struct ds_site *ds_site_virtual(const struct ds_test *test, struct ds_site_options options,
                                struct ds_error *error);

/* A daemon's rig, under a lease. If that lapses, the daemon stops and loads `test`. */
struct ds_site *ds_site_daemon(const struct ds_test *test, struct ds_site_options options,
                               struct ds_error *error);

#endif
