"""Hidden tests for k-nearest neighbours.

Random inputs are filtered until every valid way of breaking ties gives the same answer, and until
no constant answer is right.
"""

import numpy as np
import pytest
from helpers import (
    ascending_stream,
    few_neighbours,
    long_ascending_stream,
    long_descending_stream,
    points_around,
    shuffled_points,
    shuffled_stream,
    ties_in_any_order,
)

from autograder.testing import dealt, question


def clear_vote(row, X_train, y_train, K):
    """The label that the K nearest rows elect, or None if a distance or the vote is nearly tied."""
    order = clear_neighbours(row, X_train, K)
    if order is None:
        return None
    labels, counts = np.unique(y_train[order], return_counts=True)
    return labels[counts.argmax()] if np.sum(counts == counts.max()) == 1 else None


def clear_neighbours(row, X_train, K):
    """The K nearest rows, or None if the next one is nearly as close."""
    distances = np.linalg.norm(X_train - row, axis=1)
    order = distances.argsort()
    if len(order) > K and distances[order[K]] <= 1.001 * distances[order[K - 1]]:
        return None
    return order[:K]


def cloud(rng, n, d):
    """Features off the origin and on different scales, so that rescaling them changes the neighbours."""
    return 2 + rng.normal(size=(n, d)) * np.linspace(1, 4, d)


def voting_problem(rng, labels, n, d, K, m=25):
    """m queries with clear winners, among which every label occurs."""
    while True:
        X_train, y_train = cloud(rng, n, d), dealt(rng, labels, n)
        votes = [(row, clear_vote(row, X_train, y_train, K)) for row in cloud(rng, 3 * m, d)]
        votes = [(row, label) for row, label in votes if label is not None][:m]
        if len(votes) == m and {label for _, label in votes} == set(labels):
            return np.array([row for row, _ in votes]), X_train, y_train


def clear_rows(X_new, X_train, K):
    return X_new[[clear_neighbours(row, X_train, K) is not None for row in X_new]]


# top_k


@question("top_k", points=3)
@pytest.mark.parametrize(("n", "d", "k"), [(60, 5, 9), (45, 1, 6), (14, 30, 13)])
def test_top_k_shapes(expect, rng, n, d, k):
    """Finds the nearest rows for many sizes of n, d and k."""
    expect.top_k(*points_around(rng, n, d), k)


@question("top_k", hint="Try k = 1, k = n, a single row, and a query that is itself a row.")
def test_top_k_extremes(expect, rng):
    """Handles the smallest and largest k."""
    X, query = points_around(rng, 17, 4)
    expect.top_k(X, query, 17)
    expect.top_k(X, query, 1)
    expect.top_k(X[:1], query, 1)
    expect.top_k(np.insert(X, rng.integers(1, 17), query, axis=0), query, 3)


@question("top_k", hint="Equally distant rows may come in any order, but each at most once.")
def test_top_k_repeated_rows(expect, rng):
    """Copes with repeated rows."""
    X, query = points_around(rng, 10, 2)
    copies = rng.permutation(np.repeat(np.arange(10), 3))
    distances = np.linalg.norm(X - query, axis=1)[copies]
    expect.using(ties_in_any_order(dict(enumerate(distances.tolist())))).top_k(X[copies], query, 11)


@question("top_k", hint="All k rows must be in order. A partition or a heap may look sorted only while it is small.")
def test_top_k_large_k(expect, rng):
    """Keeps hundreds of neighbours in order."""
    expect.top_k(*points_around(rng, 1100, 4), 300)
    expect.top_k(*points_around(rng, 900, 2), 610)


@question("top_k", hint="Check a small k among hundreds of rows. If you partition, positions count from 0.")
def test_top_k_many_rows(expect, rng):
    """Picks a few neighbours out of many rows."""
    for k in (1, 2, 1, 20, 1):  # a selection that is one place off shows most often at k = 1
        expect.top_k(*points_around(rng, 700, 2), k)


# NearestK


def stream(rng, n):
    """n different distances, 0 among them, with indices that say nothing about them."""
    distances = rng.permutation(n) * rng.uniform(0.2, 0.9)
    return distances.tolist(), rng.choice(10 * n, size=n, replace=False).tolist()


@question("NearestK")
def test_stream_shuffled(expect, rng):
    """Keeps the nearest of a long stream, for small and large k."""
    for k in (1, 8, 50):
        best = expect.NearestK(k)
        best.push.each(*stream(rng, 200))
        best.nearest()


@question("NearestK")
def test_stream_sorted(expect, rng):
    """Handles streams that only get farther, or only get nearer."""
    for reverse in (False, True):
        distances, indices = stream(rng, 60)
        best = expect.NearestK(11)
        best.push.each(sorted(distances, reverse=reverse), indices)
        best.nearest()


@question("NearestK", hint="nearest() must work at any time and change nothing. Objects must not share a list.")
def test_stream_interleaved(expect, rng):
    """Two objects each answer before, between and after their pushes."""
    pair = [(expect.NearestK(k), *stream(rng, 40)) for k in (7, 12)]
    for best, _, _ in pair:
        best.nearest()
    for part in (slice(0, 4), slice(4, 15), slice(15, 40)):
        for best, distances, indices in pair:
            best.push.each(distances[part], indices[part])
            best.nearest()
            best.nearest()


