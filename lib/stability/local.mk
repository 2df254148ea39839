lib_libdynsub_a_SOURCES += \
	lib/stability/balance.c lib/stability/balance.h \
	lib/stability/bistable.c lib/stability/bistable.h \
	lib/stability/branch.c lib/stability/branch.h \
	lib/stability/basin.c lib/stability/basin.h \
	lib/stability/basin_fate.c lib/stability/basin_fate.h \
	lib/stability/basin_gauge.c \
	lib/stability/basin_run.c lib/stability/basin_run.h \
	lib/stability/chart.c lib/stability/chart.h lib/stability/chart_private.h \
	lib/stability/chart_best.c \
	lib/stability/chart_boundary.c \
	lib/stability/chart_corners.c \
	lib/stability/chart_grid.c \
	lib/stability/chart_outline.c \
	lib/stability/chart_types.c \
	lib/stability/count.c \
	lib/stability/course.c lib/stability/course.h \
	lib/stability/crossing.c lib/stability/crossing.h \
	lib/stability/curve.c lib/stability/curve.h \
	lib/stability/field.c lib/stability/field.h \
	lib/stability/floquet.c lib/stability/floquet.h \
	lib/stability/damping.c lib/stability/damping.h \
	lib/stability/flow.c lib/stability/flow.h \
	lib/stability/flow_block.c lib/stability/flow_block.h \
	lib/stability/flow_wiring.c lib/stability/flow_private.h \
	lib/stability/gaps.c lib/stability/gaps.h \
	lib/stability/hopf.c lib/stability/hopf.h \
	lib/stability/guard.c lib/stability/guard.h \
	lib/stability/guard_scope.c lib/stability/guard_scope.h \
	lib/stability/jacobian.c lib/stability/jacobian.h \
	lib/stability/loop_value.c \
	lib/stability/measured.c \
	lib/stability/monodromy.c lib/stability/monodromy.h \
	lib/stability/neutral.c lib/stability/neutral.h \
	lib/stability/normal_form.c lib/stability/normal_form.h \
	lib/stability/orbit.c lib/stability/orbit.h \
	lib/stability/path.c lib/stability/path.h \
	lib/stability/path_judge.c \
	lib/stability/probe.c lib/stability/probe.h \
	lib/stability/quiet.c lib/stability/quiet.h \
	lib/stability/roots.c \
	lib/stability/subject.c lib/stability/subject.h \
	lib/stability/survey.c lib/stability/survey.h \
	lib/stability/sweep.c \
	lib/stability/system.c lib/stability/system.h lib/stability/system_private.h \
	lib/stability/workers.c lib/stability/workers.h
