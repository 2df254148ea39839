#!/usr/bin/env bash
# package.sh BUILD_DIR: makes the tarball, and from it the Debian package, which lintian must pass.
set -euo pipefail

cd "$1"
rm -rf dynsub[-_]*
make --no-print-directory -s dist
tar -xf dynsub-*.tar.gz

cd dynsub-*/
if [[ $PWD != */dynsub-$(dpkg-parsechangelog --show-field Version) ]]; then
    echo "configure.ac and debian/changelog give different versions" >&2
    exit 1
fi
dpkg-buildpackage --no-sign >../package.log 2>&1 || {
    tail -n 60 ../package.log
    exit 1
}

cd ..
lintian --allow-root --fail-on error,warning dynsub_*.changes
echo "Built $(echo "$PWD"/dynsub_*.deb)"
