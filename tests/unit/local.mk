CORE_TESTS = \
	tests/unit/core/base \
	tests/unit/core/blocks \
	tests/unit/core/compensation \
	tests/unit/core/config \
	tests/unit/core/lines \
	tests/unit/core/live \
	tests/unit/core/number \
	tests/unit/core/passes \
	tests/unit/core/safety \
	tests/unit/core/signal \
	tests/unit/core/snapshot \
	tests/unit/core/springs \
	tests/unit/core/watch

check_PROGRAMS += $(CORE_TESTS)
TESTS += $(CORE_TESTS)
CORE_RIG = tests/unit/core/bed.c tests/unit/core/bed.h

tests_unit_core_base_LDADD = $(UNIT_LIBS)
tests_unit_core_blocks_SOURCES = tests/unit/core/blocks.c $(CORE_RIG)
tests_unit_core_blocks_LDADD = $(UNIT_LIBS)
tests_unit_core_compensation_SOURCES = tests/unit/core/compensation.c $(CORE_RIG)
tests_unit_core_compensation_LDADD = $(UNIT_LIBS)
tests_unit_core_config_LDADD = $(UNIT_LIBS)
tests_unit_core_lines_SOURCES = tests/unit/core/lines.c $(CORE_RIG)
tests_unit_core_lines_LDADD = $(UNIT_LIBS)
tests_unit_core_live_SOURCES = tests/unit/core/live.c $(CORE_RIG)
tests_unit_core_live_LDADD = $(UNIT_LIBS)
tests_unit_core_number_LDADD = $(UNIT_LIBS)
tests_unit_core_safety_SOURCES = tests/unit/core/safety.c $(CORE_RIG)
tests_unit_core_safety_LDADD = $(UNIT_LIBS)
tests_unit_core_signal_LDADD = $(UNIT_LIBS)
tests_unit_core_snapshot_SOURCES = tests/unit/core/snapshot.c $(CORE_RIG)
tests_unit_core_snapshot_LDADD = $(UNIT_LIBS)
tests_unit_core_springs_LDADD = $(UNIT_LIBS)
tests_unit_core_passes_LDADD = $(UNIT_LIBS)
tests_unit_core_watch_SOURCES = tests/unit/core/watch.c $(CORE_RIG)
tests_unit_core_watch_LDADD = $(UNIT_LIBS)

check_PROGRAMS += tests/unit/stability/normal_form
TESTS += tests/unit/stability/normal_form
tests_unit_stability_normal_form_LDADD = $(UNIT_LIBS)
