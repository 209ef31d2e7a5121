"""k-means clustering

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np


def assign(X, centres):
    """Return, for each row of X, the index of its nearest centre by Euclidean distance.

    X has shape (n, d) and centres has shape (k, d). Any of several equally near centres will do.
    Do not build an array of n x k x d numbers.
    """
    raise NotImplementedError


def update_centres(X, labels, centres):
    """Return the new centres, of shape (k, d): row j is the mean of the rows of X whose label is j.

    labels holds n integers from 0 to k - 1. A cluster without rows keeps its centre from `centres`.
    """
    raise NotImplementedError


def inertia(X, centres):
    """Return the sum, over the rows of X, of the squared distance to the nearest centre."""
    raise NotImplementedError


def lloyd(X, centres, max_iter=100):
    """Return (centres, labels) after max_iter rounds of assigning and updating, from these centres.

    max_iter is at least 1. Stop sooner once nothing changes. The centres keep their order, and
    labels gives each row's nearest centre among those that you return.
    """
    raise NotImplementedError


def kmeans_pp(X, k, rng):
    """Return the indices of k rows of X to start from, in the order drawn from the NumPy Generator rng.

    The first is uniform. Each other is drawn in proportion to its squared distance from the nearest
    row drawn so far. X has no repeated rows, and 1 <= k <= n. Aim for O(n k d) time.
    """
    raise NotImplementedError


def silhouette(X, labels):
    """Return the mean silhouette of the rows of X, with Euclidean distance.

    labels holds any n integers, at least two of them distinct. A row that is alone in its cluster
    scores 0. Do not build an n x n matrix.
    """
    raise NotImplementedError


# Answer (choosing_k):
# Write your answer here.

# Answer (rare_colours):
# Write your answer here.
