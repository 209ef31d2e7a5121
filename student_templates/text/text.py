"""Classifying text

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np


def bag_of_words(docs, vocabulary):
    """Return the counts, shape (len(docs), len(vocabulary)): how often each document uses each word.

    docs is a list of lists of words, and vocabulary a list of different words, in the order of the columns.
    Ignore other words. Do not scan the vocabulary for each word, nor a document for each word of the vocabulary.
    """
    raise NotImplementedError


def tf_idf(counts_train, counts):
    """Return counts * ln(N / df), in the shape of counts.

    N is the number of rows of counts_train, and a word's df the number of those that use it.
    The column of a word with df = 0 is 0.
    """
    raise NotImplementedError


def text_knn(counts_new, counts_train, y_train, k, metric):
    """Return the most common label among the k nearest training documents, for each row of counts_new.

    metric is "hamming" (on which words are present), "euclidean" (on the counts) or "cosine" (on TF-IDF, with the
    weights of counts_train). Labels are any integers. Break ties as you like.
    """
    raise NotImplementedError


class NaiveBayes:
    """Multinomial Naive Bayes, with each class's share of the training documents as its prior."""

    def __init__(self, smoothing=1.0):
        """smoothing > 0 is added to the count of every word in every class."""
        raise NotImplementedError

    def fit(self, counts, y):
        """Learn from counts of shape (n, V) and integer labels of shape (n,), and return self."""
        raise NotImplementedError

    def predict(self, counts):
        """Return the most probable label for each row of counts."""
        raise NotImplementedError


def paired_t_test(a, b):
    """Return (t, p) for the differences a - b, where p is two-sided.

    a and b have shape (n,) with n >= 2, and the differences are not all equal.
    """
    raise NotImplementedError


# Answer (why_cosine):
# Write your answer here.

# Answer (reading_p):
# Write your answer here.
