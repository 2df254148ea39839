/* A test set up to run: its back end, its ring of rows and its loop. */
#ifndef DS_DAEMON_STATION_H
#define DS_DAEMON_STATION_H

#include "daemon/loop.h"
#include "daq/comedi/comedi.h"

struct ds_station {
    struct ds_test *first; /* that it was opened with, to which the back end may still refer */
    struct ds_test *test;  /* in force, or on its way to the loop */
    struct ds_daq *daq;
    struct ds_rows *rows;
    struct ds_loop *loop;
    uint64_t first_tick;
    double first_time; /* s: how long earlier stations ticked, perhaps at other rates */
    bool stands_in;    /* the back end is a stand-in for a card that is not open */
};

/* Takes the test over if it succeeds. It has rows, but is not connected yet. */
bool ds_station_open(struct ds_station *station, struct ds_test *test,
                     const struct ds_realtime *realtime, uint64_t first_tick,
                     struct ds_error *error);

/* These give it a back end and an idle engine. The loop is not running yet. */
bool ds_station_connect(struct ds_station *station, const struct ds_counts *counts,
                        struct ds_error *error);
bool ds_station_stand_in(struct ds_station *station, const char *cause, struct ds_error *error);

/* The time of all ticks so far, in s. */
double ds_station_time(const struct ds_station *station);

/* Whether its card has given an error, or is not open. */
bool ds_station_has_failed(const struct ds_station *station);

/* Pauses the loop, and notes where the counters stand. */
void ds_station_pause(struct ds_station *station, struct ds_counts *counts);

/* Frees a test that a live change has replaced. */
void ds_station_retire(const struct ds_station *station, struct ds_test *test);

/* Ends the loop and lets go of the card. The tests and the rows stay. */
void ds_station_disconnect(struct ds_station *station);

/* Frees it all. Whoever wants to keep the rows takes them first and leaves NULL. */
void ds_station_close(struct ds_station *station);

#endif
