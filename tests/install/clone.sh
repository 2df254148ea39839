#!/usr/bin/env bash
# clone.sh FOLDER: clones the last commit there, and installs it from the clone and, through
# make distcheck, from its tarball. It is built without optimisation, in half the time.
set -euo pipefail

top=$(cd "$(dirname "$0")/../.." && pwd)
work=$1
prefix=$work/prefix
make=(make --no-print-directory -s -j"$(nproc)")

# distcheck leaves its copy of the source read-only if it fails.
[[ ! -d $work ]] || chmod -R u+w "$work"
rm -rf "$work"
git -c advice.detachedHead=false clone --quiet "file://$top" "$work/clone"
cd "$work/clone"

autoreconf --install 2>&1 | sed '/: installing /d'
./configure --quiet --prefix="$prefix" CFLAGS=-O0
"${make[@]}" install >/dev/null

# One quick test shows that the suite runs from the tarball, which is then compared with the clone.
"${make[@]}" distcheck DISTCHECK_CONFIGURE_FLAGS='--quiet CFLAGS=-O0' check_PROGRAMS= \
    TESTS=tests/system/manuals.bats | sed -E '/^ .*(install|mkdir|rm) /d'

missing=$(comm -23 <(git ls-files | grep -vx .gitignore | sort) \
    <(tar -tf dynsub-*.tar.gz | cut -d/ -f2- | sort))
if [[ -n $missing ]]; then
    printf 'The tarball lacks these; name them in a local.mk:\n%s\n' "$missing" >&2
    exit 1
fi

cd "$work"
rm -rf clone
"$top/tests/install/check.sh" "$prefix"/{bin,sbin,share}
