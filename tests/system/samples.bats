#!/usr/bin/env bats
# What earlier releases stored opens whole in this one. See tests/samples/README.md.

load ../support/daemon

RUNS=(whole flight cut-off format-1)

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export DYNSUB_SOCKET=$BATS_TEST_TMPDIR/socket
    cp -r --no-preserve=mode "$DS_SOURCE"/tests/samples/0.1.0/* .
    cp -r --no-preserve=mode "$DS_SOURCE/tests/samples/format-1" runs
}

# The frame's matrices have modes at 10 and 20 rad/s. The specimen adds a gram to 2 kg.
has_the_frame() {
    dsctl modes "$1" --json | holds '(.omega[0] | near(10; 0.005)) and (.omega[1] | near(20; 0.005))'
}

@test "the tests, the bench and the plan read as they did" {
    has_the_frame files/frame.yaml
    dsctl simulate files/frame.yaml --duration 0.4 --json |
        holds '.signals["excitation.ground"] | (.min | near(-1; 1e-9)) and (.max | near(0.5; 1e-9))'
    dsctl check files/bench.yaml --json | holds '.kind == "bench" and .errors == []'
    dsctl check files/shake.yaml --bench-dir files --json | holds '.backend == "comedi"'
    dsctl run files/plan.yaml files/frame.yaml --dry-run --json | holds '.steps == 8'
}

@test "each run is listed, and fetched from a daemon byte for byte" {
    local name

    dsctl runs runs --json | holds '.runs | map({(.name): .}) | add |
        [.whole, .flight, .["cut-off"]] | map([.state, .rows, .flight, .backend, .fault[:11]]) ==
        [["complete", 157, false, "sim", "trips.drift"], ["complete", 25, true, "sim", "trips.drift"],
         ["cut_off", 148, false, "comedi", "reading /pr"]]'

    start_daemon files/frame.yaml
    for name in "${RUNS[@]}"; do
        dsctl fetch "$name" --out "fetched/$name"
        diff -r "fetched/$name" "runs/$name"
    done
    diff -r runs/cut-off "$DS_SOURCE/tests/samples/0.1.0/runs/cut-off"
}

@test "every export, and the stored load_run.m, has each number and event that NumPy finds" {
    local name format

    for name in "${RUNS[@]}"; do
        for format in csv h5 mat; do dsctl export "runs/$name" --out "$name.$format"; done
    done
    octave-cli --no-init-file --no-history --path runs/whole --eval "
        for name = strsplit('${RUNS[*]}')
            r = load_run(['runs/' name{1}]);
            dlmwrite([name{1} '.octave'], [struct2cell(r.signals){:}], 'precision', 17);
        end"

    "$PYTHON" - "${RUNS[@]}" <<'PYTHON'
import sys

import h5py
import numpy as np
import scipy.io

import run_folder

for name in sys.argv[1:]:
    samples, run, events = run_folder.load(f"runs/{name}")
    table = np.loadtxt(f"{name}.csv", delimiter=",", skiprows=1)
    octave = np.loadtxt(f"{name}.octave", delimiter=",")
    hdf5, matlab = h5py.File(f"{name}.h5"), scipy.io.loadmat(f"{name}.mat")

    for column, signal in enumerate(run["signals"], -len(run["signals"])):
        key = signal["name"]
        for found in (table[:, column], octave[:, column], hdf5[key][:],
                      matlab[key.replace(".", "_")].ravel()):
            assert np.array_equal(found, samples[key]), (name, key)
    assert sorted(hdf5["events"]["tick"]) == sorted(event["tick"] for event in events), name
    assert matlab["events"].size == len(events), name
PYTHON
}

@test "a run gives its settings back, with its matrices and its bench" {
    local name

    for name in whole flight; do
        mkdir "$name"
        dsctl config "runs/$name" --at-end --out "$name/test.yaml" --json |
            holds '.changes[-1] | [.name, .old, .value] == ["excitation.kick.amplitude", 1, 40]'
        has_the_frame "$name/test.yaml"
    done

    dsctl config runs/cut-off --out shake.yaml --save-bench bench.yaml
    sed 's|/dev/comedi0|/proc/self/cwd/card|' files/bench.yaml | diff - bench.yaml
    dsctl check shake.yaml --bench-dir . --json | holds '.backend == "comedi" and .rate == 200'

    dsctl config runs/format-1 --at-end --out arm.yaml --json |
        holds '.changes | map([.name, .value]) == [["feedback.kappa1", 0.4]]'
    dsctl check arm.yaml
}

@test "the runs are reported, compared, drawn and analysed" {
    # The frame's actuator is a pure delay of 10 ms. The faults' times follow from their events.
    dsctl report runs/whole --json | holds '(.delay | near(0.01; 1e-4)) and .reference_error < 0.05
        and (.faults | map(.time) == [0.39, 0.73])'
    grep -q 'kick, κ = 0.4' whole.html
    dsctl report runs/flight --no-page --json | holds '(.delay | near(0.01; 1e-4)) and .rows == 25'
    dsctl report runs/cut-off --no-page --json |
        holds '.state == "cut_off" and .counts.gaps == 1 and .counts.dropped == 68'

    dsctl diff runs/whole runs/flight --json | holds '.settings == [] and (.identical | not)'
    dsctl diff runs/cut-off runs/cut-off --json | holds .same_samples

    dsctl plot runs/flight --out flight.svg
    grep -q 'kick 40 N' flight.svg
    dsctl plot runs/cut-off --out cut-off.svg
    grep -q '68 ticks lost' cut-off.svg

    # The specimen is a spring of 50 N/m.
    dsctl spectrum runs/whole --signals inputs.force --input inputs.position --to 0.385 --json |
        holds '.signals[] | select(.name == "inputs.force") | .gain[1] | near(50; 10)'
}

@test "replay tells a run of another build from one that differs" {
    local refused='(.identical | not) and .difference == null and (.reason | test("build"))'

    cp -r runs/whole older
    jq '.version = "0.0.1"' runs/whole/run.json >older/run.json
    run -1 dsctl replay older --json
    holds "$refused" <<<"$output"

    # The fourth word of this file is the size of the engine that wrote it.
    printf '\1' | dd of=runs/whole/engine.bin bs=1 seek=24 conv=notrunc status=none
    run -1 dsctl replay runs/whole --json
    holds "$refused" <<<"$output"
}

@test "a plan that tripped gives its result, and goes on from there" {
    run -1 dsctl attach tripped --json
    holds '.command == "run" and .finished == 6 and (.error | test("trips.drift"))' <<<"$output"

    dsctl run files/plan.yaml files/frame.yaml --resume tripped --skip --json |
        holds ".finished == 8 and .cautions == [] and .sweeps[0].points[0] == $(jq '.sweeps[0].points[0]' \
            "$DS_SOURCE/tests/samples/0.1.0/tripped/result.json")"
}
