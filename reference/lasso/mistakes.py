"""Known mistakes in the lasso."""

import numpy as np
import solution

from autograder.testing import mistake


def _gradient(beta, X, t):
    return 2 * (X.T @ (X @ beta - t))


def _least_squares(X, t):
    return np.linalg.lstsq(X, t, rcond=None)[0]


# soft_threshold


@mistake(of="soft_threshold", hint="Small entries vanish, as they should, but the large ones have to move too.")
def does_not_shrink(x, alpha):
    return solution.hard_threshold(x, alpha)


@mistake(of="soft_threshold", hint="The magnitudes are right. What has happened to the negative entries?")
def loses_sign(x, alpha):
    return np.maximum(np.abs(x) - alpha, 0)


@mistake(
    of="soft_threshold",
    hint="No result is ever negative. Check what you clip at 0, and when the sign goes on.",
)
def sign_before_clipping(x, alpha):
    return np.maximum(np.sign(x) * (np.abs(x) - alpha), 0)


@mistake(of="soft_threshold", hint="Entries smaller than alpha overshoot and change sign. They should stop at 0.")
def overshoots(x, alpha):
    return x - alpha * np.sign(x)


# hard_threshold


@mistake(of="hard_threshold", hint="Check what happens to an entry whose magnitude is exactly alpha.")
def keeps_equal(x, alpha):
    return np.where(np.abs(x) >= alpha, x, 0.0)


@mistake(of="hard_threshold", hint="Large negative entries vanish. It is the magnitude that decides.")
def drops_negatives(x, alpha):
    return np.where(x > alpha, x, 0.0)


@mistake(of="hard_threshold", hint="This is the soft threshold. The hard one leaves its survivors unchanged.")
def shrinks(x, alpha):
    return solution.soft_threshold(x, alpha)


# lasso_objective


@mistake(of="lasso_objective", hint="You average the squared errors. This objective has no 1/n.")
def mean_error(beta, lamb, X, t):
    return np.mean((X @ beta - t) ** 2) + lamb * np.abs(beta).sum()


@mistake(of="lasso_objective", hint="You halve the squared error, as some books do. This objective has no 1/2.")
def half_error(beta, lamb, X, t):
    return np.sum((X @ beta - t) ** 2) / 2 + lamb * np.abs(beta).sum()


@mistake(of="lasso_objective", hint="Negative weights lower your penalty. Check the definition of the L1 norm.")
def signed_penalty(beta, lamb, X, t):
    return np.sum((X @ beta - t) ** 2) + lamb * beta.sum()


@mistake(of="lasso_objective", hint="Your error term is the length of the residual. Check its exponent.")
def unsquared_error(beta, lamb, X, t):
    return np.linalg.norm(X @ beta - t) + lamb * np.abs(beta).sum()


# max_step


@mistake(
    of="max_step",
    hint="This uses the Frobenius norm, np.linalg.norm's default, which is not a singular value.",
)
def frobenius(X):
    return 1 / (2 * np.linalg.norm(X) ** 2)


@mistake(of="max_step", hint="Your step is twice too large. Our gradient has a factor that some books leave out.")
def twice_the_step(X):
    return 2 * solution.max_step(X)


@mistake(
    of="max_step",
    hint="Doubling X should divide the step by 4, but it only halves yours. Check the exponent.",
)
def unsquared_sigma(X):
    return 1 / (2 * np.linalg.norm(X, ord=2))


@mistake(of="max_step", hint="You square once too often. How do the eigenvalues of X.T @ X relate to sigma?")
def squared_eigenvalue(X):
    return 1 / (2 * np.linalg.norm(X, ord=2) ** 4)


# ISTA


@mistake(of="ISTA", hint="Your answer stops short when the steps are tiny. Make every step, however small it is.")
def stops_when_settled(beta_init, lamb, eta, X, t, n_iter=1000):
    beta = beta_init
    for _ in range(n_iter):
        beta, before = solution.ISTA(beta, lamb, eta, X, t, 1), beta
        if np.linalg.norm(beta - before) < 1e-6:
            break
    return beta


