"""In-place updates, caches, objects and exceptions."""

import pytest

STEP = "def f(w, g):\n    w -= g"


@pytest.mark.parametrize(
    "body", ["expect.f(w := rng.normal(size=3), 1)", "student.f(w := np.ones(3), 1)\nassert not w.any()"]
)
def test_an_update_must_be_in_place(assignment, verdict, body):
    marker = assignment(STEP, body)
    assert verdict(marker, STEP) == verdict(marker, "def f(w, g):\n    w[:] = w - g\n    return w") == ""
    assert verdict(marker, "def f(w, g):\n    return w - g") != "" != verdict(marker, "def f(w, g):\n    w += g")


def test_what_one_test_changes_another_must_leave(assignment, verdict):
    clip = "def f(w):\n    if w.max() > 1: w /= w.max()"
    marker = assignment(clip, "expect.f(np.array([4.0, 2]))\nexpect.f(np.array([0.5, 0.1]))")
    assert "`w` after the call" in verdict(marker, "def f(w): w /= w.max()")
    assert "`w` is as it was" in verdict(marker, "def f(w): w = w / w.max()")


def test_arguments_are_the_students_to_change_unless_the_test_says_otherwise(assignment, verdict):
    tidy, rough = "def f(x): return sorted(x)[0]", "def f(x):\n    x.sort()\n    return x[0]"
    assert verdict(assignment(rough, "student.f(x := [2, 1])\nassert x == [2, 1]\nexpect.f(x)"), tidy) == ""
    assert "`x` after the call" in verdict(assignment(tidy, "expect.changing('x').f([2, 1])"), rough)


@pytest.mark.parametrize(
    ("made", "change"),
    [
        ("{'a': np.ones(2), 'b': 1}", "x['a'] *= 2; x['c'] = x.pop('b')"),
        ("[(np.ones(2), np.ones(1))]", "x[0][1][0] = 5; x.append(3)"),
        ("pd.DataFrame({'a': [1, None]})", "x.dropna(inplace=True); x['b'] = 2"),
        ("{1, 2}", "x ^= {2, 3}"),
    ],
)
def test_any_container_is_written_back(assignment, verdict, made, change):
    code = f"def f(x): {change}"
    body = f"x = {made}\nstudent.f(mine := {made})\n{change}\nassert repr(mine) == repr(x)"
    marker = assignment(code, body, "import pandas as pd")
    assert verdict(marker, code) == "" != verdict(marker, "def f(x): return 0")


CACHES = {
    "namedtuple": ("collections.namedtuple('C', 'x')(x)", "c.x"),
    "closure": ("lambda: x", "c()"),
    "None": ("None", "np.arange(3.0)"),
    "a list of one array": ("[x]", "c.pop()"),
    "a tuple of one array": ("(x,)", "c[0]"),
    "deque": ("collections.deque([x])", "c.popleft()"),
    "nested": (
        "{'k': [collections.OrderedDict(x=x), np.float32(1)]}",
        "c['k'][0].popitem(False)[1] * c['k'][1].item()",
    ),
    "object": ("types.SimpleNamespace(x=x)", "c.x"),
    "array": ("np.stack([x, x])", "c.mean(axis=0)"),
}


@pytest.mark.parametrize("first", ["student", "expect.using(parts(close(), anything()))"])
@pytest.mark.parametrize("reference", [("x", "c"), ("(x, x)", "c[0]")])
def test_a_cache_of_any_type_comes_back_as_it_left(assignment, verdict, first, reference):
    code = "import collections, types\ndef g(x): return 2 * x, {}\ndef f(c): return {}".format
    marker = assignment(code(*reference), f"_, cache = {first}.g(np.arange(3.0))\nexpect.f(cache)\nexpect.f(cache)")
    assert {name: found for name, cache in CACHES.items() if (found := verdict(marker, code(*cache)))} == {}
    assert "wrong" in verdict(marker, code("x + 1", "c"))


def test_a_plain_answer_goes_on_as_a_fresh_array(assignment, verdict):
    marker = assignment(
        "def g(): return np.ones(2)\ndef f(x): return x * 2", "x = student.g()\nexpect.f(x)\nexpect.f(x)"
    )
    assert verdict(marker, "def g(): return [1, 1]\ndef f(x):\n    x *= 2\n    return x") == ""


def test_a_cache_that_the_test_changed_goes_as_data(assignment, verdict):
    code = "def g(): return {'a': 1}\ndef f(c): return c['a']"
    assert verdict(assignment(code, "c = student.g()\nc['a'] = 2\nassert student.f(c) == 2"), code) == ""


NET = """
class Layer:
    def __init__(self): self.w = np.ones(2)
    def __call__(self, x): return self.w @ x
    def __mul__(self, k): return self.w * k
    __rmul__ = __mul__
class f:
    def __init__(self): self.first, self.rest, self.params = Layer(), [Layer()], {'b': np.zeros(1), 'n': 0}
    def __getitem__(self, n): return [self.first, *self.rest][n]
    def __setitem__(self, n, layer): self.rest[n - 1] = layer
    def __len__(self): return 2
    def step(self): self.params['b'] += 1; self.params['n'] += 1
    def total(self): return self.first(np.ones(2)) + self.rest[0](np.ones(2)) + self.params['b'][0] + self.params['n']
"""


