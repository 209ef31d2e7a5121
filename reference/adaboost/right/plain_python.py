"""Lists and loops. Thresholds are midpoints, no stump is constant, and the last of equal stumps wins."""

import math


def best_stump(X, y, w):
    best = None
    for feature in range(len(X[0])):
        rows = sorted(zip([row[feature] for row in X], y, w, strict=True))
        error = sum(weight for _, label, weight in rows if label < 0)
        for i, (value, label, weight) in enumerate(rows[:-1]):
            error += weight if label > 0 else -weight
            if value != rows[i + 1][0]:
                for polarity, cost in ((-1, 1 - error), (1, error)):
                    if best is None or cost <= best[3]:
                        best = [feature, (value + rows[i + 1][0]) / 2, polarity, cost]
    return best


def stump_weight(error):
    return 10 if error <= 0 else (math.log(1 - error) - math.log(error)) / 2


def update_weights(w, alpha, y, y_pred):
    # With the alpha of these predictions, the wrong rows and the right rows each end with half of the weight.
    error = sum(w[i] for i in range(len(w)) if y[i] != y_pred[i])
    return [w[i] / (2 * (error if y[i] != y_pred[i] else 1 - error)) for i in range(len(w))]


def vote(row, stump):
    feature, threshold, polarity, _ = stump
    return -polarity if row[feature] <= threshold else polarity


class AdaBoost:
    def __init__(self, n_rounds=50):
        self.n_rounds = n_rounds

    def fit(self, X, y):
        X, y = X.tolist(), y.tolist()
        self.stumps, self.alphas, w = [], [], [1 / len(y)] * len(y)
        while len(self.stumps) < self.n_rounds:
            stump = best_stump(X, y, w)
            self.stumps = self.stumps + [stump]
            self.alphas.append(stump_weight(stump[3]))
            if stump[3] < 1e-12:
                break
            w = update_weights(w, self.alphas[-1], y, [vote(row, stump) for row in X])
        return self

    def decision_function(self, X):
        return [sum(a * vote(row, stump) for a, stump in zip(self.alphas, self.stumps, strict=True)) for row in X]

    def predict(self, X):
        return [1 if score >= 0 else -1 for score in self.decision_function(X)]
