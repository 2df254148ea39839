RECORD_TESTS = \
	tests/unit/record/figure_test \
	tests/unit/record/history_test \
	tests/unit/record/reader_test \
	tests/unit/record/recorder_test \
	tests/unit/record/replay_test \
	tests/unit/record/sampler_test \
	tests/unit/record/writer_test
RECORD_SCRATCH = tests/unit/record/scratch.c tests/unit/record/scratch.h

check_PROGRAMS += $(RECORD_TESTS)
TESTS += $(RECORD_TESTS)
EXTRA_DIST += tests/samples

tests_unit_record_figure_test_SOURCES = tests/unit/record/figure_test.c $(RECORD_SCRATCH)
tests_unit_record_figure_test_LDADD = ctl/libdsctl.a $(UNIT_LIBS)

tests_unit_record_history_test_SOURCES = tests/unit/record/history_test.c daemon/record/history.c
tests_unit_record_history_test_LDADD = $(UNIT_LIBS)

tests_unit_record_reader_test_SOURCES = tests/unit/record/reader_test.c $(RECORD_SCRATCH)
tests_unit_record_reader_test_LDADD = $(UNIT_LIBS)

tests_unit_record_recorder_test_SOURCES = tests/unit/record/recorder_test.c $(RECORD_SCRATCH) \
	daemon/record/stall.c daemon/record/recorder.c daemon/record/recorder_thread.c \
	daemon/host/thread.c
tests_unit_record_recorder_test_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=ds_run_writer_append
tests_unit_record_recorder_test_LDADD = $(UNIT_LIBS)

tests_unit_record_replay_test_SOURCES = tests/unit/record/replay_test.c $(RECORD_SCRATCH)
tests_unit_record_replay_test_LDADD = $(UNIT_LIBS)

tests_unit_record_sampler_test_LDADD = $(UNIT_LIBS)

tests_unit_record_writer_test_SOURCES = tests/unit/record/writer_test.c $(RECORD_SCRATCH)
tests_unit_record_writer_test_LDADD = $(UNIT_LIBS)

check_PROGRAMS += tests/shims/disk.so
tests_shims_disk_so_SOURCES = tests/shims/disk.c
tests_shims_disk_so_CFLAGS = $(SHIM_CFLAGS)
tests_shims_disk_so_LDFLAGS = -shared -Wl,-z,now
tests_shims_disk_so_LDADD =
