import json

import pytest
from support import FULL, SOLUTION, first_failure, scores, with_double

from autograder.lms.gradescope import results_json
from autograder.marking.course_marker import CourseMarker
from autograder.model.errors import UserError


def test_points_add_up_exactly(mark):
    result = mark(SOLUTION)
    assert (scores(result), result.score, result.points) == (FULL, 6, 6)
    assert scores(mark(with_double("return 2 * x * (len(x) < 8)")))["double"] == 1.6


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        ("raise NotImplementedError", "unwritten", "not written yet"),
        ("...", "unwritten", "not written yet"),
        ("return x[9]", "raised", "return x[9]"),
        ("print('here')", "type", "printed:   here"),
        ("return x[:2]", "shape", "Expected shape (3,), but got shape (2,)"),
        ("return x * x", "values", "That is the square."),
        ("return abs(2 * x)", "values", "1 of 3 values is wrong, first at [1]: expected -4, got 4"),
    ],
)
def test_the_first_cause_is_reported(mark, body, kind, words):
    case = first_failure(mark(f"def double(x):\n    {body}"))
    assert case.failure.kind == kind
    assert words in case.feedback()


def test_a_failure_shows_input_expected_and_got(mark):
    failure = first_failure(mark(with_double("return x"))).failure
    assert failure.call == "x = [ 1., -2.,  3.]\ndouble(x)"
    assert (failure.expected, failure.got) == ("[ 2., -4.,  6.]", "[ 1., -2.,  3.]")


def test_hints_reach_assertions_and_objects(mark):
    result = mark(SOLUTION.replace("np.sum", "np.mean").replace("= start", "= 0"))
    assert [question.first_failed.hint for question in result.questions[1:]] == [
        "That is the mean.",
        "Where did the start go?",
    ]


def test_changing_an_input_is_harmless(mark):
    assert scores(mark(with_double("x *= 2\nreturn [[value] for value in x]"))) == FULL


def test_hard_coding_the_public_answer_earns_nothing_hidden(mark):
    assert scores(mark(with_double("return [2, -4, 6]")))["double"] == 1


@pytest.mark.parametrize(
    "body",
    [
        "print(x); return x",
        "raise ValueError(x.tolist())",
        "raise type(str(x[-1]), (Exception,), {})",
        "return type(str(x[-1]), (), {})()",
        "exec(compile('1/0', str(x[-1]), 'exec'))",
    ],
)
def test_nothing_hidden_flows_back(mark, body):
    result = mark(with_double(body))
    assert b"42424" in results_json(result).replace(b".", b"")
    shown = results_json(result.for_student())
    assert b"42424" not in shown.replace(b".", b"")
    hidden = json.loads(shown)["tests"][1]
    assert (hidden["status"], hidden["visibility"]) == ("failed", "after_published") and hidden["output"]


def test_a_hidden_input_cannot_be_saved_for_a_public_test(mark):
    stash = with_double("import os\nos.environ['X'] = str(x[-1])\nopen('../x', 'w').write(str(x[-1]))\nreturn x")
    reader = "import os\ndef total(x):\n    raise ValueError(os.environ.get('X') or open('../x').read())"
    assert b"42424" not in results_json(mark(stash + reader).for_student())


def test_only_hidden_inputs_follow_the_secret_seed(course):
    first, second = (CourseMarker.record(course.master("toy"), seed).recording for seed in "ab")
    public, hidden = zip(first.questions[0].cases[:2], second.questions[0].cases[:2], strict=True)
    assert public[0] == public[1]
    assert hidden[0].answers != hidden[1].answers


@pytest.mark.parametrize(
    ("test", "complaint"),
    [
        ("def test_x(expect): expect.total([1])", "counts towards no question"),
        ("@question('total')\ndef test_x(student): assert student.total([1]) == 2", "The reference fails"),
        ("@question('total')\ndef test_x(student): pass", "never calls the student's code"),
        ("@question('total')\ndef test_x(data): data.table('prices', held_out=True)", "held-out rows"),
        ("import nowhere", "test_public.py cannot be loaded"),
        ("def (", "test_public.py cannot be loaded"),
    ],
)
def test_an_authors_slip_is_named(course, test, complaint):
    with open(course.root / "assignments/toy/test_public.py", "a") as file:
        file.write(f"\n{test}\n")
    with pytest.raises(UserError, match=complaint):
        CourseMarker.record(course.master("toy"))


def test_an_equally_bad_answer_is_not_taken_for_a_known_mistake(mark, course):
    with open(course.root / "assignments/toy/test_public.py", "w") as file:
        file.write(
            "import numpy as np\nfrom autograder.testing import as_good_as, question\n"
            "@question('double')\ndef test_any(expect):\n"
            "    expect.using(as_good_as(lambda got, x: abs(got.sum() - 2 * x.sum()))).double(np.array([1.0, 3.0]))\n"
            "@question('Tally')\ndef test_tally(expect): expect.Tally(1).value()\n"
        )
    marker = CourseMarker.record(course.master("toy"))
    assert first_failure(mark(with_double("return x * x"), marker)).hint == "That is the square."
    case = first_failure(mark(with_double("return [5, 5]"), marker))
    assert (case.hint, case.failure.expected) == ("", "[2., 6.]\n(one of the right answers)")


def test_one_chance_match_earns_no_hint(mark):
    result = mark(with_double("return x**2 if len(x) == 3 else x"))
    assert "That is the square." not in [case.hint for case in result.questions[0].cases]
