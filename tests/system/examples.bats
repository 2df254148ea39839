#!/usr/bin/env bats
# The example scripts, against the real daemon and its runs.
# shellcheck disable=SC2154 # bats sets stderr

load ../support/daemon

SCRIPTS=$DS_SOURCE/examples/scripts

start_rig() {
    start_daemon "$CONF/pendulum.yaml" --set loop.fade_in=20ms --set loop.fade_out=20ms \
        --set guard=off --set log.buffer=60s --set log.after_fault=0s
}

kicks() {
    "$PYTHON" "$SCRIPTS/kicks.py" "$@"
}

# A lapsed lease ends after the stop and the settings. The run closes on a thread of its own.
await_lease_end() {
    until dsctl status --json | jq -e '.lease == null and (.log.active | not)' >/dev/null; do
        dsctl wait 50ms >/dev/null 2>&1 || true
    done
}

@test "kicks.py prints the peaks that its run holds, and leaves the rig as it was" {
    start_rig
    kicks model.y excitation.kick.amplitude 1N 3N --duration 0.2 >printed

    dsctl status --json | holds '.state == "idle" and .lease == null and (.log.active | not)'
    [[ $(dsctl get excitation.kick.amplitude) == 2 ]]
    "$PYTHON" - <<'PYTHON'
import run_folder

_, *lines, last = open("printed").read().splitlines()
samples, _, events = run_folder.load(last.removeprefix("recorded "))
kicks = [event for event in events if event["event"] == "kick"]
assert [kick["amplitude"] for kick in kicks] == [1, 3] and len(lines) == 2
for line, kick in zip(lines, kicks):
    sizes = abs(samples["model.y"][samples["tick"] >= kick["tick"]][:200])
    assert line.split("\t")[1:] == [f"{sizes.max():.6g}", f"{sizes[150:].max():.6g}"], line
PYTHON
}

@test "after Ctrl-C or a kill the test is stopped, its run closed and its settings back" {
    local signal script

    start_rig
    for signal in INT KILL; do
        # A shell's background job would ignore Ctrl-C.
        env --default-signal=INT "$PYTHON" "$SCRIPTS/kicks.py" model.y excitation.kick.amplitude 1N \
            --duration 600 >/dev/null 2>"$signal" 3>&- &
        script=$!
        until [[ $(dsctl get excitation.kick.amplitude) == 1 ]]; do
            kill -0 "$script"
            dsctl wait 50ms
        done
        kill "-$signal" "$script"
        wait "$script" && false

        await_lease_end
        dsctl status --json | holds '.state == "idle"'
        [[ $(dsctl get excitation.kick.amplitude) == 2 ]]
    done
    [[ $(<INT) == "kicks.py: interrupted"* ]]
}

@test "kicks.py tells of a refusal, a fault and a missing daemon in a line" {
    run -1 kicks model.y kappa1 0
    [[ $output == "kicks.py: no daemon at $DYNSUB_SOCKET"* ]]

    start_rig
    run -1 kicks modle.y excitation.kick.amplitude 1N
    [[ $output == "kicks.py: "*"did you mean model.y?" ]]
    await_lease_end
    run -1 kicks model.y excitation.kick.amplitude 500N
    [[ ${lines[-1]} == "kicks.py: fault: trips."* ]]
    run -1 kicks model.y excitation.kick.amplitude 1N
    [[ $output == *"must be idle, but its state is fault" ]]
}

@test "Python and Octave sum a run up alike, and as the simulation did" {
    dsctl simulate "$CONF/pendulum.yaml" --duration 300ms --set model.initial.y=2mm --out 'a run' \
        --json >simulated.json
    printf '{"tick": 100, "eve' >>'a run/events.jsonl'

    "$PYTHON" "$SCRIPTS/summarise_run.py" 'a run' >python
    octave-cli --no-init-file --no-history --path "$SCRIPTS" --eval "summarise_run('a run')" >octave
    diff python octave

    read -r _ min max rms unit < <(grep '^model.y ' python)
    [[ $unit == m && $(head -n 1 python) == "301 rows, 301 of them"* ]]
    holds ".signals[\"model.y\"] | (.min | near($min; 1e-8)) and (.max | near($max; 1e-8)) and
           (.rms | near($rms; 1e-8))" <simulated.json
}
