lib_libdynsub_a_SOURCES += \
	lib/import/definite.c lib/import/definite.h \
	lib/import/dialect.c lib/import/dialect.h \
	lib/import/entries.c \
	lib/import/headings.c \
	lib/import/import.c lib/import/import.h \
	lib/import/layout.c lib/import/layout.h \
	lib/import/lines.c lib/import/lines.h \
	lib/import/market.c \
	lib/import/matrix.c lib/import/matrix.h \
	lib/import/notes.c lib/import/notes.h \
	lib/import/number.c lib/import/number.h \
	lib/import/numpy.c lib/import/numpy.h \
	lib/import/record.c lib/import/record.h \
	lib/import/sheet.c lib/import/sheet.h \
	lib/import/smc.c \
	lib/import/square.c \
	lib/import/times.c lib/import/times.h
