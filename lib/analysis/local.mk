lib_libdynsub_a_SOURCES += \
	lib/analysis/decay.c lib/analysis/decay.h \
	lib/analysis/lag.c lib/analysis/lag.h lib/analysis/lag_fit.c \
	lib/analysis/least_squares.c lib/analysis/least_squares.h \
	lib/analysis/limit.c lib/analysis/limit.h \
	lib/analysis/lockin.c lib/analysis/lockin.h \
	lib/analysis/measures.c lib/analysis/measures.h \
	lib/analysis/spectrum.c lib/analysis/spectrum.h
