/*
 * Reads one map of a tree against parameter tables. Reading never stops at a problem: it notes it
 * and goes on, so the caller looks at the list of problems once, at the end.
 *
 *     struct ds_section loop = ds_section_open(&root, "loop");
 *     ds_section_read(&loop, loop_params, &settings);
 *     ds_section_close(&loop);
 */
#ifndef DS_CONFIG_SECTION_H
#define DS_CONFIG_SECTION_H

#include "base/param.h"
#include "config/catalog.h"
#include "config/problems.h"
#include "config/tree.h"

#define DS_SECTION_MAX_KEYS 96

struct ds_reader {
    const char *file;
    struct ds_problems *problems;
    struct ds_catalog *catalog; /* may be NULL */
};

struct ds_section {
    const struct ds_reader *reader;
    struct ds_node *node; /* NULL if the file lacks the section: its defaults then apply */
    int line;             /* its own, or that of the nearest section around it */
    char path[DS_PATH_SIZE];
    struct ds_unit_context units; /* set before reading a table that uses U or X; inherited */
    bool units_unknown;           /* after a problem with them: any dimension then passes */
    bool malformed;               /* not a map, which has been reported */
    const char *known[DS_SECTION_MAX_KEYS];
    size_t known_count;
};

struct ds_section ds_section_root(const struct ds_reader *reader, struct ds_node *root);
struct ds_section ds_section_open(struct ds_section *parent, const char *key);

/* The same, but a plain value is taken as {SHORTHAND: value}. */
struct ds_section ds_section_open_short(struct ds_section *parent, const char *key,
                                        const char *shorthand);

/*
 * Walks a map whose keys the user chooses, such as `inputs`; it needs no ds_section_close. Start
 * with entry->node NULL. Reports and skips repeats and keys that are no names. An entry that is a
 * plain value is taken as {SHORTHAND: value}, unless `shorthand` is NULL.
 */
bool ds_section_next(struct ds_section *map, const char *shorthand, struct ds_section *entry);

/* Whether the key is there with a value. */
bool ds_section_has(const struct ds_section *section, const char *key);

/* Fills `object` from a table. False if any row had a problem. */
bool ds_section_read(struct ds_section *section, const struct ds_param *table, void *object);

/* The same for one row, under a key that must outlive the section. */
bool ds_section_read_as(struct ds_section *section, const char *key, const struct ds_param *param,
                        void *object);

/* Reads a row of text, or a list that config/typed.h has spelled out. NULL if it is absent. */
bool ds_section_read_text(struct ds_section *section, const struct ds_param *param,
                          const char **text);

/* Lets the key pass ds_section_close, for a caller that reads it by hand. */
void ds_section_accept(struct ds_section *section, const char *key);

/* Gives the catalog a value that follows from others, for a row that has been read. */
void ds_section_derive(struct ds_section *section, const char *key, double number);

/* The same, but also writes it into the tree, so that it stays when those others change. */
void ds_section_pin(struct ds_section *section, const char *key, double number);

/* Gives the catalog the names that a row of text may be, which end with NULL. */
void ds_section_offer(struct ds_section *section, const char *key, const char *const *names);

/* Notes a problem with a key, or with the whole section if `key` is NULL. */
void ds_section_problem(const struct ds_section *section, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Reports keys that are repeated, or that nothing has read. */
void ds_section_close(struct ds_section *section);

#endif
