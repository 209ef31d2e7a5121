"""Leaving out experiments must give what a full run gives."""

import contextlib
import marshal
import random

from support import FULL, scores, with_double

from autograder.sandbox.library_rule import PERMIT
from autograder.sandbox.loader import program, syntax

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
        everything = [program.compile_statement(node, "s") for node in syntax.parse(source)]
        needed = [marshal.loads(step["code"]) for step in program.prepare({"s": source}, ["f"], [])["steps"].values()]
        assert outcome(needed) == outcome(everything), source
        left_out += len(everything) - len(needed)
    assert left_out > 1500


def test_an_experiment_is_not_run(mark):
    experiment = (
        "import matplotlib.pyplot as plt\nx = np.ones(3)\nwhile True:\n    plt.plot(double(x), Tally(0).value())"
    )
    result = mark(with_double("return 2 * x") + experiment)
    assert (scores(result), result.notes) == (FULL, [])


def test_settings_are_run(mark):
    deep = "import sys\nsys.setrecursionlimit(9000)\ndef deep(n): return deep(n - 1) if n else 2"
    assert scores(mark(with_double("return deep(5000) * x", deep))) == FULL
