/*
 * The stability chart at the daemon's present values. A child process works it out at low priority,
 * so it can be ended when nobody waits for it, and a plug-in that crashes spares the stop button.
 */
#include "ctl/panel/panel.h"

#include <errno.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctl/options.h"
#include "ctl/stability/analysis.h"
#include "ctl/stability/plane.h"
#include "rpc/json.h"
#include "rpc/member.h"
#include "stability/chart.h"

#define GRID 41 /* the outline's points are solved for, so it need not be fine */
#define NICENESS 10
#define MAX_CHARTS 2 /* at a time */
#define TURN_MS 100

static json_t *describe_outline(const struct ds_outline *outline)
{
    json_t *loops = json_array();
    json_t *loop = NULL;

    for (size_t i = 0; i < outline->count; i++) {
        const struct ds_chart_point *point = &outline->points[i];

        if (i == 0 || point->loop != point[-1].loop) {
            loop = json_array();
            json_array_append_new(loops, loop);
        }
        json_array_append_new(loop,
                              json_pack("{sf sf ss ss?}", "x", point->at[0], "y", point->at[1],
                                        "kind", ds_chart_kind_name(point->kind), "type",
                                        point->classified ? ds_hopf_type_name(point->type) : NULL));
    }
    return loops;
}

static json_t *describe(const struct ds_chart *chart)
{
    const struct ds_chart_axis *axes = chart->axes;

    return json_pack(
        "{s[ff] s[ff] so so so sb}", "x", axes[0].from, axes[0].to, "y", axes[1].from, axes[1].to,
        "stable", describe_outline(&chart->stable), "unknown", describe_outline(&chart->unknown),
        "refusal",
        ds_json_text(*chart->refusal.message ? chart->refusal.message : chart->undecided.message),
        "measured", chart->band.to > 0);
}

/* The call is what `dsctl chart` would be given. */
static json_t *compute(struct ds_call *call)
{
    struct ds_analysis analysis;
    struct ds_interval spans[2];
    struct ds_chart_axis axes[2];
    struct ds_error error;

    if (!ds_analysis_open(call, &analysis) ||
        !ds_analysis_interval(call, &analysis, &ds_option_over, &ds_option_range, &spans[0]) ||
        !ds_analysis_interval(call, &analysis, &ds_plane_and, &ds_plane_and_range, &spans[1]))
        return NULL;

    for (int k = 0; k < 2; k++)
        axes[k] = (struct ds_chart_axis){spans[k].setting->name, spans[k].from, spans[k].to, GRID};

    struct ds_chart *chart = ds_chart_create(&analysis.subject, axes, false, NULL, &error);

    return chart ? describe(chart) : ds_call_fail_error(call, &error);
}

static struct ds_argument argument(const struct ds_option *option, const char *text)
{
    return (struct ds_argument){.option = option, .text = ds_allocated(strdup(text))};
}

/* Sharing it would cost the loop its cache. With no other processor, this fails and does no harm.
 */
static void leave_processor(int cpu)
{
    cpu_set_t allowed;

    if (cpu >= 0 && cpu < CPU_SETSIZE && sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        CPU_CLR((size_t)cpu, &allowed);
        sched_setaffinity(0, sizeof allowed, &allowed);
    }
}

/* It keeps none of the parent's sockets, and leaves its memory to the end of the process. */
static _Noreturn void be_child(const struct ds_panel_request *request, int out)
{
    struct ds_argument arguments[] = {
        argument(&ds_option_socket, request->panel->target.address.sun_path),
        argument(&ds_option_over, ds_member_text(request->body, "x")),
        argument(&ds_option_range, ds_member_text(request->body, "x_range")),
        argument(&ds_plane_and, ds_member_text(request->body, "y")),
        argument(&ds_plane_and_range, ds_member_text(request->body, "y_range")),
    };
    struct ds_call call = ds_call_empty();

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpriority(PRIO_PROCESS, 0, NICENESS);
    leave_processor(request->panel->monitor.loop_cpu);
    dup2(out, STDERR_FILENO + 1);
    closefrom(STDERR_FILENO + 2);

    call.arguments = arguments;
    call.count = DS_COUNT(arguments);

    json_t *result = compute(&call);

    if (!result)
        result = json_pack("{s{so}}", "error", "message", ds_json_text(call.error.message));
    _exit(json_dumpfd(result, STDERR_FILENO + 1, JSON_COMPACT) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* Waits until `fd` can be read, or for so long. False once the browser has hung up. */
static bool await(const struct ds_panel_request *request, int fd, int milliseconds)
{
    struct pollfd watched[] = {{fd, POLLIN, 0},
                               {request->browser, POLLRDHUP, 0},
                               {request->panel->target.quit, POLLIN, 0}};

    poll(watched, DS_COUNT(watched), milliseconds);
    return !watched[1].revents && !watched[2].revents;
}

/* All that the child writes, if it ends well. */
static char *collect(struct ds_panel_request *request, pid_t child, int in)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = ds_allocated(open_memstream(&text, &size));
    char piece[BUFSIZ];
    ssize_t count = -1;
    int status = 0;

    while (await(request, in, -1) && (count = read(in, piece, sizeof piece)) > 0)
        fwrite(piece, 1, (size_t)count, out);
    fclose(out);

    if (count != 0)
        kill(child, SIGKILL);
    waitpid(child, &status, 0);
    if (count == 0 && status == 0)
        return text;

    free(text);
    ds_error_set(&request->error, "the analysis ended early; try 'dsctl chart'");
    return NULL;
}

static char *run_child(struct ds_panel_request *request)
{
    int ends[2] = {-1, -1};
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

    if (child == 0)
        be_child(request, ends[1]);
    if (child < 0)
        ds_error_set(&request->error, "cannot start the analysis: %s", strerror(errno));
    if (ends[0] < 0)
        return NULL;

    close(ends[1]);

    char *text = child > 0 ? collect(request, child, ends[0]) : NULL;

    close(ends[0]);
    return text;
}

static bool take_turn(struct ds_panel_request *request)
{
    while (atomic_fetch_add(&request->panel->charts, 1) >= MAX_CHARTS) {
        atomic_fetch_sub(&request->panel->charts, 1);
        if (!await(request, -1, TURN_MS))
            return DS_FAIL(&request->error, "nobody waits for the chart");
    }
    return true;
}

char *ds_panel_chart(struct ds_panel_request *request)
{
    char *text = NULL;

    if (take_turn(request)) {
        text = run_child(request);
        atomic_fetch_sub(&request->panel->charts, 1);
    }
    request->status = text ? MHD_HTTP_OK : MHD_HTTP_INTERNAL_SERVER_ERROR;
    return text;
}
