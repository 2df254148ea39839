lib_libdynsub_a_SOURCES += \
	lib/setup/build.c lib/setup/builder.h \
	lib/setup/changes.c lib/setup/changes.h \
	lib/setup/copies.c lib/setup/copies.h \
	lib/setup/coupled.c lib/setup/coupled.h \
	lib/setup/data.c lib/setup/data.h \
	lib/setup/delays.c \
	lib/setup/describe.c lib/setup/describe.h \
	lib/setup/notices.c lib/setup/notices.h \
	lib/setup/orders.c lib/setup/orders.h \
	lib/setup/present.c lib/setup/present.h \
	lib/setup/read_actuators.c \
	lib/setup/read_blocks.c \
	lib/setup/read_channels.c \
	lib/setup/read_compensation.c \
	lib/setup/read_data.c lib/setup/read_data.h \
	lib/setup/read_elements.c \
	lib/setup/read_excitation.c \
	lib/setup/read_feedback.c \
	lib/setup/read_following.c \
	lib/setup/read_linear.c lib/setup/read_linear.h \
	lib/setup/read_loop.c \
	lib/setup/read_matrices.c \
	lib/setup/read_plugin.c lib/setup/read_plugin.h \
	lib/setup/read_record.c \
	lib/setup/read_response.c lib/setup/response.h \
	lib/setup/read_rig.c lib/setup/read_rig.h \
	lib/setup/read_specimens.c \
	lib/setup/read_stroke.c \
	lib/setup/read_structure.c \
	lib/setup/read_transfer.c \
	lib/setup/read_trips.c \
	lib/setup/recording.c lib/setup/recording.h \
	lib/setup/reference.h \
	lib/setup/share_linear.c \
	lib/setup/simulate.c lib/setup/simulate.h \
	lib/setup/store.c lib/setup/store.h \
	lib/setup/test.c lib/setup/test.h \
	lib/setup/wiring.c
