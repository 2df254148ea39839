# Built only for ./dev bench. Each program is one source file, and a line of run.sh.
BENCHMARKS = tests/bench/tick tests/bench/link

EXTRA_PROGRAMS += $(BENCHMARKS)
CLEANFILES += $(BENCHMARKS)
EXTRA_DIST += tests/bench/run.sh tests/bench/simulate.py tests/bench/wakeup.py tests/bench/benchmark.py
EXTRA_DIST += tests/bench/analysis.py tests/bench/guard.py tests/bench/kills.py tests/bench/soak.py

bench-programs: $(BENCHMARKS)

.PHONY: bench-programs
