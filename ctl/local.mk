include ctl/plot/local.mk

# Both programs link this archive and take from it what their table names. dsctl brings a table of
# its own, without the heavy commands, and so needs none of their libraries.
noinst_LIBRARIES += ctl/libdsctl.a
ctl_libdsctl_a_SOURCES = \
	ctl/call.c ctl/call.h \
	ctl/client.c ctl/client.h \
	ctl/command.h \
	ctl/configuration.c ctl/configuration.h \
	ctl/help.c ctl/help.h \
	ctl/names.c ctl/names.h \
	ctl/options.c ctl/options.h \
	ctl/output.c ctl/output.h \
	ctl/parse.c ctl/parse.h \
	ctl/source.c ctl/source.h \
	ctl/table.c ctl/table.h \
	ctl/value.c ctl/value.h \
	ctl/words.c ctl/words.h \
	$(PLOT_SOURCES) \
	ctl/commands/attach.c \
	ctl/commands/basin.c \
	ctl/commands/branch.c \
	ctl/commands/channels.c \
	ctl/commands/chart.c \
	ctl/commands/check.c \
	ctl/commands/claim.c \
	ctl/commands/complete.c \
	ctl/commands/config.c \
	ctl/commands/diff.c \
	ctl/commands/doctor.c \
	ctl/commands/export.c \
	ctl/commands/fetch.c \
	ctl/commands/get.c \
	ctl/commands/help.c \
	ctl/commands/hunt.c \
	ctl/commands/identify.c \
	ctl/commands/init.c \
	ctl/commands/inspect.c \
	ctl/commands/jog.c \
	ctl/commands/kick.c \
	ctl/commands/latency.c \
	ctl/commands/list.c \
	ctl/commands/load.c \
	ctl/commands/log.c \
	ctl/commands/modes.c \
	ctl/commands/plot.c \
	ctl/commands/read.c \
	ctl/commands/replay.c \
	ctl/commands/report.c \
	ctl/commands/run.c \
	ctl/commands/runs.c \
	ctl/commands/save.c \
	ctl/commands/set.c \
	ctl/commands/simulate.c \
	ctl/commands/spectrum.c \
	ctl/commands/stability.c \
	ctl/commands/states.c \
	ctl/commands/status.c \
	ctl/commands/stream.c \
	ctl/commands/wait.c

include ctl/diagnose/local.mk
include ctl/identify/local.mk
include ctl/init/local.mk
include ctl/panel/local.mk
include ctl/procedure/local.mk
include ctl/report/local.mk
include ctl/stability/local.mk
include ctl/watch/local.mk

bin_PROGRAMS += ctl/dsctl
ctl_dsctl_SOURCES = ctl/main.c ctl/table.c
ctl_dsctl_CPPFLAGS = $(AM_CPPFLAGS) -DDS_THIN
ctl_dsctl_LDADD = ctl/libdsctl.a lib/libdynsub.a $(JANSSON_LIBS) -lm

pkglibexec_PROGRAMS += ctl/dsctl-heavy
ctl_dsctl_heavy_SOURCES = ctl/main.c
ctl_dsctl_heavy_LDADD = ctl/libdsctl.a $(LDADD) $(CLIENT_LIBS)

pkglibexec_PROGRAMS += ctl/dynsub-matlab
ctl_dynsub_matlab_SOURCES = ctl/matlab_pipe.c
ctl_dynsub_matlab_LDADD = $(LDADD) $(CLIENT_LIBS)

completiondir = $(datadir)/bash-completion/completions
EXTRA_DIST += ctl/completion.bash

# The second name is for root, who may first find the unrelated dsctl of Debian's 389-ds.
install-dsctl:
	$(MKDIR_P) '$(DESTDIR)$(bindir)' '$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) $(srcdir)/ctl/completion.bash '$(DESTDIR)$(completiondir)/dsctl'
	cd '$(DESTDIR)$(completiondir)' && rm -f dynsubctl && $(LN_S) dsctl dynsubctl
	cd '$(DESTDIR)$(bindir)' && rm -f dynsubctl && $(LN_S) dsctl dynsubctl

uninstall-dsctl:
	rm -f '$(DESTDIR)$(bindir)/dynsubctl' '$(DESTDIR)$(completiondir)/dsctl' \
		'$(DESTDIR)$(completiondir)/dynsubctl'

INSTALL_HOOKS += install-dsctl
UNINSTALL_HOOKS += uninstall-dsctl
