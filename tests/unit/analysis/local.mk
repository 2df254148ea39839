check_PROGRAMS += tests/unit/analysis/spectrum
TESTS += tests/unit/analysis/spectrum
tests_unit_analysis_spectrum_LDADD = $(UNIT_LIBS)
