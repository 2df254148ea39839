examplesdir = $(pkgdatadir)/examples
dist_examples_DATA = examples/duffing.c examples/duffing.yaml

example_scriptsdir = $(examplesdir)/scripts
dist_example_scripts_DATA = examples/scripts/client.py examples/scripts/kicks.py \
	examples/scripts/summarise_run.m examples/scripts/summarise_run.py

# Only dsctl init gives these out, with the record that they need.
EXTRA_DIST += examples/frame.yaml examples/frame-mass.csv examples/frame-stiffness.csv

# Built as a user would build it: with no sanitizer, and with nothing of ours but the header.
plugin_PROGRAMS = examples/duffing.so
examples_duffing_so_SOURCES = examples/duffing.c
examples_duffing_so_CPPFLAGS = -I$(top_srcdir)/include
examples_duffing_so_CFLAGS = -std=c11 -fPIC -ffp-contract=off $(WARNINGS)
examples_duffing_so_LDFLAGS = -shared -Wl,-z,now -Wl,--no-as-needed
# A Debian package's shared objects must name the C library.
examples_duffing_so_LDADD = -lc

# Whatever the umask: nothing is loaded from a folder that others may write to.
install-plugin-rights:
	chmod go-w '$(DESTDIR)$(plugindir)'

INSTALL_HOOKS += install-plugin-rights
