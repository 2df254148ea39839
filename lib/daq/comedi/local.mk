lib_libdynsub_a_SOURCES += \
	lib/daq/comedi/analog.c \
	lib/daq/comedi/card.c lib/daq/comedi/card.h \
	lib/daq/comedi/comedi.c lib/daq/comedi/comedi.h \
	lib/daq/comedi/counter.c \
	lib/daq/comedi/counts.c lib/daq/comedi/counts.h \
	lib/daq/comedi/digital.c \
	lib/daq/comedi/pin.c lib/daq/comedi/pin.h \
	lib/daq/comedi/rack.c lib/daq/comedi/rack.h \
	lib/daq/comedi/safe.c \
	lib/daq/comedi/survey.c lib/daq/comedi/survey.h
