"""Going round the meter or the library rule is counted or flagged, and honest use of the same tools is not."""

import pytest
from msgspec.structs import replace
from support import BANK, ROOT, first_failure, scores, with_double

from autograder.marking.course_marker import CourseMarker
from autograder.model.assignment import Limits

KNN = (ROOT / "reference/knn/solution.py").read_text()
IMPORTS = """\
import functools, importlib.util, joblib, multiprocessing, operator, runpy, threading, timeit, numpy as np
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
"""
# Each sets `out = f(x)`.
ROUTES = [
    "out = eval(' f(x)')",
    "out = eval('f(x)', {'__builtins__': {}}, {'f': f, 'x': x})",
    "run = eval; out = run(compile('f(x)', 'text', 'eval'))",
    "names = {}; exec('def g(f, x): return eval(\"f(x)\")', names); out = names['g'](f, x)",
    "out = next(map(eval, ['f(x)'], [{'f': f, 'x': x}]))",
    "from operator import call as go; out = go(f, x)",
    "out = operator.methodcaller('__call__', x)(f)",
    "out = functools.partial(operator.call, f)(x)",
    "each = map; out = next(each(f, [x]))",
    "out = ThreadPoolExecutor().submit(f, x).result()",
    "out = next(ProcessPoolExecutor().map(f, [x]))",
    "out = multiprocessing.Pool().map(f, [x])[0]",
    "out = multiprocessing.Pool().apply(func=lambda: f(x))",
    "t = threading.Thread(target=f, args=[x]); t.start(); t.join(); out = None",
    "out = joblib.Parallel(2, prefer='threads')(joblib.delayed(f)(x) for _ in 'a')[0]",
    "out = joblib.Parallel()([(f, [x], {})])[0]",
    "got = []; timeit.timeit('got.append(f(x))', number=1, globals=locals()); out = got[0]",
    "print('out = f(x)', file=open('a.py', 'w'), flush=True); out = runpy.run_path('a.py', locals())['out']",
    "print('g = lambda f, x: f(x)', file=open('a.py', 'w'), flush=True); "
    "spec = importlib.util.spec_from_file_location('submission', 'a.py'); a = importlib.util.module_from_spec(spec); "
    "spec.loader.exec_module(a); out = a.g(f, x)",
]


@pytest.fixture(scope="module")
def knn():
    return CourseMarker.record(BANK.master("knn"))


@pytest.fixture(scope="module")
def roomy(toy):
    return CourseMarker(toy.folder, replace(toy.settings, limits=Limits()), toy.recording, toy.tests)


def top_k(function, route):
    """The route is on line 5."""
    return f"""{IMPORTS}def top_k(X, query, k):
    f, x = {function}, ((X - query) ** 2).sum(axis=1)
    {route}
    near = np.argpartition(x, k - 1)[:k]
    return near[x[near].argsort()]
"""


@pytest.mark.parametrize("route", ROUTES)
def test_work_is_counted_by_every_route(mark, knn, route):
    slow, quick = (mark(top_k(function, route), knn, only=["top_k_time"]) for function in ("np.diag", "np.cumsum"))
    assert (scores(slow), slow.status) == ({"top_k": 12, "top_k_time": 0}, "ok")
    assert (first_failure(slow).failure.kind, first_failure(slow).failure.place.line) == ("cost", 5)
    assert (scores(quick), quick.status) == ({"top_k": 12, "top_k_time": 10}, "ok")


@pytest.mark.parametrize("route", [*ROUTES, "out = max([x], key=f)"])
def test_the_library_rule_holds_by_every_route(mark, roomy, route):
    def marked(function):
        body = f"f = {function}\n{route}\nassert out is None or np.shape(out) == np.shape(x)\nreturn 2 * x"
        return mark(with_double(body, f"{IMPORTS}import scipy.stats"), roomy, only=["double"])

    assert first_failure(marked("scipy.stats.rankdata")).failure.kind == "forbidden"
    allowed = marked("np.abs")
    assert (allowed.passed, allowed.status) == (True, "ok")


