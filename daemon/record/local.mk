daemon_dynsubd_SOURCES += \
	daemon/record/archive.c daemon/record/archive.h \
	daemon/record/history.c daemon/record/history.h \
	daemon/record/jobs.c daemon/record/jobs.h \
	daemon/record/recorder.c daemon/record/recorder.h daemon/record/recorder_private.h \
	daemon/record/recorder_thread.c \
	daemon/record/stall.c daemon/record/stall.h
