#!/usr/bin/env bats
# Records as excitation, and how a test's files travel: to the daemon, into runs, and back.

load ../support/daemon
load ../support/converse

# record_test KEYS: lab/test.yaml, whose only signal is a record with these keys.
record_test() {
    mkdir -p lab
    printf '%s\n' 'format: 1' 'loop: {rate: 1 kHz, fade_in: 50 ms, fade_out: 10 ms}' \
        'daq: {backend: sim}' "excitation: {ground: {type: record, $1}}" >lab/test.yaml
    printf '%s\n' 0 1 -2 0.5 0 >lab/bare.txt
    printf '%s\n' 'PEER NGA STRONG MOTION DATABASE RECORD' 'A MADE-UP RECORD' \
        'ACCELERATION TIME SERIES IN UNITS OF G' 'NPTS=    4, DT=   .0200 SEC' \
        '  .0000000E+00   .2000000E+00  -.1000000E+00   .0000000E+00' >own.AT2
}

bare_test() {
    record_test 'file: bare.txt, step: 10 ms, unit: cm/s2'
}

# signal_holds RUN CLAIM...: with the record as `a`, and the time from its first row as `t`.
signal_holds() {
    "$PYTHON" -c 'import sys
import numpy as np
s = np.load(sys.argv[1] + "/samples.npy")
a, t = s["excitation.ground"], s["time"] - s["time"][0]
for claim in sys.argv[2:]:
    assert np.all(eval(claim)), claim' "$@"
}

@test "a record plays in SI, with straight lines between its samples" {
    bare_test
    dsctl simulate lab/test.yaml --duration 0.1 --out run --set excitation.ground.scale=3 \
        --set excitation.ground.start=20ms
    signal_holds run \
        'abs(a - 0.03 * np.interp(t, np.arange(2, 7) / 100, [0, 1, -2, 0.5, 0])) < 1e-14'
}

@test "a step or a unit that the file lacks is asked for, and a contrary one refused" {
    record_test 'file: bare.txt'
    run -1 dsctl check lab/test.yaml
    [[ $output == *"excitation.ground.step: missing"* && $output == *"ground.unit: missing"* ]]

    record_test 'file: ../own.AT2, unit: m/s2, step: 10 ms'
    run -1 dsctl check lab/test.yaml
    [[ $output == *"the file states g;"* && $output == *"the file states 0.02 s;"* ]]
}

@test "another file, from the present folder, brings its own step and unit" {
    bare_test
    dsctl simulate lab/test.yaml --duration 0.1 --set excitation.ground.file=own.AT2 --json |
        holds '.signals["excitation.ground"].max | near(0.2 * 9.80665; 1e-12)'
    run -1 dsctl check lab/test.yaml --set excitation.ground.file=own.AT2 \
        --set excitation.ground.unit=m/s2
}

@test "another file that states no step or unit gets the test's, with a warning" {
    bare_test
    dsctl check lab/test.yaml --json | holds '.warnings == []'
    dsctl check lab/test.yaml --set excitation.ground.file=own.AT2 --json | holds '.warnings == []'
    dsctl simulate lab/test.yaml --duration 0.1 --set excitation.ground.file=lab/bare.txt --json |
        holds '.warnings | (.[0] | test("no step.*10 ms")) and (.[1] | test("no unit.*cm/s2"))'

    start_daemon lab/test.yaml
    run -0 dsctl load lab/test.yaml
    [[ $output != *"states no"* ]]
    run -0 dsctl load lab/test.yaml --set excitation.ground.file=lab/bare.txt \
        --set excitation.ground.step=20ms
    [[ $output == *"states no unit"* && $output != *"states no step"* ]]
}

@test "a record that is finer than the loop loses what would alias, and gets no lag" {
    record_test 'file: fine.txt, step: 0.1 ms, unit: m'
    "$PYTHON" -c 'import numpy as np
t = np.arange(3001) / 1e4
np.savetxt("lab/fine.txt", np.sin(2 * np.pi * 100 * t) + np.sin(2 * np.pi * 950 * t))'
    dsctl simulate lab/test.yaml --duration 1 --out run
    signal_holds run 'abs(a - np.sin(2 * np.pi * 100 * t))[20:280] < 1e-3'
}

@test "a record that ends away from zero returns there smoothly" {
    record_test 'file: bare.txt, step: 10 ms, unit: m'
    printf '%s\n' 0 0.5 1 >lab/bare.txt
    dsctl simulate lab/test.yaml --duration 0.6 --out run
    signal_holds run 'a[20] == 1' 'abs(np.diff(a[20:])) < 0.004' 'a[520:] == 0'
}

