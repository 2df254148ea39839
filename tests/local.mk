# Unit tests are cmocka programs; system tests are bats files that drive the built programs.
# Both report in TAP, so the summary counts scenarios rather than files.

UNIT_LIBS = $(LDADD) $(CLIENT_LIBS) $(CMOCKA_LIBS)
TEST_EXTENSIONS = .bats .py
TAP_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
LOG_DRIVER = $(TAP_DRIVER)
LOG_COMPILER = $(srcdir)/tests/support/unit.sh
BATS_LOG_DRIVER = $(TAP_DRIVER)
BATS_LOG_COMPILER = bats
AM_BATS_LOG_FLAGS = --tap --print-output-on-failure

AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP PYTHON='$(PYTHON)' \
	PYTHONDONTWRITEBYTECODE=1 DS_SOURCE='$(abs_top_srcdir)' DS_BUILD='$(abs_top_builddir)' \
	DS_SANITIZED='$(if $(SANITIZE),1)' BATS_TEST_TIMEOUT=300;

PY_LOG_DRIVER = $(TAP_DRIVER)
PY_LOG_COMPILER = env PYTHONPATH='$(abs_top_srcdir)/tests/support' $(PYTHON)

# Physics tests go through dsctl and NumPy. Sweeps are long ones, over code that shorter tests reach
# too, so the sanitizers would add only time.
if !SANITIZED
TESTS += $(SWEEP_TESTS)
endif
TESTS += $(SYSTEM_TESTS) $(PHYSICS_TESTS)
EXTRA_DIST += tests/peers tests/physics tests/support tests/sweeps tests/system

# For a build that the whole suite has passed elsewhere: a package's.
check-unit:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(UNIT_TESTS)'

# The sanitizers' share of CI: the daemon's threads and clients, and each command once.
BRIEF_TESTS = tests/system/clients.bats tests/system/data.bats tests/system/dsctl-usage.bats \
	tests/system/fetch.bats tests/system/flight.bats tests/system/orders.bats \
	tests/system/procedures.bats tests/system/protocol.bats tests/system/random.bats \
	tests/system/recording.bats tests/system/reports.bats tests/system/states.bats

print-brief-tests:
	@echo $(BRIEF_TESTS) $(UNIT_TESTS)

installcheck-local:
	$(srcdir)/tests/install/check.sh '$(bindir)' '$(sbindir)' '$(datadir)'

.PHONY: check-unit print-brief-tests
EXTRA_DIST += tests/install

include tests/unit/local.mk
include tests/unit/analysis/local.mk
include tests/unit/convert/local.mk
include tests/unit/ctl/local.mk
include tests/unit/daemon/local.mk
include tests/unit/daq/local.mk
include tests/unit/import/local.mk
include tests/unit/link/local.mk
include tests/unit/procedure/local.mk
include tests/unit/record/local.mk
include tests/bench/local.mk
include tests/docs/local.mk
include tests/panel/local.mk
include tests/shims/local.mk
include tests/vm/local.mk
include tests/fuzz/local.mk
include tests/promise/local.mk
include tests/property/local.mk
