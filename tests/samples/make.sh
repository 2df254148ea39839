#!/usr/bin/env bash
# make.sh BUILD FOLDER: fills a release's folder with what that build makes of the folder's files.
# It needs tests/shims built, and the right to real time.
set -euo pipefail

build=$(realpath "$1")
folder=$(realpath "$2")
scratch=$(mktemp -d)
export PATH=$build/ctl:$build/daemon:$PATH DYNSUB_SOCKET=$scratch/socket

[[ ! -e $folder/runs ]] || {
    echo "$folder has its runs already, and samples are never made again" >&2
    exit 1
}
trap 'kill "$daemon" || true; wait; rm -rf "$scratch"' EXIT
cp "$folder"/files/* "$scratch"
cd "$scratch"

await() {
    until dsctl status --json 2>/dev/null | jq -e "$1" >/dev/null; do
        kill -0 "$daemon"
        sleep 0.02
    done
}

launch() {
    "$@" &
    daemon=$!
    await .state
}

# A run with every file and the events of the simulated rig, and the run of its trip.
launch dynsubd --config frame.yaml
dsctl log start --name whole --signals 'inputs.*,model.x*,outputs.*'
dsctl claim
dsctl tare force --duration 10ms
echo '{"jsonrpc": "2.0", "method": "lease", "params": {"label": "a script"}}' |
    socat - UNIX-CONNECT:socket
await '.lease == null'
dsctl start
dsctl wait 100ms
dsctl set excitation.kick.amplitude 40N
dsctl mark 'a "large" kick, κ = 0.4'
dsctl kick
dsctl wait --state fault
await '.log.flight.count == 1 and (.log.flight.active | not)'
mv runs/fault-* runs/flight
dsctl reset
dsctl start
dsctl stop
dsctl estop
dsctl release
kill "$daemon"
wait "$daemon"

# On a fake card, a run that loses rows and then the card, and whose daemon is killed.
head -c 12 /dev/zero >card
sed -i 's|/dev/comedi0|/proc/self/cwd/card|' bench.yaml
launch env LD_PRELOAD="$build/tests/shims/card.so $build/tests/shims/disk.so" \
    dynsubd --config shake.yaml --bench-dir .
dsctl log start --name cut-off --decimation 2
dsctl start
touch disk.hung
await '.log.dropped > 0'
rm disk.hung
dsctl wait 300ms
printf '\1' | dd of=card conv=notrunc status=none
dsctl wait --state fault
printf '\0' | dd of=card conv=notrunc status=none
dsctl reset
dsctl wait 700ms
kill -KILL "$daemon"
wait "$daemon" || true
launch dynsubd --config frame.yaml
until jq -e .cut_off runs/cut-off/run.json; do sleep 0.02; done

# A procedure that has tripped. Its result names its folder.
dsctl run plan.yaml frame.yaml --out tripped || true
sed -i "s|$scratch/||g" tripped/result.json
rm -f tripped/*.png

mkdir "$folder/runs"
cp -r runs/{whole,flight,cut-off} "$folder/runs"
cp -r tripped "$folder"
