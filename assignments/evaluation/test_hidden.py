"""Hidden tests for evaluating a classifier. Inputs on which two thresholds nearly tie are drawn again."""

import numpy as np
import pytest
from helpers import from_counts, long_ranking, ranked, same_cut, same_windows, stratified

from autograder.testing import question


def predictions(rng, classes):
    """Shuffled (y, y_pred) for unbalanced classes. Higher classes are over-predicted, so precision is not recall."""
    counts = rng.integers(1, 4, size=(classes, classes))
    counts += 4 * np.triu(np.ones_like(counts), 1) + np.diag(14 * np.arange(classes, 0, -1))
    return tuple(rng.permutation(np.column_stack(from_counts(counts))).T.copy())


def noisy_scores(rng, n, share, shift=1.0, step=0.01):
    """Scores on a grid, which are higher by `shift` for the positives. A coarse grid gives many ties."""
    y = rng.permutation(np.arange(n) < share * n).astype(int)
    return step * np.round((rng.normal(size=n) + shift * y - 1) / step), y


def customers(rng, data):
    """Balances, to the nearest 100 dollars, of 25 customers who defaulted and 95 who did not."""
    table = data.array("default")
    rows = [rng.choice(table[table[:, -1] == label], size, replace=False) for label, size in enumerate((95, 25))]
    rows = rng.permutation(np.vstack(rows))
    return rows[:, 0].round(-2), rows[:, -1].astype(int)


# confusion_matrix


@question("confusion_matrix", points=2)
@pytest.mark.parametrize("classes", [2, 3, 6])
def test_confusion_counts(expect, rng, classes):
    """Counts each pair of actual and predicted class."""
    expect.confusion_matrix(*predictions(rng, classes), classes)


@question("confusion_matrix", hint="The size comes from n_classes, not from the labels that occur.")
def test_confusion_unused_classes(expect, rng):
    """Leaves room for classes that never occur."""
    y, y_pred = predictions(rng, 3)
    expect.confusion_matrix(y, y_pred, 5)
    expect.confusion_matrix(2 * y + 1, 2 * y_pred + 1, 6)


@question("confusion_matrix", hint="Try a single row, and a classifier that always gives the same answer.")
def test_confusion_extremes(expect, rng):
    """Handles one row, and constant predictions."""
    y, _ = predictions(rng, 4)
    expect.confusion_matrix(y, np.full_like(y, 2), 4)
    expect.confusion_matrix(np.array([2]), np.array([0]), 3)


# precision_recall_f1


@question("precision_recall_f1")
def test_binary(expect, rng):
    """Scores class 1, whether it is rare or common."""
    y, y_pred = predictions(rng, 2)
    expect.precision_recall_f1(y, y_pred)
    expect.precision_recall_f1(1 - y, 1 - y_pred, "binary")


@question("precision_recall_f1", points=3)
@pytest.mark.parametrize("average", ["micro", "macro"])
def test_averages(expect, rng, average):
    """Averages over two classes and over five."""
    expect.precision_recall_f1(*predictions(rng, 5), average)
    expect.precision_recall_f1(*predictions(rng, 2), average)


@question("precision_recall_f1", hint="A label counts if it occurs in either array, and not otherwise.")
def test_scattered_labels(expect, rng):
    """Averages over exactly the labels that occur."""
    y, y_pred = (3 * labels + 2 for labels in predictions(rng, 3))
    y[:4], y_pred[-3:] = 4, 12
    expect.precision_recall_f1(y, y_pred, "macro")
    expect.precision_recall_f1(y, y_pred, "micro")


@question("precision_recall_f1", hint="Each of the three figures can be 0/0, which counts as 0.")
def test_nothing_to_divide_by(expect, rng):
    """Handles no predicted positives, no actual positives, no hits and no errors."""
    y, _ = predictions(rng, 2)
    nothing = np.zeros_like(y)
    for pair in [(y, nothing), (nothing, y), (nothing, nothing), (y, 1 - y), (y, y)]:
        expect.precision_recall_f1(*pair, "binary")
    expect.precision_recall_f1(y, nothing, "macro")


# best_f1_threshold


def with_one_best(draw):
    """Call draw() until one threshold has clearly the highest F1."""
    while True:
        scores, y = draw()
        f1 = sorted(2 * y[scores >= cut].sum() / (np.sum(scores >= cut) + y.sum()) for cut in np.unique(scores))
        if f1[-1] - f1[-2] > 1e-3:
            return scores, y


@question("best_f1_threshold", points=2, hint="Scores may be any real numbers, and they may repeat.")
@pytest.mark.parametrize("step", [0.01, 0.5], ids=["fine_scores", "repeated_scores"])
def test_threshold_noisy(expect, rng, step):
    """Finds the best threshold for rare and for common positives."""
    for n, share in [(90, 0.15), (61, 0.5), (75, 0.3)]:
        problem = with_one_best(lambda n=n, share=share: noisy_scores(rng, n, share, step=step))
        expect.using(same_cut).best_f1_threshold(*problem)


@question("best_f1_threshold", hint="F1 can fall for a long way and then rise higher than before.")
def test_threshold_distant_peaks(expect, rng):
    """Finds the higher of two distant peaks, on either side."""
    expect.using(same_cut).best_f1_threshold(*ranked(rng, [1] * 3 + [0] * 17 + [1] * 13 + [0] * 2))
    expect.using(same_cut).best_f1_threshold(*ranked(rng, [1] * 7 + [0] * 10 + [1] * 4 + [0] * 16))


