"""Every command's arguments. A command is named and not imported, so that `--help` is instant."""

import argparse
import re
from pathlib import Path
from typing import Any, NoReturn

from autograder.model.errors import UserError
from autograder.preflight import IS_STUDENT_COPY

_REMEMBERED = (
    "roster column groups marks skip-written written due late-penalty grace extensions against install absent all"
).split()


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message[0].upper()}{message[1:]}; see `{self.prog} --help`.")

    def add_course_option(self, default: object) -> None:
        summary = "the course's folder (default: the nearest course, else the bundled bank)"
        shown = argparse.SUPPRESS if IS_STUDENT_COPY else summary
        self.add_argument("--course", type=Path, metavar="DIR", default=default, help=shown)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib import metadata

        print(f"autograder {metadata.version('ml-autograder')}")
        parser.exit()


def new_parser() -> Parser:
    if IS_STUDENT_COPY:
        summary = "Check and pack your work. This is a student's copy, without the commands for staff."
        parser, roles = Parser(prog="python -m autograder", description=summary), [_for_students]
    else:
        summary = "Build, check and grade machine-learning assignments."
        parser, roles = Parser(prog="autograder", description=summary), [_for_authors, _for_students, _for_graders]
        parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    parser.add_course_option(default=None)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for add_commands in roles:
        add_commands(commands)
    return parser


def _command(commands: Any, name: str, run: str, summary: str) -> Any:
    """`run` names a function of the options. It returns False for the exit code 1."""
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.add_course_option(default=argparse.SUPPRESS)
    parser.set_defaults(run=f"autograder.{run}")
    return parser


def _for_authors(commands: Any) -> None:
    def command(name: str, run: str, summary: str) -> Any:
        return _command(commands, name, f"authoring.commands:{run}", summary).add_argument

    add = _command(commands, "demo", "demo:run_demo", "Build an assignment and grade a sample class.").add_argument
    add("--out", type=Path, metavar="DIR", default=Path("demo-output"), help="default: %(default)s")
    command("list", "list_assignments", "Show the assignments.")
    add = command("init", "start_course", "Start a private course from the bank, with a fresh secret seed.")
    add("folder", type=Path, metavar="DIR", help="a new or empty folder")
    add = command("new", "start_assignment", "Start an assignment from a small working example.")
    add("slug", metavar="SLUG", help="the assignment's short name, such as moving_average")

    add = command("update", "update_course", "Bring this bank's fixes into a course, and keep your own changes.")
    add("--dry-run", action="store_true", help="only say what would be done")

    add = command("verify", "verify_each", "Test the tests. Exits with 1 on any finding.")
    add("slugs", nargs="*", metavar="SLUG", help="default: every assignment")
    add("--seeds", type=_positive, metavar="N", default=0, help="repeat under N other secret seeds")
    add("--mutate", action="store_true", help="plant small faults in the reference, and list survivors")

    add = command("build", "build_each", "Write each assignment's zips.")
    add("slugs", nargs="*", metavar="SLUG", help="default: every assignment")
    add("--out", type=Path, metavar="DIR", required=True, help="where to write the zips")
    add("--solved", action="store_true", help="also write the notebook with the reference filled in")


def _for_students(commands: Any) -> None:
    check = _command(commands, "check", "student.commands:check", "Run the public tests on your work.")
    submit = _command(commands, "submit", "student.commands:submit", "Check your saved work, then pack it to hand in.")
    for parser in (check, submit):
        parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: the file that you edited")
    check.add_argument("-q", "--question", action="append", default=[], help="check only this question")
    check.add_argument("--json", action="store_true", help="print each result as one line of JSON")
    modes = check.add_mutually_exclusive_group()
    modes.add_argument("--watch", action="store_true", help="check again whenever you save")
    modes.add_argument("--pdb", action="store_true", help="run the first failing call in Python's debugger")


def _for_graders(commands: Any) -> None:
    parser = _command(commands, "grade", "batch.grade:grade_command", "Grade submissions.")
    add = parser.add_argument
    add(
        "assignment",
        metavar="ASSIGNMENT",
        help="a slug from `list`, an otter zip or notebook, or nbgrader's source/NAME",
    )
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="a submission, a folder of them or an LMS download")
    add("--out", type=Path, metavar="DIR", required=True, help="where to write the results")
    add("-j", "--jobs", type=_positive, metavar="N", help="submissions at a time (default: all cores)")
    add("--scheduler", metavar="ADDRESS", help="mark on this Dask cluster, which must be private")
    add("--unconfined", action="store_true", help="run student code with your own rights")
    add("--release-hidden", action="store_true", help="show students the details of hidden tests")
    add = parser.add_argument_group("roster and policy", "The results folder remembers these.").add_argument
    tables = {"type": Path, "metavar": "TABLE", "action": "append"}
    add("--roster", type=Path, metavar="TABLE", help="the LMS's gradebook export, or any table with ids")
    add("--column", metavar="NAME", help="the export's column for this assignment")
    add("--groups", type=Path, metavar="TABLE", help="a group for each student; its members share their work")
    add("--marks", **tables, help="marks, overrides and comments, besides marks.csv in --out; may be repeated")
    add("--skip-written", action="store_true", help="leave the written questions out of the total")
    add(
        "--written",
        type=_worth,
        action="append",
        default=[],
        metavar="ID=POINTS",
        help="what a written question is worth",
    )
    add("--due", metavar="TIME", help="with a time zone, like '2031-03-04 23:59 America/New_York'")
    add("--late-penalty", metavar="RATE", help="like 10%%/day of the maximum, 2/hour in points, or 25%%/once")
    add("--grace", metavar="LENGTH", help="lateness that is forgiven, like 15m")
    add("--extensions", **tables, help="each student's own due date, or extra time; may be repeated")
    add("--against", type=Path, action="append", metavar="PATH", help="earlier work to compare with; may be repeated")
    add(
        "--forget",
        action="append",
        default=[],
        choices=_REMEMBERED,
        metavar="NAME",
        help=f"drop one of: {', '.join(_REMEMBERED)}",
    )
    add = parser.add_argument_group("otter and nbgrader").add_argument
    add("--install", action="store_true", help="run on the course's own requirements, installed once; remembered")
    add("--seconds", type=_positive, metavar="N", help="CPU time for a statement or a test")
    add("--memory-mb", type=_positive, metavar="N", help="memory for a submission")

    summary = "Mark written answers, and review and regrade, in a browser."
    add = _command(commands, "mark", "web.server:mark_command", summary).add_argument
    add("results", type=Path, metavar="RESULTS", help="the folder that `grade` wrote")
    add("--port", type=_port, metavar="N", default=0, help="default: any that is free")
    add("--host", metavar="H", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    add("--no-browser", action="store_true", help="only print the address")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"'{text}' is not a port, from 0 to 65535")
    return int(text)


def _worth(text: str) -> tuple[str, float]:
    if not ((found := re.fullmatch(r"(.+)=(\d{1,4}(?:\.\d+)?)", text)) and float(found[2])):
        raise argparse.ArgumentTypeError(f"'{text}' is not a question and its points, like q2=4")
    return found[1], float(found[2])


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above zero")
    return int(text)
