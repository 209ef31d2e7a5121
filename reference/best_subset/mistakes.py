"""Known mistakes in feature selection."""

from itertools import combinations, permutations

import numpy as np
import solution

from autograder.testing import mistake


def _pairs(n, folds):
    return [(np.setdiff1d(np.arange(n), fold), fold) for fold in folds]


def _with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def _squared_errors(design, t, train, validation):
    weights = np.linalg.lstsq(design[train], t[train], rcond=None)[0]
    return (design[validation] @ weights - t[validation]) ** 2


def _fold_errors(design, t, K):
    return [_squared_errors(design, t, *pair) for pair in solution.kfold_indices(len(t), K)]


def _training_mse(X, t):
    return _squared_errors(_with_ones(X), t, slice(None), slice(None)).mean()


def _subsets(X, sizes):
    return [list(subset) for size in sizes for subset in combinations(range(X.shape[1]), size)]


def _all_sizes(X):
    return range(1, X.shape[1] + 1)


def _scorer(X, t, K):
    return lambda subset: solution.cv_mse(X[:, subset], t, K)


def _greedy(d, size, score):
    chosen = []
    for _ in range(size):
        chosen = min(([*chosen, column] for column in range(d) if column not in chosen), key=score)
    return chosen


# kfold_indices


@mistake(of="kfold_indices", hint="Some rows are never validated. What happens to the n % K spare rows?")
def drops_spare_rows(n, K):
    return _pairs(n, np.arange(n - n % K).reshape(K, -1))


