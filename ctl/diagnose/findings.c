#include "ctl/diagnose/findings.h"

#include "ctl/output.h"
#include "rpc/json.h"

#define WIDTH 80
#define INDENT 21

static const char *const levels[] = {"ok", "warning", "problem"};

void ds_find(struct ds_finding finding, enum ds_level level, const char *format, ...)
{
    char message[2 * DS_TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    ds_text_vformat(message, sizeof message, format, arguments);
    va_end(arguments);

    json_array_append_new(finding.findings,
                          json_pack("{ss ss so sn}", "check", finding.check, "level", levels[level],
                                    "message", ds_json_text(message), "remedy"));
}

void ds_advise(struct ds_finding finding, const char *format, ...)
{
    char remedy[2 * DS_TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    ds_text_vformat(remedy, sizeof remedy, format, arguments);
    va_end(arguments);

    json_object_set_new(json_array_get(finding.findings, json_array_size(finding.findings) - 1),
                        "remedy", ds_json_text(remedy));
}

void ds_find_error(struct ds_finding finding, enum ds_level level, const char *message,
                   const char *remedy)
{
    const char *split = strrchr(message, ';');

    ds_find(finding, level, "%.*s", (int)(split ? (size_t)(split - message) : strlen(message)),
            message);
    ds_advise(finding, "%s", split ? split + 1 + (split[1] == ' ') : remedy);
}

long long ds_findings_count(const json_t *findings, enum ds_level level)
{
    long long count = 0;

    for (size_t i = 0; i < json_array_size(findings); i++)
        count += ds_text_equal(ds_member_text(json_array_get(findings, i), "level"), levels[level]);
    return count;
}

/* The cursor stands at `column`. */
static void print_wrapped(const char *text, int column)
{
    for (bool first = true; *text; first = false) {
        int length = (int)strcspn(text, " ");

        if (!first && column + 1 + length > WIDTH)
            column = printf("\n%*s", INDENT, "") - 1;
        else if (!first)
            column += printf(" ");
        column += printf("%.*s", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

void ds_findings_print(const json_t *findings)
{
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        const char *remedy = ds_member_text(finding, "remedy");

        print_wrapped(ds_member_text(finding, "message"),
                      printf("%-8s %-11s ", ds_member_text(finding, "level"),
                             ds_member_text(finding, "check")));
        if (*remedy)
            print_wrapped(remedy, printf("%*sremedy: ", INDENT, ""));
    }
}
