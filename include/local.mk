# What a plug-in is built against, and the folder from which one is loaded by its bare name.
plugindir = $(pkglibexecdir)/plugins
pkgconfigdir = $(libdir)/pkgconfig

pkginclude_HEADERS = include/dynsub/plugin.h
EXTRA_DIST += include/dynsub.pc.in

# Made here, since an install may be given other folders than the build had.
install-pkgconfig:
	$(MKDIR_P) '$(DESTDIR)$(pkgconfigdir)'
	$(SED) -e 's|[@]prefix@|$(prefix)|' -e 's|[@]includedir@|$(includedir)|' \
		-e 's|[@]plugindir@|$(plugindir)|' -e 's|[@]version@|$(VERSION)|' \
		$(srcdir)/include/dynsub.pc.in >'$(DESTDIR)$(pkgconfigdir)/dynsub.pc'
	chmod 644 '$(DESTDIR)$(pkgconfigdir)/dynsub.pc'

uninstall-pkgconfig:
	rm -f '$(DESTDIR)$(pkgconfigdir)/dynsub.pc'

INSTALL_HOOKS += install-pkgconfig
UNINSTALL_HOOKS += uninstall-pkgconfig
