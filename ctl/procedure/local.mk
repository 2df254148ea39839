ctl_libdsctl_a_SOURCES += \
	ctl/procedure/cautions.c ctl/procedure/cautions.h \
	ctl/procedure/conduct.c ctl/procedure/conduct.h \
	ctl/procedure/detach.c ctl/procedure/detach.h \
	ctl/procedure/hunt_plot.c ctl/procedure/hunt_plot.h \
	ctl/procedure/hunt_report.c ctl/procedure/hunt_report.h \
	ctl/procedure/progress.c ctl/procedure/progress.h \
	ctl/procedure/sweep_report.c ctl/procedure/sweep_report.h \
	ctl/procedure/table.c ctl/procedure/table.h
