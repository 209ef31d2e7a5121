"""Public tests for AdaBoost. Most can be worked by hand."""

import numpy as np
from helpers import SCORES, boosting, distinct_values, fitted, hard_table, same_predictions

from autograder.testing import close, column, question

# The handout's worked example, with the weights at the start of each round.
POINTS = np.array([[1.0, 7], [2, 2], [3, 6], [4, 3], [5, 1], [6, 5], [7, 4]])
LABELS = np.array([-1, -1, 1, 1, 1, -1, 1])
ROUND_1 = np.full(7, 1 / 7)
ROUND_2 = np.array([1, 1, 1, 1, 1, 6, 1]) / 12
ROUND_3 = np.array([1, 5, 5, 1, 1, 6, 1]) / 20


@question("best_stump")
def test_stump_by_hand(expect):
    """Finds the worked example's first stump, its opposite when the labels are swapped, and one in a narrow gap."""
    expect.using(same_predictions).best_stump(POINTS, LABELS, ROUND_1)
    expect.using(same_predictions).best_stump(POINTS, -LABELS, ROUND_1)
    expect.using(same_predictions).best_stump(column(0, 1, 1.001, 50), np.array([-1, -1, 1, 1]), np.full(4, 0.25))


@question("best_stump", hint="The error is the total weight of the wrong rows, not their number.")
def test_stump_follows_the_weights(expect):
    """Chooses other stumps for the same rows as their weights change."""
    expect.using(same_predictions).best_stump(POINTS, LABELS, ROUND_2)
    expect.using(same_predictions).best_stump(POINTS, LABELS, ROUND_3)


@question("best_stump", hint="Rows with the same value always get the same prediction.")
def test_stump_repeated_values(expect):
    """Cuts only between different values."""
    X, y = column(1, 1, 2, 2, 2, 3), np.array([-1, -1, -1, 1, 1, 1])
    expect.using(same_predictions).best_stump(X, y, np.array([0.2, 0.1, 0.1, 0.2, 0.1, 0.3]))


@question("stump_weight")
def test_weight_by_hand(expect):
    """Weights the worked example's three stumps, and one that is worse than a coin toss."""
    for error in (1 / 7, 1 / 6, 1 / 5, 3 / 4):
        expect.using(close(atol=1e-4)).stump_weight(error)


@question("stump_weight", hint="An error of 0.5 gives a weight of 0. An error of 0 needs a finite, positive one.")
def test_weight_extremes(expect, student):
    """Gives a coin toss no say, and a perfect stump a finite one."""
    expect.using(close(atol=1e-4)).stump_weight(0.5)
    assert 0 < student.stump_weight(0.0) < np.inf, "A perfect stump needs a finite, positive weight."


@question("update_weights")
def test_update_first_round(expect):
    """Moves half of the weight onto the one wrong row."""
    expect.update_weights(ROUND_1, float(np.log(6) / 2), LABELS, np.array([-1, -1, 1, 1, 1, 1, 1]))


@question("update_weights", hint="The new weights are built on the old ones.")
def test_update_second_round(expect):
    """Reweights the worked example a second time."""
    expect.update_weights(ROUND_2, float(np.log(5) / 2), LABELS, np.array([-1, 1, -1, 1, 1, -1, 1]))


@question("AdaBoost", points=2, hint="Print each round's stump, alpha and weights, and compare with the handout.")
def test_boost_by_hand(expect):
    """Scores the worked example after one, two and three rounds."""
    for rounds in (1, 2, 3):
        fitted(expect, POINTS, LABELS, rounds).using(SCORES).decision_function(POINTS)


@question("AdaBoost")
def test_boost_votes(expect, student):
    """Three stumps outvote each other's mistakes, a second fit starts afresh, and fit returns the model."""
    model = fitted(expect, POINTS, LABELS, 3)
    model.predict(POINTS)
    model.fit(POINTS, -LABELS)
    model.using(SCORES).decision_function(POINTS)
    model = student.AdaBoost(3)
    assert model.fit(POINTS, LABELS) == model, "fit should end with `return self`."


@question("AdaBoost", hint="Each of the n_rounds rounds adds a stump, and predict is the sign of their weighted vote.")
def test_boost_many_rounds(expect):
    """Scores and labels 24 rows after 6 rounds and after 40."""
    X, y = hard_table()
    for rounds in (6, 40):
        model = fitted(expect, X, y, rounds)
        model.using(SCORES).decision_function(X)
        model.predict(X)


@question("best_stump_time", needs="best_stump", hint="Does each threshold look at all the rows again?")
def test_stump_time(cost):
    """Trying every threshold takes O(d n log n) time."""
    cost.using(same_predictions).best_stump(distinct_values).grows_at_most("d n log n")


@question("AdaBoost_time", needs="AdaBoost", hint="Does each round run all the earlier stumps again?")
def test_fit_time(cost):
    """Four times the rounds take four times the work."""
    cost.calls_to("fit", boosting, rounds=(4, 16, 64)).grows_at_most("rounds n d")
