lib_libdynsub_a_SOURCES += \
	lib/daq/bench.c lib/daq/bench.h \
	lib/daq/daq.h \
	lib/daq/limits.c lib/daq/limits.h \
	lib/daq/sim.c lib/daq/sim.h \
	lib/daq/wire.c lib/daq/wire.h

include lib/daq/comedi/local.mk
