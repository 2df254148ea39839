#include "ctl/watch/glyphs.h"

#include <langinfo.h>
#include <locale.h>

#include "base/text.h"
#include "ctl/plot/label.h"

bool ds_glyphs_use_locale(void)
{
    return setlocale(LC_CTYPE, "") && ds_text_equal(nl_langinfo(CODESET), "UTF-8");
}

/* The characters of dynsub's own units and numbers have stand-ins. */
static wchar_t in_ascii(wchar_t code)
{
    static const wchar_t own[] = L"−µ…⁰¹²³⁴⁵⁶⁷⁸⁹";
    static const wchar_t plain[] = L"-u~0123456789";
    const wchar_t *found = wcschr(own, code);

    return code < 0x7f ? code : found ? plain[found - own] : L'?';
}

struct ds_glyphs ds_glyphs(const char *text, bool unicode)
{
    struct ds_glyphs glyphs = {L""};

    for (size_t count = 0; *text && count + 1 < DS_COUNT(glyphs.text);) {
        wchar_t code = (wchar_t)ds_label_next_character(&text);

        if (code < L' ')
            code = code == L'\n' || code == L'\r' || code == L'\t' ? L' ' : L'?';
        if (!unicode)
            code = in_ascii(code);

        /* Those without a width include the marks that turn the direction of writing. */
        if (wcwidth(code) != 0)
            glyphs.text[count++] = wcwidth(code) > 0 ? code : L'?';
    }
    return glyphs;
}
