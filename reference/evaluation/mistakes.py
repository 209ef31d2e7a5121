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


def _with_undefined(value, y, y_pred, average):
    """The reference, but with this value for 0/0."""

    def ratio(part, whole):
        return part / whole if whole else value

    def figures(label):
        hits = np.sum((y == label) & (y_pred == label))
        precision, recall = ratio(hits, np.sum(y_pred == label)), ratio(hits, np.sum(y == label))
        return precision, recall, ratio(2 * precision * recall, precision + recall)

    if average == "micro":
        return solution.precision_recall_f1(y, y_pred, average)
    return np.mean([figures(label) for label in (np.union1d(y, y_pred) if average == "macro" else [1])], axis=0)


def _rows_of_each_class(y):
    return [np.flatnonzero(y == label) for label in np.unique(y)]


def _joined(shares, n):
    """Splits, from each class's share of each fold."""
    return _with_training([np.concatenate(fold) for fold in zip(*shares, strict=True)], n)


def _windows(cuts, n, train_size, val_size):
    return [(np.arange(cut - train_size, cut), np.arange(cut, min(cut + val_size, n))) for cut in cuts]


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


@mistake(
    of="confusion_matrix", hint="Your matrix ends at the largest label that occurs. The size must come from n_classes."
)
def sized_by_the_largest_label(y, y_pred, n_classes):
    return solution.confusion_matrix(y, y_pred, max(y.max(), y_pred.max()) + 1)


@mistake(
    of="confusion_matrix",
    hint="This is the layout with true positives at the top left. Row i is actual class i, from 0.",
)
def positives_first(y, y_pred, n_classes):
    return solution.confusion_matrix(y, y_pred, n_classes)[::-1, ::-1].T


@mistake(of="confusion_matrix", hint="These are shares of each actual class. Return the counts themselves.")
def shares_of_each_row(y, y_pred, n_classes):
    counts = solution.confusion_matrix(y, y_pred, n_classes)
    return counts / counts.sum(axis=1, keepdims=True).clip(1)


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


@mistake(of="precision_recall_f1", hint="A 0/0 turns into nan in your answer. Each 0/0 counts as 0.")
def undefined_is_nan(y, y_pred, average="binary"):
    return _with_undefined(np.nan, y, y_pred, average)


@mistake(of="precision_recall_f1", hint="Precision and recall are right, but your F1 is half of their harmonic mean.")
def f1_without_the_two(y, y_pred, average="binary"):
    precision, recall, f1 = solution.precision_recall_f1(y, y_pred, average)
    return precision, recall, f1 / 2


@mistake(
    of="precision_recall_f1", hint="Your macro average weights each class by its size. Every class counts equally."
)
def weighted_macro(y, y_pred, average="binary"):
    if average != "macro":
        return solution.precision_recall_f1(y, y_pred, average)
    labels, sizes = np.unique(y, return_counts=True)
    return np.average(_per_class(y, y_pred, labels), axis=0, weights=sizes)


@mistake(
    of="precision_recall_f1",
    hint="Your micro figures average over the classes. Pool the counts first, and divide once.",
)
def micro_is_macro(y, y_pred, average="binary"):
    return solution.precision_recall_f1(y, y_pred, "macro" if average == "micro" else average)


@mistake(of="precision_recall_f1", hint="These are the figures of class 0. The positive class is 1.")
def class_zero_is_positive(y, y_pred, average="binary"):
    if average == "binary":
        y, y_pred = 1 - y, 1 - y_pred
    return solution.precision_recall_f1(y, y_pred, average)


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


@mistake(of="best_f1_threshold", hint="You never try the lowest score as a threshold. Flagging every row can be best.")
def never_flags_every_row(scores, y):
    cuts = np.unique(scores)
    return max(((cut, _f1(y, scores >= cut)) for cut in cuts[len(cuts) > 1 :]), key=lambda pair: pair[1])


@mistake(of="best_f1_threshold", hint="You sort the scores but not the labels, so the rows no longer match.")
def sorts_only_the_scores(scores, y):
    return solution.best_f1_threshold(np.sort(scores)[::-1], y)


@mistake(
    of="best_f1_threshold",
    hint="The threshold is right, but your F1 is half of the harmonic mean of precision and recall.",
)
def half_of_f1(scores, y):
    threshold, f1 = solution.best_f1_threshold(scores, y)
    return threshold, f1 / 2


