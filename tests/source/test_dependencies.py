"""Leaving out experiments must give what a full run gives."""

import contextlib
import dataclasses
import marshal
import random
import sys
from types import ModuleType

import numpy as np
import pytest
from msgspec.structs import replace
from support import FULL, SOLUTION, first_failure, notebook, plan, scores, with_double

from autograder.model.assignment import Limits
from autograder.source import syntax
from autograder.worker import randomness
from autograder.worker.guard.library_rule import PERMIT
from autograder.worker.loader import compile_statement

PRELUDE = """
import math
a, b, c = [1], [2], [3]
k = 1
def f(): return k
def g(): return 0
class Box:
    size = 1
    @classmethod
    def grow(cls): cls.size += 1
class Plain:
    def get(self): return 1
"""
STATEMENTS = [
    "{x} = [{n}]",
    "{x} = {y}",
    "{x}.append({n})",
    "{x}[0] += {n}",
    "{x} += [k]",
    "k = {n}",
    "k += len({x})",
    "for k in range({n}): pass",
    "[{x}.append(k) for k in range(2)]",
    "(k := {n})",
    "holder = dict(item={x})",
    "holder['item'].append({n})",
    "def g(): {x}.append({n})",
    "def g():\n    global k\n    k = {n}",
    "def g(into={x}): into.append({n})",
    "def g(): return f()",
    "def push(into): into.append({n})",
    "push({x})",
    "alias = g",
    "alias()",
    "g()",
    "Box.grow()",
    "Box.size = {n}",
    "Plain.get = lambda self: {n}",
    "def patch(kind): kind.get = lambda self: {n}",
    "patch(Plain)",
    "other = Plain",
    "other.get = lambda self: -{n}",
    "setattr(Box, 'size', {n})",
    "globals()['k'] = {n}",
    "del {x}",
    "def f(): return list({x}), k",
    "def f(): return Box.size, Plain().get()",
    "def f({x}=0): return {x}, k",
    "def f(seen={x}): return list(seen)",
    "if len({x}) > 1:\n    def f(): return {n}",
]


def outcome(codes):
    namespace = {PERMIT: lambda callee: callee}
    for code in codes:
        with contextlib.suppress(Exception):
            exec(code, namespace)
    try:
        return namespace["f"]()
    except Exception as error:
        return type(error)


def test_generated_programs_give_the_same_function():
    rng = random.Random(0)
    left_out = 0
    for _ in range(1500):
        chosen = rng.choices(STATEMENTS, k=10)
        lines = [s.format(x=rng.choice("abc"), y=rng.choice("abc"), n=rng.randint(2, 99)) for s in chosen]
        source = PRELUDE + "\n".join(lines)
        everything = [compile_statement(node, "s") for node in syntax.parse(source)]
        needed = [marshal.loads(statement.code) for statement in plan({"s": source}, ["f"]).statements.values()]
        assert outcome(needed) == outcome(everything), source
        left_out += len(everything) - len(needed)
    assert left_out > 1500


def test_an_experiment_is_not_run(mark):
    experiment = (
        "import matplotlib.pyplot as plt\nx = np.ones(3)\nwhile True:\n    plt.plot(double(x), Tally(0).value())"
    )
    result = mark(with_double("return 2 * x") + experiment)
    assert (scores(result), result.remarks) == (FULL, [])


def test_settings_are_run(mark):
    deep = "import sys\nsys.setrecursionlimit(9000)\ndef deep(n): return deep(n - 1) if n else 2"
    assert scores(mark(with_double("return deep(5000) * x", deep))) == FULL


LIBRARY = """
level, table = 1, {}
def tune(n):
    global level
    before, level = level, n
    return before
def current(): return table
class Switch:
    def flip(self): tune(-level)
"""
WITH_LIBRARIES = [
    "gadget.tune({n})",
    "before = gadget.tune({n})",
    "from gadget import tune as adjust",
    "adjust({n})",
    "gadget.level = {n}",
    "gadget.table['k'] = {n}",
    "held = gadget.current()",
    "held['k'] = {n}",
    "switch = gadget.Switch()",
    "switch.flip()",
    "other = gadget",
    "other.tune(k)",
    "k = {n}",
    "def set_up(n):\n    import gadget as inner\n    inner.tune(n)",
    "set_up({n})",
    "np.set_printoptions(precision={n} % 8)",
    "old = np.seterr(divide='raise')",
    "from numpy import seterr as choose",
    "choose(divide='ignore')",
    "settings = np",
    "settings.set_printoptions(precision=k % 8)",
    "np.random.seed({n})",
    "random.seed({n})",
    "noise = np.random.rand(), random.random()",
    "drawn = np.random.rand(), random.random()",
    "def experiment(seed):\n    np.random.seed(seed)\n    return np.mean(np.random.rand(3))",
    "result = experiment({n})",
    "data = np.arange({n})",
    "np.mean(data)",
    "class Model:\n    def get(self):\n        raise NotImplementedError",
    "class Model:\n    def __init__(self): pass\n    def get(self): pass",
    "Model.get = lambda self: {n}",
    "setattr(Model, 'get', lambda self: -{n})",
]
READERS = ["gadget.level, dict(gadget.table)", "str(np.array([1 / 3])), np.geterr()", "drawn", "Model().get() + 0"]


