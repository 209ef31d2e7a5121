"""Hidden tests for k-means.

Inputs are filtered until every row has one clearly nearest centre, in every round of a run. Seeding is judged by its
distribution alone, and the risks of all the random tests add up to less than one in a million.
"""

import numpy as np
import pytest
from helpers import (
    MANY_ROWS,
    RISK,
    SCORE,
    blobs,
    draws,
    islands,
    labelled_rows,
    one_from_each_island,
    rows_and_centres,
)
from scipy.spatial.distance import cdist

from autograder.testing import assert_distribution, dealt, question

MARGIN = 1e-3  # far more than an epsilon moves a distance


def is_clear(X, centres):
    """Whether each row has one clearly nearest centre."""
    return (np.diff(np.sort(cdist(X, centres))[:, :2]) > MARGIN).all()


def clear(draw):
    while True:
        X, centres = draw()
        if is_clear(X, centres):
            return X, centres


def scattered(rng, n, k, d):
    """Rows and centres of both signs, in columns on different scales."""
    scales = np.geomspace(1, 4, d)
    return clear(lambda: [(part - 0.5) * scales for part in rows_and_centres(rng, n, k, d)])


def digits(rng, data, n):
    rows = rng.permutation(data.array("digits"))[:n]
    return rows[:, :-1], rows[:, -1].astype(int)


def digits_and_centres(rng, data, n, k):
    X, _ = digits(rng, data, n)
    return clear(lambda: (X, X[:k] + rng.normal(size=(k, 64))))


# assign


@question("assign", points=3)
@pytest.mark.parametrize(("n", "k", "d"), [(60, 5, 3), (7, 7, 7), (25, 4, 1)])
def test_assign_scattered(expect, rng, n, k, d):
    """Finds the nearest centre, for many shapes."""
    for _ in range(2):
        expect.assign(*scattered(rng, n, k, d))


@question("assign", hint="There may be one row, one centre, or more centres than rows, at any distance.")
def test_assign_extremes(expect, rng):
    """Copes with one row, one centre, many centres and long distances."""
    for n, k in ((1, 4), (5, 1), (3, 20)):
        expect.assign(*scattered(rng, n, k, 2))
    expect.assign(*(1e6 * part for part in scattered(rng, 12, 3, 2)))


@question("assign")
def test_assign_digits(expect, rng, data):
    """Assigns handwritten digits to ten centres."""
    expect.assign(*digits_and_centres(rng, data, 40, 10))


# update_centres


@question("update_centres", points=3)
@pytest.mark.parametrize(("n", "k", "d"), [(31, 4, 3), (13, 5, 5), (20, 3, 1)])
def test_update_uneven(expect, rng, n, k, d):
    """Averages clusters of different sizes, whose rows come in any order."""
    X, centres = rows_and_centres(rng, n, k, d)
    expect.update_centres(5 * X + 2, dealt(rng, [*range(k), 1, 1], n), centres)


@question("update_centres", points=2, hint="The answer has a row for every old centre, whether or not it has rows.")
@pytest.mark.parametrize("used", [[1, 2, 4], [0, 2]])
def test_update_empty(expect, rng, used):
    """Keeps the centres of empty clusters, whether first, last or in between."""
    X, centres = rows_and_centres(rng, 14, 5, 3)
    expect.update_centres(X, dealt(rng, used, 14), centres)


@question("update_centres", hint="A cluster may hold one row or all of them, and its mean may be 0.")
def test_update_extremes(expect, rng):
    """Copes with one cluster, a lone row and a mean at the origin."""
    X, centres = rows_and_centres(rng, 6, 3, 2)
    expect.update_centres(X, np.zeros(6, int), centres[:1])
    X[4] = -X[1]
    expect.update_centres(X, np.array([2, 0, 2, 1, 0, 2]), centres)


# inertia


@question("inertia", points=3)
@pytest.mark.parametrize(("n", "k", "d"), [(40, 4, 3), (6, 6, 6), (15, 1, 1)])
def test_inertia_scattered(expect, rng, n, k, d):
    """Adds up the squared distances, for many shapes."""
    expect.inertia(*scattered(rng, n, k, d))


@question("inertia", hint="A centre that is nearest to no row adds nothing, and nor does a row that lies on a centre.")
def test_inertia_idle_centres(expect, rng):
    """Copes with a centre that has no rows, and with rows that are centres."""
    X, _ = blobs(rng, 12, 2, 3)
    expect.inertia(X, np.vstack([X[:2], [[90, -70]], X[5]]))
    expect.inertia(X[:4], X[3::-1])


# lloyd


