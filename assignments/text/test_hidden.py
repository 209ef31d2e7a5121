"""Hidden tests for classifying text.

Queries are filtered until every valid way of breaking ties gives the same answer, and until no constant answer
is right.
"""

import re
from collections import Counter

import numpy as np
import pytest
from helpers import fitted, long_documents

from autograder.testing import dealt, question


def corpus(rng, n, V):
    """Counts for documents of different lengths. All use word 0, and the later words are ever rarer."""
    counts = rng.integers(1, 6, size=(n, V)) * (rng.uniform(size=(n, V)) < np.geomspace(0.8, 0.15, V))
    counts[:, 0] = rng.integers(1, 8, size=n)
    return counts.astype(float)


def definitions(rng, data, n, V):
    """n WordNet definitions as lists of words, and their V most common words."""
    docs = [re.findall("[a-z]+", text.lower()) for text in rng.choice(data.table("wordnet")["definition"], n)]
    return docs, [word for word, _ in Counter(word for doc in docs for word in doc).most_common(V)]


# bag_of_words


@question("bag_of_words", points=2)
@pytest.mark.parametrize(("n", "V"), [(9, 4), (3, 14)])
def test_bag_counts(expect, rng, n, V):
    """Counts repeated words, in the vocabulary's order."""
    vocabulary = [f"w{number}" for number in rng.permutation(V)]
    expect.bag_of_words([rng.choice(vocabulary, rng.integers(V + 1, 30)).tolist() for _ in range(n)], vocabulary)


@question("bag_of_words", hint="Every document has a row and every word of the vocabulary a column, used or not.")
def test_bag_extremes(expect, rng):
    """Handles empty documents, unused words, and a single document or word."""
    doc = rng.choice(["an", "ant", "plant", "plants"], 20).tolist() + ["ant", "plant"]
    expect.bag_of_words([[], doc, ["tree"], doc[:5], []], ["plant", "a", "ant"])
    expect.bag_of_words([doc], ["plant", "ant"])
    expect.bag_of_words([doc, doc[3:]], ["ant"])


@question("bag_of_words")
def test_bag_definitions(expect, rng, data):
    """Counts the common words of real definitions."""
    expect.bag_of_words(*definitions(rng, data, 25, 40))


# tf_idf


def seen_corpus(rng, n, V):
    """A corpus in which every word occurs."""
    counts = corpus(rng, n, V)
    counts[rng.integers(n, size=V), np.arange(V)] += 1
    return counts


@question("tf_idf", points=3)
@pytest.mark.parametrize(("n", "m", "V"), [(20, 7, 11), (6, 13, 4), (15, 1, 25)])
def test_weights(expect, rng, n, m, V):
    """Weights new documents by the training frequencies."""
    expect.tf_idf(seen_corpus(rng, n, V), seen_corpus(rng, m, V))


@question("tf_idf", hint="A word in no training document gives 0. A word in just one has the highest weight.")
def test_weights_rare_words(expect, rng):
    """Handles words in none, one and all of the training documents."""
    counts_train, counts = seen_corpus(rng, 12, 7), seen_corpus(rng, 5, 7)
    counts_train[:, [2, 6]] = 0
    counts_train[1:, 4], counts_train[0, 4] = 0, 3
    expect.tf_idf(counts_train, np.vstack([counts, np.zeros(7)]))


# text_knn


def distances(counts_new, counts_train, metric):
    """From each new document to each training one, or None if a cosine is undefined."""
    if metric == "hamming":
        return ((counts_new[:, None] > 0) != (counts_train > 0)).sum(axis=2)
    if metric == "euclidean":
        return np.linalg.norm(counts_new[:, None] - counts_train, axis=2)
    df = (counts_train > 0).sum(axis=0)
    idf = np.log(len(counts_train) / df.clip(1)) * (df > 0)
    new, train = counts_new * idf, counts_train * idf
    lengths = np.outer(np.linalg.norm(new, axis=1), np.linalg.norm(train, axis=1))
    return 1 - new @ train.T / lengths if lengths.all() else None


