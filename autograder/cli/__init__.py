"""Argument parsing and nothing else. A command imports what it needs when it runs, so `--help` is instant."""

import io
import sys
from collections.abc import Sequence

from autograder import preflight, use_one_thread
from autograder.cli import authoring, grading, student
from autograder.cli.parser import Parser
from autograder.model.errors import Trouble, UserError


def main(arguments: Sequence[str] | None = None) -> int:
    use_one_thread()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Windows code page cannot show every character
    if preflight.IS_STUDENT_COPY:
        summary = "Check and pack your work. This is a student's copy, without the commands for staff."
        parser, roles = Parser(prog="python -m autograder", description=summary), [student]
    else:
        summary = "Build, check and grade machine-learning assignments."
        parser, roles = Parser(prog="autograder", description=summary), [authoring, student, grading]
    parser.add_course_option(default=None)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for role in roles:
        role.add_commands(commands)
    try:
        options = parser.parse_args(arguments)
        return int(options.run(options))
    except (UserError, Trouble) as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(
            f"{error.filename or 'A file'} cannot be used ({error.strerror or error}); correct that and run again."
        )
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if not preflight.IS_STUDENT_COPY:
            raise
        return _fail(preflight.crash(error))


def _fail(message: str) -> int:
    from autograder.files.text import printable

    print(printable(message), file=sys.stderr)
    return 2
