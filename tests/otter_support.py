"""Builds otter assignments and notebooks, and grades them both ways."""

import json
import runpy
from textwrap import indent
from types import SimpleNamespace

import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from support import ROOT

from autograder.files.archives import read_path, write_zip
from autograder.foreign import LIMITS
from autograder.foreign.otter.marker import OtterMarker

courses = SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks" / "otter_courses.py")))
GRADER = "import otter\ngrader = otter.Notebook()"


def ok(name, *cases, **spec):
    """An OK-format test. A case is a doctest, or a dict that holds one under `code`."""
    cases = [{"code": case, "hidden": False} if isinstance(case, str) else case for case in cases]
    return f"OK_FORMAT = True\ntest = { ({'name': name, 'suites': [{'cases': cases}]} | spec)!r}"


def true(name, *expressions, **spec):
    return ok(name, *(f">>> bool({expression})\nTrue" for expression in expressions), **spec)


def raising(name, *cases, top=""):
    """An exception-based test. A case is the decorator's arguments, the function's, and its body."""
    functions = [
        f"@test_case({options})\ndef case_{number}({arguments}):\n{indent(body, '    ')}"
        for number, (options, arguments, body) in enumerate(cases)
    ]
    return "\n".join(
        ["from otter.test_files import test_case", "OK_FORMAT = False", f"name = {name!r}", top, *functions]
    )


def as_bytes(files):
    return {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}


def bundle(folder, tests, files=None, extra=None, **settings):
    members = {f"tests/{stem}.py": source for stem, source in tests.items()}
    members |= {f"files/{name}": content for name, content in (files or {}).items()}
    path = folder / "autograder.zip"
    path.write_bytes(write_zip(as_bytes(members | {"otter_config.json": json.dumps(settings)} | (extra or {}))))
    return path


def cells(*sources, **metadata):
    """A notebook. A cell is its source, or that and its metadata."""
    pairs = [(source, {}) if isinstance(source, str) else source for source in sources]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    made = [new_code_cell(source, metadata=marks) for source, marks in pairs]
    return nbformat.writes(new_notebook(cells=made, metadata=kernel | metadata))


def mark(sandbox, zip_path, work, limits=LIMITS):
    """`work` is a path, files by name, or a notebook's text."""
    marker = OtterMarker(zip_path, limits)
    files = {"hw.ipynb": work} if isinstance(work, str) else work
    return marker.mark(sandbox, marker.choose(as_bytes(files) if isinstance(files, dict) else read_path(files)))


def live(zip_path, submission):
    """What the real otter makes of it: its results, and its results.json."""
    from otter.run import capture_run_output, main

    with capture_run_output():
        results = main(str(submission), autograder=str(zip_path), output_dir=str(zip_path.parent))
    assert not results.has_catastrophic_failure()
    return results, json.loads((zip_path.parent / "results.json").read_text())


def verdicts(result):
    return {q.id: (q.score, q.points, [not case.failure for case in q.cases]) for q in result.questions}


def live_verdicts(results):
    return {
        name: (round(test.score, 4), round(test.possible, 4), [case.passed for case in test.test_case_results])
        for name, test in results.results.items()
    }
