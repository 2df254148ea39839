#!/usr/bin/env bats
# dsctl modes, against closed forms and independently computed frequencies.

load ../support/daemon

# same FIELD FRACTION VALUES: that list of the JSON on standard input begins with these values.
same() {
    holds "[.$1, [$3]] | transpose | map(select(.[1] != null)) |
           all(.[1] as \$v | .[0] | near(\$v; $2 * (\$v | fabs)))"
}

# link [NAME=VALUE]...: the modes of the paper's link, with these values of the model.
link() {
    dsctl modes "$CONF/link.yaml" --json "${@/#/--set=model.}"
}

# held [NAME=VALUE]...: the same, with its hub held by an actuator.
held() {
    dsctl modes - --json "${@/#/--set=rig.specimen.}" <<YAML
format: 1
loop: {rate: 1 kHz}
daq: {backend: sim}
outputs: {drive: {unit: rad, limit: 1, safe: hold}}
rig:
  actuator: {command: drive, port: hub, delay: 2 ms}
  specimen: {type: link, I_m: 0.3, l: 1.8, mass_per_length: 0.6915, EI: 8.98449, m_p: 0.085}
YAML
}

# twelve FIRST_FOUR LAST: the JSON on standard input has these frequencies, and twelve in all.
twelve() {
    jq 'select(.omega | length == 12) | .omega |= .[:4] + [last]' | same omega 1e-8 "$1, $2"
}

@test "each family's own twelve frequencies" {
    for family in rotating bp; do
        link modes=12 shapes=$family |
            twelve '8.09977815, 23.7176253, 63.5612066, 125.219234' 1403.0348
    done
    link modes=12 I_p=0.002 r_p=0.05 |
        twelve '8.02197729, 22.7632436, 58.3812814, 109.344126' 1242.07926
    link modes=12 I_p=0.002 shapes=bp |
        twelve '8.07980736, 23.289642, 60.3167077, 112.393237' 1236.25793
    held modes=12 shapes=cp | twelve '3.46422973, 22.1857524, 63.0361863, 124.955765' 1403.01117
    held modes=12 shapes=cp I_p=0.002 |
        twelve '3.45885656, 21.7689717, 59.8063315, 112.145361' 1236.23129
    held modes=12 shapes=cf m_p=0 |
        twelve '3.91161736, 24.5136875, 68.6390349, 134.505114' 1452.11509
    held | holds '.of == "specimen" and .held == "hub" and .rigid == 0'
}

@test "the free hub, with four functions of each family" {
    link modes=4 shapes=cp | same omega 1e-8 '8.09978621, 23.7176655, 63.5613107, 125.219506'
    link modes=4 shapes=cf | same omega 1e-8 '8.10002541, 23.7280081, 63.7131231, 126.2369'

    while read -r family omega; do
        link modes=4 I_p=0.002 r_p=0.05 shapes="$family" | same omega 1e-8 "$omega"
    done <<TABLE
rotating 8.02197729, 22.7632436, 58.3812814, 109.344126
bp       8.02200885, 22.7642437, 58.393816, 109.389991
cp       8.02199774, 22.7646244, 58.3921556, 109.397081
cf       8.02308119, 22.823809, 59.6602643, 117.976644
TABLE
}

@test "any number of modes gives as many frequencies, and one rigid-body mode" {
    for modes in {1..12}; do
        link modes="$modes" b_m=0.05 |
            holds "(.omega | length) == $modes and (.omega[0] | near(8.09977815; 1e-7)) and
                   .rigid == 1 and .unstable == [] and .of == \"model\" and .held == null"
    done
}

@test "gravity makes a pendulum of the link, and the reduced equations miss its stiffening" {
    local hanging=(modes=3 g=9.81 r_p=0.05 I_p=0.002 b_m=0.05 kappa_e=0.002)

    link "${hanging[@]}" | same omega 1e-8 '2.53620628, 8.66653043, 23.6029326, 59.335969'
    link "${hanging[@]}" equations=reduced | holds '.omega[1] | near(5.559; 0.0005)'
    link g=1e-6 modes=12 | holds '.omega[0] | near(1e-6 * 1.27323 / 1.919676 | sqrt; 1e-9)'
}

@test "damping in proportion to stiffness, up to modes that are overdamped" {
    # shellcheck disable=SC2016
    link modes=12 kappa_e=0.01 | holds '
        [.omega, .damping_ratio, .damped_omega, .decay_rate] | transpose |
        (map(select(.[2] == 0)) | length) == 8 and
        all(.[0] as $w | (0.005 * $w) as $z |
            (.[1] | near($z; 1e-8)) and
            (.[2] | near($w * ([1 - $z * $z, 0] | max | sqrt); 1e-6)) and
            (.[3] | near($w * ($z - ([$z * $z - 1, 0] | max | sqrt)); 1e-6)))'
    run -0 dsctl modes "$CONF/link.yaml" --set model.kappa_e=0.1
    [[ ${lines[1]} == *" 40.5 "* && ${lines[2]} == *" 118.6 "*overdamped* ]]
}

