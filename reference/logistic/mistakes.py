"""Known mistakes in logistic regression."""

import math

import numpy as np
import solution

from autograder.testing import mistake


def _descend(w, lr, n_iter, gradient):
    for _ in range(n_iter):
        w = w - lr * gradient(w)
    return w


def _penalty_gradient(w, lamb):
    return 2 * lamb * np.r_[0, w[1:]]


# sigmoid


@mistake(of="sigmoid", hint="Your curve falls as z grows. Check the sign in the exponent.")
def mirrored(z):
    return solution.sigmoid(-z)


@mistake(of="sigmoid", hint="Your values never fall below 1. Check which terms are in the denominator.")
def missing_brackets(z):
    return 1 / 1 + np.exp(-z)


@mistake(of="sigmoid", hint="Negative scores give probabilities above 1/2. Each sign of z needs its own formula.")
def one_branch(z):
    return solution.sigmoid(np.abs(z))


@mistake(
    of="sigmoid",
    hint="A function for one number, such as math.exp, is given a whole array. NumPy's work on each entry.",
)
def math_exp(z):
    return 1 / (1 + math.exp(-z))


@mistake(
    of="sigmoid", hint="An `if`, or Python's max or min, is given a whole array. Each entry needs its own decision."
)
def branches_on_the_array(z):
    return 1 / (1 + np.exp(-z)) if z >= 0 else np.exp(z) / (1 + np.exp(z))


@mistake(
    of="sigmoid", hint="Your values leave the range from 0 to 1. Check the sign between the terms of the denominator."
)
def minus_in_the_denominator(z):
    with np.errstate(divide="ignore"):
        return 1 / (1 - np.exp(-z))


# get_nll_loss


@mistake(of="get_nll_loss", hint="You average over the rows. This loss is their sum.")
def mean_loss(X, y, w):
    return solution.get_nll_loss(X, y, w) / len(X)


@mistake(
    of="get_nll_loss", hint="This is the log-likelihood itself. A loss should be positive, and fall as fit improves."
)
def log_likelihood(X, y, w):
    return -solution.get_nll_loss(X, y, w)


@mistake(
    of="get_nll_loss", hint="You reward the wrong class. A high score should make label 1 likely: check each sign."
)
def classes_swapped(X, y, w):
    return solution.get_nll_loss(X, y, -w)


@mistake(of="get_nll_loss", hint="Each row with label 0 costs ln 2. Your formula is for labels -1 and +1, not 0 and 1.")
def signed_formula(X, y, w):
    return np.logaddexp(0, -y * (X @ w)).sum()


@mistake(of="get_nll_loss", hint="Only the rows with label 1 count in your loss. What does a row with label 0 cost?")
def positives_only(X, y, w):
    return solution.get_nll_loss(X[y == 1], y[y == 1], w)


@mistake(
    of="get_nll_loss",
    hint="Rows with label 0 lower your loss. The minus sign applies to both terms: check your brackets.",
)
def minus_on_one_term(X, y, w):
    return 2 * positives_only(X, y, w) - solution.get_nll_loss(X, y, w)


@mistake(
    of="get_nll_loss",
    hint="For label 0 you take 1 minus the logarithm. You need the logarithm of 1 minus the probability.",
)
def one_minus_the_logarithm(X, y, w):
    log_p = -np.logaddexp(0, -X @ w)
    return -np.sum(y * log_p + (1 - y) * (1 - log_p))


@mistake(of="get_nll_loss", hint="Your scores leave out w[0]. Column 0 of X is already the bias column.")
def loss_without_bias(X, y, w):
    return solution.get_nll_loss(X[:, 1:], y, w[1:])


@mistake(of="get_nll_loss", hint="These are the losses of the single rows. Return their sum.")
def loss_of_each_row(X, y, w):
    return np.logaddexp(0, X @ w) - y * (X @ w)


@mistake(
    of="get_nll_loss",
    hint="Every label meets every row's probability. A column times a flat array broadcasts to n x n.",
)
def column_times_flat(X, y, w):
    scores = (X @ w)[:, None]
    return np.sum(np.logaddexp(0, scores) - y * scores)


# get_nll_loss_stability


def _cross_entropy(p, y):
    return -np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))


@mistake(of="get_nll_loss_stability", hint="A probability rounds to 0 or 1 before its logarithm. Work from the score.")
def log_of_sigmoid(X, y, w):
    return _cross_entropy(1 / (1 + np.exp(-X @ w)), y)


