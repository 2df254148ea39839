#include "ctl/help.h"

#include <string.h>

#include "ctl/options.h"
#include "ctl/table.h"
#include "rpc/json.h"

#define WIDTH 79
#define HELP_COLUMN 22
#define SUMMARY_COLUMN 14

/* "--set NAME=VALUE", or an operand's "FILE". */
static struct ds_shown label_of(const struct ds_option *option)
{
    struct ds_shown label;

    ds_text_format(label.text, sizeof label.text, "%s%s%s", option->name ? option->name : "",
                   option->name && option->value ? " " : "", option->value ? option->value : "");
    return label;
}

struct ds_shown ds_help_synopsis(const struct ds_use *use)
{
    struct ds_shown synopsis;

    ds_text_format(synopsis.text, sizeof synopsis.text, use->required ? "%s%s" : "[%s]%s",
                   label_of(use->option).text, use->option->repeats ? "..." : "");
    return synopsis;
}

/* Prints a word after those before it, or on a new line. Gives the column after it. */
static int put_word(const char *word, int length, int column, int indent)
{
    if (column > indent && column + 1 + length > WIDTH) {
        putchar('\n');
        column = 0;
    }

    int gap = column < indent ? indent - column : column > indent;

    printf("%*s%.*s", gap, "", length, word);
    return column + gap + length;
}

static void put_text(const char *text, int column, int indent)
{
    while (*text) {
        size_t length = strcspn(text, " \n");

        column = put_word(text, (int)length, column, indent);
        text += length;
        if (*text == '\n') {
            fputs("\n\n", stdout);
            column = 0;
        }
        text += *text != '\0';
    }
    putchar('\n');
}

static void put_entry(const char *label, const char *text, int indent)
{
    int column = printf("  %s", label);

    if (column + 2 > indent) {
        putchar('\n');
        column = 0;
    }
    put_text(text, column, indent);
}

static void put_uses(const struct ds_use *uses)
{
    for (; uses && uses->option; uses++)
        put_entry(label_of(uses->option).text, uses->help, HELP_COLUMN);
}

static void print_command(const struct ds_command *command)
{
    int column = printf("usage: dsctl %s", command->name);
    int indent = column + 1;

    for (const struct ds_use *use = command->uses; use && use->option; use++) {
        struct ds_shown word = ds_help_synopsis(use);

        column = put_word(word.text, (int)strlen(word.text), column, indent);
    }
    fputs("\n\n", stdout);
    put_text(command->description, 0, 0);

    putchar('\n');
    put_uses(command->uses);
    put_entry(ds_option_json.name, command->result, HELP_COLUMN);
    put_entry(label_of(&ds_option_socket).text, "The daemon's socket.", HELP_COLUMN);

    puts(command->examples[1] ? "\nExamples:" : "\nExample:");
    for (const char *const *example = command->examples; *example; example++)
        printf("  %s\n", *example);
}

static void print_overview(void)
{
    const char *section = "";

    puts("usage: dsctl COMMAND [ARGUMENT]... [OPTION]...\n\n"
         "Commands dynsubd, the real-time controller, and works on its tests and runs.");
    for (const struct ds_table_row *row = ds_table; row->command; row++) {
        if (!row->section)
            continue;
        if (!ds_text_equal(row->section, section))
            printf("\n%s:\n", row->section);
        section = row->section;
        put_entry(row->command->name, row->command->summary, SUMMARY_COLUMN);
    }

    puts("\nEvery command takes:");
    put_uses(ds_common_uses);
    puts("\nA bare number is in SI units; 18ms, 18 ms and 5 kHz work too.\n"
         "Exit status: 0 done, 1 failed or refused, 2 usage, 3 daemon unreachable.\n\n"
         "Example:\n"
         "  dsctl start && dsctl set kappa1 0.4 && dsctl kick && dsctl status");
}

static json_t *describe(const struct ds_command *command)
{
    json_t *arguments = json_array();
    json_t *examples = json_array();

    for (const struct ds_use *use = command->uses; use && use->option; use++)
        json_array_append_new(arguments,
                              json_pack("{ss? ss? sb sb ss}", "option", use->option->name, "value",
                                        use->option->value, "required", use->required, "repeats",
                                        use->option->repeats, "help", use->help));
    for (const char *const *example = command->examples; *example; example++)
        json_array_append_new(examples, json_string(*example));

    return json_pack("{ss ss ss so so}", "name", command->name, "summary", command->summary,
                     "description", command->description, "arguments", arguments, "examples",
                     examples);
}

static void print_json(const struct ds_command *only)
{
    json_t *commands = json_array();

    for (const struct ds_table_row *row = ds_table; row->command; row++) {
        if (only ? row->command == only : row->section != NULL)
            json_array_append_new(commands, describe(row->command));
    }

    json_t *help = json_pack("{so}", "commands", commands);

    ds_print_json(help, JSON_INDENT(2));
    json_decref(help);
}

void ds_help_print(const struct ds_command *command, bool json)
{
    if (json)
        print_json(command);
    else if (command)
        print_command(command);
    else
        print_overview();
}
