check_PROGRAMS += tests/unit/procedure/decay
TESTS += tests/unit/procedure/decay
tests_unit_procedure_decay_LDADD = $(UNIT_LIBS)
