"""The reference for discriminant analysis and SMOTE agrees with scikit-learn, SciPy and its handout."""

import numpy as np
import pytest
from scipy.stats import chisquare, kstest, multivariate_normal
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.class_weight import compute_class_weight

POINTS = np.array([[0.0, 1], [2, 1], [2, 3], [4, 3], [4, 1], [6, 3]])
LABELS = np.array([0, 0, 0, 0, 1, 1])
RARE = np.array([[0.0, 0], [2, 0], [3, 3], [8, 4]])


@pytest.fixture
def ours(reference):
    return reference("lda_smote")


@pytest.fixture
def flowers():
    """Classes of 20, 50 and 10 rows, under labels that are out of order."""
    X, y = load_iris(return_X_y=True)
    return X[30:110], np.array([7, -1, 3])[y[30:110]]


def place(new, X, pairs):
    """The segment that each new row lies on, and how far along."""
    starts, steps = X[pairs[:, 0]], X[pairs[:, 1]] - X[pairs[:, 0]]
    fractions = np.clip(((new[:, None] - starts) * steps).sum(axis=2) / (steps**2).sum(axis=1), 0, 1)
    gaps = np.linalg.norm(starts + fractions[..., None] * steps - new[:, None], axis=2)
    assert gaps.min(axis=1).max() < 1e-9
    return gaps.argmin(axis=1), fractions[np.arange(len(new)), gaps.argmin(axis=1)]


def test_scatter_and_directions_match_scikit_learn(ours, flowers):
    X, y = flowers
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(X, y)
    within, between = ours.scatter_matrices(X, y)
    np.testing.assert_allclose(within, len(y) * theirs.covariance_)
    np.testing.assert_allclose(within + between, len(y) * np.cov(X.T, ddof=0))
    directions = theirs.scalings_.T[:2]
    cosines = (ours.lda(X, y, 2) * directions).sum(axis=1) / np.linalg.norm(directions, axis=1)
    np.testing.assert_allclose(abs(cosines), 1)


def test_predictions_match_scipy_densities(ours, flowers):
    X, y = flowers
    rows, labels = np.random.default_rng(0).uniform(X.min(axis=0), X.max(axis=0), size=(5000, 4)), np.unique(y)
    covariance = sum((np.sum(y == label) - 1) * np.cov(X[y == label].T) for label in labels) / (len(y) - 3)
    joint = [
        multivariate_normal(X[y == c].mean(axis=0), covariance).logpdf(rows) + np.log(np.mean(y == c)) for c in labels
    ]
    np.testing.assert_array_equal(ours.lda_predict(rows, X, y), labels[np.argmax(joint, axis=0)])


def test_weights_match_scikit_learn(ours, flowers):
    labels = np.unique(flowers[1])
    theirs = compute_class_weight("balanced", classes=labels, y=flowers[1])
    assert ours.class_weights(flowers[1]) == pytest.approx(dict(zip(labels, theirs, strict=True)))


def test_balance_uses_scikit_learns_neighbours(ours):
    generator = np.random.default_rng(1)
    X, y = generator.normal(size=(130, 3)), generator.permutation(np.repeat([5, -1, 2], [10, 100, 20]))
    rows, labels = ours.balance(X, y, 3, generator)
    assert np.array_equal(rows[:130], X) and np.array_equal(labels[:130], y)
    assert np.unique(labels, return_counts=True)[1].tolist() == [100, 100, 100]
    for label in (5, 2):
        pairs = np.argwhere(NearestNeighbors(n_neighbors=3).fit(X[y == label]).kneighbors_graph().toarray())
        place(rows[130:][labels[130:] == label], X[y == label], pairs)


def test_handout_discriminant(ours):
    np.testing.assert_allclose(ours.scatter_matrices(POINTS, LABELS), [[[10, 6], [6, 6]], [[12, 0], [0, 0]]])
    direction = ours.lda(POINTS, LABELS, 1)
    np.testing.assert_allclose(direction * np.sign(direction[0, 0]), [[0.7071, -0.7071]], atol=5e-5)
    assert ours.lda_predict(np.array([[1.7305, 0], [1.7315, 0], [5, 4]]), POINTS, LABELS).tolist() == [0, 1, 0]
    assert ours.class_weights(LABELS) == {0: 0.75, 1: 1.5}


def test_handout_segments(ours):
    new = ours.smote(RARE, 4000, 2, np.random.default_rng(2))
    segments, fractions = place(new, RARE, np.array([[0, 1], [0, 2], [1, 2], [3, 2], [3, 1]]))
    assert chisquare(np.bincount(segments), [1000, 1000, 1000, 500, 500]).pvalue > 1e-3
    assert kstest(fractions, "uniform").pvalue > 1e-3
