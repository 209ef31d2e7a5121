"""Known mistakes in k-means."""

import numpy as np
import solution
from scipy.spatial.distance import cdist

from autograder.testing import mistake

# assign


@mistake(of="assign", hint="These are the farthest centres. Look for the least distance.")
def farthest_centre(X, centres):
    return cdist(X, centres).argmax(axis=1)


@mistake(of="assign", hint="This is each centre's nearest row. Each row needs its nearest centre: check the axis.")
def nearest_row(X, centres):
    return cdist(X, centres).argmin(axis=0)


@mistake(of="assign", hint="These centres are nearest by the sum of absolute differences. Square each difference.")
def city_blocks(X, centres):
    return cdist(X, centres, "cityblock").argmin(axis=1)


@mistake(of="assign", hint="These are the distances to the nearest centres. Return the centres' indices.")
def returns_distances(X, centres):
    return cdist(X, centres).min(axis=1)


@mistake(of="assign_memory")
def broadcasts_everything(X, centres):
    return ((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)


@mistake(of="assign_memory")
def keeps_every_difference(X, centres):
    differences = [X - centre for centre in centres]
    return np.argmin([np.linalg.norm(difference, axis=1) for difference in differences], axis=0)


# update_centres


@mistake(of="update_centres", hint="An empty cluster's centre becomes nan, the mean of no rows. Keep its old centre.")
def mean_of_nothing(X, labels, centres):
    return solution.update_centres(X, labels, np.full_like(centres, np.nan))


@mistake(of="update_centres", hint="An empty cluster's centre jumps to the origin. It should stay where it was.")
def empty_at_origin(X, labels, centres):
    return solution.update_centres(X, labels, np.zeros_like(centres))


@mistake(of="update_centres", hint="Empty clusters are missing from your answer. Each keeps its centre and its index.")
def drops_empty(X, labels, centres):
    return solution.update_centres(X, labels, centres)[np.unique(labels)]


@mistake(of="update_centres", hint="A centre has one value in every column. Average each column by itself.")
def mean_of_all_columns(X, labels, centres):
    return solution.update_centres(np.broadcast_to(X.mean(axis=1, keepdims=True), X.shape), labels, centres)


@mistake(of="update_centres", hint="The rows are grouped by their nearest centre. Group them by the given labels.")
def assigns_again(X, labels, centres):
    return solution.update_centres(X, solution.assign(X, centres), centres)


# inertia


@mistake(of="inertia", hint="This is the sum of the distances. Inertia adds up their squares.")
def not_squared(X, centres):
    return cdist(X, centres).min(axis=1).sum()


@mistake(of="inertia", hint="This is the mean over the rows. Inertia is the sum.")
def mean_inertia(X, centres):
    return solution.inertia(X, centres) / len(X)


@mistake(of="inertia", hint="Every centre counts for every row. A row pays only for its nearest centre.")
def every_centre(X, centres):
    return cdist(X, centres, "sqeuclidean").sum()


@mistake(of="inertia", hint="This adds up each centre's nearest row, not each row's nearest centre. Check the axis.")
def sums_over_centres(X, centres):
    return cdist(X, centres, "sqeuclidean").min(axis=0).sum()


# lloyd


@mistake(of="lloyd", hint="The labels belong to the centres before the last update. Assign once more at the end.")
def stale_labels(X, centres, max_iter=100):
    before, labels = solution.lloyd(X, centres, max_iter - 1)
    return solution.update_centres(X, labels, before), labels


@mistake(of="lloyd", hint="These are the centres one round too early. Update them max_iter times.")
def one_round_short(X, centres, max_iter=100):
    return solution.lloyd(X, centres, max_iter - 1)


@mistake(of="lloyd", hint="These are the centres one round too late. Update them only max_iter times.")
def one_round_more(X, centres, max_iter=100):
    return solution.lloyd(X, centres, max_iter + 1)


@mistake(of="lloyd", hint="Your run ends after one round. Are the old and the new centres one and the same array?")
def compares_with_itself(X, centres, max_iter=100):
    return solution.lloyd(X, centres, 1)


@mistake(of="lloyd", hint="No centre moves when all rows start in cluster 0. Do your old labels begin as zeros?")
def starts_from_zero_labels(X, centres, max_iter=100):
    return solution.lloyd(X, centres, max_iter if solution.assign(X, centres).any() else 0)


# kmeans_pp


def _seed(X, k, rng, weigh, first=None):
    """weigh turns the distances from the rows drawn so far, of shape (drawn, n), into the rows' weights."""
    drawn = [rng.integers(len(X)) if first is None else first]
    while len(drawn) < k:
        weights = weigh(cdist(X[drawn], X))
        weights[drawn] = 0
        drawn.append(rng.choice(len(X), p=weights / weights.sum()))
    return drawn


@mistake(of="kmeans_pp", hint="The chances follow the distance. They should follow its square.")
def plain_distance(X, k, rng):
    return _seed(X, k, rng, lambda distances: distances.min(axis=0))


@mistake(of="kmeans_pp", hint="You always take the farthest row. Draw one, with chances that favour far rows.")
def farthest_first(X, k, rng):
    drawn = [rng.integers(len(X))]
    while len(drawn) < k:
        drawn.append(cdist(X[drawn], X).min(axis=0).argmax())
    return drawn


@mistake(of="kmeans_pp", hint="Only the newest centre counts in your weights. Use the nearest of all those drawn.")
def newest_centre_only(X, k, rng):
    return _seed(X, k, rng, lambda distances: distances[-1] ** 2)


@mistake(of="kmeans_pp", hint="Row 0 always comes first. The first row is drawn too, uniformly.")
def starts_at_row_zero(X, k, rng):
    return _seed(X, k, rng, lambda distances: distances.min(axis=0) ** 2, first=0)


@mistake(of="kmeans_pp", hint="The indices are sorted. Return them in the order in which they were drawn.")
def sorts_the_draws(X, k, rng):
    return np.sort(solution.kmeans_pp(X, k, rng))


@mistake(of="kmeans_pp", hint="The chances follow the fourth power of the distance. Is it squared twice?")
def squared_twice(X, k, rng):
    return _seed(X, k, rng, lambda distances: distances.min(axis=0) ** 4)


@mistake(of="kmeans_pp_time")
def measures_every_centre_again(X, k, rng):
    return _seed(X, k, rng, lambda distances: distances.min(axis=0) ** 2)


@mistake(of="kmeans_pp_time")
def searches_the_stored_distances(X, k, rng):
    drawn, table = [rng.integers(len(X))], np.empty((k, len(X)))
    for j in range(1, k):
        table[j - 1] = ((X - X[drawn[-1]]) ** 2).sum(axis=1)
        nearest = table[:j].min(axis=0)
        drawn.append(rng.choice(len(X), p=nearest / nearest.sum()))
    return drawn


@mistake(of="kmeans_pp_time")
def all_pairs_first(X, k, rng):
    table, drawn, nearest = cdist(X, X, "sqeuclidean"), [rng.integers(len(X))], np.inf
    while len(drawn) < k:
        nearest = np.minimum(nearest, table[drawn[-1]])
        drawn.append(rng.choice(len(X), p=nearest / nearest.sum()))
    return drawn


# silhouette


def _scores(X, labels, metric="euclidean", itself=0, lone=0.0, pooled=False):
    """Each row's silhouette, from a table of all the distances."""
    scores = []
    for distances, own in zip(cdist(X, X, metric), labels, strict=True):
        mates = distances[labels == own]
        others = [labels != own] if pooled else [labels == other for other in set(labels) - {own}]
        a, b = mates.sum() / max(len(mates) - 1 + itself, 1), min(distances[rows].mean() for rows in others)
        scores.append((b - a) / max(a, b) if len(mates) > 1 else lone)
    return np.array(scores)


@mistake(of="silhouette", hint="a counts the row's distance to itself. Average over the other rows of its cluster.")
def counts_itself(X, labels):
    return _scores(X, labels, itself=1).mean()


@mistake(of="silhouette", hint="The distances are squared. Unlike inertia, the silhouette takes the square root.")
def squared_distances(X, labels):
    return _scores(X, labels, metric="sqeuclidean").mean()


@mistake(of="silhouette", hint="b averages over all the other clusters together. Take the nearest one alone.")
def pools_other_clusters(X, labels):
    return _scores(X, labels, pooled=True).mean()


@mistake(of="silhouette", hint="A row that is alone in its cluster scores 1 here, as if a were 0. It should score 0.")
def lone_row_scores_one(X, labels):
    return _scores(X, labels, lone=1.0).mean()


@mistake(of="silhouette", hint="Rows that are alone in their cluster are left out of the mean. Each counts, as a 0.")
def skips_lone_rows(X, labels):
    scores = _scores(X, labels, lone=np.nan)
    return np.nansum(scores) / max(np.isfinite(scores).sum(), 1)


@mistake(of="silhouette_memory")
def table_of_distances(X, labels):
    return _scores(X, labels).mean()


@mistake(of="silhouette_memory")
def table_for_each_pair_of_clusters(X, labels):
    groups, total = [X[labels == label] for label in np.unique(labels)], 0.0
    for own in groups:
        if len(own) > 1:
            a = cdist(own, own).sum(axis=1) / (len(own) - 1)
            b = np.min([cdist(own, other).mean(axis=1) for other in groups if other is not own], axis=0)
            total += np.sum((b - a) / np.maximum(a, b))
    return total / len(X)