@mistake(of="get_nll_loss_stability", hint="Clipping caps what a confident mistake costs. The true loss has no cap.")
def clipped(X, y, w):
    return _cross_entropy(np.clip(solution.sigmoid(X @ w), 1e-15, 1 - 1e-15), y)


@mistake(
    of="get_nll_loss_stability", hint="Your loss is infinite, as exp overflows above 709 and underflows below -745."
)
def overflows(X, y, w):
    scores = X @ w
    return np.sum(np.log1p(np.exp(scores)) - y * scores)


# nll_gradient


@mistake(of="nll_gradient", hint="Your gradient is n times too small. The loss is a sum, not a mean.")
def mean_gradient(X, y, w):
    return solution.nll_gradient(X, y, w) / len(X)


@mistake(of="nll_gradient", hint="This is the gradient of the log-likelihood. The loss is its negative.")
def ascent_direction(X, y, w):
    return -solution.nll_gradient(X, y, w)


@mistake(of="nll_gradient", hint="You compare the labels with the scores. Compare them with the probabilities.")
def no_sigmoid(X, y, w):
    return X.T @ (X @ w - y)


@mistake(of="nll_gradient", hint="You keep a factor p(1 - p). It cancels against the derivative of the logarithm.")
def keeps_sigmoid_slope(X, y, w):
    p = solution.sigmoid(X @ w)
    return X.T @ ((p - y) * p * (1 - p))


@mistake(
    of="nll_gradient", hint="You round each probability to 0 or 1. The gradient uses the probabilities themselves."
)
def hard_predictions(X, y, w):
    return X.T @ ((X @ w >= 0).astype(float) - y)


@mistake(
    of="nll_gradient", hint="You use the probability of label 0 where that of label 1 belongs. Check the score's sign."
)
def mirrored_probabilities(X, y, w):
    return solution.nll_gradient(X, y, -w)


@mistake(of="nll_gradient", hint="You add up all the derivatives. Sum over the rows only, to keep one for each weight.")
def one_number(X, y, w):
    return solution.nll_gradient(X, y, w).sum()


@mistake(
    of="nll_gradient", hint="Rows with label 0 add nothing to your gradient. Your formula is for labels -1 and +1."
)
def signed_gradient(X, y, w):
    return -X.T @ (y * solution.sigmoid(-y * (X @ w)))


# fit_logistic


@mistake(
    of="fit_logistic", hint="Your answer stops short when the steps are tiny. Make every step, however small it is."
)
def stops_when_settled(X, y, lamb, lr, n_iter):
    w = np.zeros(X.shape[1])
    for _ in range(n_iter):
        step = lr * (solution.nll_gradient(X, y, w) + 2 * lamb * np.r_[0, w[1:]])
        w = w - step
        if np.linalg.norm(step) < 1e-6:
            break
    return w


@mistake(of="fit_logistic", hint="You penalise the bias too. w[0] is left out of the penalty.")
def penalises_bias(X, y, lamb, lr, n_iter):
    w = np.zeros(X.shape[1])
    for _ in range(n_iter):
        w = w - lr * (solution.nll_gradient(X, y, w) + 2 * lamb * w)
    return w


@mistake(of="fit_logistic", hint="Your penalty pulls half as hard as it should. Differentiate it again: it has no 1/2.")
def half_penalty(X, y, lamb, lr, n_iter):
    return solution.fit_logistic(X, y, lamb / 2, lr, n_iter)


@mistake(of="fit_logistic", hint="Your weights do not depend on lamb. Add the gradient of the penalty.")
def no_penalty(X, y, lamb, lr, n_iter):
    return solution.fit_logistic(X, y, 0.0, lr, n_iter)


@mistake(of="fit_logistic", hint="You divide the gradient by n. The loss is a sum, and lr is used as it is given.")
def mean_steps(X, y, lamb, lr, n_iter):
    return solution.fit_logistic(X, y, lamb, lr / len(X), n_iter)


@mistake(of="fit_logistic", hint="You take one step too few. Check the bounds of your loop.")
def one_step_short(X, y, lamb, lr, n_iter):
    return solution.fit_logistic(X, y, lamb, lr, n_iter - 1)


