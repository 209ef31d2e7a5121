"""The k-means reference agrees with scikit-learn, SciPy and its handout."""

from collections import Counter

import numpy as np
import pytest
from scipy.cluster.vq import vq
from scipy.stats import chi2_contingency
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.metrics import silhouette_score

POINTS = np.array([[0.0, 0], [0, 2], [3, 4], [9, 5], [12, 9]])


@pytest.fixture
def kmeans(reference):
    return reference("kmeans")


def test_assign_and_inertia_match_scipy(kmeans):
    generator = np.random.default_rng(0)
    X, centres = generator.normal(size=(50, 4)), generator.normal(size=(6, 4))
    labels, distances = vq(X, centres)
    np.testing.assert_array_equal(kmeans.assign(X, centres), labels)
    assert kmeans.inertia(X, centres) == pytest.approx(distances @ distances)


@pytest.mark.parametrize("max_iter", [1, 2, 5, 100])
def test_lloyd_matches_scikit_learn(kmeans, max_iter):
    X = np.random.default_rng(1).normal(size=(200, 3))
    theirs = KMeans(5, init=X[:5], n_init=1, max_iter=max_iter, tol=0).fit(X)
    centres, labels = kmeans.lloyd(X, X[:5], max_iter)
    np.testing.assert_allclose(centres, theirs.cluster_centers_)
    np.testing.assert_array_equal(labels, theirs.labels_)


def test_an_empty_cluster_keeps_its_centre(kmeans):
    moved = kmeans.update_centres(POINTS, np.array([0, 0, 0, 2, 2]), POINTS[:3])
    np.testing.assert_allclose(moved, [[1, 2], [0, 2], [10.5, 7]])


def test_seeding_matches_scikit_learn(kmeans):
    X, generator, state = POINTS[:4], np.random.default_rng(2), np.random.RandomState(2)
    ours = Counter(tuple(kmeans.kmeans_pp(X, 3, generator)) for _ in range(600))
    # With one trial for each centre, scikit-learn's greedy variant is plain k-means++.
    theirs = Counter(tuple(kmeans_plusplus(X, 3, n_local_trials=1, random_state=state)[1]) for _ in range(600))
    assert chi2_contingency([[ours[drawn], theirs[drawn]] for drawn in ours | theirs]).pvalue > 1e-3


@pytest.mark.parametrize("seed", range(3))
def test_silhouette_matches_scikit_learn(kmeans, seed):
    generator = np.random.default_rng(seed)
    X, labels = generator.integers(4, size=(40, 3)).astype(float), generator.choice([-1, 3, 8], size=40)
    labels[0] = 20
    assert kmeans.silhouette(X, labels) == pytest.approx(silhouette_score(X, labels))


def test_handout_rounds(kmeans):
    table = [
        ([[0, 0], [0, 2]], [0, 1, 1, 1, 1], 296),
        ([[0, 0], [6, 5]], [0, 0, 1, 1, 1], 75),
        ([[0, 1], [8, 6]], [0, 0, 0, 1, 1], 47),
        ([[1, 2], [10.5, 7]], [0, 0, 0, 1, 1], 26.5),
    ]
    for rounds, (centres, labels, inertia) in enumerate(table):
        reached = kmeans.lloyd(POINTS, POINTS[:2], rounds)
        assert [part.tolist() for part in reached] == [centres, labels]
        assert kmeans.inertia(POINTS, reached[0]) == inertia


def test_handout_chances(kmeans):
    generator, X = np.random.default_rng(3), np.array([[0.0], [1], [3]])
    counts = np.zeros((3, 3))
    for _ in range(3000):
        counts[tuple(kmeans.kmeans_pp(X, 2, generator))] += 1
    chances = [[0, 1 / 10, 9 / 10], [1 / 5, 0, 4 / 5], [9 / 13, 4 / 13, 0]]
    np.testing.assert_allclose(counts / 1000, chances, atol=0.07)


def test_handout_silhouette(kmeans):
    score = kmeans.silhouette(np.array([[0.0], [2], [6], [10], [17]]), np.array([0, 0, 1, 1, 2]))
    assert score == pytest.approx((3 / 4 + 2 / 3 + 1 / 5 + 3 / 7) / 5)
    assert score == pytest.approx(0.4090, abs=5e-5)
