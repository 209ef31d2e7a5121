"""Known mistakes in regression trees, pruning and bagging."""

import numpy as np
import solution

from autograder.testing import mistake


def _sse(y):
    return np.sum((y - y.mean()) ** 2)


def _drop(left, right):
    return _sse(np.append(left, right)) - _sse(left) - _sse(right)


def _search(X, y, score=_drop):
    """The (feature, threshold, score) with the highest score, each from a pass over the rows."""
    splits = []
    for feature, values in enumerate(X.T):
        distinct = np.unique(values)
        for threshold in (distinct[:-1] + distinct[1:]) / 2:
            splits.append((feature, threshold, score(y[values <= threshold], y[values > threshold])))
    return _best(splits)


def _best(splits):
    return max((split for split in splits if split[2] > 1e-9), key=lambda split: split[2], default=None)


# best_regression_split


@mistake(of="best_regression_split", hint="The split is right, but its drop is divided by n. Use sums, not means.")
def drop_in_the_mean(X, y):
    split = solution.best_regression_split(X, y)
    return split and (*split[:2], split[2] / len(y))


@mistake(of="best_regression_split", hint="You return the error that is left after the split, not the fall in it.")
def error_left(X, y):
    split = solution.best_regression_split(X, y)
    return split and (*split[:2], _sse(y) - split[2])


@mistake(of="best_regression_split", hint="Your score adds the sides' variances. Each must count once for every row.")
def unweighted_variances(X, y):
    return _search(X, y, lambda left, right: y.var() - left.var() - right.var())


@mistake(of="best_regression_split", hint="The threshold is one value too high. A row equal to it goes left.")
def upper_value(X, y):
    if split := solution.best_regression_split(X, y):
        feature, threshold, drop = split
        return feature, X[X[:, feature] > threshold, feature].min(), drop


@mistake(of="best_regression_split", hint="You score a cut between two equal values, but no threshold can part them.")
def cuts_equal_values(X, y):
    if split := solution.best_regression_split(X.argsort(axis=0, kind="stable").argsort(axis=0), y):
        feature, rank, drop = split
        return feature, np.sort(X[:, feature])[int(rank) : int(rank) + 2].mean(), drop


@mistake(of="best_regression_split", hint="You return a split whose drop is 0. The answer is then None.")
def never_none(X, y):
    values = np.unique(X[:, 0])
    return solution.best_regression_split(X, y) or ((0, values[:2].mean(), 0.0) if len(values) > 1 else None)


@mistake(of="best_regression_split_time", hint="Each threshold parts all the rows again.")
def masks_for_each_threshold(X, y):
    return _search(X, y)


@mistake(of="best_regression_split_time", hint="The rows are sorted, but their targets are summed afresh at each cut.")
def sorts_then_sums(X, y):
    splits, n = [], len(y)
    for feature, values in enumerate(X.T):
        order = values.argsort()
        values, targets = values[order], (y - y.mean())[order]
        for k in np.flatnonzero(values[:-1] < values[1:]) + 1:
            splits.append((feature, values[k - 1], targets[:k].sum() ** 2 * n / (k * (n - k))))
    return _best(splits)


@mistake(of="best_regression_split_time", hint="A table of thresholds against rows has n² entries, even with no loop.")
def threshold_table(X, y):
    splits, n = [], len(y)
    for feature, values in enumerate(X.T):
        left = values <= values[:, None]
        sizes = left.sum(axis=1)
        drops = (left @ (y - y.mean())) ** 2 * n / np.maximum(sizes * (n - sizes), 1)
        splits.append((feature, values[drops.argmax()], drops.max()))
    return _best(splits)


@mistake(of="best_regression_split_time", hint="Every column is sorted again for each feature.")
def sorts_every_column_for_each_feature(X, y):
    splits = []
    for feature in range(X.shape[1]):
        order = np.argsort(X, axis=0)[:, feature]
        if split := solution.best_regression_split(X[order, feature, None], y[order]):
            splits.append((feature, *split[1:]))
    return _best(splits)


# grow_tree


def _each_node(tree, change):
    """A copy of the tree, with change(node) in place of each node, children first."""
    children = {side: _each_node(tree[side], change) for side in ("left", "right") if side in tree}
    return change({**tree, **children})


