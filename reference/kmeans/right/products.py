"""Matrix products with epsilons. Answers are columns, every round is run, and a draw is a race of exponentials."""

import numpy as np

EPSILON = 1e-6


def squares(A, B):
    return np.maximum((A * A).sum(axis=1)[:, None] - 2 * A @ B.T + (B * B).sum(axis=1), 0)


def assign(X, centres):
    return np.argmax(X @ centres.T - (centres**2).sum(axis=1) / 2, axis=1)[:, None]


def update_centres(X, labels, centres):
    members = np.eye(len(centres))[np.ravel(labels)]
    counts = members.sum(axis=0)[:, None]
    np.copyto(centres, members.T @ X / (counts + EPSILON), where=counts > 0)
    return centres


def inertia(X, centres):
    return squares(X, centres).min(axis=1).sum(keepdims=True)


def lloyd(X, centres, max_iter=100):
    for _ in range(max_iter):
        update_centres(X, assign(X, centres), centres)
    return centres, assign(X, centres)


def kmeans_pp(X, k, rng):
    drawn, nearest = np.full((k, 1), rng.permutation(len(X))[0]), np.inf
    for j in range(1, k):
        offsets = X - X[drawn[j - 1]]
        nearest = np.fmin(nearest, np.einsum("ij,ij->i", offsets, offsets))
        drawn[j] = np.argmax(nearest / rng.exponential(size=len(X)))
    return drawn


def silhouette(X, labels):
    members = labels[:, None] == np.unique(labels)
    sizes, totals = members.sum(axis=0), np.empty(members.shape)
    for start in range(0, len(X), 256):
        block = np.sqrt(squares(X[start : start + 256], X) + EPSILON)
        totals[start : start + 256] = block @ members
    mates = members @ sizes - 1
    a = totals[members] / (mates + EPSILON)
    b = np.where(members, np.inf, totals / sizes).min(axis=1)
    return np.mean((mates > 0) * (b - a) / (np.maximum(a, b) + EPSILON))
