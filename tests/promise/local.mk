# names.tsv lists the names that users' scripts and files rely on. `make promise` adds the new ones,
# and never takes one away.
check_PROGRAMS += tests/promise/tables
tests_promise_tables_LDADD = ctl/libdsctl.a $(LDADD) $(CLIENT_LIBS)
EXTRA_DIST += tests/promise/list.sh tests/promise/names.tsv

promise: tests/promise/tables$(EXEEXT) daemon/dynsubd$(EXEEXT)
	$(srcdir)/tests/promise/list.sh . | \
		LC_ALL=C sort -u -o $(srcdir)/tests/promise/names.tsv - $(srcdir)/tests/promise/names.tsv

.PHONY: promise
