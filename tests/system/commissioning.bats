#!/usr/bin/env bats
# dsctl doctor, channels, latency, read and jog. dsctl itself sees no card unless it is given one.
# shellcheck disable=SC2154 # bats sets stderr

load ../support/daemon
load ../support/shims
load ../support/cards

CPUS=sys/devices/system/cpu

# put FILE TEXT, in the made-up machine.
put() {
    mkdir -p "$(dirname "machine/$1")"
    printf '%b\n' "$2" >"machine/$1"
}

# Four CPUs as they come, in two cores.
make_machine() {
    put proc/sys/kernel/osrelease 6.1.0-9-amd64
    put proc/sys/kernel/version '#1 SMP PREEMPT_DYNAMIC Debian'
    put proc/sys/kernel/sched_rt_runtime_us 500000
    put proc/sys/kernel/sched_rt_period_us 1000000
    put proc/self/status 'Name:\tdsctl\nCapEff:\t0000000000000000'
    put proc/self/limits 'Max locked memory         8388608   8388608   bytes
Max realtime priority     0         0'
    put $CPUS/online 0-3
    put $CPUS/isolated ''
    put $CPUS/cpu3/topology/thread_siblings_list 1,3
    put $CPUS/cpu3/cpufreq/scaling_governor powersave
    put $CPUS/cpu3/cpuidle/state2/latency 133
    put $CPUS/cpu3/cpuidle/state2/disable 0
}

