#!/bin/sh
# embed.sh FILE...: prints the C that defines ds_shipped_files, of ctl/init/shipped.h.
set -eu

echo '#include "ctl/init/shipped.h"'
count=0
for file; do
    count=$((count + 1))
    bytes=$(od -An -v -tu1 "$file")
    echo "static const unsigned char file${count}[] = {"
    echo "$bytes" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
done

echo 'const struct ds_shipped_file ds_shipped_files[] = {'
count=0
for file; do
    count=$((count + 1))
    echo "{\"${file##*/}\", (const char *)file$count, sizeof file$count - 1},"
done
echo '{0}};'