def rounds_to_settle(X, centres):
    """The number of rounds in which a centre moves, or 0 if the run comes close to a tie."""
    for rounds in range(100):
        if not is_clear(X, centres):
            break
        labels = cdist(X, centres).argmin(axis=1)
        moved = np.array([X[labels == j].mean(axis=0) if j in labels else old for j, old in enumerate(centres)])
        if np.array_equal(moved, centres):
            return rounds
        centres = moved
    return 0


def lasting(draw, rounds):
    """Rows and a start from draw(), whose run is free of ties and takes at least this many rounds."""
    while True:
        X, centres = draw()
        if rounds_to_settle(X, centres) >= rounds:
            return X, centres


def poor_start(rng, n, k, d):
    """All the centres begin at one side of the data."""
    X, _ = blobs(rng, n, d, k, spread=2)
    return X, X[X[:, 0].argsort()[:k]]


@question("lloyd", points=3, hint="A round assigns and then updates. The labels belong to the centres that you return.")
@pytest.mark.parametrize(("n", "k", "d", "max_iter"), [(30, 3, 2, 1), (36, 4, 3, 2), (45, 5, 2, 4)])
def test_lloyd_cut_short(expect, rng, n, k, d, max_iter):
    """Stops after exactly max_iter rounds."""
    expect.lloyd(*lasting(lambda: poor_start(rng, n, k, d), max_iter + 2), max_iter)


@question("lloyd", points=2, hint="Go on for as long as any row changes its cluster.")
@pytest.mark.parametrize(("n", "k", "d", "rounds"), [(40, 4, 3, 5), (60, 5, 1, 13)])
def test_lloyd_to_the_end(expect, rng, n, k, d, rounds):
    """Runs until nothing changes, however slowly the centres creep."""
    expect.lloyd(*lasting(lambda: poor_start(rng, n, k, d), rounds))


@question("lloyd", hint="Go on for as long as any row changes its cluster.")
def test_lloyd_long_run(expect, rng):
    """Takes dozens of rounds if it must, however small the data's scale."""
    X = (np.arange(150) + rng.uniform(0, 0.5, size=150))[:, None] * 1e-5
    expect.lloyd(X, X[:6])


@question("lloyd", hint="An empty cluster keeps its centre and its index.")
def test_lloyd_idle_centre(expect, rng):
    """Keeps a centre that never wins a row."""
    X, centres = lasting(lambda: poor_start(rng, 24, 3, 2), 3)
    expect.lloyd(X, np.insert(centres, 1, [200, -150], axis=0), 50)


@question("lloyd", hint="Even a single centre has to move to the mean, and a run may be settled from the start.")
def test_lloyd_short_runs(expect, rng):
    """Copes with one centre, and with a centre on every row."""
    X, centres = scattered(rng, 9, 1, 3)
    expect.lloyd(X, centres, 5)
    expect.lloyd(X[:4], X[3::-1], 5)


@question("lloyd")
def test_lloyd_digits(expect, rng, data):
    """Clusters a sample of handwritten digits."""
    expect.lloyd(*lasting(lambda: digits_and_centres(rng, data, 40, 3), 2))


# kmeans_pp


def quantiles(rng, X, drawn):
    """Where each draw after the first fell, from 0 to 1, with the rows' chances laid end to end from the least.

    A draw is placed at random within its row's stretch. For right work the results are then independent and uniform,
    although every draw has other chances, so one call of kmeans_pp gives k - 1 samples.
    """
    weights = np.minimum.accumulate(cdist(X[drawn[:-1]], X, "sqeuclidean"))
    own = weights[np.arange(len(weights)), drawn[1:]][:, None]
    below, level = (weights * (weights < own)).sum(axis=1), (weights * (weights == own)).sum(axis=1)
    return (below + level * rng.random(len(weights))) / weights.sum(axis=1)


@question("kmeans_pp", points=4, hint="After a uniform first draw, go by squared distance to the nearest centre.")
@pytest.mark.parametrize(("n", "k", "d"), [(20, 12, 1), (24, 10, 2)])
def test_seeding_every_draw(student, rng, n, k, d):
    """Every draw has the right chances, given the draws before it."""
    X = 100 * rng.normal(size=(n, d)) * np.geomspace(1, 300, n)[:, None]
    runs = draws(student, rng, X, k, times=50)
    assert_distribution(runs[:, 0], np.ones(n), RISK)
    samples = np.concatenate([quantiles(rng, X, drawn) for drawn in runs])
    try:
        assert_distribution(samples, lambda u: u, RISK)
    except AssertionError:
        raise AssertionError(f"Far rows are drawn too {'often' if samples.mean() > 0.5 else 'seldom'}.") from None


