"""Known mistakes in decision trees."""

import numpy as np
import solution

from autograder.testing import mistake


def _shares(y):
    return np.unique(y, return_counts=True)[1] / len(y)


def _gain(y, left):
    return solution.information_gain(y, [y[left], y[~left]])


def _splits(X, y, score=_gain):
    """Every (feature, threshold, score), each from a pass over the rows."""
    return [(j, t, score(y, X[:, j] <= t)) for j in range(X.shape[1]) for t in np.unique(X[:, j])[:-1]]


def _best(splits):
    return max((split for split in splits if split[2] > 1e-9), key=lambda split: split[2], default=None)


def _midway(X, split):
    """The same split, with its threshold in the middle of the gap. A hint needs the student's own threshold."""
    if split:
        feature, threshold, gain = split
        return feature, (threshold + X[X[:, feature] > threshold, feature].min(initial=np.inf)) / 2, gain


def _plain_gain(y, left):
    return solution.entropy(y) - (solution.entropy(y[left]) + solution.entropy(y[~left])) / 2


def _branches(node, X, y):
    """Each branch of a tree, with the labels that reach it and the rows that it sends left. Parents come first."""
    if isinstance(node, tuple):
        left = X[:, node.feature] <= node.threshold
        yield node, y, left
        yield from _branches(node.left, X[left], y[left])
        yield from _branches(node.right, X[~left], y[~left])


# entropy


@mistake(of="entropy", hint="Your answer is 0.693 times the right one, so it is in nats. Which base gives bits?")
def natural_log(y):
    return solution.entropy(y) * np.log(2)


@mistake(of="entropy", hint="The sign is wrong. The logarithm of a share is negative, and entropy never is.")
def no_minus(y):
    return -solution.entropy(y)


@mistake(of="entropy", hint="Only the labels 0 and 1 are counted. Find the classes from y itself.")
def two_classes_only(y):
    return -sum(p * np.log2(p) for p in (np.mean(y == 0), np.mean(y == 1)) if p > 0)


@mistake(of="entropy", hint="An empty array has entropy 0, by convention.")
def empty_is_one(y):
    return solution.entropy(y) if len(y) else 1.0


@mistake(of="entropy", hint="The answer is rounded. Return every digit, and round only when you print.")
def rounded(y):
    return round(solution.entropy(y), 3)


@mistake(of="entropy", hint="np.bincount takes neither negative labels nor strings. Labels are only names.")
def counts_with_bincount(y):
    counts = np.bincount(y)
    return solution._bits(counts[counts > 0])


@mistake(of="entropy", hint="A class with no rows gives 0 times log 0, which is nan. Such a class should add nothing.")
def log_of_zero(y):
    return np.nan if len(np.unique(y)) == 1 else solution.entropy(y)


@mistake(of="entropy", hint="You add a term for each row. The sum has one term for each class.")
def term_for_each_row(y):
    shares = _shares(y)
    return -np.sum(len(y) * shares**2 * np.log2(shares))


@mistake(of="entropy", hint="You use each class's count. The formula needs its share of the rows.")
def counts_for_shares(y):
    counts = np.unique(y, return_counts=True)[1]
    return -np.sum(counts * np.log2(counts))


@mistake(of="entropy", hint="You add up the logarithms alone. Each one is weighted by its class's share.")
def unweighted_logs(y):
    return -np.log2(_shares(y)).sum()


@mistake(of="entropy", hint="This is the Gini impurity. Entropy uses the logarithms of the shares.")
def gini_impurity(y):
    return np.sum(_shares(y) * (1 - _shares(y)))


# information_gain


@mistake(of="information_gain", hint="The children count equally here. A child with more rows should count for more.")
def plain_mean(parent, children):
    return solution.entropy(parent) - np.mean([solution.entropy(child) for child in children])


@mistake(of="information_gain", hint="Every child is weighted by the size of the first. Each needs its own weight.")
def first_childs_weight(parent, children):
    return solution.entropy(parent) - len(children[0]) / len(parent) * sum(map(solution.entropy, children))


