"""Parses the arguments, runs the command, and words what ends it."""

import io
import os
import pkgutil
import sys
from collections.abc import Sequence

from autograder import preflight, use_one_thread
from autograder.cli.parser import new_parser
from autograder.model.errors import Trouble, UserError


def main(arguments: Sequence[str] | None = None) -> int:
    use_one_thread()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Windows code page cannot show every character
    try:
        options = new_parser().parse_args(arguments)
        outcome = pkgutil.resolve_name(options.run)(options)
        print(end="", flush=True)
        return 1 if outcome is False else 0
    except (UserError, Trouble) as error:
        return _fail(str(error))
    except OSError as error:
        if isinstance(error, BrokenPipeError) and _reader_has_left():
            return 141  # as a program that SIGPIPE ends
        cause = error.strerror or error
        return _fail(f"{error.filename or 'A file'} cannot be used ({cause}); correct that and run again.")
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if not preflight.IS_STUDENT_COPY:
            raise
        return _fail(preflight.crash(error))


def _reader_has_left() -> bool:
    """As `head` does. What is still unwritten is then dropped."""
    try:
        print(flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return True
    return False


def _fail(message: str) -> int:
    from autograder.files.text import printable

    print(printable(message), file=sys.stderr)
    return 2
