lib_libdynsub_a_SOURCES += \
	lib/setup/orders.c lib/setup/orders.h \
	lib/setup/recording.c lib/setup/recording.h \
	lib/procedure/change.c lib/procedure/change.h \
	lib/procedure/logbook.c lib/procedure/logbook.h \
	lib/procedure/site.h lib/procedure/site_daemon.c lib/procedure/site_virtual.c \
	lib/procedure/stand.c lib/procedure/stand.h lib/procedure/stand_life.h