@mistake(of="ISTA", hint="You threshold at lamb itself. The threshold also depends on the step size.")
def threshold_without_step(beta_init, lamb, eta, X, t, n_iter=1000):
    return solution.ISTA(beta_init, lamb / eta, eta, X, t, n_iter)


@mistake(
    of="ISTA",
    hint="Your gradient step is half as long as it should be. Differentiate the squared error again.",
)
def half_gradient(beta_init, lamb, eta, X, t, n_iter=1000):
    return solution.ISTA(beta_init, 2 * lamb, eta / 2, X, t, n_iter)


@mistake(of="ISTA", hint="You seem to start from zero. Where does your code use beta_init?")
def starts_from_zero(beta_init, lamb, eta, X, t, n_iter=1000):
    return solution.ISTA(np.zeros_like(beta_init), lamb, eta, X, t, n_iter)


@mistake(
    of="ISTA",
    hint="You make one update too few. Check the bounds of your loop, and which iterate you return.",
)
def one_update_short(beta_init, lamb, eta, X, t, n_iter=1000):
    return solution.ISTA(beta_init, lamb, eta, X, t, n_iter - 1)


@mistake(of="ISTA", hint="You seem to threshold before the gradient step. Check the order of the two.")
def thresholds_first(beta_init, lamb, eta, X, t, n_iter=1000):
    beta = beta_init
    for _ in range(n_iter):
        beta = solution.soft_threshold(beta, lamb * eta)
        beta = beta - eta * _gradient(beta, X, t)
    return beta


# irrelevant_features


@mistake(of="irrelevant_features", hint="You discard features with negative weights. Do those play no part in t?")
def most_negative(X, t, count):
    return np.sort(np.argsort(_least_squares(X, t))[:count])


@mistake(of="irrelevant_features", hint="These features matter most. The question asks for the other end.")
def most_relevant(X, t, count):
    return np.sort(np.argsort(-np.abs(_least_squares(X, t)))[:count])


@mistake(
    of="irrelevant_features",
    hint="These are the right features, but the indices must be in increasing order.",
)
def in_order_of_weight(X, t, count):
    return np.argsort(np.abs(_least_squares(X, t)))[:count]


@mistake(of="irrelevant_features", hint="Each index is one too high. Columns are counted from 0.")
def counts_from_one(X, t, count):
    return solution.irrelevant_features(X, t, count) + 1


# Right answers at too high a cost


@mistake(of="ISTA_time", hint="Even once, before the loop, a d x d matrix costs O(nd^2).")
def forms_the_gram_matrix(beta_init, lamb, eta, X, t, n_iter=1000):
    beta, gram, correlations = beta_init, X.T @ X, X.T @ t
    for _ in range(n_iter):
        beta = solution.soft_threshold(beta - 2 * eta * (gram @ beta - correlations), lamb * eta)
    return beta


@mistake(of="ISTA_time", hint="The residual is the same for every weight, so compute it once an update.")
def residual_for_each_weight(beta_init, lamb, eta, X, t, n_iter=1000):
    beta = beta_init
    for _ in range(n_iter):
        gradient = np.array([2 * column @ (X @ beta - t) for column in X.T])
        beta = solution.soft_threshold(beta - eta * gradient, lamb * eta)
    return beta


@mistake(of="ISTA_time", hint="X does not change, so its largest singular value need not be found in each update.")
def caps_the_step_in_each_update(beta_init, lamb, eta, X, t, n_iter=1000):
    beta = beta_init
    for _ in range(n_iter):
        step = min(eta, 2 * solution.max_step(X))
        beta = solution.soft_threshold(beta - step * _gradient(beta, X, t), lamb * step)
    return beta


@mistake(of="ISTA_time", hint="X.T @ X takes O(nd^2) time even when d is below n. Multiply X by beta first.")
def gram_matrix_in_each_update_unless_wide(beta_init, lamb, eta, X, t, n_iter=1000):
    beta, (n, d) = beta_init, X.shape
    for _ in range(n_iter):
        gradient = _gradient(beta, X, t) if d > n else 2 * (X.T @ X @ beta - X.T @ t)
        beta = solution.soft_threshold(beta - eta * gradient, lamb * eta)
    return beta
