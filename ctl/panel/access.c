#include "ctl/panel/access.h"

#include <errno.h>
#include <sys/random.h>

#include "base/text.h"

#define BEARER "Bearer "
#define SCHEME "http://"

bool ds_token_create(struct ds_token *token, struct ds_error *error)
{
    unsigned char bytes[DS_TOKEN_BYTES];

    if (getrandom(bytes, sizeof bytes, 0) != (ssize_t)sizeof bytes)
        return DS_FAIL(error, "cannot get a random token: %s", strerror(errno));

    *token = (struct ds_token){""};
    for (size_t i = 0; i < sizeof bytes; i++)
        ds_text_append(token->text, sizeof token->text, "%02x", bytes[i]);
    return true;
}

/* It takes as long wherever the first difference lies. */
static bool is_token(const struct ds_token *token, const char *text)
{
    int difference = 0;

    if (strlen(text) != strlen(token->text))
        return false;
    for (size_t i = 0; text[i]; i++)
        difference |= text[i] ^ token->text[i];
    return difference == 0;
}

bool ds_token_check(const struct ds_token *token, const char *authorization, struct ds_error *error)
{
    return (authorization && ds_text_starts(authorization, BEARER) &&
            is_token(token, authorization + strlen(BEARER))) ||
           DS_FAIL(error, "open the whole address that 'dsctl panel' printed; its token is new at "
                          "each start");
}

static bool is_port_or_nothing(const char *text)
{
    return !*text || (*text == ':' && text[1] && !text[1 + strspn(text + 1, "0123456789")]);
}

static bool is_loopback(const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};

    for (size_t i = 0; i < DS_COUNT(names); i++) {
        if (ds_text_starts(host, names[i]) && is_port_or_nothing(host + strlen(names[i])))
            return true;
    }
    return false;
}

bool ds_access_check_site(const char *host, const char *origin, struct ds_error *error)
{
    if (!host || !is_loopback(host))
        return DS_FAIL(error, "the panel answers only as 127.0.0.1 or localhost; from another "
                              "computer, use an ssh tunnel");
    if (origin && !(ds_text_starts(origin, SCHEME) && ds_text_equal(origin + strlen(SCHEME), host)))
        return DS_FAIL(error, "the panel takes no request from another site's page");
    return true;
}
