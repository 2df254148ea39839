lib_libdynsub_a_SOURCES += \
	lib/rpc/address.c lib/rpc/address.h \
	lib/rpc/json.c lib/rpc/json.h \
	lib/rpc/lines.c lib/rpc/lines.h \
	lib/rpc/member.c lib/rpc/member.h \
	lib/rpc/message.c lib/rpc/message.h \
	lib/rpc/request.c lib/rpc/request.h
