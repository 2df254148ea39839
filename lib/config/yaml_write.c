#include "config/yaml.h"

#include <stdio.h>
#include <stdlib.h>
#include <yaml.h>

static bool emit_scalar(yaml_emitter_t *emitter, const char *text)
{
    bool reads_as_null = ds_text_equal(text, "~") || ds_text_equal(text, "null");
    yaml_event_t event;

    return yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text, -1, 1, 1,
                                        reads_as_null ? YAML_SINGLE_QUOTED_SCALAR_STYLE
                                                      : YAML_ANY_SCALAR_STYLE) &&
           yaml_emitter_emit(emitter, &event);
}

/* A list that has been read is one text, which may be too long to read back as one. */
static bool emit_items(yaml_emitter_t *emitter, const char *text)
{
    yaml_event_t event;
    bool emitted =
        yaml_sequence_start_event_initialize(&event, NULL, NULL, 1, YAML_FLOW_SEQUENCE_STYLE) &&
        yaml_emitter_emit(emitter, &event);

    while (emitted && *text) {
        char item[DS_TEXT_SIZE];
        size_t length = strcspn(text, ",");

        ds_text_copy_part(item, sizeof item, text, length);
        emitted = emit_scalar(emitter, item);
        text += length + (text[length] == ',');
    }
    return emitted && yaml_sequence_end_event_initialize(&event) &&
           yaml_emitter_emit(emitter, &event);
}

static bool emit_node(yaml_emitter_t *emitter, const struct ds_node *node)
{
    bool is_map = node->kind == DS_NODE_MAP;
    yaml_event_t event;

    if (node->kind == DS_NODE_SCALAR)
        return strlen(node->text) >= DS_TEXT_SIZE && strchr(node->text, ',')
                   ? emit_items(emitter, node->text)
                   : emit_scalar(emitter, node->text);

    if (is_map)
        yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, YAML_BLOCK_MAPPING_STYLE);
    else
        yaml_sequence_start_event_initialize(&event, NULL, NULL, 1, YAML_FLOW_SEQUENCE_STYLE);
    if (!yaml_emitter_emit(emitter, &event))
        return false;

    for (const struct ds_node *child = node->first; child; child = child->next) {
        if ((is_map && !emit_scalar(emitter, child->key)) || !emit_node(emitter, child))
            return false;
    }

    if (is_map)
        yaml_mapping_end_event_initialize(&event);
    else
        yaml_sequence_end_event_initialize(&event);
    return yaml_emitter_emit(emitter, &event);
}

static bool emit_stream(yaml_emitter_t *emitter, const struct ds_node *root)
{
    yaml_event_t event;

    return yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING) &&
           yaml_emitter_emit(emitter, &event) &&
           yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1) &&
           yaml_emitter_emit(emitter, &event) && emit_node(emitter, root) &&
           yaml_document_end_event_initialize(&event, 1) && yaml_emitter_emit(emitter, &event) &&
           yaml_stream_end_event_initialize(&event) && yaml_emitter_emit(emitter, &event);
}

char *ds_yaml_format(const struct ds_node *root)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    yaml_emitter_t emitter;

    if (!stream)
        return NULL;

    bool written = yaml_emitter_initialize(&emitter);

    if (written) {
        yaml_emitter_set_output_file(&emitter, stream);
        yaml_emitter_set_unicode(&emitter, 1);
        yaml_emitter_set_width(&emitter, -1);
        written = emit_stream(&emitter, root);
        yaml_emitter_delete(&emitter);
    }
    if (fclose(stream) == 0 && written)
        return text;

    free(text);
    return NULL;
}
