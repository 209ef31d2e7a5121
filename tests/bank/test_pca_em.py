"""The pca_em reference agrees with scikit-learn, with SciPy and with its handout."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.datasets import load_digits, load_iris
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import StandardScaler

IRIS = load_iris().data
START = np.array([0.2, 0.3, 0.5]), IRIS[[0, 50, 100]], np.array([np.eye(4)] * 3)
LINE = np.array([[0.0], [1], [3], [4]])
LINE_START = np.array([0.5, 0.5]), np.array([[0.0], [4]]), np.full((2, 1, 1), 4.0)


@pytest.fixture
def pca_em(reference):
    return reference("pca_em")


def test_standardize_matches_scikit_learn(pca_em):
    X = np.column_stack([load_digits().data, np.full(1797, 0.1)])  # the mean of 0.1s is not exactly 0.1
    assert_allclose(pca_em.standardize(X), StandardScaler().fit_transform(X), atol=1e-10)


@pytest.mark.parametrize(("rows", "k"), [(1797, 1), (1797, 10), (20, 5)])
def test_pca_matches_scikit_learn(pca_em, rows, k):
    X = load_digits().data[:rows]
    model = PCA(k, svd_solver="full").fit(X)
    components, variances = pca_em.pca(X, k)
    assert_allclose(np.abs(components @ model.components_.T), np.eye(k), atol=1e-9)
    assert_allclose(variances, model.explained_variance_)
    assert_allclose(pca_em.project(X, model.components_), model.transform(X), atol=1e-9)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("updates", [1, 3, 12])
def test_em_matches_scikit_learn(pca_em, updates):
    start = dict(zip(["weights_init", "means_init", "precisions_init"], START, strict=True))
    model = GaussianMixture(3, reg_covar=0, tol=0, max_iter=updates, init_params="random", **start).fit(IRIS)
    *mixture, history = pca_em.fit_gmm(IRIS, *START, max_iter=updates)
    for ours, theirs in zip(mixture, [model.weights_, model.means_, model.covariances_], strict=True):
        assert_allclose(ours, theirs, atol=1e-9)
    assert_allclose(pca_em.e_step(IRIS, *mixture), model.predict_proba(IRIS), atol=1e-9)
    assert history[-1] == pytest.approx(150 * model.score(IRIS))


def test_em_climbs_until_the_gain_is_small(pca_em):
    gains = np.diff(pca_em.fit_gmm(IRIS, *START)[3])
    assert 0 <= gains[-1] < 1e-6 <= gains[:-1].min()


def test_far_points_match_scipy(pca_em):
    X = 100 * IRIS[::30]
    logs = np.column_stack([multivariate_normal(mean).logpdf(X) for mean in START[1]]) + np.log(START[0])
    assert_allclose(pca_em.e_step(X, *START), softmax(logs, axis=1), atol=1e-9)


def test_handout_components(pca_em):
    X, axes = np.array([[18.0, 16], [2, 4], [7, 14], [13, 6], [10, 10]]), np.array([[0.8, 0.6], [-0.6, 0.8]])
    components, variances = pca_em.pca(X, 2)
    assert_allclose(np.cov(X.T), [[36.5, 18], [18, 26]])
    assert_allclose(np.abs(components @ axes.T), np.eye(2), atol=1e-12)
    assert_allclose(variances, [50, 12.5])
    assert_allclose(pca_em.project(X, axes).T, [[10, -10, 0, 0, 0], [0, 0, 5, -5, 0]], atol=1e-12)


def test_handout_responsibilities(pca_em):
    assert pca_em.e_step(LINE, *LINE_START)[:, 0].round(3).tolist() == [0.881, 0.731, 0.269, 0.119]


@pytest.mark.parametrize(
    ("updates", "mean", "variance", "total"),
    [
        (0, 0, 4, -8.591),
        (1, 1.007, 1.515, -7.331),
        (2, 0.848, 1.173, -7.098),
        (3, 0.661, 0.708, -6.492),
        (200, 0.5, 0.25, -5.676),
    ],
)
def test_handout_updates(pca_em, updates, mean, variance, total):
    _, means, covs, history = pca_em.fit_gmm(LINE, *LINE_START, max_iter=updates)
    assert_allclose([*means.flat, *covs.flat, history[-1]], [mean, 4 - mean, variance, variance, total], atol=5e-4)
