"""What reading the code finds, and that it finds nothing in right code."""

import pytest
from support import BANK

from autograder.source.calls import CallGraph
from autograder.source.flaws import flaws_of

LOOP = "def f(x):\n    best = total = 0\n    for v in x:\n        {}\n    return best, total"
FLAWED = {
    "returns": LOOP.format("if v: return 1\n        else: return 2"),
    "unread": "def f(x, k): return x",
    "overwritten": "def f(k):\n    k = 3\n    return k",
    "stored": "class f:\n    def __init__(self, depth): self.depth = depth",
    "dropped": "def f(x):\n    x.astype(float)\n    return x",
    "xor": "def g(x): return x ^ 2\ndef f(x): return g(x)",
    "repeated": "def f(k): return [[]] * k",
    "reset": LOOP.format("total = 0\n        total += v"),
    "stale": LOOP.format("if v > best: total = v"),
    "alias": "def f(w):\n    v = w\n    v[0] = 0\n    return v + w",
    "shared": "class f:\n    seen = []",
    "unused": "def f(x):\n    centred = x - x.mean()\n    return x",
}


@pytest.mark.parametrize("kind", FLAWED)
def test_each_flaw_is_found_alone(kind):
    graph = CallGraph({"a.py": FLAWED[kind]}, {}, ["f"])
    assert [flaw.kind for flaw in flaws_of(graph, "f", ["f"])] == [kind]


@pytest.mark.parametrize("slug", BANK.slugs)
def test_the_banks_right_solutions_have_none(slug):
    master = BANK.master(slug)
    for path in [master.reference / "solution.py", *master.reference.glob("right/*.py")]:
        graph, names = CallGraph({path.name: path.read_text(encoding="utf-8")}, {}, ()), master.settings.points
        found = {(flaw.kind, flaw.name) for name in names for flaw in flaws_of(graph, name, names)}
        # AdaBoost's weights can be updated from the error alone, and a classifier need draw nothing.
        assert found <= {"adaboost": {("unread", "alpha")}, "neural_net": {("unread", "rng")}}.get(slug, set())


def test_a_draft_that_nothing_imports_is_no_part_of_the_work():
    scripts = {"tools.py": "def g(): return h()", "old.py": "def g(): return f()"}
    graph = CallGraph({"a.py": "import tools as t\ndef f(): return t.g()"}, scripts, ())
    assert {"g", "h"} <= graph.reach("f") and "f" not in graph.reach("g")
