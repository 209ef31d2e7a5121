"""Public tests for ridge regression. Most questions start with the handout's worked example."""

import numpy as np
from helpers import CLOSE, judge_on_admissions, judge_on_generated, loo_inputs

from autograder.testing import question

# The handout's worked example.
X = np.array([[1.0], [2], [3]])
Y = np.array([1.0, 1, 7])

TWO_COLUMNS = np.array([[0.0, 1], [1, 0], [2, 4], [3, 1], [5, 6], [4, -2]])
TWO_COLUMNS_Y = np.array([2.0, 6, 1, 7, 4, 9])


@question("ridge_fit")
def test_fit_worked_example(expect):
    """Fits the handout's three points with alpha = 4, 1 and 0."""
    for alpha in (4.0, 1.0, 0.0):
        expect.using(CLOSE).ridge_fit(X, Y, alpha)


@question("ridge_fit", hint="Each column has its own mean, and alpha is added to the diagonal alone.")
def test_fit_two_columns(expect):
    """Fits two columns."""
    expect.using(CLOSE).ridge_fit(TWO_COLUMNS, TWO_COLUMNS_Y, 3.0)


@question("loo_mse")
def test_loo_worked_example(expect):
    """Scores the handout's three points with alpha = 4 and 1."""
    for alpha in (4.0, 1.0):
        expect.using(CLOSE).loo_mse(X, Y, alpha)


@question("loo_mse", hint="To debug the shortcut, compare it with a loop that really leaves out each row.")
def test_loo_two_columns(expect):
    """Scores two columns, with and without a penalty."""
    for alpha in (3.0, 0.0):
        expect.using(CLOSE).loo_mse(TWO_COLUMNS, TWO_COLUMNS_Y, alpha)


@question("ridge_cv")
def test_choice_worked_example(expect):
    """Picks the handout's best penalty, from a sorted grid and from a shuffled one."""
    expect.ridge_cv(X, Y, np.array([0.25, 0.5, 1, 4]))
    expect.ridge_cv(X, Y, np.array([0.5, 4, 1, 0.25]))


@question("ridge_cv", hint="The lowest leave-one-out error wins, wherever its penalty stands in the grid.")
def test_choice_two_columns(expect):
    """Picks a mild penalty for a clear signal, and a heavy one for a target without one."""
    alphas = np.array([500, 0.05, 2, 30])
    expect.ridge_cv(TWO_COLUMNS, TWO_COLUMNS_Y, alphas)
    expect.ridge_cv(TWO_COLUMNS, np.array([5.0, 1, 2, 6, 4, 2]), alphas)


@question("r2_score")
def test_r2_worked_example(expect):
    """Scores the handout's fit, a perfect one, and the mean."""
    for y_pred in ([2.0, 3, 4], [1.0, 1, 7], [3.0, 3, 3]):
        expect.using(CLOSE).r2_score(Y, np.array(y_pred))


@question("r2_score")
def test_r2_negative(expect):
    """Is negative for predictions that are worse than the mean."""
    expect.using(CLOSE).r2_score(Y, np.array([7.0, 4, 2]))


@question("ridge_pipeline", hint="Predict the column named target, in its own units, for each row of test in order.")
def test_pipeline(expect, student, rng, data):
    """Predicts every tenth row of the admissions table, then a generated table whose target comes first."""
    table = data.table("admissions")
    judge_on_admissions(expect, table.iloc[np.argsort(np.arange(len(table)) % 10, kind="stable")])
    judge_on_generated(student, rng, [0, 1, -1, 1], "final mark", position=0)


@question("loo_mse_time", needs="loo_mse", hint="One fit gives every held-out error. You need only the diagonal of H.")
def test_loo_time_with_more_rows(cost):
    """The work is linear in n."""
    cost.using(CLOSE).loo_mse(loo_inputs, d=2).grows_at_most("n d^2")


@question("loo_mse_time", needs="loo_mse", hint="Every row uses the same d x d matrix, so invert or factorise it once.")
def test_loo_time_with_more_columns(cost):
    """No row has a linear system of its own."""
    cost.using(CLOSE).loo_mse(loo_inputs, n=(12, 48, 192), d=(3, 12, 48)).grows_at_most("n d^2")


@question("loo_mse_memory", needs="loo_mse", hint="Each leverage needs one row of X, and not the whole of H.")
def test_loo_memory(cost):
    """No n x n matrix is formed."""
    cost.using(CLOSE).loo_mse(loo_inputs, n=(48, 192, 768, 3072), d=2).memory_grows_at_most("n d")
