"""All features at once, with epsilons and columns. Thresholds hug the upper value, and stumps may be constant."""

import numpy as np
import pandas as pd

EPSILON = 1e-6


def best_stump(X, y, w):
    order = np.argsort(X, axis=0)
    values = np.take_along_axis(X, order, axis=0)
    below = np.vstack([values[:1] - 1, values[:-1]])
    agreement = np.cumsum((w * y)[order][::-1], axis=0)[::-1] * 2 - w @ y
    agreement[values == below] = 0
    row, feature = np.unravel_index(np.abs(agreement).argmax(), X.shape)
    threshold = 0.99 * values[row, feature] + 0.01 * below[row, feature]
    return np.array([feature, threshold, np.sign(agreement[row, feature]), (1 - abs(agreement[row, feature])) / 2])


def stump_weight(error):
    return np.array([0.5 * np.log((1 - error + EPSILON) / (error + EPSILON))])


def update_weights(w, alpha, y, y_pred):
    w[y != y_pred] *= np.exp(2 * alpha)
    w /= w.sum() + EPSILON
    return w[:, None]


class AdaBoost:
    def __init__(self, n_rounds=50):
        self.stumps, self.alphas = np.zeros((n_rounds, 4)), np.zeros((n_rounds, 1))

    def fit(self, X, y):
        w = np.ones(len(y)) / len(y)
        for t in range(len(self.stumps)):
            feature, threshold, polarity, error = self.stumps[t] = best_stump(X, y, w)
            self.alphas[t] = stump_weight(error)
            predicted = np.where(X[:, int(feature)] > threshold, polarity, -polarity)
            w = update_weights(w, self.alphas[t], y, predicted).ravel()
        return self

    def decision_function(self, X):
        features, thresholds, polarities, _ = self.stumps.T
        return np.where(X[:, features.astype(int)] > thresholds, polarities, -polarities) @ self.alphas

    def predict(self, X):
        return pd.Series(np.sign(self.decision_function(X)).ravel())
