"""Known mistakes in AdaBoost."""

import numpy as np
import solution

from autograder.testing import mistake


def _stumps(X, y, w, polarities=(1, -1), thresholds=np.unique):
    """Every (feature, threshold, polarity, error), each from a pass over the rows."""
    return [
        (feature, threshold, polarity, w[solution._ask(X, feature, threshold, polarity) != y].sum())
        for feature in range(X.shape[1])
        for threshold in thresholds(X[:, feature])
        for polarity in polarities
    ]


def _best(stumps):
    return min(stumps, key=lambda stump: stump[3])


def _even(n):
    return np.full(n, 1 / n)


def _midway(X, stump):
    """The same stump, with its threshold in the middle of the gap. A hint needs the student's own threshold."""
    feature, threshold, *rest = stump
    above = X[X[:, feature] > threshold, feature]
    return feature, (threshold + above.min()) / 2 if len(above) else threshold, *rest


def _with_row_share(X, y, stump):
    return *stump[:3], np.mean(solution._ask(X, *stump[:3]) != y)


# best_stump


@mistake(of="best_stump", hint="Every row counts equally in your error. Where does your code use w?")
def ignores_weights(X, y, w):
    return solution.best_stump(X, y, _even(len(y)))


@mistake(of="best_stump", hint="Only polarity +1 is tried. The positive rows may lie below the threshold.")
def one_polarity(X, y, w):
    return _best(_stumps(X, y, w, polarities=[1]))


@mistake(of="best_stump", hint="The polarity is backwards. It is the prediction above the threshold.")
def polarity_backwards(X, y, w):
    return solution.best_stump(X, -y, w)


@mistake(of="best_stump", hint="The threshold is one value too high. A row equal to the threshold is not above it.")
def at_least(X, y, w):
    feature, threshold, polarity, error = solution.best_stump(X, y, w)
    return feature, X[X[:, feature] > threshold, feature].min(), polarity, error


@mistake(of="best_stump", hint="You score a cut between two equal values, but no threshold can part them.")
def cuts_equal_values(X, y, w):
    feature, rank, polarity, error = solution.best_stump(X.argsort(axis=0, kind="stable").argsort(axis=0), y, w)
    return feature, np.sort(X[:, feature])[int(rank)], polarity, error


@mistake(of="best_stump", hint="Evenly spaced thresholds can miss the best gap. Take the candidates from the data.")
def threshold_grid(X, y, w):
    return _best(_stumps(X, y, w, thresholds=lambda values: np.linspace(values.min(), values.max(), 100)))


@mistake(of="best_stump", hint="Your error counts every row equally. Where does your code use w?")
def ignores_weights_midway(X, y, w):
    return _midway(X, solution.best_stump(X, y, _even(len(y))))


@mistake(of="best_stump", hint="You try polarity +1 alone. The positive rows may lie below the threshold.")
def one_polarity_midway(X, y, w):
    return _midway(X, _best(_stumps(X, y, w, polarities=[1])))


@mistake(of="best_stump", hint="Your polarity is the prediction below the threshold. It should be the one above.")
def polarity_backwards_midway(X, y, w):
    return _midway(X, solution.best_stump(X, -y, w))


@mistake(of="best_stump", hint="The stump is right, but its error is divided by n. The weights already sum to 1.")
def error_over_n(X, y, w):
    *stump, error = solution.best_stump(X, y, w)
    return *stump, error / len(y)


@mistake(of="best_stump", hint="The stump is right, but its error is n times too small. The weights already sum to 1.")
def error_over_n_midway(X, y, w):
    return _midway(X, error_over_n(X, y, w))


@mistake(
    of="best_stump", hint="The stump is right, but you report the share of wrong rows. The error is their total weight."
)
def reports_row_share(X, y, w):
    return _with_row_share(X, y, solution.best_stump(X, y, w))


@mistake(of="best_stump", hint="You flip the polarity, but report the error from before the flip.")
def flips_without_the_error(X, y, w):
    feature, threshold, polarity, error = _midway(X, solution.best_stump(X, y, w))
    return feature, threshold, polarity, error if polarity == 1 else 1 - error


# best_stump_time


@mistake(of="best_stump_time", hint="Each threshold predicts all the rows again.")
def predicts_for_each_threshold(X, y, w):
    return _best(_stumps(X, y, w))


@mistake(of="best_stump_time", hint="The rows are sorted, but their weights are summed afresh at each cut.")
def sorts_then_sums(X, y, w):
    stumps = []
    for feature, values in enumerate(X.T):
        order = values.argsort()
        values, positive, negative = values[order], (w * (y == 1))[order], (w * (y == -1))[order]
        for cut in np.flatnonzero(values[:-1] < values[1:]) + 1:
            error = positive[:cut].sum() + negative[cut:].sum()
            stumps += [(feature, values[cut - 1], 1, error), (feature, values[cut - 1], -1, 1 - error)]
    return _best(stumps)


