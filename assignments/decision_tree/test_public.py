"""Public tests for decision trees. Most can be worked by hand."""

import numpy as np
from helpers import distinct_values, same_groups

from autograder.testing import column, question

# The handout's worked example.
POINTS = np.array([[1.0, 1], [2, 4], [3, 7], [4, 3], [5, 5], [6, 8], [7, 6], [8, 2]])
LABELS = np.array([0, 0, 0, 1, 1, 0, 1, 1])

# Label -1 fills a band of feature 0, but for one row that only feature 1 sets apart.
BAND = np.array([[1.0, 0], [2, 0], [3, 0], [4, 0], [4, 1], [5, 0], [6, 0], [7, 0]])
BAND_LABELS = np.array([5, 5, 5, -1, 5, -1, 5, 5])

CORNERS = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
AND, OR, XOR = np.array([0, 0, 0, 1]), np.array([0, 1, 1, 1]), np.array([0, 1, 1, 0])


@question("entropy")
def test_entropy_by_hand(expect):
    """Gives 1 bit for an even split, and less for an uneven one."""
    expect.entropy(np.array([0, 1, 1, 0]))
    expect.entropy(np.array([0, 1, 1, 1, 1]))


@question("entropy", hint="Labels are names: strings, or any integers. There may be more than two classes.")
def test_entropy_any_labels(expect):
    """Counts three classes, whatever they are called."""
    expect.entropy(np.array([0, 1, 2, 2, 2]))
    expect.entropy(np.array([7, -1, 7, 30]))
    expect.entropy(np.array(["oak", "elm", "oak", "ash", "elm", "oak"]))


@question("entropy", hint="With one class, or no labels at all, nothing is uncertain.")
def test_entropy_without_doubt(expect):
    """Falls to 0 as the labels become pure, and is 0 for no labels."""
    expect.entropy(np.array([1, 1, 0]))
    expect.entropy(np.array([1, 1, 1]))
    expect.entropy(np.array([], dtype=int))


@question("information_gain")
def test_gain_by_hand(expect):
    """Weights each child by its share of the rows."""
    expect.information_gain(LABELS, [LABELS[:3], LABELS[3:]])
    expect.information_gain(LABELS, [LABELS[:6], LABELS[6:]])


@question("information_gain", hint="There may be more than two children, and one may be empty.")
def test_gain_many_children(expect):
    """Handles three children, and an empty one."""
    expect.information_gain(LABELS, [LABELS[:2], LABELS[2:4], LABELS[4:]])
    expect.information_gain(LABELS, [LABELS[:4], LABELS[:0], LABELS[4:]])


@question("best_split")
def test_split_by_hand(expect):
    """Finds the best split of the worked example, whichever column holds it, and one in a narrow gap."""
    expect.using(same_groups).best_split(POINTS, LABELS)
    expect.using(same_groups).best_split(POINTS[:, ::-1].copy(), LABELS)
    expect.using(same_groups).best_split(column(0, 1, 1.001, 50), np.array([0, 0, 1, 1]))


@question("best_split", hint="Rows with the same value always go to the same side.")
def test_split_repeated_values(expect):
    """Cuts only between different values."""
    expect.using(same_groups).best_split(column(1, 1, 2, 2, 2, 2, 3), np.array([0, 0, 0, 1, 1, 1, 1]))


@question("best_split", hint="A split that leaves both sides as mixed as the parent gains nothing.")
def test_split_or_none(expect):
    """Splits when that helps, and returns None on XOR, on pure labels and on equal rows."""
    check = expect.using(same_groups)
    check.best_split(CORNERS, np.array([0, 1, 0, 1]))
    check.best_split(CORNERS, XOR)
    check.best_split(CORNERS, np.array([1, 1, 1, 1]))
    check.best_split(column(5, 5, 5, 5), XOR)


@question("best_split", hint="The root of the Iris tree sets one species apart, and gains 0.9183 bits.")
def test_split_iris(expect, data):
    """Finds the root of the Iris tree."""
    table = data.array("iris")
    expect.using(same_groups).best_split(table[:, :-1], table[:, -1].astype(int))


@question("DecisionTree", points=0.5)
def test_tree_returns_itself(student):
    """fit returns the tree, so that calls can be chained."""
    tree = student.DecisionTree()
    assert tree.fit(POINTS, LABELS) == tree, "fit should end with `return self`."
    assert np.array_equal(tree.predict(POINTS), LABELS), "A tree without limits should fit these eight rows."


@question("DecisionTree")
def test_tree_logic(expect, student):
    """Learns AND and OR, and stops at the root on XOR."""
    for labels in (AND, OR):
        tree = expect.DecisionTree()
        tree.fit(CORNERS, labels)
        tree.predict(CORNERS)
    tree = student.DecisionTree()
    tree.fit(CORNERS, XOR)
    assert len(set(tree.predict(CORNERS))) == 1, "No split of XOR gains anything, so the root should be a leaf."


@question("DecisionTree", points=0.5, hint="A feature may be split again further down, and labels are any integers.")
def test_tree_band(expect):
    """Splits one feature twice, to cut out a band of label -1."""
    tree = expect.DecisionTree()
    tree.fit(BAND, BAND_LABELS)
    tree.predict(BAND)


@question("DecisionTree", hint="A tree of depth 1 asks one question, and a leaf gives the majority label of its rows.")
def test_tree_depth(expect):
    """Grows the worked example to depths 1 and 2, and a stump with a mixed leaf."""
    for max_depth in (1, 2):
        tree = expect.DecisionTree(max_depth=max_depth)
        tree.fit(POINTS, LABELS)
        tree.predict(POINTS)
        tree.predict(np.array([[0.0, 9], [9, 9], [9, 0]]))
    tree = expect.DecisionTree(max_depth=1)
    tree.fit(column(1, 2, 3, 4, 5, 6, 7, 8), np.array([0, 1, 1, 1, 0, 0, 0, 0]))
    tree.predict(column(1, 3, 7))


@question("DecisionTree", hint="A node with exactly min_samples_split rows may still split.")
def test_tree_small_nodes(expect):
    """Splits the worked example's node of five rows only if min_samples_split allows it."""
    for min_samples_split in (5, 6):
        tree = expect.DecisionTree(min_samples_split=min_samples_split)
        tree.fit(POINTS, LABELS)
        tree.predict(POINTS)


@question(
    "DecisionTree", hint="Add up rows times gain over each feature's splits in the latest fit, and scale to sum to 1."
)
def test_tree_importances(expect):
    """Shares the credit between the worked example's two features, and afresh after a second fit."""
    tree = expect.DecisionTree()
    tree.fit(POINTS, LABELS)
    tree.feature_importances()
    tree.fit(BAND, (BAND_LABELS > 0).astype(int))
    tree.feature_importances()


@question("best_split_time", needs="best_split", hint="Does each threshold look at all the rows again?")
def test_split_time(cost):
    """Trying every threshold takes O(d n log n) time."""
    cost.using(same_groups).best_split(distinct_values).grows_at_most("d n log n")
