#!/usr/bin/env bats
# dsctl watch, typed into a shell in tmux, and without a terminal.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; the shell in tmux expands what is typed

load ../support/daemon

QUIET=(--set loop.fade_in=20ms --set loop.fade_out=20ms --set guard=off --set loop.rate=1kHz
    --set log.before_fault=0s --set log.after_fault=0s)

teardown() {
    [[ -z ${frozen:-} ]] || kill -CONT "$frozen"
    [[ ! -S tmux ]] || terminal kill-server || true
    stop_daemon
}

terminal() {
    LC_ALL=C.UTF-8 tmux -S tmux -f /dev/null "$@" 3>&-
}

open_terminal() {
    unset NO_COLOR
    terminal new-session -d 'env PS1=shell: HISTFILE= bash --norc --noediting' \; \
        set status off \; resize-window -x 80 -y 24
    shows '^shell:'
}

enter() {
    terminal send-keys -l "$1"
    terminal send-keys Enter
}

# eventually COMMAND...: the screen, which it leaves in the file `screen`, comes to satisfy that.
eventually() {
    local deadline=$((SECONDS + 60))

    until terminal capture-pane -p >screen && "$@"; do
        ((SECONDS < deadline)) || {
            echo "never true: $*"
            cat screen
            return 1
        }
        sleep 0.1
    done
}

# matches PATTERN...: each matches a line of the screen; or none, if it begins with !.
matches() {
    local pattern

    for pattern; do
        if [[ $pattern == !* ]]; then
            ! LC_ALL=C.UTF-8 grep -qP -- "${pattern#!}" screen || return
        else
            LC_ALL=C.UTF-8 grep -qP -- "$pattern" screen || return
        fi
    done
}

shows() {
    eventually matches "$@"
}

# The terminal's modes, screen and cursor are the shell's again. MARK tells this look from others.
is_restored() {
    shows 'shell:$' '!Ctrl-E'
    enter "stty -g | cmp - modes && echo same-$1"
    shows "^same-$1"
    [[ $(terminal display -p '#{alternate_on}#{cursor_flag}#{keypad_cursor_flag}') == 010 ]]
}

@test "the screen follows a test from idle to its fault, and keeps a peak of two ticks" {
    start_daemon "$CONF/arm-hybrid.yaml" "${QUIET[@]}"
    open_terminal
    enter 'dsctl watch --span 600s'
    shows '^ IDLE .* 1000 Hz +sim +arm-hybrid.yaml' '^model.y +0 m ' '^outputs.drive ' \
        '^timing +\d+ late; wake-up' '^log +off$' 'Ctrl-E emergency stop'

    dsctl log start --name first
    dsctl start
    dsctl set kappa1 0.25
    dsctl wait --settled
    dsctl kick 7N --width 2ms
    shows '^ RUNNING ' '^excitation.kick +0.000 N .* 7.000$' 'RECORDING.* first$' \
        'kick 7 N' 'kappa1 = 0.25' '[\x{2801}-\x{28ff}]'

    dsctl kick 900N
    shows '^ FAULT ' '^fault at tick \d+: trips.swing: model.y'

    terminal resize-window -x 132 -y 50
    shows '^ FAULT .{100,}arm-hybrid.yaml$' '^excitation.kick .{100,} \d{3}\.\d$'
    terminal resize-window -x 3 -y 2
    shows '!FAULT'
    terminal resize-window -x 50 -y 12
    shows '^ FAULT ' 'Ctrl-E'
}

@test "no value is shown while the daemon is silent or gone, and it comes back" {
    start_daemon "$CONF/arm-hybrid.yaml" "${QUIET[@]}"
    open_terminal
    enter 'dsctl watch'
    shows '^ IDLE ' '^inputs.force '

    frozen=$(pgrep -P "$daemon_job")
    kill -STOP "$frozen"
    shows '^ NO ANSWER' 'not known' '!inputs.force' '!IDLE' '!timing'
    kill -CONT "$frozen"
    frozen=
    shows '^ IDLE ' '^inputs.force '

    stop_daemon
    shows '^ NO DAEMON' 'not known' '!inputs.force' '!IDLE'
    start_daemon "$CONF/link.yaml" "${QUIET[@]}"
    shows '^ IDLE .*link.yaml' '^model.tip ' '!inputs.force'
}

@test "it follows a load, and says when the named signals are gone" {
    start_daemon "$CONF/arm-hybrid.yaml" "${QUIET[@]}"
    open_terminal
    enter "dsctl watch 'inputs.*' --signals model.v"
    shows '^inputs.acceleration ' '^model.v ' '!^model.y'

    dsctl load "$CONF/pendulum.yaml"
    shows 'pendulum.yaml' '^inputs.angle ' '!inputs.acceleration'
    dsctl load "$CONF/arm.yaml"
    shows '^model.x2 ' 'there is no signal inputs\.\*'
    dsctl load "$CONF/pendulum.yaml"
    shows '^inputs.angle ' '!there is no signal'

    terminal resize-window -x 80 -y 6
    shows 'Up, Down: 1-3 of 4' '!^model.v'
    terminal send-keys Down Down
    shows 'Up, Down: 2-4 of 4' '!^inputs.force'
}

