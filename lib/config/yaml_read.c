#include "config/yaml.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "base/file.h"

#define MAX_ANCHORS 64
#define MAX_TAGS 64

struct anchor {
    char name[DS_NAME_SIZE];
    const struct ds_node *node;
};

/* Works from events rather than libyaml's document, so that the limits apply as it reads. */
struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *text;
    const char *file;
    struct ds_problems *problems;
    size_t nodes;
    struct anchor anchors[MAX_ANCHORS];
    size_t anchor_count;
};

static int event_line(const struct reader *reader)
{
    return (int)reader->event.start_mark.line + 1;
}

static bool fail(struct reader *reader, const char *message)
{
    ds_problems_add(reader->problems, reader->file, event_line(reader), NULL, NULL, "%s", message);
    return false;
}

static void report_syntax(struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    const char *line = reader->text;
    char advice[DS_TEXT_SIZE] = "";
    int number = 1;

    for (const char *at = reader->text; *at; at++) {
        if (parser->error == YAML_READER_ERROR
                ? (size_t)(at - reader->text) == parser->problem_offset
                : (size_t)number > parser->problem_mark.line)
            break;
        if (*at == '\n') {
            number++;
            line = at + 1;
        }
    }
    if (line[strspn(line, " ")] == '\t')
        ds_text_copy(advice, sizeof advice, "; indent with spaces, not tabs");
    else if (parser->context)
        ds_text_format(advice, sizeof advice, " (%s, from line %zu)", parser->context,
                       parser->context_mark.line + 1);
    ds_problems_add(reader->problems, reader->file, number, NULL, NULL, "not valid YAML: %s%s",
                    problem, advice);
}

static bool advance(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;

    report_syntax(reader);
    return false;
}

static struct ds_node *add(struct reader *reader, struct ds_node *parent, struct ds_node model,
                           int depth)
{
    struct ds_node *node = NULL;

    if (++reader->nodes > DS_YAML_MAX_NODES)
        fail(reader, "the file holds more than 10000 values");
    else if (depth > DS_TREE_MAX_DEPTH)
        fail(reader, "the file is nested more than 16 deep");
    else if (strlen(model.text) >= DS_TEXT_SIZE)
        fail(reader, "a value is longer than 511 bytes");
    else if ((node = ds_node_create(model.kind, model.key, model.text, model.line)))
        ds_node_append(parent, node);
    else
        fail(reader, "out of memory");
    return node;
}

static bool add_copy(struct reader *reader, struct ds_node *parent, struct ds_node model, int depth)
{
    struct ds_node *node = add(reader, parent, model, depth);

    for (const struct ds_node *child = model.first; node && child; child = child->next) {
        if (!add_copy(reader, node, *child, depth + 1))
            return false;
    }
    return node != NULL;
}

static bool read_alias(struct reader *reader, struct ds_node *parent, struct ds_node place,
                       int depth)
{
    for (size_t i = reader->anchor_count; i-- > 0;) {
        const struct anchor *anchor = &reader->anchors[i];

        if (ds_text_equal(anchor->name, (const char *)reader->event.data.alias.anchor)) {
            struct ds_node model = *anchor->node;

            model.key = place.key;
            model.line = place.line;
            return add_copy(reader, parent, model, depth);
        }
    }
    return fail(reader, "the alias names no anchor that is complete at this point");
}

static bool is_null(const yaml_event_t *event)
{
    const char *text = (const char *)event->data.scalar.value;

    return event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (ds_text_equal(text, "~") || ds_text_equal(text, "null"));
}

static bool read_value(struct reader *reader, struct ds_node *parent, struct ds_node place,
                       int depth);

static bool read_children(struct reader *reader, struct ds_node *node, int depth)
{
    while (advance(reader)) {
        const yaml_event_t *event = &reader->event;
        char key[DS_PATH_SIZE] = "";
        struct ds_node place = {.key = key, .line = event_line(reader)};

        if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (node->kind == DS_NODE_MAP) {
            if (event->type != YAML_SCALAR_EVENT)
                return fail(reader, "a key must be a plain word");
            ds_text_copy(key, sizeof key, (const char *)event->data.scalar.value);
            if (!advance(reader))
                return false;
        }
        if (!read_value(reader, node, place, depth + 1))
            return false;
    }
    return false;
}

