"""Hidden tests for principal components and mixtures."""

from contextlib import suppress

import numpy as np
import pytest
from helpers import (
    CLOSE,
    SAME_AXES,
    lists,
    m_step_inputs,
    pca_inputs,
    rotation,
    same_limit,
    same_mixture,
    same_updates,
    split_fit,
    tilted_cloud,
)

from autograder.testing import question

# Inputs keep densities and variances above these, so that an epsilon of 1e-6 changes no verdict.
LEAST_DENSITY = 0.005
LEAST_VARIANCE = 0.05


def joint_densities(X, weights, means, covs):
    offsets = X[:, None] - means
    distances = np.einsum("nki,kij,nkj->nk", offsets, np.linalg.inv(covs), offsets)
    return weights * np.exp(-distances / 2) / np.sqrt(np.linalg.det(2 * np.pi * covs))


def tilted_covariance(rng, d):
    axes = rotation(rng, d)
    return axes * np.linspace(0.15, 0.6, d) * rng.uniform(0.8, 1.8) @ axes.T


def unequal_weights(rng, K):
    weights = rng.permutation(np.arange(1, K + 1)) + rng.uniform(0.5, 0.9, size=K)
    return weights / weights.sum()


def overlapping(rng, n, d, K):
    """Likely rows, and a mixture whose components compete for them."""
    centre = rng.uniform(-6, 6, size=d)
    covs = np.array([tilted_covariance(rng, d) for _ in range(K)])
    mixture = unequal_weights(rng, K), centre + rng.uniform(-0.7, 0.7, size=(K, d)), covs
    X = centre + rng.normal(scale=0.7, size=(40 * n, d))
    return X[joint_densities(X, *mixture).sum(axis=1) > LEAST_DENSITY][:n], *mixture


# standardize


@question("standardize", points=2)
@pytest.mark.parametrize(("n", "d"), [(25, 4), (4, 7)])
def test_standardize(expect, rng, n, d):
    """Scales columns of very different sizes, in tall and wide X."""
    X = rng.permuted(np.tile(np.linspace(-1, 2, n)[:, None], d), axis=0) + rng.uniform(-0.2, 0.2, size=(n, d))
    expect.using(CLOSE).standardize(X * np.geomspace(0.2, 500, d) + rng.uniform(-50, 50, size=d))


@question("standardize", hint="A constant column has a standard deviation of 0. It should become all 0.")
def test_standardize_constant_columns(expect, rng):
    """Handles several constant columns among others."""
    X = tilted_cloud(rng, 8, 5)
    X[:, rng.choice(5, size=3, replace=False)] = [0, -2.5, 12]
    expect.using(CLOSE).standardize(X)


@question("standardize", hint="Try one column, and one row: every column of a single row is constant.")
def test_standardize_thin(expect, rng):
    """Handles a single column and a single row."""
    expect.using(CLOSE).standardize(tilted_cloud(rng, 6, 1))
    expect.using(CLOSE).standardize(rng.integers(1, 9, size=(1, 3)).astype(float))


# pca


@question("pca", points=3)
@pytest.mark.parametrize(("n", "d", "k"), [(30, 5, 3), (12, 4, 4), (5, 8, 2), (9, 3, 1)])
def test_pca(expect, rng, n, d, k):
    """Finds one, several or all of the components, for tall and wide X."""
    expect.using(SAME_AXES).pca(tilted_cloud(rng, n, d), k)


@question("pca", hint="Centre the columns, but do not scale them. A constant column is no special case.")
def test_pca_constant_column(expect, rng):
    """Handles a constant column and repeated rows."""
    X = np.insert(tilted_cloud(rng, 7, 3), rng.integers(4), 40, axis=1)
    expect.using(SAME_AXES).pca(np.repeat(X, 2, axis=0), 2)


@question("pca_memory", needs="pca", hint="Check the shape of every array, those that np.linalg returns included.")
def test_pca_memory_all_components(cost):
    """Memory is linear in n when every component is asked for."""
    cost.using(SAME_AXES).pca(pca_inputs, d=2).memory_grows_at_most("n d")


# project


@question("project", points=4, hint="Centre X on its own column means. Each row of components is one direction.")
@pytest.mark.parametrize(("n", "d", "k"), [(20, 5, 3), (7, 4, 4), (3, 6, 2), (9, 3, 1)])
def test_project(expect, rng, n, d, k):
    """Projects on any orthonormal directions, for tall and wide X."""
    expect.using(CLOSE).project(tilted_cloud(rng, n, d), rotation(rng, d)[:k])


