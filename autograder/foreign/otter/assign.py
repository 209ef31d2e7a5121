"""Runs `otter assign` for its autograder zip alone. It changes directory, so it has a process of its own."""

import sys
from typing import Any
from unittest import mock


def main(master: str, result: str) -> None:
    from otter import assign
    from otter.run import AutograderConfig

    write = assign.write_output_directories

    def write_and_generate(assignment: Any) -> bool:
        has_tests = write(assignment)
        if not assignment.generate_enabled:
            assignment.generate = AutograderConfig()
        return bool(has_tests)

    # A course that is linked to Gradescope would ask for a password.
    no_login = mock.patch("otter.generate.APIClient.get_token", return_value="")
    with no_login, mock.patch.object(assign, "write_output_directories", write_and_generate):
        assign.main(master, result, no_pdfs=True, no_run_tests=True)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as error:
        print(f"{type(error).__name__}: {error}")
        sys.exit(1)
