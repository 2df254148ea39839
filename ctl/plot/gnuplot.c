#include "ctl/plot/gnuplot.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "convert/draft.h"
#include "ctl/plot/layout.h"

#define FONT "DejaVu Sans"

struct ds_picture_format {
    const char *extension;
    const char *terminal;
    double scale;        /* the terminal's units of size in a point */
    const char *options; /* make its fonts and lines come out in points */
    const char *ending;  /* is among the last bytes of a whole file */
    bool is_xml;
    void (*stamp)(const struct ds_stamp *stamp, const char *bytes, size_t size, FILE *out);
};

static const struct ds_picture_format formats[] = {
    {".png", "pngcairo", 300.0 / 72,
     "fontscale 3.125 linewidth 4.167 pointscale 4.167 dashlength 2", "IEND", false, ds_stamp_png},
    {".svg", "svg", 1, "dynamic dashlength 1", "</svg>", true, ds_stamp_svg},
    {".pdf", "pdfcairo", 1.0 / 72, "fontscale 0.75 linewidth 2 dashlength 1.7", "%%EOF", false,
     ds_stamp_pdf},
};

const struct ds_picture_format *ds_picture_format_of(const char *path, struct ds_error *error)
{
    const char *extension = strrchr(path, '.');

    for (size_t i = 0; extension && i < DS_COUNT(formats); i++) {
        if (strcasecmp(extension, formats[i].extension) == 0)
            return &formats[i];
    }
    ds_error_set(error, "cannot tell the format of \"%s\"; end its name in .png, .svg or .pdf",
                 path);
    return NULL;
}

bool ds_script_begin(struct ds_script *script, const struct ds_picture_format *format, double width,
                     double height, struct ds_error *error)
{
    *script = (struct ds_script){.format = format};
    script->stream = open_memstream(&script->text, &script->size);
    if (!script->stream)
        return DS_FAIL(error, "out of memory");

    ds_stamp_make(&script->stamp, NULL);
    ds_script_add(script, "set encoding utf8\n");
    ds_script_add(script,
                  "set terminal %s size %g,%g noenhanced font '" FONT ",8' background 'white' "
                  "rounded %s\n",
                  format->terminal, width * format->scale, height * format->scale, format->options);
    return true;
}

void ds_script_add(struct ds_script *script, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vfprintf(script->stream, format, arguments);
    va_end(arguments);
}

/*
 * gnuplot runs what is between backquotes, and expands macros, before it reads escapes. An octal
 * escape that begins with 0 has four digits. Its SVG terminal lets "&#x" through unescaped.
 */
void ds_script_quote(struct ds_script *script, const char *text)
{
    fputc('"', script->stream);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < 0x80 && (isalnum(*at) || *at == ' ' || *at == '.'))
            fputc(*at, script->stream);
        else if (script->format->is_xml && (*at == '&' || *at == '>'))
            fprintf(script->stream, "&#x%x;", *at);
        else
            fprintf(script->stream, "\\0%03o", *at);
    }
    fputc('"', script->stream);
}

void ds_script_stamp(struct ds_script *script, const struct ds_stamp *stamp, double height)
{
    script->stamp = *stamp;
    for (size_t i = 0; i < stamp->line_count; i++) {
        ds_script_add(script, "set label ");
        ds_script_quote(script, stamp->lines[i].text);
        ds_script_add(script, " at screen %.6f,%.6f left font ',%d' textcolor '#707070' front\n",
                      DS_LAYOUT_EDGE / DS_LAYOUT_WIDTH,
                      DS_FOOTER_LINE * (double)(stamp->line_count - i) / height, DS_FOOTER_FONT);
    }
}

/* Gives an errno, or 0. */
static int write_all(int fd, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t written = write(fd, bytes, size);

        if (written < 0 && errno != EINTR)
            return errno;
        bytes += written > 0 ? written : 0;
        size -= written > 0 ? (size_t)written : 0;
    }
    return 0;
}

/* If gnuplot has gone, its status and its messages tell why. */
static void feed(int fd, const struct ds_script *script)
{
    struct sigaction ignore = {.sa_handler = SIG_IGN};
    struct sigaction before;

    sigaction(SIGPIPE, &ignore, &before);
    write_all(fd, script->text, script->size);
    sigaction(SIGPIPE, &before, NULL);
}

