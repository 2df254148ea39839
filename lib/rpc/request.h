/* Reading a request from a line that anyone may have sent. */
#ifndef DS_RPC_REQUEST_H
#define DS_RPC_REQUEST_H

#include <jansson.h>

/* It has one of the two, which the caller owns. */
struct ds_request {
    json_t *json;    /* has a string `method` and an object `params` */
    json_t *refusal; /* the answer to send */
    size_t bytes;    /* that `json` takes in memory, roughly */
};

/* Looks at the line's size and depth first, since a short value takes far more room once parsed. */
struct ds_request ds_rpc_parse(const char *line);

#endif
