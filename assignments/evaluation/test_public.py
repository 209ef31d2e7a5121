"""Public tests for evaluating a classifier. The first of each question can be worked by hand."""

import numpy as np
from helpers import from_counts, long_ranking, same_cut, same_windows, stratified

from autograder.testing import question

# The handout's worked example.
SCORES = np.array([0.95, 0.9, 0.8, 0.7, 0.6, 0.45, 0.4, 0.3, 0.2, 0.1])
ACTUAL = np.array([1, 1, 1, 0, 1, 0, 1, 1, 0, 0])
PREDICTED = np.array([1, 1, 1, 1, 1, 0, 0, 0, 0, 0])


@question("confusion_matrix")
def test_confusion_worked_example(expect):
    """Counts the handout's ten predictions."""
    expect.confusion_matrix(ACTUAL, PREDICTED, 2)


@question("confusion_matrix", hint="A class that never occurs still has its row and its column.")
def test_confusion_absent_class(expect):
    """Counts four classes, one of which never occurs, and then three, of which the last never does."""
    expect.confusion_matrix(np.array([0, 3, 1, 3, 0, 3]), np.array([0, 1, 1, 1, 3, 3]), 4)
    expect.confusion_matrix(np.array([0, 1, 1]), np.array([0, 0, 1]), 3)


@question("precision_recall_f1")
def test_binary_worked_example(expect):
    """Scores class 1 by default."""
    expect.precision_recall_f1(ACTUAL, PREDICTED)


@question("precision_recall_f1")
def test_averages_worked_example(expect):
    """Gives the micro and macro averages of the handout's three classes."""
    y, y_pred = from_counts([[10, 2, 4], [3, 13, 3], [0, 3, 7]])
    expect.precision_recall_f1(y, y_pred, "micro")
    expect.precision_recall_f1(y, y_pred, "macro")


@question("precision_recall_f1", hint="0/0 counts as 0. Average over the labels that occur in either array.")
def test_classes_in_one_array(expect):
    """Copes with a class that is never predicted, and one that is only predicted."""
    expect.precision_recall_f1(np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 5, 1, 0, 1]), "macro")
    expect.precision_recall_f1(np.array([0, 1, 1]), np.array([0, 0, 0]), "binary")


@question("best_f1_threshold")
def test_threshold_worked_example(expect):
    """Finds the highest of the handout's three peaks, and flags every row when that is best."""
    expect.using(same_cut).best_f1_threshold(SCORES, ACTUAL)
    expect.using(same_cut).best_f1_threshold(np.array([0.6, 0.2, 0.9, 0.4]), np.array([0, 1, 1, 1]))


@question("best_f1_threshold", hint="No threshold separates rows that have the same score.")
def test_threshold_repeated_scores(expect):
    """Keeps rows with equal scores together."""
    scores = np.array([2.0, 5, 2, -1, 2, 7, 2, 2, -1, 2])
    expect.using(same_cut).best_f1_threshold(scores, np.array([1, 1, 0, 0, 0, 1, 0, 0, 0, 0]))
    expect.using(same_cut).best_f1_threshold(scores, np.array([0, 1, 0, 0, 0, 1, 0, 0, 0, 1]))


@question("roc_auc")
def test_auc_worked_example(expect):
    """Finds that 19 of the handout's 24 pairs are in order."""
    expect.roc_auc(SCORES, ACTUAL)


@question("roc_auc", hint="A tied pair counts half, and an area below 0.5 is reported as it is.")
def test_auc_ties(expect):
    """Counts a tie as half, in a poor ranking and at the top of a good one."""
    expect.roc_auc(np.array([2.0, 1, 2, 4, 2, -3, 1]), np.array([0, 1, 1, 0, 0, 1, 0]))
    expect.roc_auc(np.array([3.0, 3, 2, 1, 0]), np.array([1, 0, 1, 0, 0]))


@question("stratified_kfold")
def test_folds_by_hand(expect):
    """Shares six rows of one class and three of another among three folds."""
    expect.using(stratified).stratified_kfold(np.array([1, 0, 0, 1, 0, 0, 1, 0, 0]), 3)
    expect.using(stratified).stratified_kfold(np.array([0, 0, 0, 0, 0, 0, 1, 1, 1]), 3)


@question("stratified_kfold", hint="The rows that are left over must be spread out too, one to a fold.")
def test_folds_with_remainders(expect):
    """Shares out classes whose sizes are not multiples of K."""
    expect.using(stratified).stratified_kfold(np.array([7, 2, 2, 7, 2, 4, 2, 2, 7, 7, 2, 4, 7, 2, 7]), 4)


@question("time_series_splits")
def test_windows_worked_example(expect):
    """Slides the handout's window over eleven rows."""
    expect.using(same_windows).time_series_splits(11, 4, 2)


@question("time_series_splits", hint="A window may end on the very last row.")
def test_windows_exact_fit(expect):
    """Keeps a window that just fits, and none that does not."""
    expect.using(same_windows).time_series_splits(11, 5, 3)
    expect.using(same_windows).time_series_splits(7, 5, 3)


@question("validation_curve")
def test_curve_worked_example(expect):
    """Summarises the handout's three settings, and two settings with three folds."""
    expect.validation_curve(np.array([[0.6, 0.7], [0.9, 0.5], [0.7, 0.8]]))
    expect.validation_curve(np.array([[0.7, 0.8, 0.9], [0.5, 1.0, 0.6]]))


@question(
    "best_f1_threshold_time", needs="best_f1_threshold", hint="How do the counts change from one cut to the next?"
)
def test_threshold_time(cost):
    """Each threshold is judged without a new pass over the rows."""
    cost.using(same_cut).best_f1_threshold(long_ranking).grows_at_most("n log n")


@question("roc_auc_time", needs="roc_auc", hint="In sorted order, pairs can be counted without being visited.")
def test_auc_time(cost):
    """The area is found without visiting every pair."""
    cost.roc_auc(long_ranking).grows_at_most("n log n")