@mistake(of="grow_tree", hint="Your tree is one level too deep. A max_depth of 0 is a leaf, and 1 is a single split.")
def one_level_more(X, y, max_depth, min_samples_split=2):
    return solution.grow_tree(X, y, max_depth + 1, min_samples_split)


@mistake(of="grow_tree", hint="Your tree stops one level early. A max_depth of 1 allows one split.")
def one_level_fewer(X, y, max_depth, min_samples_split=2):
    return solution.grow_tree(X, y, max(max_depth - 1, 0), min_samples_split)


@mistake(of="grow_tree", hint="Only your leaves have a value. Pruning needs the mean at every node.")
def values_in_leaves_only(X, y, max_depth, min_samples_split=2):
    tree = solution.grow_tree(X, y, max_depth, min_samples_split)
    return _each_node(tree, lambda node: {key: node[key] for key in node if key != "value" or "left" not in node})


@mistake(of="grow_tree", hint="A node with exactly min_samples_split rows is left whole. Only one with fewer must be.")
def needs_one_row_more(X, y, max_depth, min_samples_split=2):
    return solution.grow_tree(X, y, max_depth, min_samples_split + 1)


@mistake(of="grow_tree", hint="Below the root, nodes with too few rows are split. Does min_samples_split reach them?")
def forgets_min_samples(X, y, max_depth, min_samples_split=2):
    return solution.grow_tree(X, y, max_depth if len(y) >= min_samples_split else 0)


# predict_tree


@mistake(of="predict_tree", hint="A row that is equal to the threshold goes right in your code. It should go left.")
def equal_goes_right(tree, X):
    return solution.predict_tree(tree, np.nextafter(X, np.inf))


@mistake(of="predict_tree", hint="The sides are swapped. Values up to the threshold go left.")
def sides_swapped(tree, X):
    def swap(node):
        return {**node, "left": node["right"], "right": node["left"]} if "left" in node else node

    return solution.predict_tree(_each_node(tree, swap), X)


@mistake(of="predict_tree", hint="The predictions are grouped by leaf. They should be in the order of the rows.")
def grouped_by_leaf(tree, X):
    if "left" not in tree:
        return np.full(len(X), tree["value"])
    left = solution._goes_left(tree, X)
    return np.append(grouped_by_leaf(tree["left"], X[left]), grouped_by_leaf(tree["right"], X[~left]))


@mistake(of="predict_tree", hint='Every row gets the root\'s value. All nodes have a "value", so it marks no leaf.')
def stops_at_the_root(tree, X):
    return np.full(len(X), tree["value"])


@mistake(of="predict_tree", hint="Your predictions have lost their fractions. Are they stored in an array of integers?")
def whole_numbers(tree, X):
    return solution.predict_tree(tree, X).astype(int)


# prune


def _errors(node, X, y):
    """The rows' errors if the node is a leaf, and if it stays as it is."""
    return y - node["value"], y - solution.predict_tree(node, X)


def _is_no_worse(node, X, y):
    as_leaf, kept = _errors(node, X, y)
    return as_leaf @ as_leaf <= kept @ kept


def _prune(node, X, y, cuts=_is_no_worse, value=lambda node, y: node["value"]):
    """Children first, make a leaf of each node for which cuts(node, X, y) holds."""
    if "left" not in node:
        return node
    left = solution._goes_left(node, X)
    sides = {"left": left, "right": ~left}
    node = node | {side: _prune(node[side], X[rows], y[rows], cuts, value) for side, rows in sides.items()}
    return {"value": value(node, y)} if cuts(node, X, y) else node


@mistake(of="prune", hint="You keep the split of a node that no row reaches. A leaf does not raise the error there.")
def keeps_unreached(tree, X_val, y_val):
    return _prune(tree, X_val, y_val, lambda node, X, y: len(y) and _is_no_worse(node, X, y))


@mistake(of="prune", hint="A node is judged against its unpruned subtree. Prune its children first, then compare.")
def parent_first(tree, X_val, y_val):
    if "left" not in tree or _is_no_worse(tree, X_val, y_val):
        return {"value": tree["value"]}
    left = solution._goes_left(tree, X_val)
    sides = {"left": left, "right": ~left}
    return tree | {side: parent_first(tree[side], X_val[rows], y_val[rows]) for side, rows in sides.items()}


