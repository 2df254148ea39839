/*
 * The terminal, through ncurses, which sends only what has changed. While it is open it also takes
 * the process's signals, so that the terminal is put back however the process ends or pauses.
 */
#ifndef DS_CTL_WATCH_SCREEN_H
#define DS_CTL_WATCH_SCREEN_H

#include <poll.h>
#include <signal.h>
#include <stdbool.h>

#define DS_SCREEN_FDS 2

/* No meaning rests on a colour alone. */
enum ds_style {
    DS_STYLE_PLAIN,
    DS_STYLE_FAINT,
    DS_STYLE_STRONG,
    DS_STYLE_TRACE,
    DS_STYLE_OTHER_TRACE,
    DS_STYLE_WARNING,
    DS_STYLE_ALARM,
    DS_STYLE_BAR,
    DS_STYLE_BAR_RUNNING,
    DS_STYLE_BAR_WARNING,
    DS_STYLE_BAR_ALARM,
};

enum ds_key {
    DS_KEY_NONE, /* no more are waiting */
    DS_KEY_OTHER,
    DS_KEY_QUIT,
    DS_KEY_PAUSE,
    DS_KEY_ESTOP,
    DS_KEY_UP,
    DS_KEY_DOWN,
};

struct ds_screen {
    int rows, columns; /* as of ds_screen_begin */
    bool unicode;

    struct screen *terminal;
    bool coloured;
    int signals;
    int fatal_signal;
    sigset_t old_mask;
};

/* False unless the input and the output are a terminal whose cursor can be moved. */
bool ds_screen_open(struct ds_screen *screen);

/* Gives the signal that asked for the end, which the caller may then raise; or 0. */
int ds_screen_close(struct ds_screen *screen);

void ds_screen_prepare(const struct ds_screen *screen, struct pollfd fds[DS_SCREEN_FDS]);

/* Never waits. Signals come as keys too. */
enum ds_key ds_screen_key(struct ds_screen *screen);

/* Gives the terminal back to the shell, and returns once the job goes on. */
void ds_screen_pause(struct ds_screen *screen);

/* A frame begins blank, and is shown at its end. */
void ds_screen_begin(struct ds_screen *screen);
void ds_screen_end(void);

struct ds_place {
    int row, column;
    int width; /* in columns; a longer text is cut, and marked so */
};

/* These take any bytes, and leave out what lies off the screen. The first gives the width used. */
int ds_screen_put(const struct ds_screen *screen, struct ds_place place, enum ds_style style,
                  const char *text);
void ds_screen_put_right(const struct ds_screen *screen, struct ds_place place, enum ds_style style,
                         const char *text);

/* Breaks the text between words, over `most` rows at most. Gives the rows used. */
int ds_screen_put_wrapped(const struct ds_screen *screen, struct ds_place place, int most,
                          enum ds_style style, const char *text);

void ds_screen_fill_row(const struct ds_screen *screen, int row, enum ds_style style);

#endif