@mistake(of="information_gain", hint="This is the entropy that remains. The gain is how much has gone.")
def remaining_entropy(parent, children):
    return solution.entropy(parent) - solution.information_gain(parent, children)


@mistake(of="information_gain", hint="Only the first two children are counted. There may be more.")
def two_children_only(parent, children):
    return solution.entropy(parent) - sum(len(child) * solution.entropy(child) for child in children[:2]) / len(parent)


@mistake(of="information_gain", hint="One empty child does not make a split useless: the others may still differ.")
def gives_up_on_empty_child(parent, children):
    return solution.information_gain(parent, children) if all(map(len, children)) else 0.0


@mistake(
    of="information_gain", hint="You subtract each child's whole entropy. Weight it by the child's share of the rows."
)
def unweighted_sum(parent, children):
    return solution.entropy(parent) - sum(map(solution.entropy, children))


@mistake(
    of="information_gain", hint="Each child is weighted by its number of rows. The weights are shares, which sum to 1."
)
def sizes_for_shares(parent, children):
    return solution.entropy(parent) - sum(len(child) * solution.entropy(child) for child in children)


@mistake(of="information_gain", hint="Only the last child is subtracted. Add up the terms of all the children.")
def last_child_only(parent, children):
    return solution.entropy(parent) - len(children[-1]) / len(parent) * solution.entropy(children[-1])


@mistake(of="information_gain", hint="The children's entropy is added to the parent's. The gain is a difference.")
def adds_the_children(parent, children):
    return 2 * solution.entropy(parent) - solution.information_gain(parent, children)


@mistake(of="information_gain", hint="Your code expects exactly two children. There may be more.")
def unpacks_two_children(parent, children):
    left, right = children
    return solution.information_gain(parent, [left, right])


@mistake(
    of="information_gain", hint="The second child is weighted by the size of the first. Each needs its own weight."
)
def left_weight_twice(parent, children):
    return first_childs_weight(parent, children[:2])


# best_split


@mistake(of="best_split", hint="Only the first column is searched. Check where your loop over features returns.")
def first_feature_only(X, y):
    return solution.best_split(X[:, :1], y)


@mistake(of="best_split", hint="The threshold is one value too high. A row equal to the threshold goes left.")
def strictly_less(X, y):
    if split := solution.best_split(X, y):
        feature, threshold, gain = split
        return feature, X[X[:, feature] > threshold, feature].min(), gain


@mistake(of="best_split", hint="You score a cut between two equal values, but no threshold can part them.")
def cuts_equal_values(X, y):
    ranks = X.argsort(axis=0, kind="stable").argsort(axis=0)
    if split := solution.best_split(ranks, y):
        feature, rank, gain = split
        return feature, np.sort(X[:, feature])[int(rank)], gain


@mistake(of="best_split", hint="This split gains nothing. What should the function return then?")
def accepts_zero_gain(X, y):
    return max(_splits(X, y), key=lambda split: split[2], default=None)


@mistake(of="best_split", hint="This is the fall in Gini impurity. The assignment measures impurity by entropy.")
def gini(X, y):
    def impurity(y):
        return len(y) * (1 - np.sum(_shares(y) ** 2))

    return _best(_splits(X, y, lambda y, left: (impurity(y) - impurity(y[left]) - impurity(y[~left])) / len(y)))


@mistake(of="best_split", hint="Evenly spaced thresholds can miss the best gap. Take the candidates from the data.")
def threshold_grid(X, y):
    grids = [np.linspace(values.min(), values.max(), 100) for values in X.T]
    return _best((j, t, _gain(y, X[:, j] <= t)) for j, grid in enumerate(grids) for t in grid)


@mistake(of="best_split", hint="When no split helps, return None itself, not a tuple that holds None.")
def tuple_for_none(X, y):
    return solution.best_split(X, y) or (None, None, 0)


