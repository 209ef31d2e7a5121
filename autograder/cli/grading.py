"""A grader's commands."""

from pathlib import Path
from typing import TYPE_CHECKING

from autograder.cli.parser import Commands, Options, add_command, positive
from autograder.model.errors import UserError

if TYPE_CHECKING:
    from autograder.batch.markers import LazyMarker


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "grade", _grade)
    add = parser.add_argument
    add("assignment", metavar="ASSIGNMENT", help="a slug, as `list` shows them, or an otter autograder zip")
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="a submission, a folder of them or an LMS download")
    add("--out", type=Path, metavar="DIR", required=True, help="where to write the results")
    add("-j", "--jobs", type=positive, metavar="N", help="submissions at a time (default: all cores)")
    add("--scheduler", metavar="ADDRESS", help="mark on this Dask cluster, which must be private")
    add("--unconfined", action="store_true", help="run student code with your own rights")
    add("--release-hidden", action="store_true", help="show students the details of hidden tests")
    add = parser.add_argument_group("roster and policy").add_argument
    add("--roster", type=Path, metavar="TABLE", help="the LMS's gradebook export, or any table with ids")
    add("--column", metavar="NAME", help="the export's column for this assignment")
    add("--marks", type=Path, metavar="TABLE", help="marks, overrides and comments (default: marks.csv in --out)")
    add("--due", metavar="TIME", help="with a time zone, like '2031-03-04 23:59 America/New_York'")
    add("--late-penalty", metavar="RATE", help="like 10%%/day of the maximum, 2/hour in points, or 25%%/once")
    add("--grace", metavar="LENGTH", help="lateness that is forgiven, like 15m")
    add("--extensions", type=Path, metavar="TABLE", help="each student's own due date, or extra time")
    add = parser.add_argument_group("otter zips").add_argument
    add("--seconds", type=positive, metavar="N", help="CPU time for a cell or test of an otter assignment")
    add("--memory-mb", type=positive, metavar="N", help="memory for a submission to an otter assignment")


def _grade(options: Options) -> int:
    """Grade submissions."""
    from autograder.batch.grade import Job, grade
    from autograder.gradebook.deadline import Deadline

    names = "inputs out jobs scheduler unconfined release_hidden roster column marks extensions".split()
    deadline = Deadline.read(options.due, options.grace, options.late_penalty)
    job = Job(_marker(options), deadline=deadline, **{name: getattr(options, name) for name in names})
    return 0 if grade(job) else 1


def _marker(options: Options) -> "LazyMarker":
    from msgspec.structs import replace

    from autograder.batch.home_course import find_master
    from autograder.batch.markers import for_course, for_otter
    from autograder.files.text import printable
    from autograder.foreign.otter import LIMITS

    given = {"seconds": options.seconds, "load_seconds": options.seconds, "memory_mb": options.memory_mb}
    limits = {name: value for name, value in given.items() if value}
    if options.assignment.lower().endswith(".zip"):
        return for_otter(Path(options.assignment), replace(LIMITS, **limits))
    if limits:
        raise UserError("--seconds and --memory-mb are for otter zips; set [limits] in assignment.toml instead.")
    master, notice = find_master(options.assignment, options.out, options.course)
    if notice:
        print(printable(notice))
    return for_course(master)
