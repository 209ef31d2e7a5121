"""What is refused when the tests are recorded, and what a recording keeps from students."""

import json

import numpy as np
import pytest
from support import SOLUTION, first_failure, scores, with_double

from autograder.authoring.verify import verify
from autograder.export.hosts.otter_run import feedback_by_question
from autograder.export.student_zip import student_files
from autograder.lms.gradescope import results_json
from autograder.marking.course_marker import CourseMarker
from autograder.model.errors import UserError
from autograder.source.stubs import Stubs

MORE = """
def nothing(): pass
def maybe(n): return n or None
def fitted(): return Tally(3)
def letter(): return "Quokka"
def draw(): return np.random.rand(), np.random.default_rng().random()
def when():
    import pandas
    return pandas.NaT
def ranked():
    import pandas
    return pandas.Series([1, 3, 2], index=list("abc")).sort_values(ascending=False)
class Net:
    def __init__(self): self.w, self.params = np.zeros(2), {"w": 0}
    def fit(self): return self
    def score(self): return self.w.sum()
"""


@pytest.fixture
def record(course):
    def add(path, text):
        with open(course.root / path, "a") as file:
            file.write(text)

    def record(body, question="extra", hidden="", mistakes=""):
        add("reference/toy/solution.py", MORE)
        add("reference/toy/mistakes.py", mistakes)
        for file, lines in (("public", body), ("hidden", hidden)):
            head = f"\n@question({question!r})\ndef test_{file}(expect, student):\n    "
            add(f"assignments/toy/test_{file}.py", lines and head + lines.replace("\n", "\n    "))
        return CourseMarker.record(course.master("toy"))

    return record


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("expect.nothing()", "every call returns None or an object"),
        ("expect.Net().fit()", "every call returns None or an object"),
        ("expect.fitted()\nexpect.total([1])", "returns a Tally, which is not data"),
        ("return 5 if student.total([1]) == 1 else 0", "returns a value"),
    ],
)
def test_a_test_that_cannot_fail_is_refused(record, body, complaint):
    with pytest.raises(UserError, match=f"test_public.py::test_public .*{complaint}.*; "):
        record(body)


@pytest.mark.parametrize(
    ("body", "hidden"),
    [
        ("expect.maybe(0)", "expect.maybe(1)"),
        ("expect.fitted().value()", ""),
        ("net = expect.Net()\nassert net.fit() == net", ""),
        ("expect.when()", ""),
        ("np.random.rand()\nexpect.draw()\nnp.random.rand()\nexpect.draw()", ""),
    ],
    ids=["None as an answer", "an object that is used", "identity", "NaT", "random draws"],
)
def test_one_that_can_is_kept_and_repeats(record, mark, course, body, hidden):
    marker = record(body, hidden=hidden)
    assert mark(SOLUTION + MORE, marker).passed
    assert scores(mark(SOLUTION, marker))["extra"] == 0
    assert CourseMarker.record(course.master("toy")).recording == marker.recording


def test_recording_and_marking_leave_the_callers_generators_alone(record, mark):
    np.random.seed(5)
    mark(SOLUTION, record("expect.draw()"))
    assert np.random.rand() == np.random.RandomState(5).rand()


@pytest.mark.parametrize("name", ["score", "penalty", "Max_Score"])
def test_a_question_may_not_take_a_columns_name(record, name):
    with pytest.raises(UserError, match="another column of the gradebook"):
        record("expect.total([1])", name)


def test_an_answer_that_is_not_compared_is_not_shipped(record, mark, course):
    body = "word = student.letter()\nassert student.maybe(word)\nassert student.total([1, 2]) == 3"
    wrong = "@mistake(of='total', hint='Zero.')\ndef zero(x): return 0"
    marker = record(body, "total", hidden="expect.letter()", mistakes=wrong)
    assert b"Quokka" in marker.recording.encode()
    assert [name for name, file in student_files(course.master("toy"), marker).items() if b"Quokka" in file] == []
    work = SOLUTION + MORE + "def total(x): return 0"
    assert [case.hint for case in mark(work, marker.public()).questions[1].cases] == ["Zero.", "Zero."]


COST = """
def values(n):
    return np.arange(float(n))

@question("double_time", needs="double")
def test_quick(cost):
    cost.double(values).grows_at_most("n")
"""
HIDDEN_COST = """
@question("double_time", needs="double")
def test_quick_backwards(cost):
    cost.double(lambda n: -np.arange(1.0, n)).grows_at_most("n")
"""


