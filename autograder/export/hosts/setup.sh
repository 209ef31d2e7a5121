#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -eu
cd "$(dirname "$0")"
export DEBIAN_FRONTEND=noninteractive
umask 022  # student code may run as a spare user, who must be able to read Python

python=python3
apt-get update
if ! /usr/bin/python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    # Ubuntu 22.04 has Python 3.10, and of 3.11 only a release candidate.
    python=python3.12
    apt-get install -y software-properties-common gnupg
    add-apt-repository -y ppa:deadsnakes/ppa
fi
apt-get install -y "$python" "$python-venv" libseccomp2

"/usr/bin/$python" -m venv /opt/ml-autograder
/opt/ml-autograder/bin/python -m pip install --no-cache-dir -r requirements.txt
/opt/ml-autograder/bin/python -m compileall -q autograder

# Starting a sandbox builds matplotlib's font cache, on which each submission would otherwise spend seconds.
/opt/ml-autograder/bin/python -c '
from autograder.sandbox.host import Sandbox
with Sandbox() as sandbox:
    sandbox.why_unconfined()'
