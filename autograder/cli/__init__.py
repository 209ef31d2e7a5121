"""Argument parsing and nothing else. A command imports what it needs when it runs, so `--help` is instant."""

import sys
from collections.abc import Sequence

from autograder import use_one_thread
from autograder.cli import authoring, grading, student
from autograder.cli.parser import Parser
from autograder.errors import UserError


def main(arguments: Sequence[str] | None = None) -> int:
    use_one_thread()
    parser = Parser(prog="autograder", description="Build, check and grade machine-learning assignments.")
    parser.add_course_option(default=None)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for role in (authoring, student, grading):
        role.add_commands(commands)
    try:
        options = parser.parse_args(arguments)
        return int(options.run(options))
    except UserError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(
            f"{error.filename or 'A file'} cannot be used ({error.strerror or error}); correct that and run again."
        )
    except KeyboardInterrupt:
        return 130


def _fail(message: str) -> int:
    from autograder.reports.text import printable

    print(printable(message), file=sys.stderr)
    return 2