@test "damping that couples the modes gives the exact poles" {
    local poles

    poles=$("$PYTHON" -c 'import numpy as np
poles = np.roots(np.polysub(np.polymul([1, 0.6, 2], [1, 0.6, 1]), np.polymul([0.6, 1], [0.6, 1])))
poles = np.array(sorted(poles[poles.imag > 0], key=abs))
for column in (-poles.real / abs(poles), poles.imag, -poles.real):
    print(*column, sep=",")')
    mapfile -t columns <<<"$poles"
    dsctl modes "$CONF/arm.yaml" --set model.chi=0.3 --json >modes.json
    same omega 1e-9 '0.6180339887, 1.6180339887' <modes.json
    same damping_ratio 1e-9 "${columns[0]}" <modes.json
    same damped_omega 1e-9 "${columns[1]}" <modes.json
    same decay_rate 1e-9 "${columns[2]}" <modes.json
}

@test "a hybrid test is joined, a control-only one is its specimen, and feedback is left out" {
    dsctl modes "$CONF/arm-hybrid.yaml" --json --set kappa1=0.4 >modes.json
    same omega 1e-9 '25 * 0.6180339887, 25 * 1.6180339887' <modes.json
    holds '.of == "joined"' <modes.json
    dsctl modes "$CONF/pendulum.yaml" --json |
        same omega 1e-9 '(9.81 / 0.25 | sqrt), (1288.96 / 1.225 | sqrt)'
    dsctl modes "$CONF/arm-control.yaml" --json | same omega 1e-9 '0.6180339887, 1.6180339887'
    run -0 dsctl modes "$CONF/arm-control.yaml"
    [[ $output == *"of the specimen"*"feedback, controllers and delays are left out"* ]]
}

@test "a mass joined to the tip of a bare link is its payload" {
    dsctl modes - --json --plot joined.svg <<YAML |
inputs: {force: {unit: N}}
model: {type: link, I_m: 0.3, l: 1.8, mass_per_length: 0.6915, EI: 8.98449, shapes: cf, modes: 4}
transfer: {links: {tip: {port: tip, command: outputs.drive, force: inputs.force}}}
outputs: {drive: {unit: m, limit: 1, safe: hold}}
rig:
  actuator: {command: drive, delay: 2 ms}
  specimen: {type: oscillator, M: 0.085, C: 0, K: 0}
  sensors: {force: actuator.force}
YAML
        same omega 1e-8 '8.10002541, 23.7280081, 63.7131231, 126.2369'
    "$PYTHON" -m picture texts joined.svg | grep 'distance from the root'
}

@test "a negative stiffness is reported as unstable, and a purely cubic one as none" {
    dsctl modes "$CONF/pendulum.yaml" --set rig.specimen.g=-9.81 --json >modes.json
    same unstable 1e-9 '(9.81 / 0.25 | sqrt)' <modes.json
    holds '(.omega | length) == 1 and .rigid == 0' <modes.json
    run -0 dsctl modes "$CONF/link.yaml" --set model.g=-9.81
    [[ $output == *"statically unstable"* ]]

    dsctl modes "$CONF/arm-hybrid.yaml" --set rig.specimen.k=0 --set rig.specimen.k3=1e12 --json |
        holds '(.omega | length) == 1 and (.omega[0] | near(25; 1e-9)) and .rigid == 1'
}

@test "without a file it takes the daemon's present values" {
    start_daemon "$CONF/link.yaml"
    dsctl set model.kappa_e 0.002
    dsctl modes --json | same damping_ratio 1e-8 '0.00809977815, 0.0237176253'
}

@test "shapes are drawn along a beam, or else by coordinate" {
    dsctl modes "$CONF/link.yaml" --set model.modes=12 --plot link.svg --json |
        holds '.plot == "link.svg"'
    run -0 "$PYTHON" -m picture texts link.svg
    [[ $output == *"distance from the root (m)"* && $output == *"1: 1.289 Hz"*"12: 223.3 Hz"* ]]

    dsctl modes "$CONF/pendulum.yaml" --plot pendulum.svg
    run -0 "$PYTHON" -m picture texts pendulum.svg
    [[ $output == *"model.y (m)"* && $output == *"specimen.theta (rad)"* ]]
}

@test "what has no modes, or cannot be drawn, is refused with the reason" {
    run -1 dsctl modes - <<<'excitation: {push: {type: step, unit: N, amplitude: 1}}'
    [[ $output == *"describes no structure"* ]]
    run -1 dsctl modes "$CONF/link.yaml" --plot shapes.txt
    [[ $output == *.png* && ! -e shapes.txt ]]
    run -1 dsctl modes "$CONF/pendulum.yaml" --set model.K=0 --set rig.specimen.g=0 --plot free.png
    [[ $output == *"no shape to draw"* && ! -e free.png ]]
}