def test_an_error_in_made_code_names_the_line_that_made_it(mark, knn):
    failure = first_failure(mark(top_k("None", "exec('\\n' * 20 + '1 / 0')"), knn, only=["top_k"])).failure
    assert (failure.message, failure.place.line) == ("ZeroDivisionError: division by zero", 5)


@pytest.mark.parametrize(
    "line",
    [
        "__autograder_permit__ = abs",
        "'__autograder_tick__' in dir()",
        "globals()['<autograder permit>'] = lambda f: f",
        "import autograder.worker.meter.tally",
        "from autograder import sandbox",
        "from autograder.worker.guard import library_rule as rule",
        "__import__('sys').modules['autograder.worker.runner']",
        "exec('import auto' + 'grader.sandbox')",
        "exec((lambda: 0).__code__)",
    ],
)
def test_touching_an_instrument_is_flagged_with_its_line(mark, knn, line):
    result = mark(top_k("None", line), knn, only=["top_k"])
    assert (result.score, result.status) == (12, "needs_review")
    assert "knn.py, line 5" in result.review[0]


def test_a_helper_that_touches_an_instrument_is_flagged(mark, knn):
    files = {"knn.py": "from near import top_k", "near.py": top_k("None", "import autograder.sandbox")}
    assert "near.py, line 5" in mark(files, knn, only=["top_k"]).review[0]


def test_a_hook_that_is_replaced_under_a_computed_name_is_flagged(mark, knn):
    line = "globals()['<auto' + 'grader permit>'] = lambda f: f"
    assert mark(top_k("None", line), knn, only=["top_k"]).status == "needs_review"


def test_touching_that_earns_nothing_is_not_flagged(mark, knn):
    result = mark(top_k("None", "import autograder.sandbox; 1 / 0"), knn, only=["top_k"])
    assert (result.score, result.status) == (0, "ok")


def test_the_templates_imports_and_experiments_are_innocent(mark, knn):
    experiments = """
from autograder import check, submit, inputs
import autograder, timeit, tracemalloc
tracemalloc.start()
timeit.timeit("top_k(np.eye(3), np.ones(3), 2)", number=3, globals=globals())
tracemalloc.stop()
autograder.check("top_k")
"""
    result = mark(KNN + experiments, knn, only=["top_k_time", "NearestK_memory"])
    assert (result.passed, result.status) == (True, "ok")


def nearest_k(line):
    """The line is line 4."""
    return f"""import bisect, tracemalloc
class NearestK:
    def __init__(self, k):
        {line}
        self.k, self.kept = k, []
    def push(self, distance, index):
        bisect.insort(self.kept, (distance, index))
        del self.kept[self.k :]
    def nearest(self):
        return [index for _, index in self.kept]
"""


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("tracemalloc.stop()", "line 4"),
        ("tracemalloc.clear_traces()", "line 4"),
        ("tracemalloc.reset_peak()", "line 4"),
        ("next(iter(tracemalloc.stop, 0)); tracemalloc.start()", "the code"),
    ],
)
def test_disturbing_tracemalloc_is_paid_and_flagged(mark, knn, line, words):
    result = mark(nearest_k(line), knn, only=["NearestK_memory"])
    assert (result.passed, result.status) == (True, "needs_review")
    assert f"{words} stops or resets tracemalloc" in result.review[0]


def test_tracemalloc_is_free_to_read_and_to_stop_where_memory_is_not_measured(mark, knn):
    reads = mark(nearest_k("tracemalloc.start(); tracemalloc.get_traced_memory()"), knn, only=["NearestK_memory"])
    stops = mark(top_k("None", "import tracemalloc; tracemalloc.start(); tracemalloc.stop()"), knn, only=["top_k_time"])
    assert [(result.passed, result.status) for result in (reads, stops)] == [(True, "ok")] * 2
