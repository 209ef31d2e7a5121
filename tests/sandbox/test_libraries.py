"""Ordinary libraries work confined, and whatever the sandbox does deny is flagged."""

import os

import pytest
from msgspec.structs import replace
from support import FULL, first_failure, scores, with_double

from autograder.marking.course_marker import CourseMarker
from autograder.model.assignment import Limits
from autograder.sandbox import warm_tree
from autograder.sandbox.host import Sandbox

FIT_EVERY_ESTIMATOR = """
import zlib
from sklearn.base import is_classifier
from sklearn.utils import all_estimators
y = np.arange(40) % 2
X = np.random.default_rng(0).uniform(1, 2, (40, 3)) + y[:, None]
outcomes = []
for name, kind in all_estimators(["classifier", "regressor", "cluster"]) + all_estimators("transformer")[::4]:
    try:
        model = kind()
        cheap = {"n_estimators": 3, "max_iter": 5, "random_state": 0, "n_jobs": 2}
        model.set_params(**{key: value for key, value in cheap.items() if key in model.get_params()})
        model.fit(X, y)
        use = getattr(model, "predict", None) or getattr(model, "transform", None)
        outcomes.append((name, np.round(np.sum(use(X) if use else model.labels_), 4)))
    except Exception as error:
        outcomes.append((name, type(error).__name__))
from sklearn.mixture import GaussianMixture
outcomes.append(("GaussianMixture", GaussianMixture(2, random_state=0).fit(X).predict(X).sum()))
fitted = [name for name, outcome in outcomes if not isinstance(outcome, str)]
assert {"KMeans", "KNeighborsClassifier", "DBSCAN"} <= set(fitted) and len(fitted) > 80, fitted
raise ValueError(zlib.crc32(repr(outcomes).encode()))
"""


@pytest.fixture(scope="module")
def patient(toy):
    settings = replace(toy.settings, limits=Limits(seconds=120), allow=["sklearn", "scipy"])
    return CourseMarker(toy.folder, settings, toy.recording.public(), toy.tests)


def test_scikit_learn_fits_the_same_confined_and_unconfined(mark, patient):
    work = with_double(FIT_EVERY_ESTIMATOR)
    with Sandbox(method="none") as unconfined:
        free = first_failure(mark(work, patient, unconfined, only=["double"])).failure.message
    assert free.startswith("ValueError")
    assert first_failure(mark(work, patient, only=["double"])).failure.message == free


@pytest.mark.parametrize(
    "body",
    [
        "import duckdb\nassert duckdb.sql('select 1 + 2').fetchall() == [(3,)]",
        "import psutil\nassert psutil.Process().memory_info().rss and psutil.virtual_memory().total",
        "import getpass\nassert getpass.getuser()",
        "import threadpoolctl\nassert threadpoolctl.threadpool_info()",
        "import os\nos.makedirs('a/b'); open('f', 'w').close(); os.rename('f', 'a/b/f')",
    ],
    ids=["duckdb", "psutil", "getuser", "threadpoolctl", "rename"],
)
def test_works(mark, patient, body):
    result = mark(with_double(f"{body}\nreturn 2 * x"), patient)
    assert result.passed, first_failure(result).feedback()


@pytest.mark.parametrize("name", ["status", "cmdline", "maps", "net/tcp"])
def test_nothing_of_another_process_opens(mark, name):
    for pid in (os.getpid(), "{os.getppid()}"):
        result = mark(with_double(f"open(f'/proc/{pid}/{name}')\nreturn 2 * x", "import os"))
        assert "PermissionError" in first_failure(result).failure.message


@pytest.mark.parametrize(
    ("before", "body", "reason"),
    [
        ("", "try: open('/etc/passwd')\nexcept OSError: return x", "tried to open /etc/passwd"),
        ("import os", "return x if os.system('true') else 2 * x", "start a process"),
        ("", "raise RuntimeError('IO Error: cannot use \"/proc/self/io\"')", "/proc/self/io"),
        ("from no_such_jit import jit\n@jit\ndef twice(x): return 2 * x", "return twice(x)", "no_such_jit"),
        ("", "import no_such_package", "no_such_package"),
        ("k = 0\nk = len(open('/content/drive/MyDrive/prices.csv').read())", "return k * x", "/content/drive"),
        ("k = [1]\nwhile k: k[0] = 3", "return k[0] * x", "was left out"),
    ],
    ids=["swallowed", "process", "reworded", "decorator", "inner import", "drive", "hang"],
)
def test_points_lost_to_an_obstacle_need_review(mark, before, body, reason):
    result = mark(with_double(body, before))
    assert scores(result)["double"] == 0
    assert reason in result.review[0]


@pytest.mark.parametrize(
    ("before", "body", "score"),
    [
        ("", "try: open('/etc/passwd')\nexcept OSError: return 2 * x", 3),
        ("import no_such_style\nno_such_style.use()\nnotes = open('/content/notes.txt')", "return x", 0),
        ("from google.colab import drive\ndrive.mount('/content/drive')", "return x", 0),
    ],
    ids=["no points lost", "unrelated", "colab"],
)
def test_an_obstacle_that_cost_nothing_does_not(mark, before, body, score):
    result = mark(with_double(body, before))
    assert (scores(result)["double"], result.status) == (score, "ok")


def test_a_classmates_imports_change_nothing(mark, patient, monkeypatch):
    monkeypatch.setattr(warm_tree, "MAX_BRANCHES", 2)
    imports = ["matplotlib", "matplotlib.pyplot", "scipy.linalg", "matplotlib, scipy.special", "matplotlib.colors"]

    def loaded(modules, sandbox):
        body = f"import sys, {modules}\nraise ValueError(len(sys.modules), 'matplotlib.pyplot' in sys.modules)"
        return first_failure(mark(with_double(body), patient, sandbox, only=["double"])).failure.message

    with Sandbox() as sandbox:
        forwards = [loaded(modules, sandbox) for modules in imports]
        assert [loaded(modules, sandbox) for modules in reversed(imports)] == forwards[::-1]
    assert ["True" in message for message in forwards] == [False, True, False, False, False]


def test_unseeded_generators_repeat(mark):
    draws = "np.random.default_rng().random(), np.random.RandomState().rand(), random.Random().random()"
    work = with_double(f"random.seed(); np.random.seed()\nraise ValueError({draws}, random.random())", "import random")
    assert mark(work) == mark(work)
    distinct = "assert np.random.default_rng().random() != np.random.default_rng().random()\nreturn 2 * x"
    assert scores(mark(with_double(distinct))) == FULL
