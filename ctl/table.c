#include "ctl/table.h"

/* Each row names ds_command_NAME, in ctl/commands. LIGHT is for those that need only the socket. */
/* clang-format off */
#define COMMANDS(LIGHT, HEAVY) \
    LIGHT("Running a test", status) \
    HEAVY("Running a test", watch) \
    HEAVY("Running a test", panel) \
    LIGHT("Running a test", start) \
    LIGHT("Running a test", stop) \
    LIGHT("Running a test", estop) \
    LIGHT("Running a test", reset) \
    LIGHT("Running a test", kick) \
    LIGHT("Running a test", wait) \
    LIGHT("Running a test", claim) \
    LIGHT("Running a test", release) \
    LIGHT("Parameters", list) \
    LIGHT("Parameters", get) \
    LIGHT("Parameters", set) \
    LIGHT("Parameters", load) \
    LIGHT("Parameters", save) \
    LIGHT("Parameters", tare) \
    LIGHT("Recording", log_start) \
    LIGHT("Recording", log_stop) \
    LIGHT("Recording", mark) \
    LIGHT("Recording", stream) \
    LIGHT("Recording", fetch) \
    LIGHT("Recording", remove) \
    HEAVY("Setting up a rig", doctor) \
    HEAVY("Setting up a rig", latency) \
    HEAVY("Setting up a rig", channels) \
    HEAVY("Setting up a rig", read) \
    HEAVY("Setting up a rig", jog) \
    HEAVY("Procedures", identify) \
    HEAVY("Procedures", hunt) \
    HEAVY("Procedures", run) \
    HEAVY("Procedures", attach) \
    HEAVY("Procedures", cancel) \
    HEAVY("Working on files", init) \
    HEAVY("Working on files", inspect) \
    HEAVY("Working on files", check) \
    HEAVY("Working on files", simulate) \
    HEAVY("Working on files", modes) \
    HEAVY("Working on runs", runs) \
    HEAVY("Working on runs", plot) \
    HEAVY("Working on runs", report) \
    HEAVY("Working on runs", spectrum) \
    HEAVY("Working on runs", export) \
    HEAVY("Working on runs", config) \
    HEAVY("Working on runs", diff) \
    HEAVY("Working on runs", replay) \
    HEAVY("Stability", stability) \
    HEAVY("Stability", branch) \
    HEAVY("Stability", chart) \
    HEAVY("Stability", basin) \
    HEAVY("Help", help) \
    HEAVY(NULL, complete)

#define DECLARE(section, name) extern const struct ds_command ds_command_##name;
#define ROW(section, name) {section, &ds_command_##name},
#define NO_ROW(section, name)

COMMANDS(DECLARE, DECLARE)

#ifdef DS_THIN
const struct ds_table_row ds_table[] = {COMMANDS(ROW, NO_ROW) {0}};
const bool ds_table_is_whole = false;
#else
const struct ds_table_row ds_table[] = {COMMANDS(ROW, ROW) {0}};
const bool ds_table_is_whole = true;
#endif
/* clang-format on */