@mistake(of="prune", hint="Only nodes with two leaves are cut. A node may be cut even if a child has kept its split.")
def only_above_two_leaves(tree, X_val, y_val):
    def cuts(node, X, y):
        return "left" not in node["left"] and "left" not in node["right"] and _is_no_worse(node, X, y)

    return _prune(tree, X_val, y_val, cuts)


@mistake(of="prune", hint="A new leaf holds the mean of its validation rows. It should keep the node's own value.")
def validation_mean(tree, X_val, y_val):
    return _prune(tree, X_val, y_val, value=lambda node, y: y.mean() if len(y) else node["value"])


@mistake(of="prune", hint="These cuts let every validation row judge every node. Only the rows that reach it count.")
def judges_on_every_row(tree, X_val, y_val):
    return _prune(tree, X_val, y_val, lambda node, X, y: _is_no_worse(node, X_val, y_val))


@mistake(of="prune", hint="These are the cuts that absolute errors would give. Compare sums of squared errors.")
def absolute_errors(tree, X_val, y_val):
    def cuts(node, X, y):
        as_leaf, kept = _errors(node, X, y)
        return np.abs(as_leaf).sum() <= np.abs(kept).sum()

    return _prune(tree, X_val, y_val, cuts)


@mistake(of="prune", hint="A validation row that is equal to a threshold goes right in your code. It should go left.")
def prunes_with_equal_on_the_right(tree, X_val, y_val):
    return solution.prune(tree, np.nextafter(X_val, np.inf), y_val)


@mistake(of="prune_time", hint="Each node gets a mask that is as long as the whole validation set.")
def full_length_masks(tree, X_val, y_val):
    def visit(node, here):
        leaf = {"value": node["value"]}, np.sum((y_val[here] - node["value"]) ** 2)
        if "left" not in node:
            return leaf
        left = solution._goes_left(node, X_val)
        (a, a_error), (b, b_error) = visit(node["left"], here & left), visit(node["right"], here & ~left)
        return leaf if leaf[1] <= a_error + b_error else ({**node, "left": a, "right": b}, a_error + b_error)

    return visit(tree, np.ones(len(y_val), bool))[0]


@mistake(of="prune_time", hint="The whole tree predicts every row again for each node.")
def scores_the_whole_tree(tree, X_val, y_val):
    def error():
        total = 0
        for row, target in zip(X_val.tolist(), y_val.tolist(), strict=True):
            node = tree
            while "left" in node:
                node = node["left" if row[node["feature"]] <= node["threshold"] else "right"]
            total += (target - node["value"]) ** 2
        return total

    def visit(node):
        if "left" in node:
            visit(node["left"])
            visit(node["right"])
            before = error()
            split = {key: node.pop(key) for key in ("feature", "threshold", "left", "right")}
            if error() > before:
                node.update(split)

    visit(tree)
    return tree


@mistake(of="prune_time", hint="Each row is looked for in the list of those that went left.")
def searches_the_left_rows(tree, X_val, y_val):
    if "left" not in tree:
        return tree
    left = np.flatnonzero(solution._goes_left(tree, X_val)).tolist()
    sides = {"left": left, "right": [i for i in range(len(y_val)) if i not in left]}
    tree = tree | {side: searches_the_left_rows(tree[side], X_val[rows], y_val[rows]) for side, rows in sides.items()}
    return {"value": tree["value"]} if _is_no_worse(tree, X_val, y_val) else tree


# bootstrap


def _with_the_rest(sample, n):
    return sample, np.setdiff1d(np.arange(n), sample)


@mistake(of="bootstrap", hint="No index is ever drawn twice, so nothing is left out. Draw with replacement.")
def without_replacement(n, rng):
    return _with_the_rest(rng.permutation(n), n)


@mistake(of="bootstrap", hint="The last index is never drawn. The upper end of rng.integers is already excluded.")
def never_the_last(n, rng):
    return _with_the_rest(rng.integers(max(n - 1, 1), size=n), n)


