ctl_libdsctl_a_SOURCES += \
	ctl/diagnose/check_host.c \
	ctl/diagnose/check_rig.c \
	ctl/diagnose/checks.h \
	ctl/diagnose/derive.c ctl/diagnose/derive.h \
	ctl/diagnose/findings.c ctl/diagnose/findings.h \
	ctl/diagnose/outlook.c ctl/diagnose/outlook.h \
	ctl/diagnose/reading.c ctl/diagnose/reading.h \
	ctl/diagnose/timing.c ctl/diagnose/timing.h \
	ctl/diagnose/travel.c ctl/diagnose/travel.h
