check_PROGRAMS += tests/unit/analysis/spectrum
TESTS += tests/unit/analysis/spectrum
tests_unit_analysis_spectrum_LDADD = $(UNIT_LIBS)

check_PROGRAMS += tests/unit/analysis/identify
TESTS += tests/unit/analysis/identify
tests_unit_analysis_identify_LDADD = $(UNIT_LIBS)

check_PROGRAMS += tests/unit/analysis/findings
TESTS += tests/unit/analysis/findings
tests_unit_analysis_findings_LDADD = $(UNIT_LIBS)
