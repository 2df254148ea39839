/* Prints every name in the command table and the parameter tables, a line each, for list.sh. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ctl/options.h"
#include "ctl/table.h"
#include "daq/bench.h"
#include "procedure/schedule_keys.h"
#include "setup/changes.h"
#include "setup/reference.h"

static void put_choices(const char *kind, const char *owner, const char *name,
                        const char *const *choices)
{
    for (; choices && *choices; choices++)
        printf("%s choice\t%s\t%s\t%s\n", kind, owner, name, *choices);
}

static void put_uses(const char *command, const struct ds_use *use)
{
    for (int operands = 0; use && use->option; use++) {
        const struct ds_option *option = use->option;

        if (!option->name) {
            printf("operand\t%s\t%d\n", command, ++operands);
            continue;
        }
        printf("option\t%s\t%s\t%s\n", command, option->name,
               option->kind == DS_VALUE_NONE   ? "alone"
               : option->kind == DS_VALUE_TIME ? "time"
                                               : "value");
        put_choices("option", command, option->name, option->choices);
    }
}

static void put_section(const char *kind, const char *path, struct ds_reference_entry entry)
{
    char section[DS_TEXT_SIZE];
    char full[DS_TEXT_SIZE];

    ds_text_format(section, sizeof section, "%s%s%s", *path ? path : "-", entry.type ? " as " : "",
                   entry.type ? entry.type : "");
    printf("%s section\t%s\n", kind, section);
    for (const struct ds_param *param = entry.table; param && param->name; param++) {
        printf("%s key\t%s\t%s\t%s\n", kind, section, param->name,
               param->unit && *param->unit ? param->unit : "-");
        put_choices(kind, section, param->name, param->choices);

        ds_text_format(full, sizeof full, "%s.%s", path, param->name);
        if (ds_short_name(full))
            printf("short name\t%s\t%s\n", ds_short_name(full), full);
    }
}

/* `context` is the kind of file. An entry may serve several paths, with commas between them. */
static void put_entry(void *context, struct ds_reference_entry entry)
{
    const char *rest = entry.path;

    do {
        size_t length = strcspn(rest, ",");
        char path[DS_TEXT_SIZE];

        ds_text_copy_part(path, sizeof path, rest, length);
        put_section(context, path, entry);
        rest += length + strspn(rest + length, ", ");
    } while (*rest);
}

int main(void)
{
    put_uses("dsctl", ds_common_uses);
    for (const struct ds_table_row *row = ds_table; row->command; row++) {
        printf("command\t%s\n", row->command->name);
        put_uses(row->command->name, row->command->uses);
    }
    ds_setup_reference(&(struct ds_reference){put_entry, (char[]){"test"}});
    ds_bench_reference(&(struct ds_reference){put_entry, (char[]){"bench"}});
    ds_schedule_reference(&(struct ds_reference){put_entry, (char[]){"plan"}});
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