@mistake(of="best_split", hint="Your split has a gain of 0. What should the function return then?")
def zero_gain_midway(X, y):
    return _midway(X, max(_splits(X, y), key=lambda split: split[2], default=None))


@mistake(of="best_split", hint="Both sides count equally in your gain. Weight each by its share of the rows.")
def sides_count_equally(X, y):
    return _best(_splits(X, y, _plain_gain))


@mistake(of="best_split", hint="Your gain takes the plain mean of the two sides. Weight each by its share of the rows.")
def sides_count_equally_midway(X, y):
    return _midway(X, _best(_splits(X, y, _plain_gain)))


@mistake(of="best_split", hint="This is the best split of the last column. Keep the best one over all the columns.")
def last_feature_only(X, y):
    if split := solution.best_split(X[:, -1:], y):
        return X.shape[1] - 1, *split[1:]


@mistake(of="best_split", hint="Only the last column's best split survives. Keep the best one over all the columns.")
def last_feature_only_midway(X, y):
    return _midway(X, last_feature_only(X, y))


@mistake(of="best_split", hint="You try only the mean of each column. Every gap between its values is a candidate.")
def splits_at_the_mean(X, y):
    return _best((j, t, _gain(y, X[:, j] <= t)) for j, t in enumerate(X.mean(axis=0)))


# best_split_time


@mistake(of="best_split_time", hint="Each threshold partitions all the rows again.")
def partitions_for_each_threshold(X, y):
    return _best(_splits(X, y))


@mistake(of="best_split_time", hint="The rows are sorted, but both sides are counted afresh at each cut.")
def sorts_then_recounts(X, y):
    splits = []
    for feature, values in enumerate(X.T):
        order = values.argsort()
        values, labels = values[order], y[order]
        for cut in np.flatnonzero(values[:-1] < values[1:]) + 1:
            splits.append((feature, values[cut - 1], solution.information_gain(y, [labels[:cut], labels[cut:]])))
    return _best(splits)


@mistake(of="best_split_time", hint="A table of thresholds against rows has n² entries, even without a loop.")
def threshold_table(X, y):
    is_class = (y[:, None] == np.unique(y)).astype(float)
    splits = []
    for feature, values in enumerate(X.T):
        thresholds = np.unique(values)[:-1]
        left = (values <= thresholds[:, None]) @ is_class
        remaining = sum(side.sum(axis=1) * solution._bits(side) for side in (left, is_class.sum(axis=0) - left))
        splits += [(feature, t, solution.entropy(y) - r / len(y)) for t, r in zip(thresholds, remaining, strict=True)]
    return _best(splits)


@mistake(of="best_split_time", hint="Every column is sorted again for each feature.")
def sorts_every_column_for_each_feature(X, y):
    splits = []
    for feature in range(X.shape[1]):
        order = np.argsort(X, axis=0)[:, feature]
        if split := solution.best_split(X[order, feature, None], y[order]):
            splits.append((feature, *split[1:]))
    return max(splits, key=lambda split: split[2], default=None)


# DecisionTree


@mistake(of="DecisionTree", hint="Your tree is one level too deep. The root is at depth 0, and max_depth=1 is a stump.")
class OneLevelTooDeep(solution.DecisionTree):
    def __init__(self, max_depth=None, min_samples_split=2):
        super().__init__(max_depth and max_depth + 1, min_samples_split)


@mistake(of="DecisionTree", hint="Your tree stops one level early. With max_depth=1 it should ask one question.")
class OneLevelTooShallow(solution.DecisionTree):
    def __init__(self, max_depth=None, min_samples_split=2):
        super().__init__(max_depth and max_depth - 1, min_samples_split)


@mistake(of="DecisionTree", hint="A node with exactly min_samples_split rows became a leaf. Only smaller ones must.")
class StopsAtMinSamples(solution.DecisionTree):
    def __init__(self, max_depth=None, min_samples_split=2):
        super().__init__(max_depth, min_samples_split + 1)


