lib_libdynsub_a_SOURCES += \
	lib/config/catalog.c lib/config/catalog.h \
	lib/config/problems.c lib/config/problems.h \
	lib/config/reference.h \
	lib/config/typed.c lib/config/typed.h \
	lib/config/section.c lib/config/section.h \
	lib/config/tree.c lib/config/tree.h \
	lib/config/yaml_read.c lib/config/yaml_write.c lib/config/yaml.h
