/* A test bed: an engine from a file's text, ticked by hand, with a tap on its back end. */
#ifndef DS_TESTS_UNIT_CORE_BED_H
#define DS_TESTS_UNIT_CORE_BED_H

#include "engine/engine.h"
#include "setup/test.h"
#include "tests/support/check.h"

struct bed {
    struct ds_daq tap; /* what the engine sees */
    struct ds_daq *sim;
    struct ds_test *test;
    struct ds_engine *engine;
    uint32_t flags; /* of the last tick */

    /* What the last tick wrote. */
    double written[DS_MAX_CHANNELS];
    uint64_t driven;
    bool enable, brake_off, heartbeat;

    /* Faults to inject. */
    bool override_input; /* input 0 reads as `input` */
    double input;
    bool read_fails, write_fails;
};

struct bed *bed_open(const char *text);
void bed_close(struct bed *bed);

/* Fails the scenario if any tick writes a value that is not finite. */
void bed_tick(struct bed *bed, int ticks);
void bed_tick_until(struct bed *bed, enum ds_phase phase);

/* Starts, and ticks until the test has faded in. */
void bed_start(struct bed *bed);

/* A live change. */
void bed_set(struct bed *bed, const char *name, const char *value);

double bed_signal(const struct bed *bed, const char *name);
struct ds_engine_status bed_status(const struct bed *bed);
struct ds_error bed_reason(const struct bed *bed);

#endif
