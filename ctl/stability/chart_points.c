#include "ctl/stability/chart_points.h"

#include <stdlib.h>
#include <strings.h>

#include "base/file.h"
#include "ctl/stability/plane.h"

#define MAX_BYTES ((size_t)4 * 1024 * 1024)

struct cell {
    char text[DS_PATH_SIZE];
};

struct header {
    char separator;
    size_t columns[2];
    size_t width;
    struct cell units[2];
};

/* Without quotes or the spaces around it. Moves on to the next cell, or to NULL after the last. */
static struct cell take_cell(const char **line, char separator)
{
    struct cell cell = {""};
    const char *at = *line + strspn(*line, " ");
    size_t length = 0;

    for (bool quoted = false; *at && (quoted || *at != separator); at++) {
        if (*at == '"')
            quoted = !quoted;
        else if (length + 1 < sizeof cell.text)
            cell.text[length++] = *at;
    }
    while (length > 0 && cell.text[length - 1] == ' ')
        cell.text[--length] = '\0';
    *line = *at ? at + 1 : NULL;
    return cell;
}

static bool names(struct cell cell, const struct ds_setting *axis, struct cell *unit)
{
    size_t length = strcspn(cell.text, " ([");
    const char *rest = cell.text + length + strspn(cell.text + length, " ([");
    size_t rest_length = strlen(rest);

    ds_text_copy_part(unit->text, sizeof unit->text, rest, rest_length - (rest_length > 0));
    cell.text[length] = '\0';
    return (!*rest || strchr(")]", rest[rest_length - 1])) &&
           (!strcasecmp(cell.text, axis->name) || !strcasecmp(cell.text, ds_plane_name(axis)));
}

static bool read_header(const char *line, const struct ds_setting *const axes[2],
                        struct header *header)
{
    for (const char *separator = ",;\t"; *separator; separator++) {
        bool found[2] = {false, false};

        *header = (struct header){.separator = *separator};
        for (const char *at = line; at; header->width++) {
            struct cell cell = take_cell(&at, *separator);

            for (int k = 0; k < 2; k++) {
                if (!found[k] && names(cell, axes[k], &header->units[k])) {
                    found[k] = true;
                    header->columns[k] = header->width;
                }
            }
        }
        if (found[0] && found[1])
            return true;
    }
    return false;
}

static bool read_value(struct cell cell, const struct header *header, int k,
                       const struct ds_setting *axis, double *value, struct ds_error *error)
{
    char *comma = header->separator == ';' ? strchr(cell.text, ',') : NULL;
    char *end = NULL;

    if (!*cell.text)
        return DS_FAIL(error, "it has no %s", ds_plane_name(axis));
    if (comma)
        *comma = '.';

    strtod(cell.text, &end);
    if (!*end && *header->units[k].text)
        ds_text_append(cell.text, sizeof cell.text, " %s", header->units[k].text);
    if (ds_quantity_parse(cell.text, axis->unit, value, error))
        return true;

    ds_error_prefix(error, "%s = %s", ds_plane_name(axis), cell.text);
    return false;
}

static bool read_row(const char *line, const struct header *header,
                     const struct ds_setting *const axes[2], struct ds_chart_points *points,
                     struct ds_error *error)
{
    struct cell cells[2] = {{""}, {""}};

    for (size_t column = 0; line; column++) {
        struct cell cell = take_cell(&line, header->separator);

        if (column >= header->width && *cell.text)
            return DS_FAIL(error, "it has more cells than the header; write decimal points");
        for (int k = 0; k < 2; k++)
            cells[k] = column == header->columns[k] ? cell : cells[k];
    }
    if (!*cells[0].text && !*cells[1].text)
        return true;

    for (int k = 0; k < 2; k++) {
        if (!read_value(cells[k], header, k, axes[k], &points->at[k][points->count], error))
            return false;
    }
    points->count++;
    return true;
}

static char *take_line(char **text)
{
    char *line = *text;
    char *end = line + strcspn(line, "\r\n");

    *text = *end ? end + 1 + ds_text_starts(end, "\r\n") : NULL;
    *end = '\0';
    return line;
}

static bool read_lines(char *text, const char *path, const struct ds_setting *const axes[2],
                       struct ds_chart_points *points, struct ds_error *error)
{
    struct header header = {0};
    bool headed = false;

    for (size_t number = 1; text; number++) {
        const char *line = take_line(&text);

        if (!headed) {
            headed = read_header(line, axes, &header);
        } else if (!ds_text_starts(line, "# ") && !read_row(line, &header, axes, points, error)) {
            ds_error_prefix(error, "%s:%zu", path, number);
            return false;
        }
    }
    return headed || DS_FAIL(error, "%s has no header that names both axes, as in: %s,%s", path,
                             ds_plane_name(axes[0]), ds_plane_name(axes[1]));
}

bool ds_chart_points_read(const char *path, const struct ds_setting *const axes[2],
                          struct ds_chart_points *points, struct ds_error *error)
{
    char *text = ds_file_read_text(path, MAX_BYTES, error);

    *points = (struct ds_chart_points){0};
    if (!text)
        return false;

    for (int k = 0; k < 2; k++)
        points->at[k] = ds_allocated(calloc(strlen(text) / 2 + 1, sizeof(double)));

    bool read = read_lines(text, path, axes, points, error);

    free(text);
    return read;
}

void ds_chart_points_release(struct ds_chart_points *points)
{
    free(points->at[0]);
    free(points->at[1]);
    *points = (struct ds_chart_points){0};
}
