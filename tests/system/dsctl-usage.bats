#!/usr/bin/env bats
# What holds for every dsctl command: help, mistakes, JSON failures and exit statuses.
# shellcheck disable=SC2154 # bats sets stderr

load ../support/daemon

commands() {
    dsctl --help --json | jq -r '.commands[].name'
}

# with_server PYTHON COMMAND...: runs the command against a server that is no sound daemon.
# That code gets the socket of the client, once its request has come.
with_server() {
    "$PYTHON" -c '
import os, socket, subprocess, sys

server = socket.socket(socket.AF_UNIX)
server.bind(os.environ["DYNSUB_SOCKET"])
server.listen()
command = subprocess.Popen(sys.argv[2:])
client = server.accept()[0]
client.recv(65536)
exec(sys.argv[1])
status = command.wait()
os.unlink(os.environ["DYNSUB_SOCKET"])
sys.exit(status)' "$@"
}

@test "the version is the daemon's" {
    local version
    version=$(dynsubd --version)

    [[ $(dsctl --version) == "dsctl ${version##* }" ]]
    dsctl --version --json | holds ".version == \"${version##* }\""
}

@test "every command has help with an example, which fits a terminal and needs no daemon" {
    local command

    while read -ra command; do
        run -0 dsctl "${command[@]}" --help
        [[ $output == "usage: dsctl ${command[*]}"*Example*"dsctl ${command[*]}"* ]]
        (($(wc -L <<<"$output") <= 80))
        [[ $(dsctl --help "${command[@]}") == "$output" ]]
        [[ $(dsctl help "${command[@]}") == "$output" ]]
        dsctl --help | grep -q "^  ${command[*]}  "
    done < <(commands)
    (($(commands | wc -l) >= 20))
}

@test "every example works" {
    local example examples

    cp -r "$CONF"/*.yaml "$CONF/quake.csv" "$CONF/plans" .
    dsctl simulate arm.yaml --duration 3s --set model.initial.x1=0.1 --out runs/decay >/dev/null
    start_daemon arm-hybrid.yaml
    mapfile -t examples < <(dsctl --help --json | jq -r '.commands[].examples[]')
    ((${#examples[@]} >= 20))

    for example in "${examples[@]}"; do
        echo "\$ $example"
        bash -o pipefail -c "$example"

        # The next example finds the daemon as a user would have it for that command.
        case $example in
        *estop) dsctl wait --settled && dsctl reset ;;
        *reset) dsctl start ;;
        *kick) dsctl wait 100ms ;;
        *load*) dsctl load arm-hybrid.yaml ;;
        *--next*) dsctl log stop ;;
        esac
    done
}

@test "a mistake is status 2, on standard error, with the way on" {
    run -2 --separate-stderr dsctl statsu
    [[ -z $output && $stderr == *"did you mean status?"*"dsctl --help"* ]]
    run -2 --separate-stderr dsctl simulat
    [[ $stderr == *"did you mean simulate?"* ]]
    run -2 --separate-stderr dsctl log start --decimate 2
    [[ $stderr == *"did you mean --decimation?"*"dsctl log start --help"* ]]

    run -2 dsctl
    run -2 dsctl help nonsense
    run -2 dsctl wait
    run -2 dsctl wait 1s --settled
    run -2 dsctl stream --count 1 --duration 1
    run -2 dsctl set kappa1 1 kappa1 2
    run -2 dsctl simulate "$CONF/arm.yaml"
}

@test "with --json every failure is one object on standard output" {
    local command shape='(.error | length > 0) and
        (.errors[0] | keys == ["file", "line", "message", "name", "text", "value"])'

    while read -ra command; do
        run -2 --separate-stderr dsctl "${command[@]}" --nonsense --json
        holds "$shape" <<<"$output"
        [[ -z $stderr ]]
    done < <(commands)

    run -2 dsctl --json $'st\xffrt'
    holds "$shape" <<<"$output"
    run -3 dsctl --json status
    holds "$shape" <<<"$output"
    run -1 dsctl --json load missing.yaml
    holds "$shape"' and (.error | contains("missing.yaml"))' <<<"$output"
}

@test "without a daemon the status is 3, and the message names the socket" {
    local line

    for line in status start stop estop reset kick list save stream check 'get a' 'set a 1' \
        'mark a' 'wait 1' 'log start' 'log stop' "load $CONF/arm.yaml" 'simulate --duration 1'; do
        # shellcheck disable=SC2086 # the line is several words
        run -3 --separate-stderr dsctl $line
        [[ -z $output && $stderr == *"$DYNSUB_SOCKET"* ]]
    done
}

@test "--socket wins over DYNSUB_SOCKET, before or after the command" {
    start_daemon "$CONF/arm.yaml" --socket "$PWD/other"

    run -3 dsctl status
    dsctl --socket other status
    dsctl status --socket=other
    dsctl --socket other check
}

@test "a daemon that is silent, hangs up or talks nonsense is status 3" {
    run -3 with_server pass dsctl estop
    [[ $output == *"did not answer"*"may still take effect"* ]]
    run -3 with_server 'client.close()' dsctl wait 1h
    [[ $output == *"lost the daemon"* ]]
    run -3 with_server 'client.sendall(b"hello\n")' dsctl status
    [[ $output == *"is not dynsubd"* ]]
}

@test "lost rows are reported beside the stream, and a missing number is nan" {
    local serve='
import json
for message in ({"id": 1, "result": {"signals": [{"name": "a.b"}]}},
                {"method": "rows", "params": {"rows": [[0, 0.0, 0, 0.1]], "dropped": 0}},
                {"method": "rows", "params": {"rows": [[8, 0.008, 128, None]], "dropped": 7}},
                {"method": "rows", "params": {"rows": [], "dropped": 7}},
                {"method": "stream.end", "params": {"reason": "count"}}):
    client.sendall(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")'

    run -0 --separate-stderr with_server "$serve" dsctl stream
    [[ $output == $'tick,time,flags,a.b\n0,0,0,0.1\n8,0.008,128,nan' ]]
    [[ $stderr == *"lost 7 ticks"* && ${#stderr_lines[@]} == 1 ]]
}

@test "output that cannot be written is a failure" {
    run -1 bash -c 'dsctl --help >/dev/full'
    [[ $output == *"No space left"* ]]
}

@test "dsctl links only Jansson and the C library" {
    [[ -z $DS_SANITIZED ]] || skip "the sanitizers bring libraries of their own"

    readelf -d "$DS_BUILD/ctl/dsctl" | grep NEEDED >needed
    grep -q libjansson needed
    run -1 grep -vE '\[(libjansson|libc|libm)\.so|\[ld-' needed
}
