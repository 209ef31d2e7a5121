"""Public tests for classifying text. The first of each question can be worked by hand."""

import numpy as np
from helpers import fitted, long_documents, matrix

from autograder.testing import question

# The handout's worked example.
VOCABULARY = ["the", "sweet", "fruit", "tree", "leaf"]
DOCS = ["the sweet sweet fruit", "the sweet", "the fruit tree", "the tree leaf leaf", "the leaf"]
COUNTS = matrix([1, 2, 1, 0, 0], [1, 1, 0, 0, 0], [1, 0, 1, 1, 0], [1, 0, 0, 1, 2], [1, 0, 0, 0, 1])
TOPICS = np.array([0, 0, 1, 1, 1])


@question("bag_of_words")
def test_bag_worked_example(expect):
    """Counts the words of the handout's five documents."""
    expect.bag_of_words([doc.split() for doc in DOCS], VOCABULARY)


@question("bag_of_words", hint="Only whole words of the vocabulary count, and every document has a row.")
def test_bag_unknown_words(expect):
    """Ignores unknown words, and keeps an empty document."""
    expect.bag_of_words([["ant", "plant", "ant"], [], ["bee", "cat"]], ["ant", "cat", "dog", "eel"])


@question("tf_idf")
def test_weights_worked_example(expect):
    """Weights the handout's documents."""
    expect.tf_idf(COUNTS, COUNTS.copy())


@question("tf_idf", hint="N and df come from counts_train alone, and a word with df = 0 gives 0.")
def test_weights_new_documents(expect):
    """Weights new documents, with a word that training never saw."""
    expect.tf_idf(matrix([2, 0, 1], [0, 0, 3], [0, 0, 1], [0, 0, 0]), matrix([3, 2, 0], [1, 0, 2]))


@question("text_knn", points=2)
def test_knn_worked_example(expect):
    """Finds a different neighbour for the handout's query under each metric."""
    for metric in ("hamming", "euclidean", "cosine"):
        expect.text_knn(matrix([1, 3, 0, 1, 1], [0, 1, 2, 0, 3]), COUNTS, np.arange(5), 1, metric)


@question("text_knn", hint="Cosine compares TF-IDF directions, with the training weights. Euclidean uses raw counts.")
def test_knn_cosine(expect):
    """Cosine ignores length, and words that every document has. Euclidean distance does not."""
    counts_train = matrix([9, 0, 1], [1, 1, 0], [1, 6, 6], [1, 0, 7], [1, 0, 2])
    queries, y_train = matrix([8, 2, 0], [1, 1, 1], [0, 3, 2], [0, 1, 2]), np.array([0, 1, 2, 0, 0])
    expect.text_knn(queries, counts_train, y_train, 1, "cosine")
    expect.text_knn(queries[:2], counts_train, y_train, 1, "euclidean")


@question("text_knn", hint="Labels are any integers, the k nearest take a vote, and k may be as large as n.")
def test_knn_votes(expect):
    """Lets two neighbours outvote the nearest, and then lets every document vote."""
    counts_train = matrix([1, 0], [2, 0], [3, 0], [0, 5], [0, 6], [0, 7])
    expect.text_knn(matrix([1, 0], [0, 8]), counts_train, np.array([9, -1, -1, 4, 4, 9]), 3, "euclidean")
    expect.text_knn(matrix([1, 0], [0, 8]), counts_train, np.array([9, 2, 2, 4, 4, 4]), 6, "euclidean")


@question("NaiveBayes")
def test_bayes_worked_example(expect):
    """Labels the handout's queries, two more, and an empty document."""
    queries = matrix([0, 1, 0, 1, 0], [0, 2, 0, 1, 0], [0, 0, 1, 0, 0], [0, 1, 0, 2, 0], [0, 1, 0, 0, 1], [0] * 5)
    fitted(expect, COUNTS, TOPICS).predict(queries)


@question("NaiveBayes", hint="Smoothing enters the numerator once, and the denominator once for each word.")
def test_bayes_smoothing(expect):
    """Changes its mind as the smoothing grows, with labels 7 and 3."""
    counts, y = matrix([2, 0, 0], [5, 1, 0], [4, 2, 6]), np.array([7, 3, 3])
    for smoothing in (0.1, 1.0, 8.0):
        fitted(expect, counts, y, smoothing).predict(matrix([2, 0, 0], [3, 1, 0], [0, 0, 1], [1, 2, 0], [6, 0, 1]))


@question("NaiveBayes", points=0.5)
def test_bayes_returns_self(student):
    """fit returns the model, so that calls can be chained."""
    model = student.NaiveBayes()
    assert model.fit(COUNTS, TOPICS) == model, "fit should end with `return self`."
    assert list(model.predict(COUNTS)) == list(TOPICS), "Each training document should get its own topic."


@question("NaiveBayes_stability", needs="NaiveBayes", hint="A product of thousands of probabilities rounds to 0.")
def test_bayes_long_documents(expect):
    """Labels documents of thousands of words, spread over a large vocabulary."""
    counts = np.tile(matrix([3, 1], [1, 3]), 50)
    fitted(expect, counts, np.array([0, 1])).predict(10 * counts)


@question("NaiveBayes_stability", needs="NaiveBayes", hint="A probability to the power of 900 rounds to 0 too.")
def test_bayes_repeated_word(expect):
    """Labels documents that repeat one word 900 times."""
    fitted(expect, COUNTS, TOPICS).predict(matrix([0, 900, 0, 0, 0], [0, 0, 0, 900, 0], [0, 1, 0, 0, 900]))


@question("paired_t_test")
def test_t_worked_example(expect):
    """Tests the handout's four runs."""
    expect.paired_t_test(np.array([72.0, 81, 66, 77]), np.array([70.0, 75, 64, 71]))


@question("paired_t_test", hint="t has the sign of a - b, and p lies between 0 and 1 either way.")
def test_t_negative(expect):
    """Gives a negative t when b is ahead."""
    expect.paired_t_test(np.array([60.0, 75, 52, 68, 80]), np.array([64.0, 73, 59, 69, 80]))


@question("bag_of_words_time", needs="bag_of_words", hint="`in`, `index` and `count` each scan a whole list.")
def test_bag_time(cost):
    """A larger vocabulary does not make each word slower to count."""
    cost.bag_of_words(long_documents).grows_at_most("n log n")
