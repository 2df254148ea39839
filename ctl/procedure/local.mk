ctl_libdsctl_a_SOURCES += \
	ctl/procedure/conduct.h
