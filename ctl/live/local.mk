ctl_libdsctl_a_SOURCES += \
	ctl/live/history.c ctl/live/history.h \
	ctl/live/live.c ctl/live/live.h \
	ctl/live/wire.c ctl/live/wire.h
