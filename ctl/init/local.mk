# dsctl init carries these, so that it works alike in the build tree and wherever it is installed.
INIT_FILES = \
	$(srcdir)/conf/arm.yaml \
	$(srcdir)/conf/arm-control.yaml \
	$(srcdir)/conf/arm-hybrid.yaml \
	$(srcdir)/conf/benches/ni-pci-6221.yaml \
	$(srcdir)/conf/building.yaml \
	$(srcdir)/conf/quake.csv \
	$(srcdir)/conf/plans/kicks.yaml \
	$(srcdir)/examples/duffing.c \
	$(srcdir)/examples/duffing.yaml \
	$(srcdir)/examples/frame.yaml \
	$(srcdir)/examples/frame-mass.csv \
	$(srcdir)/examples/frame-stiffness.csv \
	examples/duffing.so

ctl_libdsctl_a_SOURCES += ctl/init/kinds.c ctl/init/kinds.h ctl/init/shipped.h
nodist_ctl_libdsctl_a_SOURCES = ctl/init/shipped.c
EXTRA_DIST += ctl/init/embed.sh
CLEANFILES += ctl/init/shipped.c

ctl/init/shipped.c: $(srcdir)/ctl/init/embed.sh $(srcdir)/ctl/init/local.mk $(INIT_FILES)
	$(AM_V_GEN)$(MKDIR_P) ctl/init && $(srcdir)/ctl/init/embed.sh $(INIT_FILES) >$@.new && \
		mv $@.new $@
