#!/usr/bin/env bats
# dsctl's socket commands against the daemon: what they send, print and exit with.
# shellcheck disable=SC2154 # bats sets stderr

load ../support/daemon

@test "status reads as a screen, and as JSON has the fixed members" {
    start_daemon "$CONF/arm.yaml"
    dsctl wait --ticks 10

    run -0 dsctl status
    [[ ${lines[0]} == 'state      idle' && $output == *"arm.yaml"*"1000 Hz"*"real time"* ]]
    [[ $output == *"wake-up    p50 "*"compute    p50 "*" late, "*"log        off"* ]]
    dsctl status --json | holds '.state == "idle" and .tick >= 10 and has("fault") and
        (.timing | has("late_ticks") and (.wakeup_ns, .compute_ns | has("p999") and .max >= .p50))
        and (.log | has("path") and has("rows") and has("dropped"))'

    dsctl estop
    run -0 dsctl status
    [[ $output == *"fault      $(dsctl status --json | jq -r .fault.reason) (at tick "*reset* ]]
}

@test "status shows histograms that count every tick" {
    start_daemon "$CONF/arm.yaml"
    dsctl wait --tick 100

    dsctl status --histograms >screen
    dsctl status --json | holds ".tick * 2 + 2 >= $(awk '/^up to/ { n += $5 } END { print n }' screen)"
    (($(awk '/^up to/ { n += $5 } END { print n }' screen) >= 198))
}

@test "set takes a value in every spelling, and get gives it back bare, in SI" {
    start_daemon "$CONF/arm.yaml"

    run -0 dsctl set kappa1 -0.4
    [[ $output == 'feedback.kappa1 = -0.4 (was 0)' && $(dsctl get kappa1) == -0.4 ]]
    dsctl set delay 4 ms
    [[ $(dsctl get delay) == 0.004 ]]
    dsctl set delay "5 ms" kappa1=0.30000000000000004
    [[ $(dsctl get feedback.delay) == 0.005 && $(dsctl get kappa1) == 0.30000000000000004 ]]
    dsctl set kappa1 null
    [[ $(dsctl get kappa1) == 0 && $(dsctl get daq.backend) == sim && $(dsctl get model.x1) == 0 ]]

    dsctl set --json kappa2 0.25 | holds '.tick > 0 and .warnings == [] and
        .changes == [{name: "feedback.kappa2", old: 0, value: 0.25, unit: ""}]'
    dsctl get --json delay | holds '.value == 0.005 and .unit == "s"'
}

@test "a refused set is status 1 and prints each cause once" {
    start_daemon "$CONF/arm.yaml"

    run -1 --separate-stderr dsctl set kapa1 0.4
    [[ -z $output && $stderr == *"did you mean"*kappa1* && $(grep -c 'did you mean' <<<"$stderr") == 1 ]]
    run -1 dsctl set kappa1 0.4 delay 4 kg kappa2 much
    [[ $output == *"4 kg"*"wrong dimension"* && $output == *much* ]]
    run -1 dsctl set --json kappa1 0.4 delay 4 kg kappa2 much
    holds '[.errors[].value] | sort == ["4 kg", "much"]' <<<"$output"
    [[ $(dsctl get kappa1) == 0 ]]
}

@test "list narrows by a part of a name or by wildcards" {
    start_daemon "$CONF/arm.yaml"

    dsctl list | grep -Eq '^loop\.rate +1000 Hz$'
    dsctl list kappa1 | grep -Eq '^feedback\.kappa1 +0 +live$'
    dsctl list loop.rate --verbose | grep -q 'Allowed: .*100 to 50000 Hz'
    dsctl list --json 'kappa?' | holds '[.parameters[].short] | sort == ["kappa1", "kappa2"]'
    dsctl list --json --signals 'model.x?' |
        holds '.parameters == [] and [.signals[].name] == ["model.x1", "model.x2"]'

    [[ -z $(dsctl list | cut -d' ' -f1 | cut -d. -f1 | uniq | sort | uniq -d) ]]

    run -1 dsctl list loop.rat3
    [[ $output == *"did you mean loop.rate?"* ]]
    run -1 dsctl list 'model.x?'
    [[ $output == *"add --signals"* ]]
}