# finds CHECK LEVEL PATTERN [OPTION]...: in the message or the remedy.
finds() {
    { dsctl doctor --json --root machine "${@:4}" || true; } |
        holds "any(.findings[]; .check == \"$1\" and .level == \"$2\" and
                   (.message + \" / \" + .remedy | test(\"$3\"))) and
               all(.findings[]; (.level == \"ok\") == (.remedy == null))"
}

start_lab() {
    fit_shipped_bench
    start_daemon test.yaml --bench-dir .
}

@test "doctor gives a remedy for each flaw of a machine, and sees it mended" {
    make_machine
    finds daemon warning "systemctl start dynsub"
    finds kernel warning "6.1.0-9-amd64 is not PREEMPT_RT.*linux-image-rt"
    finds rights warning "lacks SCHED_FIFO and locked memory.*limits.d"
    finds throttling warning "50 %.*sched_rt_runtime_us"
    finds governor warning "CPU 3 has the governor powersave.*cpupower"
    finds sleep warning "133 us"
    finds isolation warning "isolcpus=1,3.*loop.cpu: 3"

    put proc/sys/kernel/version '#1 SMP PREEMPT_RT Debian'
    put proc/sys/kernel/sched_rt_runtime_us -1
    put proc/self/limits 'Max locked memory         65536     unlimited   bytes
Max realtime priority     0         90'
    put $CPUS/cpu3/cpufreq/scaling_governor performance
    put $CPUS/cpu3/cpuidle/state2/disable 1
    dsctl doctor --json --root machine |
        holds '["kernel", "rights", "throttling", "governor", "sleep"] -
               [.findings[] | select(.level == "ok").check] == []'

    put $CPUS/isolated 1,3
    finds isolation warning "CPU 3 is isolated, but the loop would by default take CPU 2"
    put proc/sys/kernel/sched_rt_runtime_us 0
    run -1 dsctl doctor --root machine
    [[ $output == *"problem  throttling"*"remedy: "*"found 1 problem" ]]
    run -1 dsctl doctor --root nowhere
}

@test "with a daemon, doctor goes by its rights, its CPU, its cards and its disk" {
    local cpu

    make_machine
    fit_shipped_bench
    touch full
    start_daemon test.yaml --bench-dir . --set log.directory=full/runs
    cpu=$(dsctl status --json | jq .realtime.cpu)

    finds rights ok "the daemon has SCHED_FIFO"
    finds card ok "pci-6221"
    finds calibration warning "comedi_soft_calibrate"
    finds bench ok "2 stop lines"
    finds disk problem "cannot make runs in $PWD/full/runs"
    put $CPUS/isolated "$cpu"
    put "$CPUS/cpu$cpu/topology/thread_siblings_list" "$cpu,2000,99"
    finds isolation warning "shares its core with CPU 99"
    put $CPUS/isolated "$cpu,98-99"
    finds isolation ok "CPU $cpu to itself"

    sed -e 's/channel: 2$/channel: 20/' -e '/^heartbeat/d' lab.yaml >wrong.yaml
    finds card problem "acceleration: there is no channel 20" --bench wrong
    finds bench warning "no heartbeat" --bench wrong
    poke ni unplugged 1
    finds card problem "cannot open $PWD/ni.*card is fitted"
}

@test "channels lists the card and the bench through the daemon, or without one" {
    local listed='.cards[0] | .board == "pci-6221" and
        (.subdevices | map([.index, .type, .channels, .bits])[:3] ==
            [[0, "analog in", 16, 16], [1, "analog out", 2, 16], [2, "digital", 8, 1]]) and
        (.subdevices[0].ranges | map(.max) == [10, 5, 1, 0.2]) and
        (.wires | map([.name, .role, .subdevice, .channel]) |
            contains([["drive", "output", 1, 0], ["button", "stop", 2, 1], ["brake", "brake", 2, 3]]))'

    fit_shipped_bench
    "${WITH_CARDS[@]}" dsctl channels --bench ./lab.yaml --json | holds "$listed"
    [[ ! -s journal ]]
    (($(peek ni directions) == 0))

    start_daemon test.yaml --bench-dir .
    dsctl start
    dsctl channels --json | holds "$listed"
    dsctl status --json | holds '.state == "running"'

    sed 's/limit: 25 mm/limit: 35 mm/' lab.yaml >wide.yaml
    run -1 dsctl channels --bench wide
    [[ $output == *"ranges      +-10 V, +-5 V"*"DOES NOT FIT: its limits need"* ]]
    run -1 "$PYTHON" -c 'from rpc import Client; Client().call("hardware", bench="./lab.yaml")'
    [[ $output == *"only by its bare name"* ]]
}

@test "latency names the highest rate that holds the worst case twice, and writes no output" {
    # shellcheck disable=SC2016 # jq's variable
    local sound='.worst_ns == .wakeup_ns.max + .compute_ns.max + .estimated_ns and
        .wakeup_ns.max >= .wakeup_ns.p50 and .estimated_ns > 0 and
        (.card | test("pci-6221")) and (.warnings | any(test("too short"))) and
        (.worst_ns as $worst | .safe_rate ==
            ([100, 200, 500, 1e3, 2e3, 5e3, 1e4, 2e4, 5e4 | select(2 * $worst * . <= 1e9)] | max)) and
        (.safe_rate == null or .margin >= 2)'

    fit_shipped_bench
    "${WITH_CARDS[@]}" dsctl latency test.yaml --bench-dir . --duration 100ms --json |
        holds "$sound"' and .source == "dsctl" and .ticks > 0 and .ticks <= 100'
    dsctl latency --duration 50ms --json | holds '.card == null and (.warnings | any(test("no card")))'

    start_daemon test.yaml --bench-dir .
    dsctl wait --ticks 200
    dsctl latency --duration 100ms --json >result
    holds "$sound"' and .source == "daemon" and .ticks >= 100' <result
    holds ".ticks <= $(dsctl status --json | jq .tick) - 200" <result
    run -1 dsctl latency test.yaml --bench-dir .
    [[ $output == *"a second loop"* ]]
    changes | holds 'all(.line == 4)'

    dsctl start
    dsctl wait --settled
    dsctl latency --duration 50ms --json | holds '.running and .estimated_ns == 0'
}

@test "read shows every input of the bench in its unit and in volts, also in a fault" {
    start_lab
    dsctl set inputs.position.zero=1mm kappa1=0.1
    dsctl save >before.yaml
    poke ni ao0 39321 # 2 V
    poke ni outside 0
    dsctl wait --state fault

    dsctl read --count 1 --every 10ms --json | holds '.inputs |
        map(.name) == ["force", "position", "acceleration", "angle"] and
        (.[0] | (.value | near(-100; 0.1)) and (.raw | near(-1; 0.001)) and .raw_unit == "V") and
        (.[1] | (.value | near(0.005; 1e-6)) and (.raw | near(2; 0.001)) and .unit == "m") and
        (.[3] | .raw == 0 and .raw_unit == "counts") and all(.saturated | not)'
    dsctl save | diff before.yaml -
    dsctl status --json | holds '.state == "fault"'

    poke ni ao0 65535
    run -0 dsctl read position --count 2 --every 10ms
    [[ ${lines[1]} == "position "*" 10.00000 V  at the end of its range" && ${#lines[@]} == 2 ]]
    run -1 dsctl read positon
    [[ $output == *"no input positon; it has force, position"* ]]
    changes | holds 'all(.line == 4)'
}

@test "read leaves a running test alone, and gives the test back when its reader has gone" {
    start_lab
    bash -o pipefail -c 'dsctl read --every 10ms | head -1'
    dsctl get model.M

    dsctl start
    dsctl read force --count 1 --every 10ms --json | holds '.inputs | map(.name) == ["force"]'
    run -1 dsctl read angle --count 1
    [[ $output == *"stop the test"* ]]
    run -1 dsctl jog drive 1mm
    [[ $output == *"a test is running"* ]]
    dsctl status --json | holds '.state == "running"'
}

@test "jog moves one output no faster than its safe slew, and shows a sensor's wrong sign" {
    fit_shipped_bench
    sed -i -e '0,/scale: 3 mm/s//scale: -3 mm/' \
        -e 's/^outputs:/&\n  other: {channel: 1, range: 10 V, unit: V, limit: 5 V, safe: {value: 1 V}}/' \
        lab.yaml
    start_daemon "$CONF/arm.yaml" --bench-dir . --set loop.max_late=1000000

    run -1 dsctl jog drive 1mm --bench lab
    [[ $output == *"--sensor"* ]]
    run -1 dsctl jog drive -26mm --bench lab --sensor position
    [[ $output == *"outside the limits of drive"* ]]
    run -1 dsctl jog drive 1N --bench lab --sensor position
    [[ ! -s journal ]]

    # 1.5 mm is 0.5 V, to which the force answers with -0.25 V, or -25 N.
    dsctl jog drive 1.5mm --bench lab --sensor position --duration 100ms --json | holds '
        (.inputs[0] | .moved and (.there - .before | near(-25; 0.1)) and (.after | near(0; 0.1)) and
            (.raw_change | near(-0.25; 0.001))) and
        (.inputs[1].gain | near(-1; 0.002)) and (.inputs[2].moved | not) and
        (.warnings | any(test("correct the sign")))'

    # A tick at 20 mm/s is 21.8 codes.
    changes | holds 'all(.ao != 1) and (map(select(.ao == 0).code) |
        (max | near(32767.5 * 1.05; 1)) and last == 32768 and
        ([.[1:], .[:-1]] | transpose | map(.[0] - .[1] | fabs) | max <= 23))'
    ((($(peek ni latch) & 9) == 0))
    dsctl status --json | holds '.state == "idle" and .backend == "sim"'
    dsctl get model.chi
}

@test "jog keeps the test's trips, and does not enable a second actuator that stands astray" {
    fit_shipped_bench
    sed -i 's/^outputs:/&\n  fan: {channel: 1, range: 10 V, unit: V, min: 0.5 V, max: 5 V, safe: hold}/' lab.yaml
    sed -i 's/^trips:/&\n  load: {signal: inputs.force, max_abs: 10 N}/' test.yaml
    poke ni ao1 36044 # 1 V
    start_daemon test.yaml --bench-dir . --set inputs.position.zero=2mm

    run -1 dsctl jog fan 2V --duration 100ms
    [[ $output == *"the actuator of drive stands 0.00"*"--force"* ]]
    dsctl set inputs.position.zero=0
    dsctl jog fan 2V --duration 100ms --json | holds '.rest | near(1; 0.001)'
    changes | holds 'all(.ao != 0) and (map(select(.ao == 1).code) | max == 39321 and last == 36044)'

    run -1 dsctl jog drive 2mm --duration 100ms
    [[ $output == *"fault: "*load* ]]
    (($(peek ni ao0) == 32768))
    dsctl get model.M
}

@test "an interrupted jog goes back at the safe slew" {
    local jog

    start_lab
    dsctl jog drive 24mm --duration 100ms 3>&- &
    jog=$!
    until (($(peek ni ao0) > 33000)); do dsctl wait --ticks 20 || kill -0 $jog; done >/dev/null
    kill -TERM $jog
    wait $jog || (($? == 1))

    changes | holds 'map(select(.ao == 0).code) | last == 32768 and
        ([.[1:], .[:-1]] | transpose | map(.[0] - .[1] | fabs) | max <= 23)'
    ((($(peek ni latch) & 9) == 0))
    dsctl get model.M
}

@test "on a simulated rig a jog finds the static stiffness" {
    cat >spring.yaml <<'YAML'
inputs: {force: {unit: N}, position: {unit: m}}
outputs: {drive: {unit: m, limit: 10 mm, safe: {value: 0, slew: 20 mm/s}}}
rig:
  actuator: {command: drive, delay: 2 ms}
  specimen: {type: oscillator, M: 1 kg, C: 80 N s/m, K: 2000 N/m}
  sensors: {force: actuator.force, position: actuator.position}
YAML
    dsctl jog drive -5 mm spring.yaml --json | holds '.rehearsal and .value == -0.005 and
        (.inputs[0].gain | near(2000; 1e-3)) and (.inputs[1].gain | near(1; 1e-9)) and .warnings == []'

    # With no spring, a force leaves the mass elsewhere.
    sed -i 's/K: 2000/K: 0/; /^outputs/c outputs: {drive: {unit: N, limit: 10 N, safe: {value: 0}}}' spring.yaml
    dsctl jog drive 1N spring.yaml --json | holds '.warnings | any(test("^position did not come back"))'
}
