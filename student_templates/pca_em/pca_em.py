"""Principal components and Gaussian mixtures

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np


def standardize(X):
    """Return X with each column shifted to mean 0 and scaled to variance 1 (ddof 0).

    X and the result have shape (n, d). A constant column becomes all 0.
    """
    raise NotImplementedError


def pca(X, k):
    """Return (components, variances) of the k leading principal components, largest variance first.

    X has shape (n, d). Centre it, but do not scale it. components has shape (k, d), with a unit vector
    of either sign in each row, and variances has shape (k,), with ddof 1. Form no n x n matrix.
    """
    raise NotImplementedError


def project(X, components):
    """Return the coordinates of X, centred on its own mean, along each component.

    X has shape (n, d), components (k, d) and the result (n, k).
    """
    raise NotImplementedError


def e_step(X, weights, means, covs):
    """Return the responsibilities, with shape (n, K): the probability of each component, given each row.

    X has shape (n, d), weights (K,), means (K, d) and covs (K, d, d).
    Aim to be right even for a row that is far from every mean.
    """
    raise NotImplementedError


def m_step(X, resp):
    """Return the (weights, means, covs) that best fit X under the responsibilities resp.

    X has shape (n, d) and resp (n, K). The results have shapes (K,), (K, d) and (K, d, d), and each
    covariance is a full matrix about its new mean. Form no n x n matrix.
    """
    raise NotImplementedError


def log_likelihood(X, weights, means, covs):
    """Return the natural log of the mixture's density, summed over the rows of X.

    The shapes are those of e_step.
    """
    raise NotImplementedError


def fit_gmm(X, weights, means, covs, max_iter=200, tol=1e-06):
    """Run EM from the given start, and return (weights, means, covs, history).

    Stop after an update that raises the total log-likelihood by less than tol, or after max_iter
    updates. history lists the log-likelihood after each update, and may begin with that of the start.
    """
    raise NotImplementedError


# Answer (to_scale_or_not):
# Write your answer here.

# Answer (limits_of_likelihood):
# Write your answer here.
