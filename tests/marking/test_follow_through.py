"""One mistake costs once, and the reference stays out of reach while it answers."""

import json
import textwrap

import pytest
from authoring_support import HEAD, one_test
from support import first_failure, scores

from autograder.export.build import gradescope_files, otter_files
from autograder.lms.gradescope import results_json
from autograder.reports.check import Check, state
from autograder.reports.feedback import account

SOLUTION = """
def g(x):
    return np.asarray(x) * 2 + 0  # a word that only the reference has: quokka
def f(x):
    return g(x).sum() + 1
def h(x):
    return f(x) + 1
"""
TESTS = "".join(one_test(f"expect.{name}(np.arange(3.0))", "expect", name, f"test_{name}") for name in "gfh")
WRONG_G = "def g(x): return x * 3\n"
F, H = "def f(x): return g(x).sum() + 1\n", "def h(x): return f(x) + 1\n"


@pytest.fixture
def marked(assignment, mark):
    def marked(work, solution=SOLUTION, tests=TESTS, **files):
        work = work if isinstance(work, dict) else "import numpy as np\n" + textwrap.dedent(work)
        return mark(work, assignment(solution, before=tests, **files))

    return marked


def case(name, body, fixtures="expect", **options):
    return one_test(body, fixtures, name, f"test_{name}", **options)


@pytest.mark.parametrize(
    "work",
    [
        WRONG_G + F,
        "def g(x): raise NotImplementedError\n" + F,
        "def g(x): return (\n" + F,
        F,
        WRONG_G + "twice = g\ndef f(x, by=twice): return by(x).sum() + 1\n",
        "def g(values): return values\ndef f(x): return g(values=x).sum() + 1\n",
        "def g(x): return [3 * v for v in x]\ndef f(x): return sum(g(list(x)) + [1])\n",
        "from scipy.stats import zscore\ndef g(x): return zscore(x)\n" + F,
        WRONG_G + "ONE = g(np.ones(1))[0] / 3\ndef f(x): return g(x).sum() + ONE\n",
    ],
    ids=["wrong", "stub", "syntax", "missing", "alias", "keyword", "lists", "forbidden", "top level"],
)
def test_a_fault_costs_only_its_own_question(marked, work):
    result = marked(work + H)
    assert scores(result) == {"g": 0, "f": 1, "h": 1} and not result.review
    assert [question.given for question in result.questions] == [[], ["g"], ["g"]]
    assert [*account(result.for_student().questions[1])] == ["Right, given a right `g`."]


def test_it_reaches_into_the_students_modules(marked):
    files = {"a.py": "import tools\ndef f(x): return tools.total(x)\nfrom tools import g\n" + H}
    files["tools.py"] = WRONG_G + "def total(x): return g(x).sum() + 1"
    assert scores(marked(files)) == {"g": 0, "f": 1, "h": 1}


def test_a_second_mistake_still_costs_and_shows_nothing_of_the_second_run(marked):
    result = marked(WRONG_G + "def f(x):\n    print(g(x))\n    raise ValueError(g(x))\n" + H)
    assert scores(result) == {"g": 0, "f": 0, "h": 1}
    shown = "\n".join(account(result.for_student().questions[1]))
    assert "It fails even given a right `g`." in shown and "[0. 3. 6.]" in shown and "4." not in shown


def test_it_never_lowers_a_score(marked):
    assert scores(marked(WRONG_G + "def f(x): return g(x).sum() * 2 / 3 + 1\n" + H)) == {"g": 0, "f": 1, "h": 1}


@pytest.mark.parametrize("f", [F, "def f(x): raise NotImplementedError\n"], ids=["each other", "the reference's"])
def test_no_function_is_marked_by_way_of_itself(marked, f):
    assert scores(marked("def g(x): return np.array([f([v]) - 1 for v in x])\n" + f)) == {"g": 0, "f": 0, "h": 0}


COUNTER = """
class g:
    def __init__(self): self.n = 0
    def add(self, k):
        self.n += k
        return self
    def get(self): return self.n
"""