@mistake(of="kfold_indices", hint="Your last fold takes all the spare rows. They go to the first folds, one each.")
def long_last_fold(n, K):
    return _pairs(n, np.split(np.arange(n), np.arange(1, K) * (n // K)))


@mistake(of="kfold_indices", hint="You deal the rows out like cards. Each fold should be one block of neighbours.")
def interleaves(n, K):
    return _pairs(n, [np.arange(start, n, K) for start in range(K)])


@mistake(of="kfold_indices", hint="The two halves of each pair are swapped. Which one comes first?")
def validation_first(n, K):
    return [pair[::-1] for pair in solution.kfold_indices(n, K)]


@mistake(of="kfold_indices", hint="Your training sets include the validation rows, so nothing is held out.")
def trains_on_everything(n, K):
    return [(np.arange(n), fold) for _, fold in solution.kfold_indices(n, K)]


@mistake(
    of="kfold_indices",
    hint="Your folds are all rounded up, which leaves the last too short. Sizes differ by at most 1.",
)
def rounds_the_size_up(n, K):
    return _pairs(n, np.split(np.arange(n), np.arange(1, K) * -(-n // K)))


@mistake(
    of="kfold_indices",
    hint="Your edges are multiples of n / K, rounded down, so later folds get the spare rows. The first ones should.",
)
def floor_edges(n, K):
    return _pairs(n, np.split(np.arange(n), np.arange(1, K) * n // K))


@mistake(
    of="kfold_indices", hint="The sizes are right, but the folds overlap. Each one starts where the one before ends."
)
def starts_ignore_spare_rows(n, K):
    return _pairs(n, [k * (n // K) + np.arange(n // K + (k < n % K)) for k in range(K)])


@mistake(of="kfold_indices", hint="You train only on the rows before each fold. The rows after it belong there too.")
def trains_on_earlier_rows(n, K):
    return [(np.arange(fold[0]), fold) for _, fold in solution.kfold_indices(n, K)]


# cv_mse


@mistake(of="cv_mse", hint="Your fits pass through the origin. X has no column of ones, so the intercept is up to you.")
def no_intercept(X, t, K=5):
    return np.mean([errors.mean() for errors in _fold_errors(X, t, K)])


@mistake(of="cv_mse", hint="You average over all rows at once, so longer folds count for more. Folds count equally.")
def pools_the_folds(X, t, K=5):
    return np.concatenate(_fold_errors(_with_ones(X), t, K)).mean()


@mistake(of="cv_mse", hint="Your score is K times too large. The folds' errors should be averaged.")
def sums_the_folds(X, t, K=5):
    return K * solution.cv_mse(X, t, K)


@mistake(of="cv_mse", hint="Your model has seen its validation rows. Fit each fold on its training rows alone.")
def fits_on_all_rows(X, t, K=5):
    errors = _squared_errors(_with_ones(X), t, slice(None), slice(None))
    return np.mean([errors[fold].mean() for _, fold in solution.kfold_indices(len(t), K)])


@mistake(of="cv_mse", hint="You centre with the means of all rows, which leaks the validation rows into each fit.")
def centres_before_splitting(X, t, K=5):
    return np.mean([errors.mean() for errors in _fold_errors(X - X.mean(axis=0), t - t.mean(), K)])


@mistake(of="cv_mse", hint="This is the error of the last fold alone. Keep the error of each.")
def last_fold_only(X, t, K=5):
    return _fold_errors(_with_ones(X), t, K)[-1].mean()


@mistake(of="cv_mse", hint="This is the error on each fold's training rows. Measure it on the rows held out.")
def scores_the_training_rows(X, t, K=5):
    pairs = solution.kfold_indices(len(t), K)
    return np.mean([_training_mse(X[train], t[train]) for train, _ in pairs])


@mistake(of="cv_mse", hint="You take the square root of each fold's error. The score is the MSE, with no root.")
def root_of_each_fold(X, t, K=5):
    return np.mean([np.sqrt(errors.mean()) for errors in _fold_errors(_with_ones(X), t, K)])


@mistake(of="cv_mse", hint="You add up the squared errors within a fold. Each fold's score is their mean.")
def sums_within_folds(X, t, K=5):
    return np.mean([errors.sum() for errors in _fold_errors(_with_ones(X), t, K)])


@mistake(of="cv_mse", hint="This is the mean absolute error. Square the errors.")
def absolute_errors(X, t, K=5):
    return np.mean([np.sqrt(errors).mean() for errors in _fold_errors(_with_ones(X), t, K)])


@mistake(of="cv_mse", hint="You fit on the small part of each pair and score on the large one. They are swapped.")
def fits_the_validation_rows(X, t, K=5):
    pairs = solution.kfold_indices(len(t), K)
    return np.mean([_squared_errors(_with_ones(X), t, fold, train).mean() for train, fold in pairs])


# best_subset


@mistake(
    of="best_subset",
    hint="You keep a column that does not help. Do you compare held-out errors, and do you try every subset?",
)
def by_training_error(X, t, K=5):
    return min(_subsets(X, _all_sizes(X)), key=lambda subset: _training_mse(X[:, subset], t))


@mistake(of="best_subset", hint="This subset has the highest error. Check the direction of your comparison.")
def worst_subset(X, t, K=5):
    return max(_subsets(X, _all_sizes(X)), key=_scorer(X, t, K))


@mistake(of="best_subset", hint="You seem never to try all d columns together. Check where your range of sizes ends.")
def never_all_columns(X, t, K=5):
    return min(_subsets(X, range(1, X.shape[1])), key=_scorer(X, t, K), default=[0])


@mistake(of="best_subset", hint="Each index is one too high. Columns are counted from 0.")
def counts_from_one(X, t, K=5):
    return [column + 1 for column in solution.best_subset(X, t, K)]


@mistake(of="best_subset", hint="This subset wins with five folds, but K is not 5 here. Do you pass it on?")
def best_of_five_folds(X, t, K=5):
    return solution.best_subset(X, t)


@mistake(of="best_subset", hint="You seem never to try a column alone. Check where your range of sizes starts.")
def never_one_column(X, t, K=5):
    return min(_subsets(X, _all_sizes(X)[1:]), key=_scorer(X, t, K), default=[0])


@mistake(of="best_subset", hint="This is the best subset's score. Return its column indices.")
def returns_the_score(X, t, K=5):
    return _scorer(X, t, K)(solution.best_subset(X, t, K))


@mistake(of="best_subset", hint="The subset is right, but it comes with its score. Return the column indices alone.")
def subset_and_score(X, t, K=5):
    subset = solution.best_subset(X, t, K)
    return subset, _scorer(X, t, K)(subset)


@mistake(
    of="best_subset",
    hint="This is the best subset on the path of greedy search, which can miss the winner. Score them all.",
)
def greedy_subset(X, t, K=5):
    order = solution.forward_selection(X, t, X.shape[1], K)
    return sorted(min((order[:size] for size in _all_sizes(X)), key=_scorer(X, t, K)))


# mse_by_size


@mistake(of="mse_by_size", hint="These are the best scores of each size. The question asks for their means.")
def best_of_each_size(X, t, K=5):
    return [min(map(_scorer(X, t, K), _subsets(X, [size]))) for size in _all_sizes(X)]


@mistake(of="mse_by_size", hint="These are totals. The sizes have different numbers of subsets to divide by.")
def total_of_each_size(X, t, K=5):
    return [sum(map(_scorer(X, t, K), _subsets(X, [size]))) for size in _all_sizes(X)]


@mistake(of="mse_by_size", hint="You score only the first columns. Each size has many subsets, and all of them count.")
def leading_columns(X, t, K=5):
    return [solution.cv_mse(X[:, :size], t, K) for size in _all_sizes(X)]


@mistake(of="mse_by_size", hint="The last size is missing. Check where your range of sizes ends.")
def one_size_short(X, t, K=5):
    return solution.mse_by_size(X, t, K)[:-1]


@mistake(of="mse_by_size", hint="These are the scores for five folds, but K is not 5 here. Do you pass it on?")
def sizes_of_five_folds(X, t, K=5):
    return solution.mse_by_size(X, t)


@mistake(of="mse_by_size", hint="These are training errors. Score each subset by cross-validation.")
def training_errors(X, t, K=5):
    return [np.mean([_training_mse(X[:, subset], t) for subset in _subsets(X, [size])]) for size in _all_sizes(X)]


@mistake(of="mse_by_size", hint="Each mean includes the smaller subsets too. Start afresh for each size.")
def running_mean(X, t, K=5):
    scores = [list(level.values()) for level in solution._scores_by_size(X, t, K)]
    return [np.concatenate(scores[:size]).mean() for size in _all_sizes(X)]


@mistake(
    of="mse_by_size",
    hint="You divide each total by the number of columns in a subset. Divide by the number of subsets.",
)
def divides_by_the_size(X, t, K=5):
    return np.array(total_of_each_size(X, t, K)) / _all_sizes(X)


@mistake(of="mse_by_size", hint="Each entry is the score of the last subset of its size. Average over all of them.")
def last_of_each_size(X, t, K=5):
    return [solution.cv_mse(X[:, -size:], t, K) for size in _all_sizes(X)]


# forward_selection


@mistake(of="forward_selection", hint="The columns are right, but they should stay in the order in which you add them.")
def sorts_its_choices(X, t, size, K=5):
    return sorted(solution.forward_selection(X, t, size, K))


@mistake(of="forward_selection", hint="You rank the columns by their scores alone. Score each with those chosen.")
def ranks_single_columns(X, t, size, K=5):
    return np.argsort([solution.cv_mse(X[:, [column]], t, K) for column in range(X.shape[1])])[:size]


@mistake(
    of="forward_selection", hint="You stop when the score no longer improves. Go on until you have `size` columns."
)
def stops_early(X, t, size, K=5):
    chosen, score = solution.forward_selection(X, t, size, K), _scorer(X, t, K)
    return next((chosen[:end] for end in range(1, size) if score(chosen[: end + 1]) > score(chosen[:end])), chosen)


@mistake(of="forward_selection", hint="A column appears twice. Once it is chosen, it is no longer a candidate.")
def repeats_a_column(X, t, size, K=5):
    chosen = []
    for _ in range(size):
        chosen = min(([*chosen, column] for column in range(X.shape[1])), key=_scorer(X, t, K))
    return chosen


@mistake(of="forward_selection", hint="This is the order for five folds, but K is not 5 here. Do you pass it on?")
def order_of_five_folds(X, t, size, K=5):
    return solution.forward_selection(X, t, size)


@mistake(of="forward_selection", hint="This order fits the training error. Compare the candidates by cross-validation.")
def adds_by_training_error(X, t, size, K=5):
    return _greedy(X.shape[1], size, lambda subset: _training_mse(X[:, subset], t))


@mistake(
    of="forward_selection",
    hint="Each step adds the column with the highest error. Check the direction of your comparison.",
)
def adds_the_worst(X, t, size, K=5):
    return _greedy(X.shape[1], size, lambda subset: -_scorer(X, t, K)(subset))


@mistake(
    of="forward_selection", hint="These are positions among the remaining columns. Return each column's index in X."
)
def positions_among_the_rest(X, t, size, K=5):
    chosen = solution.forward_selection(X, t, size, K)
    return [column - sum(other < column for other in chosen[:step]) for step, column in enumerate(chosen)]


# Right answers at too high a cost


@mistake(of="best_subset_time", hint="Every ordering of a subset has the same score.")
def every_ordering(X, t, K=5):
    orderings = (list(order) for size in _all_sizes(X) for order in permutations(range(X.shape[1]), size))
    return sorted(min(orderings, key=_scorer(X, t, K)))


@mistake(of="best_subset_time", hint="Searching a fold for each row takes n^2 steps.")
def searches_each_fold(X, t, K=5):
    folds = [fold.tolist() for _, fold in solution.kfold_indices(len(t), K)]
    pairs = [([row for row in range(len(t)) if row not in fold], fold) for fold in folds]

    def score(subset):
        return np.mean([_squared_errors(_with_ones(X[:, subset]), t, *pair).mean() for pair in pairs])

    return min(_subsets(X, _all_sizes(X)), key=score)


@mistake(of="forward_selection_time", hint="Greedy search looks at few of the subsets, so score only those.")
def scores_every_subset_first(X, t, size, K=5):
    score = _scorer(X, t, K)
    scores = {frozenset(subset): score(subset) for subset in _subsets(X, range(1, size + 1))}
    return _greedy(X.shape[1], size, lambda subset: scores[frozenset(subset)])


@mistake(of="forward_selection_time", hint="The steps after the first `size` are wasted.")
def orders_every_column(X, t, size, K=5):
    return _greedy(X.shape[1], X.shape[1], _scorer(X, t, K))[:size]


@mistake(of="forward_selection_time", hint="Each step repeats all the steps before it. Keep the columns chosen so far.")
def starts_again_for_each_column(X, t, size, K=5):
    return [solution.forward_selection(X, t, step + 1, K)[-1] for step in range(size)]
