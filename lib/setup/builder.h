/*
 * What the readers of a test's sections share. Each reader fills its part of the test, notes
 * problems and goes on; what it leaves after a problem is never run.
 */
#ifndef DS_SETUP_BUILDER_H
#define DS_SETUP_BUILDER_H

#include "config/reference.h"
#include "config/section.h"
#include "setup/test.h"

/* What is known of a signal, or of a sum of them. */
struct ds_traits {
    struct ds_unit unit;
    enum ds_stage stage;  /* the latest */
    bool unit_unknown;    /* after a problem, which should not cause more */
    bool unfaded;         /* a part of it does not fade with the test */
    uint64_t controllers; /* the blocks of that kind which feed it */
};

struct ds_link_wiring {
    const char *name;
    const char *command; /* the output's name, or NULL */
    int output;          /* that its command reaches; -1 if none */
    struct ds_section compensator;
};

struct ds_builder {
    struct ds_test *test;
    const struct ds_test *previous; /* of which this is a change; or NULL */
    struct ds_plan *plan;
    struct ds_section root;

    enum ds_stage stage; /* whose signals are being declared */
    size_t signal_count;
    struct ds_traits traits[DS_MAX_SIGNALS];
    bool model_failed, bench_failed;
    struct ds_link_wiring links[DS_MAX_LINKS];

    /* These are finished once the later signals are known. */
    struct ds_section feedback, transfer, outputs[DS_MAX_CHANNELS];
};

/* build.c. Fills a test from its tree. */
void ds_build(struct ds_test *test, const struct ds_test *previous, struct ds_problems *problems);

/* build.c. Reads a text that must be one of `names`. Gives its index, or -1. */
int ds_read_choice(struct ds_section *section, const struct ds_param *param,
                   const char *const *names);

/* build.c. Lists a table whose first row is read that way. */
void ds_list_choice(const struct ds_reference *reference, const char *path, const char *help,
                    const struct ds_param *table, const char *const *names);

/* build.c. Reads a table's row of text. NULL if it is absent. */
const char *ds_read_text(struct ds_section *section, const struct ds_param *param);

/* build.c. Whether one more of `what` fits, when there are `count` of at most `limit`. */
bool ds_check_room(const struct ds_section *section, size_t count, size_t limit, const char *what);

/* build.c. Reads the longest delay of a line; by default it leaves room around `delay`. */
double ds_settle_max_delay(const struct ds_builder *builder, struct ds_section *section,
                           const char *delay_key, double delay, double stated);

/* wiring.c. Ends the stages before this one. */
void ds_begin_stage(struct ds_builder *builder, enum ds_stage stage);

/* wiring.c. Adds STAGE.NAME to the row. */
void ds_declare_signal(struct ds_builder *builder, const struct ds_section *section,
                       const char *name, struct ds_traits traits);

/*
 * wiring.c. Reads a row that holds a weighted sum of the signals so far; an absent one is empty.
 * `unit` is what the sum must have, or NULL to take that of its first term.
 */
struct ds_traits ds_read_source(struct ds_builder *builder, struct ds_section *section,
                                const struct ds_param *param, const struct ds_unit *unit,
                                struct ds_source *source);

/* wiring.c. Adds a signal to a sum. */
bool ds_add_term(const struct ds_builder *builder, struct ds_source *source, struct ds_traits *sum,
                 struct ds_term term, struct ds_error *error);

/* wiring.c. "drive" for "outputs.drive" or "drive". */
const char *ds_output_name(const char *text);

/* wiring.c. The index of the channel with this name; or -1 and an error that lists them. */
int ds_find_channel(const struct ds_channels *channels, const char *name, const char *noun,
                    struct ds_error *error);

/* read/structure.c. Creates what a section describes, with its initial state. NULL if it cannot. */
struct ds_structure *ds_read_structure(const struct ds_builder *builder, struct ds_section *section,
                                       double *q, double *v, int *least_substeps);

