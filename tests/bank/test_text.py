"""The text reference agrees with scikit-learn, with SciPy and with its handout."""

import numpy as np
import pytest
from scipy import stats
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier

VOCABULARY = ["the", "sweet", "fruit", "tree", "leaf"]
DOCS = ["the sweet sweet fruit", "the sweet", "the fruit tree", "the tree leaf leaf", "the leaf"]


@pytest.fixture
def text(reference):
    return reference("text")


@pytest.fixture
def corpus():
    """(counts_new, counts_train, y_train), with unbalanced labels."""
    generator = np.random.default_rng(0)
    counts = generator.poisson(np.geomspace(3, 0.3, 40), size=(130, 40)).astype(float)
    return counts[:80], counts[80:], generator.choice([-3, 2, 9], size=50, p=[0.5, 0.3, 0.2])


def count(text, *docs):
    return text.bag_of_words([doc.split() for doc in docs], VOCABULARY)


def weighted(counts_train, counts):
    """scikit-learn's TF-IDF, less the 1 that it adds to each factor."""
    return TfidfTransformer(norm=None, smooth_idf=False).fit(counts_train).transform(counts).toarray() - counts


def test_counts_match_scikit_learn(text):
    docs = [*DOCS, "", "sweeter than the fruit"]
    np.testing.assert_array_equal(count(text, *docs), CountVectorizer(vocabulary=VOCABULARY).transform(docs).toarray())


def test_weights_match_scikit_learn(text, corpus):
    new, train, _ = corpus
    np.testing.assert_allclose(text.tf_idf(train, new), weighted(train, new), atol=1e-12)


@pytest.mark.parametrize("k", [1, 5])
@pytest.mark.parametrize("metric", ["hamming", "euclidean", "cosine"])
def test_neighbours_match_scikit_learn_where_distances_do_not_tie(text, corpus, metric, k):
    new, train, y = corpus
    represent = {"hamming": np.sign, "euclidean": np.copy, "cosine": lambda counts: weighted(train, counts)}[metric]
    model = KNeighborsClassifier(k, metric=metric).fit(represent(train), y)
    distances, _ = model.kneighbors(represent(new), k + 1)
    clear = new[distances[:, k] - distances[:, k - 1] > 1e-9]
    assert len(clear) >= 10
    np.testing.assert_array_equal(text.text_knn(clear, train, y, k, metric), model.predict(represent(clear)))


@pytest.mark.parametrize("smoothing", [0.05, 1, 20])
@pytest.mark.parametrize("length", [1, 500])
def test_naive_bayes_matches_scikit_learn(text, corpus, smoothing, length):
    new, train, y = corpus
    want = MultinomialNB(alpha=smoothing).fit(train, y).predict(length * new)
    np.testing.assert_array_equal(text.NaiveBayes(smoothing).fit(train, y).predict(length * new), want)


@pytest.mark.parametrize("n", [2, 7, 50])
def test_t_test_matches_scipy(text, n):
    a, b = np.random.default_rng(n).normal(size=(2, n))
    assert text.paired_t_test(a, b) == pytest.approx(tuple(stats.ttest_rel(a, b)))


def test_handout_weights_and_neighbours(text):
    counts, query = count(text, *DOCS), count(text, "the sweet sweet sweet tree leaf")
    assert text.tf_idf(counts, counts)[0] == pytest.approx([0, 1.833, 0.916, 0, 0], abs=5e-4)
    for metric, nearest in [("hamming", 3), ("euclidean", 0), ("cosine", 1)]:
        assert text.text_knn(query, counts, np.arange(5), 1, metric).tolist() == [nearest]


def test_handout_naive_bayes(text):
    model = text.NaiveBayes().fit(count(text, *DOCS), np.array([0, 0, 1, 1, 1]))
    np.testing.assert_allclose(np.exp(model.log_word) * [[11], [14]], [[3, 4, 2, 1, 1], [4, 1, 2, 3, 4]])
    assert model.predict(count(text, "sweet tree", "fruit")).tolist() == [0, 1]


def test_handout_t_test(text):
    t, p = text.paired_t_test(np.array([72.0, 81, 66, 77]), np.array([70.0, 75, 64, 71]))
    assert (round(t, 3), round(p, 4)) == (3.464, 0.0405)
