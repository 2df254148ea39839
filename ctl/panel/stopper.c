#include "ctl/panel/stopper.h"

#define PATIENCE 10.0 /* s; the page warns much sooner */

void ds_stopper_prepare(struct ds_stopper *stopper)
{
    struct ds_error ignored;

    if (pthread_mutex_trylock(&stopper->lock) != 0)
        return;
    ds_panel_connect(stopper->target, &stopper->wire, &ignored);
    pthread_mutex_unlock(&stopper->lock);
}

json_t *ds_stopper_send(struct ds_stopper *stopper, struct ds_error *error)
{
    struct ds_wire spare = DS_WIRE_CLOSED;
    bool is_free = pthread_mutex_trylock(&stopper->lock) == 0;
    json_t *answer = ds_panel_ask(stopper->target, is_free ? &stopper->wire : &spare, "estop", NULL,
                                  PATIENCE, error);

    if (is_free)
        pthread_mutex_unlock(&stopper->lock);
    ds_wire_close(&spare);
    return answer;
}
