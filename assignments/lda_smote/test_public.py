"""Public tests for discriminant analysis and SMOTE. Most can be worked by hand."""

import numpy as np
from helpers import DIRECTIONS, MANY_ROWS, added, check_spread, couples, locate, synthetic, within_couples

from autograder.testing import column, question

# The handout's worked example for discriminant analysis.
POINTS = np.array([[0.0, 1], [2, 1], [2, 3], [4, 3], [4, 1], [6, 3]])
LABELS = np.array([0, 0, 0, 0, 1, 1])

# The same with a third class, under other labels and in another order.
THREE = np.array([[4.0, 1], [0, 1], [1, 7], [2, 1], [6, 3], [2, 3], [3, 7], [4, 3]])
NAMES = np.array([-1, 7, 3, 7, -1, 7, 3, 7])

# The handout's worked example for SMOTE, with each row's nearest other row, and its nearest two.
RARE = np.array([[0.0, 0], [2, 0], [3, 3], [8, 4]])
NEAREST_1 = [[1], [0], [1], [2]]
NEAREST_2 = [[1, 2], [0, 2], [1, 0], [2, 1]]


@question("scatter_matrices")
def test_scatter_by_hand(expect):
    """Gives the worked example's two matrices."""
    expect.scatter_matrices(POINTS, LABELS)


@question("scatter_matrices", hint="Labels are only names: they may be negative, and may skip numbers.")
def test_scatter_three_classes(expect):
    """Handles three classes, whose rows come in any order."""
    expect.scatter_matrices(THREE, NAMES)


@question("lda", hint="The answer has shape (1, 2), and holds (1, -1) scaled to length 1.")
def test_lda_by_hand(expect):
    """Finds the worked example's direction."""
    expect.using(DIRECTIONS).lda(POINTS, LABELS, 1)


@question("lda", hint="Each row is one direction, of length 1. They need not be at right angles.")
def test_lda_three_classes(expect):
    """Finds two directions for three classes, the better one first."""
    expect.using(DIRECTIONS).lda(THREE, NAMES, 2)
    expect.using(DIRECTIONS).lda(THREE, NAMES, 1)


@question("lda_predict", hint="The handout gives the boundary: class 1 begins where x0 - x1 = 1.731.")
def test_predict_by_hand(expect):
    """Labels rows on both sides of the worked example's boundary."""
    rows = np.array([[5, 4], [3, 1], [3.4, 2], [3.6, 2], [3.63, 2], [3.7, 2], [3.8, 2], [4.2, 2], [4.6, 2]])
    expect.lda_predict(rows, POINTS, LABELS)


@question("lda_predict", hint="Return the labels themselves, and not their places in a sorted list.")
def test_predict_three_classes(expect):
    """Chooses among three classes, under any labels."""
    expect.lda_predict(np.array([[2.0, 6], [1, 2], [5, 1], [7, 6], [0, 3.5]]), THREE, NAMES)


@question("class_weights")
def test_weights_by_hand(expect):
    """Weights two classes, and then three."""
    expect.class_weights(LABELS)
    expect.class_weights(NAMES)


@question("smote", hint="With k = 1 the segments join rows 0 and 1, 2 and 1, and 3 and 2. No row is its own neighbour.")
def test_smote_by_hand(student, rng):
    """Puts every new row between a row and its nearest other row."""
    locate(synthetic(student, RARE, 60, 1, rng), RARE, NEAREST_1)


@question("smote", hint="Every new row needs a row, one of its k neighbours and a fraction, each drawn uniformly.")
def test_smote_chances(student, rng):
    """With k = 2, uses the handout's five segments as often as it should, and fills them evenly."""
    check_spread(synthetic(student, RARE, 1500, 2, rng), RARE, NEAREST_2)


@question("smote", hint="Over many calls, the three segments should get a half, a quarter and a quarter of the rows.")
def test_smote_one_at_a_time(student, rng):
    """Starts from any row, even when only one new row is asked for."""
    check_spread(np.vstack([synthetic(student, RARE, 1, 1, rng) for _ in range(80)]), RARE, NEAREST_1)


@question("smote", hint="Draw every random number from rng, and do not make a generator of your own.")
def test_smote_uses_the_generator(student):
    """The same seed gives the same rows, and another seed gives others."""
    a, b, c = (synthetic(student, RARE, 20, 2, np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert np.array_equal(a, b), "Two generators with the same seed gave different rows."
    assert not np.array_equal(a, c), "Generators with different seeds gave the same rows."


@question("smote_memory", needs="smote", hint="Keep k indices for each row. A slice keeps its whole array alive.")
def test_smote_memory(cost):
    """The memory is linear in n, for n new rows."""
    cost.using(within_couples).smote(couples, n=MANY_ROWS).memory_grows_at_most("n d")


@question("balance", hint="Class 1 has the rows (4, 1) and (6, 3), and needs two more, on the segment between them.")
def test_balance_by_hand(student, rng):
    """Adds two rows to the worked example's smaller class."""
    locate(added(student, POINTS, LABELS, 1, rng)[1], POINTS[4:], [[1], [0]])


@question("balance", hint="Every class below the largest grows, each from its own rows. The given rows stay first.")
def test_balance_three_classes(student, rng):
    """Fills up two classes, whose rows come in any order."""
    for label, new in added(student, THREE, NAMES, 1, rng).items():
        locate(new, THREE[np.equal(NAMES, label)], [[1], [0]])


@question("balance", hint="The new rows are SMOTE's, with the k that you are given.")
def test_balance_passes_k_on(student, rng):
    """Grows the handout's four rare rows to 300, with k = 2."""
    common = column(*range(300)) / 30 * [1, 0.5] + [0, 1]
    new = added(student, np.vstack([RARE, common]), np.repeat([1, 0], [4, 300]), 2, rng)
    check_spread(new[1], RARE, NEAREST_2)
