examplesdir = $(pkgdatadir)/examples
dist_examples_DATA = examples/duffing.c examples/duffing.yaml

# Only dsctl init gives these out, with the record that they need.
EXTRA_DIST += examples/frame.yaml examples/frame-mass.csv examples/frame-stiffness.csv

# Built as a user would build it: with no sanitizer, and with nothing of ours but the header.
plugin_PROGRAMS = examples/duffing.so
examples_duffing_so_SOURCES = examples/duffing.c
examples_duffing_so_CPPFLAGS = -I$(top_srcdir)/include
examples_duffing_so_CFLAGS = -std=c11 -fPIC -ffp-contract=off $(WARNINGS)
examples_duffing_so_LDFLAGS = -shared -Wl,-z,now
examples_duffing_so_LDADD =
