"""Known mistakes in logistic regression."""

import numpy as np
import solution

from autograder.testing import mistake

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