@mistake(of="bootstrap", hint="The sample has lost its repeats. It should hold all n draws.")
def drops_repeats(n, rng):
    return _with_the_rest(np.unique(rng.integers(n, size=n)), n)


@mistake(of="bootstrap", hint="out_of_bag holds the right indices, but not in order. A set keeps no order.")
def order_of_a_set(n, rng):
    sample = rng.integers(n, size=n)
    return sample, list(set(range(n)) - set(sample.tolist()))


@mistake(of="bootstrap", hint="Every call gives the same sample. Draw from rng, and do not seed a generator yourself.")
def own_seed(n, rng):
    return solution.bootstrap(n, np.random.default_rng(42))


# bagging


@mistake(of="bagging", hint="All the models get one and the same sample. Draw a new one for each.")
def one_sample(fit, X, y, n_models, rng):
    rows, _ = solution.bootstrap(len(y), rng)
    return [fit(X[rows], y[rows]) for _ in range(n_models)]


@mistake(of="bagging", hint="X and y are sampled apart, so rows lose their targets. Use the same indices for both.")
def separate_draws(fit, X, y, n_models, rng):
    return [fit(rng.choice(X, len(y)), rng.choice(y, len(y))) for _ in range(n_models)]


@mistake(of="bagging", hint="Each sample is drawn from the one before it, so rows die out. Keep the original X and y.")
def samples_the_sample(fit, X, y, n_models, rng):
    models = []
    for _ in range(n_models):
        rows, _ = solution.bootstrap(len(y), rng)
        X, y = X[rows], y[rows]
        models.append(fit(X, y))
    return models


@mistake(of="bagging", hint="fit gets the whole of X and y each time. Give it the rows of a bootstrap sample.")
def no_sampling(fit, X, y, n_models, rng):
    return [fit(X, y) for _ in range(n_models)]


# majority_vote


@mistake(of="majority_vote", hint="You give one label for each model. A point's votes are in a column, not a row.")
def across_the_points(predictions):
    return solution.majority_vote(predictions.T)


@mistake(of="majority_vote", hint="This is the rounded mean of the labels. Count the votes for each label instead.")
def rounded_mean(predictions):
    return predictions.mean(axis=0).round().astype(int)


@mistake(of="majority_vote", hint="This is the median label, which need not be the commonest.")
def median(predictions):
    return np.median(predictions, axis=0).astype(int)


@mistake(of="majority_vote", hint="This is the winner's position among the labels. Return the label itself.")
def position_of_the_winner(predictions):
    return [np.unique(votes, return_counts=True)[1].argmax() for votes in predictions.T]


@mistake(of="majority_vote", hint="np.bincount cannot count negative labels. np.unique and Counter can.")
def counts_in_bins(predictions):
    return [np.bincount(votes).argmax() for votes in predictions.T]


# oob_mse


@mistake(of="oob_mse", hint="Each row is predicted by the models that saw it. True in left_out marks those to use.")
def in_the_bag(predictions, left_out, y):
    return solution.oob_mse(predictions, ~left_out, y)


@mistake(of="oob_mse", hint="Every model predicts every row here. Use only those that left the row out.")
def every_model(predictions, left_out, y):
    return np.mean((predictions.mean(axis=0) - y) ** 2)


@mistake(of="oob_mse", hint="This is the error of the single models. Average a row's predictions before you square.")
def squares_first(predictions, left_out, y):
    return np.mean(((predictions - y) ** 2)[left_out])


@mistake(of="oob_mse", hint="A row's sum is divided by all the models. Divide by the number that left it out.")
def divides_by_all_models(predictions, left_out, y):
    return np.mean(((predictions * left_out).mean(axis=0) - y)[left_out.any(axis=0)] ** 2)


@mistake(of="oob_mse", hint="A row that no model left out is predicted as 0. Skip it instead.")
def predicts_zero(predictions, left_out, y):
    return np.mean(((predictions * left_out).sum(axis=0) / np.maximum(left_out.sum(axis=0), 1) - y) ** 2)


@mistake(of="oob_mse", hint="The skipped rows still count in your mean. Divide by the number of rows that you scored.")
def divides_by_all_rows(predictions, left_out, y):
    return solution.oob_mse(predictions, left_out, y) * left_out.any(axis=0).mean()
