"""Questions that share a worker get the results that each would get in a worker of its own."""

import pytest
from support import SOLUTION, plan, scores, with_double

from autograder.marking import sitting
from autograder.protocol.messages import Perform
from autograder.sandbox.worker import Worker

# No reading of the text shows that this keeps state.
SLY = "\ndef notes():\n    holder = notes\n    holder.seen = getattr(holder, 'seen', [])\n    return holder.seen\n"
WORKS = {
    "right": SOLUTION,
    "wrong": with_double("return x**2"),
    "wrong when hidden": with_double("return 2 * x * (len(x) != 9)"),
    "raises when hidden": with_double("print(x)\nreturn 2 * x[range(len(x) + (len(x) == 9))]"),
    "exits": with_double("import os\nos._exit(0)"),
    "hangs when hidden": with_double("while len(x) == 9: pass\nreturn 2 * x"),
    "forbidden": with_double("import scipy.stats\nscipy.stats.zscore(x)\nreturn 2 * x"),
    "tampers": with_double("'<autograder permit>'\nreturn 2 * x"),
    "an import fails": with_double("return 2 * x if len(x) else nowhere", "from math import nowhere"),
    "leans on another question": with_double("global one\none = 1\nreturn 2 * x") + "total = lambda x: sum(x) * one",
    "is spoilt by another question": with_double("notes().append(1)\nreturn 2 * x", SLY)
    + "def total(x): return sum(x) + len(notes())",
    "blank": "",
}


@pytest.fixture
def requests(monkeypatch):
    """The calls that each worker got."""
    by_worker, ask = {}, Worker.ask

    def noting(worker, request, *rest):
        if isinstance(request, Perform):
            by_worker.setdefault(worker, []).append(request.call)
        return ask(worker, request, *rest)

    monkeypatch.setattr(Worker, "ask", noting)
    return by_worker


@pytest.mark.parametrize("work", WORKS.values(), ids=WORKS)
def test_the_result_is_the_same_without_it(toy, mark, monkeypatch, work):
    marker = toy.limited(seconds=1)
    swept = mark(work, marker)
    monkeypatch.setattr(sitting, "sweep", lambda *_: {})
    assert mark(work, marker) == swept


def test_right_work_needs_one_worker_which_meets_the_hidden_inputs_last(toy, mark, requests):
    assert mark(SOLUTION).passed
    [calls] = requests.values()
    cases = sorted((case for question in toy.recording.questions for case in question.cases), key=lambda c: c.hidden)
    assert [call.name for call in calls] == [answer.call.name for case in cases for answer in case.answers]


def test_a_hidden_failure_does_not_show_in_a_public_case(mark):
    def shown(hidden_factor):
        # Its public case of `total` passes only after `double` has run.
        total = f"def total(x): return sum(x) * bool(notes()) * (1 if sum(x) == 3.5 else {hidden_factor})"
        result = mark(with_double("notes().append(1)\nreturn 2 * x", SLY) + total)
        return scores(result)["total"], [question.public_part().cases for question in result.questions]

    (more, passing), (less, failing) = shown(1), shown(0)
    assert more > less
    assert passing == failing


@pytest.mark.parametrize(
    "code",
    [
        "seen = []\ndef f(x): return seen.append(x)",
        "def f(x):\n    global last\n    last = x",
        "def f(x, seen=[]): return x",
        "def f(x): f.last = x",
        "import functools\n@functools.cache\ndef f(x): return x",
        "import numpy as np\ndef f(x): np.seterr(all='raise')",
        "def f(x): return open('notes.txt').read()",
        "def f(x): return globals()['x']",
        "class f:\n    seen = []",
        "class f:\n    def __init__(self, seen={}): self.seen = seen",
        "import functools\nclass f:\n    @functools.cache\n    def g(self): return 1",
        "import helpers_of_mine\ndef f(x): return helpers_of_mine.g(x)",
    ],
)
def test_code_that_may_keep_state_is_left_out(code):
    assert plan({"a.py": code}, ["f"]).stateless == set()


def test_experiments_and_constants_are_no_state():
    code = "import numpy as np\nRATE = 0.1\ndef f(x, k=-1, top=np.inf): return x.copy() * RATE\nshown = [f(np.ones(2))]"
    assert plan({"a.py": code}, ["f"]).stateless == {"f"}