/* read/structure.c. Reads a row that names a port. -1 if it is absent or wrong. */
int ds_read_port(struct ds_section *section, const struct ds_param *param,
                 const struct ds_structure *structure);

/* read/stroke.c. The same for a weighted sum of ports, with the unit of its motion. */
bool ds_read_stroke(struct ds_section *section, const struct ds_param *param,
                    const struct ds_structure *structure, struct ds_source *ports,
                    struct ds_unit *unit);

/* read/structure.c. Reads a model's `port`, or else a `unit`, into section->units.U. */
int ds_read_destination(struct ds_builder *builder, struct ds_section *section);
extern const struct ds_param ds_destination_params[];

extern const struct ds_param ds_transfer_params[];

/* The readers, in the order in which ds_build calls them. */
void ds_read_loop(struct ds_builder *builder);
void ds_read_model(struct ds_builder *builder);
void ds_read_inputs(struct ds_builder *builder);
void ds_read_blocks(struct ds_builder *builder, enum ds_stage stage);
void ds_read_excitation(struct ds_builder *builder);
void ds_begin_feedback(struct ds_builder *builder);
void ds_declare_model(struct ds_builder *builder);
void ds_begin_transfer(struct ds_builder *builder);
void ds_declare_indicators(struct ds_builder *builder);
void ds_read_outputs(struct ds_builder *builder);
void ds_read_trips(struct ds_builder *builder);
void ds_read_rig(struct ds_builder *builder);
void ds_read_responses(struct ds_builder *builder, struct ds_section *rig); /* by ds_read_rig */
void ds_finish_transfer(struct ds_builder *builder);
void ds_finish_feedback(struct ds_builder *builder);
void ds_finish_outputs(struct ds_builder *builder);
void ds_check_log(struct ds_builder *builder);

/* read/compensation.c. Reads those parts of a link's section, and ends them once its delay is
 * known. */
void ds_read_compensation(struct ds_builder *builder, struct ds_section *entry, size_t index);
void ds_finish_compensation(struct ds_builder *builder, size_t index);

/* read/following.c. Reads that part of an output's section, once its sensor is settled. */
void ds_read_following(struct ds_builder *builder, struct ds_section *entry, size_t index);

/* delays.c. The filters' lag from the signals that no block makes, to a sum. */
double ds_source_lag(const struct ds_plan *plan, const struct ds_source *source);

/* delays.c. Whether a signal reaches an output, through the post blocks or at once. */
bool ds_reaches_output(const struct ds_plan *plan, size_t signal, size_t output);

/* delays.c. An actuator's command if the signal reaches it, else the first output that it does; or
 * -1.
 */
int ds_output_reached(const struct ds_test *test, size_t signal);

/* delays.c. Each gives the items of a path's delay, with nothing added yet. */
struct ds_path_delay ds_link_delay(const struct ds_builder *builder, size_t link);
struct ds_path_delay ds_feedback_delay(const struct ds_builder *builder);

/* Each reader's part of ds_setup_reference. */
void ds_list_loop(const struct ds_reference *reference);
void ds_list_channels(const struct ds_reference *reference);
void ds_list_following(const struct ds_reference *reference);
void ds_list_blocks(const struct ds_reference *reference);
void ds_list_excitation(const struct ds_reference *reference);
void ds_list_feedback(const struct ds_reference *reference);
void ds_list_structures(const struct ds_reference *reference);
void ds_list_transfer(const struct ds_reference *reference);
void ds_list_compensation(const struct ds_reference *reference);
void ds_list_trips(const struct ds_reference *reference);
void ds_list_rig(const struct ds_reference *reference);
void ds_list_responses(const struct ds_reference *reference);

static inline void ds_list(const struct ds_reference *reference, const char *path, const char *type,
                           const char *help, const struct ds_param *table)
{
    reference->visit(reference->context, (struct ds_reference_entry){path, type, help, table});
}

#endif
