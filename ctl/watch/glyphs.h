/* Makes any bytes one line that a terminal shows as text, and never obeys. */
#ifndef DS_CTL_WATCH_GLYPHS_H
#define DS_CTL_WATCH_GLYPHS_H

#include <stdbool.h>
#include <wchar.h>

struct ds_glyphs {
    wchar_t text[1024]; /* each is one or two columns wide */
};

/* Takes up the user's character set, and gives whether that is UTF-8. */
bool ds_glyphs_use_locale(void);

/* Without `unicode` the result is ASCII. */
struct ds_glyphs ds_glyphs(const char *text, bool unicode);

#endif
