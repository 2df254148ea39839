#include "daemon/station.h"

#include "daemon/flight.h"
#include "daemon/no_card.h"

static bool attach(struct ds_station *station, struct ds_daq *daq, struct ds_error *error)
{
    if (station->first != station->test)
        ds_test_destroy(station->first);
    station->first = station->test;
    station->daq = daq;
    if (daq)
        station->loop = ds_loop_create(station->test, daq, station->rows, error);
    if (!station->loop)
        ds_station_disconnect(station);
    return station->loop != NULL;
}

bool ds_station_connect(struct ds_station *station, const struct ds_counts *counts,
                        struct ds_error *error)
{
    struct ds_daq *daq = station->test->backend->open(&station->test->request, error);

    if (daq)
        ds_comedi_resume_counts(daq, counts);
    station->stands_in = false;
    return attach(station, daq, error);
}

bool ds_station_stand_in(struct ds_station *station, const char *cause, struct ds_error *error)
{
    station->stands_in = true;
    return attach(station, ds_no_card_open(cause, error), error);
}

double ds_station_time(const struct ds_station *station)
{
    return station->first_time +
           (double)(ds_rows_end(station->rows) - station->first_tick) / station->test->loop.rate;
}

bool ds_station_has_failed(const struct ds_station *station)
{
    return station->test->backend->hardware &&
           (station->stands_in || ds_loop_counts(station->loop)->card_failed);
}

void ds_station_pause(struct ds_station *station, struct ds_counts *counts)
{
    ds_loop_pause(station->loop);
    if (!station->stands_in)
        ds_comedi_keep_counts(station->daq, counts);
}

bool ds_station_open(struct ds_station *station, struct ds_test *test,
                     const struct ds_realtime *realtime, uint64_t first_tick,
                     struct ds_error *error)
{
    size_t width = ds_plan_signal_count(&test->plan);
    size_t capacity = ds_flight_ring_rows(test);

    if (test->backend->hardware && !ds_realtime_check(realtime, error)) {
        ds_error_prefix(error, "a card needs real time");
        return false;
    }

    *station = (struct ds_station){.first = test, .test = test, .first_tick = first_tick};
    if (capacity)
        station->rows = ds_rows_create(capacity, width, first_tick);
    if (station->rows)
        return true;

    ds_error_set(error, "%g s of %zu signals take too much memory; shorten log.buffer",
                 test->log.buffer, width);
    *station = (struct ds_station){0};
    return false;
}

void ds_station_retire(const struct ds_station *station, struct ds_test *test)
{
    if (test != station->first)
        ds_test_destroy(test);
}

void ds_station_disconnect(struct ds_station *station)
{
    ds_loop_destroy(station->loop);
    if (station->daq)
        station->daq->ops->close(station->daq);
    station->loop = NULL;
    station->daq = NULL;
}

void ds_station_close(struct ds_station *station)
{
    ds_station_disconnect(station);
    ds_rows_destroy(station->rows);
    ds_station_retire(station, station->test);
    ds_test_destroy(station->first);
    *station = (struct ds_station){0};
}
