lib_libdynsub_a_SOURCES += \
	lib/procedure/identify/compensation.c \
	lib/procedure/identify/controllers.c lib/procedure/identify/controllers.h \
	lib/procedure/identify/design.c \
	lib/procedure/identify/dwell.c lib/procedure/identify/dwell.h \
	lib/procedure/identify/estimate.c lib/procedure/identify/estimate.h \
	lib/procedure/identify/findings.c lib/procedure/identify/findings.h \
	lib/procedure/identify/identify.c lib/procedure/identify/identify.h \
	lib/procedure/identify/motion.c lib/procedure/identify/motion.h \
	lib/procedure/identify/settings.c lib/procedure/identify/settings.h \
	lib/procedure/identify/test.c lib/procedure/identify/test.h \
	lib/procedure/identify/tryout.c lib/procedure/identify/tryout.h \
	lib/procedure/identify/watch.c lib/procedure/identify/watch.h
