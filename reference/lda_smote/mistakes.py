"""Known mistakes in discriminant analysis and SMOTE."""

import numpy as np
import scipy.linalg
import solution
from scipy.spatial.distance import cdist

from autograder.testing import mistake

# scatter_matrices


def _between(X, y, weighted=True, centre=None):
    _, counts, means = solution._classes(X, y)
    offsets = means - (X.mean(axis=0) if centre is None else centre)
    return offsets.T * (counts if weighted else 1) @ offsets


@mistake(of="scatter_matrices", hint="In between, every class counts once. Weight each by its number of rows.")
def unweighted_between(X, y):
    return solution.scatter_matrices(X, y)[0], _between(X, y, weighted=False)


@mistake(of="scatter_matrices", hint="between is taken about the mean of the class means. Use the mean of all rows.")
def mean_of_means(X, y):
    return solution.scatter_matrices(X, y)[0], _between(X, y, centre=solution._classes(X, y)[2].mean(axis=0))


@mistake(of="scatter_matrices", hint="within adds up covariances, each divided by its count - 1. Do not divide.")
def sums_covariances(X, y):
    return sum(np.atleast_2d(np.cov(X[y == label].T)) for label in np.unique(y)), _between(X, y)


@mistake(of="scatter_matrices", hint="within is taken about the mean of all rows. Centre each class on its own mean.")
def total_scatter(X, y):
    within, between = solution.scatter_matrices(X, y)
    return within + between, between


@mistake(of="scatter_matrices", hint="Both matrices are divided by n. They are sums, not means.")
def means_not_sums(X, y):
    return tuple(matrix / len(y) for matrix in solution.scatter_matrices(X, y))


# lda


def _unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _vectors(X, y):
    """As columns, from the smallest ratio up."""
    within, between = solution.scatter_matrices(X, y)
    return scipy.linalg.eigh(between, within)[1]


@mistake(of="lda", hint="These directions have the smallest Fisher ratios. Sort the eigenvalues from the largest.")
def smallest_first(X, y, k):
    return _unit(_vectors(X, y).T[:k])


@mistake(of="lda", hint="The directions are right, but their length is not 1. Divide each by its norm.")
def not_unit_length(X, y, k):
    return _vectors(X, y).T[::-1][:k]


@mistake(of="lda", hint="These are eigenvectors of between alone. The spread within the classes counts too.")
def ignores_within(X, y, k):
    return np.linalg.eigh(solution.scatter_matrices(X, y)[1])[1].T[::-1][:k]


@mistake(of="lda", hint="This is what eigh makes of inv(within) @ between. That is not symmetric, and eigh needs it.")
def eigh_of_the_product(X, y, k):
    return np.linalg.eigh(np.linalg.solve(*solution.scatter_matrices(X, y)))[1].T[::-1][:k]


@mistake(of="lda", hint="The directions are the columns of your answer. They should be its rows.")
def directions_as_columns(X, y, k):
    return solution.lda(X, y, k).T


# lda_predict


def _predict(X_new, X, y, divisor=None, priors=1, covariance=None):
    labels, counts, means = solution._classes(X, y)
    if covariance is None:
        covariance = solution.scatter_matrices(X, y)[0] / (divisor or len(y) - len(labels))
    squares = cdist(X_new, means, "mahalanobis", VI=np.linalg.inv(covariance)) ** 2
    return labels[np.argmax(priors * np.log(counts) - squares / 2, axis=1)]


@mistake(of="lda_predict", hint="These are the labels that equal priors give. Add the log of each class's share.")
def no_priors(X_new, X_train, y_train):
    return _predict(X_new, X_train, y_train, priors=0)


@mistake(of="lda_predict", hint="The priors count for far too much, as when within is not divided by n - classes.")
def scatter_as_covariance(X_new, X_train, y_train):
    return _predict(X_new, X_train, y_train, divisor=1)


@mistake(of="lda_predict", hint="The priors count for too little, as when within is divided by n, not n - classes.")
def divides_by_n(X_new, X_train, y_train):
    return _predict(X_new, X_train, y_train, divisor=len(y_train))


@mistake(of="lda_predict", hint="The priors count half as much as they should. Is the 1/2 on the distance missing?")
def no_half(X_new, X_train, y_train):
    return _predict(X_new, X_train, y_train, priors=0.5)


@mistake(of="lda_predict", hint="These are the nearest means by Euclidean distance. Use the covariance and the priors.")
def nearest_mean(X_new, X_train, y_train):
    return _predict(X_new, X_train, y_train, priors=0, covariance=np.eye(X_new.shape[1]))


@mistake(of="lda_predict", hint="These are places in the sorted list of classes. Return the labels themselves.")
def returns_positions(X_new, X_train, y_train):
    return np.searchsorted(np.unique(y_train), solution.lda_predict(X_new, X_train, y_train))


# class_weights


@mistake(of="class_weights", hint="These weights are n / count. Divide by the number of classes too.")
def forgets_the_classes(y):
    return {label: len(y) / np.sum(y == label) for label in set(y.tolist())}


