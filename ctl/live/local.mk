ctl_libdsctl_a_SOURCES += \
	ctl/live/trail.c ctl/live/trail.h \
	ctl/live/live.c ctl/live/live.h \
	ctl/live/wire.c ctl/live/wire.h
