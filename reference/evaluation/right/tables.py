"""pandas throughout. Answers are tables, Series, masks and columns, and an input is changed in place."""

import numpy as np
import pandas as pd


def confusion_matrix(y, y_pred, n_classes):
    return pd.crosstab(y, y_pred).reindex(index=range(n_classes), columns=range(n_classes)).fillna(0.0)


def precision_recall_f1(y, y_pred, average="binary"):
    counts = confusion_matrix(y, y_pred, max(y.max(), y_pred.max(), 1) + 1)
    table = pd.DataFrame({"tp": np.diag(counts), "predicted": counts.sum(axis=0), "actual": counts.sum(axis=1)})
    if average == "binary":
        table = table.loc[[1]]
    elif average == "micro":
        table = table.sum().to_frame().T
    else:
        table = table[table.predicted + table.actual > 0]
    precision, recall = table.tp / table.predicted, table.tp / table.actual
    return pd.DataFrame({"p": precision, "r": recall, "f1": 2 / (1 / precision + 1 / recall)}).fillna(0).mean()


def best_f1_threshold(scores, y):
    above = pd.Series(y).groupby(scores).agg(["sum", "size"]).iloc[::-1].cumsum()
    f1 = 2 * above["sum"] / (above["size"] + y.sum())
    return np.array([f1.idxmax() - 1e-6, f1.max()])


def roc_auc(scores, y):
    scores *= -1
    ranks, negatives = pd.Series(scores).rank(), np.sum(y == 0)
    return (ranks[y == 0].sum() - negatives * (negatives + 1) / 2) / (negatives * y.sum())


def stratified_kfold(y, K):
    labels = pd.Series(y)
    fold = labels.groupby(y).cumcount(ascending=False) % K
    return tuple((fold != k, labels.index[fold == k].to_series()) for k in reversed(range(K)))


def time_series_splits(n, train_size, val_size):
    rows, width = np.arange(n)[:, None], train_size + val_size
    return [np.split(rows[start : start + width], [train_size]) for start in range(0, n - width + 1, val_size)]


def validation_curve(scores):
    table = pd.DataFrame(scores)
    return table.mean(axis=1), table.std(axis=1, ddof=0).to_numpy()[:, None], table.mean(axis=1).idxmax()
