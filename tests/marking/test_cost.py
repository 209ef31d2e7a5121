"""Cost verdicts, from real workers."""

import pytest
from support import BANK, ROOT, first_failure, scores

from autograder.marking.cost.bounds import evaluate
from autograder.marking.course_marker import CourseMarker
from autograder.model.errors import UserError

KNN = (ROOT / "reference/knn/solution.py").read_text()
SELECTS = "near = np.argpartition(d, k - 1)[:k]\nreturn near[d[near].argsort()]"
RESCANS = "found = []\nfor _ in range(k):\n    found.append(d.argmin())\n    d[found[-1]] = np.inf\nreturn found"


@pytest.fixture(scope="module")
def knn():
    return CourseMarker.record(BANK.master("knn"))


def top_k(body):
    """The body starts on line 4."""
    lines = ["d = ((X - query) ** 2).sum(axis=1)", *body.split("\n")]
    return "import numpy as np\ndef top_k(X, query, k):\n" + "".join(f"    {line}\n" for line in lines)


@pytest.fixture
def judge(mark, knn):
    return lambda work: mark(work, knn, only=["top_k_time"])


@pytest.fixture
def total_time(course, mark):
    """Adds a cost test to the toy, and marks a `total` on it."""

    def total_time(statement, body="return sum(x)"):
        with (course.root / "assignments/toy/test_public.py").open("a") as file:
            file.write("\ndef ones(n):\n    return (np.ones(n),)\n")
            file.write(f'@question("total_time", needs="total")\ndef test_time(cost, expect):\n    {statement}\n')
        code = "import time, numpy as np\ndef total(x):\n" + "".join(f"    {line}\n" for line in body.split("\n"))
        return mark(code, CourseMarker.record(course.master("toy")), only=["total_time"])

    return total_time


def test_a_failure_names_the_line_and_the_growth(judge):
    result = judge(top_k(RESCANS))
    case = first_failure(result)
    assert scores(result) == {"top_k": 12, "top_k_time": 0}
    assert case.failure.message == (
        "Line 6 does 16× the work when n grows 4×: about n², and n log n is asked. "
        "The loop on line 5 repeats that work."
    )
    assert case.failure.place.source == "found.append(d.argmin())"
    assert case.growth.measured[:2] == [64 * 16, 256 * 64]
    assert result.status == "ok"


@pytest.mark.parametrize(
    ("body", "score"),
    [
        (SELECTS, 10),
        ("return d.argsort()[:k]", 5),
        ("for _ in range(50 * len(d)):\n    pass\n" + SELECTS, 10),
        ("for i in range(0, len(d), 1024):\n    d[i : i + 1024, None] < d[i : i + 1024]\n" + SELECTS, 10),
        ("return (d.argsort()[i] for i in range(k))", 0),
        ("try:\n" + "".join(f"    {line}\n" for line in RESCANS.split("\n")) + "except:\n    return []", 0),
    ],
    ids=["selects", "sorts", "heavy", "in blocks", "generator", "catches everything"],
)
def test_scores(judge, body, score):
    result = judge(top_k(body))
    assert (scores(result), result.status) == ({"top_k": 12, "top_k_time": score}, "ok")


@pytest.mark.parametrize("power", [1.15, 1.6], ids=["past the tight slack", "past the usual slack"])
def test_one_unlucky_draw_loses_nothing(judge, power):
    unlucky = f"if random.random() == random.Random(0).random():\n    np.ones(int(9 * len(d) ** {power}))\n"
    lucky = "np.ones(int(50 * random.random()))\n"
    assert scores(judge(top_k("import random\n" + unlucky + lucky + SELECTS)))["top_k_time"] == 10


def test_a_steady_failure_is_judged_once(judge, monkeypatch):
    monkeypatch.setattr("autograder.marking.cost.measurement.REDRAWS", 0)  # so that a second judgement would raise
    failure = first_failure(judge(top_k("np.asarray(d)\n" + RESCANS))).failure
    assert failure.kind == "cost"


