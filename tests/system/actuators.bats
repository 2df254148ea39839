#!/usr/bin/env bats
# Several actuators, and a hydraulic one, on the daemon.

load ../support/daemon

QUICK=(--set loop.fade_in=20ms --set loop.fade_out=20ms --set guard=refuse)

# A run that begins in mid-motion replays only if its snapshot holds every link.
replays_from_now() {
    dsctl wait --settled
    dsctl log start --name run
    dsctl wait --ticks 200
    dsctl log stop
    dsctl replay runs/*run* --json | holds '.identical and .rows >= 200'
}

@test "two actuators are guarded, itemised and replayed" {
    start_daemon "$CONF/two-actuators.yaml" "${QUICK[@]}"
    dsctl start --json | holds '.guard.verdict == "stable"'
    dsctl status --json | holds '[.delays[].actuator] |
        (.[0] | near(0.003 + 0.707 / 94.2478; 1e-6)) and (.[1] | near(0.002 + 0.707 / 125.664; 1e-6))'
    run -1 dsctl set transfer.links.upper.compensator.a1 -20ms
    [[ $output == *"the guard refuses"*"upper.compensator.a1"* ]]
    replays_from_now
}

@test "the benchmark is guarded, and replays with its notch" {
    start_daemon "$CONF/benchmark.yaml" "${QUICK[@]}"
    dsctl start --json | holds '.guard.verdict == "stable"'
    run -1 dsctl set added_delay 16ms
    [[ $output == *"the guard refuses"*"grows at 3.5"* ]]
    replays_from_now
}
