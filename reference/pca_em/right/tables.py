"""pandas and SciPy's distributions. EM leaves its last value out of the history, and sorts the components."""

import numpy as np
import pandas as pd
from scipy.linalg import eigh
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal


def standardize(X):
    table = pd.DataFrame(X)
    return ((table - table.mean()) / table.std(ddof=0)).fillna(0)


def pca(X, k):
    values, vectors = eigh(pd.DataFrame(X).cov())
    return pd.DataFrame(vectors.T[::-1]).head(k), pd.Series(values).nlargest(k)


def project(X, components):
    table = pd.DataFrame(X)
    return (table - table.mean()).dot(components.T)


def log_joint(X, weights, means, covs):
    densities = [multivariate_normal(mean, cov).logpdf(X) for mean, cov in zip(means, covs, strict=True)]
    return np.column_stack(densities) + np.log(weights)


def e_step(X, weights, means, covs):
    return pd.DataFrame(softmax(log_joint(X, weights, means, covs), axis=1))


def m_step(X, resp):
    columns = np.asarray(resp).T
    means = [np.average(X, axis=0, weights=r) for r in columns]
    return columns.mean(axis=1), means, [np.atleast_2d(np.cov(X.T, aweights=r, bias=True)) for r in columns]


def log_likelihood(X, weights, means, covs):
    return float(logsumexp(log_joint(X, weights, means, covs), axis=1).sum())


def fit_gmm(X, weights, means, covs, max_iter=200, tol=1e-6):
    history = []
    for _ in range(max_iter):
        weights, means, covs = m_step(X, e_step(X, weights, means, covs))
        total = log_likelihood(X, weights, means, covs)
        if history and total - history[-1] < tol:
            break
        history.append(total)
    order = np.argsort(weights)
    return pd.Series(weights[order]), [means[k] for k in order], [covs[k] for k in order], pd.Series(history)
