lib_libdynsub_a_SOURCES += \
	lib/procedure/identify.c lib/procedure/identify.h \
	lib/procedure/identify_compensation.c \
	lib/procedure/identify_design.c \
	lib/procedure/identify_dwell.c lib/procedure/identify_dwell.h \
	lib/procedure/identify_findings.c lib/procedure/identify_findings.h \
	lib/procedure/identify_motion.c lib/procedure/identify_motion.h \
	lib/procedure/identify_settings.c lib/procedure/identify_settings.h \
	lib/procedure/identify_test.c lib/procedure/identify_test.h \
	lib/procedure/identify_watch.c lib/procedure/identify_watch.h