@question("best_f1_threshold", hint="The best threshold may flag a single row, or every row.")
def test_threshold_extremes(expect, rng):
    """Considers the highest threshold and the lowest."""
    check = expect.using(same_cut).best_f1_threshold
    check(*ranked(rng, [1] + [0] * 8 + [1, 0]))
    check(*ranked(rng, [0, 1, 0, 1, 1, 1]))
    check(np.full(5, rng.normal()), np.array([1, 0, 0, 1, 0]))


@question("best_f1_threshold")
def test_threshold_on_balances(expect, rng, data):
    """Finds the balance from which to predict a default."""
    expect.using(same_cut).best_f1_threshold(*with_one_best(lambda: customers(rng, data)))


# roc_auc


@question("roc_auc", points=2, hint="Scores may be any real numbers, and a tied pair counts half.")
@pytest.mark.parametrize("step", [1e-4, 0.5], ids=["fine_scores", "repeated_scores"])
def test_auc_noisy(expect, rng, step):
    """Measures a good ranking and a bad one."""
    expect.roc_auc(*noisy_scores(rng, 83, 0.2, step=step))
    expect.roc_auc(*noisy_scores(rng, 64, 0.7, shift=-1.5, step=step))


@question("roc_auc", hint="Try perfect and reversed rankings, equal scores, and a class with one row.")
def test_auc_extremes(expect, rng):
    """Gives 1, 0 and 0.5 where it should."""
    scores, y = ranked(rng, [1] * 4 + [0] * 7)
    expect.roc_auc(scores, y)
    expect.roc_auc(scores, 1 - y)
    expect.roc_auc(np.ones(11), y)
    expect.roc_auc(*ranked(rng, [0, 0, 1, 0, 0, 0]))


@question("roc_auc")
def test_auc_on_balances(expect, rng, data):
    """Measures how well the balance ranks defaults."""
    expect.roc_auc(*customers(rng, data))


# stratified_kfold


@question("stratified_kfold", points=3, hint="Labels may be any integers, in any order.")
@pytest.mark.parametrize(
    ("sizes", "K"), [({0: 43, 1: 13}, 5), ({-1: 11, 3: 20, 8: 7, 40: 14}, 4), ({1: 8, 2: 17, 3: 5}, 3)], ids=range(3)
)
def test_folds_unbalanced(expect, rng, sizes, K):
    """Shares out unbalanced classes, whether the rows are shuffled or grouped."""
    y = np.repeat(list(sizes), list(sizes.values()))
    expect.using(stratified).stratified_kfold(rng.permutation(y), K)
    expect.using(stratified).stratified_kfold(y, K)


@question("stratified_kfold", hint="K may be 2, and a class may have fewer than K rows.")
def test_folds_extremes(expect, rng):
    """Handles two folds, and a class too small to reach every fold."""
    y = rng.permutation(np.repeat([0, 1, 2], [15, 3, 8]))
    expect.using(stratified).stratified_kfold(y, 2)
    expect.using(stratified).stratified_kfold(y, 6)


# time_series_splits


@question("time_series_splits", points=3, hint="Keep every complete window, and no other.")
@pytest.mark.parametrize("spare", [0, 1, 3])
def test_windows_any_length(expect, rng, spare):
    """Slides the window to the end, with or without rows to spare."""
    train_size, val_size, windows = rng.integers([8, 4, 3], [20, 8, 7]).tolist()
    expect.using(same_windows).time_series_splits(train_size + windows * val_size + spare, train_size, val_size)


@question("time_series_splits", hint="Either size may be 1, and there may be room for one window or for none.")
def test_windows_extremes(expect, rng):
    """Handles the smallest windows and the largest."""
    n = int(rng.integers(12, 20))
    for train_size, val_size in [(3, 1), (1, 4), (n - 2, 2), (n - 2, 3)]:
        expect.using(same_windows).time_series_splits(n, train_size, val_size)


# validation_curve


def fold_scores(rng, settings, folds, best):
    """Setting `best` has clearly the highest mean, but the one before it has the luckiest fold and the best median."""
    noise = rng.normal(scale=0.02, size=(settings, folds))
    noise[best - 1] += 0.25
    noise[best - 1, 0] -= 0.25 * folds
    means = rng.uniform(0.5, 0.6, size=settings)
    means[best] = 0.65
    return means[:, None] + rng.permuted(noise - noise.mean(axis=1, keepdims=True), axis=1)


@question("validation_curve", points=1.5, hint="Rows are settings, and the best has the highest mean.")
@pytest.mark.parametrize(("settings", "folds", "best"), [(7, 3, 4), (3, 5, 0), (6, 4, 5)])
def test_curve(expect, rng, settings, folds, best):
    """Summarises each setting, wherever the best one stands."""
    expect.validation_curve(fold_scores(rng, settings, folds, best))


@question("validation_curve", points=0.5, hint="Scores may be negative, and there may be only one setting.")
def test_curve_extremes(expect, rng):
    """Handles negative scores, and a single setting."""
    expect.validation_curve(fold_scores(rng, 5, 3, 2) - 4)
    expect.validation_curve(rng.uniform(size=(1, 4)))


# Cost


@question(
    "best_f1_threshold_time", points=2, needs="best_f1_threshold", hint="Does each tie cost a pass over the rows?"
)
def test_threshold_time_with_ties(cost):
    """Repeated scores do not slow the search."""
    cost.using(same_cut).best_f1_threshold(long_ranking, repeats=2).grows_at_most("n log n")


@question("roc_auc_time", points=2, needs="roc_auc", hint="Does each tie cost a pass over the rows?")
def test_auc_time_with_ties(cost):
    """Repeated scores do not slow the count."""
    cost.roc_auc(long_ranking, repeats=2).grows_at_most("n log n")
