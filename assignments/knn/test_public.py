"""Public tests for k-nearest neighbours. The first of each question can be worked by hand."""

import numpy as np
from helpers import (
    descending_stream,
    ever_closer_points,
    few_neighbours,
    long_descending_stream,
    points_around,
    ties_in_any_order,
)

from autograder.testing import column, question

# The handout's worked example.
POINTS = np.array([[-1.0, 1], [0, 1], [0, 2], [1, -1], [1, 0], [1, 2], [2, 2], [2, 3]])
LABELS = np.array([0, 1, 0, 0, 1, 1, 0, 1])


@question("top_k")
def test_top_k_by_hand(expect):
    """Ranks five points by Euclidean distance."""
    X = np.array([[6.0, 1], [4, 4], [-7, 7], [1, 0], [1, 3]])  # at distances 5, 4.24, 10, 1, 2
    expect.top_k(X, np.array([1.0, 1]), 3)
    expect.top_k(X, np.array([1.0, 1]), 5)


@question("top_k", hint="Equally distant rows may come in any order, but each at most once.")
def test_top_k_equal_distances(expect):
    """Copes with rows at the same distance."""
    ranking = ties_in_any_order({0: 9, 1: 2, 2: 1, 3: 2, 4: 5})
    expect.using(ranking).top_k(column(9, 2, 1, -2, 5), np.array([0.0]), 3)


@question("top_k", hint="All k rows must be in order. A partition or a heap may look sorted only while it is small.")
def test_top_k_long_ranking(expect, rng):
    """Keeps 300 of 1,000 rows in order."""
    expect.top_k(*points_around(rng, 1000, 3), 300)


@question("NearestK")
def test_stream_by_hand(expect):
    """Keeps the three nearest of six candidates."""
    best = expect.NearestK(3)
    best.push.each([5.0, 2.0, 8.0, 1.0, 3.0, 9.0], [10, 11, 12, 13, 14, 15])
    best.nearest()


@question("NearestK", hint="nearest() may be called at any time, even before k candidates have come.")
def test_stream_looks_between_pushes(expect):
    """Answers after every push."""
    best = expect.NearestK(4)
    for index, distance in enumerate([4.0, 7.0, 1.0, 6.0, 9.0, 2.0]):
        best.push(distance, index)
        best.nearest()


@question("knn_predict")
def test_predict_worked_example(expect):
    """Labels the handout's query at K = 3 and K = 7."""
    query = np.array([[1.0, 1]])
    expect.knn_predict(query, POINTS, LABELS, 3)
    expect.knn_predict(query, POINTS, LABELS, 7)


@question("knn_predict", hint="Labels are any integers, negative ones included, and K may be as large as n.")
def test_predict_any_labels(expect):
    """Takes a vote among labels -1, 4 and 9, by three rows and by all nine."""
    X_train = column(0, 1, 2, 10, 11, 12, 20, 21, 22)
    y_train = np.array([9, -1, -1, 4, 4, 9, 9, -1, 9])
    expect.knn_predict(column(0.2, 11.8, 21.1), X_train, y_train, 3)
    expect.knn_predict(column(0.2, 11.8), X_train, y_train, 9)


@question("knn_predict")
def test_predict_several_features(expect, rng):
    """Labels a batch of rows with three features, with K = 5 and with the default K."""
    X_new, X_train, y_train = rng.normal(size=(16, 3)), rng.normal(size=(24, 3)), rng.integers(2, size=24)
    expect.knn_predict(X_new, X_train, y_train, 5)
    expect.knn_predict(X_new, X_train, y_train)


@question("knn_regress")
def test_regress_by_hand(expect):
    """Averages three neighbours on a line, and then all five rows."""
    for K in (3, 5):
        expect.knn_regress(column(0.9, 7), column(0, 1, 2, 6, 9), np.array([1.0, 2, 9, 4, -1]), K)


@question("knn_regress", hint="Both features count in the distance, and a mean of integers need not be an integer.")
def test_regress_integer_targets(expect):
    """Averages integer targets in the plane."""
    expect.knn_regress(
        np.array([[0.1, 1.2], [1.9, 2.4], [1, -2], [-2, -1]]), POINTS, np.array([3, 8, 1, 0, 5, 7, 2, 9]), 2
    )


@question("min_max_scale")
def test_scale_by_hand(expect):
    """Scales new rows by the training range, even when they lie outside it."""
    X_train = np.array([[2.0, 100], [4, 500], [10, 300]])
    expect.min_max_scale(X_train, np.array([[6.0, 200], [14, 0], [3, 500], [4, 300]]))


@question("min_max_scale")
def test_scale_constant_column(expect):
    """Gives 0 for a column that is constant in training."""
    X_train = np.array([[1.0, 7], [3, 7], [5, 7]])
    expect.min_max_scale(X_train, np.array([[2.0, 7], [5, 9], [1, 4], [4, 7]]))


def noisy_line():
    """Class 0 on the left and class 1 on the right, but for one stray label at 2.

    Validation accuracy is 3/5 at k = 1, 4/5 from k = 3 to k = 7, and 2/5 at k = 9.
    """
    X_train, y_train = column(0, 1, 2, 3, 4, 10, 11, 12, 13), np.array([0, 0, 1, 0, 0, 1, 1, 1, 1])
    return X_train, y_train, column(0.6, 2.1, 10.4, 11.4, 12.2), np.array([0, 0, 1, 0, 1])


@question("choose_k")
def test_choose_by_hand(expect):
    """Picks the k that outvotes a stray label without drowning a class."""
    expect.choose_k(*noisy_line(), [1, 9, 3])
    expect.choose_k(*noisy_line(), [1, 5, 9])
    expect.choose_k(*noisy_line(), [9, 5])


@question("choose_k")
def test_choose_tie(expect):
    """Picks the smallest of equally accurate values, wherever it stands in ks."""
    expect.choose_k(*noisy_line(), [9, 5, 7, 3, 4, 1])
    expect.choose_k(*noisy_line(), [7, 5])
    expect.choose_k(*noisy_line(), [3, 5])


@question("top_k_time", needs="top_k", hint="Look for work that is repeated for each of the k neighbours.")
def test_top_k_time(cost):
    """Asking for more neighbours does not rescan the data."""
    cost.top_k(ever_closer_points).grows_at_most("n log n")


@question(
    "top_k_time",
    needs="top_k",
    stretch=True,
    hint="Only k rows need to be put in order. Keep them in a heap, or select them before you sort.",
)
def test_top_k_without_a_full_sort(cost):
    """Finding a few neighbours does not sort every row."""
    cost.top_k(few_neighbours).grows_at_most("n (d + log k)", slack=1.15)


@question("NearestK_time", needs="NearestK", hint="Does a push search, sort or shift all k of the kept candidates?")
def test_push_time(cost):
    """3k pushes take O(k log k) time when each candidate is the nearest so far."""
    cost.calls_to("push", descending_stream, k=(32, 128, 512)).grows_at_most("k log k")


@question("NearestK_memory", needs="NearestK", hint="A candidate that is not among the best k can be forgotten.")
def test_stream_memory(cost):
    """Memory does not grow with the length of the stream."""
    cost.calls_to("push", long_descending_stream).memory_grows_at_most("k")
