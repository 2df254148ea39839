check_PROGRAMS += tests/unit/ctl/parse
TESTS += tests/unit/ctl/parse
tests_unit_ctl_parse_LDADD = ctl/libdsctl.a $(UNIT_LIBS)

check_PROGRAMS += tests/unit/ctl/trail
TESTS += tests/unit/ctl/trail
tests_unit_ctl_trail_LDADD = ctl/libdsctl.a $(UNIT_LIBS)

check_PROGRAMS += tests/unit/ctl/reduce
TESTS += tests/unit/ctl/reduce
tests_unit_ctl_reduce_LDADD = ctl/libdsctl.a $(UNIT_LIBS)
