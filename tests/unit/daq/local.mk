DAQ_TESTS = tests/unit/daq/analog tests/unit/daq/bench tests/unit/daq/calibration \
	tests/unit/daq/lines tests/unit/daq/make_safe tests/unit/daq/safety
check_PROGRAMS += $(DAQ_TESTS)
TESTS += $(DAQ_TESTS)
EXTRA_DIST += tests/unit/daq/ni.calibration tests/unit/daq/plain.calibration

DAQ_LAB = tests/unit/daq/lab.c tests/unit/daq/lab.h \
	tests/unit/daq/fake_comedi.c tests/unit/daq/fake_comedi.h tests/unit/daq/fake_devices.c

tests_unit_daq_analog_SOURCES = tests/unit/daq/analog.c $(DAQ_LAB)
tests_unit_daq_analog_LDADD = $(UNIT_LIBS)
tests_unit_daq_bench_SOURCES = tests/unit/daq/bench.c $(DAQ_LAB)
tests_unit_daq_bench_LDADD = $(UNIT_LIBS)
tests_unit_daq_calibration_SOURCES = tests/unit/daq/calibration.c $(DAQ_LAB)
tests_unit_daq_calibration_LDADD = $(UNIT_LIBS)
tests_unit_daq_lines_SOURCES = tests/unit/daq/lines.c $(DAQ_LAB)
tests_unit_daq_lines_LDADD = $(UNIT_LIBS)
tests_unit_daq_make_safe_SOURCES = tests/unit/daq/make_safe.c $(DAQ_LAB)
tests_unit_daq_make_safe_LDADD = $(UNIT_LIBS)
tests_unit_daq_safety_SOURCES = tests/unit/daq/safety.c $(DAQ_LAB)
tests_unit_daq_safety_LDADD = $(UNIT_LIBS)

# The same cards, for system tests to preload.
check_PROGRAMS += tests/unit/daq/cards.so
tests_unit_daq_cards_so_SOURCES = tests/unit/daq/cards.c \
	tests/unit/daq/fake_comedi.c tests/unit/daq/fake_comedi.h
tests_unit_daq_cards_so_CFLAGS = $(SHIM_CFLAGS)
tests_unit_daq_cards_so_LDFLAGS = -shared -Wl,-z,now
tests_unit_daq_cards_so_LDADD =
