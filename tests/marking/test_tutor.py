"""What a student is told of a mistake that no author foresaw."""

import itertools
import textwrap

import numpy as np
import pytest
from authoring_support import HEAD, one_test
from support import first_failure

from autograder.marking.comparing import close
from autograder.marking.exchange import Miss
from autograder.marking.tutor import inputs
from autograder.marking.tutor.relations import relations
from autograder.reports.check import Check

RIGHT = "def f(X, steps):\n    for _ in range(steps):\n        X = X / 2 + 1\n    return X.sum(axis=0)\n"
TESTS = """
@question("f")
@pytest.mark.parametrize("n", [7, 4])
def test_public(expect, rng, n):
    expect.f(rng.normal(size=(n, 3)), 2)
"""
HIDDEN = HEAD + one_test("expect.f(rng.normal(size=(9, 5)), 4)", "expect, rng")


@pytest.fixture
def failure(assignment, mark):
    def failure(work, solution=RIGHT, tests=TESTS, hidden=HIDDEN, **files):
        marker = assignment(solution, before=tests, test_hidden_py=hidden, **files)
        return first_failure(mark("import numpy as np\n" + textwrap.dedent(work), marker).for_student())

    return failure


@pytest.mark.parametrize(
    ("old", "new", "notice"),
    [
        ("X.sum(axis=0)", "2 * X.sum(axis=0)", "twice the right one"),
        ("X.sum(axis=0)", "X.mean(axis=0)", "divided by n, n being the number of rows of `X`"),
        ("X.sum(axis=0)", "X.sum(axis=0) * np.log(2)", "ln 2"),
        ("X.sum(axis=0)", "-X.sum(axis=0)", "wrong sign"),
        ("X.sum(axis=0)", "X.sum(axis=0) + 0.25", "0.25 above"),
        ("X.sum(axis=0)", "X.sum(axis=0)[::-1]", "reverse order"),
        ("X.sum(axis=0)", "X.sum(axis=0).round(2)", "rounded to 2 decimals"),
        ("X.sum(axis=0)", "X.sum(axis=0)[:2]", "the right entries"),
        ("axis=0", "axis=1", "Check the `axis`"),
        ("range(steps)", "range(1, steps)", "one iteration too few"),
        ("range(steps)", "range(3)", "never reads its parameter `steps`"),
        ("    return", "        return", "The `return` on line 5 is inside a loop"),
        ("X = X / 2 + 1", "X = X / 2\n        np.maximum(X, 1)", "throws away the result of `np.maximum`"),
    ],
)
def test_the_mistake_is_named(failure, old, new, notice):
    assert notice in " ".join(failure(RIGHT.replace(old, new)).clues)


@pytest.mark.parametrize(
    "factor", ["(2 if len(X) == 4 else 3)", "(2 if len(X) < 9 else X[0])"], ids=["public", "hidden"]
)
def test_a_relation_must_hold_on_every_wrong_answer(failure, factor):
    assert "twice" not in " ".join(failure(RIGHT.replace("X.sum(axis=0)", f"X.sum(axis=0) * {factor}")).clues)


def test_one_whole_number_shows_no_relation(failure):
    assert not failure("def f(): return 4", "def f(): return 2", one_test("expect.f()", "expect"), HEAD).clues


def test_unrelated_answers_have_no_relation_and_a_transpose_has():
    rng = np.random.default_rng(0)
    for shape in [(), (3,), (5,), (2, 3), (4, 4)] * 40:
        got, want = rng.normal(size=(2, *shape))
        assert not [r for r in relations(Miss(close(), got, want, ""), {"X": np.ones((5, 3))}, "it") if r.support >= 1]
    assert "transpose" in relations(Miss(close(), want.T, want, ""), {}, "it")[0].clue.text


def test_odd_answers_and_arguments_do_not_trip_the_tutor():
    odd = [None, 0, 10**400, "a", ["a", 1], [], [[]], [[1], [1, 2]], (1, (2.0, None)), {"a": 1}, np.nan, np.array(2.0)]
    odd += [np.full((2, 2), np.inf), np.zeros((0, 3)), np.zeros((3, 0)), np.ones((2, 1, 2)), np.array([True]), [1j]]
    for got, want in itertools.product(odd, odd):
        arguments = {"a": got, "b": want}
        found = relations(Miss(close(), got, want, ""), arguments, "it") or []
        assert all(relation.clue.text.startswith(("It ", "Part ")) for relation in found)
        assert all(trait.startswith("`") for trait in inputs.traits(arguments))
        changed = [*inputs.variations(arguments), *(nudge.arguments for nudge in inputs.nudges(arguments))]
        assert all(other.keys() == arguments.keys() for other in changed)


