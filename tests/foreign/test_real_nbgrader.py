"""Our scores beside those of the real `nbgrader autograde`, for each student and cell."""

import contextlib
import json
import shutil
import sqlite3

import pytest
from nbgrader_support import (
    RIGHT,
    SQUARES,
    answered,
    cell,
    check,
    function,
    graded,
    locked,
    place,
    prose,
    solution,
    without,
    write,
)

pytestmark = pytest.mark.installs

_SCORES = """
    SELECT student_id, notebook.name, base_cell.name, coalesce(auto_score, 0) FROM grade
    JOIN grade_cells ON grade_cells.id = cell_id JOIN base_cell ON base_cell.id = cell_id
    JOIN notebook ON notebook.id = base_cell.notebook_id
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
"""


class Course:
    def __init__(self, root, run):
        self.root, self.run = root, run

    def release(self, files, *options):
        """Gives the notebooks that students get."""
        write(self.root, files)
        self.run(self.root, "nbgrader", "generate_assignment", "ps1", *options)
        return [json.loads(path.read_text())["cells"] for path in sorted(self.root.glob("release/ps1/*.ipynb"))]

    def differences(self, students, source="source/ps1"):
        """Our score and nbgrader's, wherever they differ. We get neither its database nor its release."""
        files = {f"submitted/{id}/ps1/{name}": file for id, own in students.items() for name, file in own.items()}
        write(self.root, files)
        self.run(self.root, "nbgrader", "autograde", "ps1")
        with contextlib.closing(sqlite3.connect(self.root / "gradebook.db")) as database:
            theirs = database.execute(_SCORES).fetchall()
        (self.root / "gradebook.db").unlink()
        shutil.rmtree(self.root / "release")
        self.rows, _ = graded(self.root, source=source)
        cells = {
            (id, f"{book}.{name}" if f"{book}.{name}" in self.rows[id] else name): score
            for id, book, name, score in theirs
        }
        automatic = {key: score for key, score in cells.items() if key[1] != "why"}
        assert {id for id, _ in automatic} == {*students} and any(automatic.values()) and not all(automatic.values())
        ours = {(id, name): float(self.rows[id][name]) for id, name in automatic}
        return {key: (ours[key], score) for key, score in automatic.items() if ours[key] != pytest.approx(score)}


@pytest.fixture
def course(tmp_path, peer):
    return Course(tmp_path, peer("nbgrader==0.9.6", "numpy"))


def test_functions_with_hidden_tests_and_where_we_are_fairer(course):
    [blank] = course.release({"source/ps1/hw.ipynb": SQUARES})
    work = answered(blank, **RIGHT)
    warns = "import warnings\ndef total(n):\n    warnings.warn('slow')\n    return sum(squares(n))"
    students = {
        "public_only": answered(work, squares="def squares(n):\n    return [1, 4] * (n // 2)", small="pass"),
        "edited_lock": answered(work, setup="LIMIT = 3"),
        "moved": [work[place(work, "limit")], *without(work, "limit")],
        "unfair": without(answered(work, total=warns), "limit"),
    }
    differences = course.differences({id: {"hw.ipynb": cells} for id, cells in students.items()})
    assert differences == {("unfair", "limit"): (1, 0), ("unfair", "sums"): (1.5, 0)}
    assert {row["status"] for row in course.rows.values()} == {"ok"}


def test_partial_credit_and_what_a_kernel_does(course):
    endings = {
        "part": "0.5 * x",
        "whole_number": "x",
        "zero": "x - x",
        "negative": "-x",
        "nan": "float('nan')",
        "text": "'0.5'",
        "listed": "[0.5]",
        "false": "x == 0",
        "numpy": "np.float64(0.25 * x)",
        "quiet": "0.5 * x;",
        "printed": "print(0.5); display(0.5)",
        "not_last": "0.5\npass",
        "in_a_branch": "if x: 0.5",
        "complains": "import sys\nif x > 1: print('no', file=sys.stderr)",
        "syntax": "if x > 1: eval('(')",
        "unit": "import unittest\nif x > 1: unittest.TextTestRunner().run(unittest.FunctionTestCase(lambda: 1 / 0))",
        "exits": "if x > 1: raise SystemExit",
        "magic": "%%time\nassert x == 1",
        "awaits": "import asyncio\nawait asyncio.sleep(0)\n0.75",
        "environment": "import os\nassert os.environ['NBGRADER_EXECUTION'] == 'autograde'",
        "source": "import inspect\nassert 'for' not in inspect.getsource(f)",
        "leaves": "shared = x\nassert x == 1",
        "finds": "assert shared",
        "asks": "input()",
        "no_sys": "assert had_sys is False",
    }
    source = [
        cell("had_sys = 'sys' in globals()\nimport numpy as np"),
        solution("x", "x = 1"),
        function("f", "", "return 1"),
    ]
    source += [check(id, code, points=2) for id, code in endings.items()]
    [blank] = course.release({"source/ps1/hw.ipynb": source})
    students = {
        "one": answered(blank, x="x = 1", f="def f():\n    return 1"),
        "two": answered(blank, x="x = 2\n1 / 0\nx = 1", f="def f():\n    for _ in 'a': return 1"),
    }
    assert course.differences({id: {"hw.ipynb": cells} for id, cells in students.items()}) == {}


