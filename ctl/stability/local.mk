ctl_libdsctl_a_SOURCES += \
	ctl/stability/analysis.c ctl/stability/analysis.h \
	ctl/stability/boundaries.c ctl/stability/boundaries.h \
	ctl/stability/branch_report.c ctl/stability/branch_report.h \
	ctl/stability/branches.c ctl/stability/branches.h \
	ctl/stability/chart_plot.c ctl/stability/chart_plot.h \
	ctl/stability/chart_points.c ctl/stability/chart_points.h \
	ctl/stability/chart_report.c ctl/stability/chart_report.h \
	ctl/stability/diagram.c ctl/stability/diagram.h \
	ctl/stability/plane.c ctl/stability/plane.h \
	ctl/stability/stability_report.c ctl/stability/stability_report.h
