lib_libdynsub_a_SOURCES += \
	lib/rig/actuator.c lib/rig/actuator.h \
	lib/rig/converter.c lib/rig/converter.h \
	lib/rig/hydraulic.c lib/rig/hydraulic.h \
	lib/rig/rig.c lib/rig/rig.h \
	lib/rig/sensor.c lib/rig/sensor.h
