"""Public tests for regression trees, pruning and bagging. Most can be worked by hand."""

import numpy as np
from helpers import (
    RISK,
    check_share_left_out,
    full_tree,
    keep_the_sample,
    node,
    noisy_step,
    numbered_rows,
    read_bags,
    read_bootstrap,
    same_groups,
    same_growth,
    same_tree,
)

from autograder.testing import assert_distribution, column, question

# The handout's worked example.
POINTS = np.array([[1.0, 5], [2, 2], [3, 6], [4, 1], [5, 4], [6, 3]])
TARGETS = np.array([1.0, 4, 1, 8, 8, 14])
TREE = node(6, 0, 3.5, node(2, 1, 3.5, node(4), node(1)), node(10, 0, 5.5, node(8), node(14)))
X_VAL = np.array([[6.0, 5], [2, 1], [4, 2], [3, 6]])
Y_VAL = np.array([13.0, 2, 7, 3])


@question("best_regression_split")
def test_split_by_hand(expect):
    """Splits the worked example, then its first three rows, then its last three."""
    for rows in (slice(6), slice(3), slice(3, 6)):
        expect.using(same_groups).best_regression_split(POINTS[rows], TARGETS[rows])


@question("best_regression_split")
def test_split_sizes_count(expect):
    """Weighs the sizes of the two sides, as well as the gap between their means."""
    expect.using(same_groups).best_regression_split(column(1, 2, 3, 4, 5, 6), np.array([0.0, 0, 0, 6, 6, 12]))


@question("best_regression_split", hint="Rows with the same value always go to the same side.")
def test_split_repeated_values(expect):
    """Cuts only between different values."""
    expect.using(same_groups).best_regression_split(column(1, 2, 2, 3, 3), np.array([0.0, 0, 6, 6, 8]))


@question("best_regression_split", hint="The answer is None unless some drop is above 1e-9.")
def test_split_none(expect):
    """Gives None for equal means, equal targets, equal rows and a single row."""
    check = expect.using(same_groups)
    check.best_regression_split(column(1, 1, 2, 2), np.array([0.0, 4, 1, 3]))
    check.best_regression_split(column(1, 2, 3, 4, 5, 6, 7), np.full(7, 0.7))
    check.best_regression_split(column(5, 5, 5), np.array([1.0, 2, 6]))
    check.best_regression_split(column(5), np.array([3.0]))


@question("best_regression_split_time", needs="best_regression_split", hint="Does each threshold look at every row?")
def test_split_time(cost):
    """Trying every threshold takes O(d n log n) time."""
    cost.using(same_groups).best_regression_split(noisy_step).grows_at_most("d n log n")


@question("grow_tree", points=2)
def test_grow_by_hand(expect):
    """Grows the worked example to depths 1, 2 and 0."""
    for max_depth in (1, 2, 0):
        expect.using(same_growth).grow_tree(POINTS, TARGETS, max_depth)


@question("grow_tree", hint="A node with no split is a leaf, however much depth is left.")
def test_grow_stops_by_itself(expect):
    """Splits down to single rows, but leaves equal targets and equal rows together."""
    expect.using(same_growth).grow_tree(POINTS, TARGETS, 5)
    expect.using(same_growth).grow_tree(column(1, 1, 2, 3), np.array([0.0, 1, 7, 9]), 5)


@question("grow_tree", hint="min_samples_split holds at every depth, and that many rows may split.")
def test_grow_min_samples(expect):
    """Splits the worked example's nodes of three rows if min_samples_split is 3, but not if it is 4."""
    for min_samples_split in (3, 4):
        expect.using(same_growth).grow_tree(POINTS, TARGETS, 2, min_samples_split)


@question("predict_tree")
def test_predict_by_hand(expect):
    """Sends the worked example's validation rows down its tree."""
    expect.predict_tree(TREE, X_VAL)


@question("predict_tree")
def test_predict_edges(expect):
    """Handles a row on a threshold, and a tree that is one leaf."""
    expect.predict_tree(node(2, 0, 3.0, node(1), node(5)), column(2, 3, 4))
    expect.predict_tree(node(2.5), column(1, 2))


@question("prune", points=2)
def test_prune_by_hand(expect):
    """Prunes the worked example."""
    expect.using(same_tree).prune(TREE, X_VAL, Y_VAL)


@question("prune", hint="With no rows, both errors are 0, so a leaf does not raise the error.")
def test_prune_unreached(expect):
    """Prunes a node that no validation row reaches."""
    expect.using(same_tree).prune(TREE, np.array([[2.0, 1], [3, 6]]), np.array([4.0, 1]))