def sure_winner(row, y_train, k):
    """The label that wins outright however the near-ties for the last places are broken, or None."""
    edge = np.sort(row)[k - 1]
    inside, tied = Counter(y_train[row < edge - 1e-3]), Counter(y_train[abs(row - edge) <= 1e-3])
    places = k - inside.total()
    for label in inside + tied:
        fewest = inside[label] + max(0, places - (tied.total() - tied[label]))
        if all(fewest > inside[rival] + min(places, tied[rival]) for rival in inside + tied if rival != label):
            return label
    return None


def voting_problem(rng, labels, n, V, k, metric, m=20):
    """m queries with sure winners, not all the same. The last word is new to training."""
    while True:
        counts_train, counts_new = corpus(rng, n, V), corpus(rng, 4 * m, V)
        for counts in (counts_train, counts_new):
            counts[np.arange(len(counts)), rng.integers(1, V - 1, size=len(counts))] += 1
        counts_train[:, -1] = 0
        y_train = dealt(rng, labels, n)
        table = distances(counts_new, counts_train, metric)
        winners = [] if table is None else [sure_winner(row, y_train, k) for row in table]
        sure = [row for row, label in enumerate(winners) if label is not None][:m]
        if len(sure) == m and len({winners[row] for row in sure}) > 1:
            return counts_new[sure], counts_train, y_train, k, metric


METRICS = ["hamming", "euclidean", "cosine"]


@question("text_knn", points=3, hint="Hamming uses presence, Euclidean the counts, and cosine the TF-IDF weights.")
@pytest.mark.parametrize("metric", METRICS)
def test_knn_nearest(expect, rng, metric):
    """Finds the nearest document under each metric."""
    expect.text_knn(*voting_problem(rng, range(24), 24, 13, 1, metric, m=30))


@question("text_knn", points=3, hint="Labels are any integers, and the winner need not have half of the votes.")
@pytest.mark.parametrize("metric", METRICS)
def test_knn_majority(expect, rng, metric):
    """Takes the most common label, for odd and even k."""
    expect.text_knn(*voting_problem(rng, [0, 1], 25, 14, 3, metric))
    expect.text_knn(*voting_problem(rng, [-4, 2, 5, 30], 32, 11, 6, metric))


@question("text_knn", hint="k may be as large as n, and a document's label must not depend on the rest of the batch.")
def test_knn_extremes(expect, rng):
    """Handles single queries, and k = n."""
    counts_new, counts_train, y_train, *_ = voting_problem(rng, [6, 2, 5], 13, 9, 1, "cosine", m=4)
    for row in counts_new:
        expect.text_knn(row[None], counts_train, y_train, 1, "cosine")
    expect.text_knn(counts_new, counts_train, y_train, 13, "euclidean")  # label 6 has one document more


# NaiveBayes


def log_scores(counts, y, smoothing, queries):
    """Each query's log joint probability with each class."""
    totals = np.array([counts[y == label].sum(axis=0) for label in np.unique(y)]) + smoothing
    return queries @ np.log(totals.T / totals.sum(axis=1)) + np.log([np.mean(y == label) for label in np.unique(y)])


def clear_queries(counts, y, smoothing, queries, margin):
    """The queries whose best class leads by the margin, closest calls first."""
    scores = np.sort(log_scores(counts, y, smoothing, queries), axis=1)
    lead = scores[:, -1] - scores[:, -2]
    return queries[lead.argsort()][np.sort(lead) > margin]


def bayes_problem(rng, sizes, V, smoothing):
    """Classes of unequal size and wordiness, and short queries that are mostly close calls."""
    y = rng.permutation(np.repeat(list(sizes), list(sizes.values())))
    while True:
        rates = {label: rng.uniform(0.1, 1, size=V) * (1 + rank) for rank, label in enumerate(sizes)}
        counts = rng.poisson([rates[label] for label in y]).astype(float)
        queries = np.unique(rng.poisson(6 / V, size=(400, V)), axis=0).astype(float)
        queries = clear_queries(counts, y, smoothing, queries, margin=0.02)
        queries = np.vstack([queries[:50], queries[50::20]])
        if len(set(log_scores(counts, y, smoothing, queries).argmax(axis=1))) == len(sizes):
            return counts, y, queries


