/*
 * A configuration as a tree of text, before any meaning is given to it. A node owns its children.
 * Functions that allocate return NULL when out of memory.
 */
#ifndef DS_CONFIG_TREE_H
#define DS_CONFIG_TREE_H

#include "base/error.h"

#define DS_TREE_MAX_DEPTH 16

enum ds_node_kind {
    DS_NODE_SCALAR,
    DS_NODE_MAP,
    DS_NODE_LIST
};

struct ds_node {
    enum ds_node_kind kind;
    char *key;  /* empty for the root and for a list's items */
    char *text; /* empty for a map, a key without a value, and a list but for config/typed.h */
    int line;   /* from 1; 0 if a command gave it */
    struct ds_node *first;
    struct ds_node *next;
};

struct ds_node *ds_node_create(enum ds_node_kind kind, const char *key, const char *text, int line);
struct ds_node *ds_node_copy(const struct ds_node *node);
void ds_node_destroy(struct ds_node *node);

/* Takes the child over, as the last. */
void ds_node_append(struct ds_node *parent, struct ds_node *child);

/* Makes the node a scalar with this text. */
bool ds_node_assign(struct ds_node *node, const char *text);

/* Whether it is a key without a value, which counts as absent. */
bool ds_node_is_empty(const struct ds_node *node);

/* NULL if there is none, or if `map` is NULL. */
struct ds_node *ds_node_child(const struct ds_node *map, const char *key);

/* By dotted path. */
struct ds_node *ds_tree_find(const struct ds_node *root, const char *path);
void ds_tree_remove(struct ds_node *root, const char *path);

/* Sets a scalar, and creates the maps that lead to it. */
bool ds_tree_set(struct ds_node *root, const char *path, const char *text, struct ds_error *error);

/* Turns a plain value into {key: value}. Leaves other nodes alone, as does a NULL key. */
void ds_node_expand(struct ds_node *node, const char *key);

/* Turns a list of maps that each have a `name` into a map by those names. Leaves others alone. */
void ds_node_key_by_name(struct ds_node *list);

#endif