/* Gives an errno, or 0. Reading the pipe as a file makes gnuplot stop at its first error. */
static int spawn(pid_t *child, int input, int picture, int messages)
{
    char program[] = "gnuplot";
    char option[] = "--default-settings";
    char file[] = "/dev/stdin";
    posix_spawn_file_actions_t actions;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, picture, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);

    int failure = posix_spawnp(child, program, &actions, NULL,
                               (char *[]){program, option, file, NULL}, environ);

    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* Reads the last `size` bytes, or fewer. */
static size_t read_tail(int fd, char *bytes, size_t size)
{
    off_t end = lseek(fd, 0, SEEK_END);
    ssize_t count = pread(fd, bytes, size, end > (off_t)size ? end - (off_t)size : 0);

    return count > 0 ? (size_t)count : 0;
}

static bool explain_failure(int messages, int status, struct ds_error *error)
{
    char text[300];
    size_t length = read_tail(messages, text, sizeof text - 1);

    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    text[length] = '\0';

    const char *line = strrchr(text, '\n') ? strrchr(text, '\n') + 1 : text;

    if (WIFSIGNALED(status))
        line = strsignal(WTERMSIG(status));
    return DS_FAIL(error,
                   "gnuplot drew no whole picture (%s); plots need gnuplot 5.2 or later with "
                   "cairo, as in Debian's gnuplot-nox",
                   *line ? line : "it gave no reason");
}

static bool is_whole(int picture, const struct ds_picture_format *format)
{
    char tail[32];
    size_t size = read_tail(picture, tail, sizeof tail);

    return memmem(tail, size, format->ending, strlen(format->ending));
}

static bool draw(const struct ds_script *script, int picture, int messages, struct ds_error *error)
{
    int ends[2];
    int status = 0;
    pid_t child;

    if (picture < 0 || messages < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return DS_FAIL(error, "cannot run gnuplot: %s", strerror(errno));

    int failure = spawn(&child, ends[0], picture, messages);

    close(ends[0]);
    if (!failure)
        feed(ends[1], script);
    close(ends[1]);
    if (failure == ENOENT)
        return DS_FAIL(error, "plots need gnuplot, which is not on the PATH; on Debian, install it "
                              "with: sudo apt install gnuplot-nox");
    if (failure)
        return DS_FAIL(error, "cannot run gnuplot: %s", strerror(failure));

    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return (status == 0 && is_whole(picture, script->format)) ||
           explain_failure(messages, status, error);
}

static bool copy_stamped(const struct ds_script *script, int picture, FILE *out,
                         struct ds_error *error)
{
    size_t size = (size_t)lseek(picture, 0, SEEK_END);
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, picture, 0);

    if (bytes == MAP_FAILED)
        return DS_FAIL(error, "out of memory");

    script->format->stamp(&script->stamp, bytes, size, out);
    munmap(bytes, size);
    return true;
}

bool ds_script_render(struct ds_script *script, FILE *out, struct ds_error *error)
{
    bool written = !ferror(script->stream);

    if (fclose(script->stream) != 0 || !written) {
        free(script->text);
        return DS_FAIL(error, "out of memory");
    }

    int picture = memfd_create("picture", MFD_CLOEXEC);
    int messages = memfd_create("messages", MFD_CLOEXEC);
    bool drawn =
        draw(script, picture, messages, error) && copy_stamped(script, picture, out, error);

    if (picture >= 0)
        close(picture);
    if (messages >= 0)
        close(messages);
    free(script->text);
    return drawn;
}

/* gnuplot does not notice a full disk, so the picture is drawn in memory and written here. */
bool ds_script_run(struct ds_script *script, const char *path, struct ds_error *error)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&bytes, &size);

    if (!memory) {
        fclose(script->stream);
        free(script->text);
        return DS_FAIL(error, "out of memory");
    }

    bool drawn = ds_script_render(script, memory, error);
    bool kept = fclose(memory) == 0 || DS_FAIL(error, "out of memory");
    bool saved = drawn && kept && ds_draft_save(path, bytes, size, true, error);

    free(bytes);
    return saved;
}