@pytest.mark.parametrize(
    "hidden_fault",
    [
        "if 424242 in x: return x",
        "if 424242 in x: scipy.stats.entropy([1])",
        "if len(x) > 3 and x[0] == -1: [x.sum() for _ in x]",
        "if len(x) > 3 and x[0] == -1: return x",
    ],
    ids=["needed question", "forbidden", "slow", "wrong"],
)
def test_public_tests_show_nothing_of_hidden_ones(course, mark, hidden_fault):
    for name, text in (("test_public.py", COST), ("test_hidden.py", HIDDEN_COST)):
        with open(course.root / "assignments/toy" / name, "a") as file:
            file.write(text)
    marker = CourseMarker.record(course.master("toy"))
    right, wrong = (
        mark(with_double(f"{line}\nreturn 2 * x", "import scipy.stats"), marker).for_student()
        for line in ("pass", hidden_fault)
    )
    assert right.passed and scores(wrong)["double_time"] == 0

    def visible(result):
        tests = json.loads(results_json(result))["tests"]
        assert sum(test["score"] for test in tests) == pytest.approx(result.score)
        return [test for test in tests if test["visibility"] == "visible"]

    assert visible(wrong) == visible(right)
    assert [texts[0] for texts in feedback_by_question(wrong).values()] == [""] * 4


def test_a_vast_answer_is_refused_unsent(mark):
    failure = first_failure(mark(with_double("return [[]] * 990_000"))).failure
    assert failure.kind == "type" and "has more than 20," in failure.message


REFERENCE = """
import functools
from dataclasses import dataclass, replace
import numpy as np
from scipy.special import expit
SCALE = 10
EPS = 1e-8 * SCALE
SECRET = 42
def _table(): return [SECRET]
TABLE = _table()
def logged(function):
    return functools.wraps(function)(lambda *args: function(*args))
class Layer:
    def forward(self, x): return SECRET
@dataclass
class Sigmoid(Layer):
    gain: float = 1.0
    LIMIT = 3
    @staticmethod
    def forward(x, eps=EPS, limit=LIMIT, table=TABLE): return expit(x)
@logged
def relu(x): return np.maximum(x, 0)
"""


def test_a_stub_keeps_what_its_signatures_name_and_nothing_of_the_method():
    script = Stubs(REFERENCE, ["Sigmoid", "relu"]).script
    exec(script, names := {"__name__": __name__})
    assert issubclass(names["Sigmoid"], names["Layer"]) and names["Sigmoid"](2).gain == 2
    assert names["Sigmoid"].forward.__defaults__[:2] == (1e-7, 3)
    with pytest.raises(NotImplementedError):
        names["relu"](1)
    assert [word for word in ("SECRET", "expit", "maximum", "replace") if word in script] == []


def test_verify_runs_the_stubs(course):
    path = course.root / "reference/toy/solution.py"
    path.write_text("def _two(): return 2\nTWO = _two()\n" + SOLUTION.replace("double(x)", "double(x, k=TWO / 1)"))
    assert "broken stub" in [finding.kind for finding in verify(course.master("toy")).findings]


@pytest.mark.parametrize(
    ("comparison", "change", "status"),
    [("close", "", "ok"), ("close", ".sort_index()", "needs_review"), ("any_order", ".sort_index()", "ok")],
)
def test_a_ranking_in_another_order_is_never_passed_in_silence(record, mark, comparison, change, status):
    marker = record(f"from autograder import testing\nexpect.using(testing.{comparison}()).ranked()")
    result = mark(f"{SOLUTION}{MORE}\nright = ranked\ndef ranked(): return right(){change}", marker)
    assert (result.passed, result.status) == (True, status)


@pytest.mark.parametrize(
    ("options", "change", "verdict"),
    [("", "", (False, "needs_review")), ("", " + 1", (False, "ok")), ("labels=False", "", (True, "ok"))],
)
def test_labels_alone_cost_no_points_in_silence(record, mark, options, change, verdict):
    marker = record(f"from autograder.testing import close\nexpect.using(close({options})).ranked()")
    work = f"{SOLUTION}{MORE}\nright = ranked\ndef ranked(): return right().add_prefix('x'){change}"
    result = mark(work, marker)
    assert (result.passed, result.status) == verdict