@test "a loaded record outlives its file, waits for the fade in, and stays in the run" {
    bare_test
    start_daemon "$CONF/arm.yaml"
    dsctl load lab/test.yaml --set excitation.ground.file=own.AT2
    rm -r lab own.AT2
    [ "$(dsctl get excitation.ground.file)" = own.AT2 ]
    dsctl set excitation.ground.scale 2

    dsctl log start --name whole
    dsctl start
    dsctl wait --ticks 150
    dsctl log stop
    dsctl fetch whole --out moved
    stop_daemon
    rm -r runs
    signal_holds moved 'abs(a.max() - 0.4 * 9.80665) < 1e-12' \
        'np.load("moved/'"$(jq -r '.data[0].name' moved/run.json)"'") == [0, 0.2, -0.1, 0]'
    dsctl replay moved --json | holds .identical

    mkdir again
    dsctl config moved --out again/test.yaml
    dsctl simulate again/test.yaml --duration 0.1 --json |
        holds '.signals["excitation.ground"].max | near(0.4 * 9.80665; 1e-12)'
}

@test "save, and a command without a file, get the daemon's numbers" {
    record_test 'file: long.txt, step: 1 ms, unit: m, column: 2'
    seq 60000 | awk '{print $1 % 3, $1 * ($1 % 2 ? -1 : 1), 5}' >lab/long.txt
    start_daemon "$CONF/arm.yaml"
    (cd lab && dsctl load - <test.yaml)
    rm -r lab

    mkdir saved
    dsctl save saved/test.yaml
    for test in "" saved/test.yaml; do
        dsctl simulate $test --duration 59.999 --json |
            holds '.signals["excitation.ground"].final | near(60000; 1e-6)'
    done
    dsctl load "$CONF/arm.yaml"
    dsctl load saved/test.yaml

    printf x | dd of="$(echo saved/long-*.npy)" bs=1 seek=200 conv=notrunc status=none
    run -1 dsctl check saved/test.yaml
    [[ $output == *"damaged, or was edited"* ]]
}

@test "the daemon opens no file that it is told of, and checks the copies that it is sent" {
    bare_test
    start_daemon lab/test.yaml
    run -1 dsctl set excitation.ground.file "$PWD/own.AT2"
    [[ $output == *"use 'dsctl load FILE --set NAME=PATH'"* ]]
    run -1 dsctl set excitation.ground.column 1

    talk <<'PY'
def refusal(method, **params):
    return str(daemon.refusal(method, **params))

name = "x-0123456789abcdef.npy"
text = open("lab/test.yaml").read()
assert "opens no file" in refusal("load", text=text, file=os.path.abspath("lab/test.yaml"))
assert "128 MiB" in refusal("data.put", name=name, size=2**27 + 1, data="")
assert "within the size" in refusal("data.put", name=name, size=2, data="AAAA")
assert daemon.call("data.put", name=name, size=3, data="AAAA") == {"received": 3}
assert "damaged" in refusal("load", text=text.replace("bare.txt", name))
PY
}

@test "a run is not opened with a file outside its folder" {
    bare_test
    dsctl simulate lab/test.yaml --duration 0.1 --out run
    jq --arg path "$PWD/lab/bare.txt" '.configuration.excitation.ground.file = $path' \
        run/run.json >edited
    mv edited run/run.json
    run -1 dsctl config run
    [[ $output == *"only the copies in its own folder"* ]]
}

@test "the daemon starts on a MATLAB file" {
    record_test 'file: two.mat, variable: b, step: 10 ms, unit: g'
    "$PYTHON" -c 'import scipy.io
scipy.io.savemat("lab/two.mat", {"a": [0.0, 1, 0], "b": [0.0, -3, 0]})'
    start_daemon lab/test.yaml
    dsctl simulate --duration 0.1 --json |
        holds '.signals["excitation.ground"].min | near(-3 * 9.80665; 1e-12)'
}

@test "typed matrices and those from files come back from the daemon and from a run" {
    printf '%s\n' 2e6,-1e6,0 -1e6,2e6,-1e6 0,-1e6,1e6 >K.csv
    sed 's/^  mass:.*/  mass: [[2000 kg, 0, 0], [0, 2000, 0], [0, 0, 2000]]/' \
        "$CONF/building.yaml" >frame.yaml
    cp "$CONF/quake.csv" .
    start_daemon "$CONF/arm.yaml"
    dsctl load frame.yaml --set model.stiffness=K.csv
    rm K.csv quake.csv frame.yaml

    dsctl save saved.yaml
    dsctl simulate --duration 0.1 --out run
    mkdir again
    dsctl config run --out again/test.yaml
    # A uniform frame of n storeys begins at 2 sqrt(k / m) sin(pi / (4 n + 2)).
    for test in "" saved.yaml again/test.yaml; do
        dsctl modes $test --set model.damping.ratio=0 --json |
            holds '.omega[0] | near(2 * (500 | sqrt) * (4 * (1 | atan) / 14 | sin); 1e-6)'
    done

    run -1 dsctl set model.mass '[[1, 2, 0], [0, 1, 0], [0, 0, 1]]'
    [[ $output == *"not symmetric: row 1, column 2 is 2"* ]]
}
