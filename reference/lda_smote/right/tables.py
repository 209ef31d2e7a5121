"""pandas and SciPy. Directions come from eig, labels from densities, and each new row has a search of its own."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal


def scatter_matrices(X, y):
    table = pd.DataFrame(X)
    fitted = table.groupby(y).transform("mean")
    return (table - fitted).cov(ddof=0) * len(y), fitted.cov(ddof=0) * len(y)


def lda(X, y, k):
    within, between = map(np.asarray, scatter_matrices(X, y))
    values, vectors = np.linalg.eig(np.linalg.pinv(within) @ between)
    return vectors[:, np.argsort(-abs(values))[:k]].T  # complex at times, with no imaginary part


def lda_predict(X_new, X_train, y_train):
    groups = pd.DataFrame(X_train).groupby(y_train)
    covariance = scatter_matrices(X_train, y_train)[0] / (len(y_train) - groups.ngroups)
    joint = {
        label: len(rows) * np.atleast_1d(multivariate_normal(rows.mean(), covariance).pdf(X_new))
        for label, rows in groups
    }
    return pd.DataFrame(joint).idxmax(axis=1)


def class_weights(y):
    shares = pd.Series(y).value_counts(normalize=True)
    return 1 / (len(shares) * shares)


def smote(X, n_new, k, rng):
    new = np.empty((n_new, X.shape[1]))
    for i, row in enumerate(rng.choice(X, n_new)):
        other = X[cdist([row], X)[0].argsort()[1 + rng.integers(k)]]
        new[i] = row + rng.uniform() * (other - row)
    return pd.DataFrame(new)


def balance(X, y, k, rng):
    table = pd.DataFrame(X, index=y)
    parts, sizes = [table], table.index.value_counts()
    for label, size in sizes[sizes < sizes.max()].items():
        missing = sizes.max() - size
        parts.append(pd.DataFrame(np.asarray(smote(X[y == label], missing, k, rng)), index=[label] * missing))
    whole = pd.concat(parts)
    return whole.reset_index(drop=True), pd.Series(whole.index)
