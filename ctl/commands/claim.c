/* The commands that keep a rig to one user: claim and release. */
#include "ctl/client.h"
#include "ctl/options.h"
#include "ctl/output.h"

static const struct ds_option note = {.value = "NOTE", .kind = DS_VALUE_TEXT, .may_be_empty = true};

static json_t *run_claim(struct ds_call *call)
{
    json_t *params = json_object();

    ds_client_pass(params, "note", call, &note);
    ds_client_pass(params, "force", call, &ds_option_force);
    return ds_client_ask(call, "claim", params);
}

static json_t *run_release(struct ds_call *call)
{
    json_t *params = json_object();

    ds_client_pass(params, "force", call, &ds_option_force);
    return ds_client_ask(call, "release", params);
}

static void print_claim(const struct ds_call *call, const json_t *result)
{
    const char *loser = ds_member_text(result, "taken_from");

    (void)call;
    printf("claimed for %s%s%s; 'dsctl release' ends that\n",
           ds_member_text(json_object_get(result, "claim"), "user"),
           *loser ? ", taken over from " : "", loser);
}

static void print_release(const struct ds_call *call, const json_t *result)
{
    const char *loser = ds_member_text(result, "taken_from");

    (void)call;
    if (ds_member_flag(result, "released"))
        printf("released%s%s\n", *loser ? " the claim of " : "", loser);
    else
        puts("nobody had claimed the rig");
}

const struct ds_command ds_command_claim = {
    .name = "claim",
    .summary = "keep other users from changing the rig",
    .description = "Claims the rig for your user, until you release it. Other users' changes are "
                   "then refused with your name and note, but they may still watch, mark, stop and "
                   "estop. The claim outlasts a logout and a restart of the daemon.",
    .result = "Gives tick, claim (user, uid, note, since) and taken_from.",
    .uses = DS_USES({&note, .help = "What to tell the others."},
                    {&ds_option_force, .help = "Take the rig over from another user, and end any "
                                               "procedure of theirs. This is logged."}),
    .examples = DS_TEXTS("dsctl claim 'fatigue test, until Friday' && dsctl release"),
    .run = run_claim,
    .print = print_claim,
};

const struct ds_command ds_command_release = {
    .name = "release",
    .summary = "end your claim on the rig",
    .description = "Ends the claim, so that every user may change the rig again. A test that is "
                   "running goes on.",
    .result = "Gives tick, released and taken_from.",
    .uses = DS_USES({&ds_option_force, .help = "End another user's claim. This is logged."}),
    .examples = DS_TEXTS("dsctl release"),
    .run = run_release,
    .print = print_release,
};