@test "start and stop return when the next command can follow" {
    start_daemon "$CONF/arm-hybrid.yaml"

    dsctl start --json | holds '.state == "running" and .settled_tick > .tick and .fault == null'
    dsctl kick -2 N --width 20ms --json | holds '.amplitude == -2 and .width == 0.02'
    run -0 dsctl stop
    [[ $output == 'idle at tick '* ]]
    dsctl load "$CONF/arm-hybrid.yaml"

    dsctl start --no-wait --json | holds '.state == "running" and .settled_tick == null'
    dsctl stop --no-wait --json | holds '.settled_tick == null and .holding == false'
}

@test "a fault while start waits is status 1, with the reason" {
    start_daemon "$CONF/arm-hybrid.yaml" --set loop.fade_in=60s

    dsctl start >started 2>&1 3>&- &
    local job=$! status=0
    dsctl wait --state running
    dsctl estop
    wait "$job" || status=$?

    ((status == 1))
    grep -qF "$(dsctl status --json | jq -r .fault.reason)" started
}

@test "stop says when a PID still holds an output" {
    cat >joint.yaml <<'YAML'
inputs: {x: {unit: m}}
post:
  hold: {type: pid, source: inputs.x, unit: N, kp: 10 N/m, limit: 5 N}
outputs:
  force: {unit: N, source: post.hold, limit: 10 N, safe: {value: 0 N}}
rig:
  actuator: {command: force, port: y}
  specimen: {type: oscillator, M: 1 kg, C: 5 N s/m, K: 100 N/m}
  sensors: {x: specimen.y}
YAML
    start_daemon joint.yaml

    dsctl start
    run -0 dsctl stop
    [[ $output == *"PID"*"--release"* ]]
    dsctl status | grep -q '^holding'
    run -0 dsctl stop --release
    [[ $output != *PID* ]]
}

@test "wait counts the rig's time, and fails only if a fault denies its state" {
    local tick
    start_daemon "$CONF/arm.yaml"

    tick=$(dsctl wait --ticks 1 --json | jq .tick)
    dsctl wait 50 ms --json | holds ".tick >= $tick + 50"
    dsctl wait --duration 30ms --json | holds ".tick >= $tick + 80"
    run -2 dsctl wait 1ms --duration 2ms
    dsctl wait --tick $((tick + 120)) --json | holds ".tick >= $tick + 120"
    run -0 dsctl wait --state idle
    [[ -z $output ]]

    dsctl estop
    run -0 dsctl wait --state fault
    [[ $output == 'fault at tick '* ]]
    run -0 --separate-stderr dsctl wait --settled
    [[ $stderr == *warning*fault* ]]
    run -1 dsctl wait --state running --json
    holds '.state == "fault" and .fault.reason == "estop" and (.error | contains("estop"))' <<<"$output"
    [[ $(dsctl reset) == 'idle at tick '* ]]
}

