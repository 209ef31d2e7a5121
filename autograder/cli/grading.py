"""A grader's commands."""

from pathlib import Path

from autograder.cli.parser import Commands, Options, add_command, positive


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "grade", _grade)
    add = parser.add_argument
    add("assignment", metavar="ASSIGNMENT", help="a slug, as `list` shows them")
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="a submission, or a folder of them")
    add("--out", type=Path, metavar="DIR", required=True, help="where to write the results")
    add("-j", "--jobs", type=positive, metavar="N", help="submissions at a time (default: all cores)")
    add("--unconfined", action="store_true", help="run student code with your own rights")
    add("--release-hidden", action="store_true", help="show students the details of hidden tests")


def _grade(options: Options) -> int:
    """Grade submissions."""
    from autograder.batch.grade import grade
    from autograder.course import Course

    assignment = Course.find(options.course).assignment(options.assignment)
    graded = grade(assignment, options.inputs, options.out, options.jobs, options.unconfined, options.release_hidden)
    return 0 if graded else 1