@question("kmeans_pp", hint="Every row is equally likely to come first, the last row included.")
def test_seeding_first_draw(student, rng):
    """The first row is drawn uniformly."""
    X = rng.normal(size=(2, 3)) * [[20], [1]]
    assert_distribution(draws(student, rng, X, 1, times=32), [1, 1], RISK)


@question("kmeans_pp", points=2, hint="The distance is Euclidean, and takes in every column.")
def test_seeding_many_columns(student, rng):
    """Weighs a long step in one column against short steps in many."""
    X = rng.normal(scale=0.01, size=(16, 36))
    X[0, -1] += 60
    X[1, :-1] -= 10
    weights = cdist(X, X, "sqeuclidean")
    chances = (weights / weights.sum(axis=1, keepdims=True)).sum(axis=0)
    second = draws(student, rng, X, 2, times=60)[:, 1]
    assert_distribution(np.minimum(second, 2), [*chances[:2], chances[2:].sum()], RISK)


@question("kmeans_pp", hint="A row that is near any earlier centre has little chance. k may be as large as n.")
def test_seeding_extremes(student, rng):
    """Takes one row from each of five far-off groups, and can draw every row there is."""
    X, k, _ = islands(rng, 15, 5, d=3)
    for drawn in draws(student, rng, X, k, times=4):
        one_from_each_island(drawn, None, (X, k, rng))
    for n in (1, 9):
        draws(student, rng, 100 * rng.normal(size=(n, 4)), n, times=1)


# silhouette


@question("silhouette", points=3)
@pytest.mark.parametrize(("n", "k", "d"), [(17, 2, 1), (23, 4, 3), (12, 3, 12)])
def test_silhouette_blobs(expect, rng, n, k, d):
    """Scores overlapping clusters of different sizes."""
    X, labels = blobs(rng, n, d, k + 1, spread=2)
    expect.using(SCORE).silhouette(X, labels % k)


@question("silhouette", hint="Labels are any integers. A row that is nearer to another cluster scores below 0.")
def test_silhouette_poor_clusters(expect, rng):
    """Scores clusters that ignore the data, under any labels."""
    expect.using(SCORE).silhouette(5 * rng.normal(size=(19, 2)), dealt(rng, [-1, 40, 3, 3, -8], 19))


@question("silhouette", hint="A lone row scores 0 and counts in the mean. Its cluster may be another row's nearest.")
def test_silhouette_lone_rows(expect, rng):
    """Copes with clusters of one row, and of two."""
    X, labels = blobs(rng, 11, 2, 2)
    labels[[0, 4, 7, 10]] = 5, 9, 9, 2
    expect.using(SCORE).silhouette(X, labels)
    expect.using(SCORE).silhouette(X[:3], np.array([2, 0, 1]))


@question("silhouette", hint="A row's copy is another row, at distance 0, and it counts in the mean distance.")
def test_silhouette_repeated_rows(expect, rng, data):
    """Scores handwritten digits, some of which appear twice."""
    X, labels = digits(rng, data, 18)
    rows = dealt(rng, np.arange(18), 27)
    expect.using(SCORE).silhouette(X[rows], labels[rows] % 4)


# Cost


@question("assign_memory", points=2, needs="assign", hint="Broadcasting rows against centres makes n x k x d numbers.")
def test_assign_memory_with_many_columns(cost):
    """The memory does not grow as n x k x d when the rows are long."""
    measured = cost.assign(rows_and_centres, n=(64, 256, 1024), k=(1, 4, 16), d=(8, 32, 128))
    measured.memory_grows_at_most("n k + n d + k d")


@question("kmeans_pp_time", needs="kmeans_pp", hint="Only the distances to the rows that are drawn matter.")
def test_seeding_time_with_more_rows(cost):
    """The work is linear in n."""
    cost.using(one_from_each_island).kmeans_pp(islands, n=(64, 256, 1024), k=4).grows_at_most("n k d")


@question("kmeans_pp_time", needs="kmeans_pp", hint="Keep each row's distance to its nearest centre between draws.")
def test_seeding_time_with_both(cost):
    """The work is O(n k d) when k grows with n."""
    cost.using(one_from_each_island).kmeans_pp(islands, n=(16, 64, 256), k=(4, 16, 64), d=1).grows_at_most("n k d")


@question("silhouette_memory", points=2, needs="silhouette", hint="A table for one pair of clusters grows as n² too.")
def test_silhouette_memory_with_more_clusters(cost):
    """The memory is linear in n with four clusters."""
    cost.using(SCORE).silhouette(labelled_rows, n=MANY_ROWS, d=1, k=4).memory_grows_at_most("n d k")
