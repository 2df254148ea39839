lib_libdynsub_a_SOURCES += \
	lib/import/import.c lib/import/import.h
