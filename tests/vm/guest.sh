#!/usr/bin/env bash
# Runs as root in the guest. Each scenario starts from where the one before it left the machine.
# The users first and second are in the group dynsub, and outsider is not.
set -uo pipefail

PATH=/usr/local/bin:/usr/sbin:/usr/bin
# shellcheck source=tests/vm/tools.sh
source /share/tools.sh

the_package_installs_and_its_service_starts() {
    local user

    dpkg --install /share/dynsub.deb
    systemctl is-enabled dynsub
    systemctl is-active dynsub

    systemd-sysusers --inline 'u '{first,second,outsider}' -' 'm '{first,second}' dynsub'
    for user in first second outsider; do
        install -d -m 700 -o "$user" -g "$user" "/home/$user"
    done
    install -D -t /usr/local/bin /share/{plant,check.sh}
}

the_unit_has_an_exposure_of_2_or_less() {
    systemd-analyze security --offline=true --threshold=20 "$(property FragmentPath)" | tail -n 1 |
        tee /share/exposure
}

the_service_starts_in_real_time_on_a_machine_without_comedi() {
    [[ ! -e /sys/module/comedi ]]
    ctl status --json | holds '.state == "idle" and .backend == "sim" and
        (.realtime | .fifo and .priority == 80 and .memory_locked and .preempt_rt)'

    local pid
    pid=$(property MainPID)
    [[ $(ps -L -o user=,class=,rtprio= "$pid") =~ dynsub\ +FF\ +80 ]]
    grep -E '^VmLck:\s+[1-9]' "/proc/$pid/status"
    [[ $(find "/proc/$pid/fd" -lname /dev/cpu_dma_latency) ]]
}

