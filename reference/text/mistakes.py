"""Known mistakes in classifying text."""

from functools import partial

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


def _with_euclidean(change, counts_new, counts_train, y_train, k, metric):
    """The reference, but its Euclidean distance sees the changed counts."""
    if metric == "euclidean":
        counts_new, counts_train = change(counts_new), change(counts_train)
    return solution.text_knn(counts_new, counts_train, y_train, k, metric)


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


@mistake(of="bag_of_words", hint="You look up a word that is not in the vocabulary. Such words should be ignored.")
def looks_up_unknown_words(docs, vocabulary):
    column_of = {word: column for column, word in enumerate(vocabulary)}
    return [np.bincount([column_of[word] for word in doc], minlength=len(vocabulary)) for doc in docs]


@mistake(
    of="bag_of_words", hint="You search the vocabulary for a word that is not in it. Such words should be ignored."
)
def searches_for_unknown_words(docs, vocabulary):
    return [np.bincount([vocabulary.index(word) for word in doc], minlength=len(vocabulary)) for doc in docs]


@mistake(
    of="bag_of_words", hint="Each row includes the counts of the documents before it. Start each document from zero."
)
def counts_carry_over(docs, vocabulary):
    return solution.bag_of_words(docs, vocabulary).cumsum(axis=0)


@mistake(of="bag_of_words", hint="Every row holds the totals of all the documents. Are your rows all the same list?")
def one_shared_row(docs, vocabulary):
    return [solution.bag_of_words(docs, vocabulary).sum(axis=0)] * len(docs)


@mistake(of="bag_of_words", hint="An empty document has no row in your answer. It needs a row of zeros.")
def drops_empty_documents(docs, vocabulary):
    return solution.bag_of_words([doc for doc in docs if doc], vocabulary)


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


@mistake(of="tf_idf", hint="A word that no training document uses makes you divide by zero. Its column should be 0.")
def divides_by_zero(counts_train, counts):
    with np.errstate(divide="ignore", invalid="ignore"):
        return counts * np.log(len(counts_train) / _df(counts_train))


@mistake(of="tf_idf", hint="You add 1 to df, which changes every weight. Treat a df of 0 as a case of its own.")
def adds_one_to_df(counts_train, counts):
    return counts * np.log(len(counts_train) / (_df(counts_train) + 1))


@mistake(of="tf_idf", hint="You divide the counts by the document's length. Here the term frequency is the raw count.")
def divides_by_length(counts_train, counts):
    return solution.tf_idf(counts_train, counts) / counts.sum(axis=1, keepdims=True).clip(1)


@mistake(of="tf_idf", hint="Your N is the number of rows of counts. Like df, it must come from counts_train.")
def n_of_the_new_documents(counts_train, counts):
    return _weighted(counts, len(counts), _df(counts_train))


@mistake(
    of="tf_idf", hint="Your N is the number of words in the vocabulary. It should be the number of training documents."
)
def n_of_the_words(counts_train, counts):
    return _weighted(counts, counts.shape[1], _df(counts_train))


@mistake(of="tf_idf", hint="You weight by N / df itself. The logarithm is missing.")
def no_logarithm(counts_train, counts):
    df = _df(counts_train)
    return counts * len(counts_train) / df.clip(1) * (df > 0)


@mistake(of="tf_idf", hint="Your df adds up a word's occurrences. It should count the documents that use the word.")
def occurrences_unguarded(counts_train, counts):
    with np.errstate(divide="ignore", invalid="ignore"):
        return counts * np.log(len(counts_train) / counts_train.sum(axis=0))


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


@mistake(
    of="text_knn", hint="When k equals n, you partition at a position that does not exist. Positions count from 0."
)
def partitions_at_k(counts_new, counts_train, y_train, k, metric):
    np.argpartition(y_train, k)
    return solution.text_knn(counts_new, counts_train, y_train, k, metric)


@mistake(of="text_knn", hint="np.bincount cannot count negative labels, and labels may be any integers.")
def votes_with_bincount(counts_new, counts_train, y_train, k, metric):
    np.bincount(y_train)
    return solution.text_knn(counts_new, counts_train, y_train, k, metric)


@mistake(of="text_knn", hint="Your Euclidean neighbours fit the TF-IDF weights. That metric uses the raw counts.")
def euclidean_on_weights(counts_new, counts_train, y_train, k, metric):
    weigh = partial(solution.tf_idf, counts_train)
    return _with_euclidean(weigh, counts_new, counts_train, y_train, k, metric)


@mistake(of="text_knn", hint="Your cosine fits TF-IDF training rows against raw queries. Weight both in the same way.")
def queries_not_weighted(counts_new, counts_train, y_train, k, metric):
    rest = counts_train, y_train, k, metric
    return _with_cosine(lambda _, train: -counts_new @ _unit(train).T, counts_new, *rest)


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


@mistake(
    of="NaiveBayes", hint="This fits a total that is smoothed only once. It gains the smoothing once for each word."
)
class SmoothsTheTotalOnce(solution.NaiveBayes):
    def fit(self, counts, y):
        super().fit(counts, y)
        totals = (y == self.labels[:, None]) @ counts
        self.log_word = np.log((totals + self.smoothing) / (totals.sum(axis=1, keepdims=True) + self.smoothing))
        return self


@mistake(of="NaiveBayes", hint="This fits priors that count words. A class's prior is its share of the documents.")
class PriorFromWords(solution.NaiveBayes):
    def fit(self, counts, y):
        super().fit(counts, y)
        self.log_prior = np.log((y == self.labels[:, None]) @ counts.sum(axis=1) / counts.sum())
        return self


@mistake(
    of="NaiveBayes",
    hint="This fits a prior that is added as it is. Beside log probabilities, it needs its logarithm too.",
)
class PriorWithoutLogarithm(solution.NaiveBayes):
    def predict(self, counts):
        return self.labels[np.argmax(np.exp(self.log_prior) + counts @ self.log_word.T, axis=1)]


@mistake(
    of="NaiveBayes", hint="This fits word counts divided by a class's documents. Divide by its total number of words."
)
class DividesByDocuments(solution.NaiveBayes):
    def fit(self, counts, y):
        super().fit(counts, y)
        members = y == self.labels[:, None]
        sizes = members.sum(axis=1, keepdims=True) + self.smoothing * counts.shape[1]
        self.log_word = np.log((members @ counts + self.smoothing) / sizes)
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


@mistake(of="paired_t_test", hint="t is right, but p comes from the normal distribution. Use Student's t distribution.")
def normal_tails(a, b):
    t, _ = solution.paired_t_test(a, b)
    return t, 2 * stats.norm.sf(abs(t))


@mistake(
    of="paired_t_test", hint="You divide by the deviation of the differences. t needs the standard error of their mean."
)
def no_root_of_n(a, b):
    return _two_sided(solution.paired_t_test(a, b)[0] / np.sqrt(len(a)), len(a) - 1)


@mistake(of="paired_t_test", hint="p is right, but your t is never negative. It keeps the sign of a - b.")
def unsigned_t(a, b):
    t, p = solution.paired_t_test(a, b)
    return abs(t), p


@mistake(of="paired_t_test", hint="p is right, but t has the wrong sign. The differences are a - b.")
def b_minus_a(a, b):
    return solution.paired_t_test(b, a)


@mistake(
    of="paired_t_test",
    hint="t is right, but you double the area below it. p is the area in the tails, beyond t and -t.",
)
def wrong_tail(a, b):
    t, p = solution.paired_t_test(a, b)
    return t, 2 - p
