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
