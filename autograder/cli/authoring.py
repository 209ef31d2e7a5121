"""An instructor's commands."""

from pathlib import Path

from autograder.cli.parser import Commands, Options, add_command, positive


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "demo", _demo)
    parser.add_argument("--out", type=Path, metavar="DIR", default=Path("demo-output"), help="default: %(default)s")

    add_command(commands, "list", _list)

    parser = add_command(commands, "init", _init)
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")

    parser = add_command(commands, "new", _new)
    parser.add_argument("slug", metavar="SLUG", help="the assignment's short name, such as moving_average")

    parser = add_command(commands, "verify", _verify)
    parser.add_argument("slugs", nargs="*", metavar="SLUG", help="default: every assignment")
    parser.add_argument("--seeds", type=positive, metavar="N", default=0, help="repeat under N other secret seeds")
    parser.add_argument("--mutate", action="store_true", help="plant small faults in the reference, and list survivors")

    parser = add_command(commands, "build", _build)
    parser.add_argument("slugs", nargs="*", metavar="SLUG", help="default: every assignment")
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="where to write the zips")
    parser.add_argument("--solved", action="store_true", help="also write the notebook with the reference filled in")


def _demo(options: Options) -> int:
    """Build an assignment and grade a sample class."""
    from autograder.demo import run_demo

    return 0 if run_demo(options.out) else 1


def _list(options: Options) -> int:
    """Show the assignments."""
    from rich.console import Console

    from autograder.authoring.catalogue import HEADERS, catalogue
    from autograder.files.course import Course
    from autograder.reports.terminal import print_table

    print_table(Console(), HEADERS, catalogue(Course.find(options.course)))
    return 0


def _init(options: Options) -> int:
    """Start a private course from the bank, with a fresh secret seed."""
    from autograder.authoring.scaffold import init

    course = init(options.folder)
    print(f"Started a course of {len(course.slugs)} assignments in {course.root}.")
    print("Keep the folder private: it holds the references, the hidden tests and the secret seed.")
    print("In it, run `autograder verify`, then `autograder build --out dist`.")
    return 0


def _new(options: Options) -> int:
    """Start an assignment from a small working example."""
    from autograder.authoring.scaffold import new

    print(*new(options.slug, options.course), sep="\n")
    print(f"Edit these, and test them with `autograder verify {options.slug}`.")
    return 0


def _verify(options: Options) -> int:
    """Test the tests. Exits with 1 on any finding."""
    from autograder.authoring.verify import verify
    from autograder.files.course import Course
    from autograder.files.text import printable

    failed = False
    for master in Course.find(options.course).masters(options.slugs):
        report = verify(master, options.seeds, options.mutate)
        print(printable(f"{master.slug}: {report}"), flush=True)
        failed |= bool(report.findings)
    return int(failed)


def _build(options: Options) -> int:
    """Write each assignment's zips."""
    from autograder.export.build import build
    from autograder.files.course import Course

    for master in Course.find(options.course).masters(options.slugs):
        print(*build(master, options.out, solved=options.solved), sep="\n")
    return 0
