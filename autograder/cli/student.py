"""A student's commands."""

from pathlib import Path

from autograder.cli.parser import Commands, Options, add_command


def add_commands(commands: Commands) -> None:
    check, submit = add_command(commands, "check", _check), add_command(commands, "submit", _submit)
    for parser in (check, submit):
        parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: the file that you edited")
    check.add_argument("-q", "--question", action="append", default=[], help="check only this question")
    check.add_argument("--json", action="store_true", help="print each result as one line of JSON")
    modes = check.add_mutually_exclusive_group()
    modes.add_argument("--watch", action="store_true", help="check again whenever you save")
    modes.add_argument("--pdb", action="store_true", help="run the first failing call in Python's debugger")


def _check(options: Options) -> int:
    """Run the public tests on your work."""
    from autograder.student.commands import check

    return int(not check(options.file, options.course, options.question, options.json, options.watch, options.pdb))


def _submit(options: Options) -> int:
    """Check your saved work, then pack it to hand in."""
    from autograder.student.commands import submit

    submit(options.file, options.course)
    return 0
