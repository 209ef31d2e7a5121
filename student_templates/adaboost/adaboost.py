"""AdaBoost

Read handout.md, and check your work with: python -m autograder check
"""

import numpy as np


def best_stump(X, y, w):
    """Return (feature, threshold, polarity, error) for the stump with the least weighted error.

    X has shape (n, d), y holds -1 and +1, and the n weights w sum to 1. The stump predicts polarity
    (-1 or +1) where X[:, feature] > threshold, and -polarity elsewhere. Any of several equally good
    stumps will do. Aim for O(d n log n) time.
    """
    raise NotImplementedError


def stump_weight(error):
    """Return alpha, the weight in the final vote of a stump with this weighted error.

    0 <= error < 1. At error = 0 the answer must be finite and positive.
    """
    raise NotImplementedError


def update_weights(w, alpha, y, y_pred):
    """Return the rows' weights for the next round, which sum to 1.

    w, y and y_pred have shape (n,). y_pred holds the latest stump's predictions, -1 or +1, and
    alpha is that stump's weight.
    """
    raise NotImplementedError


class AdaBoost:
    """A weighted vote of stumps, each chosen to mend the mistakes of those before it."""

    def __init__(self, n_rounds=50):
        """Store the number of stumps to fit, which is at least 1."""
        raise NotImplementedError

    def fit(self, X, y):
        """Fit new stumps to X, of shape (n, d), and its labels y, which are -1 or +1. Return self.

        Aim for time that is linear in n_rounds.
        """
        raise NotImplementedError

    def decision_function(self, X):
        """Return each row's score: the sum of the stumps' predictions, each times its alpha."""
        raise NotImplementedError

    def predict(self, X):
        """Return the sign of each row's score, -1 or +1. A score of exactly 0 may go either way."""
        raise NotImplementedError


# Answer (beyond_zero_error):
# Write your answer here.

# Answer (noisy_labels):
# Write your answer here.
