# For tests that speak the protocol themselves. Load support/daemon first.

# Runs the Python on standard input, with `daemon` connected to the running daemon.
# shellcheck disable=SC2120 # some tests pass arguments
talk() {
    "$PYTHON" -c 'import json, os, socket, sys
from rpc import Client, request
daemon = Client()
exec(compile(sys.stdin.read(), "test", "exec"))' "$@"
}

# converse [OPTION]...: the same, with a new daemon on the hybrid arm.
converse() {
    start_daemon "$CONF/arm-hybrid.yaml" --set loop.fade_in=20ms --set loop.fade_out=20ms "$@"
    # shellcheck disable=SC2119
    talk
}
