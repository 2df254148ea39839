#include "ctl/init/kinds.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>

#include "base/text.h"
#include "ctl/call.h"

/* clang-format off */
#define KINDS(KIND) \
    KIND("numerical", "all numerical: a model under delayed feedback", \
         {"arm.yaml"}, {"dsctl simulate FILE --duration 30 --set model.initial.x1=0.1"}) \
    KIND("hybrid", "a model coupled to a specimen on an actuator", \
         {"arm-hybrid.yaml"}, {"dsctl simulate FILE --duration 5 --set model.initial.y=2mm"}) \
    KIND("control", "control only: sensors in, a force out, and no model", \
         {"arm-control.yaml"}, \
         {"dsctl simulate FILE --duration 30 --set rig.specimen.initial.x1=0.1"}) \
    KIND("building", "all numerical: a frame under an earthquake record", \
         {"building.yaml", "quake.csv"}, {"dsctl modes FILE", "dsctl simulate FILE --duration 20"}) \
    KIND("matrices", "a hybrid test from your own matrices and record", \
         {"frame.yaml", "frame-mass.csv", "frame-stiffness.csv", "quake.csv"}, \
         {"dsctl stability FILE", "dsctl simulate FILE --duration 20 --out runs/rehearsal", \
          "dsctl report runs/rehearsal"}) \
    KIND("plugin", "a structure of your own in C, with its source", \
         {"duffing.yaml", "duffing.c", "duffing.so"}, {"dsctl simulate FILE --duration 5"}) \
    KIND("bench", "a card's wiring, calibration and limits, for the hybrid kind", \
         {"ni-pci-6221.yaml"}, \
         {"dsctl init hybrid", \
          "dsctl check hybrid.yaml --set daq.backend=comedi --set daq.bench=FILE"}) \
    KIND("plan", "the steps of a procedure, for the hybrid kind", \
         {"kicks.yaml"}, {"dsctl init hybrid", "dsctl run FILE hybrid.yaml"})

#define ROW(...) {__VA_ARGS__},
#define NAME(name, ...) name,

const struct ds_init_kind ds_init_kinds[] = {KINDS(ROW) {0}};
const char *const ds_init_kind_names[] = {KINDS(NAME) NULL};
/* clang-format on */

const struct ds_shipped_file *ds_init_shipped(const char *name)
{
    const struct ds_shipped_file *file = ds_shipped_files;

    while (file->name && !ds_text_equal(file->name, name))
        file++;
    assert(file->name);
    return file;
}

/* The length of a path that ends in .yaml, if one begins here; else 0. */
static size_t measure_path(const char *text)
{
    static const char ending[] = ".yaml";
    size_t length = 0;

    while (isalnum((unsigned char)text[length]) || text[length] == '-' || text[length] == '/')
        length++;
    return length && ds_text_starts(text + length, ending) ? length + strlen(ending) : 0;
}

static const struct ds_init_kind *kind_made_from(const char *path, size_t length)
{
    const char *slash = memrchr(path, '/', length);
    const char *name = slash ? slash + 1 : path;

    for (const struct ds_init_kind *kind = ds_init_kinds; kind->name; kind++) {
        if (ds_text_starts(name, kind->files[0]))
            return kind;
    }
    return NULL;
}

char *ds_init_text(const struct ds_init_kind *kind, const char *word)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = ds_allocated(open_memstream(&text, &size));

    for (const char *at = ds_init_shipped(kind->files[0])->bytes; *at;) {
        size_t length = measure_path(at);
        const struct ds_init_kind *named = length ? kind_made_from(at, length) : NULL;

        length += !length;
        if (named == kind)
            fputs(word, out);
        else if (named)
            fprintf(out, "%s.yaml", named->name);
        else
            fwrite(at, 1, length, out);
        at += length;
    }
    return ds_allocated(fclose(out) == 0 ? text : NULL);
}
