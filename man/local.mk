# man/reference fills the sources in from the command table and the parameter tables.
noinst_PROGRAMS += man/reference
man_reference_SOURCES = man/reference.c
man_reference_LDADD = ctl/libdsctl.a $(LDADD) $(CLIENT_LIBS)

MANUALS = man/dsctl.1 man/dynsub.yaml.5 man/dynsubd.8
nodist_man_MANS = $(MANUALS) man/dynsubctl.1
EXTRA_DIST += $(MANUALS:=.scd)
CLEANFILES += $(nodist_man_MANS)

# Through files rather than a pipe, so that a failure of any step stops the build.
$(MANUALS): man/%: man/%.scd man/reference$(EXEEXT) Makefile
	$(AM_V_GEN)$(SED) -e 's|[@]VERSION@|$(VERSION)|' -e 's|[@]sysconfdir@|$(sysconfdir)|g' \
		-e 's|[@]pkgdatadir@|$(pkgdatadir)|g' -e 's|[@]docdir@|$(docdir)|g' $< >$@.in && \
	man/reference <$@.in >$@.full && $(SCDOC) <$@.full >$@.part && \
	mv $@.part $@ && rm $@.in $@.full

man/dynsubctl.1: man/dsctl.1
	$(AM_V_GEN)echo '.so man1/dsctl.1' >$@
