"""Lists, ranges and loops. Thresholds lie inside their gaps, folds are shuffled, and epsilons guard each division."""

import random
import statistics
from collections import Counter, defaultdict
from itertools import groupby

EPSILON = 1e-6


def confusion_matrix(y, y_pred, n_classes):
    pairs = Counter(zip(y, y_pred, strict=True))
    return [[pairs[actual, predicted] for predicted in range(n_classes)] for actual in range(n_classes)]


def figures(tp, fp, fn):
    precision, recall = tp / (tp + fp + EPSILON), tp / (tp + fn + EPSILON)
    return [precision, recall, 2 * precision * recall / (precision + recall + EPSILON)]


def precision_recall_f1(y, y_pred, average="binary"):
    pairs = list(zip(y, y_pred, strict=True))
    tallies = []
    for c in [1] if average == "binary" else set(y) | set(y_pred):
        outcomes = Counter((actual == c, predicted == c) for actual, predicted in pairs)
        tallies.append((outcomes[True, True], outcomes[False, True], outcomes[True, False]))
    if average == "micro":
        return figures(*map(sum, zip(*tallies, strict=True)))
    return [statistics.mean(column) for column in zip(*(figures(*tally) for tally in tallies), strict=True)]


def tied_groups(scores, y):
    """(score, positives, negatives) for each distinct score, lowest first."""
    for score, rows in groupby(sorted(zip(scores.tolist(), y.tolist(), strict=True)), key=lambda row: row[0]):
        labels = [label for _, label in rows]
        yield score, labels.count(1), labels.count(0)


def best_f1_threshold(scores, y):
    tp, fp, fn = sum(y), len(y) - sum(y), 0
    best, below = [None, -1], float("-inf")
    for score, positives, negatives in tied_groups(scores, y):
        f1 = figures(tp, fp, fn)[2]
        if f1 >= best[1]:
            best = [(below + score) / 2, f1]
        tp, fp, fn, below = tp - positives, fp - negatives, fn + positives, score
    return best


def roc_auc(scores, y):
    wins = lower = 0
    for _, positives, negatives in tied_groups(scores, y):
        wins += positives * (lower + negatives / 2)
        lower += negatives
    return wins / (lower * sum(y) + EPSILON)


def stratified_kfold(y, K):
    members, folds = defaultdict(list), [[] for _ in range(K)]
    for row, label in enumerate(y):
        members[label].append(row)
    for rows in members.values():
        random.shuffle(rows)
        for turn, row in enumerate(rows):
            folds[turn % K].append(row)
    return [[set(range(len(y))) - set(fold), fold] for fold in folds]


def time_series_splits(n, train_size, val_size):
    splits, start = [], 0
    while start + train_size + val_size <= n:
        splits.append((range(start, start + train_size), range(start + train_size, start + train_size + val_size)))
        start += val_size
    return splits


def validation_curve(scores):
    means = [statistics.mean(row) for row in scores.tolist()]
    return [means, [statistics.pstdev(row) for row in scores.tolist()], means.index(max(means))]
