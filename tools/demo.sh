#!/usr/bin/env bash
# demo.sh BUILD_DIR: tells the hybrid arm's story on the simulated rig, checks each step of it, and
# leaves a run and its plot under runs/ in the present folder.
set -euo pipefail

build=$(cd "${1:?usage: demo.sh BUILD_DIR}" && pwd)
file=$(cd "$(dirname "$0")/.." && pwd)/conf/arm-hybrid.yaml
python=$(make --no-print-directory -s -C "$build" print-python | tail -n 1)
scratch=$(mktemp -d)
daemon=
export PATH=$build/ctl:$build/daemon:$PATH DYNSUB_SOCKET=$scratch/socket
unset NOTIFY_SOCKET

end_daemon() {
    [[ -n $daemon ]] || return 0
    kill "$daemon" 2>/dev/null || true
    wait "$daemon" || cat "$scratch/log" >&2
    daemon=
}

trap 'end_daemon; rm -rf "$scratch"' EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP

say() {
    printf '\n%s\n' "$1"
}

fail() {
    echo "The demo went wrong: $1" >&2
    exit 1
}

# Prints a command as one would type it.
typed() {
    local word line='  $'

    for word; do
        if [[ $word =~ ^[[:alnum:]_./,=-]+$ ]]; then line+=" $word"; else line+=" ${word@Q}"; fi
    done
    echo "$line"
}

show() {
    typed "$@"
    "$@" 2>&1 | sed 's/^/    /'
}

# status EXPRESSION: its value in Python, where s is the daemon's status.
status() {
    dsctl status --json | "$python" -c "import json, sys; s = json.load(sys.stdin); print($1)"
}

# peak TIME: the greatest |model.y| over that much of the test, in micrometres.
peak() {
    dsctl stream model.y --duration "$1" |
        LC_ALL=C awk -F , 'NR > 1 { y = $4 < 0 ? -$4 : $4; if (y > max) max = y }
                           END { printf "%d\n", max * 1e6 }'
}

millimetres() {
    printf '%d.%02d mm' $(($1 / 1000)) $(($1 % 1000 / 10))
}

# dies_away TIME: the swing from a kick falls below a third within that time.
dies_away() {
    local first last

    first=$(peak 1s)
    show dsctl wait "$1"
    last=$(peak 1s)
    [[ $(status 's["state"]') == running ]] || fail "the test ended: $(status 's["fault"]')"
    ((3 * last < first)) || fail "the swing went from $first um only to $last um"
    echo "  The swing fell from $(millimetres "$first") to $(millimetres "$last")."
}

start_daemon() {
    typed dynsubd --config "$(realpath --relative-base=. "$file")"
    mkfifo "$scratch/ready"
    dynsubd --config "$file" >"$scratch/ready" 2>"$scratch/log" &
    daemon=$!
    read -r <"$scratch/ready" || fail "the daemon did not start"
    [[ $(status 's["realtime"]["fifo"]') == True ]] ||
        echo "  It has no real-time rights here. The simulated rig needs none."
}

mkdir -p runs

say "A two-mass arm as a hybrid test: mass 1 is numerical, and mass 2 is on a simulated rig."
start_daemon
show dsctl log start
run=$(realpath --relative-base=. "$(status 's["log"]["path"]')")

say "Feed back the acceleration of mass 1, 4 ms late. At this gain the arm at rest is stable."
show dsctl set kappa1 0.4
show dsctl start

say "1. A small kick dies away."
show dsctl kick 20N
dies_away 8s

say "2. A large kick escapes: the arm is stable only near rest."
show dsctl kick 90N
typed dsctl wait --state fault
timeout --foreground 20 dsctl wait --state fault >/dev/null || fail "the large kick did not escape"
dsctl wait --settled >/dev/null 2>&1
reason=$(status 's["fault"]["reason"]')
[[ $reason == trips.swing* ]] || fail "the fault was another: $reason"
[[ $(dsctl get outputs.drive) == 0 ]] || fail "the actuator is not at its safe value"
echo "    $reason"
echo "  The limit tripped, and the actuator has gone gently back to 0 mm."
dsctl wait 3s >/dev/null 2>&1

say "3. With a cubic term in the feedback, the arm recovers from the same kick."
show dsctl set kappa_nl1 -0.005
show dsctl reset
show dsctl start
show dsctl kick 90N
dies_away 18s

say "End the test, and draw it."
show dsctl log stop
show dsctl stop
end_daemon
show dsctl plot "$run" --out "$run.png" --signals model.y,excitation.kick,feedback.out \
    --title 'A small kick dies away, a large one escapes, and a cubic gain recovers it'

cat <<TEXT

The plot is $run.png, and the run is $run. To open it in NumPy:

  import numpy
  samples = numpy.load("$run/samples.npy")
  samples["time"], samples["model.y"]
TEXT
