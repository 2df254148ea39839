include ctl/live/local.mk

ctl_libdsctl_a_SOURCES += ctl/commands/watch.c