@pytest.mark.parametrize(
    ("caller", "is_followed"),
    [
        ("def f(k): return g().add(k).add(k).get()", True),
        ("class Own:\n    kind = g\ndef f(k): return Own().kind().add(2 * k).get()", True),
        ("    def twice(self, k): return self.add(k).add(k)\ndef f(k): return g().twice(k).get()", True),
        ("    zero = 0\ndef f(k): return g().add(2 * k).get() + g().zero", False),
        ("class f(g):\n    def __new__(cls, k): return g().add(2 * k).get()", False),
    ],
    ids=["plain", "in a class", "further method", "own attribute", "subclass"],
)
def test_a_class_is_replaced_or_else_a_person_looks(marked, caller, is_followed):
    tests = case("g", "expect.g().add(2).get()") + case("f", "assert expect.f(3) == 6")
    result = marked(COUNTER.replace("+=", "-=") + caller, COUNTER + "def f(k): return 2 * k", tests)
    assert (scores(result)["f"], result.status) == ((1, "ok") if is_followed else (0, "needs_review"))


@pytest.mark.parametrize(
    ("keeps", "reads", "status"),
    [
        ("LAST.append(x * 3)", "LAST[-1].sum() + 1", "needs_review"),
        ("global last; last = x * 3", "last.sum() + 1", "needs_review"),
        ("LAST.append(x * 3)", "x.sum()", "ok"),
    ],
)
def test_a_caller_that_needs_the_replaced_functions_global_goes_to_a_person(marked, keeps, reads, status):
    result = marked(
        f"LAST = []\ndef g(x):\n    {keeps}\n    return x * 3\ndef f(x):\n    g(x)\n    return {reads}\n" + H
    )
    assert (scores(result)["f"], result.status) == (0, status)


def test_a_fault_that_a_passing_function_makes_up_for_is_left_in_place(marked):
    solution = SOLUTION + "def one(): return 1\n"
    work = WRONG_G + "def f(x): return g(x).sum() * 2 / 3 + 1\ndef one(): return 2\ndef h(x): return f(x) + one()"
    assert scores(marked(work, solution, TESTS + case("one", "expect.one()"))) == {"g": 0, "f": 1, "h": 1, "one": 0}


def test_a_function_that_calls_a_stub_is_waiting_and_a_circle_has_no_first(assignment, mark):
    marker = assignment(SOLUTION, before=TESTS).public()
    waiting = mark("def g(x): raise NotImplementedError\n" + F + "def h(x): pass", marker)
    assert [*map(state, waiting.questions)] == ["not started", "waiting", "not started"]
    assert not any(question.follows for question in mark("def g(x): return f(x)\n" + F, marker).questions)


def test_the_reference_changes_arguments_in_place_and_draws_afresh(marked):
    solution = "def g(w, rng): w += 1 + rng.random(1)\ndef f(rng):\n    a, b = np.zeros((2, 1))\n"
    solution += "    g(a, rng), g(b, rng)\n    return a[0], b[0]\n"
    tests = case("g", "student.g(w := np.zeros(1), rng)\nassert w >= 1", "student, rng")
    tests += case("f", "a, b = student.f(rng)\nassert 1 <= a != b >= 1", "student, rng")
    assert scores(marked(solution.replace("+=", "-="), solution, tests)) == {"g": 0, "f": 1}


def test_a_forward_and_a_backward_function_are_replaced_as_a_pair(marked):
    solution = "def fore(x): return x * x, (x, 2)\ndef back(c): return c[0] * c[1]\n"
    solution += (both := "def f(x):\n    y, c = fore(x)\n    return y + back(c)\n")
    tests = case("fore", "expect.using(parts(close(), anything())).fore(3.0)") + case("f", "expect.f(3.0)")
    tests += case("back", "expect.back(student.fore(3.0)[1])", "expect, student")
    own = "def fore(x): return x * {}, dict(x=x)\ndef back(c): return {} * c['x']\n" + both
    assert scores(marked(own.format(2, 2), solution, tests)) == {"fore": 0, "back": 1, "f": 1}
    assert scores(marked(own.format("x", 3), solution, tests)) == {"fore": 1, "back": 0, "f": 1}


COST = """
@question("f_time", needs="f")
def test_time(cost):
    cost.f(lambda n: np.ones(n), n=(64, 256, 1024)).grows_at_most("n")
"""


def test_under_the_meter_the_reference_is_charged_for_what_it_reads(marked):
    assert scores(marked(WRONG_G + F + H, tests=TESTS + COST))["f_time"] == 1
    slow = marked(WRONG_G + "def f(x): return sum(g(x)[i] for i in range(len(x))) + 1\n" + H, tests=TESTS + COST)
    assert scores(slow) == {"g": 0, "f": 1, "h": 1, "f_time": 0}
    assert "grows faster than the bound" in slow.questions[-1].first_failed.feedback()


