#!/usr/bin/env bash
# run.sh BUILD_DIR [SECONDS [TARGET]...]: fuzzes each target for that long, and keeps its corpus for
# the next time. Without SECONDS each gets a fixed count of inputs from a fixed seed, and so the
# same inputs on every run.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
top=${here%/tests/fuzz}
build=$(cd "$1" && pwd)
seconds=${2:-}
chosen=("${@:3}")
ran=0 failed=0

export DS_SOURCE=$top ASAN_OPTIONS=allow_addr2line=1 UBSAN_OPTIONS=print_stacktrace=1
if [[ ! $seconds =~ ^([1-9][0-9]*)?$ ]]; then
    echo "usage: ./dev fuzz [SECONDS [TARGET]...]" >&2
    exit 2
fi

# libFuzzer learns from compared values, and some of those are addresses.
steady=(setarch --addr-no-randomize)
"${steady[@]}" true 2>/dev/null || steady=()

# sow TARGET FOLDER [FILE]...: those files without their comments, and each line of its own seeds,
# which may have printf's escapes.
sow() {
    local count=100 file line

    for file in "${@:3}"; do
        sed -E '/^ *(#|$)/d; s/ +# .*//' "$file" >"$2/$count"
        count=$((count + 1))
    done
    [[ -f $here/seeds/$1 ]] || return 0
    while IFS= read -r line; do
        printf '%b' "$line" >"$2/$count"
        count=$((count + 1))
    done <"$here/seeds/$1"
}

# fuzz TARGET INPUTS MAX_BYTES [SEED FILE]...
fuzz() {
    local work=$build/work/$1 options seeds

    ((${#chosen[@]} == 0)) || [[ " ${chosen[*]} " == *" $1 "* ]] || return 0
    rm -rf "$work"
    mkdir -p "$work"/{seeds,scratch} "$build"/{found,corpus/"$1"}
    sow "$1" "$work/seeds" "${@:4}"

    seeds=("$work"/seeds/*)
    options=("-seed_inputs=$(IFS=, && echo "${seeds[*]}")" "-max_len=$3" -reload=0
        "-artifact_prefix=$build/found/$1-")
    if [[ -n $seconds ]]; then
        options+=("-max_total_time=$seconds" -timeout=25 "$build/corpus/$1")
    else
        options+=(-seed=1 "-runs=$2" -timeout=120)
    fi

    ran=$((ran + 1))
    if (cd "$work/scratch" && "${steady[@]}" "$build/tests/fuzz/$1" "${options[@]}") \
        >"$work/log" 2>&1; then
        awk -v name="$1" '$2 == "DONE" { print "ok", name ":", substr($1, 2), "inputs,", $4, "edges" }' \
            "$work/log"
    else
        failed=$((failed + 1))
        echo "not ok $1"
        grep -vE '^(#[0-9]|INFO:|\s+NEW_FUNC)' "$work/log" | cut -c -200 | sed 's/^/# /'
    fi
}

fuzz quantity 20000 64
fuzz encoding 5000 300
fuzz yaml 10000 1024
fuzz test 2000 4096 "$top"/conf/*.yaml "$top/tests/system/everything.yaml"
fuzz bench 3000 4096 "$top"/conf/benches/*.yaml "$top/tests/vm/bench.yaml"
fuzz sum 1000 256
fuzz change 300 256
fuzz values 500 9
fuzz response 1000 256
fuzz plan 500 1024 "$top"/conf/plans/*.yaml
fuzz rpc 5000 1024
fuzz npy 10000 1024
fuzz run 3000 2048
fuzz snapshot 5000 25
fuzz replay 500 512
fuzz base64 5000 64
fuzz import 3000 512
fuzz command 10000 256

echo "$((ran - failed)) passed, $failed failed"
((ran > 0 && failed == 0))
