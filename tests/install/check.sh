#!/usr/bin/env bash
# check.sh BINDIR SBINDIR DATADIR: an installed dynsub runs, records and plots a shipped test.
# It works in an empty folder with a daemon of its own, and needs nothing of the source tree.
set -euo pipefail

dsctl=$1/dsctl
dynsubd=$2/dynsubd
data=$3
work=$(mktemp -d)
daemon=

finish() {
    [[ -z $daemon ]] || kill "$daemon"
    wait
    rm -rf "$work"
}

trap finish EXIT
trap 'echo "the installed dynsub failed at line $LINENO: $BASH_COMMAND"; cat daemon.log' ERR
cd "$work"
export DYNSUB_SOCKET=$work/socket
unset NOTIFY_SOCKET WATCHDOG_USEC

mkfifo ready
timeout 300 "$dynsubd" --config "$data/dynsub/arm-hybrid.yaml" --set log.directory=runs \
    --set loop.fade_in=50ms --set loop.fade_out=50ms >ready 2>daemon.log &
daemon=$!
read -r line <ready
[[ $line == ready* ]]

{
    "$dsctl" log start --name first
    "$dsctl" start
    "$dsctl" wait --settled
    "$dsctl" kick 20N
    "$dsctl" wait 300ms
    "$dsctl" stop
    "$dsctl" wait --settled
    "$dsctl" log stop --json >stopped.json
    "$dsctl" plot runs/first --out first.png
    "$dsctl" panel --port 0 --duration 0
} >>daemon.log 2>&1

jq -e '.rows > 400 and .dropped == 0' stopped.json >/dev/null
grep -q '"kick"' runs/first/events.jsonl
[[ $(head -c 6 runs/first/samples.npy | tail -c 5) == NUMPY ]]
[[ $(head -c 4 first.png | tail -c 3) == PNG ]]

# The example plug-in: as installed, as init writes it, and built again where there is a compiler.
{
    "$dsctl" init plugin
    "$dsctl" simulate plugin.yaml --duration 100ms
    "$dsctl" check plugin.yaml --set model.plugin=duffing
    pc=$(find "$1"/../lib* -maxdepth 3 -name dynsub.pc -print -quit || true)
    [[ -s $pc && -s $data/dynsub/examples/duffing.c ]]
    if command -v cc && command -v pkg-config; then
        read -ra flags < <(PKG_CONFIG_PATH=${pc%/*} pkg-config --cflags dynsub)
        cc -shared -fPIC "${flags[@]}" duffing.c -o duffing.so
        "$dsctl" simulate plugin.yaml --duration 100ms
    fi
} >>daemon.log 2>&1

for page in man1/dsctl.1 man1/dynsubctl.1 man5/dynsub.yaml.5 man8/dynsubd.8; do
    [[ -s $data/man/$page || -s $data/man/$page.gz ]]
done
[[ -s $data/bash-completion/completions/dsctl && -x $1/dynsubctl ]]
echo "The dynsub in $1 runs, records and plots."
