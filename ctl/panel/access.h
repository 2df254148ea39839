/* Who may use the panel. Each header is NULL if the request lacks it. */
#ifndef DS_CTL_PANEL_ACCESS_H
#define DS_CTL_PANEL_ACCESS_H

#include "base/error.h"

#define DS_TOKEN_BYTES 16

struct ds_token {
    char text[2 * DS_TOKEN_BYTES + 1];
};

bool ds_token_create(struct ds_token *token, struct ds_error *error);
bool ds_token_check(const struct ds_token *token, const char *authorization,
                    struct ds_error *error);

/*
 * The browser must have asked for this computer by a name that no DNS server can turn elsewhere,
 * and for no page but the panel's own. The port is free, since a tunnel may have another.
 */
bool ds_access_check_site(const char *host, const char *origin, struct ds_error *error);

#endif
