check_PROGRAMS += tests/unit/daemon/sleep_test
TESTS += tests/unit/daemon/sleep_test
tests_unit_daemon_sleep_test_LDADD = $(UNIT_LIBS)
