#!/usr/bin/env bats
# Plug-ins, built with pkg-config against an installed header.
# shellcheck disable=SC2016,SC2030,SC2031 # jq's variables; bats sets output

load ../support/daemon
load ../support/shims

EXAMPLE=$DS_SOURCE/examples
QUICK=(--set loop.fade_in=20ms --set loop.fade_out=20ms)

# compile NAME [COMPILER [OPTION]...]: standard input to NAME.so.
compile() {
    local name=$1 flags
    shift

    read -ra flags < <(PKG_CONFIG_PATH=$BATS_FILE_TMPDIR/lib/pkgconfig pkg-config --cflags dynsub)
    (($#)) || set -- cc -x c
    "$@" -shared -fPIC "${flags[@]}" - -o "$name.so" -lm
}

setup_file() {
    MAKEFLAGS='' make -s -C "$DS_BUILD" install-pkgincludeHEADERS install-pkgconfig DESTDIR= \
        includedir="$BATS_FILE_TMPDIR/include" libdir="$BATS_FILE_TMPDIR/lib"
    compile "$BATS_FILE_TMPDIR/duffing" cc -x c -std=c99 -pedantic -Werror <"$EXAMPLE/duffing.c"
}

example() {
    unset DYNSUB_PLUGIN_DIR
    cp "$BATS_FILE_TMPDIR/duffing.so" own.so
    sed 's|\./duffing.so|./own.so|' "$EXAMPLE/duffing.yaml" >test.yaml
}

# samples RUN: runs the Python on standard input, with the run's rows as `rows`.
samples() {
    "$PYTHON" -c 'import sys, numpy as np
rows = np.load(sys.argv[1] + "/samples.npy")
exec(sys.stdin.read())' "$1"
}

@test "the example swings at the frequency that the elliptic integral gives" {
    example
    dsctl simulate test.yaml --duration 2s --set model.C=0 --out run
    samples run <<'PY'
a, b = (625 + 200) ** 0.5, (625 + 100) ** 0.5  # omega is their arithmetic-geometric mean
for _ in range(8):
    a, b = (a + b) / 2, (a * b) ** 0.5
t, y = rows["time"], rows["model.y"]
k = np.flatnonzero((y[:-1] > 0) & (y[1:] <= 0))
crossings = t[k] + y[k] / (y[k] - y[k + 1]) * (t[1] - t[0])
assert abs(2 * np.pi / np.diff(crossings).mean() / a - 1) < 1e-7
assert np.allclose(rows["model.spring"], 6250 * y + 2e7 * y**3, rtol=1e-12, atol=0)
PY
    dsctl modes test.yaml --json | holds '(.omega[0] | near(25; 1e-7))
        and (.damping_ratio[0] | near(0.05; 1e-9))'
}

@test "its boundaries are the built-in oscillator's, in the loop and in the ideal equations" {
    local way boundaries='[.crossings[] | .value, .omega]'

    example
    sed -e 's/type: plugin/type: oscillator/' -e '/^  plugin:/d' -e '/^  K3:/d' test.yaml >known.yaml
    for way in '' --ideal; do
        for file in test known; do
            dsctl stability $file.yaml --over kappa1 --range -0.5:0.5 $way --json |
                jq "$boundaries" >$file.json
        done
        jq -s transpose test.json known.json |
            holds 'length >= 2 and all(.[1] as $known | .[0] | near($known; 1e-6))'
    done
    dsctl stability test.yaml --over model.C --range -10:30 --ideal --json |
        holds '.crossings[0] | (.value | near(0; 1e-4)) and (.omega | near(25; 1e-4))'
}

@test "the analysis includes its internal states" {
    local cubic file way

    example
    sed -e 's/(void)g;.*/g[0] = 3000 * state->v[0] - 40 * state->z[0];/' \
        -e 's/+ spring(state)/& + state->z[0]/' -e 's/.mass = mass,/& .internal_count = 1,/' \
        "$EXAMPLE/duffing.c" | compile own
    echo '{format: 1, loop: {rate: 2 kHz}, daq: {backend: sim}, inputs: {y: {unit: m}},
        outputs: {push: {unit: N, limit: 1, safe: hold}}, rig: {actuator: {command: push, port: y},
        specimen: {type: plugin, plugin: own.so, M: 10, C: 25, K: 6250}, sensors: {y: specimen.y}}}' >rig.yaml
    cubic=$("$PYTHON" -c 'import numpy as np
roots = np.sort_complex(np.roots(np.polyadd(np.polymul([10, 25, 6250], [1, 40]), [3000, 0])))
print([roots[2].real, roots[2].imag, roots[0].real, 0])')
    for file in test rig; do
        for way in '' --ideal; do
            dsctl stability $file.yaml --roots-only $way --json |
                holds "[[.roots[:2][] | .real, .omega], $cubic] | transpose |"'
                    all(.[1] as $known | .[0] | near($known; 1e-4))'
        done
    done
}

@test "as the specimen it gives the force of its equation" {
    example
    sed -e 's|specimen: .*|specimen: {type: plugin, plugin: own.so, M: 1, K: 900, K3: 1e7}|' \
        -e 's/port: x1/port: y/' -e 's/specimen.a2, noise.*/specimen.a}/' \
        -e 's/actuator.\(force\|position\), noise.*/actuator.\1}/' "$CONF/arm-hybrid.yaml" >rig.yaml
    dsctl simulate rig.yaml --duration 0.5s --set model.initial.v=0.2 --set loop.fade_in=0.1 --out run
    samples run <<'PY'
x, a, force = (rows["inputs." + name] for name in ("position", "acceleration", "force"))
assert abs(x).max() > 2e-3 and np.allclose(abs(force), abs(a + 900 * x + 1e7 * x**3), atol=1e-9)
PY
}

@test "C++ serves too, with a mass that varies, internal states and data of its own" {
    local compiler=(c++ -x c++)

    command -v c++ || compiler=(cc -x c)
    compile stretch "${compiler[@]}" <<'C'
#include <dynsub/plugin.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
/* A harmonic oscillator in u = exp(x) - 1, and one in y. z holds x's integral of v, and its least. */
static const struct ds_plugin_parameter parameters[] = {{"omega", "rad/s", "2 Hz", DS_PLUGIN_POSITIVE}};
static const struct ds_plugin_coordinate coordinates[] = {{"x", "v", "a", "m"}, {"y", "w", "b", "rad"}};
static const struct ds_plugin_signal table[] = {{"travel", "m"}, {"least", "m"}, {"copy", "m/s2"}};
static void mass(const struct ds_plugin_state *s, double *M) { M[0] = exp(2 * s->q[0]), M[3] = 4; }
static void dynamics(const struct ds_plugin_state *s, double *f, double *g) {
    double k = *(const double *)s->data, e = exp(s->q[0]);
    f[0] += e * e * s->v[0] * s->v[0] + k * (e - 1) * e, f[1] += k * s->q[1], g[0] = s->v[0];
}
static void signals(const struct ds_plugin_state *s, double *out) {
    out[0] = s->z[0], out[1] = s->z[1], out[2] = s->a[0];
}
static void commit(const struct ds_plugin_state *s, double *z) { z[1] = fmin(s->z[1], s->q[0]); }
static int create(const double *p, void **data, char *message, size_t size) {
    if (p[0] > 100)
        return snprintf(message, size, "too fast");
    *(double *)(*data = malloc(sizeof(double))) = p[0] * p[0];
    return 0;
}
const struct ds_plugin dynsub_plugin = {DS_PLUGIN_VERSION, sizeof(struct ds_plugin),
    DS_PLUGIN_VARYING_MASS, parameters, 1, coordinates, 2, 2, 1, table, 3,
    mass, dynamics, signals, commit, create, free};
C
    echo '{format: 1, loop: {rate: 2 kHz}, daq: {backend: sim},
        model: {type: plugin, plugin: stretch.so, initial: {x: 0.4, y: 1}}}' >test.yaml
    dsctl simulate test.yaml --duration 1s --out run
    samples run <<'PY'
angle, x = 4 * np.pi * rows["time"], rows["model.x"]
assert abs(np.expm1(x) - np.expm1(0.4) * np.cos(angle)).max() < 1e-7
assert abs(rows["model.y"] - np.cos(angle / 2)).max() < 1e-7
assert abs(rows["model.travel"] - (x - 0.4)).max() < 1e-12
assert np.array_equal(rows["model.least"], np.minimum.accumulate(np.minimum(x, 0)))
assert np.array_equal(rows["model.copy"], rows["model.a"])
PY
    run -1 dsctl check test.yaml --set model.omega=101
    [[ $output == *"refuses these values: too fast"* ]]
}

@test "its parameters are live and guarded, the loop stays clean, and the run replays" {
    example
    [[ -n $DS_SANITIZED ]] || preload watch
    start_daemon test.yaml "${QUICK[@]}"
    dsctl list | grep 'model.K3 .*N/m3'
    dsctl start
    : >own.so
    dsctl log start --name run
    dsctl set --json model.K 9kN/m | holds '.guard.verdict == "stable"'
    dsctl set --json model.C -1 | holds '.guard.verdict == "unstable" and (.guard.growth | near(0.05; 1e-3))'
    run -1 dsctl set model.K 3kg
    dsctl wait 30ms
    dsctl log stop
    stop_daemon
    [[ -n $DS_SANITIZED ]] || od -An -v -tu8 counts | jq -s . | holds '.[0] > 50 and .[1:4] == [0, 0, 0]'
    example
    DYNSUB_PLUGIN_DIR=$PWD dsctl replay runs/run --json | holds '.identical'
}

@test "a path is never loaded from the socket, a daemon's text or a run" {
    example
    { cat "$EXAMPLE/duffing.c" && echo '#include <stdio.h>
        __attribute__((constructor)) static void mark(void) { fputs("x", fopen("loaded", "a")); }'; } |
        compile marked
    sed s/own.so/marked.so/ test.yaml >marked.yaml
    dsctl simulate marked.yaml --duration 50ms --out run
    rm loaded
    dsctl stability marked.yaml --over model.K --range 5000:7000
    [[ $(<loaded) == x ]]
    rm loaded

    for command in replay config; do
        run -1 dsctl $command run
        [[ $output == *"never loaded"*"no marked.so"*DYNSUB_PLUGIN_DIR* ]]
    done
    dsctl report run
    DYNSUB_PLUGIN_DIR=. run -1 dsctl config run

    mkdir trusted
    cp own.so trusted/other.so
    DYNSUB_PLUGIN_DIR=$PWD/trusted start_daemon test.yaml
    run -1 dsctl load marked.yaml
    [[ $output == *"only by its bare name"* ]]
    run -1 dsctl set model.plugin "$PWD/marked.so"
    [[ $output == *"only by its bare name"* ]]
    run -1 dsctl modes
    [[ $output == *"never loaded"* && ! -e loaded ]]

    dsctl load test.yaml --set model.plugin=other
    DYNSUB_PLUGIN_DIR=$PWD/trusted dsctl modes --json | holds '.omega[0] | near(25; 1e-7)'
    dsctl get model.spring
    sed 's/"spring"/"rebuilt"/' "$EXAMPLE/duffing.c" | compile trusted/other
    dsctl load test.yaml --set model.plugin=other
    dsctl get model.rebuilt
}

# refused TEXT: own.so gives one error, with this in it.
refused() {
    run -1 dsctl check test.yaml --set model.K=9kN/m --set model.initial.y=1mm --json
    jq --arg text "$1" '.errors | map(tostring | contains($text))' <<<"$output" | holds '. == [true]'
}

@test "a faulty one gets one clear error" {
    local edit text

    example
    while IFS='|' read -r edit text; do
        echo "$edit"
        sed "$edit" "$EXAMPLE/duffing.c" | compile own
        refused "$text"
    done <<'CASES'
s/= DS_PLUGIN_VERSION/= 2/|of plug-in version 2
s/.size = sizeof(struct ds_plugin),//|its size as 0
s/dynsub_plugin =/other =/|no symbol dynsub_plugin
s/return K \* y/extern double absent(void); return absent() * y/|undefined symbol: absent
s/.mass = mass,//|lacks the function .mass
s/coordinate_count = 1/coordinate_count = 33/|allowed: 1 to 32
s/signal_count = 1/signal_count = 2/|signal_table[1]
s/"K3", "N.m3"/"K3", "kN"/|parameters[3]: signals are kept
s/"N s.m", "0"/"N s\/m", "1 kg"/|parameters[1]: its default
s/"spring"/"K"/|used twice
s/double y =/static _Thread_local double y; y =/|thread-local
s/return K \* y/return K * y \/ y/|not finite at rest
CASES
    head -c 5000 "$BATS_FILE_TMPDIR/duffing.so" >own.so
    refused "cut short"
    cp test.yaml own.so
    refused "no shared object"
    rm own.so
    refused "No such file"
}
