"""The entry point of the exported autograders."""

import sys
from pathlib import Path

from autograder import use_one_thread
from autograder.model.errors import UserError

use_one_thread()

from autograder.export.hosts import gradescope, otter_run  # noqa: E402  they import NumPy

try:
    match sys.argv[1:]:
        case ["otter", checks]:
            otter_run.main(Path(checks))
        case ["gradescope", seconds, memory_mb, *flags] if flags in ([], ["--unconfined"]):
            gradescope.main(float(seconds), int(memory_mb), confined=not flags)
        case _:
            sys.exit("Usage: otter CHECKS, or gradescope SECONDS MEMORY_MB [--unconfined]")
except UserError as error:
    sys.exit(str(error))
