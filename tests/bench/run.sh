#!/usr/bin/env bash
# run.sh BUILD_DIR: measures each speed against its baseline. docs/performance.md has the method.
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

# rows COMMAND...: lays out its lines, whose fields are parted by tabs as in the heading below.
rows() {
    "$@" | awk -F '\t' '{ printf "%-31s %-9s %-20s %-26s %-13s %s\n", $1, $2, $3, $4, $5, $6 }'
}

echo "$(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo), $(nproc) processors, $(uname -srv)"
echo "Load average $(cut -d ' ' -f 1 /proc/loadavg). This takes about a minute and a half."
echo

rows printf 'what\tdynsub\tbaseline\tratio\ttarget\t\n'
rows "$build/tests/bench/tick" "$conf/arm.yaml"
rows "$build/tests/bench/link" "$conf/link.yaml"
rows "$python" "$here/simulate.py" "$conf"/arm{,-control,-hybrid}.yaml
rows "$python" "$here/guard.py" "$conf"
rows "$python" "$here/analysis.py" "$conf"
rows "$python" "$here/wakeup.py" "$conf/arm-hybrid.yaml"
