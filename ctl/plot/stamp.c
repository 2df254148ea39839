#include "ctl/plot/stamp.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "ctl/plot/layout.h"

#define ROOM (DS_LAYOUT_WIDTH - 2 * DS_LAYOUT_EDGE)
#define SEPARATOR "  ·  "

const struct ds_option ds_option_no_footer = {.name = "--no-footer"};

static void add_word(char *out, size_t size, const char *word)
{
    bool plain = *word;

    for (const unsigned char *at = (const unsigned char *)word; *at; at++)
        plain &= isalnum(*at) || strchr("%+,-./:=@_", *at);

    ds_text_add(out, size, plain ? " " : " '");
    for (const char *at = word; *at; at++) {
        if (*at == '\'')
            ds_text_add(out, size, "'\\''");
        else
            ds_text_append(out, size, "%c", *at);
    }
    ds_text_add(out, size, plain ? "" : "'");
}

/* The kernel keeps the line, so no command has to pass it down. Gives whether to draw a footer. */
static bool read_command(char *out, size_t size)
{
    FILE *file = fopen("/proc/self/cmdline", "re");
    bool options_ended = false;
    bool shown = true;
    char *word = NULL;
    size_t room = 0;

    ds_text_copy(out, size, "dsctl");
    for (size_t i = 0; file && getdelim(&word, &room, '\0', file) > 0; i++) {
        options_ended |= ds_text_equal(word, "--");
        shown &= options_ended || !ds_text_equal(word, ds_option_no_footer.name);
        if (i > 0)
            add_word(out, size, word);
    }
    free(word);
    if (file)
        fclose(file);
    return shown;
}

static bool fits(const char *text, size_t length)
{
    char part[sizeof(struct ds_label) / 2];

    return ds_text_copy_part(part, sizeof part, text, length) &&
           ds_label_fit(part, DS_FOOTER_FONT, INFINITY).width <= ROOM;
}

/* Breaks between words. What is left for the last line is cut. */
static void add_lines(struct ds_stamp *stamp, const char *text, size_t last)
{
    while (*text && stamp->line_count <= last) {
        size_t length = stamp->line_count == last ? strlen(text) : strcspn(text, " ");
        char line[sizeof(struct ds_label)];

        while (text[length] && fits(text, length + 1 + strcspn(text + length + 1, " ")))
            length += 1 + strcspn(text + length + 1, " ");
        ds_text_copy_part(line, sizeof line, text, length);
        stamp->lines[stamp->line_count++] = ds_label_fit(line, DS_FOOTER_FONT, ROOM);
        text += length + (text[length] != '\0');
    }
}

void ds_stamp_make(struct ds_stamp *stamp, const char *source)
{
    char text[sizeof stamp->command];
    char origin[sizeof stamp->source + 64];
    bool shown = read_command(text, sizeof text);

    ds_label_clean(stamp->command, sizeof stamp->command, text);
    ds_label_clean(stamp->source, sizeof stamp->source, source ? source : "");
    stamp->line_count = 0;
    if (!shown)
        return;

    ds_text_format(origin, sizeof origin, "%s%s" DS_STAMP_PROGRAM, stamp->source,
                   *stamp->source ? SEPARATOR : "");
    ds_text_format(text, sizeof text, "%s" SEPARATOR "%s", stamp->command, origin);
    if (fits(text, strlen(text))) {
        add_lines(stamp, text, 0);
    } else {
        add_lines(stamp, stamp->command, DS_FOOTER_MAX_LINES - 2);
        add_lines(stamp, origin, stamp->line_count);
    }
}
