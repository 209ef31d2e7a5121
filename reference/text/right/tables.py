"""pandas and SciPy. Answers are sparse matrices, tables and columns, and inputs are changed in place."""

import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.spatial.distance import cdist
from scipy.special import softmax


def bag_of_words(docs, vocabulary):
    rows = np.repeat(np.arange(len(docs)), [len(doc) for doc in docs])
    columns = pd.Index(vocabulary).get_indexer([word for doc in docs for word in doc])
    known = columns >= 0
    return sparse.csr_matrix((np.ones(known.sum()), (rows[known], columns[known])), (len(docs), len(vocabulary)))


def tf_idf(counts_train, counts):
    idf = -np.log(pd.DataFrame(counts_train).gt(0).mean().replace(0, 1))
    return pd.DataFrame(counts) * idf


def text_knn(counts_new, counts_train, y_train, k, metric):
    if metric == "hamming":
        counts_new[counts_new > 1], counts_train[counts_train > 1] = 1, 1
    elif metric == "cosine":
        counts_new, counts_train = tf_idf(counts_train, counts_new), tf_idf(counts_train, counts_train)
    nearest = np.argpartition(cdist(counts_new, counts_train, metric), k - 1, axis=1)[:, :k]
    return pd.DataFrame(y_train[nearest]).mode(axis=1)[[0]]


class NaiveBayes:
    def __init__(self, smoothing=1.0):
        self.smoothing = smoothing

    def fit(self, counts, y):
        groups = pd.DataFrame(counts).groupby(y, sort=False)
        totals = groups.sum() + self.smoothing
        self.sizes, self.chances = groups.size(), totals.div(totals.sum(axis=1), axis=0)
        return self

    def predict(self, counts):
        logs = counts @ np.log2(self.chances.to_numpy()).T + np.log2(self.sizes.to_numpy())
        return pd.DataFrame(softmax(logs, axis=1), columns=self.sizes.index).idxmax(axis=1)


def paired_t_test(a, b):
    a -= b
    t = a.mean() / pd.Series(a).sem()
    return np.array([t, 2 * (1 - stats.t(len(a) - 1).cdf(abs(t)))])