def test_slow_work_that_draws_random_numbers_still_fails(judge):
    assert scores(judge(top_k("np.ones(np.random.randint(1, 50))\n" + RESCANS)))["top_k_time"] == 0


def test_a_sort_whose_count_varies_still_exceeds_a_tight_slack(judge):
    varies = "d = np.r_[d, np.full(np.random.randint(1, 8), np.inf)]\nreturn d.argsort()[:k]"
    assert scores(judge(top_k(varies)))["top_k_time"] == 5


@pytest.mark.parametrize(
    ("method", "block", "after", "outcome"),
    [
        ("grows_at_most", 1000, "", (1, "ok")),
        ("grows_at_most", 2048, "", (1, "needs_review")),
        ("memory_grows_at_most", 10_000, "", (1, "needs_review")),
        ("grows_at_most", 2048, "x[:, None] < x", (0, "ok")),
        ("grows_at_most", 512, "    part[:, None] < x", (0, "ok")),
        ("memory_grows_at_most", 2048, "x[:, None] + x", (0, "ok")),
    ],
)
def test_work_in_a_block_that_the_sizes_do_not_fill_is_not_failed(total_time, method, block, after, outcome):
    blocks = (
        f"x = np.array(x)\nfor i in range(0, len(x), {block}):\n    part = x[i : i + {block}]\n    part[:, None] < part"
    )
    result = total_time(f'cost.total(ones).{method}("n")', f"{blocks}\n{after}\nreturn sum(x)")
    assert (scores(result)["total_time"], result.status) == outcome


def test_heavy_linear_memory_does_not_hide_the_start_of_a_square(total_time):
    body = "rows = [np.ones(64) for _ in x for _ in range(8)]\nnp.outer(x, x)\nreturn sum(x)"
    result = total_time('cost.total(ones, n=(32, 128, 4096)).memory_grows_at_most("n")', body)
    assert first_failure(result).failure.place.source == "np.outer(x, x)"


def test_fits_are_counted_apart_from_other_work(total_time):
    body = "for _ in x:\n    np.linalg.inv([[1]])\n    for _ in x:\n        np.linalg.det([[1]])\nreturn sum(x)"
    failure = first_failure(total_time('cost.total(ones).fits_grow_at_most("n")', body)).failure
    assert failure.message.startswith(
        "Line 6 makes 4× as many fits when n grows 2×: about n², and n is asked. The loop"
    )


@pytest.mark.parametrize(
    ("m", "d", "words"),
    [
        ((1, 4, 16), (1, 4, 16), "when n, m and d each grow 4×, but"),
        ((1, 4, 16), (3, 5, 7), "when n and m each grow 4× and d goes from 5 to 7, but"),
    ],
)
def test_variables_that_grow_alike_are_named_together(total_time, m, d, words):
    statement = f'cost.total(lambda n, m, d: ones(n), n=(8, 32, 128), m={m}, d={d}).grows_at_most("n")'
    assert words in first_failure(total_time(statement, "np.outer(x, x)\nreturn sum(x)")).failure.message


def test_helper_modules_are_metered(judge):
    result = judge({"knn.py": "from search import top_k", "search.py": top_k(RESCANS)})
    assert str(first_failure(result).failure.place) == "search.py, line 6"


@pytest.mark.parametrize(
    ("line", "kind"),
    [("return d.argsort()[:k][::-1]", "values"), ("1 / 0", "raised"), ("scipy.stats.rankdata(d)", "forbidden")],
)
def test_metered_calls_are_held_to_the_usual_rules(judge, line, kind):
    result = judge(top_k(f"import scipy.stats\nif len(d) == 256:\n    {line}\n{SELECTS}"))
    failure = first_failure(result).failure
    assert (scores(result), failure.kind) == ({"top_k": 12, "top_k_time": 0}, kind)
    assert kind == "values" or failure.place.line == 6


def test_a_wrong_function_earns_nothing_for_speed(judge):
    assert scores(judge(top_k("return np.arange(k)")))["top_k_time"] == 0


