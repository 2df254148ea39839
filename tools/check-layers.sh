#!/usr/bin/env bash
# check-layers.sh [TREE]: fails if a folder includes one that is listed after it, if one program
# includes the other, or if a folder is not listed. A deeper folder counts as its parent.
set -euo pipefail
shopt -s nullglob
cd "${1:-$(dirname "$0")/..}"

shared=(include lib/{base,config,rpc,record,import,signal,model,rig,daq,engine,setup,stability})
daemon=(daemon/{host,record} daemon)
client=(lib/{convert,analysis,procedure} ctl
    ctl/{plot,stability,init,diagnose,identify,procedure,report,live,watch,panel,commands})

declare -A allowed # for each folder, those that it may include, between spaces
status=0

complain() {
    echo "$*" >&2
    status=1
}

# stack FOLDER...: each may include itself and those before it.
stack() {
    local folder below=' '

    for folder; do
        below+="$folder "
        allowed[$folder]=$below
    done
}

# layer_of FILE: sets `layer`.
layer_of() {
    layer=${1%/*}
    if [[ $1 =~ ^(include|(lib|ctl|daemon)/[^/]+)/ ]]; then
        layer=${BASH_REMATCH[1]}
    fi
}

# resolve FILE NAME: sets `header` to the file of this tree that the compiler would take, or to
# nothing. NAME begins with its quote or bracket.
resolve() {
    local name=${2:1} folders=(lib . include) folder

    [[ $2 == '<'* ]] || folders=("${1%/*}" "${folders[@]}")
    [[ $name != /* ]] || folders=(/)
    header=
    for folder in "${folders[@]}"; do
        [[ -f $folder/$name ]] || continue
        header=$folder/$name
        header=${header#./}
        if [[ $header == *./* || $header == *//* || -L $header ]]; then
            header=$(realpath --relative-to=. "$header")
        fi
        return
    done
}

# check_include FILE LINE TEXT
check_include() {
    local pattern='include[a-z_]*[[:space:]]*(["<][^">]+)' layer own header

    if [[ ! $3 =~ $pattern ]]; then
        complain "$1:$2: name the header itself, so that it can be checked"
        return
    fi
    resolve "$1" "${BASH_REMATCH[1]}"
    layer_of "$1"
    own=$layer
    [[ -n $header && -v allowed[$own] ]] || return 0

    layer_of "$header"
    [[ ${allowed[$own]} == *" $layer "* ]] || complain "$1:$2: $own may not include $header"
}

stack "${shared[@]}" "${daemon[@]}"
stack "${shared[@]}" "${client[@]}"

for path in {lib,ctl,daemon}/*/ lib/*.[ch]; do
    [[ -v allowed[${path%/}] ]] ||
        complain "${path%/} is in no layer; give it its place in tools/check-layers.sh"
done

while IFS=: read -r file line text; do
    check_include "$file" "$line" "$text"
done < <(grep -rnE --include='*.[ch]' '^[[:space:]]*#[[:space:]]*include' include lib ctl daemon)

exit "$status"
