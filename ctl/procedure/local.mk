ctl_libdsctl_a_SOURCES += \
	ctl/procedure/conduct.c ctl/procedure/conduct.h \
	ctl/procedure/detach.c ctl/procedure/detach.h \
	ctl/procedure/progress.c ctl/procedure/progress.h
