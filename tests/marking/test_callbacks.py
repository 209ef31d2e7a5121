"""Functions, models and generators as arguments."""

import pytest
from support import first_failure

from autograder.model.errors import UserError

DESCEND = "def f(g, x):\n    for _ in range(3): x = x - g(x)\n    return x"


def test_a_function_may_be_called_any_number_of_times_from_any_thread(assignment, verdict):
    marker = assignment(DESCEND, "expect.f(lambda x: x / 4, rng.normal(size=2))")
    threaded = """
    from concurrent.futures import ThreadPoolExecutor
    def f(g, x):
        for _ in range(3): x = x - sum(ThreadPoolExecutor(4).map(g, [x] * 200)) / 200
        return x"""
    assert verdict(marker, DESCEND) == verdict(marker, threaded) == ""
    assert "values are wrong" in verdict(marker, DESCEND.replace("(3)", "(2)"))


def test_numpys_numbers_keep_their_methods_both_ways(assignment, verdict):
    code = "def f(g): return g(np.float64(2)).item()"
    assert verdict(assignment(code, "expect.f(lambda x: x.sum() * 2)"), code) == ""


def test_the_students_own_functions_go_back_to_them_also_inside_lists(assignment, verdict):
    code = "def make(k): return lambda x: k * x\ndef half(x): return x / 2\ndef f(gs, x): return [g(x) for g in gs]"
    marker = assignment(code, "expect.f([student.make(2), student.half, np.sqrt, lambda x: student.half(x) + 1], 4.0)")
    assert marker.recording.names == ["make", "f", "half"]
    assert verdict(marker, code) == ""
    assert "wrong" in verdict(marker, code.replace("x / 2", "x / 3"))
    assert "not written" in verdict(marker, code.replace("return x / 2", "raise NotImplementedError"))


def test_a_factorys_models_can_be_fitted_cloned_and_handed_back(assignment, verdict):
    code = "import copy\ndef f(model, X): return [copy.deepcopy(model).fit(X, X[:, n]) for n in (0, 1)]"
    body = """
    models = student.f(LinearRegression(), rng.normal(size=(9, 2)))
    assert np.allclose([model.coef_ for model in models], np.eye(2)), "Shared."
    """
    marker = assignment(code, body, "from sklearn.linear_model import LinearRegression")
    assert verdict(marker, code) == ""
    assert verdict(marker, code.replace("copy.deepcopy(model)", "model")) == "Shared."


OWN_CLASS = """
class Table:
    def __init__(self): self.rows, self._secret = [1, 2], 42
    def __len__(self): return 2
    def __getitem__(self, n): return self.rows[n]
    def stream(self): return (row for row in self.rows)
"""


@pytest.mark.parametrize(
    ("argument", "reach"),
    [
        ("Table()", "g._secret"),
        ("Table()", "g._ask('_secret', 'get')"),
        ("Table()", "g._ask('__class__', 'get')"),
        ("Table()", "g._ask('__getattribute__', 'call', '_secret')"),
        ("lambda: 1", "g._ask('__globals__', 'get')"),
        ("functools.partial(max, 42)", "g.args"),
        ("make_pipeline(Ridge())", "g.set_params(memory='.')"),
        ("make_pipeline(Ridge())", "g._ask('get_metadata_routing', 'call')"),
    ],
)
def test_nothing_but_what_was_lent_can_be_reached(assignment, verdict, argument, reach):
    imports = "import functools\nfrom sklearn.pipeline import make_pipeline\nfrom sklearn.linear_model import Ridge"
    marker = assignment("def f(g): return 1", f"expect.f({argument})", imports + OWN_CLASS)
    assert verdict(marker, f"def f(g): return [{reach}, 1][1]").startswith("AttributeError")


def test_an_authors_own_object_has_its_items_and_attributes(assignment, verdict):
    code = "def f(t):\n    t.rows = [*t.rows, 7]\n    return [len(t), t[2], sum(t), *t.stream()]"
    assert verdict(assignment(code, "expect.f(Table())", OWN_CLASS), code) == ""