@question("NearestK", hint="Two candidates at the same distance are still two candidates.")
def test_stream_repeated_distances(expect, rng):
    """Copes with repeated distances."""
    distances, indices = stream(rng, 10)[0] * 4, stream(rng, 40)[1]
    best = expect.NearestK(14)
    best.push.each(distances, indices)
    best.using(ties_in_any_order(dict(zip(indices, distances, strict=True)))).nearest()


# knn_predict


@question("knn_predict", points=2)
@pytest.mark.parametrize(("n", "d", "K"), [(50, 2, 7), (64, 6, 4)])
def test_predict_two_classes(expect, rng, n, d, K):
    """Takes the majority of two classes, for odd and even K."""
    expect.knn_predict(*voting_problem(rng, [0, 1], n, d, K), K)


@question("knn_predict", points=2, hint="Labels are any integers, and the winner need not have half of the votes.")
@pytest.mark.parametrize("labels", [(0, 1, 2, 3), (-7, -1, 5, 300)], ids=["consecutive", "scattered"])
def test_predict_many_classes(expect, rng, labels):
    """Takes the most common of several labels."""
    expect.knn_predict(*voting_problem(rng, labels, 72, 3, 9, m=40), 9)


@question("knn_predict", hint="K defaults to 1 and may be as large as n. X_new may have a single row.")
def test_predict_extremes(expect, rng):
    """Handles the default K, K = n and a single query."""
    X_new, X_train, y_train = voting_problem(rng, [2, 5, 6], 19, 4, 1)  # label 2 has one row more
    expect.knn_predict(X_new, X_train, y_train)
    expect.knn_predict(X_train, X_train, y_train, 1)
    expect.knn_predict(X_new[:1], X_train, y_train, 19)


@question("knn_predict")
def test_predict_defaults(expect, rng, data):
    """Predicts defaults from balance and income."""
    table = data.array("default")
    rows = np.vstack([rng.permutation(table[table[:, -1] == label])[:70] for label in (0, 1)])
    rows = rng.permutation(rows)
    X, y = rows[:, :2] / [100, 5000], rows[:, -1].astype(int)
    clear = [clear_vote(row, X[:100], y[:100], 5) is not None for row in X[100:]]
    expect.knn_predict(X[100:][clear], X[:100], y[:100], 5)


# knn_regress


@question("knn_regress", points=2)
@pytest.mark.parametrize(("n", "d", "K"), [(40, 3, 5), (55, 7, 12)])
def test_regress_mean(expect, rng, n, d, K):
    """Averages the targets of the K nearest rows."""
    X_train = cloud(rng, n, d)
    expect.knn_regress(clear_rows(cloud(rng, 20, d), X_train, K), X_train, rng.normal(0, 10, size=n), K)


@question("knn_regress", hint="The mean of integers need not be an integer, and a repeated target counts each time.")
def test_regress_repeated_integers(expect, rng):
    """Averages integer targets that repeat."""
    X_train = cloud(rng, 48, 2)
    expect.knn_regress(clear_rows(cloud(rng, 30, 2), X_train, 7), X_train, rng.integers(-2, 6, size=48), 7)


@question("knn_regress", hint="K defaults to 1 and may be as large as n. X_new may have a single row.")
def test_regress_extremes(expect, rng):
    """Handles the default K, K = n and a single query."""
    X_train, y_train = cloud(rng, 13, 4), rng.normal(5, 10, size=13)
    expect.knn_regress(rng.permutation(X_train)[:6], X_train, y_train)
    expect.knn_regress(cloud(rng, 1, 4), X_train, y_train, 13)


# min_max_scale


def scaling_problem(rng, n, m, d):
    """Columns with ranges from 0.5 to 400, the last all negative. X_new overshoots them all."""
    span = np.geomspace(0.5, 400, d)
    low = rng.uniform(-20, 20, size=d)
    low[-1] -= 500
    train, new = rng.uniform(size=(n, d)), rng.uniform(size=(m, d))
    train[:2], new[:2] = [[0], [1]], rng.uniform(0.2, 0.8, size=(2, d)) + [[1], [-1]]
    return low + span * rng.permuted(train, axis=0), low + span * rng.permuted(new, axis=0)


@question("min_max_scale", points=2)
@pytest.mark.parametrize(("n", "m", "d"), [(20, 7, 3), (4, 15, 6)])
def test_scale_columns(expect, rng, n, m, d):
    """Scales each column by its own training minimum and range."""
    expect.min_max_scale(*scaling_problem(rng, n, m, d))


@question("min_max_scale")
def test_scale_one_row(expect, rng):
    """Scales a single new row, and the training rows themselves."""
    X_train, X_new = scaling_problem(rng, 9, 3, 4)
    expect.min_max_scale(X_train, X_new[:1])
    expect.min_max_scale(X_train, X_train.copy())


