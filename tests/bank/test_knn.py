"""The k-nearest-neighbours reference agrees with scikit-learn and with its handout."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors
from sklearn.preprocessing import MinMaxScaler

POINTS = np.array([[-1.0, 1], [0, 1], [0, 2], [1, -1], [1, 0], [1, 2], [2, 2], [2, 3]])
LABELS = np.array([0, 1, 0, 0, 1, 1, 0, 1])


@pytest.fixture
def knn(reference):
    return reference("knn")


@pytest.fixture
def generator():
    return np.random.default_rng(0)


@pytest.mark.parametrize("k", [1, 7, 300, 1000])
def test_both_searches_match_scikit_learn(knn, generator, k):
    X, query = generator.normal(size=(1000, 4)), generator.normal(size=4)
    want = NearestNeighbors(n_neighbors=k).fit(X).kneighbors([query], return_distance=False)[0].tolist()
    best = knn.NearestK(k)
    for index, distance in enumerate(np.linalg.norm(X - query, axis=1)):
        best.push(distance, index)
    assert knn.top_k(X, query, k).tolist() == want
    assert best.nearest() == want


@pytest.mark.parametrize("k", [1, 4, 15])
def test_predictions_match_scikit_learn(knn, generator, k):
    X, X_new = generator.normal(size=(80, 3)), generator.normal(size=(30, 3))
    labels, targets = generator.choice([-4, 0, 9], size=80), generator.normal(size=80)
    classifier, regressor = KNeighborsClassifier(k).fit(X, labels), KNeighborsRegressor(k).fit(X, targets)
    np.testing.assert_array_equal(knn.knn_predict(X_new, X, labels, k), classifier.predict(X_new))
    np.testing.assert_allclose(knn.knn_regress(X_new, X, targets, k), regressor.predict(X_new))


def test_scaling_matches_scikit_learn(knn, generator):
    X, X_new = generator.normal(size=(20, 3)), generator.normal(scale=3, size=(9, 3))
    np.testing.assert_allclose(knn.min_max_scale(X, X_new), MinMaxScaler().fit(X).transform(X_new))


def test_chosen_k_has_scikit_learns_best_score(knn, generator):
    X = generator.normal(size=(200, 2))
    y = (X[:, 0] + generator.normal(size=200) > 0).astype(int)
    scores = {k: KNeighborsClassifier(k).fit(X[:150], y[:150]).score(X[150:], y[150:]) for k in (25, 1, 9, 3)}
    want = min(k for k, score in scores.items() if score == max(scores.values()))
    assert knn.choose_k(X[:150], y[:150], X[150:], y[150:], list(scores)) == want


def test_handout_votes(knn):
    query = np.array([[1.0, 1]])
    assert knn.knn_predict(query, POINTS, LABELS, 3).tolist() == [1]
    assert knn.knn_predict(query, POINTS, LABELS, 7).tolist() == [0]
    assert knn.top_k(POINTS, np.array([0.1, 1.2]), 3).tolist() == [1, 2, 0]


def test_handout_stream(knn):
    best = knn.NearestK(2)
    assert best.nearest() == []
    for distance, index, want in [(5, 10, [10]), (2, 11, [11, 10]), (8, 12, [11, 10]), (1, 13, [13, 11])]:
        best.push(distance, index)
        assert best.nearest() == want


def test_handout_scaling(knn):
    X_train, X_new = np.array([[2.0, 7], [4, 7], [10, 7]]), np.array([[6.0, 7], [14, 9]])
    assert knn.min_max_scale(X_train, X_new).tolist() == [[0.5, 0], [1.5, 0]]
