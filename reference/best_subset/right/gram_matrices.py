"""One Gram matrix for each fold, recursion, columns out, and inputs changed in place."""

import numpy as np


def kfold_indices(n, K):
    rows, ends = np.arange(n), np.cumsum([n // K + (fold < n % K) for fold in range(K)])
    for start, end in zip([0, *ends], ends, strict=False):
        inside = (start <= rows) & (rows < end)
        yield rows[~inside, None], rows[inside, None]


def scorer(X, t, K):
    X -= X.mean(axis=0)
    X /= X.std(axis=0) + 1e-6
    table = np.c_[X, np.ones(len(X)), t]
    whole = table.T @ table
    folds = [table[fold.ravel()] for _, fold in kfold_indices(len(X), K)]
    grams = [whole - fold.T @ fold for fold in folds]

    def score(columns):
        used, errors = [*columns, -2], []
        for fold, gram in zip(folds, grams, strict=True):
            weights = np.linalg.inv(gram[np.ix_(used, used)]) @ gram[used, -1]
            errors.append(np.linalg.norm(fold[:, used] @ weights - fold[:, -1]) ** 2 / len(fold))
        return np.average(errors)

    return score


def extensions(subset, d):
    for column in range(subset[-1] + 1 if subset else 0, d):
        yield [*subset, column]
        yield from extensions([*subset, column], d)


def cv_mse(X, t, K=5):
    return np.array([scorer(X, t, K)(range(X.shape[1]))])


def best_subset(X, t, K=5):
    return np.array(min(extensions([], X.shape[1]), key=scorer(X, t, K)))[:, None]


def mse_by_size(X, t, K=5):
    subsets, score = list(extensions([], X.shape[1])), scorer(X, t, K)
    sizes = [len(subset) - 1 for subset in subsets]
    return (np.bincount(sizes, [score(subset) for subset in subsets]) / np.bincount(sizes))[:, None]


def forward_selection(X, t, size, K=5):
    score, chosen = scorer(X, t, K), []
    for _ in range(size):
        chosen.append(np.argmin([np.inf if j in chosen else score([*chosen, j]) for j in range(X.shape[1])]))
    return np.array(chosen, float)[:, None]