@mistake(of="DecisionTree", hint="Small nodes are still split. Where does your code use min_samples_split?")
class IgnoresMinSamples(solution.DecisionTree):
    def __init__(self, max_depth=None, min_samples_split=2):
        super().__init__(max_depth)


@mistake(of="DecisionTree", hint="These are positions in the list of classes. Labels need not be 0, 1, 2, ...")
class PredictsClassPosition(solution.DecisionTree):
    def fit(self, X, y):
        return super().fit(X, np.unique(y, return_inverse=True)[1])


@mistake(of="DecisionTree", hint="Every split counts alike in your importances. One that few rows reach matters less.")
class UnweightedImportances(solution.DecisionTree):
    def _grow(self, X, y, depth):
        node = super()._grow(X, y, depth)
        if isinstance(node, tuple):
            self._credit[node.feature] -= (len(y) - 1) * _gain(y, X[:, node.feature] <= node.threshold)
        return node


@mistake(of="DecisionTree", hint="A second fit adds to the importances of the first. Reset them in fit.")
class KeepsOldImportances(solution.DecisionTree):
    def fit(self, X, y):
        earlier = getattr(self, "_credit", 0)
        super().fit(X, y)
        self._credit += earlier
        return self


@mistake(
    of="DecisionTree",
    hint="Your tree never asks about a feature twice on one path. A number can be split again, elsewhere.",
)
class EachFeatureOnce(solution.DecisionTree):
    def _grow(self, X, y, depth):
        if depth:  # a constant column cannot be split
            X = np.where(np.arange(X.shape[1]) == self._asked[depth - 1], 0, X)
        if split := solution.best_split(X, y):
            self._asked = {**getattr(self, "_asked", {}), depth: split[0]}
        return super()._grow(X, y, depth)


@mistake(of="DecisionTree", hint="np.bincount cannot count negative labels, and labels may be any integers.")
class VotesWithBincount(solution.DecisionTree):
    def fit(self, X, y):
        np.bincount(y)
        return super().fit(X, y)


@mistake(of="DecisionTree", hint="A mixed leaf gives the label of its first row. It should give the most common one.")
class LeafTakesFirstLabel(solution.DecisionTree):
    def _grow(self, X, y, depth):
        node = super()._grow(X, y, depth)
        return node if isinstance(node, tuple) else y[0]


@mistake(
    of="DecisionTree",
    hint="A row that equals a threshold goes left in fit, but right in predict. It should always go left.",
)
class EqualGoesRight(solution.DecisionTree):
    def predict(self, X):
        return super().predict(np.nextafter(X, np.inf))


@mistake(of="DecisionTree", hint="These are the features' totals of rows times gain. Scale them to sum to 1.")
class RawImportances(solution.DecisionTree):
    def feature_importances(self):
        return self._credit


@mistake(of="DecisionTree", hint="These importances are in the right proportions, but they do not sum to 1.")
class ImportancesInBits(solution.DecisionTree):
    def fit(self, X, y):
        self._rows = len(y)
        return super().fit(X, y)

    def feature_importances(self):
        return self._credit / self._rows


@mistake(
    of="DecisionTree", hint="Your importances count each feature's splits. Credit a split with its gain times its rows."
)
class CountsSplits(solution.DecisionTree):
    def fit(self, X, y):
        super().fit(X, y)
        features = [node.feature for node, _, _ in _branches(self._root, X, y)]
        self._credit = np.array([features.count(feature) for feature in range(X.shape[1])])
        return self


@mistake(of="DecisionTree", hint="A feature that is split twice keeps the credit of only one split. Add them up.")
class OverwritesCredit(solution.DecisionTree):
    def fit(self, X, y):
        super().fit(X, y)
        for node, labels, left in _branches(self._root, X, y):
            self._credit[node.feature] = len(labels) * _gain(labels, left)
        return self
