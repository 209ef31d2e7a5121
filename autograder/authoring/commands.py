"""An instructor's commands."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from rich.console import Console

from autograder.authoring import scaffold
from autograder.authoring.update import apply_update, plan_update
from autograder.authoring.verify import verify
from autograder.export.build import build
from autograder.files import packages
from autograder.files.course import Course, Master
from autograder.files.text import printable
from autograder.marking import recorder, session
from autograder.model.errors import UserError
from autograder.model.results import number
from autograder.reports.terminal import print_table


def _usable(course: Path | None, slugs: list[str]) -> Iterator[Master]:
    """An assignment that lacks a package is refused if it was named. Otherwise a line says that it is left out."""
    for master in Course.find(course).masters(slugs):
        if not (problem := packages.want_of(master.slug, master.settings.requires)):
            yield master
        elif slugs:
            raise problem
        else:
            print(printable(f"Left out: {problem}"), flush=True)


def list_assignments(options: Namespace) -> None:
    rows = []
    for master in _usable(options.course, []):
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


def update_course(options: Namespace) -> None:
    course, bank = scaffold.own_course(options.course, "update"), Course.bundled()
    if course == bank:
        raise UserError(f"{course.root} is the bank itself", "run this in a course that `autograder init` made.")
    update = plan_update(course, bank)
    if not options.dry_run:
        apply_update(course, bank, update)
    replaced = [name for name, new in update.changes.items() if new is not None and name not in update.added]
    verb = (lambda done: f"Would be {done}") if options.dry_run else str.capitalize
    lists = {
        verb("replaced"): replaced,
        verb("added"): update.added,
        verb("removed"): [name for name, new in update.changes.items() if new is None],
        f"Left alone, since you and the bank both changed them (see {bank.root})": update.both_changed,
        "Left alone, since you changed them. The bank has nothing new in them": update.own_changes,
        "Not updated at all": [f"{slug}: {reason}." for slug, reason in update.held_back.items()],
    }
    for heading, names in lists.items():
        if names:
            print(printable("\n  ".join([f"{heading} ({len(names)}):", *names])))
    if update.backup:
        print(f"The files as they were are in {update.backup}.")
    if not update.changes:
        print("There is nothing to replace.")
    elif not options.dry_run:
        print("Run `autograder build --out dist`, then `autograder verify`.")


def verify_each(options: Namespace) -> bool:
    failed = False
    for master in _usable(options.course, options.slugs):
        report = verify(master, options.seeds, options.mutate)
        print(printable(f"{master.slug}: {report}"), flush=True)
        failed |= bool(report.findings)
    return not failed


def build_each(options: Namespace) -> None:
    for master in _usable(options.course, options.slugs):
        print(*build(master, options.out, solved=options.solved), sep="\n")
