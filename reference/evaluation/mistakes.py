"""Known mistakes in evaluating a classifier."""

import numpy as np
import solution

from autograder.testing import mistake


def _per_class(y, y_pred, labels):
    """Precision, recall and F1: one row for each label."""
    return np.array([solution.precision_recall_f1(y == label, y_pred == label) for label in labels])


def _f1(y, flagged):
    return 2 * y[flagged].sum() / (flagged.sum() + y.sum())


def _margins(scores, y):
    """How far each positive scores above each negative."""
    return scores[y == 1][:, None] - scores[y == 0]


def _with_training(folds, n):
    return [(np.setdiff1d(np.arange(n), fold), fold) for fold in folds]


# confusion_matrix


@mistake(of="confusion_matrix", hint="This is the transpose. Rows are actual classes and columns are predicted ones.")
def transposed(y, y_pred, n_classes):
    return solution.confusion_matrix(y_pred, y, n_classes)


@mistake(of="confusion_matrix", hint="No count is above 1. With index arrays, += adds only once to a repeated cell.")
def counts_each_cell_once(y, y_pred, n_classes):
    return np.minimum(solution.confusion_matrix(y, y_pred, n_classes), 1)


@mistake(of="confusion_matrix", hint="Classes that never occur are missing. The size must come from n_classes.")
def drops_absent_classes(y, y_pred, n_classes):
    seen = np.union1d(y, y_pred)
    return solution.confusion_matrix(y, y_pred, n_classes)[np.ix_(seen, seen)]


# precision_recall_f1


@mistake(of="precision_recall_f1", hint="Precision and recall are swapped. Which divides by the predicted positives?")
def swapped(y, y_pred, average="binary"):
    return solution.precision_recall_f1(y_pred, y, average)


@mistake(of="precision_recall_f1", hint="F1 is the harmonic mean of precision and recall, not the ordinary mean.")
def arithmetic_mean(y, y_pred, average="binary"):
    precision, recall, _ = solution.precision_recall_f1(y, y_pred, average)
    return precision, recall, (precision + recall) / 2


@mistake(of="precision_recall_f1", hint="For macro F1, find each class's F1 first and average afterwards.")
def f1_of_the_averages(y, y_pred, average="binary"):
    precision, recall, _ = solution.precision_recall_f1(y, y_pred, average)
    return precision, recall, 2 * precision * recall / (precision + recall or 1)


@mistake(of="precision_recall_f1", hint="A class that occurs only among the predictions belongs in the average too.")
def actual_labels_only(y, y_pred, average="binary"):
    if average != "macro":
        return solution.precision_recall_f1(y, y_pred, average)
    return _per_class(y, y_pred, np.unique(y)).mean(axis=0)


@mistake(of="precision_recall_f1", hint="A label that occurs in neither array does not belong in the average.")
def every_label_up_to_the_largest(y, y_pred, average="binary"):
    if average != "macro":
        return solution.precision_recall_f1(y, y_pred, average)
    return _per_class(y, y_pred, range(max(y.max(), y_pred.max()) + 1)).mean(axis=0)


# best_f1_threshold


@mistake(of="best_f1_threshold", hint="A row whose score equals the threshold is called positive: use >=, not >.")
def strictly_above(scores, y):
    return max(((cut, _f1(y, scores > cut)) for cut in np.unique(scores)), key=lambda pair: pair[1])


@mistake(of="best_f1_threshold", hint="This is a peak, but not the highest. F1 can fall and then rise again.")
def stops_at_the_first_peak(scores, y):
    best = None, 0
    for cut in np.unique(scores)[::-1]:
        if _f1(y, scores >= cut) < best[1]:
            break
        best = cut, _f1(y, scores >= cut)
    return best


@mistake(of="best_f1_threshold", hint="This F1 needs a cut between equal scores. Count all of a tie before you judge.")
def cuts_inside_a_tie(scores, y):
    order = np.argsort(-scores, kind="stable")
    f1 = 2 * np.cumsum(y[order]) / (np.arange(1, len(y) + 1) + y.sum())
    return scores[order[f1.argmax()]], f1.max()


@mistake(of="best_f1_threshold_time", hint="Each threshold recounts all the rows.")
def recounts_for_each_threshold(scores, y):
    return max(((cut, _f1(y, scores >= cut)) for cut in np.unique(scores)), key=lambda pair: pair[1])


