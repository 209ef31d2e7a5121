import pytest
from msgspec.structs import replace
from support import first_failure, with_double

from autograder.marking.course_marker import CourseMarker
from autograder.model.assignment import Limits


@pytest.fixture(scope="module")
def marker(toy):
    allowed = {"double": ["sklearn.linear_model.LinearRegression"]}
    return CourseMarker(toy.folder, replace(toy.settings, allow_in=allowed, limits=Limits()), toy.recording, toy.tests)


@pytest.mark.parametrize(
    ("before", "call", "name"),
    [
        ("from scipy.stats import entropy as h", "h([1, 1])", "scipy.stats.entropy"),
        ("import scipy.stats", "scipy.stats.ttest_rel(x, x**2)", "scipy.stats.ttest_rel"),
        ("from scipy.spatial import KDTree", "KDTree([[1]])", "scipy.spatial.KDTree"),
        ("from scipy.spatial import cKDTree\ntree = cKDTree([[1]])", "tree.query([1])", "scipy.spatial.cKDTree"),
        ("from scipy.stats import entropy", "list(map(entropy, [[1]]))", "scipy.stats.entropy"),
        ("import functools, scipy.stats\nh = functools.partial(scipy.stats.entropy)", "h([1])", "stats.entropy"),
        ("from sklearn.linear_model import Ridge", "Ridge()", "sklearn.linear_model.Ridge"),
        ("from sklearn.linear_model import Ridge\nclass Mine(Ridge): pass", "Mine().fit([[1]], [1])", "Ridge"),
    ],
)
def test_a_call_forfeits_the_question_even_if_caught(mark, marker, before, call, name):
    body = f"try:\n    len(x) == 13 and {call}\nexcept BaseException: pass\nreturn 2 * x"
    result = mark(with_double(body, before), marker)
    assert [question.score for question in result.questions] == [0, 2, 1]
    assert any(name in case.failure.message for case in result.questions[0].cases)


@pytest.mark.parametrize(
    "call",
    [
        "scipy.linalg.solve(np.eye(1), [1]), scipy.special.logsumexp(x), scipy.special.expit(x)",
        "scipy.spatial.distance.cdist([x], [x]), scipy.sparse.csr_matrix(x).toarray()",
        "scipy.stats.t.sf(1, 3), scipy.stats.norm(0, 1).pdf(0), scipy.stats.multivariate_normal([0]).logpdf([0])",
        "scipy.stats.binom.pmf(1, 2, 0.5), scipy.stats.multivariate_normal.pdf([0], [0])",
        "LinearRegression().fit([[1], [2]], [1, 2]).score([[1], [2]], [1, 2])",
        "isinstance(x, scipy.spatial.KDTree), experiment",
    ],
)
def test_allowed(mark, marker, call):
    before = "import scipy\nfrom sklearn.linear_model import LinearRegression\nexperiment = scipy.stats.entropy([1])"
    result = mark(with_double(f"{call}\nreturn 2 * x", before), marker)
    assert result.passed, first_failure(result).feedback()
