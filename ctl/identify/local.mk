ctl_libdsctl_a_SOURCES += \
	ctl/identify/files.c ctl/identify/files.h \
	ctl/identify/plot.c \
	ctl/identify/result.c
