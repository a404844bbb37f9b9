#!/usr/bin/env bash
# Gradescope's own harness uses the system's python3, so ours gets a virtual environment.
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"
umask 022

if ! python3 -c 'import ensurepip' 2>/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq python3 python3-venv libseccomp2
fi
python3 -m venv "$source/../venv"
"$source/../venv/bin/python" -m pip install --quiet --requirement "$source/requirements.txt"
chmod 700 "$source"