@test "Ctrl-E alone acts on the rig, and says so if it does not get through" {
    start_daemon "$CONF/arm-hybrid.yaml" "${QUIET[@]}"
    dsctl start
    open_terminal
    enter 'dsctl watch; echo status $?'
    shows '^ RUNNING '
    terminal send-keys e E s S x Space Enter C-s q
    shows '^status 0'
    dsctl status --json | holds '.state == "running"'

    enter 'clear; dsctl watch; echo status $?'
    shows '^ RUNNING '
    terminal send-keys C-e
    shows '^ FAULT ' '!ESTOP NOT'
    dsctl status --json | holds '.fault.reason | test("emergency|estop")'

    stop_daemon
    shows '^ NO DAEMON'
    terminal send-keys C-e
    shows '^ESTOP NOT SENT'
    terminal send-keys C-c
    shows '^dsctl: ESTOP NOT SENT' '^status 1'
}

@test "the terminal is put back after Ctrl-Z, Ctrl-C, a signal and a crash" {
    local signal

    start_daemon "$CONF/arm.yaml" "${QUIET[@]}"
    open_terminal
    enter 'ulimit -c 0; stty -g >modes; dsctl watch'
    shows '^ IDLE '
    terminal send-keys C-z
    is_restored paused
    enter fg
    shows '^ IDLE ' '^model.x1 '
    terminal send-keys C-c
    is_restored interrupted

    # bash mends the modes after a job that a signal has killed, so sh stands between.
    echo 'echo $$ >pid; exec dsctl watch' >watch.sh
    for signal in TERM ABRT; do
        enter "sh -c 'sh watch.sh; echo status \$?'"
        shows '^ IDLE '
        kill "-$signal" "$(<pid)"
        shows "^status $((128 + $(kill -l "$signal")))"
        is_restored "$signal"
    done
}

@test "users' text stays text, in any locale, and NO_COLOR holds" {
    start_daemon "$CONF/arm-hybrid.yaml" "${QUIET[@]}"
    dsctl mark $'\xce\xba \e]2;title\a \xc2\x9b31m \xe2\x80\xaeok\nend'
    dsctl start
    open_terminal
    enter 'dsctl watch'
    shows '^ RUNNING ' 'mark: \x{3ba} \?]2;title\? \?31m ok end'
    [[ $(terminal display -p '#{pane_title}') != title ]]
    terminal capture-pane -pe >coloured
    grep -q $'\e\\[32m' coloured
    terminal send-keys q
    shows 'shell:$' '!Ctrl-E'

    enter 'LC_ALL=C NO_COLOR=1 TERM=of-tomorrow dsctl watch'
    shows '^ RUNNING ' 'mark: \? \?]2;title' '^inputs.acceleration .*/s2 ' '![^ -~]'
    terminal capture-pane -pe >plain
    run -1 grep $'\e\\[3[0-8]' plain

    LC_ALL=C.UTF-8 dsctl watch --span 10ms >printed
    grep -q $'mark: \xce\xba ?]2;title? ?31m ok end' printed
}

@test "without a terminal it sums one span up, as the recording has it" {
    start_daemon "$CONF/pendulum.yaml" "${QUIET[@]}" --set excitation.force.amplitude=1N \
        --set log.buffer=60s
    dsctl log start --name same
    dsctl start
    dsctl watch model.y 'inputs.f*' --span 300ms --json >seen.json
    dsctl log stop

    holds '.status.state == "running" and .span == 0.3 and any(.events[]; .event == "start")
           and [.signals[] | .name, .unit] == ["model.y", "m", "inputs.force", "N"]' <seen.json
    "$PYTHON" - <<'PYTHON'
import json
import numpy as np

seen = json.load(open("seen.json"))
rows = np.load("runs/same/samples.npy")
rows = rows[(rows["tick"] > seen["tick"] - 300) & (rows["tick"] <= seen["tick"])]
assert len(rows) == 300
for signal in seen["signals"]:
    values = rows[signal["name"]]
    assert values.min() < values.max()
    assert [signal[key] for key in ("min", "max", "value")] == [min(values), max(values), values[-1]]
PYTHON

    run -0 dsctl watch --span 10ms
    [[ $output == "state      running"*$'\nmodel.y '* && $output != *$'\e'* ]]
    run -1 dsctl watch modle.y
    [[ $output == *"did you mean model.y?"* ]]
    run -2 dsctl watch --span 0
    stop_daemon
    run -3 dsctl watch
}