@pytest.mark.parametrize(("wrong_below", "paid"), [(2, 1), (3, 1), (4, 0)])
def test_a_cost_question_pays_once_its_function_earns_half(marked, wrong_below, paid):
    tests = "@pytest.mark.parametrize('n', [1, 2, 3, 4])" + one_test("expect.f(np.ones(n))", "expect, n") + COST
    result = marked(f"def f(x): return 2 * x.sum() + (len(x) >= {wrong_below})", tests=tests)
    assert scores(result)["f_time"] == paid


def test_a_public_bound_that_is_met_is_not_shown_as_failed(marked):
    hidden = HEAD + one_test("cost.f(lambda n: -np.ones(n), n=(64, 256, 1024)).grows_at_most('n')", "cost", "f_time")
    work = "def f(x): return 2 * (x.sum() if x[0] >= 0 else sum(x.mean() for _ in x)) + 1"
    result = marked(work, tests=case("f", "expect.f(np.ones(2))") + COST, test_hidden_py=hidden).for_student()
    lines = [*account(result.questions[1])]
    assert scores(result)["f_time"] == 0 and [line.split()[0] for line in lines[-2:]] == ["met", "failed"]


def test_the_reference_does_not_open_files_for_student_code(marked, tmp_path):
    (secret := tmp_path / "secret").write_text("7")
    solution = "def g(path): return int(open(path).read())\ndef f(): return 7"
    tests = case("g", "expect.g('given.txt')") + case("f", "expect.f()")
    files = {"assignment_toml": 'title = "A"\nfiles = ["given.txt"]', "given.txt": "7"}
    for path, earned in (("given.txt", 1), (secret, 0)):
        assert scores(marked(f"def f(): return g('{path}')", solution, tests, **files))["f"] == earned


def test_student_code_cannot_read_the_reference(assignment, mark):
    marker = assignment(SOLUTION, before=TESTS)
    work = f"def f(x): return g(x).sum() + ('quokka' in open('{marker.solution.folder}/solution.py').read())"
    assert scores(mark(WRONG_G + work, marker))["f"] == 0


def test_only_the_graders_that_follow_through_hold_the_reference(assignment, mark, tmp_path):
    def holds_it(files):
        return any(b"quokka" in content for content in files.values())

    marker = assignment(SOLUTION, before=TESTS)
    assert holds_it(gradescope_files(marker)) and not holds_it(otter_files(marker) | marker.bundle(hidden=False))
    (tmp_path / "node").mkdir()
    assert scores(mark(WRONG_G + F + H, marker.portable()(tmp_path / "node"))) == {"g": 0, "f": 1, "h": 1}

    marker = assignment(SOLUTION, before=TESTS, assignment_toml='title = "A"\nfollow_through = false')
    assert not holds_it(gradescope_files(marker)) and scores(mark(WRONG_G + F + H, marker))["f"] == 0


def test_check_says_which_failure_to_fix_first(assignment, mark):
    tests = case("f", "expect.f(np.ones(2))").replace("('f')", "('f', hint='Add one.')") + case(
        "g", "expect.g(np.ones(2))"
    )
    marker = assignment(SOLUTION, before=tests).public()
    text = Check(mark(WRONG_G + F, marker), 0).text()
    assert "probably follows from g" in text and "Fix `g` first." in text and "\ng: test_g" in text
    alone = first_failure(mark(WRONG_G + F, marker, only=["f"]))
    assert alone.follows == ["g"] and not alone.hint


def test_gradescope_keeps_a_hidden_failure_to_itself_until_release(marked):
    hidden = HEAD + one_test("expect.g(np.ones(3))", "expect", "g")
    tests = case("g", "expect.g(np.ones(1))") + case("f", "expect.f(np.ones(2))")
    result = marked("def g(x): return x * 2 * len(x)\n" + F, tests=tests, test_hidden_py=hidden)
    document = json.loads(results_json(result.for_student()))
    assert document["score"] == sum(test["score"] for test in document["tests"]) == 2
    assert "`g`" not in json.dumps([test for test in document["tests"] if test["visibility"] == "visible"])
