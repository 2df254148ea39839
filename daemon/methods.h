/* The protocol's methods. Each ends its call, at once or later. */
#ifndef DS_DAEMON_METHODS_H
#define DS_DAEMON_METHODS_H

#include "daemon/daemon.h"

enum ds_method_trait {
    DS_METHOD_ALWAYS = 1 << 0,    /* it is still served after SIGTERM */
    DS_METHOD_CHANGES = 1 << 1,   /* only for whoever holds the claim and the lease, if anyone */
    DS_METHOD_OVERTAKES = 1 << 2, /* it never waits in the gate */
    DS_METHOD_GUARDED = 1 << 3,   /* it makes a proposal */
    DS_METHOD_DRAINS = 1 << 4,    /* it flushes the loop's queue, so it awaits timed orders first */
};

/* Those of the call's method. */
unsigned ds_methods_traits(const struct ds_call *call);

/* False, with the reason, if this caller may not do that now. */
bool ds_methods_allow(const struct ds_daemon *daemon, const struct ds_call *call,
                      struct ds_error *error);

/* Checks the parameters' names and types, and calls the method. */
void ds_methods_dispatch(struct ds_daemon *daemon, struct ds_call *call);

void ds_method_status(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_get(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_set(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_list(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_load(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_save(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_data_put(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_data_get(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_start(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_stop(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_estop(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_reset(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_kick(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_mark(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_tare(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_wait(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_stream(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_log_start(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_log_stop(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_runs(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_fetch(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_remove(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_lease(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_lease_end(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_claim(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_release(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_events(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_alerts(struct ds_daemon *daemon, struct ds_call *call);
void ds_method_hardware(struct ds_daemon *daemon, struct ds_call *call);

/* The reset itself, once any reopening is done. */
void ds_order_reset(struct ds_daemon *daemon, struct ds_call *call, bool reopened);

/* Reads a test that came over the socket, as `load` does. NULL if it has ended the call. */
struct ds_test *ds_read_sent_test(const struct ds_daemon *daemon, struct ds_call *call,
                                  const char *text, const char *file, json_t *warnings);

/* Answers with `result` and the state, once the outputs are at rest. */
void ds_answer_at_rest(struct ds_daemon *daemon, struct ds_call *call, json_t *result);

/* Null, or the fault's reason and tick. */
json_t *ds_describe_fault(const struct ds_daemon *daemon);

bool ds_is_settled(const struct ds_daemon *daemon);

/* A JSON value as a file would give it: empty for null or none, an array with commas. */
struct ds_argument {
    char text[16 * DS_TEXT_SIZE];
    bool valid; /* false for an object, or if it is too long */
};
struct ds_argument ds_argument_of(const json_t *value);
struct ds_argument ds_argument(const struct ds_call *call, const char *name);

/* Out of range if the caller's was, for the sampler to refuse. */
int ds_argument_decimation(const struct ds_call *call, int fallback);

/* The parameter `at`, or 0. */
uint64_t ds_argument_at(const struct ds_call *call);

/* The ticks of the parameter `duration`. If that is wrong, refuses the call and gives false. */
bool ds_argument_duration(const struct ds_daemon *daemon, struct ds_call *call, uint64_t *ticks);

#endif
