ctl_libdsctl_a_SOURCES += \
	ctl/report/assessment.c ctl/report/assessment.h \
	ctl/report/comparison.c ctl/report/comparison.h \
	ctl/report/criteria.c ctl/report/criteria.h \
	ctl/report/grid.c ctl/report/grid.h \
	ctl/report/html.c ctl/report/html.h \
	ctl/report/listing.c ctl/report/listing.h \
	ctl/report/numbers.c \
	ctl/report/page.c ctl/report/page.h ctl/report/page_figures.c ctl/report/page_tables.c \
	ctl/report/phrase.c ctl/report/phrase.h \
	ctl/report/playback.c ctl/report/playback.h \
	ctl/report/reference.c ctl/report/reference.h \
	ctl/report/spectra.c ctl/report/spectra.h ctl/report/spectra_plot.c \
	ctl/report/spectra_report.c ctl/report/spectra_report.h \
	ctl/report/tracking.c ctl/report/tracking.h \
	ctl/report/verdict.c ctl/report/verdict.h
