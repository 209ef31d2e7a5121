"""Loading keeps all that can be kept."""

import json
import random

import pytest
from support import FULL, SOLUTION, first_failure, notebook, plan, scores, with_double

from autograder.files.archives import read_path, write_zip
from autograder.source import syntax

WITHOUT_DOUBLE = FULL | {"double": 0}

HARMLESS = [
    "from google.colab import drive\ndrive.mount('/content/drive')",
    "x = open('missing.csv').read()",
    "import not_installed, math",
    "x = input('name? ')",
    "import sys\nx = sys.exit(1)",
    "x = exit()",
    "import os\nx = os._exit(3)",
    "import ctypes\nx = ctypes.string_at(0)",
    "while True: x = 1",
    "import time\nx = time.sleep(1000)",
    "x = bytearray(10**11)",
    "%matplotlib inline\n!pip install torch\nx = !ls\nnp.sum?",
    "for x in range(2):\n    !echo hi",
    "import matplotlib.pyplot as plt\nx = plt.figure()\nplt.show()",
    "pip install numpy",
    "x = (1,\n",
    "return 3",
]


@pytest.mark.parametrize("kind", ["script", "cell"])
@pytest.mark.parametrize("statement", HARMLESS)
def test_a_failing_statement_stops_nothing(mark, statement, kind):
    # `double` names every variable above it, so none of them is left out as an experiment.
    source = f"{statement}\n{SOLUTION}\ndef double(v):\n    return 2 * v if True else (x, drive, math)\n"
    assert scores(mark(source if kind == "script" else {"toy.ipynb": notebook(source)})) == FULL


def test_a_statement_that_hangs_is_named(mark):
    result = mark("factor = 2\nwhile factor: pass\n" + with_double("return factor * x") + "\nfactor += 0")
    assert scores(result) == FULL
    assert result.remarks == [
        "toy.py, line 2 was skipped: it used more than 0.8 s of CPU time (limits.load_seconds)",
    ]


def test_many_hanging_statements_still_leave_the_definitions(mark):
    source = "factor = 2\n" + "while True: factor = 2\n" * 30 + with_double("return factor * x")
    assert scores(mark(source)) == FULL


@pytest.mark.parametrize("body", ["return 2 * (x", "return 2 * x)", '"""Unclosed.\nreturn x', "  a = 1\nreturn x"])
def test_a_syntax_error_costs_one_function(mark, body):
    result = mark(SOLUTION.replace('"""Twice each value."""', body.replace("\n", "\n    ")))
    assert scores(result) == WITHOUT_DOUBLE
    assert first_failure(result).failure.kind == "load"


def test_a_missing_value_is_traced_to_its_statement(mark):
    failure = first_failure(mark("factor = float(open('f.txt').read())\n" + with_double("return factor * x"))).failure
    assert (failure.kind, failure.place.line) == ("load", 1)
    assert "FileNotFoundError" in failure.message


@pytest.mark.parametrize("magic", ["%%time", "%%capture out", "# timed\n%%time"])
def test_definitions_inside_cell_magics_exist(mark, magic):
    assert scores(mark({"toy.ipynb": notebook(f"{magic}\n{SOLUTION}", "%%bash\ndouble=3")})) == FULL


def test_a_percent_sign_that_continues_a_line_is_python(mark):
    assert scores(mark("%matplotlib inline\n" + with_double("return x * (9\n% 7)"))) == FULL


@pytest.mark.parametrize("magic", ["%%timeit", "%%python"])
def test_a_cell_with_a_namespace_of_its_own_replaces_nothing(mark, magic):
    assert scores(mark({"toy.ipynb": notebook(SOLUTION, f"{magic}\ndouble = total = None")})) == FULL


def test_pasted_prompts_are_forgiven(mark):
    pasted = ">>> def double(x):\n...     return 2 * np.asarray(x)"
    assert scores(mark({"toy.ipynb": notebook(SOLUTION, "double = None", pasted)})) == FULL


def test_a_notebook_that_was_to_be_run_is_flagged(mark):
    work = notebook("%run utils.ipynb", "def double(x): return twice(x)")
    assert mark({"toy.ipynb": work, "utils.ipynb": notebook("def twice(x): return 2 * x")}).status == "needs_review"


def test_only_a_notebook_runs_its_main_block(mark):
    source = SOLUTION + "if __name__ == '__main__':\n    double = abs\n"
    assert scores(mark(source)) == FULL
    assert scores(mark({"toy.ipynb": notebook(source)})) == WITHOUT_DOUBLE


@pytest.mark.parametrize(
    "cells",
    [
        [SOLUTION, SOLUTION],
        [SOLUTION, "def double(x):\n    raise NotImplementedError"],
        [SOLUTION.replace("import numpy as np", "")],
        [with_double("return TWO * x"), "TWO = math.sqrt(4)", "import math"],
        ["%%writefile tools.py\ntwo = 2", "import tools", with_double("return tools.two * x")],
    ],
    ids=["duplicated", "stub left below", "imports deleted", "reordered", "writefile"],
)
def test_rearranged_cells(mark, cells):
    assert scores(mark({"toy.ipynb": notebook(*cells)})) == FULL