def test_an_exception_crosses_and_a_failed_assertion_cannot_be_swallowed(assignment, verdict):
    catching = "def f(g):\n    try: return g({})\n    except {}: return 1"
    before = "def g(x):\n    assert x >= 0, 'Negative.'\n    return 1 / x"
    marker = assignment(catching.format(0, "ArithmeticError"), "expect.f(g)", before)
    assert verdict(marker, catching.format(0, "ZeroDivisionError")) == ""
    assert verdict(marker, catching.format(-1, "BaseException")) == "Negative."


LIMITS = 'title = "A"\n[limits]\nseconds = 0.3\nmemory_mb = 200'


@pytest.mark.parametrize(
    ("code", "message", "status"),
    [
        ("def f(g): return g(10**12, 1)", "more than 0.3 s", "ok"),
        ("def f(g):\n    while True: g(10**5, 1)", "more than 0.3 s", "ok"),
        ("def f(g):\n    while True: g(1, 1)", "more than 0.3 s", "needs_review"),
        ("def f(g): return g(1, 10**9)", "200 MB", "ok"),
        ("def f(g): return g(1, [0] * 2_000_000)", "more than 1,000,000 items", "ok"),
    ],
    ids=["one endless call", "endless slow calls", "endless quick calls", "memory", "size"],
)
def test_a_callback_is_limited_and_the_next_test_goes_on(assignment, mark, code, message, status):
    before = "def g(turns, size):\n    for _ in range(turns): pass\n    return np.ones(size).sum()"
    marker = assignment("def f(g): return g(1, 1)", "expect.f(g)", before, assignment_toml=LIMITS)
    result = mark(code, marker)
    assert message in first_failure(result).failure.message and result.status == status
    assert mark("def f(g): return g(1, 1)", marker).passed


def test_callbacks_work_under_the_meter(assignment, verdict):
    linear = "def f(g, n): return sum(g(i) for i in range(n))"
    marker = assignment(linear, "cost.f(lambda n: (lambda i: i, n), n=(8, 32, 128)).grows_at_most('n')")
    assert verdict(marker, linear) == ""
    assert "about n²" in verdict(marker, "def f(g, n): return sum([g(j) for j in range(n)][i] for i in range(n))")


@pytest.mark.parametrize("make", ["rng", "np.random.RandomState(1)", "random.Random(1)"])
def test_a_generator_gives_new_draws_each_time_and_the_tests_own_do_not_depend_on_the_student(
    assignment, verdict, make
):
    body = f"""
    source = {make}
    assert student.f(source) != student.f(source), "Same."
    x = source.random()
    assert expect.g(x) == x
    """
    code = "def f(r): return [r.random() for _ in range({})][-1]\ndef g(x): return x"
    marker = assignment(code.format(1), body, "import random")
    assert verdict(marker, code.format(1)) == verdict(marker, code.format(50)) == ""
    assert verdict(marker, code.replace("r.random()", "0.5").format(1)) == "Same."


def test_spawned_generators_differ_from_call_to_call(assignment, verdict):
    marker = assignment("def f(r): return r.random()", "assert student.f(rng) != student.f(rng)")
    assert verdict(marker, "def f(r): return r.spawn(1)[0].random()") == ""


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("expect.f(lambda x: expect.f(abs, x), 1)", r"line 7\) uses `expect` in a callback"),
        ("expect.f(np, 1)", r"line 7\) passes an argument that holds a module"),
        ("x = 1\nexpect.f(lambda x: x + y, x)", r"line 8.*solution.py, line 3.*called back at test_public.py, line 8"),
        ("expect.ff(abs, 1)", r"line 7\) uses `ff`.*did you mean 'f'"),
        ("expect.f(abs, np.ones(2)).shap", r"line 7\): AttributeError"),
        ("expect.using(any_order).f(abs, 1)", r"line 7\) gives `using` something that is no comparison"),
        ("expect.changing('z').f(abs, [1])", r"line 7\) says that f changes 'z'"),
    ],
)
def test_a_slip_names_the_authors_line(assignment, body, complaint):
    with pytest.raises(UserError, match=complaint) as caught:
        assignment(DESCEND, body)
    assert "the answer" not in str(caught.value).lower()
