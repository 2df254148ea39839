# Built only for ./dev bench. Each program is a line of run.sh.
BENCHMARKS = tests/bench/tick tests/bench/link tests/bench/modal
RACE = tests/bench/race.c tests/bench/race.h

tests_bench_tick_SOURCES = tests/bench/tick.c $(RACE)
tests_bench_link_SOURCES = tests/bench/link.c $(RACE)
tests_bench_modal_SOURCES = tests/bench/modal.c $(RACE) \
	tests/bench/bare.c tests/bench/bare.h tests/bench/chain.c tests/bench/chain.h

EXTRA_PROGRAMS += $(BENCHMARKS)
CLEANFILES += $(BENCHMARKS)
EXTRA_DIST += $(addprefix tests/bench/,run.sh chain.tcl $(notdir $(wildcard $(srcdir)/tests/bench/*.py)))

bench-programs: $(BENCHMARKS)

.PHONY: bench-programs
