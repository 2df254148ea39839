#include "ctl/options.h"

const struct ds_option ds_option_json = {.name = "--json"};
const struct ds_option ds_option_socket = {"--socket", "PATH", .kind = DS_VALUE_FILE};
const struct ds_option ds_option_help = {.name = "--help"};
const struct ds_option ds_option_version = {.name = "--version"};

const struct ds_use ds_common_uses[] = {
    {&ds_option_json, .help = "Print the result, or the failure, as JSON in SI units."},
    {&ds_option_socket, .help = "The daemon's socket. Default: DYNSUB_SOCKET, else your own "
                                "daemon's, else the service's."},
    {&ds_option_help, .help = "Explain the command, with examples."},
    {&ds_option_version, .help = "Print the version of dsctl."},
    {0},
};

const struct ds_option ds_operand_test = {.value = "FILE", .kind = DS_VALUE_TEST};
const struct ds_option ds_operand_run = {.value = "RUN", .kind = DS_VALUE_RUN};

const struct ds_option ds_option_all = {.name = "--all"};
const struct ds_option ds_option_band = {"--band", "A:B", .kind = DS_VALUE_TEXT};
const struct ds_option ds_option_bench_dir = {"--bench-dir", "DIR", .kind = DS_VALUE_DIRECTORY};
const struct ds_option ds_option_count = {"--count", "N", .kind = DS_VALUE_COUNT};
const struct ds_option ds_option_csv = {"--csv", "FILE", .kind = DS_VALUE_FILE};
const struct ds_option ds_option_decimation = {"--decimation", "N", .kind = DS_VALUE_COUNT};
const struct ds_option ds_option_dry_run = {.name = "--dry-run"};
const struct ds_option ds_option_duration = {"--duration", "TIME", .kind = DS_VALUE_TIME};
const struct ds_option ds_option_force = {.name = "--force"};
const struct ds_option ds_option_from = {"--from", "TIME", .kind = DS_VALUE_TIME};
const struct ds_option ds_option_input = {"--input", "NAME", .kind = DS_VALUE_NAME};
const struct ds_option ds_option_name = {"--name", "NAME", .kind = DS_VALUE_TEXT};
const struct ds_option ds_option_no_wait = {.name = "--no-wait"};
const struct ds_option ds_option_out_directory = {"--out", "DIR", .kind = DS_VALUE_DIRECTORY};
const struct ds_option ds_option_out_file = {"--out", "FILE", .kind = DS_VALUE_FILE};
const struct ds_option ds_option_plot = {"--plot", "FILE", .kind = DS_VALUE_FILE};
const struct ds_option ds_option_set = {"--set", "NAME=VALUE", DS_VALUE_SETTING, .repeats = true};
const struct ds_option ds_option_signal = {"--signal", "NAME", .kind = DS_VALUE_NAME};
const struct ds_option ds_option_signals = {"--signals", "LIST", DS_VALUE_SIGNALS, .repeats = true};
const struct ds_option ds_option_title = {"--title", "TEXT", .kind = DS_VALUE_TEXT,
                                          .may_be_empty = true};
const struct ds_option ds_option_to = {"--to", "TIME", .kind = DS_VALUE_TIME};
const struct ds_option ds_option_user = {"--user", "NAME", .kind = DS_VALUE_TEXT};