# e_step


@question("e_step", points=3)
@pytest.mark.parametrize(("n", "d", "K"), [(14, 2, 4), (11, 3, 2), (9, 1, 3), (10, 3, 3)])
def test_e_step(expect, rng, n, d, K):
    """Weighs components with unequal weights and full covariances, in one to three dimensions."""
    expect.using(CLOSE).e_step(*overlapping(rng, n, d, K))


@question("e_step", hint="The answer has shape (n, K), even when n or K is 1.")
def test_e_step_thin(expect, rng):
    """Handles two rows, a single row and a single component."""
    for n, K in [(2, 3), (1, 3), (5, 1)]:
        expect.using(CLOSE).e_step(*overlapping(rng, n, 2, K))


@question("e_step_stability", needs="e_step", hint="Work with logarithms, and shift each row by its own largest value.")
@pytest.mark.parametrize("distance", [60, 1000])
def test_e_step_broad_component(expect, rng, distance):
    """Gives far points to the broadest component, even where another mean is nearer."""
    X, weights, means, covs = overlapping(rng, 4, 2, 3)
    covs = covs[0] * rng.permutation([1, 1.5, 2.5])[:, None, None]
    far = means[0] + 2 * distance * np.vstack([np.eye(2), -np.eye(2)]) @ rotation(rng, 2)
    expect.using(CLOSE).e_step(rng.permutation(np.vstack([X, far])), weights, means, covs)


@question(
    "e_step_stability",
    needs="e_step",
    hint="A far point can still be shared: only the differences of its logarithms matter.",
)
@pytest.mark.parametrize("distance", [60, 1000])
def test_e_step_far_and_shared(expect, rng, distance):
    """Shares a far point that two components explain about equally well."""
    X = np.column_stack([rng.uniform(-1, 1, size=4), [0.5, distance, -distance, 3], [0, 1, -2, distance]])
    means = np.array([[-1.0, 0, 0], [1, 0, 0]])
    expect.using(CLOSE).e_step(X, unequal_weights(rng, 2), means, np.array([np.diag([1.5, 0.5, 1])] * 2))


# m_step


@question("m_step", points=3)
@pytest.mark.parametrize(("n", "d", "K"), [(24, 2, 4), (13, 5, 2), (15, 1, 3), (18, 3, 3)])
def test_m_step(expect, rng, n, d, K):
    """Fits components that share the rows unequally, in one to five dimensions."""
    expect.using(CLOSE).m_step(*m_step_inputs(rng, n, d, K))


@question("m_step", hint="With responsibilities of 0 and 1, each component gets its rows' mean and covariance, ddof 0.")
def test_m_step_whole_rows(expect, rng):
    """Fits groups of unequal sizes, and a single component."""
    X = tilted_cloud(rng, 16, 2)
    expect.using(CLOSE).m_step(X, np.eye(3)[rng.permutation(np.repeat([0, 1, 2], [4, 7, 5]))])
    expect.using(CLOSE).m_step(X, np.ones((16, 1)))


@question("m_step_memory", needs="m_step", hint="Weight the rows by broadcasting, without a diagonal matrix.")
def test_m_step_memory_three_components(cost):
    """Memory is linear in n with three components."""
    cost.using(CLOSE).m_step(m_step_inputs, d=1, K=3).memory_grows_at_most("n d K")


# log_likelihood


@question("log_likelihood", points=3)
@pytest.mark.parametrize(("n", "d", "K"), [(15, 2, 4), (12, 3, 2), (20, 1, 3)])
def test_likelihood(expect, rng, n, d, K):
    """Scores mixtures with unequal weights and full covariances, in one to three dimensions."""
    expect.using(CLOSE).log_likelihood(*overlapping(rng, n, d, K))


@question("log_likelihood", hint="A density can exceed 1, so a log-likelihood can be positive.")
def test_likelihood_thin(expect, rng):
    """Handles a single row, a single component and a narrow mixture."""
    expect.using(CLOSE).log_likelihood(*overlapping(rng, 1, 2, 3))
    expect.using(CLOSE).log_likelihood(*overlapping(rng, 6, 3, 1))
    mixture = unequal_weights(rng, 2), np.array([[-0.02], [0.02]]), np.full((2, 1, 1), 0.03)
    expect.using(CLOSE).log_likelihood(rng.uniform(-0.1, 0.1, size=(5, 1)), *mixture)