def test_several_notebooks_with_files_and_a_configuration(course):
    config = """c = get_config()
c.CourseDirectory.source_directory = 'master'
c.Execute.timeout = 3
c.ClearHiddenTests.begin_test_delimeter = 'SECRET ON'
c.ClearHiddenTests.end_test_delimeter = 'SECRET OFF'
c.Autograde.exclude_overwriting = {'ps1': ['mine.py']}
c.IncludeHeaderFooter.header = 'master/header.ipynb'
"""
    first = [
        locked("load", "import tools, mine\nrows = open('data/rows.txt').read().split()"),
        solution("count", "count = len(rows)"),
        check("t", "# SECRET ON\nassert count == tools.COUNT\n# SECRET OFF"),
        check("module", "assert mine.two() == 2"),
        check("own_data", "assert open('data/own.txt').read()"),
    ]
    second = [prose("# Two"), function("wait", "", "return None"), check("t", "wait()"), check("after", "assert HEAD")]
    files = {
        "a.ipynb": first,
        "b.ipynb": second,
        "tools.py": "COUNT = 3",
        "data/rows.txt": "a b c",
        "mine.py": "two = int",
    }
    files = {f"master/ps1/{name}": file for name, file in files.items()}
    a, b = course.release(files | {"nbgrader_config.py": config, "master/header.ipynb": [locked("head", "HEAD = 1")]})
    a = answered(a, count="count = len(rows)")
    students = {
        "both": {
            "a.ipynb": a,
            "b.ipynb": answered(b, wait="def wait():\n    while True: pass", head="HEAD = 0"),
            "mine.py": "def two(): return 2",
            "data/rows.txt": "edited",
            "data/own.txt": "mine",
        },
        "half": {"a.ipynb": answered(a, count="count = 4"), "tools.py": "COUNT = 4", "mine.py": "two = int"},
    }
    assert course.differences(students, "master/ps1") == {}
    assert [course.rows["both"][id] for id in ("a.t", "module", "own_data", "b.t", "after")] == [
        "1",
        "1",
        "1",
        "0",
        "1",
    ]


_TEMPLATES = """
python3:
    setup: "from hashlib import sha1"
    hash: 'sha1({{snippet}}.encode("utf-8") + b"{{salt}}").hexdigest()'
    dispatch: "type({{snippet}})"
    normalize: "str({{snippet}})"
    check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
    success: "print('Passed')"
    templates:
        default:
            - test: "{{snippet}}"
              fail: "{{snippet}} is wrong"
"""


def test_autotests_and_an_old_schema(course):
    tests = [check("seen", "### AUTOTEST cube(2)"), check("unseen", "", "### HASHED AUTOTEST cube(-3); cube(0)", 2)]
    source = [function("cube", "n", "return n**3"), *tests]
    [blank] = course.release({"source/ps1/hw.ipynb": source, "autotests.yml": _TEMPLATES}, "--source_with_tests")
    for version, own in enumerate(source):
        own["metadata"]["nbgrader"]["schema_version"] = version + 1
    write(course.root, {"source/ps1/hw.ipynb": source})
    students = {"right": "cube = lambda n: n * n * n", "positive": "cube = lambda n: abs(n)**3"}
    assert course.differences({id: {"hw.ipynb": answered(blank, cube=code)} for id, code in students.items()}) == {}
    assert [course.rows[id]["autograded"] for id in students] == ["3", "1"]
