"""The logistic regression reference agrees with scikit-learn, with SciPy and with its handout."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit, log_expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import add_dummy_feature, scale
from support import BANK

X = np.array([[1.0, -1], [1, 0], [1, 1], [1, 2]])
Y = np.array([0, 1, 1, 1])
W = np.array([0, np.log(3)])


@pytest.fixture
def logistic(reference):
    return reference("logistic")


@pytest.fixture
def exams():
    table = np.loadtxt(BANK.root / "data/exams.csv", delimiter=",", skiprows=1)
    return add_dummy_feature(scale(table[:, :2])), table[:, 2]


@pytest.mark.filterwarnings("error")
def test_extreme_scores_match_scipy(logistic):
    z = np.array([-1000, -40, -1, 0, 2, 40, 1000.0])
    assert logistic.sigmoid(z) == pytest.approx(expit(z), abs=0, rel=1e-12)
    for label, sign in [(1, 1), (0, -1)]:
        loss = logistic.get_nll_loss(add_dummy_feature(z[:, None]), np.full(7, label), np.array([0, 1.0]))
        assert loss == pytest.approx(-log_expit(sign * z).sum())


def test_loss_and_gradient_match_scikit_learns_log_loss(logistic, exams):
    (X, y), w = exams, np.array([0.4, -1, 0.7])

    def loss(w):
        return log_loss(y, expit(X @ w), normalize=False)

    assert logistic.get_nll_loss(X, y, w) == pytest.approx(loss(w))
    assert logistic.nll_gradient(X, y, w) == pytest.approx(approx_fprime(w, loss), rel=1e-5)


@pytest.mark.parametrize("lamb", [0.01, 1, 50])
def test_fit_and_boundary_match_scikit_learn(logistic, exams, lamb):
    X, y = exams
    model = LogisticRegression(C=1 / (2 * lamb), tol=1e-10).fit(X[:, 1:], y)
    w = logistic.fit_logistic(X, y, lamb, 0.004, 2000)
    assert w == pytest.approx([*model.intercept_, *model.coef_[0]], abs=1e-5)
    slope, intercept = logistic.decision_boundary(w)
    assert model.predict_proba([[x1, slope * x1 + intercept] for x1 in (-2, 1)]) == pytest.approx(0.5, abs=1e-5)


def test_handout_example(logistic):
    assert logistic.sigmoid(X @ W) == pytest.approx([0.25, 0.5, 0.75, 0.9])
    assert logistic.get_nll_loss(X, Y, W) == pytest.approx(1.3739, abs=5e-5)
    assert logistic.get_nll_loss(X, Y, np.zeros(2)) == pytest.approx(2.7726, abs=5e-5)
    assert logistic.nll_gradient(X, Y, W) == pytest.approx([-0.6, -0.7])
    assert logistic.decision_boundary(np.array([-6.0, 1, 2])) == (-0.5, 3)


def test_handout_steps(logistic):
    assert logistic.nll_gradient(X, Y, np.zeros(2)) == pytest.approx([-1, -2])
    w = logistic.fit_logistic(X, Y, 1, 0.25, 1)
    assert w == pytest.approx([0.25, 0.5])
    assert logistic.nll_gradient(X, Y, w) == pytest.approx([-0.5435, -1.2040], abs=5e-5)
    assert logistic.fit_logistic(X, Y, 1, 0.25, 2) == pytest.approx([0.3859, 0.5510], abs=5e-5)
