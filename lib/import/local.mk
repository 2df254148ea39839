lib_libdynsub_a_SOURCES += \
	lib/import/import.h
