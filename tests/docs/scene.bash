# The shell in which a page runs: a folder that looks like the top of the source, and the commands
# that a page's "before" marks may use.
set -e -o pipefail

export PATH=$DS_BUILD/ctl:$DS_BUILD/daemon:$PATH
export CONF=$DS_SOURCE/conf DYNSUB_SOCKET=$PWD/socket
unset NOTIFY_SOCKET WATCHDOG_USEC

# shellcheck source=tests/support/shims.bash
source "$DS_SOURCE/tests/support/shims.bash"
# shellcheck source=tests/support/cards.bash
source "$DS_SOURCE/tests/support/cards.bash"

cp -r --no-preserve=mode "$DS_SOURCE"/{conf,examples,include} .

python3() {
    "$PYTHON" "$@"
}

skip() {
    echo "$1"
    exit 77
}

# require STATUS: `set -e` alone lets the first command of `a && b` fail.
require() {
    (($1 == 0)) || exit "$1"
}

end_jobs() {
    local job

    for job in $(jobs -p); do
        kill "$job" 2>/dev/null || true
    done
    wait
}
trap end_jobs EXIT

# Waits until the daemon that was last put in the background answers.
await_daemon() {
    until dsctl status &>/dev/null; do
        kill -0 $!
        sleep 0.05
    done
}

# daemon FILE [OPTION]...: in place of any earlier one.
daemon() {
    end_jobs
    "${DAEMON_PREFIX[@]}" dynsubd --config "$@" &
    await_daemon
}

# A daemon on a fake card, with the shipped bench as benches/shaker.yaml. test.yaml names that.
daemon_with_card() {
    fit_shipped_bench
    mkdir -p benches
    mv lab.yaml benches/shaker.yaml
    sed -i 's/bench: lab/bench: shaker/' test.yaml
    sed -n '/^rig:/,$p' conf/arm-hybrid.yaml >>test.yaml
    daemon conf/arm-hybrid.yaml --bench-dir benches
}
