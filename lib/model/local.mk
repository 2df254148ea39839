lib_libdynsub_a_SOURCES += \
	lib/model/arm.c \
	lib/model/beam_matrices.c lib/model/beam_matrices.h \
	lib/model/beam_shapes.c lib/model/beam_shapes.h \
	lib/model/body.c lib/model/body.h \
	lib/model/flexible_link.c \
	lib/model/join.c lib/model/join.h \
	lib/model/joint.c lib/model/joint.h \
	lib/model/linear.c lib/model/linear.h \
	lib/model/methods.h \
	lib/model/modes.c lib/model/modes.h \
	lib/model/oscillator.c lib/model/oscillator.h \
	lib/model/pendulum.c \
	lib/model/runge_kutta.c \
	lib/model/solver.c lib/model/solver.h \
	lib/model/structure.c lib/model/structure.h \
	lib/model/types.c lib/model/types.h
