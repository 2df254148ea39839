lib_libdynsub_a_SOURCES += \
	lib/stability/balance.c lib/stability/balance.h \
	lib/stability/basin.h \
	lib/stability/bistable.c lib/stability/bistable.h \
	lib/stability/branch.c lib/stability/branch.h \
	lib/stability/chart.h \
	lib/stability/count.c \
	lib/stability/course.c lib/stability/course.h \
	lib/stability/crossing.c lib/stability/crossing.h \
	lib/stability/curve.c lib/stability/curve.h \
	lib/stability/damping.c lib/stability/damping.h \
	lib/stability/field.c lib/stability/field.h \
	lib/stability/floquet.c lib/stability/floquet.h \
	lib/stability/flow.c lib/stability/flow.h \
	lib/stability/flow_block.c lib/stability/flow_block.h \
	lib/stability/flow_private.h \
	lib/stability/flow_wiring.c \
	lib/stability/gaps.c lib/stability/gaps.h \
	lib/stability/guard.h \
	lib/stability/hopf.c lib/stability/hopf.h \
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
	lib/stability/system.c lib/stability/system.h \
	lib/stability/system_private.h \
	lib/stability/workers.c lib/stability/workers.h \
	lib/stability/basin/basin.c \
	lib/stability/basin/fate.c lib/stability/basin/fate.h \
	lib/stability/basin/gauge.c \
	lib/stability/basin/run.c lib/stability/basin/run.h \
	lib/stability/chart/best.c \
	lib/stability/chart/boundary.c \
	lib/stability/chart/chart.c \
	lib/stability/chart/corners.c \
	lib/stability/chart/grid.c \
	lib/stability/chart/outline.c \
	lib/stability/chart/private.h \
	lib/stability/chart/types.c \
	lib/stability/guard/guard.c \
	lib/stability/guard/say.c lib/stability/guard/say.h \
	lib/stability/guard/scope.c lib/stability/guard/scope.h
