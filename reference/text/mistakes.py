"""Known mistakes in classifying text."""

import numpy as np
import solution
from scipy import stats

from autograder.testing import mistake


def _df(counts):
    return np.count_nonzero(counts, axis=0)


def _weighted(counts, N, df):
    return counts * np.log(N / df.clip(1)) * (df > 0)


def _unit(A):
    return A / np.linalg.norm(A, axis=1, keepdims=True).clip(1e-12)


def _vote(distances, y_train, k):
    return np.array([solution._majority(labels) for labels in y_train[distances.argsort(axis=1)[:, :k]]])


def _with_cosine(distance, counts_new, counts_train, y_train, k, metric):
    """The reference, but for its cosine distance."""
    if metric != "cosine":
        return solution.text_knn(counts_new, counts_train, y_train, k, metric)
    return _vote(distance(*(solution.tf_idf(counts_train, part) for part in (counts_new, counts_train))), y_train, k)


# bag_of_words


@mistake(of="bag_of_words", hint="These say whether a word occurs. Count how many times it does.")
def presence(docs, vocabulary):
    return np.sign(solution.bag_of_words(docs, vocabulary))


@mistake(of="bag_of_words", hint="These columns are in alphabetical order. Keep the order of the vocabulary.")
def sorted_columns(docs, vocabulary):
    return solution.bag_of_words(docs, sorted(vocabulary))


@mistake(of="bag_of_words", hint="A word is being found inside longer words. Match whole words, not joined text.")
def substrings(docs, vocabulary):
    return [[" ".join(doc).count(word) for word in vocabulary] for doc in docs]


@mistake(of="bag_of_words_time", hint="Each word is searched for in the vocabulary list.")
def searches_the_list(docs, vocabulary):
    counts, known = np.zeros((len(docs), len(vocabulary))), set(vocabulary)
    for row, doc in enumerate(docs):
        for word in doc:
            if word in known:
                counts[row, vocabulary.index(word)] += 1
    return counts


@mistake(of="bag_of_words_time", hint="Each word of the vocabulary rescans the document.")
def rescans_the_document(docs, vocabulary):
    return [[doc.count(word) for word in vocabulary] for doc in docs]


# tf_idf


@mistake(of="tf_idf", hint="These use logarithms to base 10. Use the natural logarithm.")
def base_ten(counts_train, counts):
    return solution.tf_idf(counts_train, counts) / np.log(10)


@mistake(of="tf_idf", hint="df is the number of documents that use a word, not the number of times that it is used.")
def counts_occurrences(counts_train, counts):
    return _weighted(counts, len(counts_train), counts_train.sum(axis=0))


@mistake(of="tf_idf", hint="N and df must come from counts_train, not from the documents being weighted.")
def frequencies_of_the_new_documents(counts_train, counts):
    return solution.tf_idf(counts, counts)


@mistake(of="tf_idf", hint="A word that no training document uses must give 0, not the weight of a rare word.")
def unseen_words_weigh_most(counts_train, counts):
    return _weighted(counts, len(counts_train), _df(counts_train).clip(1))


# text_knn


@mistake(of="text_knn", hint="Hamming distance compares which words are present, not how often they occur.")
def hamming_on_counts(counts_new, counts_train, y_train, k, metric):
    if metric != "hamming":
        return solution.text_knn(counts_new, counts_train, y_train, k, metric)
    return _vote((counts_new[:, None] != counts_train).sum(axis=2), y_train, k)


@mistake(of="text_knn", hint="These are the least similar documents. A high cosine means near, not far.")
def least_similar(*args):
    return _with_cosine(lambda new, train: _unit(new) @ _unit(train).T, *args)


@mistake(of="text_knn", hint="Long documents are winning. Divide each dot product by the lengths of both vectors.")
def dot_product(*args):
    return _with_cosine(lambda new, train: -new @ train.T, *args)


