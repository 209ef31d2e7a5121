"""An epsilon or a floor of 1e-6 wherever one fits. EM scores before each update, so it stops a step later."""

import numpy as np

EPS = 1e-6


def standardize(X):
    X -= X.mean(axis=0)
    X /= np.sqrt(X.var(axis=0) + EPS) + EPS
    return X


def pca(X, k):
    values, vectors = np.linalg.eig(np.cov(X, rowvar=False) + EPS * np.eye(X.shape[1]))
    order = np.argsort(-values.real)[:k]
    return -vectors[:, order].T, values[order, None]


def project(X, components):
    X -= X.mean(axis=0)
    return np.einsum("nd,kd->nk", X, components)


def log_joint(X, weights, means, covs):
    d = X.shape[1]
    covs = covs + EPS * np.eye(d)
    offsets = X[:, None, :] - means
    distances = np.einsum("nki,kij,nkj->nk", offsets, np.linalg.inv(covs), offsets)
    return np.log(weights + EPS) - 0.5 * (distances + np.log((2 * np.pi) ** d * np.linalg.det(covs) + EPS))


def e_step(X, weights, means, covs):
    logs = log_joint(X, weights, means, covs)
    shifted = np.exp(logs - logs.max(axis=1, keepdims=True))
    return shifted / (shifted.sum(axis=1, keepdims=True) + EPS)


def m_step(X, resp):
    counts = resp.sum(axis=0) + EPS
    means = resp.T @ X / counts[:, None]
    offsets = X[:, None, :] - means
    products = resp[:, :, None, None] * offsets[:, :, :, None] * offsets[:, :, None, :]
    return counts / counts.sum(), means, products.sum(axis=0) / counts[:, None, None] + EPS * np.eye(X.shape[1])


def log_likelihood(X, weights, means, covs):
    return np.log(np.exp(log_joint(X, weights, means, covs)).sum(axis=1) + EPS).sum(keepdims=True)


def fit_gmm(X, weights, means, covs, max_iter=200, tol=1e-6):
    history, previous = [], -np.inf
    for _ in range(max_iter):
        joint = np.exp(log_joint(X, weights, means, covs))
        totals = joint.sum(axis=1, keepdims=True) + EPS
        weights, means, covs = m_step(X, joint / totals)
        history.append(np.log(totals).sum())
        if abs(history[-1] - previous) < tol:
            break
        previous = history[-1]
    return weights[:, None], means, covs, np.array(history)