@test "log and mark say where things went" {
    local path
    start_daemon "$CONF/arm.yaml"

    run -0 --separate-stderr dsctl mark early
    [[ $stderr == *"no run is open"* ]]

    run -0 dsctl log start --name first --signals model.x1 --signals model.x2 --decimation 2
    path=${output##* to }
    [[ $output == 'recording 2 signals every 2 ticks'* && $path == *first* ]]
    dsctl mark -- --odd '"text"' 4 ms
    dsctl status | grep -qF "recording $path"
    dsctl log start --next --signals 'model.x?' --json |
        holds '[.signals[].name] == ["model.x1", "model.x2"]'
    run -0 dsctl log stop
    [[ $output == 'recorded '*' in /'* ]]

    jq -s . "$path/events.jsonl" | holds 'any(.text == "--odd \"text\" 4 ms")'
    run -1 dsctl log stop
}

@test "stream prints CSV with the very numbers that a run holds" {
    start_daemon "$CONF/arm.yaml" --set model.initial.x1=0.1
    dsctl log start
    dsctl start
    dsctl stream model.x2 --signals model.x1 --count 50 >rows.csv

    [[ $(head -1 rows.csv) == tick,time,flags,model.x2,model.x1 ]]
    "$PYTHON" - "$(dsctl log stop --json | jq -r .path)" <<'PYTHON'
import sys
import numpy

run = numpy.load(sys.argv[1] + "/samples.npy")
rows = numpy.loadtxt("rows.csv", delimiter=",", skiprows=1)
same = run[numpy.isin(run["tick"], rows[:, 0])]
assert len(same) == len(rows) == 50 and rows[:, 4].all()
for column, name in enumerate(["tick", "time", "flags", "model.x2", "model.x1"]):
    assert (same[name] == rows[:, column]).all(), name
PYTHON
}

@test "stream as JSON is an object a line" {
    start_daemon "$CONF/arm.yaml"

    run -0 dsctl stream --json model.x1 --duration 40ms --decimation 4
    ((${#lines[@]} == 10))
    jq -s . <<<"$output" |
        holds '(.[0] | keys) == ["flags", "model.x1", "tick", "time"] and .[1].tick == .[0].tick + 4'
    run -1 dsctl stream model.x3
    [[ $output == *"did you mean"* ]]
}

@test "stream ends quietly on a closed pipe and on Ctrl-C, after a whole row" {
    start_daemon "$CONF/arm.yaml"

    run -0 --separate-stderr bash -o pipefail -c 'dsctl stream | head -3'
    [[ ${#lines[@]} == 3 && -z $stderr ]]

    "$PYTHON" - <<'PYTHON'
import signal, subprocess

signal.signal(signal.SIGINT, signal.default_int_handler)
stream = subprocess.Popen(["dsctl", "stream"], bufsize=0, stdout=-1, stderr=-1)
text = stream.stdout.readline() + stream.stdout.readline()
stream.send_signal(signal.SIGINT)
rest, errors = stream.communicate()
text += rest
assert stream.returncode == -signal.SIGINT and errors == b"" and text.endswith(b"\n")
assert len({line.count(b",") for line in text.splitlines()}) == 1
PYTHON
}

@test "stream fails when its test is replaced, and when the daemon ends" {
    local job status=0
    start_daemon "$CONF/arm.yaml"
    mkfifo rows

    dsctl stream >rows 2>errors 3>&- &
    job=$!
    { read -r && dsctl load "$CONF/arm-control.yaml" && cat >/dev/null; } <rows
    wait "$job" || status=$?
    ((status == 1))
    grep -q replaced errors

    dsctl stream inputs.x1 >rows 2>errors 3>&- &
    job=$! status=0
    { read -r && stop_daemon && cat >/dev/null; } <rows
    wait "$job" || status=$?
    ((status == 1))
    grep -q 'shut down' errors
}

@test "load takes a file from Windows, a pipe and --set" {
    start_daemon "$CONF/arm-hybrid.yaml"

    sed 's/$/\r/' "$CONF/arm.yaml" | iconv -t UTF-16 >windows.yaml
    dsctl load windows.yaml --set model.chi=0.07 --set delay=30 ms
    [[ $(dsctl get model.chi) == 0.07 && $(dsctl get delay) == 0.03 ]]
    dsctl load - <"$CONF/arm.yaml"
    [[ $(dsctl get model.chi) == 0.05 ]]
}

@test "load prints every error with its file and line" {
    local chi rate
    start_daemon "$CONF/arm.yaml"
    sed -E 's/chi: [0-9.]+/chi: soft/; s/rate: 1 kHz/rate: 1 kg/' "$CONF/arm.yaml" >bad.yaml
    chi=$(grep -n 'chi: soft' bad.yaml | cut -d: -f1)
    rate=$(grep -n 'rate: 1 kg' bad.yaml | cut -d: -f1)

    run -1 --separate-stderr dsctl load bad.yaml
    grep -q "^bad.yaml:$chi: model.chi = soft" <<<"$stderr"
    grep -q "^bad.yaml:$rate: loop.rate = 1 kg" <<<"$stderr"
    run -1 dsctl load bad.yaml --json
    holds "[.errors[].line] == [$rate, $chi]" <<<"$output"
}

@test "save writes what load takes, and replaces a file only with --force" {
    start_daemon "$CONF/arm.yaml"
    dsctl set kappa1 0.25

    dsctl save mine.yaml
    dsctl save | cmp - mine.yaml
    [[ $(dsctl save --out same.yaml) == 'saved same.yaml' ]]
    cmp same.yaml mine.yaml
    run -2 dsctl save one.yaml --out other.yaml
    dsctl set kappa1 0.5
    run -1 dsctl save mine.yaml
    [[ $output == *--force* ]]
    dsctl load mine.yaml
    [[ $(dsctl get kappa1) == 0.25 ]]

    chmod 600 mine.yaml
    ln -s mine.yaml link.yaml
    dsctl set kappa1 0.75
    dsctl save link.yaml --force --json | holds '.path == "link.yaml"'
    [[ -L link.yaml && $(stat -c %a mine.yaml) == 600 ]]
    dsctl save | cmp - mine.yaml

    mkfifo pipe
    run -1 dsctl save pipe --force
    [[ -p pipe ]]
    run -1 dsctl save no/such/folder.yaml
}