@mistake(of="best_stump_time", hint="A table of thresholds against rows has n² entries, even without a loop.")
def threshold_table(X, y, w):
    stumps = []
    for feature, values in enumerate(X.T):
        for polarity in (1, -1):
            errors = (np.where(values > values[:, None], polarity, -polarity) != y) @ w
            stumps.append((feature, values[errors.argmin()], polarity, errors.min()))
    return _best(stumps)


@mistake(of="best_stump_time", hint="Every column is sorted again for each feature.")
def sorts_every_column_for_each_feature(X, y, w):
    stumps = []
    for feature in range(X.shape[1]):
        order = np.argsort(X, axis=0)[:, feature]
        stumps.append((feature, *solution.best_stump(X[order, feature, None], y[order], w[order])[1:]))
    return min(stumps, key=lambda stump: stump[3])


# stump_weight


@mistake(of="stump_weight", hint="Your answer is twice the right one. Compare it with the handout's formula.")
def no_half(error):
    return 2 * solution.stump_weight(error)


@mistake(of="stump_weight", hint="The sign is wrong: a better stump should get more say. Is the ratio upside down?")
def upside_down(error):
    return -solution.stump_weight(error)


@mistake(of="stump_weight", hint="This is a logarithm to base 2. The weight update uses exp, so alpha needs ln.")
def base_two(error):
    return solution.stump_weight(error) / np.log(2)


@mistake(of="stump_weight", hint="An error of 0 gives an infinite weight, which would turn the row weights into nan.")
def infinite_at_zero(error):
    return solution.stump_weight(error) if error else np.inf


@mistake(of="stump_weight", hint="A perfect stump gets no say at all. It should get a large one.")
def zero_at_zero(error):
    return solution.stump_weight(error) if error else 0.0


@mistake(
    of="stump_weight", hint="An error of 0 makes you divide by zero. A perfect stump needs a large but finite weight."
)
def raises_at_zero(error):
    return 0.5 * np.log((1 - error) / error)


@mistake(of="stump_weight", hint="This is half of the odds themselves. The logarithm is missing.")
def no_logarithm(error):
    return 0.5 * (1 - error) / max(error, 1e-10)


@mistake(of="stump_weight", hint="You divide by the error after taking the logarithm. Check your brackets.")
def divides_after_the_logarithm(error):
    return 0.5 * np.log(1 - error) / max(error, 1e-10)


@mistake(of="stump_weight", hint="The 1/2 is inside your logarithm. It should multiply the result.")
def half_inside(error):
    return 2 * solution.stump_weight(error) - np.log(2)


@mistake(
    of="stump_weight",
    hint="A stump that is worse than a coin toss gets 0 from you. The formula gives it a negative weight.",
)
def never_negative(error):
    return max(solution.stump_weight(error), 0.0)


# update_weights


@mistake(of="update_weights", hint="These weights are in the right proportions, but they do not sum to 1.")
def not_normalised(w, alpha, y, y_pred):
    return w * np.exp(-alpha * y * y_pred)


@mistake(of="update_weights", hint="The rows that the stump got right gain weight. Check the sign in the exponent.")
def rewards_right_rows(w, alpha, y, y_pred):
    return solution.update_weights(w, -alpha, y, y_pred)


@mistake(of="update_weights", hint="Only the wrong rows are rescaled. With this alpha, the right ones must shrink too.")
def only_wrong_rows(w, alpha, y, y_pred):
    return solution.update_weights(w, alpha / 2, y, y_pred)


@mistake(of="update_weights", hint="The old weights are forgotten. Each new weight is a multiple of the old one.")
def forgets_old_weights(w, alpha, y, y_pred):
    return solution.update_weights(_even(len(w)), alpha, y, y_pred)


@mistake(
    of="update_weights",
    hint="The weights come back as they were. Each row needs its own factor, by whether it was right.",
)
def unchanged(w, alpha, y, y_pred):
    return w


@mistake(of="update_weights", hint="The wrong rows gain far too much: your exponent is twice what it should be.")
def twice_the_exponent(w, alpha, y, y_pred):
    return solution.update_weights(w, 2 * alpha, y, y_pred)


@mistake(
    of="update_weights",
    hint="Your factor follows the prediction alone. It depends on whether prediction and label agree.",
)
def by_prediction_alone(w, alpha, y, y_pred):
    return solution.update_weights(w, alpha, np.ones_like(y), y_pred)


@mistake(of="update_weights", hint="You divide the new weights by n. Divide them by their own total.")
def divides_by_n(w, alpha, y, y_pred):
    return w * np.exp(-alpha * y * y_pred) / len(w)


# AdaBoost


@mistake(of="AdaBoost", hint="The scores are right, but predict follows the first stump alone. All of them vote.")
class FirstStumpDecides(solution.AdaBoost):
    def predict(self, X):
        return solution._ask(X, *self._stumps[0])


