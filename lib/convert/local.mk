lib_libdynsub_a_SOURCES += \
	lib/convert/csv.c lib/convert/csv.h \
	lib/convert/draft.c lib/convert/draft.h \
	lib/convert/export.c lib/convert/export.h lib/convert/export_csv.c \
	lib/convert/hdf5.c \
	lib/convert/job.h \
	lib/convert/matlab.c \
	lib/convert/matlab_read.c lib/convert/matlab_read.h \
	lib/convert/matlab_values.c lib/convert/matlab_values.h \
	lib/convert/settings.c lib/convert/settings.h
