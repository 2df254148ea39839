/* The shipped files that init writes. The build puts them into the program: see local.mk. */
#ifndef DS_CTL_INIT_SHIPPED_H
#define DS_CTL_INIT_SHIPPED_H

#include <stddef.h>

struct ds_shipped_file {
    const char *name;  /* without its folder */
    const char *bytes; /* with a NUL after them */
    size_t size;
};

/* Ends with a row of zeros. */
extern const struct ds_shipped_file ds_shipped_files[];

#endif