def test_generated_programs_that_use_libraries_give_the_same_function(monkeypatch):
    def in_fresh_libraries(codes):
        monkeypatch.setitem(sys.modules, "gadget", ModuleType("gadget"))
        exec(LIBRARY, vars(sys.modules["gadget"]))
        with np.errstate(), np.printoptions(), randomness.borrowed():
            randomness.seed(0)
            return outcome(codes)

    rng, left_out = random.Random(0), 0
    in_fresh_libraries([])
    for _ in range(1200):
        lines = [statement.format(n=rng.randint(2, 99)) for statement in rng.choices(WITH_LIBRARIES, k=12)]
        last = f"def f(): return {rng.choice(READERS)}"
        source = "\n".join(["import gadget, random, numpy as np", "k = 1", *lines, last])
        everything = [compile_statement(node, "s") for node in syntax.parse(source)]
        planned = plan({"s": source}, ["f", "Model"])
        needed = [marshal.loads(planned.statements[index].code) for index in planned.needed["f"]]
        right = in_fresh_libraries(everything)
        if not isinstance(right, type):  # a leftover stub is forgiven, so the loader may do better than an error
            assert in_fresh_libraries(needed) == right, source
        left_out += len(everything) - len(needed)
    assert left_out > 4000


@pytest.mark.parametrize(
    ("before", "factor"),
    [
        ("import calendar\ncalendar.setfirstweekday(2)", "calendar.firstweekday()"),
        ("import csv\ncsv.field_size_limit(2)", "csv.field_size_limit()"),
        ("import os\nprevious = os.umask(2)", "os.umask(2)"),
        ("import matplotlib\nmatplotlib.rc('lines', linewidth=2)", "matplotlib.rcParams['lines.linewidth']"),
        ("import matplotlib\nfrom pylab import plot", "len([matplotlib.pyplot, 0])"),
        (
            "from sklearn.experimental import enable_iterative_imputer\n"
            "from sklearn.impute import IterativeImputer as I",
            "len([I, 0])",
        ),
    ],
    ids=range(6),
)
def test_what_configures_a_library_is_run(mark, toy, before, factor):
    patient = dataclasses.replace(toy, settings=replace(toy.settings, limits=Limits()))
    assert scores(mark(with_double(f"return {factor} * x", before), patient)) == FULL


@pytest.mark.parametrize("fill", ["Tally.{0} = {0}", "setattr(Tally, '{0}', {0})", "class Tally(Tally): {0} = {0}"])
def test_a_stub_class_may_be_filled_in_later(mark, toy, fill):
    methods = {
        "__init__": "def __init__(self, start): self.sum = start",
        "add": "def add(self, amount): self.sum += amount",
        "value": "def value(self): return self.sum",
    }
    cells = [toy.recording.template, *(f"{code}\n{fill.format(name)}" for name, code in methods.items())]
    assert scores(mark({"toy.ipynb": notebook(*cells)}))["Tally"] == 1


def test_slow_seeded_experiments_are_left_out(mark):
    experiments = "def trial(seed):\n    np.random.seed(seed)\n    while True: total(np.random.rand())\n"
    experiments += "".join(f"print(trial({seed}))\n" for seed in range(4))
    result = mark(with_double("return TWO * x") + experiments + "TWO = np.sqrt(4)")
    assert (scores(result), result.remarks) == (FULL, [])


def test_hanging_experiments_do_not_cost_a_later_constant(mark):
    source = "TWO = np.ones(1)\n" + "while TWO[0]: print(TWO)\n" * 5 + "TWO = np.sqrt([4])\n"
    assert scores(mark(with_double("return TWO * x", source))) == FULL


def test_thousands_of_statements(mark, toy):
    patient = dataclasses.replace(toy, settings=replace(toy.settings, limits=Limits()))
    chains = "unused = np.ones(3)\nk = 2.0\n" + "unused = unused + 1\nk = abs(k)\n" * 5000
    result = mark(with_double("return k * x", chains), patient)
    assert (scores(result), result.status) == (FULL, "ok")


@pytest.mark.parametrize(
    "use", ["from tools import double", "from tools import *", "import tools\ndouble = tools.double"]
)
def test_a_helpers_syntax_error_is_named(mark, use):
    main = SOLUTION.replace("def double", "def other") + use
    failure = first_failure(mark({"toy.py": main, "tools.py": "\ndef double(x):\n    return 2 * x)\n"})).failure
    assert "SyntaxError" in failure.message and (failure.place.file, failure.place.line) == ("tools.py", 3)