@question("prune", hint="Compare each node with its subtree as it is once the children have been pruned.")
def test_prune_children_first(expect):
    """Keeps a root that is worth keeping only once its child is pruned, and cuts one whose child was kept."""
    tree = node(5, 0, 2.5, node(2, 0, 1.5, node(-4), node(8)), node(8))
    expect.using(same_tree).prune(tree, column(1, 2, 3), np.array([2.0, 2, 8]))
    expect.using(same_tree).prune(tree, column(2, 3, 4), np.array([6.0, 4, 4]))


@question("prune")
def test_prune_every_row_counts(expect):
    """Adds up squared errors over uneven sides, and sends a row on a threshold left."""
    stump = node(2, 0, 3.0, node(0), node(3))
    expect.using(same_tree).prune(stump, column(1, 4, 5, 6, 7), np.array([-1.0, 2, 2, 2, 2]))
    expect.using(same_tree).prune(stump, column(1, 4, 5, 6), np.array([1.5, 3, 3, 3]))
    expect.using(same_tree).prune(stump, column(3, 4), np.array([0.0, 3]))


@question("prune_time", needs="prune", hint="Does each node look at all the validation rows, or only at its own?")
def test_prune_time(cost):
    """A full tree with n / 2 leaves is pruned without a pass over all n rows for each node."""
    cost.using(same_tree).prune(full_tree, n=(64, 256, 1024), depth=(5, 7, 9)).grows_at_most("n depth^2")


@question("bootstrap")
def test_bootstrap_parts(student, rng):
    """Gives n indices, and in order those that are not among them."""
    for n in (6, 10, 10, 12, 12, 40, 40, 100, 1):
        read_bootstrap(student.bootstrap(n, rng), n)


@question("bootstrap", hint="Each of the n draws picks any of the n indices with equal chance, whatever came before.")
def test_bootstrap_chances(student, rng):
    """Draws every index equally often, and leaves about a third out each time."""
    samples = [read_bootstrap(student.bootstrap(8, rng), 8) for _ in range(60)]
    check_share_left_out(samples, 8)
    assert_distribution(np.concatenate(samples), [1] * 8, RISK)


@question("bootstrap", hint="Draw from the rng that you are given, not from np.random or a generator of your own.")
def test_bootstrap_generator(student):
    """The same seed gives the same sample, and another seed another."""
    a, b, c = (read_bootstrap(student.bootstrap(30, np.random.default_rng(seed)), 30).tolist() for seed in (1, 1, 2))
    assert a == b, "Two generators with the same seed gave different samples."
    assert a != c, "Two generators with different seeds gave the same sample."


@question("bagging")
def test_bagging_rows(student, rng):
    """Fits three models, each to five whole rows with their own targets."""
    X, y = numbered_rows(5)
    read_bags(student.bagging(keep_the_sample, X, y, 3, rng), X, y, 3)


@question("bagging", hint="Each model needs a new sample, drawn with replacement from the original rows.")
def test_bagging_fresh_samples(student, rng):
    """Gives each model another sample, which leaves out about a third of the rows."""
    X, y = numbered_rows(40, d=1)
    samples = read_bags(student.bagging(keep_the_sample, X, y, 15, rng), X, y, 15)
    check_share_left_out(samples, 40)
    assert len({tuple(sorted(sample)) for sample in samples}) == 15, "Two models were given the same sample."


@question("majority_vote")
def test_vote_by_hand(expect):
    """Counts the handout's five models on three points."""
    expect.majority_vote(np.array([[0, 2, 1], [0, 2, 1], [1, 0, 0], [2, 2, 1], [0, 0, 2]]))


@question("majority_vote", hint="Labels are names: any integers, whose size and order mean nothing.")
def test_vote_any_labels(expect):
    """Finds a winner with fewer than half of the votes, and copes with negative labels."""
    expect.majority_vote(np.array([[30, 10], [70, 10], [10, 30], [70, 40], [40, 70]]))
    expect.majority_vote(np.array([[-1, 1], [1, 1], [-1, -1]]))


PREDICTIONS = np.array([[2.0, 5, 6, 9], [4, 3, 5, 8], [3, 7, 9, 7]])
LEFT_OUT = np.array([[True, False, False, False], [True, True, False, False], [False, True, True, False]])
TRUTH = np.array([1.0, 4, 6, 8])


@question("oob_mse")
def test_oob_by_hand(expect):
    """Scores the first three rows of the handout's example."""
    expect.oob_mse(PREDICTIONS[:, :3], LEFT_OUT[:, :3], TRUTH[:3])


@question("oob_mse", hint="A row that no model left out counts neither in the sum nor in the number of rows.")
def test_oob_skips(expect):
    """Skips the fourth row, which every model was fitted to."""
    expect.oob_mse(PREDICTIONS, LEFT_OUT, TRUTH)
