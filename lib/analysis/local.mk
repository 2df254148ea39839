lib_libdynsub_a_SOURCES += \
	lib/analysis/spectrum.c lib/analysis/spectrum.h
