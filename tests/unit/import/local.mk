IMPORT_TESTS = \
	tests/unit/import/matrix_test \
	tests/unit/import/real_test \
	tests/unit/import/record_test
IMPORT_SAVED = tests/unit/import/saved.c tests/unit/import/saved.h

check_PROGRAMS += $(IMPORT_TESTS)
TESTS += $(IMPORT_TESTS)

tests_unit_import_matrix_test_SOURCES = tests/unit/import/matrix_test.c $(IMPORT_SAVED)
tests_unit_import_matrix_test_LDADD = $(UNIT_LIBS)

tests_unit_import_real_test_SOURCES = tests/unit/import/real_test.c $(IMPORT_SAVED)
tests_unit_import_real_test_LDADD = $(UNIT_LIBS)

tests_unit_import_record_test_SOURCES = tests/unit/import/record_test.c $(IMPORT_SAVED)
tests_unit_import_record_test_LDADD = $(UNIT_LIBS)
