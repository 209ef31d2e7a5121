import numpy as np
from scipy import stats
from scipy.spatial.distance import cdist


def bag_of_words(docs, vocabulary):
    """Return the counts, shape (len(docs), len(vocabulary)): how often each document uses each word.

    docs is a list of lists of words, and vocabulary a list of different words, in the order of the columns.
    Ignore other words. Do not scan the vocabulary for each word, nor a document for each word of the vocabulary.
    """
    column_of = {word: column for column, word in enumerate(vocabulary)}
    counts = np.zeros((len(docs), len(vocabulary)))
    for row, doc in enumerate(docs):
        for word in doc:
            if word in column_of:
                counts[row, column_of[word]] += 1
    return counts


def tf_idf(counts_train, counts):
    """Return counts * ln(N / df), in the shape of counts.

    N is the number of rows of counts_train, and a word's df the number of those that use it.
    The column of a word with df = 0 is 0.
    """
    df = np.count_nonzero(counts_train, axis=0)
    return counts * np.log(len(counts_train) / np.where(df, df, len(counts_train)))


def _majority(labels):
    names, votes = np.unique(labels, return_counts=True)
    return names[votes.argmax()]


def text_knn(counts_new, counts_train, y_train, k, metric):
    """Return the most common label among the k nearest training documents, for each row of counts_new.

    metric is "hamming" (on which words are present), "euclidean" (on the counts) or "cosine" (on TF-IDF, with the
    weights of counts_train). Labels are any integers. Break ties as you like.
    """
    if metric == "hamming":
        counts_new, counts_train = counts_new > 0, counts_train > 0
    elif metric == "cosine":
        counts_new, counts_train = tf_idf(counts_train, counts_new), tf_idf(counts_train, counts_train)
    distances = cdist(counts_new, counts_train, metric)
    return np.array([_majority(y_train[row.argsort()[:k]]) for row in distances])


class NaiveBayes:
    """Multinomial Naive Bayes, with each class's share of the training documents as its prior."""

    def __init__(self, smoothing=1.0):
        """smoothing > 0 is added to the count of every word in every class."""
        self.smoothing = smoothing

    def fit(self, counts, y):
        """Learn from counts of shape (n, V) and integer labels of shape (n,), and return self."""
        self.labels, sizes = np.unique(y, return_counts=True)
        totals = (y == self.labels[:, None]) @ counts + self.smoothing  # one row for each class
        self.log_prior = np.log(sizes / len(y))
        self.log_word = np.log(totals / totals.sum(axis=1, keepdims=True))
        return self

    def predict(self, counts):
        """Return the most probable label for each row of counts."""
        return self.labels[np.argmax(self.log_prior + counts @ self.log_word.T, axis=1)]


def paired_t_test(a, b):
    """Return (t, p) for the differences a - b, where p is two-sided.

    a and b have shape (n,) with n >= 2, and the differences are not all equal.
    """
    differences, n = a - b, len(a)
    t = differences.mean() / (differences.std(ddof=1) / np.sqrt(n))
    return t, 2 * stats.t.sf(abs(t), n - 1)
