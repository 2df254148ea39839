ctl_libdsctl_a_SOURCES += ctl/commands/panel.c
