#include <sys/stat.h>

#include "ctl/diagnose/checks.h"
#include "ctl/options.h"
#include "ctl/output.h"

static const struct ds_option root = {"--root", "DIR", .kind = DS_VALUE_DIRECTORY};

static void print(const struct ds_call *call, const json_t *result)
{
    (void)call;
    ds_findings_print(json_object_get(result, "findings"));
    printf("\n%s, %s\n", ds_show_count(ds_member_whole(result, "problem_count"), "problem").text,
           ds_show_count(ds_member_whole(result, "warning_count"), "warning").text);
}

static json_t *examine(const struct ds_call *call, const struct ds_outlook *outlook)
{
    const char *top = ds_call_text(call, &root);
    struct ds_examination examination = {call, outlook, top ? top : "", json_array()};

    ds_check_daemon(&examination);
    ds_check_host(&examination);
    ds_check_rig(&examination);
    return json_pack("{so sI sI}", "findings", examination.findings, "problem_count",
                     ds_findings_count(examination.findings, DS_LEVEL_PROBLEM), "warning_count",
                     ds_findings_count(examination.findings, DS_LEVEL_WARNING));
}

static json_t *run(struct ds_call *call)
{
    const char *top = ds_call_text(call, &root);
    struct ds_outlook outlook;
    struct stat folder;

    if (top && (stat(top, &folder) != 0 || !S_ISDIR(folder.st_mode)))
        return ds_call_fail(call, DS_EXIT_FAILED, "--root %s: there is no such folder", top);

    json_t *result = ds_outlook_open(&outlook, call) ? examine(call, &outlook) : NULL;
    long long problems = ds_member_whole(result, "problem_count");

    ds_outlook_close(&outlook);
    if (problems && !call->json)
        ds_findings_print(json_object_get(result, "findings"));
    if (problems)
        ds_call_fail(call, DS_EXIT_FAILED, "found %s", ds_show_count(problems, "problem").text);
    return result;
}

const struct ds_command ds_command_doctor = {
    .name = "doctor",
    .summary = "check the machine, the card and the disk",
    .description =
        "Checks the kernel, the rights, throttling, the governor, sleep states, CPU isolation, "
        "the cards, their calibration, the bench and the disk, and gives a remedy for whatever "
        "is not ok. It changes nothing.\n"
        "If a daemon is running, its rights, its CPU and its view of the cards are what count. "
        "Otherwise yours are.\n"
        "A warning is something that makes a test less punctual or less safe. A problem keeps "
        "the rig from running or recording, and makes the exit status 1.",
    .result = "Gives problem_count, warning_count and findings, each with check, level (ok, "
              "warning or problem), message and remedy.",
    .uses = DS_USES(DS_OUTLOOK_USES,
                    {&root, .help = "Read proc and sys in this folder, such as a copy of another "
                                    "machine's."}),
    .examples = DS_TEXTS("dsctl doctor"),
    .run = run,
    .print = print,
};
