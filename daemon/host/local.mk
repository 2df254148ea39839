daemon_dynsubd_SOURCES += \
	daemon/host/journal.c daemon/host/journal.h \
	daemon/host/thread.c daemon/host/thread.h
