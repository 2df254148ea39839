lib_libdynsub_a_SOURCES += \
	lib/setup/build.c \
	lib/setup/builder.h \
	lib/setup/changes.c lib/setup/changes.h \
	lib/setup/copies.c lib/setup/copies.h \
	lib/setup/coupled.c lib/setup/coupled.h \
	lib/setup/data.c lib/setup/data.h \
	lib/setup/delays.c \
	lib/setup/describe.c lib/setup/describe.h \
	lib/setup/notices.c lib/setup/notices.h \
	lib/setup/orders.c lib/setup/orders.h \
	lib/setup/present.c lib/setup/present.h \
	lib/setup/recording.c lib/setup/recording.h \
	lib/setup/reference.h \
	lib/setup/response.h \
	lib/setup/simulate.c lib/setup/simulate.h \
	lib/setup/stock.c lib/setup/stock.h \
	lib/setup/test.c lib/setup/test.h \
	lib/setup/wiring.c \
	lib/setup/read/actuators.c \
	lib/setup/read/blocks.c \
	lib/setup/read/channels.c \
	lib/setup/read/compensation.c \
	lib/setup/read/data.c lib/setup/read/data.h \
	lib/setup/read/elements.c \
	lib/setup/read/excitation.c \
	lib/setup/read/feedback.c \
	lib/setup/read/following.c \
	lib/setup/read/linear.c lib/setup/read/linear.h \
	lib/setup/read/loop.c \
	lib/setup/read/matrices.c \
	lib/setup/read/plugin.c lib/setup/read/plugin.h \
	lib/setup/read/record.c \
	lib/setup/read/response.c \
	lib/setup/read/rig.c lib/setup/read/rig.h \
	lib/setup/read/share_linear.c \
	lib/setup/read/specimens.c \
	lib/setup/read/stroke.c \
	lib/setup/read/structure.c \
	lib/setup/read/transfer.c \
	lib/setup/read/trips.c