@mistake(of="best_f1_threshold_time", hint="Each threshold sums the sorted labels from the start.")
def sums_each_prefix(scores, y):
    order = np.argsort(-scores)
    scores, y, positives = scores[order], y[order], y.sum()
    ends = [end for end in range(1, len(y) + 1) if end == len(y) or scores[end] < scores[end - 1]]
    f1, end = max((2 * y[:end].sum() / (end + positives), end) for end in ends)
    return scores[end - 1], f1


# roc_auc


@mistake(of="roc_auc", hint="This is 1 minus the area. A pair is in order when the positive has the higher score.")
def upside_down(scores, y):
    return solution.roc_auc(-scores, y)


@mistake(of="roc_auc", hint="Tied pairs are getting no credit. Each counts half.")
def ties_lose(scores, y):
    return np.mean(_margins(scores, y) > 0)


@mistake(of="roc_auc", hint="Tied pairs are getting full credit. Each counts half.")
def ties_win(scores, y):
    return np.mean(_margins(scores, y) >= 0)


@mistake(of="roc_auc", hint="The order of the rows is deciding ties. Equal scores should share their mean rank.")
def ranks_ignore_ties(scores, y):
    return solution.roc_auc(scores.argsort(kind="stable").argsort(), y)


@mistake(of="roc_auc_time", hint="Every positive is compared with every negative.")
def every_pair(scores, y):
    return (np.sign(_margins(scores, y)).mean() + 1) / 2


@mistake(of="roc_auc_time", hint="Each point of the curve recounts all the rows.")
def recounts_for_each_point(scores, y):
    cuts = [np.inf, *np.unique(scores)[::-1]]
    tpr, fpr = (np.array([np.mean(scores[y == label] >= cut) for cut in cuts]) for label in (1, 0))
    return np.sum(np.diff(fpr) * (tpr[1:] + tpr[:-1]) / 2)


# stratified_kfold


@mistake(of="stratified_kfold", hint="These folds are blocks of rows that ignore the labels. Share out each class.")
def contiguous_blocks(y, K):
    return _with_training(np.array_split(np.arange(len(y)), K), len(y))


@mistake(of="stratified_kfold", hint="Each pair is backwards: the training rows come first.")
def validation_first(y, K):
    return [pair[::-1] for pair in solution.stratified_kfold(y, K)]


@mistake(of="stratified_kfold", hint="The last fold gets all of a class's leftover rows. Give at most one to a fold.")
def leftovers_in_the_last_fold(y, K):
    classes = [np.flatnonzero(y == label) for label in np.unique(y)]
    shares = [np.split(rows, len(rows) // K * np.arange(1, K)) for rows in classes]
    return _with_training([np.concatenate(fold) for fold in zip(*shares, strict=True)], len(y))


# time_series_splits


@mistake(of="time_series_splits", hint="The training rows keep growing. The window slides, so its start moves too.")
def expanding_window(n, train_size, val_size):
    return [(np.arange(later[0]), later) for _, later in solution.time_series_splits(n, train_size, val_size)]


@mistake(of="time_series_splits", hint="These windows advance by one row. They should advance by val_size.")
def advances_by_one(n, train_size, val_size):
    cuts = range(train_size, n - val_size + 1)
    return [(np.arange(cut - train_size, cut), np.arange(cut, cut + val_size)) for cut in cuts]


@mistake(of="time_series_splits", hint="The window that ends on the last row is missing. Check where your loop stops.")
def misses_the_last_window(n, train_size, val_size):
    return solution.time_series_splits(n - 1, train_size, val_size)


# validation_curve


@mistake(of="validation_curve", hint="These summarise each fold. Each row is a setting, so reduce along the rows.")
def wrong_axis(scores):
    return solution.validation_curve(scores.T)


@mistake(of="validation_curve", hint="These deviations divide by folds - 1, as pandas does. Use ddof 0.")
def sample_deviation(scores):
    means, _, best = solution.validation_curve(scores)
    return means, scores.std(axis=1, ddof=1), best


@mistake(of="validation_curve", hint="This is the setting with the lowest mean. These are scores, so higher is better.")
def lowest_mean(scores):
    means, stds, _ = solution.validation_curve(scores)
    return means, stds, means.argmin()
