# Seeded tests of what must hold for every input.
check_PROGRAMS += tests/property/outputs
TESTS += tests/property/outputs
tests_property_outputs_LDADD = $(UNIT_LIBS)
