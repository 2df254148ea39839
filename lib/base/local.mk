lib_libdynsub_a_SOURCES += \
	lib/base/clock.h \
	lib/base/denormals.c lib/base/denormals.h \
	lib/base/error.c lib/base/error.h \
	lib/base/exit.h \
	lib/base/file.c lib/base/file.h \
	lib/base/histogram.c lib/base/histogram.h \
	lib/base/lapack.c lib/base/linalg.c lib/base/linalg.h \
	lib/base/number.c \
	lib/base/param.c lib/base/param.h \
	lib/base/queue.c lib/base/queue.h \
	lib/base/random.c lib/base/random.h \
	lib/base/rows.c lib/base/rows.h \
	lib/base/text.c lib/base/text.h \
	lib/base/unit.c lib/base/unit.h \
	lib/base/unit_parse.c
