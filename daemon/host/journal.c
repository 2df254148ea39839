#include "daemon/host/journal.h"

#include <ctype.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define PATIENCE_MS 2

/* A terminal inherits the variable too, so it counts only if it names our standard error. */
static bool stderr_is_journal(void)
{
    const char *stream = getenv("JOURNAL_STREAM");
    char own[DS_PATH_SIZE];
    struct stat status;

    if (!stream || fstat(STDERR_FILENO, &status) != 0)
        return false;

    ds_text_format(own, sizeof own, "%llu:%llu", (unsigned long long)status.st_dev,
                   (unsigned long long)status.st_ino);
    return ds_text_equal(own, stream);
}

void ds_journal_flatten(char *text)
{
    for (char *at = text; *at; at++) {
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    }
}

void ds_journal(int priority, const char *format, ...)
{
    char text[4 * DS_TEXT_SIZE];
    va_list arguments;

    va_start(arguments, format);
    ds_text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);

    ds_journal_flatten(text);

    /* A stalled journal, a paused terminal or a full pipe must not hold up an estop. */
    if (poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, PATIENCE_MS) <= 0)
        return;

    if (stderr_is_journal())
        fprintf(stderr, "<%d>%s\n", priority, text);
    else
        fprintf(stderr, "dynsubd: %s\n", text);
}
