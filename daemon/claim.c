#include "daemon/claim.h"

#include "daemon/host/journal.h"
#include "daemon/methods.h"
#include "daemon/restart.h"
#include "rpc/json.h"

bool ds_claim_allows(const struct ds_claim *claim, const struct ds_peer *peer,
                     struct ds_error *error)
{
    if (!claim->held || claim->uid == peer->uid)
        return true;

    return DS_FAIL(error,
                   "%s has claimed the rig%s%s%s; ask for 'dsctl release', or take it over with "
                   "'dsctl claim --force'",
                   claim->user, *claim->note ? " (" : "", claim->note, *claim->note ? ")" : "");
}

json_t *ds_claim_describe(const struct ds_claim *claim)
{
    if (!claim->held)
        return json_null();
    return json_pack("{so sI so so}", "user", ds_json_text(claim->user), "uid",
                     (json_int_t)claim->uid, "note", ds_json_text(claim->note), "since",
                     ds_json_time(claim->since));
}

/* The user, other than the caller, who holds the claim or the lease; or NULL. */
static const char *rival(const struct ds_daemon *daemon, const struct ds_peer *peer)
{
    const struct ds_peer *lessee = daemon->lease.peer;

    if (daemon->claim.held && daemon->claim.uid != peer->uid)
        return daemon->claim.user;
    return lessee && lessee->uid != peer->uid ? lessee->user : NULL;
}

/* Notes the event, and gives the result so far. */
static json_t *note(struct ds_daemon *daemon, const struct ds_call *call, const char *taken_from,
                    const char *text)
{
    uint64_t tick = ds_daemon_next_tick(daemon);
    json_t *details = json_pack("{so* so}", "note", text ? ds_json_text(text) : NULL, "taken_from",
                                ds_json_text(taken_from));

    ds_daemon_note(daemon, tick, call->method, call->by, details);
    json_decref(details);
    return json_pack("{sI so}", "tick", (json_int_t)tick, "taken_from", ds_json_text(taken_from));
}

static bool is_forced(const struct ds_call *call)
{
    return json_is_true(json_object_get(call->params, "force"));
}

void ds_method_claim(struct ds_daemon *daemon, struct ds_call *call)
{
    struct ds_claim *claim = &daemon->claim;
    const struct ds_peer *peer = call->peer;
    const char *text = json_string_value(json_object_get(call->params, "note"));
    const char *other = rival(daemon, peer);
    struct ds_error error;

    if (text && strlen(text) > DS_CLAIM_NOTE_BYTES) {
        DS_REFUSE(call, "a note has at most %d bytes", DS_CLAIM_NOTE_BYTES);
        return;
    }
    if (other && !is_forced(call)) {
        if (ds_claim_allows(claim, peer, &error))
            ds_error_set(&error,
                         "%s is running '%.200s'; wait until that has ended, or end it and take "
                         "the rig over with 'dsctl claim --force'",
                         other, daemon->lease.label);
        DS_REFUSE(call, "%s", error.message);
        return;
    }

    if (!claim->held || claim->uid != peer->uid) {
        text = text ? text : "";
        claim->since = time(NULL);
    }

    json_t *result = note(daemon, call, other, text ? text : claim->note);

    claim->held = true;
    claim->uid = peer->uid;
    ds_text_copy(claim->user, sizeof claim->user, peer->user);
    if (text)
        ds_text_copy(claim->note, sizeof claim->note, text);
    ds_journal_flatten(claim->note);

    ds_error_set(&error, "%s took the rig over", call->by);
    if (daemon->lease.peer && daemon->lease.peer->uid != peer->uid)
        ds_lease_revoke(daemon, error.message);
    ds_restart_leave(daemon->socket_path, claim, NULL, NULL);
    json_object_set_new(result, "claim", ds_claim_describe(claim));
    ds_call_answer(call, result);
}

void ds_method_release(struct ds_daemon *daemon, struct ds_call *call)
{
    struct ds_claim *claim = &daemon->claim;
    bool others = claim->held && claim->uid != call->peer->uid;

    if (others && !is_forced(call)) {
        DS_REFUSE(call, "the claim is that of %s; 'dsctl release --force' ends it all the same",
                  claim->user);
        return;
    }

    json_t *result = claim->held ? note(daemon, call, others ? claim->user : NULL, NULL)
                                 : json_pack("{sI sn}", "tick",
                                             (json_int_t)ds_daemon_next_tick(daemon), "taken_from");

    json_object_set_new(result, "released", json_boolean(claim->held));
    *claim = (struct ds_claim){0};
    ds_restart_leave(daemon->socket_path, claim, NULL, NULL);
    ds_call_answer(call, result);
}
