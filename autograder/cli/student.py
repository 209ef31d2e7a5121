"""A student's commands."""

from pathlib import Path

from autograder.cli.parser import Commands, Options, add_command


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "check", _check)
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: the file that you edited")
    parser.add_argument("-q", "--question", action="append", default=[], help="check only this question")


def _check(options: Options) -> int:
    """Run the public tests on your work."""
    from autograder.student.check import check

    result = check(options.file, options.question, options.course)

    from rich.console import Console

    from autograder.reports.terminal import print_check

    print_check(Console(), result)
    return 0 if result.passed else 1
