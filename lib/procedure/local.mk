lib_libdynsub_a_SOURCES += \
	lib/procedure/change.c lib/procedure/change.h \
	lib/procedure/follow.c lib/procedure/follow.h \
	lib/procedure/gauge.c lib/procedure/gauge.h \
	lib/procedure/headroom.c lib/procedure/headroom.h \
	lib/procedure/hunt.c lib/procedure/hunt.h \
	lib/procedure/logbook.c lib/procedure/logbook.h \
	lib/procedure/prober.c lib/procedure/prober.h \
	lib/procedure/remote.c lib/procedure/remote.h \
	lib/procedure/replay.c lib/procedure/replay.h \
	lib/procedure/restage.c lib/procedure/restage.h \
	lib/procedure/schedule.c lib/procedure/schedule.h \
	lib/procedure/schedule_keys.c lib/procedure/schedule_keys.h \
	lib/procedure/schedule_step.c lib/procedure/schedule_step.h \
	lib/procedure/site.h \
	lib/procedure/site_daemon.c \
	lib/procedure/site_virtual.c \
	lib/procedure/stand.c lib/procedure/stand.h \
	lib/procedure/stand_life.h \
	lib/procedure/tape.c lib/procedure/tape.h

include lib/procedure/identify/local.mk