@mistake(of="class_weights", hint="These are the classes' shares, so the common class weighs most. The rare one must.")
def shares(y):
    return {label: np.mean(y == label) for label in set(y.tolist())}


@mistake(of="class_weights", hint="You divide by 2 however many classes there are. Count them.")
def always_two_classes(y):
    return {label: len(y) / (2 * np.sum(y == label)) for label in set(y.tolist())}


@mistake(of="class_weights", hint="The keys are 0, 1, 2 and so on. They should be the labels themselves.")
def keyed_by_position(y):
    return {place: weight for place, (_, weight) in enumerate(sorted(solution.class_weights(y).items()))}


# smote


def _draw(X, n_new, nearest, rng, columns=1, sign=1):
    rows = rng.integers(len(X), size=n_new)
    partners = np.asarray(nearest)[rows, rng.integers(len(nearest[0]), size=n_new)]
    return X[rows] + sign * rng.random((n_new, columns)) * (X[partners] - X[rows])


@mistake(of="smote", hint="Each row counts as its own nearest neighbour, which gives copies. Take k other rows.")
def own_neighbour(X, n_new, k, rng):
    return _draw(X, n_new, cdist(X, X).argsort(axis=1)[:, :k], rng)


@mistake(of="smote", hint="Each column has its own fraction, which fills a box. Draw one fraction for each new row.")
def fraction_for_each_column(X, n_new, k, rng):
    return _draw(X, n_new, solution._neighbours(X, k), rng, columns=X.shape[1])


@mistake(of="smote", hint="The new rows step away from the neighbour. The step is neighbour - row.")
def steps_away(X, n_new, k, rng):
    return _draw(X, n_new, solution._neighbours(X, k), rng, sign=-1)


@mistake(of="smote", hint="Only the very nearest neighbour is used. Draw one of the k nearest.")
def nearest_only(X, n_new, k, rng):
    return solution.smote(X, n_new, 1, rng)


@mistake(of="smote", hint="The rows are taken in order, so the first ones are used more often. Draw or shuffle them.")
def rows_in_order(X, n_new, k, rng):
    rows = np.arange(n_new) % len(X)
    partners = solution._neighbours(X, k)[rows, rng.integers(k, size=n_new)]
    return X[rows] + rng.random((n_new, 1)) * (X[partners] - X[rows])


@mistake(of="smote_memory")
def table_of_distances(X, n_new, k, rng):
    return _draw(X, n_new, cdist(X, X).argpartition((0, k), axis=1)[:, 1 : k + 1], rng)


@mistake(of="smote_memory")
def keeps_slices(X, n_new, k, rng):
    return _draw(X, n_new, [np.linalg.norm(X - row, axis=1).argsort()[1 : k + 1] for row in X], rng)


@mistake(of="smote_memory")
def table_for_the_drawn_rows(X, n_new, k, rng):
    starts = X[rng.integers(len(X), size=n_new)]
    partners = cdist(starts, X).argpartition((0, k), axis=1)[np.arange(n_new), rng.integers(1, k + 1, size=n_new)]
    return starts + rng.random((n_new, 1)) * (X[partners] - starts)


# balance


def _grow(X, y, amounts, make):
    """make(rows, amount) gives a class's new rows. amounts turns the classes' counts into their numbers."""
    labels, counts = np.unique(y, return_counts=True)
    new = [make(X[y == label], amount) for label, amount in zip(labels, amounts(counts), strict=True) if amount]
    return np.vstack([X, *new]), np.concatenate([y, np.repeat(labels, amounts(counts))])


def _missing(counts):
    return counts.max() - counts


@mistake(of="balance", hint="A class gains as many rows as the largest has. It needs only the difference.")
def overshoots(X, y, k, rng):
    return _grow(X, y, lambda c: c.max() * (c < c.max()), lambda rows, n: solution.smote(rows, n, k, rng))


@mistake(of="balance", hint="Only one class grows. Every class that is below the largest needs new rows.")
def smallest_class_only(X, y, k, rng):
    def amounts(counts):
        return _missing(counts) * (np.arange(len(counts)) == counts.argmin())

    return _grow(X, y, amounts, lambda rows, n: solution.smote(rows, n, k, rng))


@mistake(of="balance", hint="The new rows are made from all of X. Give SMOTE the rows of one class at a time.")
def mixes_the_classes(X, y, k, rng):
    return _grow(X, y, _missing, lambda rows, n: solution.smote(X, n, k, rng))


@mistake(of="balance", hint="The answer is grouped by class. The given rows come first, in their own order.")
def grouped_by_class(X, y, k, rng):
    X, y = solution.balance(X, y, k, rng)
    order = y.argsort(kind="stable")
    return X[order], y[order]


@mistake(of="balance", hint="The new rows use one neighbour, whatever k is. Pass k on.")
def ignores_k(X, y, k, rng):
    return solution.balance(X, y, 1, rng)
