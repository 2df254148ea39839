#!/usr/bin/env bats
# The runs that a daemon keeps: listing, fetching and removing them, and a folder for each user.

load ../support/daemon

# record NAME [COMMAND...]: a short run, asked for through that command.
record() {
    "${@:2}" dsctl log start --name "$1"
    dsctl wait --ticks 20
    "${@:2}" dsctl log stop
}

@test "a fetched run is the same byte for byte, and nothing is overwritten" {
    dsctl simulate "$CONF/arm.yaml" --duration 5s --set model.initial.x1=0.1 --out runs/long
    for size in 0 1 2 3; do head -c $size /dev/urandom >"runs/long/note $size"; done
    start_daemon "$CONF/arm.yaml"

    dsctl fetch long --json | holds '.path == "long" and .rows == 5001 and .size > 300000'
    diff -r long runs/long
    run -1 dsctl fetch long
    [[ $output == *'exists already'* ]]
    dsctl fetch long --out deep/er/
    diff -r deep/er runs/long

    dsctl log start --name open
    for command in fetch remove; do
        run -1 dsctl $command open
        [[ $output == *'still being recorded'* ]]
    done
    [[ ! -e open && -z $(find . -name '*.part') ]]
}

@test "no name and no symbolic link leads out of the directory" {
    dsctl simulate "$CONF/arm.yaml" --duration 10ms --out outside
    cp -r outside before
    mkdir -p runs/plain
    echo private | tee secret >runs/plain/file
    ln -s ../outside runs/link
    ln -s ../nowhere runs/dangling
    start_daemon "$CONF/arm.yaml"
    record real
    ln -s ../../secret runs/real/secret

    for name in ../outside "$PWD/outside" link dangling plain . .. real/..; do
        run -1 dsctl log start --name "$name"
        run -1 dsctl fetch "$name" --out copy
        run -1 dsctl remove "$name"
    done
    "$PYTHON" - <<'PY'
from rpc import Client

daemon = Client()
assert [run["name"] for run in daemon.call("runs")["runs"]] == ["real"]
for file in "secret", "../plain/file", "/etc/passwd", "..", "":
    assert "no file" in str(daemon.refusal("fetch", name="real", file=file))
assert daemon.call("fetch", name="real", file="run.json", offset=2**63 - 1)["data"] == ""
PY
    dsctl fetch real
    dsctl remove real
    diff -r before outside
    [[ ! -e real/secret && ! -e nowhere && ! -e copy && $(<secret) == private ]]
    [[ $(ls -A runs) == $'dangling\nlink\nplain' ]]
    grep -q "remove .*/real by $(id -un)" daemon.log
}

@test "a long listing comes in pages, and tells of a damaged run" {
    dsctl simulate "$CONF/arm.yaml" --duration 10ms --out runs/r0
    "$PYTHON" -c 'import os, shutil
for i in range(1, 205): shutil.copytree("runs/r0", f"runs/r{i}", copy_function=os.link)'
    rm runs/r204/run.json
    echo '{' >runs/r204/run.json
    start_daemon "$CONF/arm.yaml"
    "$PYTHON" - <<'PY'
from rpc import Client

daemon = Client()
first = daemon.call("runs")
last = daemon.call("runs", **{"from": first["next"]})
runs = first["runs"] + last["runs"]
assert last["next"] is None and [run["name"] for run in runs] == [f"r{i}" for i in range(205)]
assert (runs[0]["state"], runs[0]["rows"], runs[0]["duration"]) == ("complete", 11, 0.01)
assert runs[-1]["state"] == "damaged" and runs[-1].keys() == runs[0].keys()
PY
}

# bats test_tags=races
@test "each user has a folder, which takes their automatic runs and their faults" {
    me=$(id -un)
    dsctl simulate "$CONF/arm.yaml" --duration 10ms --out runs/older
    start_daemon "$CONF/arm.yaml" --set log.per_user=true --set log.auto=true
    record mine
    dsctl start
    dsctl estop
    dsctl wait --settled

    folders=("runs/$me"/*)
    [[ ${#folders[@]} == 3 && ${folders[1]} == */fault-* && ${folders[2]} == */mine ]]
    "$PYTHON" - <<'PY'
from rpc import Client

daemon = Client()
assert len(daemon.call("runs")["runs"]) == 3 and len(daemon.call("runs", all=True)["runs"]) == 4
assert daemon.call("runs", user="stranger")["runs"] == []
for user in "..", "/", "older":
    daemon.refusal("runs", user=user)
PY
    dsctl fetch older
    dsctl remove mine older --json | holds '[.removed[].name] == ["mine", "older"]'
}

@test "one user can fetch another's run, but not remove it" {
    ((EUID == 0)) || skip "only root can act as other users"

    # The others cannot reach the build tree or this folder, so they inherit the way in.
    ask() {
        "$PYTHON" - "$@" <<'PY'
import json, os, pwd, socket, sys

user, method, params = sys.argv[1:]
os.chmod(".", 0o755)
os.chmod("socket", 0o666)
os.setuid(pwd.getpwnam(user).pw_uid)
with socket.socket(socket.AF_UNIX) as daemon:
    daemon.connect("socket")
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": json.loads(params)}
    daemon.sendall(json.dumps(request).encode() + b"\n")
    print(daemon.makefile().readline())
PY
    }
    for per_user in true false; do
        start_daemon "$CONF/arm.yaml" --set log.per_user=$per_user --set log.directory=$per_user
        theirs='{"name": "trial"}'
        [[ $per_user == false ]] || theirs='{"name": "trial", "user": "nobody"}'

        ask nobody log.start '{"name": "trial"}' | holds '.result'
        ask nobody log.stop '{}' | holds '.result'
        ask daemon fetch "$theirs" | holds '.result.run.user == "nobody"'
        ask daemon remove "$theirs" | holds '.error.message | test("is nobody.s run")'
        ask nobody remove '{"name": "trial"}' | holds '.result.name == "trial"'
        [[ -z $(find $per_user -name trial) ]]
        stop_daemon
    done
}

@test "load_run.m reads a run as NumPy does, finished or not" {
    command -v octave-cli >/dev/null || skip "Octave is not installed"
    dsctl simulate "$CONF/arm-hybrid.yaml" --duration 50ms --set model.initial.y=1mm --out whole
    cp -r whole cut
    head -c 50 /dev/urandom >>cut/samples.npy
    printf '{"tick": 100, "eve' >>cut/events.jsonl

    octave-cli --no-init-file --no-history --eval "addpath whole; a = load_run; b = load_run('cut');
        assert(isequal(a, b)); assert(a.units.inputs_force, 'N'); assert(a.events{1}.state, 'running');
        dlmwrite('read.csv', [a.tick a.time double(a.flags) struct2cell(a.signals){:}], 'precision', 17)"
    "$PYTHON" -m run_folder whole 'np.loadtxt("read.csv", delimiter=",") == np.array(s.tolist())'
}
