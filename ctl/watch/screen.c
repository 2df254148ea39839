#include "ctl/watch/screen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#include "base/text.h"
#include "ctl/watch/glyphs.h"

#define CONTROL(letter) ((letter) - 'A' + 1)
#define ESCAPE_MS 25

static const struct {
    attr_t attributes;
    short colour; /* 0 for the terminal's own */
} styles[] = {
    [DS_STYLE_PLAIN] = {A_NORMAL},
    [DS_STYLE_FAINT] = {A_DIM},
    [DS_STYLE_STRONG] = {A_BOLD},
    [DS_STYLE_TRACE] = {A_NORMAL, COLOR_CYAN},
    [DS_STYLE_OTHER_TRACE] = {A_NORMAL},
    [DS_STYLE_WARNING] = {A_NORMAL, COLOR_YELLOW},
    [DS_STYLE_ALARM] = {A_BOLD, COLOR_RED},
    [DS_STYLE_BAR] = {A_REVERSE},
    [DS_STYLE_BAR_RUNNING] = {A_REVERSE, COLOR_GREEN},
    [DS_STYLE_BAR_WARNING] = {A_REVERSE, COLOR_YELLOW},
    [DS_STYLE_BAR_ALARM] = {A_REVERSE | A_BOLD, COLOR_RED},
};

/* Those that wait for their turn among the keys, and those that end the process where it stands. */
static const int awaited[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
static const int sudden[] = {SIGABRT, SIGALRM, SIGBUS,  SIGFPE, SIGILL,
                             SIGSEGV, SIGUSR1, SIGUSR2, SIGXCPU};

static void die(int number)
{
    endwin();
    raise(number);
}

static void handle(int number, void (*handler)(int))
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = (int)SA_RESETHAND},
              NULL);
}

/* ncurses leaves alone the signals that have a handler, so the awaited ones get one too. */
static void handle_all(void (*handler)(int))
{
    for (size_t i = 0; i < DS_COUNT(awaited); i++)
        handle(awaited[i], handler);
    for (size_t i = 0; i < DS_COUNT(sudden); i++)
        handle(sudden[i], handler);
}

static bool take_signals(struct ds_screen *screen)
{
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < DS_COUNT(awaited); i++)
        sigaddset(&set, awaited[i]);
    sigprocmask(SIG_BLOCK, &set, &screen->old_mask);
    handle_all(die);
    screen->signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
    return screen->signals >= 0;
}

static void release_signals(struct ds_screen *screen)
{
    if (screen->signals >= 0)
        close(screen->signals);
    handle_all(SIG_DFL);
    sigprocmask(SIG_SETMASK, &screen->old_mask, NULL);
}

/* A terminal without a second screen would keep the last numbers in view. */
static void leave(void)
{
    erase();
    refresh();
    endwin();
}

/* Over ssh, TERM often names a terminal that is newer than this machine's list. */
static SCREEN *open_terminal(const char *name)
{
    SCREEN *terminal = newterm(name, stdout, stdin);

    terminal = terminal ? terminal : newterm("xterm", stdout, stdin);
    if (!terminal || tigetstr("cup"))
        return terminal;

    endwin();
    delscreen(terminal);
    return NULL;
}

/* Ctrl-S would freeze the picture, with numbers that look live. */
static void set_modes(void)
{
    struct termios modes;

    cbreak();
    noecho();
    nodelay(stdscr, TRUE);
    keypad(stdscr, TRUE);
    set_escdelay(ESCAPE_MS);
    curs_set(0);
    leaveok(stdscr, TRUE);
    typeahead(-1);
    if (tcgetattr(STDIN_FILENO, &modes) == 0) {
        modes.c_iflag &= ~(tcflag_t)IXON;
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
        def_prog_mode();
    }
}

static bool start_colours(void)
{
    const char *refusal = getenv("NO_COLOR");

    if ((refusal && *refusal) || !has_colors() || start_color() != OK || use_default_colors() != OK)
        return false;

    for (short colour = COLOR_RED; colour <= COLOR_CYAN; colour++)
        init_pair(colour, colour, -1);
    return true;
}

bool ds_screen_open(struct ds_screen *screen)
{
    const char *name = getenv("TERM");

    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) || !name || !*name ||
        ds_text_equal(name, "dumb"))
        return false;

    *screen = (struct ds_screen){.unicode = ds_glyphs_use_locale()};
    screen->terminal = take_signals(screen) ? open_terminal(name) : NULL;
    if (!screen->terminal) {
        release_signals(screen);
        return false;
    }

    /* The fonts of Linux's own console lack the dots of the traces. */
    screen->unicode &= !ds_text_starts(name, "linux");
    screen->coloured = start_colours();
    set_modes();
    return true;
}

int ds_screen_close(struct ds_screen *screen)
{
    leave();
    release_signals(screen);
    delscreen(screen->terminal);
    return screen->fatal_signal;
}

