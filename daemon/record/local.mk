daemon_dynsubd_SOURCES += \
	daemon/record/archive.c daemon/record/archive.h \
	daemon/record/flight.c daemon/record/flight.h \
	daemon/record/health.c daemon/record/health.h \
	daemon/record/history.c daemon/record/history.h \
	daemon/record/jobs.c daemon/record/jobs.h \
	daemon/record/logging.c daemon/record/logging.h \
	daemon/record/method_runs.c daemon/record/method_runs.h \
	daemon/record/stall.c daemon/record/stall.h \
	daemon/record/recorder.c daemon/record/recorder.h \
	daemon/record/track.c daemon/record/track.h
