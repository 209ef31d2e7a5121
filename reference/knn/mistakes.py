"""Known mistakes in k-nearest neighbours."""

import bisect
import heapq

import numpy as np
import solution

from autograder.testing import mistake


def _distances(X, query):
    return np.sqrt(((X - query) ** 2).sum(axis=1))


def _neighbours(X_new, X_train, y_train, K):
    """The neighbours' labels or targets: one row for each new row."""
    return np.array([y_train[solution.top_k(X_train, row, K)] for row in X_new])


def _vote(rows):
    tallies = (np.unique(row, return_counts=True) for row in rows)
    return np.array([labels[counts.argmax()] for labels, counts in tallies])


def _accuracies(X_train, y_train, X, y, ks):
    return [np.mean(solution.knn_predict(X, X_train, y_train, k) == y) for k in ks]


def _picked(X_new, X_train, y_train, choose):
    """The labels or targets of the rows that choose(new row, X_train) picks."""
    return np.array([y_train[choose(row, X_train)] for row in X_new])


def _ranked(row, X):
    return _distances(X, row).argsort()


def _by_manhattan(row, X):
    return np.abs(X - row).sum(axis=1).argsort()


# top_k


@mistake(of="top_k", hint="These look like the farthest rows. Check the direction of your sort or heap.")
def farthest_first(X, query, k):
    return np.argsort(-_distances(X, query))[:k]


@mistake(of="top_k", hint="These are the right rows, but they must come in order of distance, nearest first.")
def in_row_order(X, query, k):
    return np.sort(solution.top_k(X, query, k))


@mistake(of="top_k", hint="These are the right rows, backwards. Which one leaves a max-heap first?")
def backwards(X, query, k):
    return solution.top_k(X, query, k)[::-1]


@mistake(of="top_k", hint="This ranking fits the Manhattan distance. Compare yours with the Euclidean formula.")
def manhattan(X, query, k):
    return np.argsort(np.abs(X - query).sum(axis=1))[:k]


@mistake(of="top_k", hint="An index comes twice. What does your code do when two rows are equally far away?")
def looks_up_by_distance(X, query, k):
    distances = _distances(X, query).tolist()
    return [distances.index(distance) for distance in sorted(distances)[:k]]


@mistake(of="top_k", hint="When k equals n, you partition at a position that does not exist. Positions count from 0.")
def partitions_at_k(X, query, k):
    distances = _distances(X, query)
    nearest = distances.argpartition(k)[:k]
    return nearest[distances[nearest].argsort()]


@mistake(of="top_k", hint="These are the right rows, but out of order. Selecting the k nearest does not sort them.")
def selects_without_sorting(X, query, k):
    return _distances(X, query).argpartition(k - 1)[:k]


@mistake(of="top_k", hint="These are the k smallest distances. Return the indices of their rows.")
def returns_distances(X, query, k):
    return np.sort(_distances(X, query))[:k]


@mistake(of="top_k", hint="These are the nearest rows themselves. Return their indices.")
def returns_rows(X, query, k):
    return X[solution.top_k(X, query, k)]


@mistake(of="top_k", hint="The very nearest row is missing. It counts too, even at a distance of 0.")
def skips_the_nearest(X, query, k):
    return _ranked(query, X)[1 : k + 1]


@mistake(of="top_k", hint="Differences of opposite sign cancel in your distance. Square each one before you add them.")
def sums_before_squaring(X, query, k):
    return np.argsort((X - query).sum(axis=1) ** 2)[:k]


@mistake(of="top_k", hint="Of two equally distant rows, one is lost. A distance cannot serve as a row's key.")
def keyed_by_distance(X, query, k):
    row_at = {distance: row for row, distance in enumerate(_distances(X, query))}
    return [row_at[distance] for distance in sorted(row_at)[:k]]


# NearestK


@mistake(of="NearestK", hint="You keep the farthest candidates. Which entry does heapq have on top?")
class EvictsNearest(solution.NearestK):
    def push(self, distance, index):
        super().push(-distance, index)

    def nearest(self):
        return super().nearest()[::-1]


@mistake(of="NearestK", hint="You keep the right candidates, but the list inside a heap is not sorted.")
class HeapOrder(solution.NearestK):
    def nearest(self):
        return [index for _, index in reversed(self._heap)]


@mistake(of="NearestK", hint="Candidates vanish once nearest() has been called. Looking must not change the heap.")
class DrainsHeap(solution.NearestK):
    def nearest(self):
        return [heapq.heappop(self._heap)[1] for _ in range(len(self._heap))][::-1]


@mistake(of="NearestK", hint="The latest candidate always gets in. Should it, if it is farther than all you hold?")
class AlwaysReplaces(solution.NearestK):
    def push(self, distance, index):
        if len(self._heap) == self.k:
            heapq.heappop(self._heap)
        heapq.heappush(self._heap, (-distance, index))


