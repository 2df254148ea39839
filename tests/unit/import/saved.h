/* What the tests of users' files share: a text saved in each of the ways that people save it. */
#ifndef DS_TESTS_UNIT_IMPORT_SAVED_H
#define DS_TESTS_UNIT_IMPORT_SAVED_H

enum saving {
    AS_IT_IS,
    CRLF_WITH_MARK,
    OLD_MAC,
    UTF_16,
    TITLED,
    BLANK_ROWS,
    FORTRAN_EXPONENTS,
    DECIMAL_COMMAS, /* where no commas separate */
    SEMICOLONS,     /* with decimal commas, and one at the end of each row */
    TABS,
    QUOTED,
    SAVINGS,
};

/* Gives the path of a file in memory, which the next call replaces. */
const char *save(const char *text, enum saving how);

#endif