def test_unmodelled_work_is_paid_and_flagged(judge):
    result = judge(top_k(f"np.fft.fft(d)\n{SELECTS}"))
    assert (result.score, result.status) == (22, "needs_review")
    assert "line 4 calls numpy.fft" in result.review[0]


def test_unmodelled_work_does_not_excuse_counted_work(judge):
    result = judge(top_k(f"np.fft.fft(d)\n{RESCANS}"))
    assert (result.score, result.status) == (12, "ok")


def test_a_hidden_failure_forfeits_the_question_and_shows_no_numbers(judge):
    slow_unless_sorted = "if X.shape[1] == 2 and (d[1:] > d[:-1]).any():\n    d[:, None] < d\n"
    result = judge(top_k(slow_unless_sorted + SELECTS))
    case = first_failure(result.for_student())
    assert scores(result)["top_k_time"] == 0
    assert (case.hidden, case.failure.kind, case.failure.place, case.growth) == (True, "cost", None, None)
    assert not any(map(str.isdigit, case.failure.message))


def test_memory_names_the_line_and_is_the_same_each_time(mark, knn):
    hoards = KNN.replace("        if len(self._heap) <", "        SEEN.append(distance)\n        if len(self._heap) <")
    first, second = (first_failure(mark("SEEN = []\n" + hoards, knn, only=["NearestK_memory"])) for _ in range(2))
    assert first.failure.place.source == "SEEN.append(distance)"
    assert first.failure == second.failure
    assert first.growth.quantity == "memory"


def test_the_clock_takes_no_points(total_time):
    result = total_time('cost.total(ones).grows_at_most("n")', "time.sleep(60 * (len(x) > 200))\nreturn sum(x)")
    assert (scores(result)["total_time"], result.status) == (1, "needs_review")


def test_the_budget_stops_hopeless_code(total_time):
    body = "for _ in range(2 ** len(x) if len(x) == 64 else 0):\n    x.sum()\n    np.eye(300)\nreturn sum(x)"
    failure = first_failure(total_time('cost.total(ones).grows_at_most("n")', body)).failure
    assert (failure.kind, failure.place.line) == ("cost", 5)
    assert "2,000,000 steps at only n = 64" in failure.message


def test_statements_find_their_recorded_answers_after_sizes_are_skipped(total_time):
    statements = 'cost.total(ones).grows_at_most("n"); cost.total(ones, n=(3, 9, 27)).memory_grows_at_most("1")'
    assert total_time(statements + "; expect.total(np.ones(5))").passed


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ('cost.total(ones).grows_at_most("m log m")', "in terms of n"),
        ('cost.total(ones, n=(8, 32)).grows_at_most("n")', "three or more rising sizes"),
        ('cost.total(ones, n=8).grows_at_most("n")', "three or more rising sizes"),
        ('cost.total(ones, d=3).grows_at_most("n")', "sizes for 'd'"),
        ('cost.calls_to("ad", lambda expect, n: expect.Tally(n).add(1)).grows_at_most("n")', "never calls it"),
        ("cost.total(ones)", "never calls the student's code"),
    ],
)
def test_an_authors_slip_is_named(total_time, statement, words):
    with pytest.raises(UserError, match=words):
        total_time(statement)


@pytest.mark.parametrize(
    ("bound", "value"),
    [
        ("1", 1),
        ("n log n", 64),
        ("O(n(d + log k))", 16 * 5),
        ("nd²", 144),
        ("n * d**2", 144),
        ("2^d d!", 48),
        ("n sqrt n / k", 16),
        ("log(n k) n_iter", 30),
    ],
)
def test_bounds_are_read_as_a_course_writes_them(bound, value):
    assert evaluate(bound, {"n": 16, "d": 3, "k": 4, "n_iter": 5}) == pytest.approx(value)


@pytest.mark.parametrize("bound", ["", "n +", "(n", "n)", "log", "0", "n / 0", "inf", "__import__('os')"])
def test_a_bound_that_is_not_one_is_refused(bound):
    with pytest.raises(UserError):
        evaluate(bound, {"n": 16})
