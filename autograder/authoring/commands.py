"""An instructor's commands."""

from argparse import Namespace

from rich.console import Console

from autograder.authoring import scaffold
from autograder.authoring.verify import verify
from autograder.export.build import build
from autograder.files.course import Course
from autograder.files.text import printable
from autograder.marking import recorder, session
from autograder.model.results import number
from autograder.reports.terminal import print_table


def list_assignments(options: Namespace) -> None:
    rows = []
    for master in Course.find(options.course).masters([]):
        questions = recorder.questions_of(master, session.collect(master.folder))
        points = number(sum(question.points for question in questions))
        rows.append((master.slug, master.settings.title, str(len(questions)), points))
    print_table(Console(), ("assignment", "title", "questions", "points"), rows)


def start_course(options: Namespace) -> None:
    course = scaffold.init(options.folder)
    print(f"Started a course of {len(course.slugs)} assignments in {course.root}.")
    print("Keep the folder private: it holds the references, the hidden tests and the secret seed.")
    print("In it, run `autograder verify`, then `autograder build --out dist`.")


def start_assignment(options: Namespace) -> None:
    print(*scaffold.new(options.slug, options.course), sep="\n")
    print(f"Edit these, and test them with `autograder verify {options.slug}`.")


def verify_each(options: Namespace) -> bool:
    failed = False
    for master in Course.find(options.course).masters(options.slugs):
        report = verify(master, options.seeds, options.mutate)
        print(printable(f"{master.slug}: {report}"), flush=True)
        failed |= bool(report.findings)
    return not failed


def build_each(options: Namespace) -> None:
    for master in Course.find(options.course).masters(options.slugs):
        print(*build(master, options.out, solved=options.solved), sep="\n")
