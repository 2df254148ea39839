#include "ctl/procedure/progress.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

#define USUAL_COLUMNS 80

void ds_progress_show(void *context, double fraction, const char *text)
{
    struct winsize size = {0};
    char line[DS_TEXT_SIZE] = "";

    (void)context;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return;

    size_t columns = size.ws_col ? size.ws_col : USUAL_COLUMNS;

    if (!isnan(fraction))
        ds_text_format(line, sizeof line, "%3.0f %%  ", 100 * fraction);
    ds_text_add(line, columns < sizeof line ? columns : sizeof line, text);
    for (char *at = line; *at; at++) {
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    }
    fprintf(stderr, "\r\033[K%s", line);
}

void ds_progress_clear(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}
