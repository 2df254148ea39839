# shellcheck shell=bash
# What the scenarios of guest.sh are written in.

scenario() {
    local output status

    output=$(
        exec 2>&1
        set -eE
        trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
        "$1"
    )
    status=$?
    if ((status == 0)); then
        echo "ok ${1//_/ }"
    else
        echo "not ok ${1//_/ }"
        { echo "$output" && journalctl --no-pager --unit dynsub --lines 15; } | sed 's/^/# /'
    fi
}

# as USER COMMAND...: in that user's home.
as() {
    setpriv --reuid "$1" --regid "$1" --init-groups \
        env --chdir "/home/$1" HOME="/home/$1" timeout 120 "${@:2}"
}

ctl() {
    as first dsctl "$@"
}

# refused STATUS TEXT COMMAND...: it ends with that status, and says that.
refused() {
    local output status=0

    output=$("${@:3}" 2>&1) || status=$?
    echo "$output"
    ((status == $1)) && [[ $output == *"$2"* ]]
}

# holds FILTER [JQ OPTION]...: the JSON on standard input makes the filter true.
holds() {
    local json
    json=$(cat)

    [[ -n $json ]] && jq -e "${@:2}" "def near(x): (. - x | fabs) < 0.003; $1" <<<"$json" && return
    echo "not true: $1 of $json"
    return 1
}

property() {
    systemctl show --value --property "$1" dynsub
}

# For what systemd does in its own time, and gives no event for.
eventually() {
    local deadline=$((SECONDS + 60))

    until "$@"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.5
    done
}

is_back() {
    [[ $(property NRestarts) == "$1" && $(property ActiveState) == active ]]
}

start_test() {
    ctl start
    ctl wait --settled
}

# The plant's y and the daemon's, once the loop has had twenty time constants.
responds_with() {
    ctl wait 4s
    plant read 0 | holds "near($1)"
    ctl get inputs.y | holds "near($1)"
}

# goes_safe COMMAND...: takes u from 1 V to the bench's -1 V, by way of the values between.
goes_safe() {
    local first follower

    exec {follower}< <(exec chrt --fifo 60 timeout 60 plant follow -1)
    read -r first <&"$follower"
    holds 'near(1)' <<<"$first"
    "$@"
    holds '(last | near(-1)) and length > 20 and . == (sort | reverse)' --slurp <&"$follower"
}

# dies_safely SIGNAL CAUSE
dies_safely() {
    local restarts
    restarts=$(property NRestarts)

    start_test
    goes_safe kill "-$1" "$(property MainPID)"
    eventually is_back $((restarts + 1))
    ctl wait 500ms
    ctl status --json | holds '.state == "idle" and .backend == "comedi"'
    ctl status --json | holds ".restart.cause == \"$2\""
    plant read 1 | holds 'near(-1)'
}

# records_from_home USER VOLTS: a test with that bias, in a file that the service cannot read.
records_from_home() {
    sed "s/amplitude: 1 V/amplitude: $2 V/" /share/loop.yaml | as "$1" tee mine.yaml >/dev/null
    as "$1" dsctl load mine.yaml
    as "$1" dsctl log start --name trial
    as "$1" dsctl start
    as "$1" dsctl wait --settled
    plant read 1 | holds "near($2)"
    as "$1" dsctl stop
    as "$1" dsctl wait --settled
    as "$1" dsctl log stop --json | holds ".path == \"/var/lib/dynsub/runs/$1/trial\""

    as "$1" dsctl fetch trial
    diff -r "/var/lib/dynsub/runs/$1/trial" "/home/$1/trial"
    [[ $(stat -c %U "/home/$1/trial/samples.npy") == "$1" ]]
    holds ".complete and .rows > 0 and .parameters[\"excitation.bias.amplitude\"] == $2" \
        <"/home/$1/trial/run.json"
}
