#!/usr/bin/env bash
# Checks the types of the panel's JavaScript, and lints it.
set -euo pipefail
cd "$(dirname "$0")/.."

# Debian's programs find their modules here, whichever Node.js comes first on the path.
export NODE_PATH=/usr/share/nodejs

tsc --project ctl/panel/page
eslint --max-warnings 0 --format unix ctl/panel/page
