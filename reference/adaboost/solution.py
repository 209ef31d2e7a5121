"""AdaBoost with decision stumps."""

import numpy as np

_LEAST_ERROR = 1e-10  # keeps a perfect stump's weight finite


def best_stump(X, y, w):
    """Return (feature, threshold, polarity, error) for the stump with the least weighted error.

    X has shape (n, d), y holds -1 and +1, and the n weights w sum to 1. The stump predicts polarity
    (-1 or +1) where X[:, feature] > threshold, and -polarity elsewhere. Any of several equally good
    stumps will do. Aim for O(d n log n) time.
    """
    stumps = []
    for feature, values in enumerate(X.T):
        thresholds, position = np.unique(values, return_inverse=True)
        # Passing a row makes it a mistake of polarity +1 if it is positive, and mends one if it is negative.
        errors_of_plus = w[y == -1].sum() + np.bincount(position, weights=np.where(y == 1, w, -w)).cumsum()
        for polarity, errors in ((1, errors_of_plus), (-1, 1 - errors_of_plus)):
            best = errors.argmin()
            stumps.append((feature, float(thresholds[best]), polarity, float(errors[best])))
    return min(stumps, key=lambda stump: stump[3])


def stump_weight(error):
    """Return alpha, the weight in the final vote of a stump with this weighted error.

    0 <= error < 1. At error = 0 the answer must be finite and positive.
    """
    return 0.5 * np.log((1 - error) / max(error, _LEAST_ERROR))


def update_weights(w, alpha, y, y_pred):
    """Return the rows' weights for the next round, which sum to 1.

    w, y and y_pred have shape (n,). y_pred holds the latest stump's predictions, -1 or +1, and
    alpha is that stump's weight.
    """
    scaled = w * np.exp(np.where(y_pred == y, -alpha, alpha))
    return scaled / scaled.sum()


def _ask(X, feature, threshold, polarity):
    return np.where(X[:, feature] > threshold, polarity, -polarity)


class AdaBoost:
    """A weighted vote of stumps, each chosen to mend the mistakes of those before it."""

    def __init__(self, n_rounds=50):
        """Store the number of stumps to fit, which is at least 1."""
        self.n_rounds = n_rounds

    def fit(self, X, y):
        """Fit new stumps to X, of shape (n, d), and its labels y, which are -1 or +1. Return self.

        Aim for time that is linear in n_rounds.
        """
        self._stumps, self._alphas = [], []
        w = np.full(len(y), 1 / len(y))
        for _ in range(self.n_rounds):
            *stump, error = best_stump(X, y, w)
            alpha = stump_weight(error)
            w = update_weights(w, alpha, y, _ask(X, *stump))
            self._stumps.append(stump)
            self._alphas.append(alpha)
        return self

    def decision_function(self, X):
        """Return each row's score: the sum of the stumps' predictions, each times its alpha."""
        return np.dot(self._alphas, [_ask(X, *stump) for stump in self._stumps])

    def predict(self, X):
        """Return the sign of each row's score, -1 or +1. A score of exactly 0 may go either way."""
        return np.where(self.decision_function(X) > 0, 1, -1)
