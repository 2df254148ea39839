#include "ctl/watch/estop.h"

#include "rpc/member.h"

#define REMEDY "use the rig's own stop button"
#define LAST_WAIT_MS 2000

void ds_estop_send(struct ds_estop *estop, const struct sockaddr_un *address)
{
    if (!ds_wire_open(&estop->wire, address)) {
        ds_error_set(&estop->doubt, "ESTOP NOT SENT: no daemon takes it; " REMEDY);
        return;
    }
    ds_wire_ask(&estop->wire, "estop", NULL);
    ds_error_set(&estop->doubt, "ESTOP NOT CONFIRMED: it is sent, but has no answer yet");
}

void ds_estop_step(struct ds_estop *estop)
{
    if (!ds_wire_is_open(&estop->wire))
        return;

    json_t *answer = ds_wire_receive(&estop->wire);

    if (json_object_get(answer, "result"))
        estop->doubt = (struct ds_error){""};
    else if (answer)
        ds_error_set(&estop->doubt, "ESTOP NOT CONFIRMED: " REMEDY "; %s",
                     ds_member_text(json_object_get(answer, "error"), "message"));
    else if (!ds_wire_is_open(&estop->wire))
        ds_error_set(&estop->doubt, "ESTOP NOT CONFIRMED: the daemon hung up; " REMEDY);

    if (answer)
        ds_wire_close(&estop->wire);
    json_decref(answer);
}

void ds_estop_finish(struct ds_estop *estop)
{
    struct pollfd answer = ds_wire_pollfd(&estop->wire);

    if (ds_wire_is_open(&estop->wire) && poll(&answer, 1, LAST_WAIT_MS) == 1)
        ds_estop_step(estop);
    ds_wire_close(&estop->wire);
}
