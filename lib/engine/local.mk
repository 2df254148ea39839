lib_libdynsub_a_SOURCES += \
	lib/engine/control.c \
	lib/engine/engine.c lib/engine/engine.h lib/engine/engine_private.h \
	lib/engine/fault.c lib/engine/fault.h \
	lib/engine/outputs.c \
	lib/engine/plan.c lib/engine/plan.h \
	lib/engine/snapshot.c lib/engine/snapshot.h \
	lib/engine/tick.c \
	lib/engine/watch.c
