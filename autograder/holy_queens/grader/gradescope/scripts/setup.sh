#!/usr/bin/env bash
# Gradescope's own harness uses the system's python3, so ours gets a virtual environment.
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"
umask 022

find_python() {
    for python in python3 python3.13 python3.12 python3.11 python3.10; do
        if "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then
            return 0
        fi
    done
    return 1
}

if ! find_python && command -v apt-get >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq python3 python3-venv libseccomp2
fi
if ! find_python; then
    echo "holy-queens needs Python 3.10 or later, and this image has $(python3 --version 2>&1)." \
        "Under Configure Autograder, choose Ubuntu 22.04 or later as the base image." >&2
    exit 1
fi
"$python" -m venv "$source/../venv"
python="$(dirname "$source")/venv/bin/python"
cd "$source"
# The course's own versions may need a newer Python than this image has.
"$python" -m pip install --quiet --requirement requirements.txt --constraint versions.txt \
    || "$python" -m pip install --quiet --requirement requirements.txt
chmod 700 "$source"
"$python" -c 'import matplotlib.font_manager'  # which lists the fonts once, and not in each run
"$python" -m holy_queens run-on-gradescope --prove "$(dirname "$source")"
