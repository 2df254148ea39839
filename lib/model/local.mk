lib_libdynsub_a_SOURCES += \
	lib/model/arm.c \
	lib/model/assembly.c lib/model/assembly.h \
	lib/model/beam_matrices.c lib/model/beam_matrices.h \
	lib/model/beam_shapes.c lib/model/beam_shapes.h \
	lib/model/blocks.c lib/model/blocks.h \
	lib/model/body.c lib/model/body.h \
	lib/model/decouple.c \
	lib/model/element.h \
	lib/model/elements/bilinear.c \
	lib/model/elements/bouc_wen.c \
	lib/model/elements/cubic.c \
	lib/model/elements/gap.c \
	lib/model/elements/table.c \
	lib/model/elements/viscous.c \
	lib/model/elements/yielding.h \
	lib/model/exact.c lib/model/exact.h \
	lib/model/exact_levels.c \
	lib/model/exact_step.c \
	lib/model/flexible_link.c \
	lib/model/join.c lib/model/join.h \
	lib/model/joint.c lib/model/joint.h \
	lib/model/kr_alpha.c \
	lib/model/linear.c lib/model/linear.h \
	lib/model/linear_part.c lib/model/linear_part.h \
	lib/model/matrices.c lib/model/matrices.h \
	lib/model/methods.h \
	lib/model/modes.c lib/model/modes.h \
	lib/model/oscillator.c lib/model/oscillator.h \
	lib/model/packs.c \
	lib/model/passes.c lib/model/passes.h \
	lib/model/pendulum.c \
	lib/model/plugin.c lib/model/plugin.h lib/model/plugin_table.c \
	lib/model/plugin_file.c lib/model/plugin_file.h \
	lib/model/reduced_modes.c \
	lib/model/reduction.c lib/model/reduction.h \
	lib/model/runge_kutta.c lib/model/runge_kutta.h \
	lib/model/solver.c lib/model/solver.h \
	lib/model/springs.c lib/model/springs.h \
	lib/model/structure.c lib/model/structure.h \
	lib/model/types.c lib/model/types.h \
	lib/model/undamped.c
