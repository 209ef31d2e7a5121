"""A grader's commands."""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.cli.parser import Commands, Options, add_command, positive
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.batch.exam import ExamSource


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "grade", _grade)
    add = parser.add_argument
    add("assignment", metavar="ASSIGNMENT", help="a slug, as `list` shows them, or an otter autograder zip")
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="a submission, or a folder of them")
    add("--out", type=Path, metavar="DIR", required=True, help="where to write the results")
    add("-j", "--jobs", type=positive, metavar="N", help="submissions at a time (default: all cores)")
    add("--unconfined", action="store_true", help="run student code with your own rights")
    add("--release-hidden", action="store_true", help="show students the details of hidden tests")
    add("--seconds", type=positive, metavar="N", help="CPU time for a cell or test of an otter assignment")
    add("--memory-mb", type=positive, metavar="N", help="memory for a submission to an otter assignment")


def _grade(options: Options) -> int:
    """Grade submissions."""
    from autograder.batch.grade import grade

    source = _source(options)
    graded = grade(source, options.inputs, options.out, options.jobs, options.unconfined, options.release_hidden)
    return 0 if graded else 1


def _source(options: Options) -> "ExamSource":
    from autograder.batch.course_exam import CourseSource
    from autograder.course import Course, Limits

    given = {"seconds": options.seconds, "load_seconds": options.seconds, "memory_mb": options.memory_mb}
    limits = {name: value for name, value in given.items() if value}
    if options.assignment.lower().endswith(".zip"):
        otter = importlib.import_module("autograder.batch.otter")
        return otter.OtterSource(Path(options.assignment), Limits(**limits) if limits else None)
    if limits:
        raise UserError("--seconds and --memory-mb are for otter zips; set [limits] in assignment.toml instead.")
    return CourseSource(Course.find(options.course).assignment(options.assignment))
