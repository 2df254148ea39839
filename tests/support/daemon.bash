# What every system test loads: the programs on PATH, and a daemon of its own.

bats_require_minimum_version 1.5.0

export PATH=$DS_BUILD/ctl:$DS_BUILD/daemon:$PATH
export CONF=$DS_SOURCE/conf
export PYTHONPATH=$DS_SOURCE/tests/support
unset NOTIFY_SOCKET WATCHDOG_USEC

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export DYNSUB_SOCKET=$BATS_TEST_TMPDIR/socket
}

teardown() {
    stop_daemon
}

# start_daemon FILE [OPTION]...: returns once the daemon says that it is ready.
# The array DAEMON_PREFIX, if set, holds a command to run it under.
start_daemon() {
    local line

    rm -f ready
    mkfifo ready
    timeout --signal=TERM --kill-after=10 280 "${DAEMON_PREFIX[@]}" dynsubd --config "$@" \
        >ready 2>daemon.log 3>&- &
    daemon_job=$!
    if ! read -r line <ready || [[ $line != ready* ]]; then
        cat daemon.log
        return 1
    fi
}

# Fails unless the daemon ends cleanly, which also catches a sanitizer's findings.
stop_daemon() {
    local job=${daemon_job:-}

    [[ -n $job ]] || return 0
    daemon_job=
    kill "$job"
    wait "$job" || {
        cat daemon.log
        return 1
    }
}

# holds FILTER: the JSON on standard input makes this jq filter true.
holds() {
    local json
    json=$(cat)

    jq -e 'def near(expected; tolerance): (. - expected | fabs) <= tolerance; '"$1" \
        <<<"$json" >/dev/null && [[ -n $json ]] && return
    echo "not true: $1"
    echo "$json"
    return 1
}
