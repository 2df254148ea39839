sbin_PROGRAMS += daemon/dynsubd
daemon_dynsubd_LDADD = $(LDADD) $(SYSTEMD_LIBS)
daemon_dynsubd_SOURCES = \
	daemon/alerts.c daemon/alerts.h \
	daemon/arguments.c \
	daemon/checker.c daemon/checker.h \
	daemon/chore.c daemon/chore.h \
	daemon/claim.c daemon/claim.h \
	daemon/client.c daemon/client.h daemon/client_private.h \
	daemon/daemon.c daemon/daemon.h daemon/daemon_private.h \
	daemon/errands.c \
	daemon/failsafe.c daemon/failsafe.h \
	daemon/flight.c daemon/flight.h \
	daemon/gate.c daemon/gate.h \
	daemon/guardian.c daemon/guardian.h \
	daemon/health.c daemon/health.h \
	daemon/job.c daemon/job.h \
	daemon/judge.c daemon/judge.h \
	daemon/lease.c daemon/lease.h \
	daemon/listener.c daemon/listener.h \
	daemon/logging.c daemon/logging.h \
	daemon/loop.c daemon/loop.h \
	daemon/main.c \
	daemon/matlab.c daemon/matlab.h \
	daemon/method_change.c \
	daemon/method_hardware.c \
	daemon/method_orders.c \
	daemon/method_params.c \
	daemon/method_runs.c daemon/method_runs.h \
	daemon/method_status.c \
	daemon/method_stream.c \
	daemon/method_tare.c \
	daemon/method_wait.c \
	daemon/methods.c daemon/methods.h \
	daemon/no_card.c daemon/no_card.h \
	daemon/precedence.c daemon/precedence.h \
	daemon/pulse.c daemon/pulse.h \
	daemon/realtime.c daemon/realtime.h \
	daemon/recent.c daemon/recent.h \
	daemon/reopen.c daemon/reopen.h \
	daemon/restart.c daemon/restart.h \
	daemon/server.c \
	daemon/sleep.h \
	daemon/station.c daemon/station.h \
	daemon/swap.c \
	daemon/track.c daemon/track.h \
	daemon/uploads.c daemon/uploads.h \
	daemon/users.c daemon/users.h

include daemon/host/local.mk
include daemon/record/local.mk