# fit_gmm


def clusters(rng, n, d, K, gap):
    """Bounded clusters of unequal sizes along a line, and a start that has them too close together."""
    centres = gap * (np.arange(K) - (K - 1) / 2)[:, None] * rotation(rng, d)[0]
    labels = np.resize([*range(K), *range(K), 0], n)
    X = centres[labels] + rng.uniform(-0.8, 0.8, size=(n, d))
    means = 0.6 * centres + rng.uniform(-0.3, 0.3, size=(K, d))
    shift = rng.uniform(-4, 4, size=d)
    return X + shift, unequal_weights(rng, K), means + shift, np.array([0.6 * np.eye(d)] * K)


def em_path(X, mixture, updates):
    """The mixture and its log-likelihood at each step, or None if an epsilon could disturb them."""
    mixtures, totals = [], []
    for _ in range(updates + 1):
        joint = joint_densities(X, *mixture)
        if joint.sum(axis=1).min() < LEAST_DENSITY:
            return None
        mixtures.append(mixture)
        totals.append(np.log(joint.sum(axis=1)).sum())
        resp = (joint / joint.sum(axis=1, keepdims=True)).T
        covs = np.array([np.atleast_2d(np.cov(X.T, aweights=r, ddof=0)) for r in resp])
        if np.linalg.eigvalsh(covs).min() < LEAST_VARIANCE:
            return None
        mixture = resp.mean(axis=1), np.array([np.average(X, axis=0, weights=r) for r in resp]), covs
    return mixtures, np.array(totals)


def problem(rng, shape, gap, updates, suits):
    """Draws until EM's gains suit the test. Returns the arguments of fit_gmm, and the path."""
    while True:
        X, *start = clusters(rng, *shape, gap)
        path = em_path(X, start, updates)
        if path and suits(np.diff(path[1])):
            return (X, *start), *path


@question("fit_gmm", points=2, hint="An update is one E step and one M step. Make at most max_iter of them.")
@pytest.mark.parametrize(("n", "d", "K", "max_iter"), [(36, 3, 2, 1), (42, 2, 3, 4)])
def test_fit_updates(expect, rng, n, d, K, max_iter):
    """Makes max_iter updates from the given start, and lists their log-likelihoods."""
    args, _, _ = problem(rng, (n, d, K), 1.3, max_iter + 1, lambda gains: gains.min() > 0.1)
    expect.using(same_updates).fit_gmm(*args, max_iter=max_iter)


@question("fit_gmm", points=2, hint="With the default tol, EM should settle and stop long before max_iter.")
@pytest.mark.parametrize(("n", "d", "K"), [(40, 2, 2), (35, 1, 3)])
def test_fit_converges(expect, rng, n, d, K):
    """Runs to convergence, and then stops."""
    args, _, _ = problem(rng, (n, d, K), 2.4, 14, lambda gains: gains[-1] < 1e-9 and gains[1] > 0.5)
    expect.using(same_limit).fit_gmm(*args)


@question("fit_gmm", points=2, hint="Compare tol with the gain of the last update, in the total log-likelihood.")
@pytest.mark.parametrize(("stop", "gap"), [(2, 1.4), (4, 1.8)])
def test_fit_stops(student, rng, stop, gap):
    """Stops once an update gains less than a generous tol."""

    def falls_clearly(gains):
        return gains[: stop - 1].min() > 1.3 * gains[stop - 1] and gains.min() > 0.1

    args, mixtures, totals = problem(rng, (40, 2, 2), gap, stop + 2, falls_clearly)
    mixture, history = split_fit(student.fit_gmm(*args, tol=1.14 * (totals[stop] - totals[stop - 1])))
    # The update that gained too little may be kept, followed by one more, or recorded and then discarded.
    for kept, last in [(stop, stop), (stop + 1, stop + 1), (stop - 1, stop)]:
        with suppress(AssertionError):
            same_mixture(mixture, mixtures[kept])
            if lists(history, totals[: last + 1]) and (kept == last or abs(history[-1] - totals[last]) < 0.05):
                return
    pytest.fail("EM did not stop where the gain fell below tol.")
