ctl_libdsctl_a_SOURCES += \
	ctl/commands/panel.c \
	ctl/panel/access.c ctl/panel/access.h \
	ctl/panel/ask.c ctl/panel/ask.h \
	ctl/panel/chart.c \
	ctl/panel/frame.c \
	ctl/panel/monitor.c ctl/panel/monitor.h \
	ctl/panel/orders.c \
	ctl/panel/page.h \
	ctl/panel/panel.h \
	ctl/panel/reduce.c ctl/panel/reduce.h \
	ctl/panel/server.c ctl/panel/server.h \
	ctl/panel/stopper.c ctl/panel/stopper.h
CLIENT_LIBS += $(MICROHTTPD_LIBS)

# The program carries the page as it is written, so it works alike in the build tree and installed.
PANEL_PAGE = $(addprefix $(srcdir)/ctl/panel/page/, \
	index.html panel.css icon.svg api.js controls.js dom.js events.js format.js header.js \
	health.js lines.js main.js parameter.js parameters.js path.js plot.js settings.js spectrum.js \
	stability.js stability-axes.js traces.js)

nodist_ctl_libdsctl_a_SOURCES += ctl/panel/page.c
EXTRA_DIST += $(PANEL_PAGE) ctl/panel/page/types.d.ts ctl/panel/page/tsconfig.json .eslintrc.json
CLEANFILES += ctl/panel/page.c

ctl/panel/page.c: $(srcdir)/ctl/init/embed.sh $(srcdir)/ctl/panel/local.mk $(PANEL_PAGE)
	$(AM_V_GEN)$(MKDIR_P) ctl/panel && $(srcdir)/ctl/init/embed.sh $(PANEL_PAGE) >$@.new && \
		$(SED) -i 's|ctl/init/shipped.h|ctl/panel/page.h|; s|ds_shipped_files|ds_panel_files|' $@.new && \
		mv $@.new $@
