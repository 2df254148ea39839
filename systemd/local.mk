systemdunitdir = $(systemdprefix)/systemd/system
sysusersdir = $(systemdprefix)/sysusers.d
udevrulesdir = $(systemdprefix)/udev/rules.d

nodist_systemdunit_DATA = systemd/dynsub.service
dist_sysusers_DATA = systemd/dynsub.conf
dist_udevrules_DATA = systemd/90-dynsub.rules
EXTRA_DIST += systemd/dynsub.service.in
CLEANFILES += systemd/dynsub.service

systemd/dynsub.service: systemd/dynsub.service.in Makefile
	$(AM_V_GEN)$(MKDIR_P) systemd && \
	$(SED) -e 's|@sbindir[@]|$(sbindir)|g' -e 's|@sysconfdir[@]|$(sysconfdir)|g' \
		$(srcdir)/systemd/dynsub.service.in >$@.tmp && mv $@.tmp $@

include conf/benches/local.mk
include debian/local.mk
