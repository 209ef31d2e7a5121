"""scikit-learn's LinearRegression, folds as sets, and pandas Series out."""

import itertools

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression


def kfold_indices(n, K):
    fold_of = np.sort(np.arange(n) % K)
    folds = [set(np.flatnonzero(fold_of == fold).tolist()) for fold in range(K)]
    return tuple((set(range(n)) - fold, fold) for fold in folds)


def cv_mse(X, t, K=5):
    errors = []
    for train, validation in kfold_indices(len(X), K):
        train, validation = list(train), list(validation)
        model = LinearRegression().fit(X[train], t[train])
        errors.append(np.square(model.predict(X[validation]) - t[validation]).mean())
    return sum(errors) / K


def score_table(X, t, K):
    masks = [np.array(mask) for mask in itertools.product([False, True], repeat=X.shape[1]) if any(mask)]
    records = [(np.flatnonzero(mask), mask.sum(), cv_mse(X[:, mask], t, K)) for mask in masks]
    return pd.DataFrame(records, columns=["subset", "size", "mse"])


def best_subset(X, t, K=5):
    return pd.Series(score_table(X, t, K).sort_values("mse")["subset"].iloc[0])


def mse_by_size(X, t, K=5):
    return score_table(X, t, K).groupby("size")["mse"].mean()


def forward_selection(X, t, size, K=5):
    table, chosen = pd.DataFrame(X), []
    for _ in range(size):
        scores = {j: cv_mse(table[[*chosen, j]].to_numpy(), t, K) for j in table.columns.difference(chosen)}
        chosen.append(pd.Series(scores).idxmin())
    return pd.Series(chosen)