@mistake(
    of="best_f1_threshold", hint="F1 is right, but it comes with a position in the ranking. Return the score there."
)
def returns_a_position(scores, y):
    threshold, f1 = solution.best_f1_threshold(scores, y)
    return np.sum(scores >= threshold) - 1, f1


@mistake(
    of="best_f1_threshold", hint="Your thresholds seem to lie between 0 and 1. Take the candidates from the scores."
)
def grid_from_zero_to_one(scores, y):
    return max(((cut, _f1(y, scores >= cut)) for cut in np.linspace(0, 1, 101)), key=lambda pair: pair[1])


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


@mistake(of="roc_auc", hint="You flip an area below 0.5. A ranking that is worse than chance keeps its low area.")
def at_least_half(scores, y):
    area = solution.roc_auc(scores, y)
    return max(area, 1 - area)


@mistake(of="roc_auc", hint="Your curve takes tied rows one at a time. Equal scores move it in one diagonal step.")
def steps_through_ties(scores, y):
    return solution.roc_auc(-(-scores).argsort(kind="stable").argsort(), y)


@mistake(
    of="roc_auc", hint="Your area is too small by 1 over the number of negatives, as when ranks count from 0, not 1."
)
def ranks_from_zero(scores, y):
    return solution.roc_auc(scores, y) - 1 / np.sum(y == 0)


@mistake(
    of="roc_auc", hint="The first piece of the area is missing. The curve starts at (0, 0), before any row is flagged."
)
def curve_misses_the_origin(scores, y):
    top = scores == scores.max()
    return solution.roc_auc(scores, y) - top[y == 1].mean() * top[y == 0].mean() / 2


@mistake(
    of="roc_auc", hint="This is the area for predictions cut at 0.5. Use the scores themselves, with every threshold."
)
def cuts_at_a_half(scores, y):
    return solution.roc_auc((scores >= 0.5).astype(float), y)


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


@mistake(
    of="stratified_kfold", hint="The rows that a class has left over are in no fold. Every row must be validated once."
)
def drops_leftovers(y, K):
    return _joined([rows[: len(rows) // K * K].reshape(K, -1) for rows in _rows_of_each_class(y)], len(y))


@mistake(
    of="stratified_kfold", hint="You deal the rows out in turn, whatever their labels. Share out each class separately."
)
def deals_without_labels(y, K):
    return _with_training([np.arange(start, len(y), K) for start in range(K)], len(y))


@mistake(of="stratified_kfold", hint="These are positions within each class. Return the rows' indices in y.")
def positions_within_a_class(y, K):
    return _joined([np.array_split(np.arange(len(rows)), K) for rows in _rows_of_each_class(y)], len(y))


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


@mistake(of="time_series_splits", hint="Your last validation set is cut short. Keep only complete windows.")
def keeps_a_short_window(n, train_size, val_size):
    return _windows(range(train_size, n, val_size), n, train_size, val_size)


@mistake(
    of="time_series_splits",
    hint="Each window starts after the whole of the one before. They should advance by val_size.",
)
def advances_by_a_window(n, train_size, val_size):
    return _windows(range(train_size, n - val_size + 1, train_size + val_size), n, train_size, val_size)


@mistake(of="time_series_splits", hint="These windows advance by train_size. They should advance by val_size.")
def advances_by_train_size(n, train_size, val_size):
    return _windows(range(train_size, n - val_size + 1, train_size), n, train_size, val_size)


@mistake(of="time_series_splits", hint="Your last window holds indices beyond n - 1. Keep only those that fit.")
def runs_past_the_end(n, train_size, val_size):
    return _windows(range(train_size, n, val_size), n + val_size, train_size, val_size)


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


@mistake(of="validation_curve", hint="These are variances. The standard deviation is their square root.")
def variances(scores):
    means, stds, best = solution.validation_curve(scores)
    return means, stds**2, best


@mistake(of="validation_curve", hint="The third value is the highest mean. Return the index of its setting.")
def returns_the_best_mean(scores):
    means, stds, _ = solution.validation_curve(scores)
    return means, stds, means.max()


@mistake(
    of="validation_curve", hint="You pick the setting with the best single fold. Compare the settings by their means."
)
def best_single_fold(scores):
    return *solution.validation_curve(scores)[:2], scores.max(axis=1).argmax()


@mistake(
    of="validation_curve",
    hint="These are standard errors of the means. Return the deviations of the scores themselves.",
)
def standard_errors(scores):
    means, stds, best = solution.validation_curve(scores)
    return means, stds / np.sqrt(scores.shape[1]), best
