# One non-recursive build. Each folder adds to these lists in its local.mk.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/lib -I$(top_srcdir) \
	-DDS_SYSCONFDIR='"$(sysconfdir)"' -DDS_PKGLIBEXECDIR='"$(pkglibexecdir)"' \
	-DDS_PKGDATADIR='"$(pkgdatadir)"' \
	$(COMEDI_CFLAGS) $(JANSSON_CFLAGS) $(SYSTEMD_CFLAGS) $(URING_CFLAGS) $(YAML_CFLAGS) \
	$(FFTW_CFLAGS) $(HDF5_CFLAGS) $(MATIO_CFLAGS)

WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wvla -Wundef -Wwrite-strings \
	-Wstrict-prototypes -Wmissing-prototypes $(WERROR)

# Without contraction, results do not depend on the instruction set. Without the alignment, the
# step's speed varies by a quarter with where its loops happen to fall.
AM_CFLAGS = -std=gnu11 -pthread -ffp-contract=off -fno-math-errno \
	-falign-functions=64 -falign-loops=32 $(WARNINGS) $(SANITIZE)

# Binding now keeps the dynamic linker off the loop thread.
AM_LDFLAGS = -Wl,--as-needed -Wl,-z,now
ARFLAGS = cr

# A program takes from the archive, and so from these libraries, only what it calls.
noinst_LIBRARIES = lib/libdynsub.a
LDADD = lib/libdynsub.a $(COMEDI_LIBS) $(JANSSON_LIBS) $(URING_LIBS) $(YAML_LIBS) \
	$(LAPACK_LIBS) -lm

# The client alone links these.
CLIENT_LIBS = $(FFTW_LIBS) $(MATIO_LIBS) $(HDF5_LIBS)

lib_libdynsub_a_SOURCES =
bin_PROGRAMS =
sbin_PROGRAMS =
pkglibexec_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
TESTS =
CLEANFILES =
INSTALL_HOOKS =
UNINSTALL_HOOKS =
EXTRA_DIST = LICENSE README.md dev docs tools .ci .clang-format .clang-tidy .flake8

include lib/base/local.mk
include lib/config/local.mk
include lib/rpc/local.mk
include lib/record/local.mk
include lib/import/local.mk
include lib/signal/local.mk
include lib/model/local.mk
include lib/rig/local.mk
include lib/daq/local.mk
include lib/engine/local.mk
include lib/setup/local.mk
include lib/stability/local.mk
include lib/convert/local.mk
include lib/analysis/local.mk
include lib/procedure/local.mk
include daemon/local.mk
include ctl/local.mk
include conf/local.mk
include include/local.mk
include examples/local.mk
include systemd/local.mk
include man/local.mk
include tests/local.mk

install-data-hook: $(INSTALL_HOOKS)
uninstall-hook: $(UNINSTALL_HOOKS)

# The flags that clang-tidy needs.
print-tidy-flags:
	@printf '%s\n' $(DEFS) $(AM_CPPFLAGS) -std=gnu11

# The Python with NumPy, for the benchmarks and the demo.
print-python:
	@printf '%s\n' '$(PYTHON)'

.PHONY: print-python print-tidy-flags $(INSTALL_HOOKS) $(UNINSTALL_HOOKS)
