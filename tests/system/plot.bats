#!/usr/bin/env bats
# dsctl plot, on runs of the daemon. What a picture says is read back from its SVG.

load ../support/daemon

SAMPLE=$DS_SOURCE/tests/samples/format-1

# shows FILE TEXT...: each is a whole text of the picture.
shows() {
    local text texts
    texts=$(PYTHONUTF8=1 "$PYTHON" -m picture texts "$1")
    shift

    for text; do
        grep -qxF -- "$text" <<<"$texts" && continue
        printf 'no "%s" among:\n%s\n' "$text" "$texts"
        return 1
    done
}

# fake_gnuplot COMMANDS: makes fake/gnuplot, a shell script.
fake_gnuplot() {
    mkdir -p fake
    printf '#!/bin/sh\n%s\n' "$1" >fake/gnuplot
    chmod +x fake/gnuplot
}

@test "by default a plot tells what happened, in units that suit" {
    dsctl plot "$SAMPLE" --out run.svg --json |
        holds '.signals == ["model.y", "excitation.kick", "feedback.out"] and .from == 0'

    shows run.svg format-1 'time (s)' 'displacement (mm)' 'force (N)' model.y 'trip on model.y' \
        start 'kappa1 = 0.4' 'kick 90 N' fault reset
    grep -q 'fault: trips.swing' run.svg
}

@test "a fault's run shows the output, however many inputs there are" {
    dsctl simulate "$CONF/link-control.yaml" --duration 0.3 --out link
    jq '.flight = {tick: 0, reason: "estop"}' link/run.json >flight.json
    mv flight.json link/run.json
    dsctl plot link --out link.svg
    shows link.svg outputs.torque
}

@test "the extension chooses the format" {
    dsctl plot "$SAMPLE/"
    dsctl plot "$SAMPLE" --out run.PDF
    [[ $(head -c 4 format-1.png | tail -c 3) == PNG ]]
    [[ $(head -c 4 run.PDF) == %PDF ]]

    run -1 dsctl plot "$SAMPLE" --out run.jpg
    [[ $output == *'.png, .svg or .pdf'* && ! -e run.jpg ]]
}

@test "a figure carries its run and command, in the metadata even without its footer" {
    local source='run format-1 of 2026-12-25T12:40:47.107Z, conf/arm-hybrid.yaml' format

    ln -s "$SAMPLE" latest
    dsctl plot latest --out run.svg
    shows run.svg "dsctl plot latest --out run.svg  ·  $source  ·  dynsub $(dsctl --version | cut -d' ' -f2)"

    for format in png pdf svg; do
        dsctl plot latest --title "<κ's>" --no-footer --out "bare.$format"
        run -0 env PYTHONUTF8=1 "$PYTHON" -m stamp "bare.$format"
        [[ ${lines[1]} == "dsctl plot latest --title '<κ'\\''s>' --no-footer --out bare.$format" ]]
        [[ ${lines[2]} == "$source" ]]
    done
    run -0 env PYTHONUTF8=1 "$PYTHON" -m picture texts bare.svg
    [[ $output != *dsctl* ]]
}

@test "a time and signals can be chosen" {
    dsctl plot "$SAMPLE" --signals 'model.a,inputs.acc*' --from 100ms --to 0.3 --out run.svg --json |
        holds '.signals == ["model.a", "inputs.acceleration"] and .rows == 21 and .events == 0'
    shows run.svg 0.1 0.3 model.a inputs.acceleration

    run -1 dsctl plot "$SAMPLE" --signals modle.y
    [[ $output == *'did you mean model.y?'* ]]
    run -1 dsctl plot "$SAMPLE" --from 100
    [[ $output == *'nothing after 100 s'* ]]
    run -1 dsctl plot "$SAMPLE" --from 0.101 --to 0.102
    [[ $output == *'no row from 0.101 to 0.102 s'* ]]
    [[ ! -e format-1.png ]]
}

@test "a peak of one row is drawn at its height" {
    start_daemon "$CONF/arm-hybrid.yaml" --set log.directory=runs --set loop.rate=10kHz
    dsctl log start --name long --signals model.y
    dsctl wait 2s
    dsctl log stop
    "$PYTHON" -c 'import numpy; numpy.load("runs/long/samples.npy", "r+")["model.y"][7777] = 0.0043'

    dsctl plot runs/long --out run.svg
    shows run.svg 'displacement (mm)'
    "$PYTHON" -m picture peak run.svg | holds 'near(4.3; 0.01)'
}

# shellcheck disable=SC2016
@test "marks, titles and names stay text" {
    local name='`touch ran` $(touch ran) "a_b"'
    local marks=('`touch ran`' "'; system 'touch ran" '"; system "touch ran' 'x_1^2 {/Bold @a} \n %s'
        '<script>a()</script>' '&#xZ; ]]> &amp; κ' '\042 \140touch ran\140 \.')
    local mark

    start_daemon "$CONF/arm-hybrid.yaml" --set log.directory=runs
    dsctl log start --name "$name"
    for mark in "${marks[@]}" $'one\n!touch ran'; do
        dsctl mark "$mark"
    done
    dsctl log stop

    echo 'system "touch ran"' >.gnuplot
    HOME=$PWD dsctl plot "runs/$name"
    dsctl plot "runs/$name" --out '|touch ran #.pdf' --title $'a\n!touch ran\xff'
    dsctl plot "runs/$name" --out run.svg

    [[ ! -e ran && -s $name.png && -s '|touch ran #.pdf' ]]
    shows run.svg "$name"
    PYTHONUTF8=1 "$PYTHON" -m picture texts run.svg | sed 's/^[0-9]: //' >shown
    for mark in "${marks[@]}" 'one !touch ran'; do
        grep -qxF -- "$mark" shown
    done
}

@test "a run can be drawn while it is being recorded" {
    start_daemon "$CONF/arm-hybrid.yaml" --set log.directory=runs
    dsctl log start --name open
    until "$PYTHON" -m run_folder runs/open 'len(s) > 0' 2>/dev/null; do
        dsctl wait 200ms
    done

    dsctl plot runs/open --out run.svg --json | holds '.rows > 0'
    shows run.svg 'not running'
    dsctl status --json | holds '.log.active'
}

@test "without gnuplot the error says how to get it" {
    run -1 env PATH=/nonexistent "$(command -v dsctl)" plot "$SAMPLE"
    [[ $output == *'apt install gnuplot-nox'* && ! -e format-1.png ]]
}

@test "a plot that fails leaves the old picture, and nothing else" {
    mkdir out
    echo old >out/run.svg

    fake_gnuplot 'echo "<svg>"; echo "unknown terminal" >&2; exit 1'
    run -1 env PATH="$PWD/fake:$PATH" dsctl plot "$SAMPLE" --out out/run.svg
    [[ $output == *'unknown terminal'* ]]

    fake_gnuplot 'cat >/dev/null; echo "<svg>"'
    run -1 env PATH="$PWD/fake:$PATH" dsctl plot "$SAMPLE" --out out/run.svg
    [[ $output == *'no whole picture'* ]]

    mkdir out/folder.png
    run -1 dsctl plot "$SAMPLE" --out out/folder.png
    [[ $output == *'cannot write out/folder.png'* ]]
    [[ $(ls -A out) == $'folder.png\nrun.svg' && $(<out/run.svg) == old ]]
}

@test "a damaged run is named, and not drawn" {
    cp -r "$SAMPLE" copy
    chmod -R u+w copy
    truncate -s -100 copy/samples.npy

    run -1 dsctl plot copy
    [[ $output == *'copy/samples.npy: it is cut short'* && ! -e copy.png ]]
}
