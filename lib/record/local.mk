lib_libdynsub_a_SOURCES += \
	lib/record/base64.c lib/record/base64.h \
	lib/record/choice.c lib/record/choice.h \
	lib/record/disk.c lib/record/disk.h \
	lib/record/folder.c lib/record/folder.h \
	lib/record/follower.c lib/record/follower.h \
	lib/record/matlab.c lib/record/matlab.h \
	lib/record/metadata.c lib/record/metadata.h \
	lib/record/npy.c lib/record/npy.h \
	lib/record/reader.c lib/record/reader.h \
	lib/record/sampler.c lib/record/sampler.h \
	lib/record/store.c lib/record/store.h \
	lib/record/summary.c lib/record/summary.h \
	lib/record/writer.c lib/record/writer.h