@question("NaiveBayes", points=2, hint="Labels are any integers. The prior counts documents, not words.")
@pytest.mark.parametrize("sizes", [{0: 9, 1: 4}, {5: 3, -2: 8, 40: 5}], ids=["two_classes", "three_classes"])
def test_bayes_default(expect, rng, sizes):
    """Weighs priors against words, with the default smoothing."""
    counts, y, queries = bayes_problem(rng, sizes, 7, 1.0)
    fitted(expect, counts, y).predict(queries)


@question("NaiveBayes", points=2, hint="Smoothing enters the numerator once, and the denominator once for each word.")
@pytest.mark.parametrize("smoothing", [0.2, 4.0])
def test_bayes_any_smoothing(expect, rng, smoothing):
    """Uses the smoothing that it is given."""
    counts, y, queries = bayes_problem(rng, {1: 3, 2: 6, 3: 4}, 10, smoothing)
    fitted(expect, counts, y, smoothing).predict(queries)


@question("NaiveBayes", hint="Models must not share their tables, and an empty document gets the most common class.")
def test_bayes_two_models(expect, rng):
    """Two models each label a batch, and a single empty document."""
    problems = [bayes_problem(rng, {0: 3, 1: 7}, 6, 1.0), bayes_problem(rng, {0: 8, 4: 5}, 9, 1.0)]
    models = [fitted(expect, counts, y) for counts, y, _ in problems]
    for model, (_, _, queries) in zip(models, problems, strict=True):
        model.predict(queries)
        model.predict(0 * queries[:1])


@question("NaiveBayes_stability", points=4, needs="NaiveBayes", hint="Take logarithms before any product or power.")
@pytest.mark.parametrize("repeats", [0, 700], ids=["many_words", "repeated_word"])
def test_bayes_thousands_of_words(expect, rng, repeats):
    """Labels documents of thousands of words."""
    y, rates = np.arange(12) % 3, rng.uniform(1, 9, size=(3, 60))
    counts, queries = rng.poisson(rates[y]).astype(float), rng.poisson(8 * rates[y]).astype(float)
    queries[np.arange(12), rates[y].argmax(axis=1)] += repeats
    fitted(expect, counts, y).predict(clear_queries(counts, y, 1.0, queries, margin=5))


# paired_t_test


def paired_runs(rng, n, t):
    """Percentages whose statistic is near t. The runs vary far more than the differences do."""
    noise = rng.normal(size=n)
    noise = (noise - noise.mean()) / noise.std(ddof=1)
    b = rng.uniform(35, 65, size=n)
    return b + rng.uniform(4, 6) * (noise + t * rng.uniform(0.9, 1.1) / np.sqrt(n)), b


@question("paired_t_test", points=3, hint="Work with the differences, and use n - 1 for both the deviation and p.")
@pytest.mark.parametrize(("n", "t"), [(6, 2.5), (13, -1.7), (50, 3.0)])
def test_t_runs(expect, rng, n, t):
    """Tests few runs and many, with either method ahead."""
    expect.paired_t_test(*paired_runs(rng, n, t))


@question("paired_t_test", hint="Two runs are enough, and a run in which the methods draw still counts.")
def test_t_extremes(expect, rng):
    """Handles two runs, drawn runs, and no difference on average."""
    expect.paired_t_test(*paired_runs(rng, 2, -4))
    expect.paired_t_test(*paired_runs(rng, 9, 0))
    a, b = paired_runs(rng, 5, 2)
    expect.paired_t_test(np.append(a, [50, 60]), np.append(b, [50, 60]))


# Cost


@question("bag_of_words_time", points=2, needs="bag_of_words", hint="Unknown words must be quick to look up too.")
def test_bag_time_on_other_words(cost):
    """Long documents are counted without searching a list for each word."""
    cost.bag_of_words(long_documents, n=(48, 192, 768, 3072)).grows_at_most("n log n")
