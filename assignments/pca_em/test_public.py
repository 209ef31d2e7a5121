"""Public tests for principal components and mixtures. Most questions start with one that can be worked by hand."""

import numpy as np
from helpers import CLOSE, SAME_AXES, eruptions, m_step_inputs, pca_inputs, same_limit, same_updates, split_fit

from autograder.testing import question

# The handout's worked examples.
CLOUD = np.array([[18.0, 16], [2, 4], [7, 14], [13, 6], [10, 10]])
LINE = np.array([[0.0], [1], [3], [4]])
START = np.array([0.5, 0.5]), np.array([[0.0], [4]]), np.array([[[4.0]], [[4.0]]])

# Three components in the plane, with unequal weights and covariances.
PLANE = np.array([[0.0, 0], [1, 1], [2, 0], [-1, 1], [0.5, 2]])
MIXTURE = (
    np.array([0.5, 0.3, 0.2]),
    np.array([[0.0, 0], [2, 1], [0, 2]]),
    np.array([[[1.0, 0], [0, 1]], [[2, 1], [1, 1]], [[0.5, -0.25], [-0.25, 2]]]),
)


@question("standardize")
def test_standardize_by_hand(expect):
    """Gives each column mean 0 and variance 1."""
    expect.using(CLOSE).standardize(np.array([[1.0, 10], [1, 30], [5, 50], [5, 70]]))


@question("standardize")
def test_standardize_constant_column(expect):
    """Turns a constant column into zeros, and still scales the others."""
    expect.using(CLOSE).standardize(np.array([[1.0, 7, -2], [3, 7, 0], [8, 7, -1], [0, 7, -5]]))


@question("pca")
def test_pca_worked_example(expect):
    """Finds the handout's first component, then both."""
    expect.using(SAME_AXES).pca(CLOUD, 1)
    expect.using(SAME_AXES).pca(CLOUD, 2)


@question("pca", hint="Each row of the answer is one direction, and the largest variance comes first.")
def test_pca_iris(expect, data):
    """Finds two components of the four iris measurements."""
    expect.using(SAME_AXES).pca(data.array("iris")[:, :4], 2)


@question("pca_memory", needs="pca", hint="Check the shape of every array, those that np.linalg returns included.")
def test_pca_memory(cost):
    """Memory is linear in n."""
    cost.using(SAME_AXES).pca(pca_inputs, d=3).memory_grows_at_most("n d")


@question("project")
def test_project_worked_example(expect):
    """Projects the handout's points on both components, then on the first."""
    expect.using(CLOSE).project(CLOUD, np.array([[0.8, 0.6], [-0.6, 0.8]]))
    expect.using(CLOSE).project(CLOUD, np.array([[0.8, 0.6]]))


@question("project")
def test_project_space(expect):
    """Projects four points from three dimensions to two."""
    X = np.array([[1.0, 0, 10], [3, 5, 20], [-1, 5, 20], [5, 10, 30]])
    expect.using(CLOSE).project(X, np.array([[0, 0.6, 0.8], [1, 0, 0]]))


@question("e_step")
def test_e_step_worked_example(expect):
    """Shares the handout's points between its components, with equal weights and then unequal ones."""
    expect.using(CLOSE).e_step(LINE, *START)
    expect.using(CLOSE).e_step(LINE, np.array([0.8, 0.2]), *START[1:])


@question("e_step", hint="Each component has a full covariance matrix, and so a determinant, of its own.")
def test_e_step_plane(expect):
    """Shares five points in the plane between three components."""
    expect.using(CLOSE).e_step(PLANE, *MIXTURE)


@question("e_step_stability", needs="e_step", hint="Every density of a far point rounds to 0. Its logarithm does not.")
def test_e_step_far_points(expect):
    """Handles points 50 standard deviations to the right, to the left and straight above."""
    X = np.array([[0.5, 0], [51, 0], [-51, 0], [0, 50]])
    expect.using(CLOSE).e_step(X, np.array([0.75, 0.25]), np.array([[-1.0, 0], [1, 0]]), np.array([np.eye(2)] * 2))


@question("m_step")
def test_m_step_by_hand(expect):
    """Fits components that own whole points, then ones that share them."""
    expect.using(CLOSE).m_step(LINE, np.array([[1.0, 0], [1, 0], [0, 1], [0, 1]]))
    expect.using(CLOSE).m_step(LINE, np.array([[1.0, 0], [1, 0], [0.75, 0.25], [0.25, 0.75]]))


@question("m_step", hint="means has a row for each component, and covs a full matrix.")
def test_m_step_plane(expect):
    """Fits three components to five points in the plane."""
    resp = np.array([[0.8, 0.1, 0.1], [0.3, 0.6, 0.1], [0.4, 0.5, 0.1], [0.7, 0.1, 0.2], [0.1, 0.2, 0.7]])
    expect.using(CLOSE).m_step(PLANE, resp)


@question("m_step_memory", needs="m_step", hint="Weight the rows by broadcasting, without a diagonal matrix.")
def test_m_step_memory(cost):
    """Memory is linear in n."""
    cost.using(CLOSE).m_step(m_step_inputs, d=2).memory_grows_at_most("n d K")


@question("log_likelihood")
def test_likelihood_worked_example(expect):
    """Scores the handout's start."""
    expect.using(CLOSE).log_likelihood(LINE, *START)


@question("log_likelihood", hint="The density's constant depends on d and on the determinant.")
def test_likelihood_plane(expect):
    """Scores five points in the plane under three components."""
    expect.using(CLOSE).log_likelihood(PLANE, *MIXTURE)


@question("fit_gmm", hint="An update is one E step and one M step. Make at most max_iter of them.")
def test_fit_worked_example(expect):
    """Follows the handout's example for one, two and three updates."""
    for max_iter in (1, 2, 3):
        expect.using(same_updates).fit_gmm(LINE, *START, max_iter=max_iter)


@question("fit_gmm")
def test_fit_eruptions(expect, data):
    """Converges on 60 eruptions of Old Faithful."""
    expect.using(same_limit).fit_gmm(*eruptions(data, slice(60)))


def stops_with(got, want, args):
    """Allows one more update, and a history without its last value."""
    history, values = split_fit(got)[1], want[3]
    assert len(history) <= len(values) + 1, "EM went on after an update had gained less than tol."
    assert len(history) and abs(history[-1] - values[-1]) < 0.1, "history should end near the last value expected."


@question("fit_gmm", hint="Compare tol with the gain of the last update, in the total log-likelihood.")
def test_fit_stops(expect):
    """Stops the handout's example once an update gains less than tol."""
    expect.using(stops_with).fit_gmm(LINE, *START, tol=0.1)
