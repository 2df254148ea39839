/* The files of ctl/panel/page. The build puts them into the program: see local.mk. */
#ifndef DS_CTL_PANEL_PAGE_H
#define DS_CTL_PANEL_PAGE_H

#include "ctl/init/shipped.h"

/* Ends with a row of zeros. */
extern const struct ds_shipped_file ds_panel_files[];

#endif