static bool remember(struct reader *reader, struct anchor anchor)
{
    if (!*anchor.name)
        return true;
    if (reader->anchor_count == MAX_ANCHORS)
        return fail(reader, "the file has more than 64 anchors");

    reader->anchors[reader->anchor_count++] = anchor;
    return true;
}

/* Reads the value that begins at the present event. `place` gives its key and line. */
static bool read_value(struct reader *reader, struct ds_node *parent, struct ds_node place,
                       int depth)
{
    const yaml_event_t *event = &reader->event;
    const yaml_char_t *anchor_name = NULL;
    struct anchor anchor = {0};
    char no_text[] = "";

    place.text = no_text;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, parent, place, depth);

    if (event->type == YAML_SCALAR_EVENT) {
        anchor_name = event->data.scalar.anchor;
        if (!is_null(event))
            place.text = (char *)event->data.scalar.value;
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        anchor_name = event->data.mapping_start.anchor;
        place.kind = DS_NODE_MAP;
    } else {
        anchor_name = event->data.sequence_start.anchor;
        place.kind = DS_NODE_LIST;
    }
    if (anchor_name)
        ds_text_copy(anchor.name, sizeof anchor.name, (const char *)anchor_name);

    struct ds_node *node = add(reader, parent, place, depth);

    anchor.node = node;
    return node && (node->kind == DS_NODE_SCALAR || read_children(reader, node, depth)) &&
           remember(reader, anchor);
}

/* Moves to the first event of the next document, or to the end of the stream. */
static bool find_document(struct reader *reader)
{
    const yaml_event_t *event = &reader->event;

    do {
        if (!advance(reader))
            return false;
    } while (event->type == YAML_STREAM_START_EVENT || event->type == YAML_DOCUMENT_START_EVENT ||
             event->type == YAML_DOCUMENT_END_EVENT ||
             (event->type == YAML_SCALAR_EVENT && event->data.scalar.length == 0));
    return true;
}

static bool read_document(struct reader *reader, struct ds_node *holder)
{
    char no_key[] = "";

    if (!find_document(reader))
        return false;
    if (reader->event.type == YAML_STREAM_END_EVENT)
        return fail(reader, "the file is empty");
    if (reader->event.type != YAML_MAPPING_START_EVENT)
        return fail(reader, "the file must consist of lines like 'key: value'");
    if (!read_value(reader, holder, (struct ds_node){.key = no_key, .line = event_line(reader)}, 0))
        return false;

    return find_document(reader) && (reader->event.type == YAML_STREAM_END_EVENT ||
                                     fail(reader, "a second document begins here; give only one"));
}

/* libyaml compares each %TAG with all before it, and only then gives its first event. */
static bool has_many_tags(const char *text)
{
    size_t count = 0;

    for (const char *at = text; count <= MAX_TAGS && (at = strstr(at, "%TAG")); at++)
        count++;
    return count > MAX_TAGS;
}

struct ds_node *ds_yaml_parse(const char *text, const char *file, struct ds_problems *problems)
{
    struct reader reader = {.text = text, .file = file, .problems = problems};
    struct ds_node holder = {.kind = DS_NODE_LIST};

    if (strlen(text) > DS_YAML_MAX_BYTES) {
        ds_problems_add(problems, file, 0, NULL, NULL, "larger than %zu bytes", DS_YAML_MAX_BYTES);
        return NULL;
    }
    if (has_many_tags(text)) {
        fail(&reader, "the file has more than 64 %TAG directives");
        return NULL;
    }
    if (!yaml_parser_initialize(&reader.parser)) {
        fail(&reader, "out of memory");
        return NULL;
    }

    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));
    if (!read_document(&reader, &holder)) {
        ds_node_destroy(holder.first);
        holder.first = NULL;
    }
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return holder.first;
}

struct ds_node *ds_yaml_read(const char *path, struct ds_problems *problems)
{
    struct ds_error error;
    char *text = ds_file_read_text(path, DS_YAML_MAX_BYTES, &error);

    if (!text) {
        ds_problems_add(problems, NULL, 0, NULL, NULL, "%s", error.message);
        return NULL;
    }

    struct ds_node *root = ds_yaml_parse(text, path, problems);

    free(text);
    return root;
}