a_member_runs_the_default_test_and_reads_its_run() {
    local run

    start_test
    ctl set kappa1 0.4
    ctl get kappa1 | holds '. == 0.4'
    ctl stop
    ctl wait --state idle
    eventually eval "ctl status --json | holds '.log.active | not'"
    run=$(ctl status --json | jq -r .log.path)

    [[ $run == /var/lib/dynsub/runs/first/* ]]
    as first head -c 6 "$run/samples.npy" | grep -a NUMPY
    as first grep -F kappa1 "$run/events.jsonl"
    as outsider test ! -r "$run/samples.npy"
}

an_outsider_cannot_command_it() {
    refused 3 'join the group dynsub' as outsider dsctl start
    refused 3 'join the group dynsub' as outsider dsctl fetch trial --user first
    ctl status --json | holds '.state == "idle"'
}

anyone_can_run_record_and_plot_a_shipped_test_with_a_daemon_of_their_own() {
    as outsider check.sh /usr/bin /usr/sbin /usr/share
}

a_bad_configuration_is_not_restarted() {
    systemctl stop dynsub
    echo 'no_such_key: 1' >>/etc/dynsub/dynsub.yaml
    systemctl start dynsub || true
    [[ $(property ExecMainStatus) == 78 && $(property ActiveState) == failed ]]
    journalctl --unit dynsub | grep -F no_such_key
}

opening_the_card_moves_nothing() {
    cp /opt/comedi-modules/* "/usr/lib/modules/$(uname -r)"
    depmod
    modprobe comedi_test
    udevadm settle
    systemd-run --no-block --unit plant chrt --fifo 70 plant run

    install -m 644 /share/bench.yaml /etc/dynsub/benches/loopback.yaml
    install -m 644 /share/loop.yaml /etc/dynsub/dynsub.yaml
    systemctl restart dynsub
    ctl wait 500ms
    ctl status --json | holds '.state == "idle" and (.card | contains("comedi_test"))'
    plant read 1 | holds 'near(0)'
}

a_member_examines_the_machine_and_the_card() {
    ctl doctor --json | holds '.problem_count == 0 and
        ([.findings[] | select(.level == "ok") | .check] | contains(["kernel", "rights", "card"]))'
    ctl channels --json | holds '.cards[0] | .board == "comedi_test" and
        (.subdevices[0] | .channels == 8 and .bits == 16 and [.ranges[].max] == [10, 5]) and
        [.wires[].name] == ["y", "u"]'
    ctl latency --duration 1s --json | holds '.source == "daemon" and .fifo and .safe_rate > 0'
}

# The plant's gain is 2, and the output's safe value is -1 V.
a_member_jogs_the_output_and_reads_the_input() {
    ctl jog u 1V --duration 1s --json | holds '.inputs[0] | .moved and (.gain - 2 | fabs) < 0.05'
    plant read 1 | holds 'near(-1)'
    ctl wait 1s
    ctl read --count 1 --json | holds '.inputs[0] | .name == "y" and (.value | near(-2))'
}

two_users_each_load_a_test_from_home_record_it_and_fetch_the_run() {
    records_from_home first 0.5
    records_from_home second 1.5
    refused 1 "first's" as second dsctl remove trial --user first
    ctl load /etc/dynsub/dynsub.yaml
}

a_claim_holds_between_them() {
    ctl claim 'a long test'
    start_test
    refused 1 'first has claimed' as second dsctl set kappa1 0.1
    as second dsctl status --json | holds '.claim.user == "first"'
    as second dsctl stop
    ctl wait --settled
    refused 1 'first has claimed' as second dsctl start

    as second dsctl claim --force --json | holds '.taken_from == "first"'
    refused 1 'second has claimed' ctl start
    as second dsctl release
}

the_gain_changes_the_response_as_theory_says() {
    start_test
    responds_with 2
    ctl set kappa1 0.2
    responds_with '2 / (1 - 0.4)'
    ctl set kappa1 -0.3
    responds_with '2 / (1 + 0.6)'
    ctl set kappa1 0
    responds_with 2
}

stopping_the_service_ramps_the_output_to_its_safe_value() {
    local run
    run=$(ctl status --json | jq -r .log.path)

    goes_safe systemctl stop dynsub
    [[ $(property Result) == success ]]
    as first cat "$run/samples.npy" >/share/loop.npy
    systemctl start dynsub
}

after_sigkill_the_output_goes_safe_and_the_service_comes_back_idle() {
    dies_safely KILL killed
}

the_watchdog_ends_a_stopped_daemon_with_the_same_result() {
    dies_safely STOP watchdog
}

an_upgrade_leaves_a_running_test_alone() {
    local pid
    pid=$(property MainPID)

    start_test
    dpkg --install /share/next.deb | grep -F 'was not restarted'
    [[ $(property MainPID) == "$pid" ]]
    ctl status --json | holds '.state == "running"'
    plant read 1 | holds 'near(1)'
    cmp /share/loop.yaml /etc/dynsub/dynsub.yaml
    ctl stop
    ctl wait --state idle
}

a_test_on_a_locked_card_can_be_loaded_again() {
    systemctl stop plant
    sed 's/lock: false/lock: true/' /share/bench.yaml >/etc/dynsub/benches/locked.yaml
    ctl load /etc/dynsub/dynsub.yaml --set daq.bench=locked
    ctl load /etc/dynsub/dynsub.yaml --set daq.bench=locked
    { plant read 1 || true; } 2>&1 | grep -F 'Permission denied'
    ctl load /etc/dynsub/dynsub.yaml
}

unplugging_the_card_is_a_fault() {
    start_test
    comedi_config --remove /dev/comedi0
    ctl wait --state fault
    ctl status --json | holds '.fault.reason | contains("/dev/comedi0")'
    refused 1 'cannot reopen the card' ctl reset
}

reset_reopens_the_card_once_it_is_back() {
    local pid
    pid=$(property MainPID)

    rmmod comedi_test
    modprobe comedi_test
    udevadm settle
    ctl reset
    start_test
    plant read 1 | holds 'near(1)'
    [[ $(property MainPID) == "$pid" ]]
}

removal_makes_the_output_safe_and_keeps_the_configuration() {
    systemctl restart dynsub
    start_test
    goes_safe dpkg --remove dynsub
    [[ ! -e /usr/sbin/dynsubd && -e /etc/dynsub/dynsub.yaml ]]
    refused 1 '' pgrep dynsubd
}

a_purge_keeps_the_recordings_and_the_benches() {
    local before
    before=$(find /var/lib/dynsub -type f -exec cksum {} +)

    dpkg --purge dynsub
    [[ $before == *samples.npy* && $before == "$(find /var/lib/dynsub -type f -exec cksum {} +)" ]]
    [[ ! -e /etc/dynsub/dynsub.yaml && -e /etc/dynsub/benches/loopback.yaml ]]
    [[ -z $(find /etc/systemd -name 'dynsub*') ]]
}

scenario the_package_installs_and_its_service_starts
scenario the_unit_has_an_exposure_of_2_or_less
scenario the_service_starts_in_real_time_on_a_machine_without_comedi
scenario a_member_runs_the_default_test_and_reads_its_run
scenario an_outsider_cannot_command_it
scenario anyone_can_run_record_and_plot_a_shipped_test_with_a_daemon_of_their_own
scenario a_bad_configuration_is_not_restarted
scenario opening_the_card_moves_nothing
scenario a_member_examines_the_machine_and_the_card
scenario a_member_jogs_the_output_and_reads_the_input
scenario two_users_each_load_a_test_from_home_record_it_and_fetch_the_run
scenario a_claim_holds_between_them
scenario the_gain_changes_the_response_as_theory_says
scenario stopping_the_service_ramps_the_output_to_its_safe_value
scenario after_sigkill_the_output_goes_safe_and_the_service_comes_back_idle
scenario the_watchdog_ends_a_stopped_daemon_with_the_same_result
scenario an_upgrade_leaves_a_running_test_alone
scenario a_test_on_a_locked_card_can_be_loaded_again
scenario unplugging_the_card_is_a_fault
scenario reset_reopens_the_card_once_it_is_back
scenario removal_makes_the_output_safe_and_keeps_the_configuration
scenario a_purge_keeps_the_recordings_and_the_benches

journalctl --no-pager >/share/journal.log
touch /share/finished
sync
