"""Paths and builders that the tests share."""

import csv
import subprocess
import sys
import time
from pathlib import Path

from autograder.files.course import Course
from autograder.files.notebooks import Cell, write_cells
from autograder.protocol import messages
from autograder.worker import loader

ROOT = Path(__file__).parents[1]
BANK = Course(ROOT)
TOY = Course(ROOT / "tests" / "toy")
SOLUTION = (TOY.root / "reference/toy/solution.py").read_text()
FULL = {"double": 3, "total": 2, "Tally": 1}


def autograder(*arguments, python=sys.executable, **options):
    """Runs the command as a user would."""
    command = [python, "-m", "autograder", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def wait_for(condition):
    """Gives its first true value."""
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def notebook(*sources):
    return write_cells([Cell("code", source) for source in sources])


def with_double(body, before=""):
    """The toy's solution, with this body for `double`."""
    return f"{SOLUTION}\n{before}\ndef double(x):\n" + "".join(f"    {line}\n" for line in body.split("\n"))


def plan(code, names):
    return loader.plan(messages.Prepare(code, names, [], []))


def scores(result):
    return {question.id: question.score for question in result.questions}


def first_failure(result):
    return next(question.first_failed for question in result.questions if not question.passed)


def grades(out):
    with open(out / "grades.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def table(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def column(name, out="out"):
    """One column of grades.csv, by student."""
    return {id: row[name] for id, row in grades(Path(out)).items()}


def answered(text, code=SOLUTION):
    """A script that answers the written question `why`."""
    return f"{code}\n# Answer (why):\n# {text}\n"
