"""The entry point of the exported autograders."""

import argparse
import sys
from pathlib import Path

from autograder import use_one_thread
from autograder.model.errors import UserError

use_one_thread()

from autograder.export.hosts import gradescope, otter_run  # noqa: E402  they import NumPy

parser = argparse.ArgumentParser()
hosts = parser.add_subparsers(dest="host", required=True)
hosts.add_parser("otter").add_argument("checks", type=Path)
add = hosts.add_parser("gradescope").add_argument
add("seconds", type=float)
add("memory_mb", type=int)
add("--unconfined", action="store_true")
options = parser.parse_args()

try:
    if options.host == "otter":
        otter_run.main(options.checks)
    else:
        gradescope.main(options.seconds, options.memory_mb, not options.unconfined)
except UserError as error:
    sys.exit(str(error))
