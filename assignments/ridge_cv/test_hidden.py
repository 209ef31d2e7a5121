"""Hidden tests for ridge regression. None depends on the admissions table's columns or on its R²."""

import numpy as np
import pytest
from helpers import CLOSE, judge_on_admissions, judge_on_generated, loo_inputs, regression

from autograder.testing import question

MARGIN = 1.002


def loo_curve(X, y, alphas):
    """The leave-one-out MSE of each penalty."""
    U, singular, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    hats = U * (singular**2 / (singular**2 + alphas[:, None, None])) @ U.T + 1 / len(y)
    return (((y - hats @ y) / (1 - np.diagonal(hats, axis1=1, axis2=2))) ** 2).mean(axis=1)


def tuning_problem(rng, n, d, noise, ranks):
    """X, y and seven rising penalties. The best has one of these ranks, and a lead that no epsilon can close."""
    while True:
        X, y = regression(rng, n, d, noise)
        alphas = np.geomspace(0.3, 220, 7) * rng.uniform(0.8, 1.25, size=7)
        errors = loo_curve(X, y, alphas)
        best, second = np.argsort(errors)[:2]
        if best in ranks and errors[second] > MARGIN * errors[best]:
            return X, y, alphas


# ridge_fit


@question("ridge_fit", points=3)
@pytest.mark.parametrize(("n", "d", "alpha"), [(30, 5, 8), (6, 11, 1.5), (14, 1, 20)])
def test_fit(expect, rng, n, d, alpha):
    """Fits tall X, wide X and a single column."""
    expect.using(CLOSE).ridge_fit(*regression(rng, n, d), alpha * rng.uniform(1, 2))


@question("ridge_fit", hint="With alpha = 0 this is least squares. With a huge alpha only the intercept is left.")
def test_fit_extreme_penalties(expect, rng):
    """Handles a small penalty, none and a huge one, for a target far below 0."""
    X, y = regression(rng, 25, 3)
    for alpha in (0.3, 0.0, 1e5):
        expect.using(CLOSE).ridge_fit(X, y - 30, alpha)


# loo_mse


@question("loo_mse", points=3)
@pytest.mark.parametrize(("n", "d", "alpha"), [(26, 4, 5), (7, 10, 6), (9, 1, 1.5)])
def test_loo(expect, rng, n, d, alpha):
    """Scores tall X, wide X and a single column."""
    expect.using(CLOSE).loo_mse(*regression(rng, n, d), alpha * rng.uniform(1, 2))


@question("loo_mse", hint="Leaving a row out moves the intercept too, however heavy the penalty.")
def test_loo_extreme_penalties(expect, rng):
    """Handles a small penalty, none and a huge one, with a repeated row and a far one."""
    X, y = regression(rng, 21, 3)
    X[4], X[11, 0] = X[15], X[:, 0].max() + 6
    for alpha in (0.3, 0.0, 1e5):
        expect.using(CLOSE).loo_mse(X, y - 30, alpha)


# ridge_cv


@question("ridge_cv", points=3)
@pytest.mark.parametrize(("n", "d", "noise"), [(18, 6, 2.0), (9, 12, 3.0), (24, 3, 2.5)])
def test_choice(expect, rng, n, d, noise):
    """Picks a moderate penalty, from a rising grid and from a shuffled one."""
    X, y, alphas = tuning_problem(rng, n, d, noise, ranks=(2, 4, 5))
    expect.ridge_cv(X, y, alphas)
    expect.ridge_cv(X, y, rng.permutation(alphas))


@question("ridge_cv", hint="The best penalty may be the first, the last or the only one.")
def test_choice_at_the_ends(expect, rng):
    """Picks the smallest penalty, the largest, or the only one."""
    expect.ridge_cv(*tuning_problem(rng, 15, 2, 0.2, ranks=[0]))
    X, y, alphas = tuning_problem(rng, 12, 4, 40.0, ranks=[6])
    expect.ridge_cv(X, y, alphas)
    expect.ridge_cv(X, y, alphas[3:4])


# r2_score


@question("r2_score", points=3)
@pytest.mark.parametrize(("n", "slope", "shift"), [(40, 0.6, 1), (11, -1, 0), (17, 1, 9)])
def test_r2(expect, rng, n, slope, shift):
    """Scores predictions that are fair, reversed, or too high throughout."""
    deviations = rng.normal(scale=4, size=n)
    expect.using(CLOSE).r2_score(deviations - 7, slope * deviations - 7 + shift + rng.normal(size=n))


@question("r2_score", hint="The baseline is the mean of y, never that of the predictions.")
def test_r2_extremes(expect, rng):
    """Scores a constant prediction, a perfect one, and two rows."""
    y = np.sort(rng.normal(size=8)) + np.arange(8)
    expect.using(CLOSE).r2_score(y, np.full(8, y[1]))
    expect.using(CLOSE).r2_score(y, y)
    expect.using(CLOSE).r2_score(y[[0, 7]], y[[2, 6]])


# ridge_pipeline


@question("ridge_pipeline", points=2, hint="Take the target from its name, and the features from the other columns.")
@pytest.mark.parametrize(
    ("weights", "target", "position"),
    [([1, -1, 0, -1, 1], "credits earned", 2), ([0, 0, 1, -1, 1, -1, 0], "Score", 7)],
    ids=["middle", "last"],
)
def test_pipeline_on_other_splits(expect, student, rng, data, weights, target, position):
    """Predicts a random tenth of the admissions table, then a generated table with other columns."""
    table = data.table("admissions")
    judge_on_admissions(expect, table.iloc[rng.permutation(len(table))])
    judge_on_generated(student, rng, rng.permutation(weights), target, position)


# Cost


@question("loo_mse_time", points=4, needs="loo_mse", hint="Neither refit for each row nor form an n x n matrix.")
def test_loo_time_on_other_rows(cost):
    """The work is linear in n, on other tables."""
    cost.using(CLOSE).loo_mse(loo_inputs, n=(40, 160, 640, 2560), d=3).grows_at_most("n d^2")


@question("loo_mse_memory", points=2, needs="loo_mse", hint="An identity matrix or a full SVD can be n x n too.")
def test_loo_memory_on_other_rows(cost):
    """No n x n matrix is formed, on other tables."""
    cost.using(CLOSE).loo_mse(loo_inputs, n=(80, 320, 1280, 4096), d=1).memory_grows_at_most("n d")
