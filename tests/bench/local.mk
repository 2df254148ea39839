# Built only for ./dev bench. Each program is one source file, and a line of run.sh.
BENCHMARKS = tests/bench/tick tests/bench/link

EXTRA_PROGRAMS += $(BENCHMARKS)
CLEANFILES += $(BENCHMARKS)
EXTRA_DIST += $(addprefix tests/bench/,run.sh $(notdir $(wildcard $(srcdir)/tests/bench/*.py)))

bench-programs: $(BENCHMARKS)

.PHONY: bench-programs
