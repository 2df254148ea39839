#!/usr/bin/env bash
# Fails if a folder includes one that is listed after it, or if one program includes the other.
set -euo pipefail
cd "$(dirname "$0")/.."

layers=(base config rpc record import signal model rig daq engine setup stability)
client_layers=(convert analysis procedure)
status=0

# only FOLDER ALLOWED: ALLOWED is an alternation of folder names.
only() {
    if grep -rnE '^#include "[a-z]+/' "$1" | grep -vE "#include \"($2)/"; then
        echo "$1 may include only: $2" >&2
        status=1
    fi
}

allowed=include
for layer in "${layers[@]}"; do
    allowed+=${allowed:+|}$layer
    only "lib/$layer" "$allowed"
done
only daemon "$allowed|daemon"
for layer in "${client_layers[@]}"; do
    allowed+="|$layer"
    only "lib/$layer" "$allowed"
done
only ctl "$allowed|ctl"

exit "$status"