@pytest.mark.parametrize(
    "lines",
    [
        "net.first.w = np.full(2, 2.0)",
        "net.rest[0].w[0] = 3",
        "net[1].w += 1",
        "net.params['b'] = np.array([2.0])",
        "held = net.params; net.step(); held['b'][0] = 1",
        "for layer in net: layer.w[1] = 2",
        "net.first.w[:] = 1.5; net[1] = net.first",
        "before = net.params['b']; net.step(); assert before[0] == 0",
        "assert len(net) == len(list(net)) == 2 and net[0] in net and not hasattr(net, 'z'); net.step()",
        "assert list(2 * net[0]) == list(net[0] * 2) == [2, 2]; net.step()",
    ],
)
def test_a_test_reaches_into_an_object(assignment, verdict, lines):
    marker = assignment(NET, f"net = expect.f()\n{lines}\nassert net.total() == 6")
    assert verdict(marker, NET) == ""
    assert verdict(marker, NET.replace("+ self.params['n']", "+ 7")) == "Wrong value."


def test_iteration_needs_no_length(assignment, verdict):
    marker = assignment(NET, "assert len(list(student.f())) == 2")
    assert verdict(marker, NET.replace("def __len__", "def size")) == ""


def test_a_pipeline_and_a_figure(assignment, verdict):
    code = """
    import matplotlib.pyplot as plt
    from sklearn.linear_model import Ridge
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    def f(X): return make_pipeline(StandardScaler(), Ridge()).fit(X, X[:, 0])
    def line(y):
        plt.plot(y)
        return plt.gcf()
    def draw(axes): axes[1].set_title("T")
    """
    body = """
    pipeline = expect.f(rng.normal(size=(9, 2)))
    assert isinstance(pipeline[0], StandardScaler), "Scale first."
    pipeline.named_steps["ridge"].coef_
    for y in ([1, 2], [3, 4]):
        (only,) = expect.line(y).axes[0].lines
        only.get_ydata()
    _, axes = student.library("matplotlib.pyplot").subplots(1, 2)
    student.draw(axes)
    assert axes[1].get_title() == "T"
    """
    settings = 'title = "A"\nallow = ["sklearn"]'
    marker = assignment(code, body, "from sklearn.preprocessing import StandardScaler", assignment_toml=settings)
    assert verdict(marker, code) == ""
    assert verdict(marker, code.replace("StandardScaler(), ", "")) == "Scale first."


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("raise ValueError('negative')", ""),
        ("raise type('Own', (np.linalg.LinAlgError,), {})('negative')", ""),
        ("raise ValueError('other')", "did not match"),
        ("raise FileNotFoundError('negative')", "Expected ValueError, but got FileNotFoundError"),
        ("return 1", "should raise ValueError, and it did not"),
        ("raise NotImplementedError", "not written"),
    ],
)
def test_pytest_raises(assignment, verdict, line, message):
    marker = assignment(
        "def f(): raise ValueError('negative')", "with pytest.raises(ValueError, match='neg'): expect.f()"
    )
    found = verdict(marker, f"def f(): {line}")
    assert message in found and bool(found) == bool(message)


def test_no_handler_turns_an_unexpected_exception_or_a_stub_into_a_pass(assignment, verdict):
    marker = assignment("def f(): return 1", "try: student.f()\nexcept Exception: pass")
    assert "ZeroDivisionError" in verdict(marker, "def f(): return 1 / 0")
    marker = assignment("def f(): return 1 / 0", "with pytest.raises(Exception): student.f()")
    assert "not written" in verdict(marker, "def f(): pass")


LOOPS = {
    "def f(X): return X.sum(axis=1)": "",
    "def f(X): return sum(X[:, j] for j in range(X.shape[1]))": "",
    "def f(X): return np.array(list(zip(X.sum(1), X.sum(1))))[:, 0]": "",
    "def f(X):\n out = []\n for x in X:\n  out.append(0)\n  for v in x: out[-1] += v\n return out": "loop on line 4 ",
    "def f(X): return [x.sum() for x in X]": "loop on line 2 ",
    "def f(X): return np.apply_along_axis(np.sum, 1, X)": "loop on line 2 ",
    "import math\nv = np.vectorize(math.fsum, signature='(n)->()')\ndef f(X): return v(X)": "loop on line 3 ",
    "import pandas\ndef f(X): return pandas.DataFrame(X).apply(lambda row: row.sum(), axis=1)": "loop on line 3 ",
    "def f(X): return X.sum(1) if len(X) < 2 else np.r_[f(X[:len(X)//2]), f(X[len(X)//2:])]": "function on line 2",
}


def test_steps_are_bounded_and_the_loop_is_named(assignment, verdict):
    marker = assignment(next(iter(LOOPS)), "cost.f(lambda rng, n: rng.normal(size=(n, 3))).steps_grow_at_most('1')")
    for code, message in LOOPS.items():
        found = verdict(marker, code)
        assert message in found and bool(found) == bool(message), code


@pytest.mark.parametrize("ours", ["staticmethod\n    def g(x)", "classmethod\n    def g(cls, x)"])
@pytest.mark.parametrize("theirs", ["staticmethod\n    def g(x)", "classmethod\n    def g(cls, x)"])
def test_static_and_class_methods_are_called_alike(assignment, verdict, ours, theirs):
    marker = assignment(f"class f:\n    @{ours}: return x", "expect.f.g(2)")
    assert verdict(marker, f"class f:\n    @{theirs}: return x") == ""


def test_a_test_can_insist_on_a_flat_array(assignment, verdict):
    marker = assignment("def f(): return np.ones(2)", "expect.using(close(same_shape=True)).f()")
    assert verdict(marker, "def f(): return [1, 1]") == ""
    assert "got shape (1, 2)" in verdict(marker, "def f(): return np.ones((1, 2))")


def test_a_test_can_ask_for_the_very_arrays_of_a_list(assignment, verdict):
    marker = assignment("def f(g): g[0] *= 2", "expect.changing('g', items=True).f([np.ones(2)])")
    assert verdict(marker, "def f(g): g[0][:] = 2") == ""
    assert "as it was before" in verdict(marker, "def f(g): g[0] = g[0] * 2")
