"""Evaluating a classifier

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np


def confusion_matrix(y, y_pred, n_classes):
    """Return the (n_classes, n_classes) counts: entry [i, j] is how often class i was predicted as class j.

    y and y_pred have shape (n,) and hold integers from 0 to n_classes - 1. A class may be absent from both.
    """
    raise NotImplementedError


def precision_recall_f1(y, y_pred, average='binary'):
    """Return (precision, recall, f1). Any 0/0 counts as 0.

    y and y_pred have shape (n,) and hold non-negative integers. average is one of:
    "binary"  the labels are 0 and 1, and the figures are those of class 1;
    "micro"   the figures of the counts pooled over all classes;
    "macro"   the plain mean of each per-class figure, over the labels that occur in either array.
    """
    raise NotImplementedError


def best_f1_threshold(scores, y):
    """Return (threshold, f1) for the highest F1, when a row is called positive if its score >= threshold.

    scores and y have shape (n,). Scores may repeat. y holds 0 and 1, with at least one 1. Aim for O(n log n) time.
    """
    raise NotImplementedError


def roc_auc(scores, y):
    """Return the share of (positive, negative) pairs in which the positive scores higher. A tie counts half.

    scores and y have shape (n,). y holds both 0 and 1. Aim for O(n log n) time.
    """
    raise NotImplementedError


def stratified_kfold(y, K):
    """Return a list of K (train, validation) pairs of row indices.

    Each row is in exactly one validation fold, and train holds all the other rows. Each class's count differs
    by at most 1 between any two folds. y holds integer labels, and its largest class has at least K >= 2 rows.
    """
    raise NotImplementedError


def time_series_splits(n, train_size, val_size):
    """Return a list of (train, validation) pairs of indices: every complete window in 0 ... n - 1, earliest first.

    A window is train_size consecutive rows and the val_size rows after them. The first starts at row 0, and each
    starts val_size rows after the one before. The list is empty if no window fits.
    """
    raise NotImplementedError


def validation_curve(scores):
    """Return (means, stds, best_index) for scores of shape (settings, folds).

    means and stds (ddof 0) have one entry for each setting. best_index is the setting with the highest mean.
    """
    raise NotImplementedError


# Answer (choosing_a_threshold):
# Write your answer here.

# Answer (micro_or_macro):
# Write your answer here.