@pytest.mark.parametrize(
    ("wrong", "special", "notice"),
    [
        ("sum(set(x))", "[2, 2, 1]", "`x` has ties"),
        ("sum(map(abs, x))", "[2, -1]", "`x` has negative values"),
        ("x[0] + sum(x[1:])", "[]", "`x` is empty"),
    ],
)
def test_what_sets_the_failing_inputs_apart(failure, wrong, special, notice):
    tests = f"@pytest.mark.parametrize('x', [[1, 2], [3, 5, 4], {special}])" + one_test("expect.f(x)", "expect, x")
    assert notice in failure(f"def f(x): return {wrong}", "def f(x): return sum(x)", tests, HEAD).clues[0]


def test_the_smallest_failing_input_is_shown_with_what_the_code_did(failure):
    case = failure(RIGHT.replace("        X = X / 2 + 1", "        for row in X:\n            size = len(row)"))
    details = dict(case.details())
    assert case.id.endswith("[4]") and "size = 3" in details["variables"]
    assert [line.partition(":")[0] for line in details["your code"].split("\n")] == [
        "the loop on line 3 ran twice in all",
        "the loop on line 4 ran 8 times in all",
        "it returned on line 6",
    ]


def test_an_endless_loop_is_shown_as_it_stood(failure):
    work = "def f(X, steps):\n    done = 0\n    while done < steps:\n        X = X / 2\n"
    details = dict(failure(work, assignment_toml='title = "A"\nlimits = { seconds = 1 }').details())
    assert "still running" in details["your code"] and "done = 0" in details["variables"]


def test_runaway_recursion_names_the_call(failure):
    case = failure("def half(X): return X / 2\ndef f(X, steps):\n    X = half(X)\n    return f(X, steps)")
    assert case.failure.place.line == 5 and "keeps leading back to `f`" in case.failure.message


@pytest.mark.parametrize(
    ("work", "line", "loop"),
    [
        ("def f(x):\n    for _ in x:\n        for _ in range(2):\n            s = x.sum()\n    return s", 5, 3),
        (
            "def g(x):\n    for _ in 'ab':\n        s = x.sum()\n    return s\n"
            "def f(x):\n    for _ in x:\n        s = max(g(x), g(x))\n    return s",
            4,
            7,
        ),
        ("def f(x):\n    s = x.sum()\n    return max(s, f(x[1:])) if len(x) else 0", 3, 4),
    ],
    ids=["around it", "around its call", "recursion"],
)
def test_a_cost_failure_names_what_repeats_the_work(failure, work, line, loop):
    tests = one_test("cost.f(lambda n: np.ones(n), n=(16, 64, 256)).grows_at_most('n')", "cost")
    found = failure(work, "def f(x): return x.sum()", tests, HEAD).failure
    assert (found.place.line, found.loop.line) == (line, loop) and f"on line {loop} repeats" in found.message


EDGES = """
@question("f")
@pytest.mark.parametrize("x", [[1, 2], [3]])
def test_plain(expect, x):
    expect.f(x)

@question("f", hint="Signs count.")
def test_negative(expect):
    expect.f([-1, 3])

@question("f", hint="Nothing sums to 0.")
def test_empty(expect):
    expect.f([])
"""


@pytest.mark.parametrize(
    ("body", "hints"),
    [
        ("sum(map(abs, x))", ["Signs count."]),
        ("abs(x[0]) + sum(x[1:])", ["Signs count.", "Nothing sums to 0."]),
        ("x.sum()", []),
        ("sum(x) if x else zero", []),
        ("len(x) + 77", []),
    ],
)
def test_each_distinct_failure_is_explained_and_a_fixed_hint_only_where_it_fits(assignment, mark, body, hints):
    text = Check(mark(f"def f(x): return {body}", assignment("def f(x): return sum(x)", before=EDGES)), 0).text()
    assert [line.partition(":")[2].strip() for line in text.split("\n") if line.startswith("hint:")] == hints
    assert "/ 1        test_negative" in text


SMALLEST = "def f(x, k): return np.sort(x)[:k]"
PUBLIC_K = one_test("expect.f(np.array([3.0, 1, 2]), 2)", "expect")
HIDDEN_K = HEAD + one_test("expect.f(np.array([4242.0, 17]), 2)", "expect")


def test_a_hidden_crash_gives_its_line_on_an_input_that_is_no_secret(failure):
    case = failure("def f(x, k):\n    return np.sort(np.partition(x, k)[:k])", SMALLEST, PUBLIC_K, HIDDEN_K)
    assert case.hidden and case.failure.place.line == 3 and "k=3" in case.failure.call
    assert "4242" not in repr(case)


def test_code_cannot_spell_out_a_hidden_input_by_where_it_crashes(failure):
    lines = "".join(f"    if k == len(x) and x[0] % 5 == {digit}: 1 / 0\n" for digit in range(5))
    case = failure(f"def f(x, k):\n{lines}    return np.sort(x)[:k]", SMALLEST, PUBLIC_K, HIDDEN_K)
    assert case.failure.message == "Your code raised an error." and not case.failure.place
