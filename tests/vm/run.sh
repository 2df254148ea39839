#!/usr/bin/env bash
# run.sh PACKAGE_DIR VM_DIR: installs the package that was built in the first on Debian's PREEMPT_RT
# kernel under QEMU, and runs guest.sh there. The processor is emulated, so this shows logic and
# rights, and nothing about latency.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
build=$(cd "$1" && pwd)
vm=$(realpath --canonicalize-missing "$2")
share=$vm/share
deb=$(echo "$build"/dynsub_*.deb)
processor_limit=600 time_limit=1800 # s

# What the package asks for, with the first of any alternatives. The guest gets little else.
dependencies() {
    # shellcheck disable=SC2016 # dpkg-deb expands these
    dpkg-deb --show --showformat '${Depends}, ${Recommends}' "$deb" | tr , '\n' |
        awk '{ print $1 }' | sort -u
}

make_image() {
    local sudo=() packages recipe

    mapfile -t packages < <(dependencies)
    recipe=$(cat "$here/image.sh" && echo "${packages[*]}")
    [[ -f $vm/root.img && -f $vm/image.recipe && $(<"$vm/image.recipe") == "$recipe" ]] && return

    echo "Building the guest in $vm"
    ((EUID == 0)) || sudo=(sudo)
    rm -f "$vm/image.recipe"
    "${sudo[@]}" "$here/image.sh" "$vm" "${packages[@]}"
    echo "$recipe" >"$vm/image.recipe"
}

# The same files under a higher version.
make_upgrade() {
    rm -rf "$vm/upgrade"
    dpkg-deb --raw-extract "$deb" "$vm/upgrade"
    sed -i 's/^Version: .*/&+next/' "$vm/upgrade/DEBIAN/control"
    dpkg-deb --root-owner-group -Znone --build "$vm/upgrade" "$share/next.deb" >/dev/null
}

fill_share() {
    rm -rf "$share"
    mkdir "$share"
    make -s --no-print-directory -C "$build" tests/vm/plant
    cp "$deb" "$share/dynsub.deb"
    cp "$build/tests/vm/plant" "$here"/{guest.sh,tools.sh,bench.yaml,loop.yaml,../install/check.sh} \
        "$share"
    make_upgrade
}

# The guest's clock counts instructions, so a busy host makes no tick late and trips no watchdog.
# The first serial port is the console, and the second has what guest.sh prints.
boot() {
    local options=(console=ttyS0 quiet panic=-1 mitigations=off tsc=reliable cryptomgr.notests
        systemd.unit=vm-test.service)

    (cd "$vm" && TMPDIR=$vm timeout --foreground "$time_limit" prlimit --cpu="$processor_limit" \
        qemu-system-x86_64 -accel tcg -m 768 \
        -icount shift=0,sleep=off -nodefaults -nic none -display none -no-reboot \
        -serial file:console.log -serial stdio \
        -kernel kernel -initrd initrd -append "${options[*]}" \
        -drive file=root.img,format=raw,if=virtio,snapshot=on \
        -virtfs local,path=share,mount_tag=share,security_model=none </dev/null) | sed -u 's/\r$//'
}

# The guest has no NumPy. Each level is that of loop.yaml's equation, and holds for a second.
check_recording() {
    local name="the recording shows each response in NumPy"

    if "$(make -s --no-print-directory -C "$build" print-python | tail -n 1)" - "$share/loop.npy" <<'CODE'; then
import sys
import numpy

y = numpy.load(sys.argv[1])["inputs.y"]
for kappa in 0, 0.2, -0.3:
    assert numpy.sum(abs(y - 2 / (1 - 2 * kappa)) < 0.003) >= 200, kappa
CODE
        echo "ok $name"
    else
        echo "not ok $name"
    fi
}

mkdir -p "$vm"
make_image
fill_share

echo "Booting"
{
    if ! boot || [[ ! -f $share/finished ]]; then
        echo "not ok the guest did not finish; see $vm/console.log"
    fi
    check_recording
} | tee "$vm/results.log"

awk '/^ok / { passed++ } /^not ok / { failed++ }
     END { printf "%d passed, %d failed\n", passed, failed; exit failed > 0 }' "$vm/results.log"
