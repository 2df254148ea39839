# By name, since a package's build leaves more in this folder.
EXTRA_DIST += debian/changelog debian/control debian/copyright debian/rules debian/source \
	debian/dynsub.docs debian/dynsub.install debian/needrestart \
	debian/dynsub.postinst debian/dynsub.postrm debian/dynsub.prerm
