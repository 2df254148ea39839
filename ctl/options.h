/* The options that stand for the same idea in several commands. Look here before adding one. */
#ifndef DS_CTL_OPTIONS_H
#define DS_CTL_OPTIONS_H

#include "ctl/command.h"

/* What every command takes, before or after its name. Ends with a row of zeros. */
extern const struct ds_use ds_common_uses[];

extern const struct ds_option ds_option_json;
extern const struct ds_option ds_option_socket;
extern const struct ds_option ds_option_help;
extern const struct ds_option ds_option_version;

extern const struct ds_option ds_operand_test;
extern const struct ds_option ds_operand_run;

extern const struct ds_option ds_option_all;
extern const struct ds_option ds_option_band;
extern const struct ds_option ds_option_bench_dir;
extern const struct ds_option ds_option_count;
extern const struct ds_option ds_option_csv;
extern const struct ds_option ds_option_decimation;
extern const struct ds_option ds_option_dry_run;
extern const struct ds_option ds_option_duration;
extern const struct ds_option ds_option_force;
extern const struct ds_option ds_option_from;
extern const struct ds_option ds_option_input;
extern const struct ds_option ds_option_name;
extern const struct ds_option ds_option_no_wait;
extern const struct ds_option ds_option_out_directory;
extern const struct ds_option ds_option_out_file;
extern const struct ds_option ds_option_plot;
extern const struct ds_option ds_option_set;
extern const struct ds_option ds_option_signal;
extern const struct ds_option ds_option_signals;
extern const struct ds_option ds_option_title;
extern const struct ds_option ds_option_to;
extern const struct ds_option ds_option_user;

#endif
