"""An instructor's commands."""

from pathlib import Path

from autograder.cli.parser import Commands, Options, add_command


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "demo", _demo)
    parser.add_argument("--out", type=Path, metavar="DIR", default=Path("demo-output"), help="default: %(default)s")

    add_command(commands, "list", _list)

    parser = add_command(commands, "build", _build)
    parser.add_argument("slugs", nargs="*", metavar="SLUG", help="default: every assignment")
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="where to write the zips")


def _demo(options: Options) -> int:
    """Build an assignment and grade a sample class."""
    from autograder.demo import run_demo

    return 0 if run_demo(options.out) else 1


def _list(options: Options) -> int:
    """Show the assignments."""
    from rich.console import Console

    from autograder.authoring.catalogue import HEADERS, catalogue
    from autograder.course import Course
    from autograder.reports.terminal import print_table

    print_table(Console(), HEADERS, catalogue(Course.find(options.course)))
    return 0


def _build(options: Options) -> int:
    """Write each assignment's zips."""
    from autograder.authoring.build import build
    from autograder.course import Course

    for assignment in Course.find(options.course).assignments(options.slugs):
        print(*build(assignment, options.out), sep="\n")
    return 0