@mistake(of="AdaBoost", hint="Every stump has an equal vote in your score. Where does it use alpha?")
class EqualVotes(solution.AdaBoost):
    def decision_function(self, X):
        return sum(solution._ask(X, *stump) for stump in self._stumps)


@mistake(of="AdaBoost", hint="Your score is a weighted mean of the votes. It should be their weighted sum.")
class MeanVote(solution.AdaBoost):
    def decision_function(self, X):
        return super().decision_function(X) / sum(self._alphas)


@mistake(of="AdaBoost", hint="predict gives 0 for the negative class. The labels are -1 and +1.")
class PredictsZeroOrOne(solution.AdaBoost):
    def predict(self, X):
        return (self.decision_function(X) > 0).astype(int)


@mistake(of="AdaBoost", hint="Every round picks the same stump. Do the new weights reach the next round?")
class NeverReweights(solution.AdaBoost):
    def fit(self, X, y):
        first = solution.AdaBoost(1).fit(X, y)
        self._stumps, self._alphas = first._stumps * self.n_rounds, first._alphas * self.n_rounds
        return self


@mistake(of="AdaBoost", hint="Your fit stops once the training rows are all right. Run every one of the rounds.")
class StopsEarly(solution.AdaBoost):
    def fit(self, X, y):
        scores = np.zeros(len(y))
        super().fit(X, y)
        for done, (alpha, stump) in enumerate(zip(self._alphas, self._stumps, strict=True), start=1):
            scores += alpha * solution._ask(X, *stump)
            if np.all(scores * y > 0):
                del self._stumps[done:], self._alphas[done:]
                break
        return self


@mistake(of="AdaBoost", hint="A second fit keeps the stumps of the first. Start each fit with none.")
class KeepsOldStumps(solution.AdaBoost):
    def fit(self, X, y):
        stumps, alphas = getattr(self, "_stumps", []), getattr(self, "_alphas", [])
        super().fit(X, y)
        self._stumps, self._alphas = stumps + self._stumps, alphas + self._alphas
        return self


@mistake(of="AdaBoost", hint="decision_function gives only the signs. It should give the weighted sums themselves.")
class ScoresAreSigns(solution.AdaBoost):
    def decision_function(self, X):
        return np.sign(super().decision_function(X))


@mistake(of="AdaBoost", hint="Your score holds only the last stump's vote. Add up the votes of all the rounds.")
class LastStumpOnly(solution.AdaBoost):
    def decision_function(self, X):
        return self._alphas[-1] * solution._ask(X, *self._stumps[-1])


@mistake(
    of="AdaBoost",
    hint="Every stump votes +1 above its threshold in your score. Use the polarity that it was fitted with.",
)
class IgnoresPolarity(solution.AdaBoost):
    def decision_function(self, X):
        return np.dot(self._alphas, [solution._ask(X, *stump[:2], 1) for stump in self._stumps])


@mistake(
    of="AdaBoost", hint="Each round's weights reflect only the latest stump. Build them on those of the round before."
)
class RestartsWeights(solution.AdaBoost):
    def fit(self, X, y):
        self._stumps, self._alphas, w = [], [], _even(len(y))
        for _ in range(self.n_rounds):
            *stump, error = solution.best_stump(X, y, w)
            self._stumps.append(stump)
            self._alphas.append(solution.stump_weight(error))
            w = solution.update_weights(_even(len(y)), self._alphas[-1], y, solution._ask(X, *stump))
        return self


@mistake(
    of="AdaBoost",
    hint="The scores are right, but predict gives every stump an equal vote. It is the sign of the score.",
)
class PlainMajority(solution.AdaBoost):
    def predict(self, X):
        return np.where(sum(solution._ask(X, *stump) for stump in self._stumps) > 0, 1, -1)


# AdaBoost_time


@mistake(of="AdaBoost_time", hint="Each round rebuilds the weights by running every earlier stump.")
class WeightsFromScratch(solution.AdaBoost):
    def fit(self, X, y):
        self._stumps, self._alphas = [], []
        for _ in range(self.n_rounds):
            w = np.exp(-y * self.decision_function(X))
            *stump, error = solution.best_stump(X, y, w / w.sum())
            self._stumps.append(stump)
            self._alphas.append(solution.stump_weight(error))
        return self


@mistake(of="AdaBoost_time", hint="Each round multiplies out the whole table of earlier predictions.")
class GrowingTable(solution.AdaBoost):
    def fit(self, X, y):
        self._stumps, self._alphas, table = [], [], np.zeros((0, len(y)))
        for _ in range(self.n_rounds):
            w = np.exp(-y * table.sum(axis=0))
            *stump, error = solution.best_stump(X, y, w / w.sum())
            self._stumps.append(stump)
            self._alphas.append(solution.stump_weight(error))
            table = np.vstack([table, solution.stump_weight(error) * solution._ask(X, *stump)])
        return self
