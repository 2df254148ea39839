lib_libdynsub_a_SOURCES += \
	lib/procedure/logbook.h \
	lib/procedure/stand.h
