"""Public tests for k-means. Most can be worked by hand."""

import numpy as np
from helpers import (
    MANY_ROWS,
    RISK,
    SCORE,
    as_indices,
    draws,
    islands,
    labelled_rows,
    one_from_each_island,
    rows_and_centres,
)

from autograder.testing import assert_distribution, column, question

# The handout's worked example, with the centres at the start and after each round.
POINTS = np.array([[0.0, 0], [0, 2], [3, 4], [9, 5], [12, 9]])
CENTRES = np.array([[[0.0, 0], [0, 2]], [[0, 0], [6, 5]], [[0, 1], [8, 6]], [[1, 2], [10.5, 7]]])


@question("assign")
def test_assign_by_hand(expect):
    """Assigns the worked example's rows in each round."""
    for centres in CENTRES:
        expect.assign(POINTS, centres)


@question("assign", hint="From (0, 0), the centre (3, 3) is 4.24 away and the centre (5, 0) is 5 away.")
def test_assign_straight_lines(expect):
    """Measures along straight lines, to three centres."""
    expect.assign(np.array([[0.0, 0], [6, 1], [-4, 4], [2, 4]]), np.array([[5.0, 0], [-5, 5], [3, 3]]))


@question("assign_memory", needs="assign", hint="Take one centre or one row at a time, or expand the square.")
def test_assign_memory(cost):
    """The memory does not grow as n x k x d."""
    measured = cost.assign(rows_and_centres, n=(64, 256, 1024), k=(3, 12, 48), d=(2, 8, 32))
    measured.memory_grows_at_most("n k + n d + k d")


@question("update_centres")
def test_update_by_hand(expect):
    """Moves the worked example's centres in rounds 1 and 3."""
    expect.update_centres(POINTS, np.array([0, 1, 1, 1, 1]), CENTRES[0])
    expect.update_centres(POINTS, np.array([0, 0, 0, 1, 1]), CENTRES[2])


@question("update_centres", hint="No row has the label 1, so centre 1 stays at 5.")
def test_update_empty_cluster(expect):
    """Leaves the centre of an empty cluster where it is."""
    expect.update_centres(column(9, 1, 12, 2), np.array([2, 0, 2, 0]), column(0, 5, 8))


@question("update_centres", hint="The labels say which rows belong together, whichever centre is nearer.")
def test_update_follows_labels(expect):
    """Groups the rows by the labels that it is given."""
    expect.update_centres(column(1, 2, 9, 12), np.array([0, 1, 0, 1]), column(0, 10))


@question("inertia")
def test_inertia_by_hand(expect):
    """Gives the worked example's 296, 75, 47 and 26.5."""
    for centres in CENTRES:
        expect.inertia(POINTS, centres)


@question("lloyd", points=2, hint="Print the centres and labels of each round, and compare with the handout.")
def test_lloyd_by_hand(expect):
    """Stops the worked example after one, two and three rounds."""
    for max_iter in (1, 2, 3):
        expect.lloyd(POINTS, CENTRES[0], max_iter)


@question("lloyd")
def test_lloyd_settles(expect):
    """Runs the worked example until nothing changes."""
    expect.lloyd(POINTS, CENTRES[0])


@question("lloyd", hint="In round 1 every row goes to centre 0, which moves to 5. Centre 1 waits, then wins a row.")
def test_lloyd_empty_cluster(expect):
    """Carries on while a cluster is empty."""
    expect.lloyd(column(1, 2, 12), column(1, -1))


@question("kmeans_pp", hint="The handout's table gives the chance of each pair. Count yours over a few hundred calls.")
def test_seeding_by_hand(student, rng):
    """Draws two of the rows 0, 1 and 3 with the handout's chances."""
    chances = {(0, 1): 1 / 10, (0, 2): 9 / 10, (1, 0): 1 / 5, (1, 2): 4 / 5, (2, 0): 9 / 13, (2, 1): 4 / 13}
    pairs = draws(student, rng, column(0, 1, 3), 2, times=80)
    assert_distribution(pairs, chances, RISK)
    assert {(0, 1), (1, 0), (2, 1)} & set(map(tuple, pairs.tolist())), "The farthest row always came second."


@question("kmeans_pp", hint="The row at 60 should come second in 64% of calls. The weights are squared distances.")
def test_seeding_far_row(student, rng):
    """Weighs a row at 60 against twenty rows at 0 to 19, by their squared distances."""
    second = draws(student, rng, column(*range(20), 60), 2, times=120)[:, 1]
    assert_distribution(np.where(second == 20, "far", "near"), {"far": 0.6359, "near": 0.3641}, RISK)


@question("kmeans_pp", hint="A row's weight is its squared distance from the nearest of all the rows drawn so far.")
def test_seeding_three_pairs(student, rng):
    """Takes one row from each of three pairs that lie far apart."""
    pairs = draws(student, rng, column(0, 1, 1e6, 1e6 + 1, 3e6, 3e6 + 1), 3, times=12) // 2
    assert (np.sort(pairs) == [0, 1, 2]).all(), "Both rows of one pair were drawn, and neither of another."


@question("kmeans_pp", hint="Draw every random number from rng, and do not make a generator of your own.")
def test_seeding_uses_the_generator(student):
    """The same seed gives the same rows, and another seed gives others."""
    X = column(*range(40))
    a, b, c = (as_indices(student.kmeans_pp(X, 15, np.random.default_rng(seed)), 40, 15) for seed in (1, 1, 2))
    assert np.array_equal(a, b), "Two generators with the same seed gave different rows."
    assert not np.array_equal(a, c), "Generators with different seeds gave the same rows."


@question("kmeans_pp_time", needs="kmeans_pp", hint="Does each draw go through all the earlier centres again?")
def test_seeding_time(cost):
    """Four times the centres take four times the work."""
    cost.using(one_from_each_island).kmeans_pp(islands, n=128, k=(4, 16, 64)).grows_at_most("n k d")


@question("silhouette", points=2, hint="Print a and b for each row, and compare with the handout's table.")
def test_silhouette_by_hand(expect):
    """Scores the handout's five rows, without the lone one and with it."""
    expect.using(SCORE).silhouette(column(0, 2, 6, 10), np.array([0, 0, 1, 1]))
    expect.using(SCORE).silhouette(column(0, 2, 6, 10, 17), np.array([0, 0, 1, 1, 2]))


@question("silhouette", hint="Labels are only names: they may be negative, and may skip numbers.")
def test_silhouette_any_labels(expect):
    """Scores a good and a poor clustering of points in the plane, under any labels."""
    expect.using(SCORE).silhouette(POINTS, np.array([7, 7, 7, -1, -1]))
    expect.using(SCORE).silhouette(POINTS, np.array([7, -1, 7, -1, 7]))


@question("silhouette_memory", needs="silhouette", hint="A row's score needs only that row's distances.")
def test_silhouette_memory(cost):
    """The memory is linear in n."""
    cost.using(SCORE).silhouette(labelled_rows, n=MANY_ROWS).memory_grows_at_most("n d")
