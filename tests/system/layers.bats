#!/usr/bin/env bats
# tools/check-layers.sh, on a small tree with one offence at a time.

bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir -p include lib/{base,daq/comedi,engine,analysis} ctl/{plot,report} daemon/record tests
    touch {lib/{base,daq/comedi,engine,analysis},ctl,ctl/{plot,report},daemon,daemon/record,tests}/a.h
}

check() {
    "$DS_SOURCE/tools/check-layers.sh" .
}

@test "a folder may include itself, those below it and the system" {
    printf '#include %s\n' '"a.h"' '"ctl/a.h"' '"../plot/a.h"' '<analysis/a.h>' '<sys/un.h>' \
        >ctl/report/b.c
    printf '#include %s\n' '"daemon/record/a.h"' '"daq/comedi/a.h"' >daemon/b.c
    run -0 check
    [[ -z $output ]]
}

@test "an include that leads upward is found, however it is spelled" {
    local file line

    while read -r file line; do
        echo "$line" >"$file"
        run -1 check
        [[ $output == "$file:1: "* && ${#lines[@]} == 1 ]]
        rm "$file"
    done <<'CASES'
lib/base/b.c #include "engine/a.h"
lib/base/b.c #include <engine/a.h>
lib/base/b.c #include "../engine/a.h"
lib/base/b.c #include "base/../engine/a.h"
lib/base/b.c #include "lib/engine/a.h"
lib/base/b.h #  include"engine/a.h"
lib/base/b.c #include HEADER
lib/daq/comedi/b.c #include "engine/a.h"
lib/engine/b.c #include "tests/a.h"
lib/analysis/b.c #include "ctl/a.h"
ctl/b.c #include "plot/a.h"
ctl/plot/b.c #include "ctl/report/a.h"
ctl/b.c #include "daemon/a.h"
daemon/b.c #include "analysis/a.h"
daemon/record/b.c #include "daemon/a.h"
CASES
}

@test "a folder that is in no layer is noticed" {
    local folder

    for folder in {lib,ctl,daemon}/extra; do
        mkdir "$folder"
        run -1 check
        [[ $output == "$folder is in no layer"* ]]
        rmdir "$folder"
    done
}
