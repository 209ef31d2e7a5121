"""Lists and loops. A threshold is the lower value, the last of equal splits wins, and pruning works in place."""

from collections import Counter


def best_regression_split(X, y):
    n, total, squares = len(y), sum(y), sum(t * t for t in y)
    best = None
    for feature in range(len(X[0])):
        rows = sorted((row[feature], t) for row, t in zip(X, y, strict=True))
        left = left_squares = 0
        for k in range(1, n):
            value, target = rows[k - 1]
            left, left_squares = left + target, left_squares + target * target
            after = left_squares - left**2 / k + (squares - left_squares) - (total - left) ** 2 / (n - k)
            drop = squares - total**2 / n - after
            if value < rows[k][0] and drop > 1e-9 and (best is None or drop >= best[2]):
                best = [feature, value, drop]
    return best


def grow_tree(X, y, max_depth, min_samples_split=2):
    tree = {"value": sum(y) / len(y), "rows": len(y)}
    split = best_regression_split(X, y) if max_depth > 0 and len(y) >= min_samples_split else None
    if split:
        tree.update(feature=split[0], threshold=split[1])
        for side in ("left", "right"):
            rows = [i for i in range(len(y)) if side_of(tree, X[i]) == side]
            tree[side] = grow_tree([X[i] for i in rows], [y[i] for i in rows], max_depth - 1, min_samples_split)
    return tree


def side_of(tree, row):
    return "right" if row[tree["feature"]] > tree["threshold"] else "left"


def predict_row(tree, row):
    while "feature" in tree:
        tree = tree[side_of(tree, row)]
    return tree["value"]


def predict_tree(tree, X):
    return [predict_row(tree, row) for row in X]


def prune(tree, X_val, y_val):
    if "feature" not in tree:
        return tree
    for side in ("left", "right"):
        rows = [i for i in range(len(y_val)) if side_of(tree, X_val[i]) == side]
        prune(tree[side], [X_val[i] for i in rows], [y_val[i] for i in rows])
    kept = sum((p - t) ** 2 for p, t in zip(predict_tree(tree, X_val), y_val, strict=True))
    if sum((tree["value"] - t) ** 2 for t in y_val) <= kept:
        for key in ("feature", "threshold", "left", "right"):
            del tree[key]
    return tree


def bootstrap(n, rng):
    sample = [int(rng.random() * n) for _ in range(n)]
    return [sample, [i for i in range(n) if i not in sample]]


def bagging(fit, X, y, n_models, rng):
    models = []
    while len(models) < n_models:
        rows = bootstrap(len(X), rng)[0]
        models.append(fit([list(X[i]) for i in rows], [y[i] for i in rows]))
    return models


def majority_vote(predictions):
    return [Counter(votes).most_common(1)[0][0] for votes in zip(*predictions, strict=True)]


def oob_mse(predictions, left_out, y):
    errors = []
    for i, target in enumerate(y):
        if mine := [model[i] for model, out in zip(predictions, left_out, strict=True) if out[i]]:
            errors.append((sum(mine) / len(mine) - target) ** 2)
    return sum(errors) / len(errors)