def test_colab_notebook_with_an_unknown_kernel(mark):
    cell = {"cell_type": "code", "metadata": {"id": "a"}, "source": [SOLUTION], "outputs": [{"data": 1}]}
    colab = {"nbformat": 4, "nbformat_minor": 0, "metadata": {"kernelspec": {"name": "mine"}}, "cells": [cell]}
    assert scores(mark({"Copy of toy.ipynb": "\ufeff" + json.dumps(colab)})) == FULL


@pytest.mark.parametrize(
    "content",
    [
        SOLUTION.encode("utf-8-sig"),
        SOLUTION.replace("\n", "\r\n").encode(),
        ("# coding: latin-1\n" + with_double("return é * x", "é = 2")).encode("latin-1"),
        ("# café\n" + SOLUTION).encode("cp1252"),
    ],
    ids=["byte-order mark", "CRLF", "coding line", "stray byte"],
)
def test_text_as_editors_save_it(mark, content):
    assert scores(mark({"toy.py": content})) == FULL


@pytest.mark.parametrize("module", ["helpers", "autograder", "solution", "random", "json", "lib.tools"])
def test_helper_modules(mark, module):
    helper = "open('missing')\ndef twice(x):\n    return 2 * x\n"
    main = with_double("return twice(x)", f"from {module} import twice")
    result = mark({"work/toy.py": main, f"work/{module.replace('.', '/')}.py": helper})
    assert (scores(result), result.status) == (FULL, "ok")


def test_a_helpers_experiments_are_left_out_too(mark):
    helper = "# café\nimport os\nFACTOR = len([0, 0])\nwhile True: pass\nos._exit(1)\n".encode("cp1252")
    assert scores(mark({"toy.py": with_double("import tools\nreturn tools.FACTOR * x"), "tools.py": helper})) == FULL


def test_a_notebook_that_only_imports_the_work(mark):
    files = {"toy.py": SOLUTION + "while True: print(double(1))", "run.ipynb": notebook("from toy import *")}
    assert scores(mark(files)) == FULL


def test_a_package_of_helpers(mark):
    files = {
        "toy.py": with_double("return twice(x)", "from .lib import twice"),
        "lib/__init__.py": "from .tools import twice",
        "lib/tools.py": "from . import values\ndef twice(x):\n    return values.TWO * x",
        "lib/values.py": "TWO = 2",
    }
    assert scores(mark(files)) == FULL


def test_the_edited_file_is_graded(mark, toy):
    result = mark({"toy.py": toy.recording.template, "final (1).ipynb": notebook(SOLUTION)})
    assert (scores(result), result.status) == (FULL, "ok")


def test_two_edited_files_need_review(mark):
    result = mark({"toy.py": "def double(x):\n    return x + x\n", "toy.ipynb": notebook(SOLUTION)})
    assert scores(result) == FULL
    assert result.review == ["toy.ipynb was graded, but toy.py may hold work too."]


def test_two_copies_of_one_answer_do_not(mark):
    assert mark({"toy.py": SOLUTION, "toy.ipynb": notebook(SOLUTION)}).status == "ok"


def test_a_zip_in_a_zip(toy, sandbox, tmp_path):
    inner = write_zip({"a/b/mine.py": SOLUTION.encode(), "__MACOSX/a/b/._mine.py": b"\0"})
    (tmp_path / "s.zip").write_bytes(write_zip({"inner.zip": inner}))
    submission = toy.read(lambda: read_path(tmp_path / "s.zip"))
    assert scores(toy.mark(sandbox, submission)) == FULL


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"toy.py": ""}, "toy.py is empty"),
        ({"toy.ipynb": notebook(SOLUTION)[:200]}, "toy.ipynb is damaged"),
        ({"toy.ipynb": "<html></html>"}, "neither a notebook nor a Python file"),
        ({"toy.pdf": "%PDF"}, "no .py or .ipynb file. It holds toy.pdf"),
        ({"toy.py": "x = 1\n" * 400_000}, "limit of 2 MB of code"),
    ],
    ids=range(5),
)
def test_an_unreadable_file_gets_a_reason(mark, files, reason):
    result = mark(files)
    assert result.score == 0
    assert reason in result.notes[0]


def test_damaged_source_never_breaks_the_loader():
    rng = random.Random(0)
    junk = ["(", ")", '"""', "\n", "\n  ", "%", "!", "\\", "\0", "def ", "@", "%%time\n", "\f", ":"]
    for _ in range(400):
        at = rng.randrange(SOLUTION.index("def total"))
        damaged = SOLUTION[:at] + "".join(rng.choices(junk, k=rng.randint(1, 3))) + SOLUTION[at:]
        assert plan({"toy.py": damaged}, list(FULL)).needed["Tally"], damaged


def test_syntax_errors_keep_their_line_numbers():
    (_, broken, last) = syntax.parse("a = 1\n\ndef f():\n    return )\n\nb = 2")
    assert (broken.line, broken.names, last.lineno) == (4, ("f",), 6)
