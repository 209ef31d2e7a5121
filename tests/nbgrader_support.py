"""Writes nbgrader courses, and what students make of their notebooks."""

import copy
import json

from support import autograder, grades

from autograder.files.archives import write_files
from autograder.foreign.nbgrader.cells import marked_cells, source_cell
from autograder.foreign.nbgrader.config import NbgraderConfig


def cell(text, kind="code", id=None, **marks):
    metadata = {}
    if id:
        metadata["nbgrader"] = {"schema_version": 3, "grade_id": id, "grade": False, "solution": False, "locked": False}
        metadata["nbgrader"] |= marks
    runnable = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "source": text, "metadata": metadata, **runnable}


def prose(text):
    return cell(text, "markdown")


def solution(id, code, before="", indent=""):
    lines = ["### BEGIN SOLUTION", *code.split("\n"), "### END SOLUTION"]
    return cell(before + "\n".join(indent + line for line in lines), id=id, solution=True)


def function(name, arguments, body):
    return solution(name, body, f"def {name}({arguments}):\n", "    ")


def check(id, public, hidden="", points=1):
    region = f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" if hidden else ""
    return cell(public + region, id=id, grade=True, locked=True, points=points)


def locked(id, code):
    return cell(code, id=id, locked=True)


def manual(id, text, points, kind="markdown"):
    return cell(text, kind, id, grade=True, solution=True, points=points)


def task(id, text, points):
    return cell(text, "markdown", id, task=True, locked=True, points=points)


def notebook(cells):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    return json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 2}).encode()


def released(cells):
    """As `nbgrader generate_assignment` would. The comparison with nbgrader uses its own."""
    texts = [source_cell(marked, NbgraderConfig()).released for marked in marked_cells(notebook(cells))]
    return [copy.deepcopy(own) | {"source": text} for own, text in zip(cells, texts, strict=True)]


def id_of(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


def place(cells, id):
    return [*map(id_of, cells)].index(id)


def answered(cells, **answers):
    return [copy.deepcopy(own) | {"source": answers.get(id_of(own), own["source"])} for own in cells]


def without(cells, *ids):
    return [own for own in cells if id_of(own) not in ids]


def inserted(cells, after, *more):
    at = place(cells, after) + 1
    return [*cells[:at], *more, *cells[at:]]


def write(root, files):
    def encoded(content):
        return notebook(content) if isinstance(content, list) else content.encode()

    write_files(root, {name: encoded(content) for name, content in files.items()})


def graded(root, *options, inputs=("submitted",), source="source/ps1"):
    """The rows of grades.csv, and what was printed."""
    done = autograder("grade", root / source, *(root / name for name in inputs), "--out", root / "out", *options)
    assert done.returncode == 0, done.stderr
    return grades(root / "out"), done.stdout


SQUARES = [
    prose("# Squares"),
    locked("setup", "import math\nLIMIT = 10"),
    prose("Give the squares from 1 to n."),
    function("squares", "n", "return [i * i for i in range(1, n + 1)]"),
    check("small", "assert squares(2) == [1, 4]", "assert squares(7717)[-1] == 59552089, 'the last of 7717'", 2),
    check("limit", "assert len(squares(LIMIT)) == 10"),
    prose("Add them up."),
    function("total", "n", "return sum(squares(n))"),
    check("sums", "", "assert total(3) == 14", 1.5),
    prose("Why is the sum cubic?"),
    manual("why", "It has n terms of up to n squared.", 3),
    task("style", "Write clearly.\n=== BEGIN MARK SCHEME ===\nOne for names.\n=== END MARK SCHEME ===", 1),
]
RIGHT = {
    "squares": "def squares(n):\n    return [k**2 for k in range(1, n + 1)]",
    "total": "def total(n):\n    return sum(squares(n))",
}
