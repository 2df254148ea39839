lib_libdynsub_a_SOURCES += \
	lib/signal/adaptive.c \
	lib/signal/block.c lib/signal/block.h \
	lib/signal/compensator.c lib/signal/compensator.h lib/signal/compensator_private.h \
	lib/signal/delay.c lib/signal/delay.h \
	lib/signal/exposure.h \
	lib/signal/feedback.c lib/signal/feedback.h \
	lib/signal/feedforward.c \
	lib/signal/filter.c lib/signal/filter.h \
	lib/signal/filter_blocks.c \
	lib/signal/indicators.c lib/signal/indicators.h \
	lib/signal/least_squares.c \
	lib/signal/link.c lib/signal/link.h \
	lib/signal/mix.c \
	lib/signal/pid.c \
	lib/signal/polynomial.c \
	lib/signal/ramp.c lib/signal/ramp.h \
	lib/signal/step.h \
	lib/signal/trace.h \
	lib/signal/wave.c lib/signal/wave.h \
	lib/signal/wave_record.c lib/signal/wave_types.c
