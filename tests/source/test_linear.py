"""Reading takes time in proportion to what was handed in. Where nothing is counted, a quadratic would take hours."""

import ast
import sys

import pytest
from support import FULL, SOLUTION, notebook

from autograder.batch.inputs import find_handins
from autograder.files.archives import write_files
from autograder.foreign.layout import layout_use
from autograder.foreign.otter.notebook import find_work
from autograder.model.assignment import Assignment
from autograder.source import syntax
from autograder.source.answers import AnswerFinder
from autograder.source.choosing import choose
from autograder.source.documents import read_documents
from autograder.source.fingerprints import fingerprints
from autograder.source.imports import imported_modules
from autograder.student.drafts import find_drafts

ASSIGNMENT = Assignment("Toy", FULL, 6, slug="toy", names=list(FULL))
COLAB = "# Commented out IPython magic to ensure Python compatibility.\n"
JUPYTEXT = "# ---\n# jupyter:\n# ---\n"


def steps(action):
    """The lines of Python that it runs."""
    count = 0

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    finally:
        sys.settrace(before)
    return count


def assert_linear(cost):
    assert cost(400) < 2.3 * cost(200)


def chain(size):
    return {f"m{n}.py": f"import m{(n + 1) % size}\ndef double(x):\n    return {n}\n".encode() for n in range(size)}


def namesakes(size):
    return {f"{n}/tools.py": f"import tools\ndouble = {n}".encode() for n in range(size)}


def notebooks(size):
    return {f"{n}/toy.ipynb": notebook(SOLUTION if n == size - 1 else f"x = {n}") for n in range(size)}


@pytest.mark.parametrize("files", [chain, namesakes, notebooks])
def test_choosing_among_many_files(files):
    assert_linear(lambda size: steps(lambda: choose(files(size), ASSIGNMENT)))
    assert_linear(lambda size: steps(lambda: find_work(files(size), ASSIGNMENT, ())))


def test_many_drafts(toy, tmp_path):
    def cost(size):
        write_files(tmp_path, chain(size // 8))
        return steps(lambda: find_drafts(tmp_path, toy.recording))

    smaller = cost(200)
    assert cost(400) < 2.3 * smaller


def test_many_inputs(tmp_path):
    write_files(tmp_path, chain(400))
    paths = sorted(tmp_path.iterdir())
    assert_linear(lambda size: steps(lambda: find_handins(paths[:size], [tmp_path / "out"], "toy")))
    known = [handin.receipt() for handin in find_handins(paths, [], "toy")]
    assert_linear(lambda size: steps(lambda: find_handins(paths[:size], [], "toy", known=known[:size])))


@pytest.mark.parametrize("line", ["%time x = 1", "!ls", "    %ls", "print 'x'", "x = (", "x = [1,", "%%time", "'''a'"])
def test_many_magics_or_errors(monkeypatch, line):
    parsed, parse = [], ast.parse
    monkeypatch.setattr(ast, "parse", lambda source: parsed.append(len(source)) or parse(source))

    def cost(size):
        parsed.clear()
        source = ("if 1:\n" if line[0] == " " else "") + f"{line}\n" * size + "def last(): 0"
        lines = steps(lambda: syntax.parse(source))
        return lines + sum(parsed)

    assert_linear(cost)


def test_what_follows_many_errors_is_kept():
    assert syntax.parse("x = (\n!ls\nprint 1\n" * 2000 + "def last(): 0")[-1].name == "last"


@pytest.mark.parametrize(
    "run", [" ", "\t", "a", "a,", "get_", "#", "`", "'", "%time ", "\n", "# \n", "](", "[", "src=", "mo.md("], ids=repr
)
def test_long_runs(run):
    long = run * (300_000 // len(run))
    for above in ("!ls\n", COLAB, JUPYTEXT):
        source = f"{above}def double(x):\n{long}+ 1)\n# Answer (why):{long}\nfrom {long} import {long}"
        for name in ("toy.py", "toy.md"):
            choose(files := {name: source.encode()}, ASSIGNMENT)
            AnswerFinder(["why"], [], ["double"]).find(read_documents(files)[0])
    syntax.parse(source)
    layout_use(source), imported_modules(source), fingerprints(source[:100_000], "")