@mistake(of="NearestK", hint="These are the right candidates, as the heap stores them. A heap's list is not sorted.")
class StoredOrder(solution.NearestK):
    def nearest(self):
        return [index for _, index in self._heap]


@mistake(of="NearestK", hint="These are (distance, index) pairs. nearest() returns the indices alone.")
class ReturnsPairs(solution.NearestK):
    def nearest(self):
        return [(-negated, index) for negated, index in sorted(self._heap, reverse=True)]


@mistake(of="NearestK", hint="These are the right candidates, in order of index. Put them in order of distance.")
class IndexOrder(solution.NearestK):
    def nearest(self):
        return sorted(super().nearest())


@mistake(of="NearestK", hint="A newcomer displaces your nearest candidate. It should compete with the farthest.")
class ComparesWithTheNearest(solution.NearestK):
    def push(self, distance, index):
        if len(self._heap) < self.k:
            self._heap.append((-distance, index))
        elif -distance > max(self._heap)[0]:
            self._heap[self._heap.index(max(self._heap))] = -distance, index


@mistake(of="NearestK", hint="You keep k + 1 candidates. Check the size at which your heap counts as full.")
class KeepsOneTooMany(solution.NearestK):
    def __init__(self, k):
        super().__init__(k + 1)


# knn_predict


@mistake(of="knn_predict", hint="Only the single nearest row seems to vote. Where does your code use K?")
def nearest_decides(X_new, X_train, y_train, K=1):
    return solution.knn_predict(X_new, X_train, y_train, 1)


@mistake(of="knn_predict", hint="Every training row seems to vote, however far away. Only K of them should.")
def everyone_votes(X_new, X_train, y_train, K=1):
    return solution.knn_predict(X_new, X_train, y_train, len(X_train))


@mistake(of="knn_predict", hint="You seem to average the labels. What should neighbours 0, 0 and 2 give?")
def rounds_mean_label(X_new, X_train, y_train, K=1):
    return np.round(_neighbours(X_new, X_train, y_train, K).mean(axis=1)).astype(int)


@mistake(of="knn_predict", hint="The largest label nearby wins, even when outvoted. Count the votes.")
def largest_label(X_new, X_train, y_train, K=1):
    return _neighbours(X_new, X_train, y_train, K).max(axis=1)


@mistake(of="knn_predict", hint="These are positions in the list of classes. Labels need not be 0, 1, 2, ...")
def class_position(X_new, X_train, y_train, K=1):
    return np.searchsorted(np.unique(y_train), _vote(_neighbours(X_new, X_train, y_train, K)))


@mistake(
    of="knn_predict", hint="When K equals n, you partition at a position that does not exist. Positions count from 0."
)
def vote_partitions_at_k(X_new, X_train, y_train, K=1):
    return _vote(_picked(X_new, X_train, y_train, lambda row, X: _distances(X, row).argpartition(K)[:K]))


@mistake(of="knn_predict", hint="np.bincount cannot count negative labels, and labels may be any integers.")
def counts_with_bincount(X_new, X_train, y_train, K=1):
    return [np.bincount(votes).argmax() for votes in _neighbours(X_new, X_train, y_train, K)]


@mistake(of="knn_predict", hint="These are the votes of the K farthest rows. Check the direction of your sort.")
def farthest_vote(X_new, X_train, y_train, K=1):
    return _vote(_picked(X_new, X_train, y_train, lambda row, X: _ranked(row, X)[-K:]))


@mistake(of="knn_predict", hint="These votes fit the Manhattan distance. Compare yours with the Euclidean formula.")
def manhattan_vote(X_new, X_train, y_train, K=1):
    return _vote(_picked(X_new, X_train, y_train, lambda row, X: _by_manhattan(row, X)[:K]))


@mistake(of="knn_predict", hint="These votes leave out the very nearest row. It is one of the K neighbours.")
def nearest_has_no_vote(X_new, X_train, y_train, K=1):
    return _vote(_picked(X_new, X_train, y_train, lambda row, X: _ranked(row, X)[1 : K + 1]))


@mistake(
    of="knn_predict",
    hint="These votes fit distances that mix the features. A column minus a flat array broadcasts to d x d.",
)
def column_minus_flat(X_new, X_train, y_train, K=1):
    def nearest(row, X):
        return ((row[:, None] - X[:, None]) ** 2).sum(axis=(1, 2)).argsort()[:K]

    return _vote(_picked(X_new, X_train, y_train, nearest))


@mistake(of="knn_predict", hint="These are the numbers of votes that the winners got. Return the winning labels.")
def returns_the_count(X_new, X_train, y_train, K=1):
    return [np.unique(votes, return_counts=True)[1].max() for votes in _neighbours(X_new, X_train, y_train, K)]


