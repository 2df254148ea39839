#!/usr/bin/env bash
# run.sh BUILD_DIR [PART]...: measures each speed, or those parts, against its baseline.
# docs/performance.md has the method. OPENSEES may name that program, if it is not on PATH.
# run.sh BUILD_DIR kills [COUNT], run.sh BUILD_DIR soak [SECONDS]: try the recorder; see docs/runs.md.
# run.sh BUILD_DIR benchmark: gives the tables of docs/benchmark.md.
# A missed target is a result. Only a measurement that goes wrong makes this fail.
set -euo pipefail

build=$(cd "${1:?usage: run.sh BUILD_DIR}" && pwd)
here=$(cd "$(dirname "$0")" && pwd)
conf=$here/../../conf
python=$(make --no-print-directory -s -C "$build" print-python | tail -n 1)
export PATH=$build/ctl:$build/daemon:$PATH PYTHONPATH=$here/../support PYTHONDONTWRITEBYTECODE=1

case ${2:-} in
kills | soak) exec "$python" "$here/$2.py" "$conf/arm-hybrid.yaml" "${@:3}" ;;
benchmark) DS_BUILD=$build DS_SOURCE=$here/../.. exec "$python" "$here/benchmark.py" ;;
esac

measure() {
    case $1 in
    tick) "$build/tests/bench/tick" "$conf/arm.yaml" ;;
    link) "$build/tests/bench/link" "$conf/link.yaml" ;;
    modal) "$build/tests/bench/modal" "${OPENSEES:-$(command -v OpenSees)}" "$here/chain.tcl" ;;
    simulate) "$python" "$here/simulate.py" "$conf"/arm{,-control,-hybrid}.yaml ;;
    scaling) "$python" "$here/scaling.py" "$conf/pendulum.yaml" ;;
    *) "$python" "$here/$1.py" "$conf" ;;
    esac
}

# Lays out lines whose fields are parted by tabs, as in the heading below.
lay_out() {
    while IFS='|' read -r what ours theirs ratio target verdict; do
        printf '%-36s %-10s %-24s %-30s %-13s %s\n' \
            "$what" "$ours" "$theirs" "$ratio" "$target" "$verdict"
    done < <(stdbuf -oL tr '\t' '|')
}

all=(tick link modal wakeup service panel scaling simulate guard analysis)
parts=("${@:2}")
((${#parts[@]})) || parts=("${all[@]}")
for part in "${parts[@]}"; do
    [[ " ${all[*]} " == *" $part "* ]] && continue
    echo "There is no benchmark '$part'. Choose from: ${all[*]}; or benchmark, kills or soak." >&2
    exit 2
done

echo "$(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo), $(nproc) processors, $(uname -srv)"
echo "Load average $(cut -d ' ' -f 1 /proc/loadavg). All parts together take about six minutes."
echo

printf 'what\tdynsub\tbaseline\tratio\ttarget\t\n' | lay_out
for part in "${parts[@]}"; do
    measure "$part" | lay_out
done
