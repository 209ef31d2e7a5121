"""Explaining a model's predictions

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np


def permutation_importance(predict, X, y, rng, repeats=5):
    """Return, for each column of X, the rise in mean squared error when that column alone is permuted.

    predict takes a matrix of rows, and gives one number for each. X has shape (n, d), and y holds its targets.
    Average over `repeats` permutations of each column, drawn from rng, which is a NumPy Generator.
    """
    raise NotImplementedError


def partial_dependence(predict, X, feature, grid):
    """Return, for each value in grid, the mean prediction over the rows of X with that column set to the value.

    predict takes a matrix of rows, and gives one number for each.
    """
    raise NotImplementedError


def shapley_values(predict, x, baseline):
    """Return the exact Shapley value of each of the d features of the row x.

    predict takes a matrix of rows, and gives one number for each. A feature outside the coalition takes its
    value from baseline, which is flat like x. Aim for O(d² 2^d) time.
    """
    raise NotImplementedError


def lime(predict, x, samples, width):
    """Return the d slopes of a weighted least-squares line, with an intercept, through the samples' predictions.

    predict takes a matrix of rows, and gives one number for each. samples has shape (n, d), and its row z has
    the weight exp(-|z - x|² / width²). Aim for no n × n matrix.
    """
    raise NotImplementedError


def integrated_gradients(gradient, x, baseline, steps):
    """Return (x - baseline) times the mean gradient at the fractions (i + ½) / steps of the way from baseline to x.

    i runs from 0 to steps - 1. gradient takes one flat point, and gives the model's flat gradient there.
    """
    raise NotImplementedError


# Answer (what_importance_means):
# Write your answer here.

# Answer (three_explanations):
# Write your answer here.