# knn_regress


@mistake(
    of="knn_regress",
    hint="These are the medians of the neighbours' targets. Check which average is asked for.",
)
def median_target(X_new, X_train, y_train, K=1):
    return np.median(_neighbours(X_new, X_train, y_train, K), axis=1)


@mistake(of="knn_regress", hint="Your predictions are K times too large. Check how you combine the targets.")
def summed_targets(X_new, X_train, y_train, K=1):
    return _neighbours(X_new, X_train, y_train, K).sum(axis=1)


@mistake(of="knn_regress", hint="The fractions are lost. Check the dtype of the array that holds your results.")
def integer_result(X_new, X_train, y_train, K=1):
    return solution.knn_regress(X_new, X_train, y_train, K).astype(y_train.dtype)


@mistake(
    of="knn_regress", hint="When K equals n, you partition at a position that does not exist. Positions count from 0."
)
def mean_partitions_at_k(X_new, X_train, y_train, K=1):
    return _picked(X_new, X_train, y_train, lambda row, X: _distances(X, row).argpartition(K)[:K]).mean(axis=1)


@mistake(of="knn_regress", hint="You average the neighbours' indices. Look up their targets first.")
def averages_indices(X_new, X_train, y_train, K=1):
    return solution.knn_regress(X_new, X_train, np.arange(len(X_train)), K)


@mistake(of="knn_regress", hint="These are the means of the K farthest rows. Check the direction of your sort.")
def averages_the_farthest(X_new, X_train, y_train, K=1):
    return _picked(X_new, X_train, y_train, lambda row, X: _ranked(row, X)[-K:]).mean(axis=1)


@mistake(of="knn_regress", hint="Your means leave out the very nearest row. It is one of the K neighbours.")
def mean_skips_the_nearest(X_new, X_train, y_train, K=1):
    return _picked(X_new, X_train, y_train, lambda row, X: _ranked(row, X)[1 : K + 1]).mean(axis=1)


@mistake(of="knn_regress", hint="Nearer neighbours count for more in your mean. All K count equally.")
def weights_by_distance(X_new, X_train, y_train, K=1):
    weights = 1 / np.array([np.sort(_distances(X_train, row))[:K] for row in X_new]).clip(1e-12)
    return np.average(_neighbours(X_new, X_train, y_train, K), axis=1, weights=weights)


@mistake(of="knn_regress", hint="These means fit the Manhattan distance. Compare yours with the Euclidean formula.")
def manhattan_mean(X_new, X_train, y_train, K=1):
    return _picked(X_new, X_train, y_train, lambda row, X: _by_manhattan(row, X)[:K]).mean(axis=1)


# min_max_scale


@mistake(of="min_max_scale", hint="X_new is scaled by its own extremes. Which rows should set the scale?")
def fits_new_rows(X_train, X_new):
    return solution.min_max_scale(X_new, X_new)


@mistake(of="min_max_scale", hint="Do not clip: a new value beyond the training range lands outside [0, 1].")
def clips(X_train, X_new):
    return solution.min_max_scale(X_train, X_new).clip(0, 1)


@mistake(of="min_max_scale", hint="One minimum and range serve the whole table here. Each column needs its own.")
def one_scale_for_all(X_train, X_new):
    return (X_new - X_train.min()) / np.ptp(X_train)


@mistake(of="min_max_scale", hint="A constant training column must give 0 even where X_new holds other values.")
def only_shifts_constant_column(X_train, X_new):
    span = np.ptp(X_train, axis=0)
    return (X_new - X_train.min(axis=0)) / np.where(span > 0, span, 1)


@mistake(of="min_max_scale", hint="You divide by zero. What is the range of a constant column?")
def divides_by_zero(X_train, X_new):
    with np.errstate(divide="ignore", invalid="ignore"):
        return (X_new - X_train.min(axis=0)) / np.ptp(X_train, axis=0)


@mistake(of="min_max_scale", hint="You divide by each column's maximum. The divisor is its range.")
def divides_by_the_maximum(X_train, X_new):
    high = X_train.max(axis=0)
    return (X_new - X_train.min(axis=0)) / np.where(np.ptp(X_train, axis=0) * high == 0, np.inf, high)


@mistake(of="min_max_scale", hint="Your minimum and range cover X_new too. They must come from X_train alone.")
def fits_both_tables(X_train, X_new):
    return solution.min_max_scale(np.vstack([X_train, X_new]), X_new)


@mistake(of="min_max_scale", hint="This is X_train, scaled. It only sets the scale: return X_new.")
def scales_the_training_rows(X_train, X_new):
    return solution.min_max_scale(X_train, X_train)