void ds_screen_prepare(const struct ds_screen *screen, struct pollfd fds[DS_SCREEN_FDS])
{
    fds[0] = (struct pollfd){.fd = STDIN_FILENO, .events = POLLIN};
    fds[1] = (struct pollfd){.fd = screen->signals, .events = POLLIN};
}

static enum ds_key next_signal(struct ds_screen *screen)
{
    struct pollfd input = {.fd = STDIN_FILENO};
    struct signalfd_siginfo info;

    if (read(screen->signals, &info, sizeof info) != sizeof info)
        return poll(&input, 1, 0) == 1 ? DS_KEY_QUIT : DS_KEY_NONE; /* the terminal has gone */
    if (info.ssi_signo == SIGTSTP)
        return DS_KEY_PAUSE;

    screen->fatal_signal = (int)info.ssi_signo;
    return DS_KEY_QUIT;
}

enum ds_key ds_screen_key(struct ds_screen *screen)
{
    switch (getch()) {
    case ERR:
        return next_signal(screen);
    case 'q':
    case 'Q':
        return DS_KEY_QUIT;
    case CONTROL('E'):
        return DS_KEY_ESTOP;
    case KEY_UP:
        return DS_KEY_UP;
    case KEY_DOWN:
        return DS_KEY_DOWN;
    case CONTROL('L'):
        clearok(curscr, TRUE);
        return DS_KEY_OTHER;
    default:
        return DS_KEY_OTHER;
    }
}

void ds_screen_pause(struct ds_screen *screen)
{
    sigset_t mask;

    leave();
    handle(SIGTSTP, SIG_DFL);
    sigprocmask(SIG_SETMASK, &screen->old_mask, &mask);
    raise(SIGTSTP);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    handle(SIGTSTP, die);
    refresh();
}

void ds_screen_begin(struct ds_screen *screen)
{
    erase();
    getmaxyx(stdscr, screen->rows, screen->columns);
}

void ds_screen_end(void)
{
    refresh();
}

static attr_t attributes_of(const struct ds_screen *screen, enum ds_style style)
{
    return styles[style].attributes | (screen->coloured ? COLOR_PAIR(styles[style].colour) : 0);
}

/* How many of the characters fit. */
static size_t fitting(const wchar_t *text, int width)
{
    size_t count = 0;

    while (text[count] && (width -= wcwidth(text[count])) >= 0)
        count++;
    return count;
}

static int room_at(const struct ds_screen *screen, struct ds_place place)
{
    int left = screen->columns - place.column;

    if (place.row < 0 || place.row >= screen->rows || place.column < 0)
        return 0;
    return place.width < left ? place.width : left;
}

static int put_glyphs(const struct ds_screen *screen, struct ds_place place, enum ds_style style,
                      const wchar_t *text)
{
    int room = room_at(screen, place);
    bool cut = text[fitting(text, room)] != L'\0';
    size_t count = fitting(text, room - cut);

    if (room <= 0)
        return 0;

    attrset((int)attributes_of(screen, style));
    move(place.row, place.column);
    if (count > 0)
        addnwstr(text, (int)count);
    if (cut)
        addwstr(screen->unicode ? L"…" : L"~");
    return wcswidth(text, count) + cut;
}

int ds_screen_put(const struct ds_screen *screen, struct ds_place place, enum ds_style style,
                  const char *text)
{
    return put_glyphs(screen, place, style, ds_glyphs(text, screen->unicode).text);
}

void ds_screen_put_right(const struct ds_screen *screen, struct ds_place place, enum ds_style style,
                         const char *text)
{
    struct ds_glyphs glyphs = ds_glyphs(text, screen->unicode);
    int spare = place.width - wcswidth(glyphs.text, DS_COUNT(glyphs.text));

    if (spare > 0)
        place = (struct ds_place){place.row, place.column + spare, place.width - spare};
    put_glyphs(screen, place, style, glyphs.text);
}

int ds_screen_put_wrapped(const struct ds_screen *screen, struct ds_place place, int most,
                          enum ds_style style, const char *text)
{
    struct ds_glyphs glyphs = ds_glyphs(text, screen->unicode);
    wchar_t *rest = glyphs.text;
    int used = 0;

    for (; rest && used < most; used++, place.row++) {
        size_t end = fitting(rest, room_at(screen, place));
        wchar_t *line = rest;

        while (end > 0 && line[end] && line[end] != L' ')
            end--;
        rest = end > 0 && line[end] && used + 1 < most ? line + end + 1 : NULL;
        if (rest)
            line[end] = L'\0';
        put_glyphs(screen, place, style, line);
    }
    return used;
}

void ds_screen_fill_row(const struct ds_screen *screen, int row, enum ds_style style)
{
    mvhline(row, 0, ' ' | attributes_of(screen, style), screen->columns);
}
