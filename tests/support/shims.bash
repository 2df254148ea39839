# Running the daemon on the libraries of tests/shims. Load support/daemon first.

SHIMS=$DS_BUILD/tests/shims

# preload SHIM...: into the next daemon.
# shellcheck disable=SC2034 # start_daemon reads it
preload() {
    local shim list=

    [[ -z $DS_SANITIZED ]] || skip "the sanitizers bring an allocator and system calls of their own"
    for shim; do list+=" $SHIMS/$shim.so"; done
    DAEMON_PREFIX=(env "LD_PRELOAD=$list" DS_WATCH=counts)
}

needs_rights() {
    chrt --fifo 80 true 2>/dev/null || skip "this host gives no right to SCHED_FIFO"
    prlimit --memlock=unlimited true 2>/dev/null || ((EUID == 0)) ||
        skip "this host gives no right to lock memory"
}

# shellcheck disable=SC2154 # start_daemon sets it
daemon_pid() {
    pgrep --parent "$daemon_job"
}

# Makes card.yaml: the hybrid arm with an encoder, on the shipped bench, on tests/shims/card.c.
make_card() {
    head -c 12 /dev/zero >card
    sed "s|/dev/comedi0,|$PWD/card, calibration: none,|" "$CONF/benches/ni-pci-6221.yaml" >lab.yaml
    sed -e 's|^daq:.*|daq: {backend: comedi, bench: lab}|' \
        -e 's|^loop:.*|loop: {rate: 2 kHz, max_late: 1000000}|' \
        -e 's|^  acceleration: {unit.*|&\n  angle: {unit: rad}|' -e '/^rig:/,$d' "$CONF/arm-hybrid.yaml" >card.yaml
}

card_state() {
    od -An -v -td4 card | jq -s '{output: .[1], line: .[2]}'
}
