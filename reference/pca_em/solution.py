"""Principal components, and Gaussian mixtures by expectation-maximisation."""

import numpy as np


def standardize(X):
    """Return X with each column shifted to mean 0 and scaled to variance 1 (ddof 0).

    X and the result have shape (n, d). A constant column becomes all 0.
    """
    varies = np.ptp(X, axis=0) > 0  # rounding can leave a constant column's std just above 0
    return np.divide(X - X.mean(axis=0), X.std(axis=0), out=np.zeros(X.shape), where=varies)


def pca(X, k):
    """Return (components, variances) of the k leading principal components, largest variance first.

    X has shape (n, d). Centre it, but do not scale it. components has shape (k, d), with a unit vector
    of either sign in each row, and variances has shape (k,), with ddof 1. Form no n x n matrix.
    """
    _, singular_values, directions = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return directions[:k], singular_values[:k] ** 2 / (len(X) - 1)


def project(X, components):
    """Return the coordinates of X, centred on its own mean, along each component.

    X has shape (n, d), components (k, d) and the result (n, k).
    """
    return (X - X.mean(axis=0)) @ components.T


def _log_joint(X, weights, means, covs):
    """log(weight * density) of each row under each component, with shape (n, K)."""
    columns = []
    for weight, mean, cov in zip(weights, means, covs, strict=True):
        offsets = X - mean
        squared_distances = (offsets * np.linalg.solve(cov, offsets.T).T).sum(axis=1)
        _, log_determinant = np.linalg.slogdet(2 * np.pi * cov)
        columns.append(np.log(weight) - (log_determinant + squared_distances) / 2)
    return np.column_stack(columns)


def e_step(X, weights, means, covs):
    """Return the responsibilities, with shape (n, K): the probability of each component, given each row.

    X has shape (n, d), weights (K,), means (K, d) and covs (K, d, d).
    Aim to be right even for a row that is far from every mean.
    """
    log_joint = _log_joint(X, weights, means, covs)
    return np.exp(log_joint - np.logaddexp.reduce(log_joint, axis=1, keepdims=True))


def m_step(X, resp):
    """Return the (weights, means, covs) that best fit X under the responsibilities resp.

    X has shape (n, d) and resp (n, K). The results have shapes (K,), (K, d) and (K, d, d), and each
    covariance is a full matrix about its new mean. Form no n x n matrix.
    """
    counts = resp.sum(axis=0)
    shares = resp / counts  # each component's weighting of the rows, which sums to 1
    means = shares.T @ X
    offsets = X[:, None] - means  # of each row from each mean, with shape (n, K, d)
    return counts / len(X), means, np.einsum("nk,nki,nkj->kij", shares, offsets, offsets)


def log_likelihood(X, weights, means, covs):
    """Return the natural log of the mixture's density, summed over the rows of X.

    The shapes are those of e_step.
    """
    return np.logaddexp.reduce(_log_joint(X, weights, means, covs), axis=1).sum()


def fit_gmm(X, weights, means, covs, max_iter=200, tol=1e-6):
    """Run EM from the given start, and return (weights, means, covs, history).

    Stop after an update that raises the total log-likelihood by less than tol, or after max_iter
    updates. history lists the log-likelihood after each update, and may begin with that of the start.
    """
    history = [log_likelihood(X, weights, means, covs)]
    for _ in range(max_iter):
        weights, means, covs = m_step(X, e_step(X, weights, means, covs))
        history.append(log_likelihood(X, weights, means, covs))
        if history[-1] - history[-2] < tol:
            break
    return weights, means, covs, history
