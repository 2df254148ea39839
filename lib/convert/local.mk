lib_libdynsub_a_SOURCES += \
	lib/convert/draft.c lib/convert/draft.h
