"""The support vector machine reference agrees with scikit-learn, with SciPy and with its handout."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.metrics import hinge_loss
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

X = np.array([[2.0, 1], [1, -1], [-2, 3], [0, -3]])
Y = np.array([1, -1, -1, -1])


@pytest.fixture
def svm(reference):
    return reference("svm")


@pytest.fixture
def tumours():
    X, y = load_breast_cancer(return_X_y=True)
    return scale(X)[::8, :5], 2 * y[::8] - 1


def dual(alpha, K, y):
    return alpha.sum() - np.sum(np.outer(alpha * y, alpha * y) * K) / 2


def test_loss_and_gradient_match_scikit_learns_hinge(svm, tumours):
    (X, y), w = tumours, np.array([-1, 0.3, 0.2, -0.6, 0.1])
    assert svm.hinge_loss(X @ w, y) == pytest.approx(hinge_loss(y, X @ w))
    slopes = approx_fprime(w, lambda w: w @ w / 2 + 3 * hinge_loss(y, X @ w))
    assert svm.svm_gradient(X, y, w, 3) == pytest.approx(slopes, abs=1e-5)


@pytest.mark.parametrize("C", [0.5, 10])
def test_primal_and_dual_reach_scikit_learns_weights(svm, tumours, C):
    X, y = tumours
    model = LinearSVC(C=C / len(X), loss="hinge", fit_intercept=False, tol=1e-8, random_state=0).fit(X, y)
    assert svm.fit_svm(X, y, C, 0.002, 5000) == pytest.approx(model.coef_[0], abs=0.005)
    assert (svm.fit_kernel_svm(X @ X.T, y, C / len(X)) * y) @ X == pytest.approx(model.coef_[0], abs=0.03)


def test_kernels_match_scikit_learn(svm, tumours):
    A, B = tumours[0][:7], tumours[0][4:13]
    np.testing.assert_allclose(svm.rbf_kernel(A, B, 0.3), rbf_kernel(A, B, gamma=0.3))
    np.testing.assert_allclose(svm.polynomial_kernel(A, B, 3), polynomial_kernel(A, B, degree=3, gamma=1, coef0=1))


@pytest.mark.parametrize("C", [0.1, 1, 20])
def test_dual_matches_scipy(svm, tumours, C):
    X, y = tumours
    K = rbf_kernel(X, gamma=0.5)
    best = -minimize(lambda alpha: -dual(alpha, K, y), np.zeros(len(y)), bounds=[(0, C)] * len(y)).fun
    alpha = svm.fit_kernel_svm(K, y, C)
    assert 0 <= alpha.min() <= alpha.max() <= C
    assert dual(alpha, K, y) == pytest.approx(best, rel=1e-3)


def test_one_vs_rest_matches_scikit_learn(svm):
    X, y = load_iris(return_X_y=True)
    model = LinearSVC(fit_intercept=False).fit(X, y)
    assert svm.one_vs_rest_predict(X, model.coef_).tolist() == model.predict(X).tolist()


def test_handout_linear_example(svm):
    w = np.array([1, 0.5])
    assert svm.hinge_loss(X @ w, Y) == 0.5
    assert svm.svm_gradient(X, Y, w, 2).tolist() == [0.5, 1.5]
    path = [svm.fit_svm(X, Y, 2, 0.2, n_iter) for n_iter in range(4)]
    np.testing.assert_allclose(path, [[0, 0], [0.3, 0.2], [0.54, 0.36], [0.532, 0.088]])
    slopes = [svm.svm_gradient(X, Y, w, 2) for w in path[:3]]
    np.testing.assert_allclose(slopes, [[-1.5, -1], [-1.2, -0.8], [0.04, 1.36]])


def test_handout_classes_and_kernels(svm):
    rows, W = np.array([[2, 3], [3, -4], [-3, 1], [-1, -2]]), np.array([[1, 0], [0, 1], [-1, -1]])
    assert svm.one_vs_rest_predict(rows, W).tolist() == [1, 0, 2, 2]
    A, B = np.array([[0.0, 0], [1, 2]]), np.array([[1.0, 0], [1, 2], [-1, -1]])
    np.testing.assert_allclose(np.log2(svm.rbf_kernel(A, B, np.log(2))), [[-1, -5, -2], [-4, 0, -13]])
    assert svm.polynomial_kernel(A, B, 2).tolist() == [[1, 1, 1], [4, 36, 4]]


@pytest.mark.parametrize(
    ("C", "best", "value"), [(5, [1.5, 2, 1.5], 2.5), (1.5, [1.25, 1.5, 1.25], 2.375), (1, [1, 1, 1], 2)]
)
def test_handout_dual(svm, C, best, value):
    K, y = np.array([[2.0, 1, 0], [1, 2, 1], [0, 1, 2]]), np.array([1, -1, 1])
    assert dual(np.array(best), K, y) == value
    assert svm.fit_kernel_svm(K, y, C) == pytest.approx(best, abs=0.01)
