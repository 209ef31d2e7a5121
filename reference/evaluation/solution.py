import numpy as np


def confusion_matrix(y, y_pred, n_classes):
    """Return the (n_classes, n_classes) counts: entry [i, j] is how often class i was predicted as class j.

    y and y_pred have shape (n,) and hold integers from 0 to n_classes - 1. A class may be absent from both.
    """
    counts = np.zeros((n_classes, n_classes), dtype=int)
    np.add.at(counts, (y, y_pred), 1)
    return counts


def _ratio(part, whole):
    return part / whole if whole else 0.0


def _figures(actual, predicted):
    """Precision, recall and F1, from masks of the actual and the predicted positives."""
    hits = np.sum(actual & predicted)
    precision, recall = _ratio(hits, predicted.sum()), _ratio(hits, actual.sum())
    return precision, recall, _ratio(2 * precision * recall, precision + recall)


def precision_recall_f1(y, y_pred, average="binary"):
    """Return (precision, recall, f1). Any 0/0 counts as 0.

    y and y_pred have shape (n,) and hold non-negative integers. average is one of:
    "binary"  the labels are 0 and 1, and the figures are those of class 1;
    "micro"   the figures of the counts pooled over all classes;
    "macro"   the plain mean of each per-class figure, over the labels that occur in either array.
    """
    if average == "binary":
        return _figures(y == 1, y_pred == 1)
    labels = np.union1d(y, y_pred)[:, None]
    actual, predicted = y == labels, y_pred == labels  # one row for each class
    if average == "micro":
        return _figures(actual, predicted)
    return tuple(np.mean(list(map(_figures, actual, predicted)), axis=0))


def best_f1_threshold(scores, y):
    """Return (threshold, f1) for the highest F1, when a row is called positive if its score >= threshold.

    scores and y have shape (n,). Scores may repeat. y holds 0 and 1, with at least one 1. Aim for O(n log n) time.
    """
    thresholds = np.unique(scores)
    flagged = len(scores) - np.searchsorted(np.sort(scores), thresholds)
    hits = y.sum() - np.searchsorted(np.sort(scores[y == 1]), thresholds)
    f1 = 2 * hits / (flagged + y.sum())
    return thresholds[f1.argmax()], f1.max()


def roc_auc(scores, y):
    """Return the share of (positive, negative) pairs in which the positive scores higher. A tie counts half.

    scores and y have shape (n,). y holds both 0 and 1. Aim for O(n log n) time.
    """
    positives, negatives = scores[y == 1], np.sort(scores[y == 0])
    beaten = np.searchsorted(negatives, positives, side="left")
    beaten_or_tied = np.searchsorted(negatives, positives, side="right")
    return np.mean(beaten + beaten_or_tied) / (2 * len(negatives))


def stratified_kfold(y, K):
    """Return a list of K (train, validation) pairs of row indices.

    Each row is in exactly one validation fold, and train holds all the other rows. Each class's count differs
    by at most 1 between any two folds. y holds integer labels, and its largest class has at least K >= 2 rows.
    """
    by_class = np.argsort(y, kind="stable")
    folds = [np.sort(by_class[start::K]) for start in range(K)]  # dealt like cards
    return [(np.setdiff1d(by_class, fold), fold) for fold in folds]


def time_series_splits(n, train_size, val_size):
    """Return a list of (train, validation) pairs of indices: every complete window in 0 ... n - 1, earliest first.

    A window is train_size consecutive rows and the val_size rows after them. The first starts at row 0, and each
    starts val_size rows after the one before. The list is empty if no window fits.
    """
    cuts = range(train_size, n - val_size + 1, val_size)
    return [(np.arange(cut - train_size, cut), np.arange(cut, cut + val_size)) for cut in cuts]


def validation_curve(scores):
    """Return (means, stds, best_index) for scores of shape (settings, folds).

    means and stds (ddof 0) have one entry for each setting. best_index is the setting with the highest mean.
    """
    means = scores.mean(axis=1)
    return means, scores.std(axis=1), means.argmax()