@question("min_max_scale", hint="A column that is constant in training gives 0, whatever X_new holds.")
def test_scale_constant_columns(expect, rng):
    """Zeroes the constant columns and scales the others."""
    X_train, X_new = scaling_problem(rng, 12, 8, 5)
    X_train[:, 1], X_train[:, 3] = 0, -2.5
    X_new[0, 3] = -2.5
    X_new[:, 2] = X_new[0, 2]  # constant in X_new alone, so scaled as usual
    expect.min_max_scale(X_train, X_new)


# choose_k


def tuning_problem(rng, labels, ks, winners):
    """Training and validation sets on which exactly the winners, among ks, are the most accurate.

    Each validation row takes the label that the winners elect, and every k elects one clearly.
    """
    while True:
        X_train, y_train = cloud(rng, 45, 3), dealt(rng, labels, 45)
        X_val, elected = [], []
        for row in cloud(rng, 60, 3):
            votes = {k: clear_vote(row, X_train, y_train, k) for k in ks}
            if None not in votes.values() and len({votes[k] for k in winners}) == 1:
                X_val.append(row)
                elected.append(votes)
        X_val, elected = X_val[:14], elected[:14]
        y_val = [votes[winners[0]] for votes in elected]
        perfect = {k for k in ks if [votes[k] for votes in elected] == y_val}
        if len(y_val) == 14 and perfect == set(winners):
            break
    # Two rows that every k gets wrong keep the best accuracy below 1.
    spoilers = [(row, set(labels) - set(votes.values())) for row, votes in zip(X_val, elected, strict=True)]
    for row, unelected in [pair for pair in spoilers if pair[1]][:2]:
        X_val.append(row)
        y_val.append(min(unelected))
    return X_train, y_train, np.array(X_val), np.array(y_val), list(ks)


@question("choose_k", points=2)
@pytest.mark.parametrize("labels", [(0, 1), (1, 4, 6)], ids=["two_classes", "three_classes"])
def test_choose_best(expect, rng, labels):
    """Picks the k with the best validation accuracy."""
    for best in rng.permutation([3, 7, 11]).tolist()[:2]:
        expect.choose_k(*tuning_problem(rng, labels, [1, 3, 7, 11, 17], [best]))


@question("choose_k", hint="Any value in ks can win, the first and the last included.")
def test_choose_ends(expect, rng):
    """Considers every k, in a list of any length and order."""
    expect.choose_k(*tuning_problem(rng, (0, 1), [5, 2, 13], [13]))
    expect.choose_k(*tuning_problem(rng, (0, 1), [4, 15, 1], [4]))
    expect.choose_k(*tuning_problem(rng, (0, 1), [9, 1, 5], [1]))
    expect.choose_k(*tuning_problem(rng, (0, 1), [7], [7]))


@question("choose_k", hint="The smallest of the best values wins, and ks need not be sorted.")
def test_choose_smallest_of_equals(expect, rng):
    """Breaks a tie towards the smallest k."""
    expect.choose_k(*tuning_problem(rng, (0, 1), [9, 1, 5, 13, 21], [9, 5, 13]))
    expect.choose_k(*tuning_problem(rng, (0, 1), [11, 1, 3, 15], [11, 15]))


@question("top_k_time", needs="top_k", hint="Rows in no order must not cost O(k) each either.")
def test_top_k_time_in_any_order(cost):
    """Many neighbours are found quickly among shuffled rows."""
    cost.top_k(shuffled_points).grows_at_most("n log n")


@question("top_k_time", points=0.5, needs="top_k", hint="A distance takes O(d) time, and needs no d x d matrix.")
def test_top_k_time_with_many_features(cost):
    """The work is linear in d."""
    cost.top_k(shuffled_points, n=8, d=(16, 64, 256)).grows_at_most("n d")


@question("top_k_time", points=1.5, needs="top_k", stretch=True, hint="Only k rows need to be put in order.")
def test_top_k_without_a_full_sort_on_other_rows(cost):
    """A fixed number of neighbours is found without sorting every row."""
    cost.top_k(few_neighbours, k=60).grows_at_most("n (d + log k)", slack=1.15)


@question("NearestK_time", needs="NearestK", hint="A sorted list, or a tree that is never rebalanced, can cost O(k).")
@pytest.mark.parametrize("pushes", [ascending_stream, shuffled_stream])
def test_push_time_in_any_order(cost, pushes):
    """A push takes O(log k) time on ascending and shuffled streams."""
    cost.calls_to("push", pushes, k=(32, 128, 512)).grows_at_most("k log k")


@question("NearestK_time", needs="NearestK", hint="A push should cost O(log k), however many came before it.")
def test_push_time_on_a_long_stream(cost):
    """Pushes do not slow down as the stream goes on."""
    cost.calls_to("push", long_descending_stream, n=(64, 512, 4096)).grows_at_most("n log k", slack=1.2)


@question("NearestK_memory", points=2, needs="NearestK", hint="Are the candidates that you turn away stored somewhere?")
def test_memory_of_rejected_candidates(cost):
    """Memory does not grow when each candidate is the farthest so far."""
    cost.calls_to("push", long_ascending_stream).memory_grows_at_most("k")
