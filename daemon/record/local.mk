daemon_dynsubd_SOURCES += \
	daemon/record/logging.c daemon/record/logging.h \
	daemon/record/recorder.c daemon/record/recorder.h