@mistake(of="fit_logistic", hint="Your steps raise the loss. Which way does the gradient point?")
def climbs(X, y, lamb, lr, n_iter):
    return solution.fit_logistic(X, y, lamb, -lr, n_iter)


@mistake(of="fit_logistic", hint="Your penalty pushes the weights away from 0. Check the sign of its gradient.")
def penalty_pushes_outwards(X, y, lamb, lr, n_iter):
    return solution.fit_logistic(X, y, -lamb, lr, n_iter)


@mistake(of="fit_logistic", hint="You divide the loss's gradient by n. The loss is a sum over the rows.")
def averages_only_the_loss(X, y, lamb, lr, n_iter):
    return solution.fit_logistic(X, y, lamb * len(X), lr / len(X), n_iter)


@mistake(of="fit_logistic", hint="You divide the penalty by n, as some courses do. Here lamb is used as it is given.")
def penalty_over_n(X, y, lamb, lr, n_iter):
    return solution.fit_logistic(X, y, lamb / len(X), lr, n_iter)


@mistake(of="fit_logistic", hint="The penalty's gradient is not multiplied by lr. The step scales the whole gradient.")
def penalty_outside_the_step(X, y, lamb, lr, n_iter):
    return solution.fit_logistic(X, y, lamb / lr, lr, n_iter)


@mistake(
    of="fit_logistic",
    hint="w[0] never moves from 0. It is free of the penalty, but it still follows the loss's gradient.",
)
def bias_stays_zero(X, y, lamb, lr, n_iter):
    return solution.fit_logistic(X * (np.arange(X.shape[1]) > 0), y, lamb, lr, n_iter)


@mistake(of="fit_logistic", hint="Your weights start at 1. They should start at zero.")
def weights_start_at_one(X, y, lamb, lr, n_iter):
    return _descend(
        np.ones(X.shape[1]), lr, n_iter, lambda w: solution.nll_gradient(X, y, w) + _penalty_gradient(w, lamb)
    )


# decision_boundary


@mistake(of="decision_boundary", hint="The two numbers are right, but the slope comes first.")
def intercept_first(w):
    return solution.decision_boundary(w)[::-1]


@mistake(of="decision_boundary", hint="Both signs are wrong. What happens to a term that crosses the equals sign?")
def keeps_signs(w):
    return w[1] / w[2], w[0] / w[2]


@mistake(of="decision_boundary", hint="This is x1 against x2. Solve the equation for the other variable.")
def axes_swapped(w):
    return solution.decision_boundary(w[[0, 2, 1]])


@mistake(
    of="decision_boundary", hint="The slope is right, but the intercept is not divided by w[2]. Divide every term."
)
def intercept_not_divided(w):
    return -w[1] / w[2], -w[0]


@mistake(
    of="decision_boundary",
    hint="The slope is right, but the intercept has the wrong sign. w[0] crosses the equals sign too.",
)
def intercept_keeps_its_sign(w):
    return -w[1] / w[2], w[0] / w[2]


@mistake(
    of="decision_boundary",
    hint="The intercept is right, but the slope has the wrong sign. The x1 term crosses over too.",
)
def slope_keeps_its_sign(w):
    return w[1] / w[2], -w[0] / w[2]


@mistake(of="decision_boundary", hint="You take the last weight as the bias. The bias is w[0].")
def bias_last(w):
    return solution.decision_boundary(np.roll(w, 1))


# Right answers at too high a cost


@mistake(of="nll_gradient_time", hint="The probabilities are the same for every weight, so compute them once.")
def scores_for_each_weight(X, y, w):
    return np.array([column @ (solution.sigmoid(X @ w) - y) for column in X.T])


@mistake(of="nll_gradient_time", hint="Each row needs only its own score, not those of all the rows.")
def scores_for_each_row(X, y, w):
    return sum((solution.sigmoid(X @ w)[i] - y[i]) * X[i] for i in range(len(X)))


@mistake(of="nll_gradient_time", hint="A diagonal matrix takes n x n work to scale n rows.")
def diagonal_matrix(X, y, w):
    return (np.diag(solution.sigmoid(X @ w) - y) @ X).sum(axis=0)


@mistake(of="nll_gradient_time", hint="The rank takes an SVD, which is O(nd min(n, d)). The gradient does not need it.")
def checks_the_rank(X, y, w):
    if np.linalg.matrix_rank(X) < min(X.shape):
        print("X does not have full rank")
    return solution.nll_gradient(X, y, w)
