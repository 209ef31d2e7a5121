"""Inputs and comparisons for the tests of principal components and mixtures."""

import numpy as np

from autograder.testing import as_array, close, parts, up_to_sign

TOLERANCE = {"rtol": 1e-3, "atol": 1e-3}  # room for an epsilon or a covariance floor
CLOSE = close(**TOLERANCE)
SAME_AXES = parts(up_to_sign(**TOLERANCE), CLOSE)


def rotation(rng, d):
    return np.linalg.qr(rng.normal(size=(d, d)))[0]


def tilted_cloud(rng, n, d):
    """Rows far from the origin, whose spread falls by 40% from each principal axis to the next."""
    rank = min(n - 1, d)
    with_ones = np.column_stack([np.ones(n), rng.normal(size=(n, rank))])
    scores = np.sqrt(n) * np.linalg.qr(with_ones)[0][:, 1:]  # uncorrelated, with mean 0
    spreads = rng.uniform(4, 8) * 0.6 ** np.arange(rank)
    return scores * spreads @ rotation(rng, d)[:rank] + rng.uniform(5, 20, size=d) * np.resize([1, -1], d)


def pca_inputs(rng, n, d, k=2):
    return tilted_cloud(rng, n, d), k


def m_step_inputs(rng, n, d, K=2):
    """Rows, and responsibilities that favour the later components."""
    return tilted_cloud(rng, n, d), rng.dirichlet(np.arange(1, K + 1), size=n)


def eruptions(data, rows):
    """Some Old Faithful rows on a common scale, and a rough mixture of two components."""
    X = (data.array("faithful")[rows] - [3.5, 71]) / [1.1, 14]
    return X, np.array([0.6, 0.4]), np.array([[-0.5, -0.8], [0.5, 0.2]]), np.array([np.eye(2), 0.8 * np.eye(2)])


def split_fit(answer):
    """The mixture and the history in an answer of fit_gmm."""
    assert hasattr(answer, "__len__") and len(answer) == 4, "Return four things: weights, means, covs and history."
    *mixture, history = answer
    return mixture, as_array(history, (None,))


def same_mixture(got, want):
    """Asserts that two mixtures have the same components, in any order."""
    got = [as_array(part, model.shape) for part, model in zip(got, want, strict=True)]
    order = [np.abs(got[1] - mean).sum(axis=1).argmin() for mean in want[1]]
    CLOSE(tuple(part[order] for part in got), tuple(want), ())


def lists(history, values):
    """Whether a history lists these log-likelihoods. It may leave out the first, the last or both."""
    versions = (values, values[1:], values[:-1], values[1:-1])
    return any(0 < len(history) == len(v) and np.allclose(history, v, **TOLERANCE) for v in versions)


def same_updates(got, want, args):
    """For a fit that max_iter ends."""
    (mixture, history), (best, values) = split_fit(got), split_fit(want)
    same_mixture(mixture, best)
    assert lists(history, values), "The mixture is right, but history should list the total after each update."


def same_limit(got, want, args):
    """For a fit that converges. An epsilon can move the last, tiny gains, so the length has slack."""
    (mixture, history), (best, values) = split_fit(got), split_fit(want)
    same_mixture(mixture, best)
    assert len(history) <= 2 * len(values) + 10, "The mixture is right, but EM went on long after it had converged."
    values = np.pad(values, (0, len(history)), mode="edge")
    follows = any(lists(history, values[: len(history) + extra]) for extra in (0, 1))
    assert follows and np.isclose(history[-1], values[-1], **TOLERANCE), (
        "The mixture is right, but history should list the total after each update."
    )
