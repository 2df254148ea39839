/*
 * Copies a manual's source from standard input to standard output, and writes scdoc from the
 * command table and the parameter tables in place of lines such as @COMMANDS@.
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ctl/help.h"
#include "ctl/options.h"
#include "ctl/table.h"
#include "daq/bench.h"
#include "procedure/schedule_keys.h"
#include "setup/reference.h"

static void put_text(const char *text)
{
    /* These begin a list, a table, a heading or a comment. */
    if (*text && strchr("-[]|#;`", *text))
        putchar('\\');

    for (; *text; text++) {
        if (strchr("\\*_+", *text))
            putchar('\\');
        putchar(*text);
    }
}

static void put_bold(const char *text)
{
    putchar('*');
    put_text(text);
    putchar('*');
}

static void put_paragraphs(const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        char *paragraph = ds_allocated(strndup(text, length));

        put_text(paragraph);
        fputs("\n\n", stdout);
        free(paragraph);
        text += length + (text[length] != '\0');
    }
}

static void put_option(const struct ds_option *option, const char *help)
{
    if (option->name)
        put_bold(option->name);
    if (option->value)
        printf("%s_%s_", option->name ? " " : "", option->value);
    fputs("\n\t", stdout);
    put_text(help);
    fputs("\n\n", stdout);
}

static void put_uses(const struct ds_use *uses)
{
    for (; uses && uses->option; uses++)
        put_option(uses->option, uses->help);
}

static void put_command(const struct ds_command *command)
{
    printf("## dsctl %s", command->name);
    for (const struct ds_use *use = command->uses; use && use->option; use++) {
        if (!use->option->name || use->required)
            printf(" %s", ds_help_synopsis(use).text);
    }
    fputs("\n\n", stdout);

    put_paragraphs(command->description);
    put_uses(command->uses);
    put_option(&ds_option_json, command->result);

    puts(command->examples[1] ? "Examples:\n\n```" : "Example:\n\n```");
    for (const char *const *example = command->examples; *example; example++) {
        fputs("$ ", stdout);
        for (const char *at = *example; *at; at++)
            printf("%s%c", *at == '\\' ? "\\" : "", *at);
        putchar('\n');
    }
    puts("```\n");
}

static void put_commands(void)
{
    const char *section = "";

    for (const struct ds_table_row *row = ds_table; row->command; row++) {
        if (!row->section)
            continue;
        if (!ds_text_equal(row->section, section)) {
            fputs("# COMMANDS: ", stdout);
            for (const char *at = row->section; *at; at++)
                putchar(toupper((unsigned char)*at));
            fputs("\n\n", stdout);
        }
        section = row->section;
        put_command(row->command);
    }
}

static void put_common_options(void)
{
    put_uses(ds_common_uses);
}

static void put_param(const struct ds_param *param)
{
    char facts[2 * DS_TEXT_SIZE];

    ds_param_describe(param, param->unit ? param->unit : "", facts, sizeof facts);
    if (param->fallback && *param->fallback)
        ds_text_append(facts, sizeof facts, "; default %s", param->fallback);
    else if (param->fallback || (param->flags & DS_PARAM_OPTIONAL))
        ds_text_append(facts, sizeof facts, "; optional");
    else
        ds_text_append(facts, sizeof facts, "; required");
    if (param->alternative)
        ds_text_append(facts, sizeof facts, "; or give %s", param->alternative);
    if (param->flags & DS_PARAM_LIVE)
        ds_text_append(facts, sizeof facts, "; live");
    if (param->flags & DS_PARAM_AT_REST)
        ds_text_append(facts, sizeof facts, "; at rest");
    if (param->flags & DS_PARAM_HOST)
        ds_text_append(facts, sizeof facts, "; host");

    put_bold(param->name);
    fputs(" (", stdout);
    put_text(facts);
    fputs(")\n\t", stdout);
    put_text(param->help);
    fputs("\n\n", stdout);
}

/* `context` is the heading before, since a section may be made of several tables. */
static void put_table(void *context, struct ds_reference_entry entry)
{
    char heading[DS_TEXT_SIZE];

    ds_text_format(heading, sizeof heading, "%s%s%s", *entry.path ? entry.path : "At the top",
                   entry.type ? ", with type: " : "", entry.type ? entry.type : "");
    if (!ds_text_equal(heading, context))
        printf("## %s\n\n", heading);
    ds_text_copy(context, DS_TEXT_SIZE, heading);

    if (entry.help)
        put_paragraphs(entry.help);
    for (const struct ds_param *param = entry.table; param && param->name; param++)
        put_param(param);
}

static void put_test_parameters(void)
{
    char heading[DS_TEXT_SIZE] = "";

    ds_setup_reference(&(struct ds_reference){put_table, heading});
}

static void put_bench_parameters(void)
{
    char heading[DS_TEXT_SIZE] = "";

    ds_bench_reference(&(struct ds_reference){put_table, heading});
}

static void put_plan_parameters(void)
{
    char heading[DS_TEXT_SIZE] = "";

    ds_schedule_reference(&(struct ds_reference){put_table, heading});
}

static void put_line(const char *line)
{
    static const struct {
        const char *marker;
        void (*put)(void);
    } parts[] = {
        {"@COMMANDS@\n", put_commands},
        {"@COMMON_OPTIONS@\n", put_common_options},
        {"@TEST_PARAMETERS@\n", put_test_parameters},
        {"@BENCH_PARAMETERS@\n", put_bench_parameters},
        {"@PLAN_PARAMETERS@\n", put_plan_parameters},
    };

    for (size_t i = 0; i < DS_COUNT(parts); i++) {
        if (ds_text_equal(line, parts[i].marker)) {
            parts[i].put();
            return;
        }
    }
    fputs(line, stdout);
}

int main(void)
{
    char *line = NULL;
    size_t size = 0;

    while (getline(&line, &size, stdin) > 0)
        put_line(line);
    free(line);
    return fflush(stdout) == 0 && !ferror(stdout) && !ferror(stdin) ? EXIT_SUCCESS : EXIT_FAILURE;
}
