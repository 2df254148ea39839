dist_pkgdata_DATA = \
	conf/arm.yaml \
	conf/arm-control.yaml \
	conf/arm-hybrid.yaml \
	conf/building.yaml \
	conf/benchmark.yaml \
	conf/link.yaml \
	conf/link-control.yaml \
	conf/pendulum.yaml \
	conf/pendulum-lab.yaml \
	conf/quake.csv \
	conf/two-actuators.yaml

plansdir = $(pkgdatadir)/plans
dist_plans_DATA = conf/plans/hysteresis.yaml conf/plans/kicks.yaml

# The service's test is the administrator's to edit, so an install never replaces it.
install-service-test:
	$(MKDIR_P) $(DESTDIR)$(sysconfdir)/dynsub
	test -e $(DESTDIR)$(sysconfdir)/dynsub/dynsub.yaml || \
		$(INSTALL_DATA) $(srcdir)/conf/arm-hybrid.yaml $(DESTDIR)$(sysconfdir)/dynsub/dynsub.yaml

uninstall-service-test:
	! cmp -s $(srcdir)/conf/arm-hybrid.yaml $(DESTDIR)$(sysconfdir)/dynsub/dynsub.yaml || \
		rm $(DESTDIR)$(sysconfdir)/dynsub/dynsub.yaml

INSTALL_HOOKS += install-service-test
UNINSTALL_HOOKS += uninstall-service-test