@mistake(of="text_knn", hint="This fits the cosine of the raw counts. Weight both matrices by TF-IDF first.")
def cosine_on_counts(counts_new, counts_train, *rest):
    return _with_cosine(lambda *_: -_unit(counts_new) @ _unit(counts_train).T, counts_new, counts_train, *rest)


@mistake(of="text_knn", hint="These are the labels of the single nearest document. Let all k vote.")
def ignores_k(counts_new, counts_train, y_train, k, metric):
    return solution.text_knn(counts_new, counts_train, y_train, 1, metric)


# NaiveBayes


@mistake(of="NaiveBayes", hint="This fits a model without priors. A class with more documents starts ahead.")
class NoPrior(solution.NaiveBayes):
    def predict(self, counts):
        return self.labels[np.argmax(counts @ self.log_word.T, axis=1)]


@mistake(of="NaiveBayes", hint="A repeated word is being counted once. Each occurrence is evidence.")
class EachWordOnce(solution.NaiveBayes):
    def predict(self, counts):
        return super().predict(np.sign(counts))


@mistake(of="NaiveBayes", hint="These are positions in the list of classes. Return the labels themselves.")
class ReturnsPositions(solution.NaiveBayes):
    def predict(self, counts):
        return np.searchsorted(self.labels, super().predict(counts))


@mistake(of="NaiveBayes", hint="This fits a smoothing of 1. Use the value that the model was given.")
class AlwaysAddsOne(solution.NaiveBayes):
    def __init__(self, smoothing=1.0):
        super().__init__()


@mistake(of="NaiveBayes", hint="A class's word probabilities must sum to 1. What does smoothing add to its total?")
class UnsmoothedTotal(solution.NaiveBayes):
    def fit(self, counts, y):
        super().fit(counts, y)
        totals = (y == self.labels[:, None]) @ counts
        self.log_word = np.log((totals + self.smoothing) / totals.sum(axis=1, keepdims=True))
        return self


@mistake(of="NaiveBayes_stability", hint="Every class's product has rounded to 0, so the first wins. Add logarithms.")
class MultipliesProbabilities(solution.NaiveBayes):
    def predict(self, counts):
        products = np.prod(np.exp(self.log_word) ** counts[:, None], axis=2)
        return self.labels[np.argmax(np.exp(self.log_prior) * products, axis=1)]


@mistake(of="NaiveBayes_stability", hint="A power can round to 0 before its logarithm is taken. Simplify log(p ** c).")
class LogarithmOfAPower(solution.NaiveBayes):
    def predict(self, counts):
        logs = np.log(np.exp(self.log_word) ** counts[:, None]).sum(axis=2)
        return self.labels[np.argmax(self.log_prior + logs, axis=1)]


# paired_t_test


def _two_sided(t, freedom):
    return t, 2 * stats.t.sf(abs(t), freedom)


@mistake(of="paired_t_test", hint="This p is one-sided. Count both tails.")
def one_sided(a, b):
    t, p = solution.paired_t_test(a, b)
    return t, p / 2


@mistake(of="paired_t_test", hint="This deviation divides by n, as NumPy does by default. Divide by n - 1.")
def population_deviation(a, b):
    return _two_sided(np.mean(a - b) / np.std(a - b) * np.sqrt(len(a)), len(a) - 1)


@mistake(of="paired_t_test", hint="t is right, but n differences have n - 1 degrees of freedom.")
def n_degrees_of_freedom(a, b):
    return _two_sided(solution.paired_t_test(a, b)[0], len(a))


@mistake(of="paired_t_test", hint="This is the unpaired test. Take the deviation of the differences.")
def unpaired(a, b):
    return _two_sided(np.mean(a - b) / np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / len(a)), 2 * len(a) - 2)


@mistake(of="paired_t_test", hint="A probability cannot exceed 1. Which tail do you need when t is negative?")
def forgets_the_sign(a, b):
    t, _ = solution.paired_t_test(a, b)
    return t, 2 * stats.t.sf(t, len(a) - 1)
