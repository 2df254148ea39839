include ctl/live/local.mk

CLIENT_LIBS += $(NCURSES_LIBS)

ctl_libdsctl_a_SOURCES += \
	ctl/commands/watch.c \
	ctl/watch/choose.c ctl/watch/choose.h \
	ctl/watch/estop.c ctl/watch/estop.h \
	ctl/watch/glance.c ctl/watch/glance.h \
	ctl/watch/glyphs.c ctl/watch/glyphs.h \
	ctl/watch/lines.c ctl/watch/lines.h \
	ctl/watch/screen.c ctl/watch/screen.h \
	ctl/watch/traces.c ctl/watch/traces.h \
	ctl/watch/view.c ctl/watch/view.h
