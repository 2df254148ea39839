#!/usr/bin/env bash
# image.sh FOLDER PACKAGE...: builds a guest there (kernel, initrd, root.img) from the host's Debian
# sources. It holds nothing of dynsub, so it serves until this script or the list changes. Needs root.
set -euo pipefail

folder=$1
work=$(mktemp -d "$folder/work.XXXXXX")
trap 'rm -rf --one-file-system "$work"' EXIT
chmod 755 "$work"
root=$work/root

# jq 1.6 takes a second to start under the emulator, and gojq a small part of that.
packages=(systemd udev kmod procps gojq "${@:2}")

unpack_kernel() {
    local package

    package=$(apt-cache depends linux-image-rt-amd64 | sed -n 's/^ *Depends: \(linux-image-.*\)/\1/p')
    (cd "$work" && apt-get -qq -o APT::Sandbox::User=root download "$package")
    dpkg-deb --extract "$work"/linux-image-*.deb "$work/kernel"
    version=${package#linux-image-}
    depmod --basedir "$work/kernel" "$version"
}

# module_files MODULE...: their files and those that they need, in the order of loading.
module_files() {
    modprobe --dirname "$work/kernel" --set-version "$version" --show-depends --all "$@" |
        awk '$1 == "insmod" && !seen[$2]++ { print $2 }'
}

make_initrd() {
    local tree=$work/initrd file count=10

    mkdir -p "$tree"/{dev,modules,root}
    cp /bin/busybox "$tree"
    for file in $(module_files virtio_pci virtio_blk crc32c_generic ext4 9pnet_virtio 9p); do
        cp "$file" "$tree/modules/$((count++)).ko"
    done
    cat >"$tree/init" <<'INIT'
#!/busybox sh
set -e
/busybox mount -t devtmpfs devtmpfs /dev
# One that suits only another processor fails, and is not needed.
for module in /modules/*; do /busybox insmod "$module" || true; done
/busybox mount -t ext4 /dev/vda /root
/busybox mount -t 9p -o trans=virtio,msize=524288 share /root/share
exec /busybox switch_root /root /lib/systemd/systemd
INIT
    chmod +x "$tree/init"
    (cd "$tree" && find . | cpio --quiet --create --format=newc) >"$folder/initrd"
}

make_root() {
    local sources codename

    codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016 # apt expands these
    mapfile -t sources < <(apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' \
        'Origin: Debian' 'Created-By: Packages' | sort -u)
    mmdebstrap --quiet --variant=essential --include="${packages[*]}" --dpkgopt=force-unsafe-io \
        --dpkgopt='path-exclude=/usr/share/'{doc,locale,man}'/*' "$codename" "$root" "${sources[@]}"

    rm -f "$root/etc/resolv.conf" "$root/etc/dpkg/dpkg.cfg.d/99mmdebstrap"
    ln -s /usr/bin/gojq "$root/usr/local/bin/jq"
    echo guest >"$root/etc/hostname"
    tr -d - </proc/sys/kernel/random/uuid >"$root/etc/machine-id"
    touch "$root"/{etc,var}/.updated
}

# They stand aside, so that the guest starts as a machine without Comedi.
add_comedi_modules() {
    local modules=$root/usr/lib/modules/$version

    mkdir -p "$modules" "$root/opt/comedi-modules"
    cp "$work/kernel/lib/modules/$version"/modules.{order,builtin,builtin.modinfo} "$modules"
    depmod --basedir "$root" "$version"
    module_files comedi_test | xargs cp -t "$root/opt/comedi-modules"
}

add_test_unit() {
    mkdir "$root/share"
    cat >"$root/etc/systemd/system/vm-test.service" <<'UNIT'
[Unit]
SuccessAction=poweroff-immediate
FailureAction=poweroff-immediate

[Service]
Type=exec
ExecStart=/bin/sh -c 'exec /bin/bash /share/guest.sh >/dev/ttyS1 2>&1'
UNIT
}

unpack_kernel
make_initrd
make_root
add_comedi_modules
add_test_unit

cp "$work/kernel/boot/vmlinuz-$version" "$folder/kernel"
rm -f "$folder/root.img"
mke2fs -q -t ext4 -d "$root" "$folder/root.img" 1G >/dev/null
chown --reference="$folder" "$folder"/{kernel,initrd,root.img}
