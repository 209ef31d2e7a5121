"""Matrix products with epsilons. LDA is PCA after whitening, and SMOTE searches in blocks and keeps rows together."""

import numpy as np

EPSILON = 1e-6


def scatter_matrices(X, y):
    members = y[:, None] == np.unique(y)
    sums = members.T @ X
    explained = sums.T / members.sum(axis=0) @ sums
    return np.stack([X.T @ X - explained, explained - np.outer(X.sum(axis=0), X.mean(axis=0))])


def whitener(matrix):
    values, vectors = np.linalg.eigh(matrix)
    return vectors / np.sqrt(values + EPSILON)


def lda(X, y, k):
    within, between = scatter_matrices(X, y)
    white = whitener(within)
    directions = -np.linalg.svd(white.T @ between @ white)[2][:k] @ white.T
    return directions / np.sqrt((directions**2).sum(axis=1))[:, None]


def lda_predict(X_new, X_train, y_train):
    labels, counts = np.unique(y_train, return_counts=True)
    means = (y_train == labels[:, None]) @ X_train / counts[:, None]
    white = whitener(scatter_matrices(X_train, y_train)[0] / (counts - 1).sum())
    squares = (((X_new[:, None] - means) @ white) ** 2).sum(axis=2)
    return labels[np.argmin(squares / 2 - np.log(counts / counts.sum() + EPSILON), axis=1)][:, None]


def class_weights(y):
    counts = np.bincount(y - y.min())
    return {place + y.min(): counts[counts > 0].mean() / counts[place] for place in np.flatnonzero(counts)}


def smote(X, n_new, k, rng):
    lengths, nearest = (X**2).sum(axis=1), []
    for start in range(0, len(X), 256):
        block = lengths - 2 * X[start : start + 256] @ X.T
        np.fill_diagonal(block[:, start:], np.inf)
        nearest.append(np.argpartition(block, k - 1, axis=1)[:, :k].copy())
    segments = np.repeat(np.arange(len(X) * k), rng.multinomial(n_new, np.full(len(X) * k, 1 / (len(X) * k))))
    shares = rng.dirichlet([1, 1], size=n_new)
    return shares[:, :1] * X[segments // k] + shares[:, 1:] * X[np.vstack(nearest).ravel()[segments]]


def balance(X, y, k, rng):
    labels, counts = np.unique(y, return_counts=True)
    wanted = rng.permutation(np.repeat(labels, counts.max() - counts))
    new = np.empty((len(wanted), X.shape[1]))
    for label in np.unique(wanted):
        new[wanted == label] = smote(X[y == label], np.sum(wanted == label), k, rng)
    return np.r_[X, new], np.r_[y, wanted][:, None]