@mistake(of="min_max_scale", hint="A column that is constant in training comes back unchanged. It should give 0.")
def keeps_constant_column(X_train, X_new):
    return np.where(np.ptp(X_train, axis=0) > 0, solution.min_max_scale(X_train, X_new), X_new)


# choose_k


@mistake(of="choose_k", hint="This k is best on the training rows. Check which rows you measure accuracy on.")
def training_accuracy(X_train, y_train, X_val, y_val, ks):
    return solution.choose_k(X_train, y_train, X_train, y_train, ks)


@mistake(of="choose_k", hint="On a tie you keep the first k in the list, but ks need not be sorted.")
def first_on_tie(X_train, y_train, X_val, y_val, ks):
    return ks[np.argmax(_accuracies(X_train, y_train, X_val, y_val, ks))]


@mistake(of="choose_k", hint="On a tie you keep the largest k. Check the rule for ties.")
def largest_on_tie(X_train, y_train, X_val, y_val, ks):
    return max(zip(_accuracies(X_train, y_train, X_val, y_val, ks), ks, strict=True))[1]


@mistake(of="choose_k", hint="This looks like a position in ks. Return the value of k itself.")
def position_in_ks(X_train, y_train, X_val, y_val, ks):
    return list(ks).index(solution.choose_k(X_train, y_train, X_val, y_val, ks))


@mistake(of="choose_k", hint="On a tie you keep the last k in the list. The smallest should win, wherever it stands.")
def last_on_tie(X_train, y_train, X_val, y_val, ks):
    return ks[::-1][np.argmax(_accuracies(X_train, y_train, X_val, y_val, ks[::-1]))]


@mistake(of="choose_k", hint="This is the best accuracy. Return the k that reaches it.")
def returns_the_accuracy(X_train, y_train, X_val, y_val, ks):
    return max(_accuracies(X_train, y_train, X_val, y_val, ks))


@mistake(of="choose_k", hint="This is the least accurate k. Check the direction of your comparison.")
def least_accurate(X_train, y_train, X_val, y_val, ks):
    return min(zip(_accuracies(X_train, y_train, X_val, y_val, ks), ks, strict=True))[1]


# Right answers at too high a cost


@mistake(of="top_k_time", earns=0.5, hint="Only k rows need to be put in order.")
def sorts_every_row(X, query, k):
    return np.argsort(_distances(X, query))[:k]


@mistake(of="top_k_time", hint="Each neighbour costs a scan of all n distances.")
def scans_for_each_neighbour(X, query, k):
    distances, found = _distances(X, query), []
    for _ in range(k):
        found.append(distances.argmin())
        distances[found[-1]] = np.inf
    return found


@mistake(of="top_k_time", hint="The distances do not change, so measure them once.")
def measures_for_each_neighbour(X, query, k):
    unused, found = np.arange(len(X)), []
    for _ in range(k):
        found.append(unused[_distances(X[unused], query).argmin()])
        unused = unused[unused != found[-1]]
    return found


@mistake(of="top_k_time", hint="An outer product is d x d, and only its diagonal is used.")
def traces_of_outer_products(X, query, k):
    squared = [np.trace(np.outer(gap, gap)) for gap in X - query]
    return heapq.nsmallest(k, range(len(X)), key=squared.__getitem__)


@mistake(of="NearestK_time", hint="An insert into a sorted list can move k elements.")
class KeepsASortedList:
    def __init__(self, k):
        self.k, self.kept = k, []

    def push(self, distance, index):
        bisect.insort(self.kept, (distance, index))
        del self.kept[self.k :]

    def nearest(self):
        return [index for _, index in self.kept]


@mistake(of="NearestK_memory", hint="A candidate that is not among the best k can be forgotten.")
class KeepsEveryCandidate:
    def __init__(self, k):
        self.k, self.seen = k, []

    def push(self, distance, index):
        self.seen.append((distance, index))

    def nearest(self):
        return [index for _, index in heapq.nsmallest(self.k, self.seen)]


@mistake(of="NearestK_time", hint="Finding the farthest of k candidates by a scan takes O(k) time.")
class ScansForTheFarthest(KeepsEveryCandidate):
    def push(self, distance, index):
        self.seen.append((distance, index))
        if len(self.seen) > self.k:
            self.seen.remove(max(self.seen))


@mistake(of="NearestK_memory", hint="When a candidate leaves the heap, its index has to go too.")
class NeverDropsAnIndex:
    def __init__(self, k):
        self.k, self.heap, self.indices = k, [], []

    def push(self, distance, index):
        heapq.heappush(self.heap, (-distance, len(self.indices)))
        self.indices.append(index)
        if len(self.heap) > self.k:
            heapq.heappop(self.heap)

    def nearest(self):
        return [self.indices[position] for _, position in sorted(self.heap, reverse=True)]
